//! Telling classproof's own arguments from those in `java`'s syntax, which clap cannot parse.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::io::{self, Write};
use std::path::Path;

use clap::{Arg, Command, CommandFactory};

use super::options::{DEPLOYMENT, END_OF_INPUTS, INPUTS, PROGRAM, SUBJECT};
use super::{Cli, CommandError};
use crate::jdk::{Jdk, OptionKind, expand_argument};
use crate::names::printable;
use crate::source::services::is_binary_name;

/// The process's arguments, ready for clap: with `@file` expanded, and with everything that is in `java`'s syntax
/// moved behind `--`, where a [`PROGRAM`], [`DEPLOYMENT`] or [`INPUTS`] argument collects it.
pub fn arguments() -> Result<Vec<OsString>, CommandError> {
    let root = Cli::command();
    let mut given: VecDeque<OsString> = std::env::args_os().collect();
    let mut splitter = Splitter {
        ours: Vec::from_iter(given.pop_front()),
        pending: Pending {
            given,
            ..Pending::default()
        },
        commands: vec![&root],
        ..Splitter::default()
    };
    while let Some(argument) = splitter.pending.next()? {
        splitter.sort(argument)?;
    }
    splitter.finish()
}

#[derive(Default)]
struct Splitter<'c> {
    pending: Pending,
    /// The command and its subcommands so far.
    commands: Vec<&'c Command>,
    ours: Vec<OsString>,
    /// The files that a deployment is named by.
    inputs: Vec<OsString>,
    javas: Vec<OsString>,
    /// The `java` that starts a pasted line. All that follows it means what it would to `java`.
    java: Option<OsString>,
    has_seen_dashes: bool,
    has_seen_jar_option: bool,
    has_seen_subject: bool,
}

impl<'c> Splitter<'c> {
    fn sort(&mut self, argument: OsString) -> Result<(), CommandError> {
        let text = argument.to_string_lossy().into_owned();
        let may_be_ours = self.java.is_none() && !self.has_seen_dashes;
        let subcommand = self
            .commands
            .last()
            .and_then(|it| it.find_subcommand(&text));
        let takes_line = self.collects(PROGRAM) || self.collects(DEPLOYMENT);
        let java_option = OptionKind::of(&text);
        if may_be_ours && text == "--" {
            self.has_seen_dashes = true;
            if !self.collects(DEPLOYMENT) {
                self.javas.extend(self.pending.rest());
            }
        } else if may_be_ours && let Some(own) = self.own_option(&text) {
            self.ours.push(argument);
            if takes_next(own) {
                self.ours.extend(self.pending.next()?);
            }
        } else if may_be_ours && let Some(subcommand) = subcommand {
            self.ours.push(argument);
            self.commands.push(subcommand);
        } else if !takes_line && !self.collects(INPUTS)
            || may_be_ours && java_option.is_none() && is_claps(&text)
        {
            self.ours.push(argument);
        } else if text.starts_with('-') {
            self.javas.push(argument);
            self.has_seen_jar_option |= text == "-jar";
            self.pending.is_literal |= text == "--disable-@files";
            if java_option.is_some_and(|option| option.takes_next) {
                self.javas.extend(self.pending.next()?);
            }
            if takes_line && java_option.is_some_and(|option| option.is_last) {
                self.end_program()?;
            }
        } else if self.collects(SUBJECT) && !self.has_seen_subject {
            self.has_seen_subject = true;
            self.ours.push(argument);
        } else if !takes_line {
            self.javas.push(argument);
        } else if self.java.is_none() && self.javas.is_empty() && names_java(&text) {
            self.java = Some(argument);
        } else if self.names_program(&text) {
            self.javas.push(argument);
            self.end_program()?;
        } else {
            self.inputs.push(argument);
        }
        Ok(())
    }

    fn declared(&self) -> impl Iterator<Item = &'c Arg> {
        let commands = self.commands.iter().rev();
        commands.flat_map(|command| command.get_arguments())
    }

    fn collects(&self, id: &str) -> bool {
        self.declared().any(|declared| declared.get_id() == id)
    }

    fn own_option(&self, text: &str) -> Option<&'c Arg> {
        self.declared().find(|option| is_spelled(option, text))
    }

    /// Whether an argument that is no option is the program, rather than a part of a deployment.
    fn names_program(&self, text: &str) -> bool {
        self.collects(PROGRAM)
            || self.java.is_some()
            || self.has_seen_jar_option
            || names_class(text)
    }

    /// Deals with all that follows the program.
    fn end_program(&mut self) -> io::Result<()> {
        let rest: Vec<OsString> = self.pending.rest().collect();
        if self.collects(PROGRAM) {
            self.javas.extend(rest);
        } else if self.java.is_none() && !self.has_seen_dashes {
            let doubtful = self.take_own_options(rest);
            if !doubtful.is_empty() {
                let words = printable(&doubtful.join(" "));
                let notice = "these follow the program, so they are its own arguments";
                writeln!(io::stderr(), "classproof: {notice}: {words}")?;
            }
        }
        Ok(())
    }

    /// Picks our options from among the program's arguments, which bear on nothing that is checked. Gives those of
    /// the others that may have been meant for us.
    fn take_own_options(&mut self, arguments: Vec<OsString>) -> Vec<String> {
        let mut doubtful = Vec::new();
        let mut arguments = arguments.into_iter().take_while(|it| it != "--").peekable();
        while let Some(argument) = arguments.next() {
            let text = argument.to_string_lossy().into_owned();
            let (name, joined) = match text.split_once('=') {
                Some((name, value)) => (name, Some(value.into())),
                None => (text.as_str(), None),
            };
            let value = joined.as_ref().or(arguments.peek());
            match self.own_option(name) {
                Some(own) if !takes_next(own) && joined.is_none() => self.ours.push(argument),
                Some(own) if takes_next(own) && value.is_some_and(|it| accepts(own, it)) => {
                    self.ours.push(argument);
                    if joined.is_none() {
                        self.ours.extend(arguments.next());
                    }
                }
                _ if name.starts_with(['-', '@']) || Path::new(name).is_file() => {
                    doubtful.push(name.to_owned());
                }
                _ => {}
            }
        }
        doubtful
    }

    fn finish(mut self) -> Result<Vec<OsString>, CommandError> {
        let has_jdk = |word: &OsString| word.to_string_lossy().split('=').next() == Some("--jdk");
        if let Some(java) = self.java.take()
            && Path::new(&java).components().count() > 1
            && !self.ours.iter().any(has_jdk)
        {
            if Jdk::at(Path::new(&java)).is_ok() {
                self.ours.extend(["--jdk".into(), java]);
            } else {
                let java = printable(&java.to_string_lossy());
                let notice = "is in no JDK here, so the default JDK is used";
                writeln!(io::stderr(), "classproof: {java} {notice}")?;
            }
        }
        // Else clap would take a word of the deployment for it.
        if self.collects(SUBJECT) && !self.has_seen_subject {
            return Ok(self.ours);
        }
        if self.collects(DEPLOYMENT) && !self.javas.is_empty() {
            self.inputs.push(END_OF_INPUTS.into());
        }
        if !self.inputs.is_empty() || !self.javas.is_empty() {
            self.ours.push("--".into());
        }
        Ok([self.ours, self.inputs, self.javas].concat())
    }
}

fn is_spelled(option: &Arg, text: &str) -> bool {
    let long = option.get_long().map(|long| format!("--{long}"));
    let short = option.get_short().map(|short| format!("-{short}"));
    [long, short].iter().flatten().any(|it| it == text)
}

fn takes_next(option: &Arg) -> bool {
    option.get_action().takes_values() && !option.is_require_equals_set()
}

fn accepts(option: &Arg, value: &OsString) -> bool {
    let choices = option.get_possible_values();
    choices.is_empty() || choices.iter().any(|choice| value == choice.get_name())
}

/// Whether clap should answer an argument that `java` does not know, with its help or a suggestion.
fn is_claps(text: &str) -> bool {
    text.starts_with("--") || text == "-h"
}

/// Whether an argument is the launcher itself, on any system.
fn names_java(argument: &str) -> bool {
    let name = argument.rsplit(['/', '\\']).next().unwrap_or_default();
    ["java", "java.exe", "javaw.exe"].contains(&name) && !Path::new(argument).is_dir()
}

/// Whether an argument is meant as a main class, rather than as a file, even one that is missing.
fn names_class(argument: &str) -> bool {
    const EXTENSIONS: [&str; 7] = ["jar", "war", "ear", "zip", "jmod", "class", "java"];
    let last = argument.rsplit('.').next().unwrap_or_default();
    is_binary_name(argument)
        && !EXTENSIONS.iter().any(|it| last.eq_ignore_ascii_case(it))
        && !Path::new(argument).exists()
}

/// The arguments still to be read.
#[derive(Default)]
struct Pending {
    given: VecDeque<OsString>,
    /// What is left of the last argument file.
    expanded: VecDeque<String>,
    /// Whether `@` has stopped being special.
    is_literal: bool,
}

impl Pending {
    fn next(&mut self) -> Result<Option<OsString>, CommandError> {
        while self.expanded.is_empty() {
            let argument = self.given.pop_front();
            match argument.as_ref().and_then(|it| it.to_str()) {
                Some(text) if !self.is_literal => self.expanded = expand_argument(text)?.into(),
                _ => return Ok(argument),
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
