//! Which library a jar expects, by its own account, and what to deploy.

use std::sync::Arc;

use hashbrown::{HashMap, HashSet};

use super::Explainer;
use crate::finding::library::{Library, LoaderOutline, Need};
use crate::source::Element;
use crate::source::maven::{self, Dependency};

/// Words in the names of artifacts that say nothing about their packages.
const PLAIN_WORDS: [&str; 8] = [
    "all", "api", "common", "core", "java", "jvm", "lib", "runtime",
];

/// A package in which a class is missing, or is not what its user was compiled against.
#[derive(Clone, Default)]
pub(super) struct Lack {
    pub package: String,
    /// The location of the element that has the package.
    pub supplier: Option<String>,
    /// That of the element with the nearest package above it.
    pub nearest: Option<String>,
    /// The shortest prefix of the package under which nothing is deployed.
    pub namespace: Option<String>,
    /// What to say if the jars do not tell their versions.
    pub usual_hint: Option<&'static str>,
}

/// What a jar says that it was built against.
#[derive(Default)]
pub(super) struct Declarations {
    dependencies: Vec<Dependency>,
    /// The lowest version that its manifest accepts of each package.
    imports: HashMap<String, String>,
}

/// The elements of all loaders.
pub(super) struct Deployed<'a> {
    by_location: HashMap<&'a str, &'a Element>,
    names: HashSet<&'a str>,
}

impl<'a> Explainer<'a> {
    /// The loaders that hold the user's classes.
    pub fn outline(&self) -> Vec<LoaderOutline> {
        let outlines = self.loaders.iter().map(|loader| {
            let elements = loader.data.class_path().elements().iter();
            LoaderOutline {
                name: loader.data.name().to_string(),
                parent: loader
                    .data
                    .parent()
                    .map(|parent| parent.data.name().to_string()),
                sources: elements
                    .map(|element| element.location().to_owned())
                    .collect(),
            }
        });
        outlines.collect()
    }

    /// What the jar at `user` needs of another, and how to give it that.
    pub(super) fn need(&self, user: &str, lack: Lack) -> (Need, Option<String>) {
        let declarations = self.declarations(user);
        let user_artifact = self.artifact_at(user);
        let user = Library::of(user, user_artifact.as_deref());
        let mut need = Need {
            namespace: lack.namespace,
            source: lack.supplier,
            nearest: lack.nearest,
            ..Need::of(lack.package)
        };
        let mut hint = lack.usual_hint.map(str::to_owned);
        if let Some(source) = &need.source {
            let artifact = self.artifact_at(source);
            let supplier = Library::of(source, artifact.as_deref());
            need.library = Some(supplier.name.to_owned());
            need.deployed = supplier.version.map(str::to_owned);
            need.wanted = declarations.version_of(supplier, &need.package);
            hint = alignment(user, supplier, need.wanted.as_deref()).or(hint);
        } else if let Some(absent) = declarations.absent_with(&need.package, &self.deployed().names)
        {
            let Dependency {
                group,
                artifact,
                version,
                ..
            } = absent;
            need.library = Some(artifact.clone());
            need.wanted = version.clone();
            need.is_declared = absent.is_required;
            let version = version
                .as_ref()
                .map(|it| format!(":{it}"))
                .unwrap_or_default();
            hint = Some(format!(
                "add {group}:{artifact}{version}, which the POM of {user} names"
            ));
        }
        (need, hint)
    }

    fn deployed(&self) -> &Deployed<'a> {
        self.deployed.get_or_init(|| {
            let elements = self
                .loaders
                .iter()
                .flat_map(|loader| loader.data.class_path().elements());
            let by_location: HashMap<_, _> = elements
                .map(|element| (element.location(), element))
                .collect();
            let names = by_location
                .keys()
                .map(|location| Library::of(location, None).name);
            Deployed {
                names: names.collect(),
                by_location,
            }
        })
    }

    fn artifact_at(&self, location: &str) -> Option<String> {
        self.artifact(self.deployed().by_location.get(location)?)
    }

    fn declarations(&self, location: &str) -> Arc<Declarations> {
        let read = || match self.deployed().by_location.get(location) {
            Some(element) => Arc::new(Declarations::of(element)),
            None => Arc::default(),
        };
        let mut known = self.declarations.lock();
        known.entry_ref(location).or_insert_with(read).clone()
    }
}

/// How to make two libraries fit, if they have versions to speak of.
fn alignment(user: Library<'_>, supplier: Library<'_>, wanted: Option<&str>) -> Option<String> {
    let (name, deployed) = (supplier.name, supplier.version?);
    let family = |library: Library<'_>| library.name.split(['-', '.']).next().map(str::to_owned);
    if user == supplier {
        return None;
    }
    Some(match (wanted, user.version) {
        (Some(wanted), _) => format!(
            "deploy {name} {wanted}, or a version of {} that was built for {deployed}",
            user.name
        ),
        (None, Some(version)) if family(user) == family(supplier) && version != deployed => {
            format!(
                "take {} and {name} from one release of their project; a BOM keeps them in step",
                user.name
            )
        }
        _ => format!(
            "deploy the version of {name} that {user} was compiled against, or rebuild it for {deployed}"
        ),
    })
}

impl Declarations {
    fn of(element: &Element) -> Self {
        let manifest = element.archive().and_then(|archive| archive.manifest());
        let imports = manifest.and_then(|manifest| manifest.main().get("Import-Package"));
        Self {
            dependencies: maven::dependencies(element),
            imports: lowest_versions(imports.unwrap_or_default()),
        }
    }

    /// The version of `supplier` that is asked for, unless it is the deployed one.
    fn version_of(&self, supplier: Library<'_>, package: &str) -> Option<String> {
        let deployed = supplier.version?;
        let dependency = self
            .dependencies
            .iter()
            .find(|it| it.artifact == supplier.name);
        if let Some(version) = dependency.and_then(|it| it.version.as_ref()) {
            return Some(version.clone()).filter(|version| version != deployed);
        }
        // An import gives only a lower bound, which explains nothing if it is met.
        let numbers = |version: &str| -> Vec<u64> {
            let mut numbers: Vec<_> = version
                .split(['.', '-'])
                .map_while(|part| part.parse().ok())
                .collect();
            numbers.resize(3, 0);
            numbers
        };
        let lowest = self.imports.get(package);
        lowest
            .filter(|lowest| numbers(lowest) > numbers(deployed))
            .cloned()
    }

    /// The dependency that is not deployed and whose name is most like `package`.
    fn absent_with(&self, package: &str, deployed: &HashSet<&str>) -> Option<&Dependency> {
        let absent = self
            .dependencies
            .iter()
            .filter(|it| !deployed.contains(&*it.artifact));
        let scored = absent.filter_map(|it| Some((likeness(it, package)?, it)));
        scored
            .max_by_key(|&(likeness, _)| likeness)
            .map(|(_, it)| it)
    }
}

/// How well a dependency's name fits a package, if it may hold that at all.
fn likeness(dependency: &Dependency, package: &str) -> Option<impl Ord + Copy + use<>> {
    let is_in_package = |word: &str| package.split('.').any(|part| part == word);
    let words = || dependency.artifact.split(['-', '.', '_']);
    let shared = words().filter(|word| is_in_package(word)).count();
    let foreign = words()
        .filter(|word| !is_in_package(word) && !PLAIN_WORDS.contains(word))
        .count();
    let has_same_owner = dependency
        .group
        .split('.')
        .take(2)
        .eq(package.split('.').take(2));
    if shared > 0 && foreign == 0 || has_same_owner && dependency.is_required {
        Some((std::cmp::Reverse(foreign), shared, dependency.is_required))
    } else {
        None
    }
}

/// Reads an `Import-Package` header, such as `a.b;version="[2.17,3)",c.d` (OSGi Core 3.6.4).
fn lowest_versions(header: &str) -> HashMap<String, String> {
    let mut is_quoted = false;
    let clauses = header.split(|character| {
        is_quoted ^= character == '"';
        character == ',' && !is_quoted
    });
    let versions = clauses.filter_map(|clause| {
        let mut parts = clause.split(';').map(str::trim);
        let package = parts.next()?;
        let range = parts.find_map(|part| part.strip_prefix("version="))?;
        let lowest = range.trim_matches(['"', '[', '(']).split(',').next()?;
        Some((package.to_owned(), lowest.to_owned()))
    });
    versions.collect()
}
