//! Why a class is not there.

use std::sync::Arc;

use hashbrown::{HashMap, HashSet};

use super::{Diagnosis, Lack, element_name};
use crate::link::Host;
use crate::names::{Name, descriptor};
use crate::source::{Skipped, class_file_path};
use crate::static_host::{Loader, StaticHost};

/// Classes that are often missing, by prefix, and what to do. The first row that fits counts.
const WELL_KNOWN: &[(&str, &str)] = &[
    (
        "javax/xml/bind/",
        "JAXB left the JDK in 11; add jakarta.xml.bind:jakarta.xml.bind-api:2.3 and a runtime",
    ),
    (
        "javax/activation/",
        "JAF left the JDK in 11; add com.sun.activation:jakarta.activation:1.2",
    ),
    (
        "javax/xml/ws/",
        "JAX-WS left the JDK in 11; add com.sun.xml.ws:jaxws-rt:2.3",
    ),
    (
        "javax/xml/soap/",
        "SAAJ left the JDK in 11; add jakarta.xml.soap:jakarta.xml.soap-api:1.4",
    ),
    (
        "javax/jws/",
        "JWS left the JDK in 11; add jakarta.jws:jakarta.jws-api:2.1",
    ),
    (
        "javax/annotation/P",
        "the common annotations left the JDK in 11; add jakarta.annotation:jakarta.annotation-api:1.3",
    ),
    (
        "javax/annotation/Resource",
        "the common annotations left the JDK in 11; add jakarta.annotation:jakarta.annotation-api:1.3",
    ),
    (
        "org/omg/",
        "CORBA left the JDK in 11; add org.glassfish.corba:glassfish-corba-omgapi",
    ),
    (
        "javax/rmi/CORBA/",
        "CORBA left the JDK in 11; add org.glassfish.corba:glassfish-corba-omgapi",
    ),
    (
        "javafx/",
        "JavaFX is not part of the JDK; add the org.openjfx modules",
    ),
    (
        "jdk/nashorn/",
        "Nashorn left the JDK in 15; move to org.openjdk.nashorn:nashorn-core",
    ),
    (
        "sun/misc/BASE64",
        "these classes left the JDK in 9; use java.util.Base64",
    ),
    (
        "sun/",
        "this is internal to some JDKs, and this one lacks it; update the library that uses it",
    ),
    ("jakarta/servlet/", CONTAINER_HINT),
    ("javax/servlet/", CONTAINER_HINT),
    (
        "java/",
        "this JDK lacks it; compile with `--release` set to the oldest JDK that you deploy on",
    ),
];

const OTHER_VERSION_HINT: &str =
    "its package is there, so the jar that has it may be of another version than expected";

const CONTAINER_HINT: &str = "a servlet container supplies these; give its jars with -cp, and see that both use javax or both jakarta";

/// Folders in which a plain loader does not look for classes.
const CONTAINER_FOLDERS: [&str; 2] = ["BOOT-INF/classes/", "WEB-INF/classes/"];

/// What a set of loaders holds, as far as it explains what they lack.
#[derive(Default)]
pub struct Inventory {
    packages: HashSet<Box<[u8]>>,
    /// For each package of the user's, the location of the first element that has it.
    suppliers: HashMap<Box<[u8]>, Arc<str>>,
    /// Every package, and every prefix of one.
    namespaces: HashSet<Box<[u8]>>,
    /// For the path that a class should have, the location and the path that it has instead.
    misplaced: HashMap<String, (String, String)>,
}

impl Inventory {
    pub fn of(host: &StaticHost, loaders: &[Loader]) -> Self {
        let mut inventory = Self::default();
        let everyone = loaders
            .iter()
            .chain([host.boot_loader(), host.platform_loader()]);
        for element in everyone.flat_map(|loader| loader.data.class_path().elements()) {
            let (mut last, location) = (None, Arc::<str>::from(element.location()));
            for path in element.paths().filter(|path| path.ends_with(".class")) {
                let package = descriptor::package(path.as_bytes());
                if last.replace(package) != Some(package) {
                    inventory.add_package(package);
                    inventory
                        .suppliers
                        .entry(package.into())
                        .or_insert_with(|| location.clone());
                }
                if let Some(proper) = proper_path(path) {
                    inventory
                        .misplaced
                        .entry(proper)
                        .or_insert_with(|| (element.location().into(), path.into()));
                }
            }
        }
        let packages = host
            .layer()
            .modules()
            .iter()
            .flat_map(|module| &module.packages);
        packages.for_each(|package| inventory.add_package(package));
        inventory
    }

    fn add_package(&mut self, mut package: &[u8]) {
        self.packages
            .get_or_insert_with(package, |package| package.into());
        while !package.is_empty() && self.namespaces.insert(package.into()) {
            package = descriptor::package(package);
        }
    }

    /// The shortest prefix of a class's package, a lone domain such as `org` aside, under which there is nothing.
    fn absent_namespace<'n>(&self, class: &'n [u8]) -> Option<&'n [u8]> {
        let package = descriptor::package(class);
        let prefixes = memchr::memchr_iter(b'/', package)
            .skip(1)
            .map(|end| &package[..end])
            .chain([package]);
        prefixes
            .filter(|prefix| !prefix.is_empty())
            .find(|&prefix| !self.namespaces.contains(prefix))
    }

    fn lack(&self, class: &[u8]) -> Option<Lack> {
        let package = descriptor::package(class);
        let supplier_of = |package: &[u8]| Some(self.suppliers.get(package)?.to_string());
        let supplier = supplier_of(package);
        // No jar could add to a package of the JDK's, and the unnamed package tells of no library.
        if package.is_empty()
            || class.starts_with(b"java/")
            || supplier.is_none() && self.packages.contains(package)
        {
            return None;
        }
        let mut above = memchr::memrchr_iter(b'/', package).map(|end| &package[..end]);
        Some(Lack {
            package: Name::from(package).dotted(),
            nearest: above.find_map(supplier_of),
            namespace: self
                .absent_namespace(class)
                .map(|it| Name::from(it).dotted()),
            usual_hint: supplier.as_ref().and(Some(OTHER_VERSION_HINT)),
            supplier,
        })
    }

    pub fn diagnose(&self, host: &StaticHost, loaders: &[Loader], class: &Name) -> Diagnosis {
        let class = Name::from(element_name(class));
        let (path, package, dotted) = (
            class_file_path(&class),
            descriptor::package(&class),
            class.dotted(),
        );
        let layer = host.layer();
        if let Some(module) = layer
            .unresolved()
            .iter()
            .find(|module| module.packages.iter().any(|it| **it == *package))
            && layer.position_of(package).is_none()
        {
            let name = &module.name;
            return Diagnosis::of(format!("module {name} is not resolved")).hint(format!(
                "require it in module-info.java, or pass `--add-modules {name}`"
            ));
        }
        let holder = loaders.iter().find_map(|loader| {
            let class_path = loader.data.class_path();
            Some((
                loader.data.name(),
                class_path.elements()[class_path.holders(&path).next()?].location(),
            ))
        });
        if let Some((loader, source)) = holder {
            let package_name = Name::from(package).dotted();
            return match layer.position_of(package).map(|module| &layer.modules()[module].name) {
                _ if class.contains(&b'.') => {
                    Diagnosis::of(format!("{source} has classes in a folder with a dot in its name"))
                        .hint("no class name leads to such a file; give the folder that holds the packages instead")
                }
                Some(module) => Diagnosis::of(format!("package {package_name} belongs to module {module}"))
                    .fact(format!("{source} has {dotted}, but a class path cannot add to a module's package"))
                    .hint(format!("rename the package, or pass `--patch-module {module}={source}`")),
                None => Diagnosis::of(format!("{source} of loader '{loader}' is not visible where it is needed"))
                    .hint("move the jar to a loader that its users delegate to, or import its package"),
            };
        }
        if let Some((source, actual)) = self.misplaced.get(&path) {
            let cause = Diagnosis::of(format!(
                "{source} has classes where the loader does not look"
            ));
            return cause
                .fact(format!("{dotted} is there only as {actual}"))
                .hint(misplacement_hint(actual));
        }
        let diagnosis = Diagnosis::of(match self.absent_namespace(&class) {
            Some(namespace) => format!("no jar supplies {}.*", Name::from(namespace).dotted()),
            None if !package.is_empty() && !self.packages.contains(package) => {
                format!("no jar supplies package {}", Name::from(package).dotted())
            }
            None => format!("class {dotted} is missing"),
        });
        let diagnosis = Diagnosis {
            lack: self.lack(&class),
            ..diagnosis
        };
        match WELL_KNOWN
            .iter()
            .find(|(prefix, _)| class.starts_with(prefix.as_bytes()))
        {
            Some((_, hint)) => diagnosis.hint(*hint),
            None if self.suppliers.contains_key(package) && !package.is_empty() => diagnosis,
            None if self.packages.contains(package) => diagnosis.hint(OTHER_VERSION_HINT),
            None => match named_in_vain(loaders, package) {
                Some(Skipped { named_by, error }) => diagnosis.hint(format!(
                    "the manifest of {named_by} names {}: {}",
                    error.location, error.cause
                )),
                None => diagnosis,
            },
        }
    }
}

/// A jar that a manifest names in vain, and whose name has a word in common with `package`.
fn named_in_vain<'l>(loaders: &'l [Loader], package: &[u8]) -> Option<&'l Skipped> {
    let package = String::from_utf8_lossy(package);
    let words = || package.split('/').skip(usize::from(package.contains('/')));
    let likeness = |skipped: &Skipped| {
        let name = skipped
            .error
            .location
            .rsplit('/')
            .next()
            .unwrap_or_default();
        name.split(['-', '.', '_'])
            .filter(|part| words().any(|word| word == *part))
            .count()
    };
    let skipped = loaders
        .iter()
        .flat_map(|loader| loader.data.class_path().skipped());
    skipped
        .filter(|skipped| likeness(skipped) > 0)
        .max_by_key(|skipped| likeness(skipped))
}

/// The path that a class should have, if it has backslashes or is in a folder that hides it from a plain loader.
fn proper_path(path: &str) -> Option<String> {
    if path.contains('\\') {
        return Some(path.replace('\\', "/"));
    }
    let versioned = || Some(path.strip_prefix("META-INF/versions/")?.split_once('/')?.1);
    let in_container = CONTAINER_FOLDERS
        .iter()
        .find_map(|folder| path.strip_prefix(folder));
    in_container.or_else(versioned).map(str::to_owned)
}

/// What to do about a class file whose path is not its name.
pub fn misplacement_hint(path: &str) -> &'static str {
    if path.contains('\\') {
        "the jar was packed with backslashes in its entries' names, where the JVM needs slashes; repack it with `jar`"
    } else if path.starts_with("META-INF/") {
        "the manifest needs `Multi-Release: true`, which shading often drops, and the JDK must be at least that version"
    } else if proper_path(path).is_some() {
        "this is a WAR or a Spring Boot jar, which `classproof check` reads as it is deployed"
    } else {
        "a class file's path must be its class's name, in the same letter case, from the root of its jar or folder"
    }
}
