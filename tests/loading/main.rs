//! Loading and preparing classes, against the live JVM.

#[path = "../common/mod.rs"]
mod common;

mod constraints;
mod lifecycle;
mod supertypes;

use common::Agreed;

/// The body of a method that suits any descriptor with at most one parameter.
const THROWS: &str = "stack 1 locals 2 { aconst_null, athrow }";

/// Holds a case against the JVM. Each line is a directive or a whole class, of version 52 unless it says otherwise.
#[track_caller]
fn agree(lines: &str) -> Agreed {
    let expand = |line: &str| match line.trim() {
        class if class.starts_with("class") => format!("== class\nversion 52, {class}\n"),
        class if class.starts_with("version") => format!("== class\n{class}\n"),
        directive => format!("{directive}\n"),
    };
    common::agree(&lines.lines().map(expand).collect::<String>())
}
