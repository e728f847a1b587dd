//! Findings in SARIF 2.1.0, which code-scanning services read.

use std::collections::BTreeMap;
use std::fmt::Write as _;
use std::io::{self, Write};

use serde_json::{Value, json};

use crate::finding::{Finding, Report, Site};

/// Results are written one by one, since a tree of them all would take many times the memory of the report.
pub fn write(out: &mut impl Write, report: &Report) -> io::Result<()> {
    let rules: BTreeMap<&str, &Finding> = report
        .findings
        .iter()
        .map(|finding| (finding.rule, finding))
        .collect();
    let tool = json!({"driver": {
        "name": env!("CARGO_PKG_NAME"),
        "version": env!("CARGO_PKG_VERSION"),
        "rules": rules.into_values().map(rule).collect::<Value>(),
    }});
    let properties = json!({"jdk": report.jdk, "classes": report.classes});
    write!(
        out,
        r#"{{"$schema":"https://json.schemastore.org/sarif-2.1.0.json","version":"2.1.0","#
    )?;
    write!(
        out,
        r#""runs":[{{"tool":{tool},"properties":{properties},"results":["#
    )?;
    for (position, finding) in report.findings.iter().enumerate() {
        out.write_all(if position == 0 { b"" } else { b"," })?;
        serde_json::to_writer(&mut *out, &result(finding))?;
    }
    write!(out, "]}}]}}")
}

fn rule(example: &Finding) -> Value {
    let words = example.rule.replace(['-', '/'], " ");
    let text = if example.error.is_empty() {
        words
    } else {
        format!("{} ({words})", example.error)
    };
    json!({"id": example.rule, "shortDescription": {"text": text}})
}

fn result(finding: &Finding) -> Value {
    let thrown =
        (!finding.error.is_empty()).then(|| format!("{}: {}", finding.error, finding.message));
    let rest = [&finding.cause]
        .into_iter()
        .chain(&finding.explanation)
        .chain(&finding.hint)
        .cloned();
    // Square brackets would be read as a link.
    let text = thrown
        .into_iter()
        .chain(rest)
        .collect::<Vec<_>>()
        .join("\n")
        .replace('[', "\\[")
        .replace(']', "\\]");
    let mut result = json!({
        "ruleId": finding.rule,
        "level": finding.severity,
        "message": {"text": text},
        "locations": [location(&finding.class, finding.site.as_ref(), &finding.source)],
        "partialFingerprints": {"classproof/v1": finding.identity()},
        "properties": {"phase": finding.phase, "error": finding.error, "loader": finding.loader, "source": finding.source},
    });
    if !finding.call_path.is_empty() {
        let steps = finding
            .call_path
            .iter()
            .map(|call| json!({"location": location(&call.class, Some(&call.site), "")}));
        result["codeFlows"] = json!([{"threadFlows": [{"locations": steps.collect::<Value>()}]}]);
    }
    result
}

/// The source file, relative to its source root, if the class names one; otherwise the jar or folder.
fn location(class: &str, site: Option<&Site>, source: &str) -> Value {
    let package = class
        .rsplit_once('.')
        .map(|(package, _)| package.replace('.', "/") + "/")
        .unwrap_or_default();
    let path = match site.and_then(|site| site.file.as_ref()) {
        Some(file) => package + file,
        None if source.is_empty() => class.replace('.', "/") + ".class",
        None => source.to_owned(),
    };
    let (name, kind) = site.map_or((class.to_owned(), "type"), |site| {
        (format!("{class}.{}", site.method), "member")
    });
    let line = site
        .filter(|site| site.file.is_some())
        .and_then(|site| site.line)
        .unwrap_or(1)
        .max(1);
    json!({
        "physicalLocation": {"artifactLocation": {"uri": uri(&path)}, "region": {"startLine": line}},
        "logicalLocations": [{"fullyQualifiedName": name, "kind": kind}],
    })
}

fn uri(path: &str) -> String {
    let mut uri = String::from(if path.starts_with('/') { "file://" } else { "" });
    for byte in path.bytes() {
        if byte.is_ascii_alphanumeric() || b"/-._~$!".contains(&byte) {
            uri.push(byte.into());
        } else {
            let _ = write!(uri, "%{byte:02X}");
        }
    }
    uri
}
