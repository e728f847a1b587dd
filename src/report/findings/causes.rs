//! Findings gathered by what would cure them, worst first.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::words::{counted, library, listed};
use crate::finding::{Finding, Library, Need, Report, Severity};

/// Findings that one change of the deployment would cure.
pub struct Cause<'a> {
    subject: Subject<'a>,
    /// The worst first, and of those the most telling.
    pub findings: Vec<&'a Finding>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Subject<'a> {
    /// The jar or folder at this location is not what its users were compiled against.
    Unfit(&'a str),
    /// A library of this name is not deployed.
    Absent(&'a str),
    /// Nothing supplies this package, or those under it.
    Unsupplied(&'a str),
    /// A rule, with its cure or else its cause.
    Other(&'a str, &'a str),
}

pub fn causes(report: &Report) -> Vec<Cause<'_>> {
    let context = Context::of(report);
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for finding in &report.findings {
        groups
            .entry(context.subject(finding))
            .or_default()
            .push(finding);
    }
    let mut causes: Vec<_> = groups
        .into_iter()
        .map(|(subject, findings)| Cause::new(subject, findings))
        .collect();
    causes.sort_by_cached_key(|cause| {
        let example = cause.example();
        let is_sure = matches!(cause.subject, Subject::Unfit(_)) || is_required(example);
        // A framework that refuses to start gives the JVM no chance to throw.
        let is_refusal = example.rule == "framework-lacks" && example.error.is_empty();
        (
            example.severity,
            !is_refusal,
            example.error.is_empty(),
            !is_sure,
            Reverse(cause.worst().len()),
        )
    });
    causes
}

fn is_absence(finding: &Finding) -> bool {
    finding.rule == "class-not-found"
}

fn is_required(finding: &Finding) -> bool {
    finding.need.as_ref().is_some_and(|need| need.is_declared)
}

/// What the findings together tell about each one's cause.
struct Context<'a> {
    /// The jars in which something is missing or changed, with the worst severity of that.
    unfit: BTreeMap<&'a str, Severity>,
    /// The packages that nothing supplies, with the library that should, if any finding knows it.
    unsupplied: BTreeMap<&'a str, Option<&'a str>>,
}

impl<'a> Context<'a> {
    fn of(report: &'a Report) -> Self {
        let (mut unfit, mut unsupplied) = (BTreeMap::new(), BTreeMap::<_, Option<_>>::new());
        for finding in &report.findings {
            let Some(need) = &finding.need else { continue };
            if let Some(source) = &need.source {
                let worst = unfit.entry(source.as_str()).or_insert(finding.severity);
                *worst = finding.severity.min(*worst);
            } else {
                let library = unsupplied.entry(need.package.as_str()).or_default();
                *library = library.or(need.library.as_deref());
            }
        }
        Self { unfit, unsupplied }
    }

    fn subject(&self, finding: &'a Finding) -> Subject<'a> {
        let Some(need) = &finding.need else {
            return Subject::Other(
                finding.rule,
                finding.hint.as_ref().unwrap_or(&finding.cause),
            );
        };
        if let Some(source) = &need.source {
            return Subject::Unfit(source);
        }
        // A jar that lacks classes of its own packages is likely to lack whole packages under them too.
        if let Some(nearest) = need.nearest.as_deref()
            && !need.is_declared
            && self
                .unfit
                .get(nearest)
                .is_some_and(|&worst| worst <= finding.severity)
        {
            return Subject::Unfit(nearest);
        }
        let package = need.package.as_str();
        let prefixes = package
            .match_indices('.')
            .map(|(end, _)| &package[..end])
            .chain([package]);
        let unsupplied: Vec<_> = prefixes
            .filter_map(|prefix| self.unsupplied.get_key_value(prefix))
            .collect();
        match unsupplied.iter().rev().find_map(|(_, library)| **library) {
            Some(library) => Subject::Absent(library),
            None => Subject::Unsupplied(need.namespace.as_deref().unwrap_or(unsupplied[0].0)),
        }
    }
}

impl<'a> Cause<'a> {
    fn new(subject: Subject<'a>, mut findings: Vec<&'a Finding>) -> Self {
        let mut counts = BTreeMap::<_, usize>::new();
        for finding in &findings {
            *counts
                .entry((finding.severity, &finding.source))
                .or_default() += 1;
        }
        findings.sort_by_cached_key(|finding| {
            let need = finding.need.as_ref();
            (
                finding.severity,
                finding.error.is_empty(),
                need.is_none_or(|need| need.source.is_none()),
                need.is_none_or(|need| need.library.is_none()),
                Reverse(counts[&(finding.severity, &finding.source)]),
                need.is_none_or(|need| need.wanted.is_none()),
                finding.call_path.is_empty(),
                finding.call_path.len(),
            )
        });
        Self { subject, findings }
    }

    pub fn example(&self) -> &'a Finding {
        self.findings[0]
    }

    pub fn severity(&self) -> Severity {
        self.example().severity
    }

    /// The findings that are as severe as the cause.
    pub fn worst(&self) -> &[&'a Finding] {
        let severity = self.severity();
        &self.findings[..self.findings.partition_point(|it| it.severity == severity)]
    }

    /// The location of the jar or folder that does not fit its users.
    pub fn unfit_source(&self) -> Option<&'a str> {
        match self.subject {
            Subject::Unfit(source) => Some(source),
            _ => None,
        }
    }

    /// The library or the packages that are not deployed.
    pub fn absentee(&self) -> Option<String> {
        match self.subject {
            Subject::Absent(library) => Some(library.to_owned()),
            Subject::Unsupplied(_) => Some(self.packages()),
            Subject::Unfit(_) | Subject::Other(..) => None,
        }
    }

    /// What the needed packages have in common. Under `org.apache` and the like there are several libraries.
    fn packages(&self) -> String {
        let mut libraries = BTreeMap::<_, Vec<&str>>::new();
        let needs = self.worst().iter().filter_map(|it| it.need.as_ref());
        let mut packages: Vec<Vec<_>> = needs.map(|it| it.package.split('.').collect()).collect();
        packages.sort_by_key(Vec::len);
        for parts in packages {
            let own = parts[..parts.len().min(3)].to_vec();
            let above = libraries.keys().find(|it: &&Vec<_>| parts.starts_with(it));
            let key = above.cloned().unwrap_or(own);
            let common = libraries.entry(key).or_insert_with(|| parts.clone());
            common.truncate(
                common
                    .iter()
                    .zip(&parts)
                    .take_while(|(a, b)| a == b)
                    .count(),
            );
        }
        listed(&Vec::from_iter(
            libraries.values().map(|it| it.join(".") + ".*"),
        ))
    }

    /// Whether it is a library that is absent, and that its users seem to do without.
    pub fn is_optional(&self) -> bool {
        let throws = !self.example().error.is_empty();
        throws && self.severity() != Severity::Error && self.absentee().is_some()
    }

    /// What is wrong, and how often.
    pub fn headline(&self) -> String {
        let (example, count) = (self.example(), self.worst().len());
        let need = example.need.as_ref().filter(|_| !example.error.is_empty());
        let (Some(need), user) = (need, library(example)) else {
            let causes: BTreeSet<_> = self.worst().iter().map(|it| &it.cause).collect();
            return match (causes.len() - 1, count) {
                (0, 1) => example.cause.clone(),
                (0, _) => format!("{} ({count} findings)", example.cause),
                (others, _) => format!("{}, and {others} more like it", example.cause),
            };
        };
        let verb = if self.is_optional() {
            "can use"
        } else {
            "needs"
        };
        let what = match self.subject {
            Subject::Unfit(source) if source == example.source && !is_absence(example) => {
                format!("classes of {user} do not fit each other")
            }
            Subject::Unfit(source) if source == example.source => {
                format!("{user} lacks classes of its own packages")
            }
            Subject::Unfit(source) => disagreement(user, source, need),
            Subject::Absent(name) => {
                let version = need.wanted.as_deref();
                format!(
                    "{user} {verb} {}, which is not deployed",
                    Library { name, version }
                )
            }
            Subject::Unsupplied(_) | Subject::Other(..) => {
                format!(
                    "{user} {verb} {}, which no jar supplies",
                    self.absentee().unwrap_or_default()
                )
            }
        };
        format!("{what}: {}", counted(count, "reference", "s"))
    }

    /// Says which jars have the same need as the example's, if any do.
    pub fn other_users(&self) -> Option<String> {
        let example = self.example();
        let mut seen = BTreeSet::from([&example.source]);
        let others = self
            .worst()
            .iter()
            .filter(|it| it.need.is_some() && !it.error.is_empty() && seen.insert(&it.source));
        let names: Vec<_> = others.map(|it| library(it).to_string()).collect();
        if names.is_empty() {
            None
        } else {
            Some(format!("also needed by {}", listed(&names)))
        }
    }

    pub fn fix(&self) -> Option<String> {
        let example = self.example();
        match (self.subject, &example.hint) {
            (Subject::Unfit(source), _) if source == example.source && is_absence(example) => {
                Some("if a tool shrank or merged it, have that keep these classes; else add the jar that has the rest of the package".to_owned())
            }
            (Subject::Unsupplied(_), None) => Some(format!("add the jar that has {}", self.packages())),
            (Subject::Absent(library), None) => Some(format!("add {library}")),
            (_, hint) => hint.clone(),
        }
    }
}

fn disagreement(user: Library<'_>, source: &str, need: &Need) -> String {
    let name = need.library.as_deref().unwrap_or(source);
    match (&need.wanted, &need.deployed) {
        (Some(wanted), Some(deployed)) => {
            format!("{user} needs {name} {wanted}, and {deployed} is deployed")
        }
        (None, Some(deployed)) => format!("{user} needs another version of {name} than {deployed}"),
        (_, None) => format!("{user} needs another version of {name}"),
    }
}
