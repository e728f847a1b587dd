//! `classproof verify`.
#![allow(dead_code)]

use std::process::ExitCode;

use super::Failure;
use super::options::Global;

#[derive(clap::Args)]
pub struct Args {}

pub fn execute(global: &Global, _: Args) -> Result<ExitCode, Failure> {
    global.jdk()?;
    Err("placeholder".into())
}
