//! Generators and mutators, written once against `arbitrary`.

pub mod code;
pub mod format;
pub mod hierarchy;
pub mod program;
