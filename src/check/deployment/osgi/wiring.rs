//! Which bundle gets each package from which: OSGi Core, 3.7, 3.9.4 and 3.13. `uses` constraints play no part.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use hashbrown::{HashMap, HashSet};

use super::filter;
use super::headers::{Clause, Version};

/// The position of the framework among the bundles.
pub const SYSTEM: usize = 0;

/// A bundle's manifest, with those of its fragments. Packages have dotted names.
#[derive(Default)]
pub struct Bundle {
    pub name: String,
    pub version: Version,
    pub exports: Vec<Clause>,
    pub imports: Vec<Clause>,
    pub dynamic_imports: Vec<Clause>,
    pub required: Vec<Clause>,
    pub capabilities: Vec<Clause>,
    pub requirements: Vec<Clause>,
    /// Those that it has classes in.
    pub packages: HashSet<String>,
}

impl Bundle {
    /// Whether a clause of `Require-Bundle` or `Fragment-Host` means this bundle.
    pub fn answers(&self, position: usize, name: &str, clause: &Clause) -> bool {
        let is_named = self.name == name || position == SYSTEM && name == "system.bundle";
        is_named && is_in(&self.version, clause.attribute("bundle-version"))
    }
}

fn is_in(version: &Version, range: Option<&str>) -> bool {
    range.is_none_or(|range| version.is_in(range) == Some(true))
}

fn version_of(export: &Clause) -> Version {
    export
        .version()
        .and_then(Version::parse)
        .unwrap_or_default()
}

pub struct Wiring<'a> {
    bundles: &'a [Bundle],
    exporters: HashMap<&'a str, Vec<(usize, &'a Clause)>>,
    /// For each bundle, what it must have and nothing offers.
    pub unmet: Vec<Vec<String>>,
    imports: Vec<HashMap<&'a str, usize>>,
    /// Each with whether it is exported again.
    required: Vec<Vec<(usize, bool)>>,
}

impl<'a> Wiring<'a> {
    pub fn of(bundles: &'a [Bundle]) -> Self {
        let mut wiring = Self {
            bundles,
            exporters: HashMap::new(),
            unmet: vec![Vec::new(); bundles.len()],
            imports: vec![HashMap::new(); bundles.len()],
            required: vec![Vec::new(); bundles.len()],
        };
        for (position, bundle) in bundles.iter().enumerate() {
            for (package, export) in named(&bundle.exports) {
                let exporters = wiring.exporters.entry(package).or_default();
                exporters.push((position, export));
            }
        }
        for position in 0..bundles.len() {
            wiring.wire(position);
        }
        wiring
    }

    fn wire(&mut self, position: usize) {
        let bundle = &self.bundles[position];
        for (package, import) in named(&bundle.imports) {
            match self.exporter(package, import) {
                Some(exporter) => _ = self.imports[position].entry(package).or_insert(exporter),
                None if import.is_optional() => {}
                None => {
                    let lack = self.lack_of_package(package, import);
                    self.unmet[position].push(lack);
                }
            }
        }
        for (name, clause) in named(&bundle.required) {
            let all = self.bundles.iter().enumerate();
            let fitting = all.filter(|(position, it)| it.answers(*position, name, clause));
            match fitting.min_by_key(|(_, it)| Reverse(&it.version)) {
                Some((found, _)) => {
                    let is_passed_on = clause.directive("visibility") == Some("reexport");
                    self.required[position].push((found, is_passed_on));
                }
                None if clause.is_optional() => {}
                None => {
                    let wanted = with_range(name, clause.attribute("bundle-version"));
                    self.unmet[position]
                        .push(format!("requires bundle {wanted}, which is missing"));
                }
            }
        }
        for (namespace, clause) in named(&bundle.requirements) {
            if !self.is_met(namespace, clause) {
                let filter = clause.directive("filter").unwrap_or_default();
                let lack = format!("requires {namespace} {filter}, which nothing provides");
                self.unmet[position].push(lack);
            }
        }
    }

    /// The framework, which is resolved before any other, or else the highest version that fits.
    fn exporter(&self, package: &str, import: &Clause) -> Option<usize> {
        let offers = self.exporters.get(package)?.iter();
        let fitting =
            offers.filter(|(exporter, export)| fits(import, export, &self.bundles[*exporter]));
        let best = fitting
            .min_by_key(|(exporter, export)| (*exporter != SYSTEM, Reverse(version_of(export))));
        best.map(|&(exporter, _)| exporter)
    }

    fn lack_of_package(&self, package: &str, import: &Clause) -> String {
        let wanted = with_range(package, import.version());
        match self.exporters.get(package).and_then(|it| it.first()) {
            Some(&(exporter, export)) => format!(
                "imports {wanted}, and the {} that {} exports does not fit",
                version_of(export),
                self.bundles[exporter].name
            ),
            None => format!("imports {wanted}, which no bundle exports"),
        }
    }

    fn is_met(&self, namespace: &str, requirement: &Clause) -> bool {
        let is_resolved = |it: &Clause| it.directive("effective").is_none_or(|it| it == "resolve");
        // The framework answers for these from what it finds at run time.
        let is_implied = namespace == "osgi.native" || namespace.starts_with("osgi.wiring.");
        if requirement.is_optional() || !is_resolved(requirement) || is_implied {
            return true;
        }
        let mut offers = self.bundles.iter().flat_map(|it| named(&it.capabilities));
        offers.any(|(offered, capability)| {
            let passes = |it| filter::matches(it, &capability.attributes) == Some(true);
            offered == namespace
                && is_resolved(capability)
                && requirement.directive("filter").is_none_or(passes)
        })
    }

    /// For each package that a bundle does not simply take from itself, the bundles whose classes it searches.
    pub fn sources(&self, position: usize) -> BTreeMap<&'a str, Vec<usize>> {
        let bundle = &self.bundles[position];
        let mut packages: BTreeSet<&str> = self.imports[position].keys().copied().collect();
        for required in self.visible_bundles(position) {
            packages.extend(named(&self.bundles[required].exports).map(|(package, _)| package));
        }
        let mut sources: BTreeMap<_, _> = packages
            .into_iter()
            .map(|package| (package, self.holders(position, package)))
            .collect();
        for (pattern, import) in named(&bundle.dynamic_imports) {
            for &package in self.exporters.keys() {
                if filter::fits(pattern, package)
                    && !bundle.packages.contains(package)
                    && !sources.contains_key(package)
                    && let Some(exporter) = self.exporter(package, import)
                {
                    sources.insert(package, self.holders(exporter, package));
                }
            }
        }
        sources
    }

    /// Those that a bundle requires, and those that they export again.
    fn visible_bundles(&self, position: usize) -> Vec<usize> {
        let mut found = Vec::new();
        let mut pending: Vec<_> = self.required[position]
            .iter()
            .rev()
            .map(|it| it.0)
            .collect();
        while let Some(next) = pending.pop() {
            if !found.contains(&next) {
                found.push(next);
                let passed_on = self.required[next].iter().rev().filter(|it| it.1);
                pending.extend(passed_on.map(|it| it.0));
            }
        }
        found
    }

    /// An import ends the search. Required bundles come before a bundle's own classes, and so may split a package.
    fn holders(&self, position: usize, package: &str) -> Vec<usize> {
        let exporters = self.exporters.get(package).map_or(&[][..], Vec::as_slice);
        let (mut found, mut seen) = (Vec::new(), HashSet::new());
        let mut pending = vec![(position, false)];
        while let Some((bundle, is_done)) = pending.pop() {
            match self.imports[bundle].get(package) {
                _ if is_done => found.push(bundle),
                _ if !seen.insert(bundle) => {}
                Some(&exporter) if exporter != bundle => pending.push((exporter, false)),
                _ => {
                    if bundle == SYSTEM || self.bundles[bundle].packages.contains(package) {
                        pending.push((bundle, true));
                    }
                    let required = self.visible_bundles(bundle).into_iter().rev();
                    let offers =
                        required.filter(|it| exporters.iter().any(|(known, _)| known == it));
                    pending.extend(offers.map(|it| (it, false)));
                }
            }
        }
        found
    }
}

fn named(clauses: &[Clause]) -> impl Iterator<Item = (&str, &Clause)> {
    clauses
        .iter()
        .flat_map(|clause| clause.names.iter().map(move |name| (name.as_str(), clause)))
}

fn fits(import: &Clause, export: &Clause, exporter: &Bundle) -> bool {
    let is_matched = import.attributes.iter().all(|it| match it.name.as_str() {
        "version" | "specification-version" => is_in(&version_of(export), Some(&it.value)),
        "bundle-version" => is_in(&exporter.version, Some(&it.value)),
        "bundle-symbolic-name" => it.value == exporter.name,
        name => export.attribute(name) == Some(&it.value),
    });
    let mut mandatory = export
        .directive("mandatory")
        .into_iter()
        .flat_map(|it| it.split(','));
    is_matched && mandatory.all(|name| import.attribute(name.trim()).is_some())
}

pub fn with_range(name: &str, range: Option<&str>) -> String {
    range.map_or_else(|| name.to_owned(), |range| format!("{name} {range}"))
}
