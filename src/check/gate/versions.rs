//! How the libraries of two deployments differ, by the names of their jars.

use std::collections::{BTreeMap, BTreeSet};

use crate::check::contents::Contents;
use crate::fault::Phase;
use crate::finding::{Finding, Library, Severity, Subject};

/// The versions of each library. A jar without one in its name has none.
pub struct Versions<'v>(BTreeMap<&'v str, BTreeSet<&'v str>>);

impl<'v> Versions<'v> {
    pub fn of(locations: impl Iterator<Item = &'v str>) -> Self {
        let mut versions = BTreeMap::<_, BTreeSet<_>>::new();
        for location in locations.filter(|it| it.ends_with(".jar")) {
            let Library { name, version } = Library::of(location, None);
            versions.entry(name).or_default().extend(version);
        }
        Self(versions)
    }

    pub fn get(&self, library: &str) -> Option<&BTreeSet<&'v str>> {
        self.0.get(library)
    }

    /// A phrase for each library that has another version or has gone, and then for each new one.
    pub fn changes(&self, new: &Self) -> Vec<String> {
        let joined =
            |versions: &BTreeSet<&str>| Vec::from_iter(versions.iter().copied()).join(" and ");
        let named =
            |name: &str, versions| format!("{name} {}", joined(versions)).trim_end().to_owned();
        let changed = self
            .0
            .iter()
            .filter_map(|(name, before)| match new.get(name) {
                None => Some(format!("{} removed", named(name, before))),
                Some(now) if now != before => {
                    Some(format!("{} to {}", named(name, before), joined(now)))
                }
                Some(_) => None,
            });
        let added = new.0.iter().filter(|(name, _)| self.get(name).is_none());
        let added = added.map(|(name, now)| format!("{} added", named(name, now)));
        changed.chain(added).collect()
    }

    /// A finding for each library of `new` that is older than it was, unless an error is about it. Its users may count
    /// on behaviour that no reference shows, of which an earlier major version promises nothing.
    pub fn downgrades(&self, new: &Contents<'_>, findings: &[Finding]) -> Vec<Finding> {
        let errors = findings.iter().filter(|it| it.severity == Severity::Error);
        let blamed: BTreeSet<_> = errors
            .filter_map(|it| it.need.as_ref()?.source.as_deref())
            .collect();
        let finding = |(&name, versions): (&&str, &BTreeSet<&str>)| {
            let (loader, jar) = new.library(name)?;
            let now = Library::of(jar.location(), None).version?;
            let before = versions.iter().min_by_key(|it| numbers(it))?;
            if numbers(now).is_empty()
                || numbers(now) >= numbers(before)
                || blamed.contains(jar.location())
            {
                return None;
            }
            let subject = Subject {
                class: name.to_owned(),
                loader: new.loader_name(loader),
                source: jar.location().to_owned(),
            };
            let cause = format!("{name} has gone back from {before} to {now}");
            Some(Finding {
                severity: if numbers(now).first() == numbers(before).first() {
                    Severity::Warning
                } else {
                    Severity::Error
                },
                hint: Some(format!(
                    "unless that was meant, deploy {name} {before} or later"
                )),
                ..Finding::new(subject, Phase::Load, "library-older", cause)
            })
        };
        self.0.iter().filter_map(finding).collect()
    }
}

/// Those in front of any qualifier, without zeros at the end.
fn numbers(version: &str) -> Vec<u64> {
    let parts = version.split(['.', '-']);
    let mut numbers: Vec<_> = parts.map_while(|part| part.parse().ok()).collect();
    while numbers.pop_if(|it| *it == 0).is_some() {}
    numbers
}
