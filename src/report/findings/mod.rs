//! The findings of `verify` and `check`.

mod sarif;
mod text;

use std::io::{self, BufWriter, IsTerminal, Write};

use indicatif::{ProgressBar, ProgressStyle};

use crate::finding::Report;

/// How to print findings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// For people, grouped by cause
    #[default]
    Text,
    /// One JSON object
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
}

/// Prints a report on standard output, in colour if that is a terminal which wants it.
pub fn print(report: &Report, format: Format) -> io::Result<()> {
    let has_colour = anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never;
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    write(&mut out, report, format, has_colour)?;
    out.flush()
}

pub fn write(
    out: &mut impl Write,
    report: &Report,
    format: Format,
    has_colour: bool,
) -> io::Result<()> {
    match format {
        Format::Text => return text::write(out, report, has_colour),
        Format::Json => serde_json::to_writer(&mut *out, report)?,
        Format::Sarif => sarif::write(out, report)?,
    }
    writeln!(out)
}

/// A bar on standard error that counts `things`, hidden unless that is a terminal. It clears itself when dropped.
pub fn progress_bar(things: &str) -> ProgressBar {
    if !io::stderr().is_terminal() {
        return ProgressBar::hidden();
    }
    let style =
        ProgressStyle::with_template(&format!("{{bar:40}} {{human_pos}}/{{human_len}} {things}"));
    ProgressBar::new(0).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
}
