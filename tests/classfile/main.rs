//! The parser against the live JVM, and the model, the text form and `show`.

#[path = "../common/mod.rs"]
mod common;

mod module_info;
mod properties;
mod releases;
mod rules;
mod show;
mod text;

use classproof::classfile::{self, ClassFile, ParseOptions};
use classproof::dialect::Dialect;
use classproof::fault::FormatFault;
use classproof::generate::{Case, Class};
use common::Agreed;

/// Assembles a class. A text that does not start with its version follows `version 52, class A`.
#[track_caller]
fn class(text: &str) -> Vec<u8> {
    let is_whole = text.starts_with("version") || text.starts_with("magic");
    let whole = if is_whole {
        text.to_owned()
    } else {
        format!("version 52, class A, {text}")
    };
    classfile::text::assemble(&whole).unwrap_or_else(|error| panic!("{error} in {whole}"))
}

/// Holds the class against the JVM, asking for it as `A`.
#[track_caller]
fn agree(text: &str) -> Agreed {
    common::agree_on(&Case::linking(Class::new("A", class(text)), []))
}

fn parse(
    bytes: &[u8],
    dialect: Dialect,
    expected_name: Option<&str>,
) -> Result<ClassFile, FormatFault> {
    let options = ParseOptions {
        dialect,
        expected_name: expected_name.map(str::as_bytes),
        trusted: false,
    };
    classfile::parse(bytes.to_vec().into(), options)
}
