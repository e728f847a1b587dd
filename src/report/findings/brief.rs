//! A long report on one screen: the verdict, what was reached, and the causes.

use std::io;

use super::causes::Cause;
use super::page::{DIM, Page, SCREEN};
use super::words::{clipped, counted, listed, reach, stale, trace};
use crate::finding::{Report, Severity};
use crate::names::printable;

/// How many lines are kept for the causes that get only their headlines.
const HEADLINES: usize = 10;

pub fn write(page: &mut Page<'_>, report: &Report, causes: &[Cause<'_>]) -> io::Result<()> {
    page.verdict(report)?;
    page.reach(report)?;
    for (kind, entries) in stale(report) {
        let (count, entries) = (entries.len(), printable(&listed(entries)));
        writeln!(page.out, "{kind} entries ({count}): {entries}")?;
    }
    writeln!(page.out)?;

    // The verdict and the last line, with a blank one on either side of the causes.
    let mut room = SCREEN - reach(report).len() - stale(report).count() - 4;
    let mut rest = causes;
    while let [cause, others @ ..] = rest {
        let length = details(cause).len() + 3;
        if cause.severity() != Severity::Error || length + others.len().min(HEADLINES) > room {
            break;
        }
        write_whole(page, cause)?;
        (room, rest) = (room - length, others);
    }
    let (named, unnamed) = rest.split_at(rest.len().min(room));
    for cause in named {
        page.heading(cause.severity(), &clipped(&cause.headline()), "")?;
    }
    if !named.is_empty() {
        writeln!(page.out)?;
    }
    if !unnamed.is_empty() {
        write!(
            page.out,
            "and {}; ",
            counted(unnamed.len(), "more cause", "s")
        )?;
    }
    writeln!(page.out, "`--details` shows every finding")
}

fn details(cause: &Cause<'_>) -> Vec<String> {
    let mut lines = Vec::from_iter(cause.other_users());
    lines.extend(trace(cause.example()));
    lines
}

fn write_whole(page: &mut Page<'_>, cause: &Cause<'_>) -> io::Result<()> {
    page.heading(cause.severity(), &clipped(&cause.headline()), "")?;
    for line in details(cause).iter().map(|line| printable(&clipped(line))) {
        if line.starts_with(' ') {
            writeln!(page.out, "  {}", page.paint(DIM, line))?;
        } else {
            writeln!(page.out, "  {line}")?;
        }
    }
    if let Some(fix) = cause.fix() {
        page.advice("fix", &fix)?;
    }
    writeln!(page.out)
}
