//! A campaign's progress, findings and summary.

use std::io::{self, Write};

use indicatif::HumanCount;

use super::{BOLD, counted, printable, write_mismatch, write_tally};
use crate::diff::campaign::{Finding, Shard, Summary};

const LINE_WIDTH: usize = 118;

pub fn progress_line(summary: &Summary) -> String {
    let causes = summary
        .findings
        .iter()
        .filter(|finding| finding.is_discrepancy())
        .count() as u64;
    let rules = rule_count(summary)
        .map(|rules| format!(", {rules} rules"))
        .unwrap_or_default();
    let (cases, causes) = (
        counted(summary.cases, "case", "cases"),
        counted(causes, "finding", "findings"),
    );
    format!("{cases}, {} a second, {causes}{rules}", rate(summary))
}

pub fn write_finding(
    out: &mut dyn Write,
    engines: &[String; 2],
    finding: &Finding,
) -> io::Result<()> {
    write_mismatch(out, engines, &finding.example)?;
    writeln!(
        out,
        "    from case {} ({})",
        finding.first_case, finding.origin
    )?;
    if let Some(replay) = &finding.replay {
        writeln!(out, "    replay: {}", printable(replay))?;
    }
    writeln!(out)
}

pub fn write_summary(out: &mut dyn Write, summary: &Summary) -> io::Result<()> {
    if !summary.findings.is_empty() {
        writeln!(
            out,
            "{BOLD}Cases by cause ({}){BOLD:#}",
            summary.engines.join(" / ")
        )?;
        for finding in &summary.findings {
            let note = if finding.is_discrepancy() {
                ""
            } else {
                " (incomparable)"
            };
            writeln!(
                out,
                "{:>9}  {}{note}",
                HumanCount(finding.cases).to_string(),
                printable(&finding.cause)
            )?;
            if let Some(folder) = &finding.folder {
                writeln!(out, "{:11}{}", "", printable(&folder.to_string_lossy()))?;
            }
        }
        writeln!(out)?;
    }
    if let Some(rules) = rule_count(summary) {
        writeln!(
            out,
            "{BOLD}Rules reached with the JVM agreeing:{BOLD:#} {rules}"
        )?;
        let unreached: Vec<_> = summary.unreached_rules().collect();
        let mut line = String::from(if unreached.is_empty() {
            ""
        } else {
            "  never reached:"
        });
        for rule in unreached {
            if line.len() + rule.len() >= LINE_WIDTH {
                writeln!(out, "{line}")?;
                line = "   ".to_owned();
            }
            line.extend([" ", &printable(rule)]);
        }
        writeln!(out, "{line}\n")?;
    }
    write_tally(
        out,
        &summary.engines,
        &counted(summary.cases, "case", "cases"),
        &summary.tally,
    )?;
    let ending = if summary.interrupted {
        ", interrupted"
    } else {
        ""
    };
    let (seed, seconds) = (summary.seed, summary.seconds);
    writeln!(
        out,
        "  seed {seed}{}, {seconds:.1} s, {} cases a second{ending}",
        shards(summary),
        rate(summary)
    )
}

fn rate(summary: &Summary) -> HumanCount {
    HumanCount((summary.cases as f64 / summary.seconds.max(0.001)) as u64)
}

fn rule_count(summary: &Summary) -> Option<String> {
    let all = summary.rules.len();
    (all > 0).then(|| format!("{} of {all}", all - summary.unreached_rules().count()))
}

fn shards(summary: &Summary) -> String {
    match summary.shards[..] {
        [] | [Shard::WHOLE] => String::new(),
        [shard] => format!(", shard {shard}"),
        [first, ..] => format!(", {} of {} shards", summary.shards.len(), first.count),
    }
}
