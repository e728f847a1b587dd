//! Whose code each class is, and what its jar needs of the libraries that are absent.

use hashbrown::{HashMap, HashSet};

use super::Program;
use super::declarations::{Declarations, Need};
use crate::check::deployment::Entry;
use crate::names::{descriptor, mutf8};
use crate::static_host::Origin;

pub struct Libraries<'p> {
    program: &'p Program<'p>,
    /// By the location of the jar or folder.
    declarations: HashMap<&'p str, Declarations>,
    needs: HashMap<(&'p str, &'p str, String), Need>,
    /// The names of the artifacts that the deployment has POMs of, and the names of its jars.
    artifacts: Option<HashSet<&'p str>>,
}

fn package_of(class: &str) -> &str {
    class.rsplit_once('/').map_or("", |it| it.0)
}

/// The name of an artifact, from that of its jar.
fn without_version(location: &str) -> &str {
    let name = location
        .rsplit('/')
        .next()
        .unwrap_or(location)
        .trim_end_matches(".jar");
    let mut dashes = name.match_indices('-').map(|it| it.0);
    let end = dashes.find(|&dash| name[dash + 1..].starts_with(|it: char| it.is_ascii_digit()));
    &name[..end.unwrap_or(name.len())]
}

impl<'p> Libraries<'p> {
    pub fn new(program: &'p Program<'p>) -> Self {
        Self {
            program,
            declarations: HashMap::new(),
            needs: HashMap::new(),
            artifacts: None,
        }
    }

    /// What the jar of a unit declares about the library of a missing class.
    pub fn need(&mut self, unit: usize, missing: &[u8]) -> Need {
        let (program, unit) = (self.program, self.program.units[unit]);
        let package = mutf8::decode(descriptor::package(missing)).into_owned();
        let key = (unit.element.location(), package_of(unit.name), package);
        *self
            .needs
            .entry(key)
            .or_insert_with_key(|(location, user, package)| {
                let declarations = self
                    .declarations
                    .entry(location)
                    .or_insert_with(|| Declarations::of(unit.element));
                let artifacts = self.artifacts.get_or_insert_with(|| {
                    let mut artifacts = HashSet::new();
                    for (_, _, element) in program.deployment.elements() {
                        let poms = element
                            .paths()
                            .filter_map(|it| it.strip_prefix("META-INF/maven/"));
                        artifacts.extend(poms.filter_map(|it| it.split('/').nth(1)));
                        artifacts.insert(without_version(element.location()));
                    }
                    artifacts
                });
                declarations.need(user, package, |artifact| artifacts.contains(artifact))
            })
    }
}

/// The first two segments of a class's package, which stand for its makers.
pub fn makers(class: &str) -> &str {
    let package = package_of(class);
    package
        .match_indices('/')
        .nth(1)
        .map_or(package, |(end, _)| &package[..end])
}

/// By unit, whether it is the application's own: it is an entry point, or has the jar and the makers of one.
pub fn own_units(program: &Program<'_>) -> Vec<bool> {
    let (mut named, mut prefixes, mut elements, mut has_modules) =
        (HashSet::new(), Vec::new(), HashSet::new(), false);
    for entry in &program.deployment.topology.entries {
        match entry {
            Entry::Main { class, .. }
            | Entry::Agent { class, .. }
            | Entry::Component { class, .. } => {
                named.insert(class.to_string());
            }
            &Entry::Element { loader, element } => _ = elements.insert((loader, element)),
            Entry::ModulePath => has_modules = true,
            Entry::Pattern { pattern, .. } => {
                let path = pattern.replace("::", "/").replace(['.', '#'], "/");
                match path.strip_suffix('*') {
                    Some(prefix) => prefixes.push(prefix.to_owned()),
                    None => named.extend([package_of(&path).to_owned(), path]),
                }
            }
        }
    }
    let units = || program.units.iter();
    let entries = units().filter(|unit| named.contains(unit.name));
    let families: HashSet<_> = entries
        .map(|it| (it.element.location(), makers(it.name)))
        .collect();
    let is_own = |unit: &crate::check::Unit<'_>| {
        let is_whole = match unit.origin {
            Origin::ClassPath { element } => elements.contains(&(unit.loader, element)),
            _ => has_modules,
        };
        is_whole
            || prefixes.iter().any(|it| unit.name.starts_with(it))
            || families.contains(&(unit.element.location(), makers(unit.name)))
    };
    units().map(is_own).collect()
}
