//! What a change breaks: the findings that the last good deployment did not have.

use hashbrown::{HashMap, HashSet};

use super::callers::Callers;
use super::gone::{self, Losses};
use super::versions::Versions;
use super::{internal, is_required, is_skew, missing_class, raise};
use crate::check::Checker;
use crate::check::contents::Contents;
use crate::check::deployment::Entry;
use crate::error::Error;
use crate::fault::Phase;
use crate::finding::{Finding, Library, Report, Severity, Unchanged};
use crate::sweep::Progress;

const LINKED_BEFORE: &str = "this linked in the old deployment";
const IS_NEW: &str = "the old deployment did not have this failure";

/// `report` is that of `new`, with its notes.
pub fn apply(
    old: &Checker,
    new: &Contents<'_>,
    report: &mut Report,
    progress: Progress<'_>,
) -> Result<(), Error> {
    let in_old = |error| Error::OldDeployment(Box::new(error));
    let before = old.run_alone(progress, false).map_err(in_old)?;
    if let (0, [fault, ..]) = (before.classes, &before.findings[..]) {
        let problem = format!("{}: {}", fault.cause, fault.message);
        return Err(in_old(Error::Usage(crate::names::printable(&problem))));
    }
    let deployment = old.open().map_err(in_old)?;
    let old = Contents::of(&deployment);
    let change = Change::new(&old, new, &before);

    let callers = Callers::of(new, &report.findings);
    let mut unchanged = Unchanged::default();
    report.findings.retain_mut(|finding| {
        let is_reported = callers.is_uncalled(finding) || change.weigh(finding);
        match finding.severity {
            _ if is_reported => {}
            Severity::Error => unchanged.errors += 1,
            _ => unchanged.warnings += 1,
        }
        is_reported
    });
    report.unchanged = Some(unchanged);

    let losses = Losses::between(&old, new);
    losses.explain(&mut report.findings);
    let mut found = losses.still_named(&report.findings)?;
    found.extend(gone::registrations(&losses, &old)?);
    found.extend(gone::resources(&losses, &old)?);
    report.findings.extend(found);
    report.findings.extend(losses.companions(&report.findings));
    let libraries = gone::libraries(&losses, &old, &before, &report.findings)?;
    report.findings.extend(libraries);

    let versions = Versions::of(old.locations());
    report
        .findings
        .extend(versions.downgrades(new, &report.findings));
    report.changes = versions.changes(&Versions::of(new.locations()));
    if before.jdk != report.jdk {
        let change = format!("JDK {} to {}", before.jdk, report.jdk);
        report.changes.insert(0, change);
    }
    Ok(deployment.confirm_unchanged()?)
}

struct Change<'c> {
    old: &'c Contents<'c>,
    new: &'c Contents<'c>,
    has_other_jdk: bool,
    /// The worst severity of each identity in the old deployment.
    known: HashMap<String, Severity>,
    /// Each library, with a package that it worked without though that looked like an error.
    dispensable: HashSet<(&'c str, &'c str)>,
}

impl<'c> Change<'c> {
    fn new(old: &'c Contents<'c>, new: &'c Contents<'c>, before: &'c Report) -> Self {
        let (mut known, mut dispensable) = (HashMap::new(), HashSet::new());
        for finding in &before.findings {
            let worst = known.entry(identity(finding)).or_insert(finding.severity);
            *worst = finding.severity.min(*worst);
            if finding.severity == Severity::Error {
                dispensable.extend(absence(finding));
            }
        }
        Self {
            has_other_jdk: old.deployment.jdk.home() != new.deployment.jdk.home(),
            old,
            new,
            known,
            dispensable,
        }
    }

    /// Gives a finding the severity that the change calls for, and tells whether it is still to be reported.
    fn weigh(&self, finding: &mut Finding) -> bool {
        if let Some(&before) = self.known.get(&identity(finding)) {
            return finding.severity == Severity::Note
                || finding.severity < before
                || self.is_inexcusable(finding);
        }
        if finding.error.is_empty() {
            return true;
        }
        let class = internal(&finding.class);
        let is_same_code = self.new.has_same_file(self.old, &format!("{class}.class"));
        let reason = if is_same_code { LINKED_BEFORE } else { IS_NEW };
        if let Some(severity) = self.severity_of_new(finding, &class, is_same_code) {
            raise(finding, severity, reason);
        } else if finding.severity == Severity::Error && self.is_dispensable(finding) {
            finding.severity = Severity::Warning;
            let reason = "its old version had such references too, and worked";
            finding.explanation.push(reason.to_owned());
        }
        true
    }

    /// `None` leaves it to the analysis.
    fn severity_of_new(
        &self,
        finding: &Finding,
        class: &str,
        is_same_code: bool,
    ) -> Option<Severity> {
        let missing = missing_class(finding);
        let has_gone = missing.as_ref().is_some_and(|it| self.old.has_class(it));
        // A guard in new code may have been written for this very case.
        let unless_guarded = (finding.severity != Severity::Warning).then_some(Severity::Error);
        if is_same_code && (has_gone || is_skew(finding)) {
            Some(Severity::Error)
        } else if is_same_code && self.has_other_jdk {
            // Libraries carry code for JDKs of all ages, and choose among it in ways that cannot all be seen.
            let is_own = self.new.is_own(class, &finding.source);
            Some(
                unless_guarded
                    .filter(|_| is_own)
                    .unwrap_or(Severity::Warning),
            )
        } else if is_required(finding) || is_same_code && missing.is_none() {
            Some(Severity::Error)
        } else if has_gone || is_skew(finding) {
            unless_guarded
        } else {
            let fails_whole = finding.phase <= Phase::Link && missing.is_none();
            (fails_whole && self.old.has_class(class)).then_some(Severity::Error)
        }
    }

    /// Whether a new version of a library misses only what its old version did.
    fn is_dispensable(&self, finding: &Finding) -> bool {
        absence(finding).is_some_and(|it| self.dispensable.contains(&it))
            && !self.new.is_own(&internal(&finding.class), &finding.source)
            && !self.old.has_jar_named(&finding.source)
    }

    /// Whether the old deployment cannot have worked with this error, or may have owed that to its JDK.
    fn is_inexcusable(&self, finding: &Finding) -> bool {
        // JDKs differ in what they make of a service provider that does not link.
        let is_started_by_jdk = finding.phase == Phase::Link && finding.call_path.is_empty();
        let is_unreadable = finding.cause.ends_with("cannot be read");
        let mut entries = self.new.deployment.topology.entries.iter();
        let is_main =
            |it: &Entry| matches!(it, Entry::Main { class, .. } if class.dotted() == finding.class);
        finding.severity == Severity::Error
            && (finding.rule == "entry-point-not-found" && entries.any(is_main)
                || is_unreadable
                || self.has_other_jdk && is_started_by_jdk)
    }
}

/// JDKs differ in the rule by which they refuse a call of an unimplemented method.
fn identity(finding: &Finding) -> String {
    match finding.phase {
        Phase::Invoke => finding
            .identity()
            .replacen(&format!(" {} ", finding.rule), " ", 1),
        _ => finding.identity(),
    }
}

/// The finding's library, and the package that it needs and that no jar has.
fn absence(finding: &Finding) -> Option<(&str, &str)> {
    let need = finding.need.as_ref().filter(|it| it.source.is_none())?;
    Some((Library::of(&finding.source, None).name, &need.package))
}
