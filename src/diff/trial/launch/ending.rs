//! What a process did with a launch line.

use std::process::{Command, Stdio};
use std::{fmt, io};

use serde_json::Value;

use crate::generate::launch::world::SEEN;

pub struct Ending {
    /// `None` if a signal ended it.
    pub status: Option<i32>,
    output: String,
    pub errors: String,
}

impl Ending {
    pub fn of(command: &mut Command) -> io::Result<Self> {
        let ended = command.stdin(Stdio::null()).output()?;
        Ok(Self {
            status: ended.status.code(),
            output: String::from_utf8_lossy(&ended.stdout).into_owned(),
            errors: String::from_utf8_lossy(&ended.stderr).into_owned(),
        })
    }

    /// What the main class printed. The JVM's own warnings come before it.
    pub fn seen(&self) -> Option<&str> {
        Some(&self.output[self.output.find(SEEN)?..])
    }

    pub fn has_started(&self) -> bool {
        self.seen().is_some()
    }

    /// The error that ended the main thread, with its message.
    pub fn uncaught(&self) -> Option<String> {
        let (_, rest) = self.errors.split_once("Exception in thread \"main\" ")?;
        rest.lines().next().map(without_hashes)
    }

    /// The errors in a report of `check`, in the form of [`Ending::uncaught`].
    pub fn predicted_errors(&self) -> Vec<String> {
        let report: Value = serde_json::from_str(&self.output).unwrap_or_default();
        let findings = report["findings"].as_array().into_iter().flatten();
        let describe = |finding: &Value| {
            let text = |key: &str| finding[key].as_str().unwrap_or_default();
            without_hashes(&format!("{}: {}", text("error"), text("message")))
        };
        findings
            .filter(|finding| finding["severity"] == "error")
            .map(describe)
            .collect()
    }
}

/// An unnamed module is shown with its identity hash.
fn without_hashes(message: &str) -> String {
    let mut pieces = message.split(" @0x");
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |text, piece| {
        text + piece.trim_start_matches(|digit: char| digit.is_ascii_hexdigit())
    })
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.status {
            Some(status) => writeln!(f, "exits with {status}:")?,
            None => writeln!(f, "is killed:")?,
        }
        write!(f, "{}{}", self.output, self.errors)
    }
}
