//! The sentences that all formats for people share. None is escaped yet.

use crate::finding::{Finding, Library, Report, Severity, Site, Unchanged};
use crate::names::descriptor;

/// How many origins of entry points get a line, and how many things a list names.
const MOST_ORIGINS: usize = 5;
const MOST_NAMES: usize = 3;
/// How many steps of a call path an example shows, at its inner end.
const INNER_STEPS: usize = 3;
const MOST_FACTS: usize = 2;
/// In characters: of a list unless it has just one name, and of a line of a brief report.
const LONGEST_LIST: usize = 90;
const LONGEST_LINE: usize = 240;

pub fn counted(count: usize, noun: &str, plural: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { plural })
}

/// The first few, and how many more there are.
pub fn listed(names: &[impl AsRef<str>]) -> String {
    let mut shown: Vec<_> = names.iter().take(MOST_NAMES).map(AsRef::as_ref).collect();
    while shown.len() > 1 && shown.concat().len() > LONGEST_LIST {
        shown.pop();
    }
    match names.len() - shown.len() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// A line that a terminal wraps no more than a time or two.
pub fn clipped(line: &str) -> String {
    match line.char_indices().nth(LONGEST_LINE) {
        Some((end, _)) => format!("{}...", &line[..end]),
        None => line.to_owned(),
    }
}

/// The location of a file in a jar in another, from the inner jar's name on.
fn innermost(location: &str) -> &str {
    match location.rsplit_once("!/") {
        Some((jar, _)) if jar.contains("!/") && jar.ends_with(".jar") && !jar.contains(' ') => {
            &location[jar.rfind('/').map_or(0, |slash| slash + 1)..]
        }
        _ => location,
    }
}

/// The jar that a finding is in.
pub fn library(finding: &Finding) -> Library<'_> {
    Library::of(&finding.source, finding.artifact.as_deref())
}

/// One sentence, in the parts that get different styles.
pub struct Verdict {
    pub judged: String,
    pub errors: String,
    pub others: String,
}

impl Verdict {
    pub fn of(report: &Report) -> Self {
        let with = |severity| {
            report
                .findings
                .iter()
                .filter(move |it| it.severity == severity)
        };
        let mut failing: Vec<_> = with(Severity::Error)
            .map(|it| (&it.class, &it.loader))
            .collect();
        failing.dedup();
        let (unchanged, error) = match report.unchanged {
            Some(unchanged) => (unchanged, "new error"),
            None => (Unchanged::default(), "error"),
        };
        let errors = match with(Severity::Error).count() {
            0 => format!("no {error}s"),
            errors => format!(
                "{} in {}",
                counted(errors, error, "s"),
                counted(failing.len(), "class", "es")
            ),
        };
        let gate = report.fail_on.map_or("", |_| " (--fail-on warning)");
        let others = [
            (with(Severity::Warning).count(), "warning", "s", gate),
            (with(Severity::Note).count(), "note", "s", ""),
            (
                report.unlisted_notes,
                "note",
                "s",
                " on unreachable code (--all lists them)",
            ),
            (unchanged.errors, "old error", "s", " left out"),
            (unchanged.warnings, "old warning", "s", " left out"),
            (report.ignored, "finding", "s", " ignored"),
            (report.baselined, "finding", "s", " in the baseline"),
            (
                report.hidden_by_jdk,
                "class",
                "es",
                " hidden by the JDK's own",
            ),
            (report.duplicates, "duplicate", "s", " skipped"),
        ];
        let others = others.into_iter().filter(|(count, ..)| *count > 0);
        Self {
            judged: format!(
                "{} judged as on JDK {}",
                counted(report.classes, "class", "es"),
                report.jdk
            ),
            errors,
            others: others
                .map(|(count, noun, plural, rest)| {
                    format!(", {}{rest}", counted(count, noun, plural))
                })
                .collect(),
        }
    }
}

/// The entries that accept or ignore nothing, by what each list is called.
pub fn stale(report: &Report) -> impl Iterator<Item = (&'static str, &[String])> {
    let lists = [
        ("stale baseline", &report.stale_baseline[..]),
        ("stale ignore", &report.stale_ignores[..]),
    ];
    lists.into_iter().filter(|(_, entries)| !entries.is_empty())
}

/// What has changed, where `check` started, and how far that led.
pub fn reach(report: &Report) -> Vec<String> {
    let mut lines = Vec::new();
    if !report.changes.is_empty() {
        lines.push(format!("changes: {}", listed(&report.changes)));
    }
    let mut groups = report.entry_points.chunk_by(|a, b| a.origin == b.origin);
    for group in groups.by_ref().take(MOST_ORIGINS) {
        let names: Vec<_> = group.iter().map(|entry| &entry.name).collect();
        lines.push(format!(
            "entry points from {}: {}",
            innermost(&group[0].origin),
            listed(&names)
        ));
    }
    let others: usize = groups.map(<[_]>::len).sum();
    if others > 0 {
        let others = counted(others, "more entry point", "s");
        lines.push(format!("{others}, which `--format json` lists"));
    }
    if let Some(reached) = report.reached {
        lines.push(format!("they reach {}", counted(reached, "class", "es")));
    }
    lines
}

/// A finding as a stack trace, without the middle of a long one, and then its first facts.
pub fn trace(finding: &Finding) -> Vec<String> {
    let mut lines = vec![thrown(finding)];
    lines.push(match &finding.site {
        Some(site) => format!("  at {}", frame(&finding.class, site)),
        None => format!("  in {}", finding.class),
    });
    let mut callers: Vec<_> = finding
        .call_path
        .iter()
        .rev()
        .map(|call| format!("  at {}", frame(&call.class, &call.site)))
        .collect();
    if callers.len() > INNER_STEPS + 1 {
        callers.splice(INNER_STEPS - 1..callers.len() - 1, ["  ...".to_owned()]);
    }
    lines.extend(callers);
    lines.extend(finding.explanation.iter().take(MOST_FACTS).cloned());
    lines
}

/// What the JVM would say, or we do if it throws nothing.
pub fn thrown(finding: &Finding) -> String {
    if finding.error.is_empty() {
        finding.message.clone()
    } else {
        format!("{}: {}", finding.error, finding.message)
    }
}

/// The class of a finding, with its method and line if one is at fault.
pub fn place(finding: &Finding) -> String {
    match &finding.site {
        Some(site) => frame(&finding.class, site),
        None => finding.class.clone(),
    }
}

/// Such as `demo.Main.run(Main.java:12)`.
pub fn frame(class: &str, site: &Site) -> String {
    let line = source_line(site).unwrap_or_default();
    format!("{class}.{}({line})", site.method)
}

/// Such as `demo.Main.run(int, String)`.
pub fn method(class: &str, site: &Site) -> String {
    let simple = |parameter| {
        let name = descriptor::source_name(parameter);
        name.rsplit('.').next().unwrap_or_default().to_owned()
    };
    let parameters: Vec<String> = descriptor::parameters(site.descriptor.as_bytes())
        .map(simple)
        .collect();
    format!("{class}.{}({})", site.method, parameters.join(", "))
}

pub fn source_line(site: &Site) -> Option<String> {
    match (&site.file, site.line) {
        (Some(file), Some(line)) => Some(format!("{file}:{line}")),
        (None, Some(line)) => Some(format!("line {line}")),
        (file, None) => file.clone(),
    }
}
