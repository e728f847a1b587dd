//! Both verifiers against the live JVM.

#[path = "../common/mod.rs"]
mod common;

mod checking;
mod generated;
mod image;
mod inference;
mod lifecycle;
mod limits;
mod releases;

use common::Agreed;

/// A class `A` of this version with one method, given from its flags on.
fn class(version: u16, method: &str) -> String {
    format!("version {version}, class public super A, method {method}")
}

/// Holds a static method `f ()V`, with room for four operands and four local variables, against the JVM.
#[track_caller]
fn run(version: u16, code: &str) -> Agreed {
    common::agree(&class(
        version,
        &format!("static f ()V stack 4 locals 4 {{ {code} }}"),
    ))
}

/// Asserts that the JVM and we refuse each piece of code alike, and by the rule that it is meant to break.
#[track_caller]
fn refuse(version: u16, cases: &[(&str, &str)]) {
    for (rule, code) in cases {
        run(version, code).by_rule(&format!("verify/{rule}"));
    }
}

/// The classes as one case in which only `A`, the first, is linked.
fn with_helpers(subject: &str, helpers: &[&str]) -> String {
    let helpers: String = helpers
        .iter()
        .map(|helper| format!("== class\nversion 52, {helper}\n"))
        .collect();
    format!("== class\n{subject}\n{helpers}== link app A\n")
}
