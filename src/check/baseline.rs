//! Findings that a team has accepted, so that only new ones fail its build.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::settings::{SettingsFile, VERSION};
use crate::error::Error;
use crate::finding::{Report, Severity};

const PREAMBLE: &str = "# Findings that `classproof check --baseline` accepts: the place, the rule and what is needed.\n";

/// The [identities](super::Finding::identity) of accepted findings.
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
        let existing = fs::metadata(path).ok();
        let starts_as_ours =
            || fs::read(path).is_ok_and(|bytes| bytes.starts_with(PREAMBLE.trim_end().as_bytes()));
        if existing.as_ref().is_some_and(|it| {
            !it.is_file() || it.len() > 0 && Self::read(path).is_err() && !starts_as_ours()
        }) {
            return Err(io::Error::new(
                io::ErrorKind::AlreadyExists,
                "it exists, and is not a baseline",
            ));
        }
        // A symbolic link is followed, not replaced.
        let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        let create = |scratch: &Path| fs::File::create_new(scratch);
        let mut file = tempfile::Builder::new().make_in(path.parent().unwrap_or(&path), create)?;
        write!(
            file,
            "{PREAMBLE}{}",
            toml::to_string_pretty(self).map_err(io::Error::other)?
        )?;
        if let Some(existing) = existing {
            file.as_file().set_permissions(existing.permissions())?;
        }
        file.as_file().sync_all()?;
        file.persist(path).map(drop).map_err(|error| error.error)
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
        report.stale_baseline = unmatched.into_iter().cloned().collect();
    }
}
