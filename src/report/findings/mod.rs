//! The findings of `verify` and `check`.

mod brief;
mod causes;
mod html;
mod markdown;
mod page;
mod sarif;
mod text;
pub(crate) mod why;
mod words;

use std::io::{self, BufWriter, IsTerminal, Write};

use indicatif::{ProgressBar, ProgressStyle};

use crate::finding::Report;
use causes::{Cause, causes};
use page::{Page, SCREEN};

// How a report is to be printed. Flatten this into a command that has one.
#[derive(Clone, Copy, clap::Args)]
pub struct Presentation {
    /// How to print the findings
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
    /// Show every finding, though the text is longer than a screen
    #[arg(long)]
    pub details: bool,
}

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
    /// For a pull request or a job summary
    Markdown,
    /// One page, with the loaders, the jars and what is broken between them drawn
    Html,
}

/// Prints a report on standard output, in colour if that is a terminal which wants it.
pub fn print(report: &Report, Presentation { format, details }: Presentation) -> io::Result<()> {
    let out = &mut BufWriter::with_capacity(1 << 16, io::stdout().lock());
    match format {
        Format::Text => write_text(out, report, &causes(report), details)?,
        Format::Json => {
            serde_json::to_writer(&mut *out, report)?;
            writeln!(out)?;
        }
        Format::Sarif => sarif::write(out, report, &causes(report))?,
        Format::Markdown => markdown::write(out, report, &causes(report))?,
        Format::Html => html::write(out, report, &causes(report))?,
    }
    out.flush()
}

/// Every finding if they are wanted or fit on a screen, and else their causes.
fn write_text(
    out: &mut dyn Write,
    report: &Report,
    causes: &[Cause<'_>],
    details: bool,
) -> io::Result<()> {
    let has_colour = anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never;
    if details {
        return text::write(&mut Page { out, has_colour }, report, causes, true);
    }
    let mut whole = Vec::new();
    text::write(
        &mut Page {
            out: &mut whole,
            has_colour,
        },
        report,
        causes,
        false,
    )?;
    if memchr::memchr_iter(b'\n', &whole).count() <= SCREEN {
        out.write_all(&whole)
    } else {
        brief::write(&mut Page { out, has_colour }, report, causes)
    }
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
