//! Whose code each class is, and what its jar needs of the libraries that are absent.

use std::cell::OnceCell;

use hashbrown::{HashMap, HashSet};

use super::Program;
use super::declarations::{Declarations, Need, makers};
use super::summary::Fate;
use crate::check::Unit;
use crate::check::deployment::Entry;
use crate::names::{descriptor, mutf8};
use crate::source::Element;
use crate::static_host::Origin;

/// A library is not confined to adapters if one class in this many uses it.
const WIDESPREAD: usize = 4;

/// The classes of one jar that have the same makers. A shaded jar has many such parts.
type Part<'p> = (&'p str, &'p str);

/// What the classes of a part do about one absent library.
#[derive(Clone, Copy, Debug, Default)]
struct Dealings {
    users: usize,
    /// Whether one has the name of a class of the library, as a probe for it would.
    is_named: bool,
}

/// By part, how many classes it has, and its dealings with each library.
type Census<'p> = HashMap<Part<'p>, (usize, HashMap<&'p [u8], Dealings>)>;

pub struct Libraries<'p> {
    program: &'p Program<'p>,
    /// By the location of the jar or folder.
    declarations: HashMap<&'p str, Declarations>,
    needs: HashMap<(&'p str, &'p str, String), Need>,
    /// The names of the artifacts that the deployment has POMs of, and the names of its jars.
    artifacts: OnceCell<HashSet<&'p str>>,
    census: OnceCell<Census<'p>>,
}

fn part_of<'p>(unit: &Unit<'p>) -> Part<'p> {
    (unit.element.location(), makers(package_of(unit.name)))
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
            artifacts: OnceCell::new(),
            census: OnceCell::new(),
        }
    }

    /// How much the jar of a unit needs the library of a missing class.
    pub fn need(&mut self, unit: usize, missing: &[u8]) -> Need {
        let (is_own, unit) = (self.program.is_own(unit), self.program.units[unit]);
        let package = mutf8::decode(descriptor::package(missing)).into_owned();
        let key = (unit.element.location(), package_of(unit.name), package);
        if let Some(&need) = self.needs.get(&key) {
            return need;
        }
        let [pom, module, bundle] = self.declared(unit.element, key.1, &key.2);
        let need = match pom.or(module).or(bundle) {
            Some(need) => need,
            None if is_own => Need::Required,
            None => self.shown(&unit, missing),
        };
        self.needs.insert(key, need);
        need
    }

    /// What a jar's POM, module descriptor and OSGi manifest say. The POM is what a class path is built from.
    fn declared(&mut self, element: &'p Element, user: &str, package: &str) -> [Option<Need>; 3] {
        let artifacts = self.artifacts.get_or_init(|| artifacts(self.program));
        let declarations = self.declarations.entry(element.location());
        let declarations = declarations.or_insert_with(|| Declarations::of(element));
        [
            declarations.of_pom(user, package, |artifact| artifacts.contains(artifact)),
            declarations.of_module(package),
            declarations.of_bundle(package),
        ]
    }

    /// What the code around a unit shows, where its jar declares nothing.
    fn shown(&self, unit: &Unit<'p>, missing: &[u8]) -> Need {
        match self.dealings(unit, missing) {
            (_, Dealings { is_named: true, .. }) => Need::Optional,
            (classes, Dealings { users, .. }) if users > 1 && users * WIDESPREAD >= classes => {
                Need::Likely
            }
            _ => Need::Unknown,
        }
    }

    /// With the number of classes in the unit's part.
    fn dealings(&self, unit: &Unit<'p>, missing: &[u8]) -> (usize, Dealings) {
        let census = self.census.get_or_init(|| census(self.program));
        let Some((classes, libraries)) = census.get(&part_of(unit)) else {
            return Default::default();
        };
        let dealings = libraries.get(self.program.library_of(missing));
        (*classes, dealings.copied().unwrap_or_default())
    }
}

fn artifacts<'p>(program: &'p Program<'p>) -> HashSet<&'p str> {
    let mut artifacts = HashSet::new();
    for (_, _, element) in program.deployment.elements() {
        let poms = element
            .paths()
            .filter_map(|it| it.strip_prefix("META-INF/maven/"));
        artifacts.extend(poms.filter_map(|it| it.split('/').nth(1)));
        artifacts.insert(without_version(element.location()));
    }
    artifacts
}

fn census<'p>(program: &'p Program<'p>) -> Census<'p> {
    let (mut census, mut used) = (Census::new(), Vec::new());
    for (unit, outcome) in program.units.iter().zip(&program.outcomes) {
        let (classes, libraries) = census.entry(part_of(unit)).or_default();
        *classes += 1;
        match outcome {
            Fate::Hidden(_) => {}
            Fate::NotLoaded(thrown) | Fate::NotLinked(_, thrown) => {
                used.extend(thrown.missing_class())
            }
            Fate::Linked(summary) => {
                used.extend(
                    summary
                        .references
                        .iter()
                        .filter_map(|it| it.thrown.missing_class()),
                );
                for name in &summary.missing_names {
                    libraries
                        .entry(program.library_of(name))
                        .or_default()
                        .is_named = true;
                }
            }
        }
        let used: HashSet<_> = used.drain(..).map(|it| program.library_of(it)).collect();
        for library in used {
            libraries.entry(library).or_default().users += 1;
        }
    }
    census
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
    let parts: HashSet<_> = entries.map(part_of).collect();
    let is_own = |unit: &Unit<'_>| {
        let is_whole = match unit.origin {
            Origin::ClassPath { element } => elements.contains(&(unit.loader, element)),
            _ => has_modules,
        };
        is_whole
            || prefixes.iter().any(|it| unit.name.starts_with(it))
            || parts.contains(&part_of(unit))
    };
    units().map(is_own).collect()
}
