//! Findings that a team has decided not to hear of, by jar, package or rule.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use serde::Deserialize;
use toml::Spanned;

use crate::check::settings::SettingsFile;
use crate::error::Error;
use crate::finding::{Finding, Library, Report};
use crate::names::printable;

/// Conditions that a finding must all meet to be ignored, separated by commas.
///
/// | Condition | The finding |
/// |---|---|
/// | `jar:netty-*` | is in a jar whose file, path or name without the version fits the pattern |
/// | `package:org.osgi` | is in that package or one below it, or needs something there |
/// | `rule:class-not-found` | has that rule |
///
/// ```
/// let ignore: classproof::Ignore = "jar:netty-*,package:org.conscrypt".parse()?;
/// # Ok::<(), classproof::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ignore {
    text: String,
    conditions: Vec<Condition>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Condition {
    Jar(String),
    Package(String),
    Rule(String),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(rename = "version")]
    _version: u32,
    ignore: Vec<Spanned<String>>,
}

impl Ignore {
    /// Reads a TOML file with `version = 1` and the list `ignore`.
    ///
    /// # Errors
    /// If it cannot be read, or is malformed.
    pub fn read(path: &Path) -> Result<Vec<Self>, Error> {
        let file = SettingsFile::read(path)?;
        let parse = |entry: &Spanned<String>| {
            let parsed = entry.get_ref().parse::<Self>();
            parsed.map_err(|error| file.fault(entry.span(), error.to_string()))
        };
        file.parse::<File>()?.ignore.iter().map(parse).collect()
    }

    fn matches(&self, finding: &Finding) -> bool {
        self.conditions.iter().all(|it| it.holds_for(finding))
    }
}

impl FromStr for Ignore {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let conditions = text.split(',').map(|it| Condition::parse(it.trim()));
        let conditions = conditions.collect::<Option<_>>().ok_or_else(|| {
            Error::Usage(format!(
                "`{}` is not jar:PATTERN, package:NAME or rule:NAME, or several of them with commas",
                printable(text)
            ))
        })?;
        Ok(Self {
            text: text.to_owned(),
            conditions,
        })
    }
}

impl fmt::Display for Ignore {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.text)
    }
}

impl Condition {
    fn parse(text: &str) -> Option<Self> {
        let (kind, value) = match text.split_once(':') {
            Some(pair) => pair,
            None if text.ends_with(".jar") => ("jar", text),
            None if text.ends_with(".*") => ("package", text),
            None => return None,
        };
        let package = value.strip_suffix(".*").unwrap_or(value);
        match kind {
            _ if package.is_empty() => None,
            "jar" => Some(Self::Jar(value.to_owned())),
            "package" if !package.contains(['*', '/']) => Some(Self::Package(package.to_owned())),
            "rule" => Some(Self::Rule(value.to_owned())),
            _ => None,
        }
    }

    fn holds_for(&self, finding: &Finding) -> bool {
        match self {
            Self::Jar(pattern) => {
                let source = finding.source.as_str();
                let file = source.rsplit(['/', '\\']).next().unwrap_or(source);
                let names = [source, file, Library::of(source, None).name];
                names.iter().any(|name| fits(pattern, name))
            }
            Self::Package(package) => {
                let needed = finding.need.as_ref().map(|need| &need.package);
                let reference = finding.reference.as_ref().map(|it| it.replace('/', "."));
                let names = [Some(&finding.class), reference.as_ref(), needed];
                let rests = names.into_iter().flatten();
                (rests.filter_map(|name| name.strip_prefix(package)))
                    .any(|rest| rest.is_empty() || rest.starts_with('.'))
            }
            Self::Rule(rule) => fits(rule, finding.rule),
        }
    }
}

/// Whether `text` is `pattern` with anything in place of each `*`.
fn fits(pattern: &str, text: &str) -> bool {
    let mut pieces = pattern.split('*');
    let Some(rest) = text.strip_prefix(pieces.next().unwrap_or_default()) else {
        return false;
    };
    let Some(last) = pieces.next_back() else {
        return rest.is_empty();
    };
    pieces
        .try_fold(rest, |rest, piece| Some(rest.split_once(piece)?.1))
        .is_some_and(|rest| rest.ends_with(last))
}

/// Takes the findings that match out of a report, and lists there the entries that match nothing.
pub fn apply(ignores: &[Ignore], report: &mut Report) {
    let matches_any = |ignore: &&Ignore| report.findings.iter().any(|it| ignore.matches(it));
    // A comparison has taken out findings that the entries may be for.
    if report.unchanged.is_none() {
        let stale = ignores.iter().filter(|it| !matches_any(it));
        report.stale_ignores = stale.map(Ignore::to_string).collect();
    }
    let before = report.findings.len();
    report
        .findings
        .retain(|finding| !ignores.iter().any(|it| it.matches(finding)));
    report.ignored = before - report.findings.len();
}
