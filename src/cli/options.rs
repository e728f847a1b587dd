//! Options that commands share.

use std::error::Error;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::CommandError;
use crate::jdk::{ClassPathEntry, Errand, Jdk, Launch};
use crate::names::printable;
use crate::vm;

#[derive(clap::Args)]
pub struct Global {
    /// The JDK to imitate and compare with [default: JAVA_HOME, else the `java` on PATH]
    #[arg(long, global = true, value_name = "HOME")]
    pub jdk: Option<PathBuf>,
}

impl Global {
    /// The JDK to imitate and compare with. Call it once, since it may print a notice.
    pub fn jdk(&self) -> Result<Jdk, CommandError> {
        jdk_at(self.jdk.as_deref())
    }
}

/// The JDK in `home`, or the default one, with a notice if its JVM's behaviour was never observed.
pub fn jdk_at(home: Option<&Path>) -> Result<Jdk, CommandError> {
    let jdk = Jdk::find(home)?;
    if let Some(notice) = jdk.notice() {
        writeln!(io::stderr(), "classproof: {notice}")?;
    }
    Ok(jdk)
}

/// The id of the argument that collects a `java` command line, in which the program's name ends the options.
pub const PROGRAM: &str = "program";
/// The id of the argument that collects files, then [`END_OF_INPUTS`], then a `java` command line.
pub const DEPLOYMENT: &str = "deployment";
pub const END_OF_INPUTS: &str = "--";
/// The id of an argument that comes before a [`DEPLOYMENT`], and is no part of it.
pub const SUBJECT: &str = "subject";
/// The id of the argument that collects `java`'s options and a command's inputs, in any order.
pub const INPUTS: &str = "inputs";

// Flatten this into a command that runs a program.
#[derive(clap::Args)]
pub struct Program {
    /// What you would give `java`: its options, then a main class, `-jar APP`, `-m MODULE` or a source file, then
    /// the program's own arguments
    #[arg(id = PROGRAM, value_name = "JAVA-ARGS", required = true)]
    pub arguments: Vec<String>,
}

impl Program {
    /// What the arguments alone ask for, which must be to run a program.
    pub fn launch(&self) -> Result<Launch, CommandError> {
        let launch = Launch::parse(&self.arguments)?;
        refuse_errand(&launch)?;
        runnable(launch)
    }

    /// What the `java` of `jdk` would make of the arguments in this environment.
    pub fn launch_on(&self, jdk: &Jdk) -> Result<Launch, CommandError> {
        runnable(Launch::on(jdk, &self.arguments)?)
    }
}

fn runnable(launch: Launch) -> Result<Launch, CommandError> {
    vm::refuse_unsupported(&launch)?;
    if launch.main.is_none() && launch.errand.is_none_or(|errand| errand == Errand::DryRun) {
        return Err(
            "name a program: a main class, `-jar APP`, `-m MODULE` or a source file".into(),
        );
    }
    Ok(launch)
}

fn refuse_errand(launch: &Launch) -> Result<(), CommandError> {
    match launch.errand {
        Some(_) => Err("with -version, --list-modules or --dry-run, `java` runs no program".into()),
        None => Ok(()),
    }
}

/// The files and the launch in a [`DEPLOYMENT`] argument. It says what it takes from the environment, and what it
/// passes over.
pub fn deployment<'a>(
    jdk: &Jdk,
    arguments: &'a [String],
) -> Result<(&'a [String], Launch), CommandError> {
    let mut parts = arguments.splitn(2, |argument| argument == END_OF_INPUTS);
    let inputs = parts.next().unwrap_or_default();
    let launch = Launch::on(jdk, parts.next().unwrap_or_default())?;
    refuse_errand(&launch)?;
    // Their text may hold passwords.
    for (name, _) in &launch.picked_up {
        writeln!(io::stderr(), "classproof: using the options in {name}")?;
    }
    if launch.class_path.is_some() || inputs.is_empty() && launch.main.is_some() {
        for entry in launch.class_path_entries()? {
            if let ClassPathEntry::PassedOver(path, reason) = entry {
                let path = printable(&path.to_string_lossy());
                let notice = format!("passing over {path}, as `java` does: {reason}");
                writeln!(io::stderr(), "classproof: {notice}")?;
            }
        }
    }
    Ok((inputs, launch))
}

/// An error and its causes on one line.
pub fn describe(error: &dyn Error) -> String {
    std::iter::successors(Some(error), |&error| error.source())
        .map(ToString::to_string)
        .collect::<Vec<_>>()
        .join(": ")
}
