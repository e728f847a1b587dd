//! JVM class loading in Rust, and the differential harness that proves it against OpenJDK.

pub mod check;
pub mod classfile;
pub mod cli;
pub mod diff;
pub mod generate;
pub mod link;
pub mod oracle;
pub mod outcome;
pub mod report;
pub mod source;
pub mod verify;
pub mod vm;
