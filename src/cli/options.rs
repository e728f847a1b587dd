//! Options that commands share.

use std::collections::VecDeque;
use std::error::Error;
use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::CommandFactory;

use super::{Cli, CommandError};
use crate::jdk::{Jdk, Launch, OptionKind, expand_argument};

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

/// The JDK in `home`, or the default one, with a notice if its release only borrows a dialect.
pub fn jdk_at(home: Option<&Path>) -> Result<Jdk, CommandError> {
    let jdk = Jdk::find(home)?;
    if let Some(notice) = jdk.notice() {
        writeln!(io::stderr(), "classproof: {notice}")?;
    }
    Ok(jdk)
}

/// The id of the argument that collects a `java` command line, in which the program's name ends the options.
const PROGRAM: &str = "program";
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
    /// A launch that names a program.
    pub fn launch(&self) -> Result<Launch, CommandError> {
        let launch = Launch::parse(&self.arguments)?;
        launch
            .main
            .as_ref()
            .ok_or("name a program: a main class, `-jar APP`, `-m MODULE` or a source file")?;
        Ok(launch)
    }
}

/// The process's arguments, ready for clap: with `@file` expanded, and with everything that is in `java`'s syntax
/// moved behind `--`, where a [`PROGRAM`] or [`INPUTS`] argument collects it.
pub fn arguments() -> Result<Vec<OsString>, CommandError> {
    let mut pending = Pending {
        given: std::env::args_os().collect(),
        expanded: VecDeque::new(),
    };
    let (mut ours, mut javas) = (Vec::from_iter(pending.given.pop_front()), Vec::new());
    let root = Cli::command();
    let mut commands = vec![&root];
    while let Some(argument) = pending.next()? {
        let text = argument.to_string_lossy().into_owned();
        let declared = || {
            commands
                .iter()
                .rev()
                .flat_map(|command| command.get_arguments())
        };
        let collects = |id: &str| declared().any(|declared| declared.get_id() == id);
        let (takes_program, takes_inputs) = (collects(PROGRAM), collects(INPUTS));
        let java_option = OptionKind::of(&text).filter(|_| takes_program || takes_inputs);
        if text == "--" {
            javas.extend(pending.rest());
        } else if let Some(own) = declared().find(|declared| is_spelled(declared, &text)) {
            ours.push(argument);
            if own.get_action().takes_values() && !own.is_require_equals_set() {
                ours.extend(pending.next()?);
            }
        } else if let Some(command) = commands
            .last()
            .and_then(|command| command.find_subcommand(&text))
        {
            ours.push(argument);
            commands.push(command);
        } else if java_option.is_some() || (takes_program || takes_inputs) && !is_claps(&text) {
            javas.push(argument);
            if java_option.is_some_and(|option| option.takes_next) {
                javas.extend(pending.next()?);
            }
            if takes_program && java_option.map_or(!text.starts_with('-'), |option| option.is_last)
            {
                javas.extend(pending.rest());
            }
        } else {
            ours.push(argument);
        }
    }
    if !javas.is_empty() {
        ours.push("--".into());
    }
    Ok([ours, javas].concat())
}

fn is_spelled(option: &clap::Arg, text: &str) -> bool {
    let long = option
        .get_long()
        .is_some_and(|long| text.strip_prefix("--") == Some(long));
    long || option
        .get_short()
        .is_some_and(|short| text == format!("-{short}"))
}

/// Whether clap should answer an argument that `java` does not know, with its help or a suggestion.
fn is_claps(text: &str) -> bool {
    text.starts_with("--") || text == "-h"
}

/// The arguments still to be read.
struct Pending {
    given: VecDeque<OsString>,
    /// What is left of the last argument file.
    expanded: VecDeque<String>,
}

impl Pending {
    fn next(&mut self) -> Result<Option<OsString>, CommandError> {
        while self.expanded.is_empty() {
            match self.given.pop_front().map(OsString::into_string) {
                Some(Ok(text)) => self.expanded = expand_argument(&text)?.into(),
                other => return Ok(other.and_then(Result::err)),
            }
        }
        Ok(self.expanded.pop_front().map(OsString::from))
    }

    /// All the others, unexpanded.
    fn rest(&mut self) -> impl Iterator<Item = OsString> {
        self.expanded
            .drain(..)
            .map(OsString::from)
            .chain(self.given.drain(..))
    }
}

/// An error and its causes on one line.
pub fn describe(error: &dyn Error) -> String {
    std::iter::successors(Some(error), |&error| error.source())
        .map(ToString::to_string)
        .collect::<Vec<_>>()
        .join(": ")
}
