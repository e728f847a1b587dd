//! Findings in GitHub's Markdown, for a pull request or a job summary.
//!
//! Whatever is not a plain word is in a code span or a fence, so no name becomes markup, a link or a mention.

use std::io::{self, Write};

use super::causes::Cause;
use super::words::{Verdict, counted, place, reach, stale, thrown, trace};
use crate::finding::{Report, Severity};
use crate::names::printable;

/// GitHub refuses a comment of more than 65,536 characters.
const MOST_BYTES: usize = 60_000;
const MOST_REFERENCES: usize = 20;
const LONGEST_LINE: usize = 500;

pub fn write(out: &mut dyn Write, report: &Report, causes: &[Cause<'_>]) -> io::Result<()> {
    let Verdict {
        judged,
        errors,
        others,
    } = Verdict::of(report);
    let mut page = format!("## classproof: {errors}\n\n- {judged}{others}\n");
    for line in reach(report) {
        page += &format!("- {}\n", inline(&line));
    }
    for (kind, entries) in stale(report) {
        page += &folded(&format!("{kind} entries"), entries.iter().cloned());
    }
    let mut previous = None;
    for (index, cause) in causes.iter().enumerate() {
        let mut part = String::new();
        if cause.severity() == Severity::Error {
            part = section(cause);
        } else {
            if previous != Some(cause.severity()) {
                part = format!("\n### {}s\n\n", title(cause.severity()));
            }
            part += &format!("- {}\n", inline(&cause.headline()));
        }
        if page.len() + part.len() > MOST_BYTES {
            let rest = counted(causes.len() - index, "more cause", "s");
            page += &format!("\nAnd {rest}, which `--details` lists.\n");
            break;
        }
        page += &part;
        previous = Some(cause.severity());
    }
    out.write_all(page.as_bytes())
}

fn title(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "Error",
        Severity::Warning => "Warning",
        Severity::Note => "Note",
    }
}

fn section(cause: &Cause<'_>) -> String {
    let mut text = format!(
        "\n### {}: {}\n",
        title(cause.severity()),
        inline(&cause.headline())
    );
    if let Some(users) = cause.other_users() {
        text += &format!("\nIt is {}.\n", inline(&users));
    }
    text += &fenced(&trace(cause.example()));
    if let Some(fix) = cause.fix() {
        text += &format!("\n**Fix:** {}\n", inline(&fix));
    }
    if cause.worst().len() > 1 {
        let findings = cause.worst().iter();
        text += &folded(
            "Findings",
            findings.map(|it| format!("{}: {}", place(it), thrown(it))),
        );
    }
    text
}

/// The first of some lines, which a click on `summary` shows.
fn folded(summary: &str, lines: impl ExactSizeIterator<Item = String>) -> String {
    let count = lines.len();
    let mut shown: Vec<_> = lines.take(MOST_REFERENCES).collect();
    if count > shown.len() {
        shown.push(format!("and {} more", count - shown.len()));
    }
    format!(
        "\n<details><summary>{summary} ({count})</summary>\n{}\n</details>\n",
        fenced(&shown)
    )
}

fn fenced(lines: &[String]) -> String {
    let text: String = lines.iter().map(|line| one_line(line) + "\n").collect();
    let fence = "`".repeat(longest_backticks(&text).max(2) + 1);
    format!("\n{fence}text\n{text}{fence}\n")
}

fn one_line(text: &str) -> String {
    match text.char_indices().nth(LONGEST_LINE) {
        Some((end, _)) => printable(&text[..end]) + "...",
        None => printable(text),
    }
}

fn longest_backticks(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}

fn inline(text: &str) -> String {
    let text = one_line(text);
    let words = text.split_whitespace().enumerate().map(|(index, word)| {
        let core = word.trim_end_matches([',', ':', ';']);
        // At the start of a line, `-` or `1.` would open a list.
        let may_open_list = index == 0 && !core.starts_with(char::is_alphabetic);
        if is_plain(core) && !may_open_list || core.is_empty() {
            word.to_owned()
        } else {
            // Our own sentences put options in backticks.
            let quoted = core.trim_matches('`');
            code(if quoted.is_empty() { core } else { quoted }) + &word[core.len()..]
        }
    });
    words.collect::<Vec<_>>().join(" ")
}

/// A word or a version. A dot before a letter could make it a link.
fn is_plain(word: &str) -> bool {
    let has_plain_characters = word
        .chars()
        .all(|c| c.is_alphanumeric() || "-.'()".contains(c));
    let mut after_dots = word.split('.').skip(1);
    has_plain_characters
        && after_dots.all(|part| part.starts_with(|c: char| c.is_ascii_digit()))
        && !word.starts_with("www")
}

fn code(text: &str) -> String {
    match longest_backticks(text) {
        0 => format!("`{text}`"),
        longest => format!("{0} {text} {0}", "`".repeat(longest + 1)),
    }
}
