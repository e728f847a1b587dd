//! Lines for a terminal.

use std::fmt::Display;
use std::io::{self, Write};

use anstyle::{AnsiColor, Style};

use super::words::{Verdict, reach};
use crate::finding::{Report, Severity};
use crate::names::printable;

/// The most lines of a report that nobody asked the details of.
pub const SCREEN: usize = 60;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
const GOOD: Style = AnsiColor::Green.on_default().bold();

pub fn colour(severity: Severity) -> Style {
    let colour = match severity {
        Severity::Error => AnsiColor::Red,
        Severity::Warning => AnsiColor::Yellow,
        Severity::Note => AnsiColor::Cyan,
    };
    colour.on_default().bold()
}

pub struct Page<'a> {
    pub out: &'a mut dyn Write,
    pub has_colour: bool,
}

impl Page<'_> {
    pub fn paint<T: Display>(&self, style: Style, text: T) -> impl Display + use<T> {
        let style = if self.has_colour { style } else { Style::new() };
        std::fmt::from_fn(move |formatter| write!(formatter, "{style}{text}{style:#}"))
    }

    pub fn heading(&mut self, severity: Severity, text: &str, suffix: &str) -> io::Result<()> {
        let (label, text) = (
            self.paint(colour(severity), severity),
            self.paint(BOLD, printable(text)),
        );
        writeln!(self.out, "{label}: {text}{suffix}")
    }

    pub fn advice(&mut self, label: &str, text: &str) -> io::Result<()> {
        writeln!(
            self.out,
            "  {}: {}",
            self.paint(GOOD, label),
            printable(text)
        )
    }

    pub fn reach(&mut self, report: &Report) -> io::Result<()> {
        reach(report)
            .iter()
            .try_for_each(|line| writeln!(self.out, "{}", printable(line)))
    }

    pub fn verdict(&mut self, report: &Report) -> io::Result<()> {
        let Verdict {
            judged,
            errors,
            others,
        } = Verdict::of(report);
        let style = if report.fails() {
            colour(Severity::Error)
        } else {
            GOOD
        };
        writeln!(self.out, "{judged}: {}{others}", self.paint(style, errors))
    }
}
