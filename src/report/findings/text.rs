//! Findings for people.

use std::cmp::Reverse;
use std::fmt::Display;
use std::io::{self, Write};

use anstyle::{AnsiColor, Style};

use crate::finding::{Finding, Frame, Report, Severity, Site};
use crate::names::{descriptor, printable};

/// How many findings of one cause get a call path or, for a missing class, a listing. The rest would be alike.
const SHOWN_IN_FULL: usize = 2;
/// How many findings of one cause are shown if they throw nothing, such as the duplicates of a whole jar.
const MOST_HAZARDS: usize = 5;
const MOST_SLOTS: usize = 24;
/// How many origins of entry points get a line, and how many entry points such a line names.
const MOST_ORIGINS: usize = 5;
const MOST_NAMES: usize = 3;

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();

fn colour(severity: Severity) -> Style {
    let colour = match severity {
        Severity::Error => AnsiColor::Red,
        Severity::Warning => AnsiColor::Yellow,
        Severity::Note => AnsiColor::Cyan,
    };
    colour.on_default().bold()
}

pub fn write(out: &mut dyn Write, report: &Report, has_colour: bool) -> io::Result<()> {
    let mut page = Page { out, has_colour };
    let mut findings: Vec<&Finding> = report.findings.iter().collect();
    findings.sort_by_key(|finding| {
        (
            finding.severity,
            &finding.cause,
            finding.call_path.is_empty(),
            finding.call_path.len(),
        )
    });
    let mut groups: Vec<_> = findings
        .chunk_by(|a, b| (a.severity, &a.cause) == (b.severity, &b.cause))
        .collect();
    groups.sort_by_key(|group| {
        (
            group[0].severity,
            group[0].error.is_empty(),
            Reverse(group.len()),
        )
    });
    groups.iter().try_for_each(|group| page.group(group))?;
    for entry in &report.stale_baseline {
        writeln!(
            page.out,
            "{}: {}",
            page.paint(BOLD, "stale baseline entry"),
            printable(entry)
        )?;
    }
    page.entry_points(report)?;
    page.summary(report)
}

struct Page<'a> {
    out: &'a mut dyn Write,
    has_colour: bool,
}

impl Page<'_> {
    fn paint<T: Display>(&self, style: Style, text: T) -> impl Display + use<T> {
        let style = if self.has_colour { style } else { Style::new() };
        std::fmt::from_fn(move |formatter| write!(formatter, "{style}{text}{style:#}"))
    }

    fn group(&mut self, group: &[&Finding]) -> io::Result<()> {
        let Finding {
            severity, cause, ..
        } = group[0];
        let count = if group.len() > 1 {
            format!(" ({} findings)", group.len())
        } else {
            String::new()
        };
        writeln!(
            self.out,
            "{}: {}{count}",
            self.paint(colour(*severity), severity),
            self.paint(BOLD, printable(cause))
        )?;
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
            writeln!(
                self.out,
                "  {}: {}",
                self.paint(AnsiColor::Green.on_default().bold(), "hint"),
                printable(hint)
            )?;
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
        for call in finding.call_path.iter().rev().filter(|_| in_full) {
            let line = format!(
                "{}.{}({})",
                call.class,
                call.site.method,
                source_line(&call.site).unwrap_or_default()
            );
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

    fn entry_points(&mut self, report: &Report) -> io::Result<()> {
        let mut groups = report.entry_points.chunk_by(|a, b| a.origin == b.origin);
        for group in groups.by_ref().take(MOST_ORIGINS) {
            let shown = group.iter().take(MOST_NAMES);
            let names: Vec<&str> = shown.map(|entry| entry.name.as_str()).collect();
            let mut line = format!(
                "entry points from {}: {}",
                group[0].origin,
                names.join(", ")
            );
            if group.len() > MOST_NAMES {
                line += &format!(" and {} more", group.len() - MOST_NAMES);
            }
            writeln!(self.out, "{}", printable(&line))?;
        }
        let others: usize = groups.map(<[_]>::len).sum();
        if others > 0 {
            let others = counted(others, "more entry point", "s");
            writeln!(self.out, "{others}, which `--format json` lists")?;
        }
        match report.reached {
            Some(reached) => writeln!(self.out, "they reach {}", counted(reached, "class", "es")),
            None => Ok(()),
        }
    }

    fn summary(&mut self, report: &Report) -> io::Result<()> {
        let with = |severity| {
            report
                .findings
                .iter()
                .filter(move |finding| finding.severity == severity)
        };
        let mut failing: Vec<_> = with(Severity::Error)
            .map(|finding| (&finding.class, &finding.loader))
            .collect();
        failing.dedup();
        let verdict = match with(Severity::Error).count() {
            0 => self.paint(AnsiColor::Green.on_default().bold(), "no errors".to_owned()),
            errors => {
                let text = format!(
                    "{} in {}",
                    counted(errors, "error", "s"),
                    counted(failing.len(), "class", "es")
                );
                self.paint(colour(Severity::Error), text)
            }
        };
        write!(
            self.out,
            "{} judged as on JDK {}: {verdict}",
            counted(report.classes, "class", "es"),
            report.jdk
        )?;
        let others = [
            (with(Severity::Warning).count(), "warning", "s", ""),
            (with(Severity::Note).count(), "note", "s", ""),
            (
                report.unlisted_notes,
                "note",
                "s",
                " on unreachable code (--all lists them)",
            ),
            (report.baselined, "finding", "s", " in the baseline"),
            (
                report.hidden_by_jdk,
                "class",
                "es",
                " hidden by the JDK's own",
            ),
            (report.duplicates, "duplicate", "s", " skipped"),
        ];
        for (count, noun, plural, rest) in others.into_iter().filter(|(count, ..)| *count > 0) {
            write!(self.out, ", {}{rest}", counted(count, noun, plural))?;
        }
        writeln!(self.out)
    }
}

fn counted(count: usize, noun: &str, plural: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { plural })
}

/// Such as `demo.Main.run(int, String)`.
fn method(class: &str, site: &Site) -> String {
    let simple = |parameter| {
        descriptor::source_name(parameter)
            .rsplit('.')
            .next()
            .unwrap_or_default()
            .to_owned()
    };
    let parameters: Vec<String> = descriptor::parameters(site.descriptor.as_bytes())
        .map(simple)
        .collect();
    format!("{class}.{}({})", site.method, parameters.join(", "))
}

fn source_line(site: &Site) -> Option<String> {
    match (&site.file, site.line) {
        (Some(file), Some(line)) => Some(format!("{file}:{line}")),
        (None, Some(line)) => Some(format!("line {line}")),
        (file, None) => file.clone(),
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
