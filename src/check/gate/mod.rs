//! What users know and the analysis cannot: the last good deployment, what a run loaded, and what does not matter.
//!
//! All of it works on the analysis's findings and on the contents of the jars.

mod against;
mod callers;
mod gone;
mod ignore;
mod log;
mod old;
mod seen;
mod versions;

use std::ffi::OsString;
use std::path::PathBuf;

pub use ignore::Ignore;

use super::Checker;
use super::contents::Contents;
use crate::error::Error;
use crate::finding::{Finding, Report, Severity};
use crate::jdk::Jdk;
use crate::sweep::Progress;

#[derive(Clone, Default)]
pub struct Gate {
    /// Whether errors count that only guessed entry points lead to. A comparison sorts those out by itself.
    pub trusts_guesses: bool,
    /// Whether the report is to have the way to each class that is reached.
    pub traces_loading: bool,
    old_path: Option<OsString>,
    old_jdk: Option<Jdk>,
    logs: Vec<PathBuf>,
    ignores: Vec<Ignore>,
    fail_on: Option<Severity>,
}

impl Checker {
    /// Reports what has changed for the worse since the last good deployment: a class path, a jar or a WAR. It takes
    /// the place of its counterpart, and the main class and the other options are the same for both.
    pub fn against(mut self, old: impl Into<OsString>) -> Self {
        self.gate.old_path = Some(old.into());
        self.gate.trusts_guesses = true;
        self
    }

    /// Reports what has changed for the worse since the deployment ran on `old`.
    pub fn against_jdk(mut self, old: &Jdk) -> Self {
        self.gate.old_jdk = Some(old.clone());
        self.gate.trusts_guesses = true;
        self
    }

    /// Adds the output of `-Xlog:class+load` or `-verbose:class` from a good run. What that loaded counts as reached,
    /// and must still be there.
    pub fn seen(mut self, log: impl Into<PathBuf>) -> Self {
        self.gate.logs.push(log.into());
        self
    }

    /// Leaves the findings that match out of the report, which only counts them.
    pub fn ignore(mut self, ignore: Ignore) -> Self {
        self.gate.ignores.push(ignore);
        self
    }

    /// Sets the mildest severity for which [`Report::fails`] is true. It is [`Severity::Error`] by default.
    pub fn fail_on(mut self, severity: Severity) -> Self {
        self.gate.fail_on = Some(severity).filter(|&it| it != Severity::Error);
        self
    }

    /// As [`Checker::run`]. A process that ends straight afterwards need not wait for memory to be freed.
    pub(crate) fn run_with(
        &self,
        progress: Progress<'_>,
        ends_process: bool,
    ) -> Result<Report, Error> {
        let gate = &self.gate;
        let old = old::checker(self, gate.old_path.as_deref(), gate.old_jdk.as_ref())?;
        let lists_notes = self.lists_notes || gate.fail_on == Some(Severity::Note);
        let mut report = if old.is_none() && gate.logs.is_empty() {
            let checker = self.clone().list_notes(lists_notes);
            checker.run_alone(progress, ends_process)?
        } else {
            self.run_with_evidence(old.as_ref(), progress)?
        };
        if !lists_notes {
            let before = report.findings.len();
            report.findings.retain(|it| it.severity != Severity::Note);
            report.unlisted_notes += before - report.findings.len();
        }
        ignore::apply(&gate.ignores, &mut report);
        report.fail_on = gate.fail_on;
        Ok(report)
    }

    fn run_with_evidence(
        &self,
        old: Option<&Self>,
        progress: Progress<'_>,
    ) -> Result<Report, Error> {
        let log = log::Log::read(&self.gate.logs)?;
        let mut report = self.clone().list_notes(true).run_alone(progress, false)?;
        // The JVM would not start, and nothing more can be said.
        if report.classes == 0 {
            return Ok(report);
        }
        let deployment = self.open()?;
        let contents = Contents::of(&deployment);
        if let Some(old) = old {
            against::apply(old, &contents, &mut report, progress)?;
        }
        if let Some(log) = log {
            seen::apply(&log, self, &contents, &mut report, progress)?;
        }
        deployment.confirm_unchanged()?;
        report.findings = Finding::sorted(report.findings.into_iter().map(Box::new).collect());
        Ok(report)
    }
}

/// The internal name of the class that a finding needs in vain.
fn missing_class(finding: &Finding) -> Option<String> {
    let reference = finding.reference.as_deref()?;
    let element = reference
        .strip_suffix(';')
        .and_then(|it| it.trim_start_matches('[').strip_prefix('L'));
    (finding.rule == "class-not-found").then(|| internal(element.unwrap_or(reference)))
}

fn internal(class: &str) -> String {
    class.replace('.', "/")
}

/// Whether two jars disagree: the class or its package is deployed, but is not as the finding's code expects.
fn is_skew(finding: &Finding) -> bool {
    finding.need.as_ref().is_some_and(|it| it.source.is_some())
}

/// Whether the POM of the finding's jar requires the library that is absent.
fn is_required(finding: &Finding) -> bool {
    finding.need.as_ref().is_some_and(|it| it.is_declared)
}

/// Makes a finding at least as severe as `severity`, and says why if that changes it.
fn raise(finding: &mut Finding, severity: Severity, reason: &str) {
    if severity < finding.severity {
        finding.severity = severity;
        finding.explanation.push(reason.to_owned());
    }
}
