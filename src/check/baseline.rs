//! Findings that a team has accepted, so that only new ones fail its build.

use std::collections::BTreeSet;
use std::io;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::settings::{SettingsFile, VERSION};
use crate::error::Error;
use crate::finding::{Report, Severity};
use crate::output;

const PREAMBLE: &str = "# Findings that `classproof check --baseline` accepts: the place, the rule and what is needed.\n";

/// The [identities](crate::Finding::identity) of accepted findings.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Baseline {
    version: u32,
    #[serde(default)]
    errors: BTreeSet<String>,
    /// One that becomes an error is no longer accepted.
    #[serde(default)]
    warnings: BTreeSet<String>,
}

impl Baseline {
    /// The baseline that accepts every error and warning of a report.
    pub fn of(report: &Report) -> Self {
        let identities = |severity| {
            report
                .findings
                .iter()
                .filter(|finding| finding.severity == severity)
                .map(|finding| finding.identity())
                .collect()
        };
        Self {
            version: VERSION,
            errors: identities(Severity::Error),
            warnings: identities(Severity::Warning),
        }
    }

    /// Reads a baseline file.
    ///
    /// # Errors
    /// If it cannot be read, or is malformed.
    pub fn read(path: &Path) -> Result<Self, Error> {
        SettingsFile::read(path)?.parse()
    }

    /// Writes a baseline file, which is replaced whole or not at all.
    ///
    /// # Errors
    /// If it cannot be written, or if `path` holds something other than a baseline.
    pub fn write(&self, path: &Path) -> io::Result<()> {
        let entries = toml::to_string_pretty(self).map_err(io::Error::other)?;
        let is_baseline = |path: &Path| {
            output::opening(path).starts_with(PREAMBLE.trim_end().as_bytes())
                || Self::read(path).is_ok()
        };
        let text = format!("{PREAMBLE}{entries}");
        output::write(path, text.as_bytes(), "a baseline", is_baseline).map(drop)
    }

    /// Takes the accepted findings out of a report, and lists there the entries that match nothing.
    pub fn apply(&self, report: &mut Report) {
        let mut unmatched: BTreeSet<&String> = self.errors.union(&self.warnings).collect();
        let before = report.findings.len();
        report.findings.retain(|finding| {
            let identity = finding.identity();
            let is_accepted = match finding.severity {
                Severity::Error => self.errors.contains(&identity),
                Severity::Warning => {
                    self.errors.contains(&identity) || self.warnings.contains(&identity)
                }
                Severity::Note => return true,
            };
            unmatched.remove(&identity);
            !is_accepted
        });
        report.baselined = before - report.findings.len();
        // A comparison has taken out findings that the entries may be for.
        if report.unchanged.is_none() {
            report.stale_baseline = unmatched.into_iter().cloned().collect();
        }
    }
}
