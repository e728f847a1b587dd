//! The classes, packages, libraries and resources of a deployment, by name.

use hashbrown::{HashMap, HashSet};

use super::deployment::Entry;
use super::mentions::Mention;
use super::{Deployment, Unit};
use crate::classfile::{self, ClassFile, ParseOptions};
use crate::finding::{Library, Subject};
use crate::link;
use crate::names::{Name, mutf8};
use crate::source::Element;

/// Folders with what only tools read, or with what another element holds unpacked.
const UNREAD_FOLDERS: [&str; 9] = [
    "META-INF/maven/",
    "META-INF/native-image/",
    "META-INF/proguard/",
    "META-INF/com.android.tools/",
    "META-INF/versions/",
    "META-INF/rewrite/",
    "BOOT-INF/",
    "WEB-INF/classes/",
    "WEB-INF/lib",
];
/// In lower case: the starts of the names of files for people and for the JVM itself.
const UNREAD_NAMES: [&str; 9] = [
    "manifest.mf",
    "index.list",
    "license",
    "licence",
    "notice",
    "readme",
    "changelog",
    "dependencies",
    "about.",
];
/// Code, archives, signatures, sources, and indexes that list every class of their jar.
const UNREAD_ENDINGS: [&str; 12] = [
    ".class",
    ".jar",
    ".SF",
    ".RSA",
    ".DSA",
    ".java",
    ".md",
    ".tasty",
    ".kotlin_module",
    "jandex.idx",
    "configuration-metadata.json",
    "/",
];
const ACC_ANNOTATION: u16 = 0x2000;
const ACC_ENUM: u16 = 0x4000;

pub struct Contents<'d> {
    pub deployment: &'d Deployment,
    /// Each with the position of its loader.
    pub elements: Vec<(usize, &'d Element)>,
    units: Vec<Unit<'d>>,
    /// The first holder of each.
    classes: HashMap<&'d str, &'d Element>,
    packages: HashSet<&'d str>,
    libraries: HashMap<&'d str, Vec<(usize, &'d Element)>>,
    /// The jars and folders of the application itself, each with the prefix of its own classes there.
    applications: Vec<(&'d str, &'d str)>,
}

impl<'d> Contents<'d> {
    pub fn of(deployment: &'d Deployment) -> Self {
        let elements = deployment.elements().into_iter();
        let elements: Vec<_> = elements.map(|(loader, _, it)| (loader, it)).collect();
        let units = deployment.units();
        let mut libraries = HashMap::<_, Vec<_>>::new();
        for &(loader, element) in &elements {
            let name = Library::of(element.location(), None).name;
            libraries.entry(name).or_default().push((loader, element));
        }
        Self {
            deployment,
            classes: units.iter().rev().map(|it| (it.name, it.element)).collect(),
            packages: units.iter().map(|it| package_of(it.name)).collect(),
            applications: applications(deployment, &units),
            elements,
            units,
            libraries,
        }
    }

    pub fn units(&self) -> impl Iterator<Item = &Unit<'d>> {
        self.units.iter()
    }

    /// The files other than classes that a program may read.
    pub fn resources(&self) -> impl Iterator<Item = (&'d str, &'d Element)> {
        self.elements.iter().flat_map(|&(_, element)| {
            let paths = element.paths().filter(|path| is_resource(path));
            paths.map(move |path| (path, element))
        })
    }

    pub fn has_class(&self, class: &str) -> bool {
        self.classes.contains_key(class)
    }

    pub fn source_of(&self, class: &str) -> Option<&'d str> {
        Some(self.classes.get(class)?.location())
    }

    pub fn has_package(&self, package: &str) -> bool {
        self.packages.contains(package)
    }

    /// The first jar with this name, whatever its version, and the position of its loader.
    pub fn library(&self, name: &str) -> Option<(usize, &'d Element)> {
        self.libraries.get(name)?.first().copied()
    }

    /// Whether some jar has the name and the version, if any, of the one at `location`.
    pub fn has_jar_named(&self, location: &str) -> bool {
        let library = Library::of(location, None);
        let mut namesakes = self.libraries.get(library.name).into_iter().flatten();
        namesakes.any(|(_, it)| Library::of(it.location(), None) == library)
    }

    /// Whether some jar is by its name the same release as the one at `location`. Applications and snapshots are
    /// built anew under one version.
    pub fn has_release(&self, location: &str) -> bool {
        let library = Library::of(location, None);
        let is_application = |(_, it): (_, &Element)| {
            let location = it.location();
            self.applications.iter().any(|&(it, _)| it == location)
        };
        library.version.is_some_and(|it| !it.contains("SNAPSHOT"))
            && self.has_jar_named(location)
            && !self.library(library.name).is_some_and(is_application)
    }

    /// Whether a class at `location` is the application's own, rather than a library's.
    pub fn is_own(&self, class: &str, location: &str) -> bool {
        let mut applications = self.applications.iter();
        applications.any(|&(it, prefix)| it == location && class.starts_with(prefix))
    }

    /// Whether some class extends or implements `class`.
    pub fn has_subtype(&self, class: &str) -> bool {
        let booted = &self.deployment.booted;
        self.units.iter().any(|unit| {
            let name = Name::from(&*mutf8::encode(unit.name));
            let found = link::find(&booted.host, &booted.loaders[unit.loader], &name);
            found.ok().flatten().is_some_and(|found| {
                let mut supertypes = found.ancestry().skip(1).chain(found.all_interfaces());
                supertypes.any(|it| **it.name() == *class.as_bytes())
            })
        })
    }

    pub fn jdk_has(&self, class: &str) -> bool {
        let host = &self.deployment.booted.host;
        let name = Name::from(&*mutf8::encode(class));
        !self.has_class(class)
            && !matches!(link::find(host, host.application_loader(), &name), Ok(None))
    }

    /// Whether the first file at `path` has the same bytes here as some such file of `other`.
    pub fn has_same_file(&self, other: &Contents<'_>, path: &str) -> bool {
        let checksum = self.holders(path).first().and_then(|it| it.checksum(path));
        let holders = other.holders(path);
        checksum.is_some() && holders.iter().any(|it| it.checksum(path) == checksum)
    }

    /// Of a class, only the first.
    fn holders(&self, path: &str) -> Vec<&'d Element> {
        match path.strip_suffix(".class") {
            Some(class) => Vec::from_iter(self.classes.get(class).copied()),
            None => {
                let elements = self.elements.iter().map(|&(_, element)| element);
                elements.filter(|it| it.holds(path)).collect()
            }
        }
    }

    /// Whether it is an annotation, or an enum as the values of annotations are.
    pub fn may_annotate(&self, class: &str) -> bool {
        let file = || {
            let bytes = self.classes.get(class)?.source().class(class.as_bytes());
            self.parse(bytes.ok()??)
        };
        file().is_some_and(|file| file.access.0 & (ACC_ANNOTATION | ACC_ENUM) != 0)
    }

    /// `None` for a class that cannot be loaded, which the analysis reports.
    pub fn parse(&self, bytes: bytes::Bytes) -> Option<ClassFile> {
        let options = ParseOptions {
            dialect: self.deployment.jdk.dialect(),
            expected_name: None,
            trusted: true,
        };
        classfile::parse(bytes, options).ok()
    }

    /// The class that has a mention, or for a resource the one called `instead`.
    pub fn subject(&self, mention: &Mention<'_>, instead: &str) -> Subject {
        let class = mention.path.strip_suffix(".class");
        Subject {
            class: class.map_or_else(|| instead.to_owned(), |it| it.replace('/', ".")),
            loader: self.loader_name(mention.loader),
            source: mention.element.location().to_owned(),
        }
    }

    pub fn loader_name(&self, loader: usize) -> String {
        self.deployment.topology.loaders[loader].name.to_string()
    }

    pub fn locations(&self) -> impl Iterator<Item = &'d str> {
        self.elements.iter().map(|&(_, element)| element.location())
    }
}

/// Where the main classes are, beside which a shaded jar has libraries too. A loader without one has its own first.
fn applications<'d>(deployment: &Deployment, units: &[Unit<'d>]) -> Vec<(&'d str, &'d str)> {
    let of_loader = |units: &[Unit<'d>]| {
        let entries = deployment.topology.entries.iter();
        let mut mains = entries.filter_map(|entry| match entry {
            Entry::Main { class, .. } => units.iter().find(|it| it.name.as_bytes() == &**class),
            _ => None,
        });
        match mains.next() {
            Some(main) => {
                let end = main.name.match_indices('/').take(2).last();
                let prefix = &main.name[..end.map_or(0, |(at, _)| at + 1)];
                (main.element.location(), prefix)
            }
            None => (units[0].element.location(), ""),
        }
    };
    let loaders = units.chunk_by(|one, other| one.loader == other.loader);
    loaders.map(of_loader).collect()
}

pub fn package_of(class: &str) -> &str {
    class.rsplit_once('/').map_or("", |(package, _)| package)
}

/// Whether a program may read the file at `path`, other than as a class.
pub fn is_resource(path: &str) -> bool {
    let is_unread_name = || {
        let name = path.rsplit('/').next().unwrap_or(path).to_ascii_lowercase();
        UNREAD_NAMES.iter().any(|it| name.starts_with(it))
    };
    !UNREAD_ENDINGS.iter().any(|it| path.ends_with(it))
        && !UNREAD_FOLDERS.iter().any(|it| path.starts_with(it))
        && !(matches!(package_of(path), "" | "META-INF") && is_unread_name())
}
