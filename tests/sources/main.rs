//! Where classes come from, and `classproof verify` on top of that.

#[path = "../common/mod.rs"]
mod common;

mod arguments;
mod bad_input;
mod changing;
mod full_disk;
mod jars;
mod jdk;
mod limits;
mod nested;
mod outputs;
mod project;
mod reports;
mod signatures;
mod zip;
