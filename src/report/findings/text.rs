//! Every finding, for people.

use std::cmp::Reverse;
use std::io;

use super::causes::Cause;
use super::page::{BOLD, DIM, Page, colour};
use super::words::{frame, method, source_line, stale};
use crate::finding::{Finding, Frame, Report, Site};
use crate::names::printable;

/// How many findings of one cause get a call path or, for a missing class, a listing. The rest would be alike.
const SHOWN_IN_FULL: usize = 2;
/// How many findings of one cause are shown if they throw nothing, such as the duplicates of a whole jar.
const MOST_HAZARDS: usize = 5;
const MOST_SLOTS: usize = 24;

/// Without `details`, an optional library that is absent gets one line.
pub fn write(
    page: &mut Page<'_>,
    report: &Report,
    causes: &[Cause<'_>],
    details: bool,
) -> io::Result<()> {
    let (optional, others): (Vec<_>, Vec<_>) =
        causes.iter().partition(|it| it.is_optional() && !details);
    let mut findings: Vec<(usize, &Finding)> = Vec::new();
    for (rank, cause) in others.iter().enumerate() {
        findings.extend(cause.findings.iter().map(|&finding| (rank, finding)));
    }
    findings.sort_by_key(|&(_, it)| {
        (
            it.severity,
            &it.cause,
            it.call_path.is_empty(),
            it.call_path.len(),
        )
    });
    let mut groups: Vec<_> = findings
        .chunk_by(|(_, a), (_, b)| (a.severity, &a.cause) == (b.severity, &b.cause))
        .collect();
    groups.sort_by_key(|group| {
        let (rank, first) = group[0];
        (first.severity, rank, Reverse(group.len()))
    });
    for group in groups {
        page.group(&Vec::from_iter(group.iter().map(|&(_, finding)| finding)))?;
    }
    for cause in &optional {
        page.heading(cause.severity(), &cause.headline(), "")?;
    }
    if !optional.is_empty() {
        writeln!(page.out)?;
    }
    for (kind, entries) in stale(report) {
        let label = page.paint(BOLD, format!("{kind} entry"));
        for entry in entries {
            writeln!(page.out, "{label}: {}", printable(entry))?;
        }
    }
    page.reach(report)?;
    page.verdict(report)
}

impl Page<'_> {
    fn group(&mut self, group: &[&Finding]) -> io::Result<()> {
        let Finding {
            severity, cause, ..
        } = group[0];
        let count = if group.len() > 1 {
            format!(" ({} findings)", group.len())
        } else {
            String::new()
        };
        self.heading(*severity, cause, &count)?;
        // What holds for the whole group is said once.
        let is_common = |fact: &&String| {
            group.len() > 1 && group.iter().all(|it| it.explanation.contains(fact))
        };
        let common: Vec<&String> = group[0].explanation.iter().filter(is_common).collect();
        let shown = if group[0].error.is_empty() {
            MOST_HAZARDS
        } else {
            group.len()
        };
        for (position, finding) in group.iter().take(shown).enumerate() {
            self.finding(finding, &common, position < SHOWN_IN_FULL)?;
        }
        if group.len() > shown {
            writeln!(
                self.out,
                "  and {} more, which `--format json` lists",
                group.len() - shown
            )?;
        }
        for fact in common {
            writeln!(self.out, "  {}", printable(fact))?;
        }
        let mut hints: Vec<&String> = group
            .iter()
            .filter_map(|finding| finding.hint.as_ref())
            .collect();
        hints.sort_unstable();
        hints.dedup();
        for hint in hints {
            self.advice("hint", hint)?;
        }
        writeln!(self.out)
    }

    fn finding(&mut self, finding: &Finding, common: &[&String], in_full: bool) -> io::Result<()> {
        let Finding {
            class,
            source,
            loader,
            artifact,
            site,
            phase,
            error,
            message,
            ..
        } = finding;
        let mut whereabouts = site
            .as_ref()
            .map(|site| place(site) + "in ")
            .unwrap_or_else(|| "in ".to_owned())
            + source;
        whereabouts.extend(artifact.iter().map(|artifact| format!(" ({artifact})")));
        if loader != "app" {
            whereabouts += &format!(", loader '{loader}'");
        }
        let name = site
            .as_ref()
            .map_or_else(|| class.clone(), |site| method(class, site));
        writeln!(
            self.out,
            "  {}  {}",
            printable(&name),
            self.paint(DIM, printable(&whereabouts))
        )?;
        if !error.is_empty() {
            writeln!(
                self.out,
                "    {}: {} {}",
                error,
                printable(message),
                self.paint(DIM, format_args!("[{phase}]"))
            )?;
        } else if *message != finding.cause {
            writeln!(self.out, "    {}", printable(message))?;
        }
        if in_full || finding.reference.is_none() {
            self.code(finding)?;
        }
        for fact in finding
            .explanation
            .iter()
            .filter(|fact| !common.contains(fact))
        {
            writeln!(self.out, "    {}", printable(fact))?;
        }
        let call_path = if in_full { &finding.call_path[..] } else { &[] };
        for call in call_path.iter().rev() {
            let line = frame(&call.class, &call.site);
            writeln!(
                self.out,
                "      {}",
                self.paint(DIM, format_args!("reached from {}", printable(&line)))
            )?;
        }
        Ok(())
    }

    fn code(&mut self, finding: &Finding) -> io::Result<()> {
        let at_fault = finding.site.as_ref().and_then(|site| site.offset);
        for instruction in &finding.instructions {
            let (mark, style) = if Some(instruction.offset) == at_fault {
                ('>', colour(finding.severity))
            } else {
                (' ', DIM)
            };
            let line = format!(
                "{mark} {:>5}: {}",
                instruction.offset,
                printable(&instruction.text)
            );
            writeln!(self.out, "    {}", self.paint(style, line))?;
        }
        for (title, frame) in [
            ("actual", &finding.actual_frame),
            ("expected", &finding.expected_frame),
        ] {
            if let Some(Frame {
                offset,
                locals,
                stack,
            }) = frame
            {
                writeln!(
                    self.out,
                    "    {title} frame at {offset}: locals [{}], stack [{}]",
                    slots(locals),
                    slots(stack)
                )?;
            }
        }
        Ok(())
    }
}

/// Such as `Main.java:12, offset 7, `.
fn place(site: &Site) -> String {
    let parts = source_line(site)
        .into_iter()
        .chain(site.offset.map(|offset| format!("offset {offset}")));
    parts.map(|part| part + ", ").collect()
}

fn slots(types: &[String]) -> String {
    let shown = printable(&types[..types.len().min(MOST_SLOTS)].join(", "));
    if types.len() > MOST_SLOTS {
        format!("{shown}, and {} more", types.len() - MOST_SLOTS)
    } else {
        shown
    }
}
