//! The comparison of two runs of a program.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use indicatif::HumanCount;

use super::comparison::side_by_side;
use crate::diff::run::{Divergence, Record, Trial};
use crate::names::printable;

const BOLD: Style = Style::new().bold();
const GOOD: Style = AnsiColor::Green.on_default().bold();
const BAD: Style = AnsiColor::Red.on_default().bold();

/// A record on which the engines agree is shown unasked if it has no more lines than this.
const SHORT_RECORD: usize = 60;
const SHOWN_DIVERGENCES: usize = 5;
const SHOWN_ERROR_LINES: usize = 8;

/// Writes where the runs part or, if they don't, what they did. Then the counts.
pub fn write_trial(out: &mut dyn Write, trial: &Trial, whole_record: bool) -> io::Result<()> {
    let Trial {
        engines: [subject, reference],
        first_runs: [ours, theirs],
        comparison,
        runs,
    } = trial;
    let length: usize = theirs
        .record
        .sections
        .iter()
        .map(|section| section.lines.len())
        .sum();
    if whole_record || comparison.differ == 0 && length <= SHORT_RECORD {
        write_record(out, &theirs.record)?;
    }
    write_divergences(out, trial)?;
    if comparison.differ > 0 && ours.errors != theirs.errors {
        write_errors(out, subject, &ours.errors)?;
        write_errors(out, reference, &theirs.errors)?;
    }

    let style = if comparison.differ == 0 { GOOD } else { BAD };
    let [agree, differ, incomparable] = [
        comparison.agree,
        comparison.differ,
        comparison.incomparable.values().sum(),
    ]
    .map(|count| HumanCount(count as u64));
    writeln!(
        out,
        "{subject} against {reference}, in lines of their records: {agree} agree, {style}{differ} differ{style:#}, \
         {incomparable} incomparable"
    )?;
    for (excuse, &count) in &comparison.incomparable {
        writeln!(
            out,
            "  {} incomparable, since {excuse}",
            HumanCount(count as u64)
        )?;
    }
    if runs[1] > 1 {
        writeln!(
            out,
            "  the program ran {} times on {reference}, to learn what varies by itself",
            runs[1]
        )?;
    }
    Ok(())
}

/// The first few, and always the one in how the runs end.
fn write_divergences(out: &mut dyn Write, trial: &Trial) -> io::Result<()> {
    let mut unshown = 0;
    for (index, divergence) in trial.comparison.divergences.iter().enumerate() {
        let label = match index {
            0 => "first divergence",
            1..SHOWN_DIVERGENCES => "then",
            _ if divergence.is_in_ending() => "and last",
            _ => {
                unshown += 1;
                continue;
            }
        };
        write_divergence(out, &trial.engines, label, divergence)?;
    }
    if unshown > 0 {
        let unshown = HumanCount(unshown);
        writeln!(out, "and {unshown} more, which --format json lists\n")?;
    }
    Ok(())
}

fn write_record(out: &mut dyn Write, record: &Record) -> io::Result<()> {
    for section in &record.sections {
        writeln!(out, "{BOLD}{}{BOLD:#}", section.title)?;
        section
            .lines
            .iter()
            .try_for_each(|line| writeln!(out, "  {line}"))?;
    }
    writeln!(out)
}

fn write_divergence(
    out: &mut dyn Write,
    engines: &[String; 2],
    label: &str,
    found: &Divergence,
) -> io::Result<()> {
    write!(out, "{BAD}{label}{BAD:#}: ")?;
    match &found.class {
        Some(class) => writeln!(out, "{BOLD}{class}{BOLD:#} ({})", found.section)?,
        None => writeln!(out, "{}", found.section)?,
    }
    side_by_side(out, engines, &found.subject, &found.reference)?;
    writeln!(out)
}

fn write_errors(out: &mut dyn Write, engine: &str, errors: &str) -> io::Result<()> {
    if errors.is_empty() {
        return Ok(());
    }
    writeln!(
        out,
        "{BOLD}standard error of {engine}{BOLD:#}, which is not compared"
    )?;
    for line in errors.lines().take(SHOWN_ERROR_LINES) {
        writeln!(out, "  {}", printable(&line.replace('\t', "    ")))?;
    }
    writeln!(out)
}

pub fn write_json(out: &mut dyn Write, trial: &Trial) -> io::Result<()> {
    let Trial {
        engines,
        first_runs,
        comparison,
        runs,
    } = trial;
    let report = serde_json::json!({
        "engines": engines,
        "runs": runs,
        "agree": comparison.agree,
        "differ": comparison.differ,
        "incomparable": comparison.incomparable.values().sum::<usize>(),
        "reasons": comparison.incomparable,
        "discrepancies": comparison.divergences,
        "records": first_runs.each_ref().map(|run| &run.record.sections),
    });
    writeln!(out, "{report}")
}
