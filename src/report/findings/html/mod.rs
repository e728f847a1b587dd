//! Findings as one page that needs no script and loads nothing.

mod drawing;

use std::fmt::{self, Display};
use std::io::{self, Write};

use super::causes::Cause;
use super::words::{Verdict, counted, frame, library, place, reach, stale, thrown, trace};
use crate::finding::{Finding, Report};
use crate::names::printable;

const STYLE: &str = include_str!("style.css");
/// How many findings of one jar and one cause the page lists.
const MOST_LISTED: usize = 200;

/// The findings of one cause in one jar or folder.
struct Edge<'a> {
    cause: &'a Cause<'a>,
    /// The worst first.
    findings: Vec<&'a Finding>,
}

/// Text that shows as it is, in an element or a quoted attribute.
struct Text<'a>(&'a str);

impl Display for Text<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        printable(self.0)
            .chars()
            .try_for_each(|character| match character {
                '&' | '<' | '>' | '"' | '\'' => write!(out, "&#{};", u32::from(character)),
                _ => write!(out, "{character}"),
            })
    }
}

pub fn write(out: &mut dyn Write, report: &Report, causes: &[Cause<'_>]) -> io::Result<()> {
    let edges: Vec<_> = causes.iter().flat_map(edges_of).collect();
    let Verdict {
        judged,
        errors,
        others,
    } = Verdict::of(report);
    let class = if report.fails() { "error" } else { "good" };
    writeln!(
        out,
        r#"<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>classproof: {errors}</title>
<style>
{STYLE}</style>
</head>
<body>
<h1>classproof: <span class="{class}">{errors}</span></h1>
<p>{judged}{others}</p>"#
    )?;
    for line in reach(report) {
        writeln!(out, r#"<p class="quiet">{}</p>"#, Text(&line))?;
    }
    for (kind, entries) in stale(report) {
        for entry in entries {
            writeln!(out, r#"<p class="quiet">{kind} entry: {}</p>"#, Text(entry))?;
        }
    }
    writeln!(out, "<main>\n<div>")?;
    drawing::write(out, report, &edges)?;
    writeln!(out, "</div>\n<div>")?;
    let mut first = 0;
    for of_cause in edges.chunk_by(|one, other| std::ptr::eq(one.cause, other.cause)) {
        write_cause(out, of_cause, first)?;
        first += of_cause.len();
    }
    writeln!(out, "</div>\n</main>")?;
    for (number, edge) in edges.iter().enumerate() {
        write_references(out, edge, number)?;
    }
    writeln!(out, "</body>\n</html>")
}

fn edges_of<'a>(cause: &'a Cause<'a>) -> Vec<Edge<'a>> {
    let mut edges: Vec<Edge<'_>> = Vec::new();
    for &finding in &cause.findings {
        let is_same_jar = |edge: &&mut Edge<'_>| {
            let first = edge.findings[0];
            (&first.loader, &first.source) == (&finding.loader, &finding.source)
        };
        match edges.iter_mut().rev().find(is_same_jar) {
            Some(edge) => edge.findings.push(finding),
            None => edges.push(Edge {
                cause,
                findings: vec![finding],
            }),
        }
    }
    edges
}

/// `edges` are all those of one cause, and `first` is the number of the first.
fn write_cause(out: &mut dyn Write, edges: &[Edge<'_>], first: usize) -> io::Result<()> {
    let cause = edges[0].cause;
    let (severity, headline) = (cause.severity(), cause.headline());
    writeln!(
        out,
        r#"<article><h2><span class="{severity}">{severity}</span> {}</h2>"#,
        Text(&headline)
    )?;
    write_lines(out, &trace(cause.example()))?;
    if let Some(fix) = cause.fix() {
        writeln!(out, r#"<p><b class="good">fix</b> {}</p>"#, Text(&fix))?;
    }
    write!(out, r#"<p class="jars">"#)?;
    for (number, edge) in (first..).zip(edges) {
        let jar = library(edge.findings[0]).to_string();
        write!(
            out,
            r##"<a href="#edge-{number}">{} ({})</a> "##,
            Text(&jar),
            edge.findings.len()
        )?;
    }
    writeln!(out, "</p></article>")
}

/// A panel that shows while the page's address points to it.
fn write_references(out: &mut dyn Write, edge: &Edge<'_>, number: usize) -> io::Result<()> {
    let (count, first) = (edge.findings.len(), edge.findings[0]);
    writeln!(
        out,
        r##"<aside id="edge-{number}"><a class="close" href="#closed">Close</a><h2>{} in {}</h2><p class="quiet">{}</p>"##,
        counted(count, "finding", "s"),
        Text(&first.source),
        Text(&edge.cause.headline()),
    )?;
    for finding in edge.findings.iter().take(MOST_LISTED) {
        let (severity, place, thrown) = (finding.severity, place(finding), thrown(finding));
        writeln!(
            out,
            r#"<details><summary><span class="{severity}">{severity}</span> {}<br><span class="quiet">{}</span></summary>"#,
            Text(&place),
            Text(&thrown)
        )?;
        let mut lines = vec![finding.cause.clone()];
        lines.extend(finding.explanation.iter().cloned());
        lines.extend(
            finding
                .instructions
                .iter()
                .map(|it| format!("{:>5}: {}", it.offset, it.text)),
        );
        let callers = finding.call_path.iter().rev();
        lines.extend(
            callers.map(|call| format!("  reached from {}", frame(&call.class, &call.site))),
        );
        write_lines(out, &lines)?;
        writeln!(out, "</details>")?;
    }
    if count > MOST_LISTED {
        writeln!(
            out,
            "<p>and {} more, which <code>--format json</code> lists</p>",
            count - MOST_LISTED
        )?;
    }
    writeln!(out, "</aside>")
}

fn write_lines(out: &mut dyn Write, lines: &[String]) -> io::Result<()> {
    write!(out, "<pre>")?;
    lines
        .iter()
        .try_for_each(|line| writeln!(out, "{}", Text(line)))?;
    writeln!(out, "</pre>")
}
