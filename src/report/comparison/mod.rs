//! Comparisons of two engines, and the summary of a campaign.

mod campaign;
mod columns;
mod series;

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
pub use campaign::{progress_line, write_finding, write_summary};
pub use columns::side_by_side;
use indicatif::HumanCount;
pub use series::write_series;

use crate::diff::{Aspect, Mismatch, Reason, Report, Tally, Verdict};
use crate::names::printable;

const BOLD: Style = Style::new().bold();
const GOOD: Style = AnsiColor::Green.on_default().bold();
const DOUBTFUL: Style = AnsiColor::Yellow.on_default().bold();
const BAD: Style = AnsiColor::Red.on_default().bold();

/// Writes each step that does not agree, then the counts.
pub fn write_report(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    let by_reason = report
        .incomparables
        .chunk_by(|one, other| one.verdict == other.verdict);
    let examples = by_reason.flat_map(|group| group.iter().take(examples_for(group[0].verdict)));
    for mismatch in report.discrepancies.iter().chain(examples) {
        write_mismatch(out, &report.engines, mismatch)?;
        writeln!(out)?;
    }
    let mut compared = counted(report.classes, "class", "classes");
    if let Some(references) = report.references {
        compared = format!(
            "{compared} and {}",
            counted(references, "reference", "references")
        );
    }
    write_tally(out, &report.engines, &compared, &report.tally)
}

/// A class that a JVM did not survive is always named; the other incomparable steps are common, and JSON lists them.
fn examples_for(verdict: Verdict) -> usize {
    if let Verdict::Incomparable(Reason::JvmDied | Reason::JvmHung) = verdict {
        usize::MAX
    } else {
        1
    }
}

/// Writes what both engines did, side by side.
pub fn write_mismatch(
    out: &mut dyn Write,
    engines: &[String; 2],
    mismatch: &Mismatch,
) -> io::Result<()> {
    let (style, label) = match mismatch.verdict {
        Verdict::Differ(Aspect::Crash) => (BAD, "crash".to_owned()),
        Verdict::Differ(Aspect::Loads) => (BAD, "loads differ".to_owned()),
        Verdict::Differ(aspect) => (BAD, format!("{aspect} differs")),
        Verdict::Incomparable(reason) => (DOUBTFUL, format!("incomparable, since {reason}")),
        Verdict::Agree => (GOOD, "agree".to_owned()),
    };
    let place = mismatch
        .source
        .clone()
        .unwrap_or_else(|| format!("loader {}", mismatch.loader));
    let [class, place, step] =
        [&mismatch.class, &place, &mismatch.step].map(|text| printable(text));
    writeln!(
        out,
        "{style}{label}{style:#}: {BOLD}{class}{BOLD:#} ({place}): {step}"
    )?;
    side_by_side(
        out,
        engines,
        &mismatch.subject.lines(&mismatch.reference),
        &mismatch.reference.lines(&mismatch.subject),
    )
}

fn write_tally(
    out: &mut dyn Write,
    [subject, reference]: &[String; 2],
    compared: &str,
    tally: &Tally,
) -> io::Result<()> {
    let style = if tally.differ == 0 { GOOD } else { BAD };
    let [agree, differ, incomparable] =
        [tally.agree, tally.differ, tally.incomparable].map(HumanCount);
    writeln!(
        out,
        "{subject} against {reference} on {compared}: {agree} agree, {style}{differ} differ{style:#}, \
         {incomparable} incomparable"
    )?;
    let [accepted, rejected] = [tally.accepted, tally.agree - tally.accepted].map(HumanCount);
    writeln!(
        out,
        "  both accept {accepted}, and both reject {rejected} with the same error"
    )?;
    for (reason, &count) in &tally.reasons {
        writeln!(out, "  {} incomparable, since {reason}", HumanCount(count))?;
    }
    Ok(())
}

fn counted(count: u64, one: &str, many: &str) -> String {
    format!(
        "{} {}",
        HumanCount(count),
        if count == 1 { one } else { many }
    )
}
