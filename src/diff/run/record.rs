//! The outcome record of one run, which is text in titled sections.

use std::fmt;
use std::str::FromStr;

const HEADER: &str = "classproof record 1";

/// The title of a thread's section starts with this.
pub(super) const THREAD: &str = "thread ";
pub(super) const LOADERS: &str = "loaders";
pub(super) const AT_EXIT: &str = "at exit";
pub(super) const UNLOADED: &str = "unloaded";
pub(super) const OUTPUT: &str = "output";
pub(super) const ENDING: &str = "ending";

/// Ends the line of a class that a verifier loaded before it refused another.
pub(super) const IN_VAIN: &str = ", which fails";

/// What a program's classes went through, what it printed and how it ended. `docs/snapshots.md` describes the text.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Record {
    /// None is empty.
    pub sections: Vec<Section>,
    /// Whether the program was stopped while it may still have been making progress.
    pub is_cut_off: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Section {
    pub title: String,
    pub lines: Vec<String>,
}

#[derive(Debug, thiserror::Error)]
#[error("a record must start with the line `{HEADER}`, and then a title")]
pub struct NotARecord;

impl Record {
    pub fn lines(&self, title: &str) -> &[String] {
        self.sections
            .iter()
            .find(|section| section.title == title)
            .map_or(&[], |section| &section.lines)
    }

    /// The lines of all threads.
    pub(super) fn events(&self) -> impl Iterator<Item = &String> {
        self.sections
            .iter()
            .filter(|section| section.title.starts_with(THREAD))
            .flat_map(|section| &section.lines)
    }
}

/// The class that a line of a section is about.
pub(super) fn class_of<'a>(title: &str, line: &'a str) -> Option<&'a str> {
    let subject = match title {
        AT_EXIT | UNLOADED => line,
        _ if title.starts_with(THREAD) => line.split_once(' ')?.1.trim_start(),
        _ => return None,
    };
    let subject = subject.strip_prefix("in ").unwrap_or(subject);
    let (word, rest) = subject.split_once(' ').unwrap_or((subject, ""));
    let class = if rest.starts_with("= ") {
        word.rsplit_once('.')?.0
    } else {
        word
    };
    Some(class.trim_end_matches(',')).filter(|&class| class != "phase")
}

impl fmt::Display for Record {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "{HEADER}")?;
        for section in &self.sections {
            writeln!(out, "\n{}", section.title)?;
            section
                .lines
                .iter()
                .try_for_each(|line| writeln!(out, "  {line}"))?;
        }
        Ok(())
    }
}

impl FromStr for Record {
    type Err = NotARecord;

    fn from_str(text: &str) -> Result<Self, NotARecord> {
        let mut lines = text.lines().filter(|line| !line.is_empty());
        lines
            .next()
            .filter(|&line| line == HEADER)
            .ok_or(NotARecord)?;
        let mut record = Self::default();
        for line in lines {
            match line.strip_prefix("  ") {
                Some(line) => record
                    .sections
                    .last_mut()
                    .ok_or(NotARecord)?
                    .lines
                    .push(line.to_owned()),
                None => record.sections.push(Section {
                    title: line.to_owned(),
                    lines: Vec::new(),
                }),
            }
        }
        Ok(record)
    }
}
