//! The findings and the summary of a series of trials.

use std::collections::BTreeMap;
use std::io::{self, Write};

use indicatif::HumanCount;

use super::BOLD;
use crate::diff::trial::SeriesSummary;
use crate::names::printable;

pub fn write_series(out: &mut dyn Write, summary: &SeriesSummary) -> io::Result<()> {
    for finding in &summary.findings {
        let (cause, cases) = (printable(&finding.cause), HumanCount(finding.cases));
        writeln!(
            out,
            "{BOLD}{cause}{BOLD:#} ({cases} in all, first case {})",
            finding.first_case
        )?;
        for line in finding.details.lines() {
            writeln!(out, "  {}", printable(line))?;
        }
        writeln!(
            out,
            "  saved in {}\n",
            printable(&finding.folder.to_string_lossy())
        )?;
    }
    write_counts(out, "Agreed on", &summary.agreements)?;
    write_counts(out, "Incomparable", &summary.reasons)?;
    writeln!(
        out,
        "{} cases of the family {} on JDK {} in {:.1} s, seed {}: {} agree, {} differ, {} incomparable",
        HumanCount(summary.cases),
        summary.family,
        summary.jdk,
        summary.seconds,
        summary.seed,
        HumanCount(summary.agree),
        HumanCount(summary.differ),
        HumanCount(summary.incomparable),
    )
}

fn write_counts(out: &mut dyn Write, title: &str, counts: &BTreeMap<&str, u64>) -> io::Result<()> {
    if !counts.is_empty() {
        writeln!(out, "{BOLD}{title}{BOLD:#}")?;
    }
    for (what, &count) in counts {
        writeln!(out, "{:>9}  {what}", HumanCount(count).to_string())?;
    }
    Ok(())
}
