//! The harness itself: the oracle, comparison, `diff` and `fuzz`.

mod campaign;
mod case_text;
#[path = "../common/mod.rs"]
mod common;
mod comparison;
mod diff_check;
mod diff_verify;
mod fuzz;
mod oracle;
mod processes;
mod properties;
mod support;
