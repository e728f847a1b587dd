//! Options that commands share.

use std::error::Error;
use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::Failure;
use crate::source::Jdk;

#[derive(clap::Args)]
pub struct Global {
    /// The JDK to imitate and compare with [default: JAVA_HOME, else the `java` on PATH]
    #[arg(long, global = true, value_name = "HOME")]
    pub jdk: Option<PathBuf>,
}

impl Global {
    /// The JDK to imitate and compare with. Call it once, since it may print a notice.
    pub fn jdk(&self) -> Result<Jdk, Failure> {
        jdk_at(self.jdk.as_deref())
    }
}

/// The JDK in `home`, or the default one, with a notice if its release only borrows a dialect.
pub fn jdk_at(home: Option<&Path>) -> Result<Jdk, Failure> {
    let jdk = Jdk::find(home)?;
    if let Some(notice) = jdk.notice() {
        writeln!(io::stderr(), "classproof: {notice}")?;
    }
    Ok(jdk)
}

/// The process's arguments, ready for clap.
pub fn arguments() -> Result<Vec<OsString>, Failure> {
    Ok(std::env::args_os().collect())
}

/// An error and its causes on one line.
pub fn describe(error: &dyn Error) -> String {
    std::iter::successors(Some(error), |&error| error.source()).map(ToString::to_string).collect::<Vec<_>>().join(": ")
}
