//! Findings in SARIF 2.1.0, with what GitHub's code scanning requires of it.

mod fingerprints;
mod repository;

use std::collections::BTreeMap;
use std::fmt::Write as _;
use std::io::{self, Write};

use fingerprints::Fingerprints;
use repository::{Repository, Spot};
use serde_json::{Value, json};

use super::causes::Cause;
use super::words::{frame, place, thrown};
use crate::finding::{Finding, Report, Site};

/// GitHub refuses a run with more.
const MOST_RESULTS: usize = 25_000;

/// Results are written one by one, since a tree of them all would take many times the memory of the report.
pub fn write(out: &mut dyn Write, report: &Report, causes: &[Cause<'_>]) -> io::Result<()> {
    let mut findings: Vec<&Finding> = causes
        .iter()
        .flat_map(|cause| &cause.findings)
        .copied()
        .collect();
    findings.sort_by_key(|finding| finding.severity);
    findings.truncate(MOST_RESULTS);
    let rules: BTreeMap<_, _> = findings.iter().rev().map(|&it| (it.rule, it)).collect();
    let tool = json!({"driver": {
        "name": env!("CARGO_PKG_NAME"),
        "version": env!("CARGO_PKG_VERSION"),
        "rules": rules.into_values().map(rule).collect::<Value>(),
    }});
    let omitted = report.findings.len() - findings.len();
    let properties = json!({"jdk": report.jdk, "classes": report.classes, "omitted": omitted});
    write!(
        out,
        r#"{{"$schema":"https://json.schemastore.org/sarif-2.1.0.json","version":"2.1.0","#
    )?;
    write!(
        out,
        r#""runs":[{{"tool":{tool},"properties":{properties},"columnKind":"utf16CodeUnits","results":["#
    )?;
    let repository = Repository::around(&std::env::current_dir()?, &findings);
    let mut fingerprints = Fingerprints::default();
    for (position, finding) in findings.iter().enumerate() {
        out.write_all(if position == 0 { b"" } else { b"," })?;
        serde_json::to_writer(&mut *out, &result(finding, &repository, &mut fingerprints))?;
    }
    writeln!(out, "]}}]}}")
}

fn rule(example: &Finding) -> Value {
    let words = example.rule.replace(['-', '/'], " ");
    let (short, full) = if example.error.is_empty() {
        let full =
            format!("The JVM throws nothing for this, but the program may misbehave: {words}.");
        (words, full)
    } else {
        let Finding { error, phase, .. } = example;
        (
            format!("{error} ({words})"),
            format!("The JVM throws {error} in phase {phase}: {words}."),
        )
    };
    let help = format!(
        "{full} The alert's message gives the cause and the usual cure. To accept it, add it to a baseline with \
         classproof check --write-baseline."
    );
    json!({
        "id": example.rule,
        "shortDescription": {"text": short},
        "fullDescription": {"text": full},
        "help": {"text": help},
    })
}

fn result(finding: &Finding, repository: &Repository, fingerprints: &mut Fingerprints) -> Value {
    let source = &finding.source;
    let own = repository.spot(&finding.class, finding.site.as_ref(), source);
    // A library's fault shows at the last line of the repository's own code on the way to it.
    let mut callers = finding.call_path.iter().rev();
    let spot = own
        .clone()
        .or_else(|| callers.find_map(|call| repository.spot(&call.class, Some(&call.site), source)))
        .or_else(|| repository.build_file(source))
        .unwrap_or_else(|| repository.stand_in(&finding.class, finding.site.as_ref(), source));

    let mut lines = vec![thrown(finding)];
    if own.is_none() {
        lines.push(format!("at {} in {source}", place(finding)));
    }
    lines.push(finding.cause.clone());
    lines.extend(finding.explanation.iter().chain(&finding.hint).cloned());
    let mut result = json!({
        "ruleId": finding.rule,
        "level": finding.severity,
        "message": message(&lines.join("\n")),
        "locations": [location(&spot, &finding.class, finding.site.as_ref())],
        "partialFingerprints": {
            "primaryLocationLineHash": fingerprints.of(finding, own.as_ref()),
            "classproof/v1": finding.identity(),
        },
        "properties": {"phase": finding.phase, "error": finding.error, "loader": finding.loader, "source": source},
    });
    if !finding.call_path.is_empty() {
        let calls = finding
            .call_path
            .iter()
            .map(|call| (&call.class, &call.site));
        let steps = calls
            .chain(finding.site.iter().map(|site| (&finding.class, site)))
            .map(|(class, site)| {
                let spot = repository.spot(class, Some(site), source);
                let spot = spot.unwrap_or_else(|| repository.stand_in(class, Some(site), source));
                let mut location = location(&spot, class, Some(site));
                location["message"] = message(&frame(class, site));
                json!({"location": location})
            });
        result["codeFlows"] = json!([{"threadFlows": [{"locations": steps.collect::<Value>()}]}]);
    }
    result
}

/// Square brackets would be read as a link (SARIF 3.11.6), and braces as a placeholder (3.11.5).
fn message(text: &str) -> Value {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '[' | ']' | '\\' => escaped.push('\\'),
            '{' | '}' => escaped.push(character),
            _ => {}
        }
        escaped.push(character);
    }
    json!({"text": escaped})
}

fn location(spot: &Spot<'_>, class: &str, site: Option<&Site>) -> Value {
    let (name, kind) = match site {
        Some(site) => (format!("{class}.{}", site.method), "member"),
        None => (class.to_owned(), "type"),
    };
    let text = spot
        .file
        .and_then(|file| file.line(spot.line))
        .unwrap_or_default();
    let column = |before: &str| before.encode_utf16().count() + 1;
    let indent = &text[..text.len() - text.trim_start().len()];
    let region = json!({
        "startLine": spot.line, "startColumn": column(indent), "endLine": spot.line, "endColumn": column(text),
    });
    json!({
        "physicalLocation": {"artifactLocation": {"uri": uri(&spot.path)}, "region": region},
        "logicalLocations": [{"fullyQualifiedName": name, "kind": kind}],
    })
}

fn uri(path: &str) -> String {
    let mut uri = String::new();
    for byte in path.trim_start_matches('/').bytes() {
        if byte.is_ascii_alphanumeric() || b"/-._~$!".contains(&byte) {
            uri.push(byte.into());
        } else {
            let _ = write!(uri, "%{byte:02X}");
        }
    }
    uri
}
