//! Options that commands share.

use std::error::Error;
use std::ffi::OsString;
use std::path::PathBuf;

use super::Failure;

#[derive(clap::Args)]
pub struct Global {
    /// The JDK to imitate and compare with [default: JAVA_HOME, else the `java` on PATH]
    #[arg(long, global = true, value_name = "HOME")]
    pub jdk: Option<PathBuf>,
}

/// The process's arguments, ready for clap.
pub fn arguments() -> Result<Vec<OsString>, Failure> {
    Ok(std::env::args_os().collect())
}

/// An error and its causes on one line.
pub fn describe(error: &dyn Error) -> String {
    std::iter::successors(Some(error), |&error| error.source()).map(ToString::to_string).collect::<Vec<_>>().join(": ")
}
