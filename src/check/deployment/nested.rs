//! Executable jars whose main class is only a launcher for the jars inside them.

use std::sync::Arc;

use super::Entry;
use super::container::{Container, Unpacker};
use crate::error::Error;
use crate::names::Name;
use crate::source::{ClassPath, Section, SourceError};
use crate::static_host::Delegation;

/// The attributes in which launchers other than Spring Boot's keep the real main class: those of Eclipse's runnable
/// jars, One-JAR and Capsule.
const REAL_MAIN_CLASS: [&str; 3] = ["Rsrc-Main-Class", "One-Jar-Main-Class", "Application-Class"];

/// Where those launchers keep their jars.
const JAR_FOLDERS: [&str; 3] = ["main/", "", "lib/"];

/// Whether a manifest's `Main-Class` is such a launcher.
pub fn is_launcher(manifest: &Section) -> bool {
    manifest.get("Start-Class").is_some() || real_main_class(manifest).is_some()
}

fn real_main_class(manifest: &Section) -> Option<&str> {
    REAL_MAIN_CLASS.iter().find_map(|name| manifest.get(name))
}

impl Unpacker<'_> {
    /// The loader that the launcher of `jar` makes, and the class that it starts.
    pub fn launched(&mut self, jar: &Container, manifest: &Section) -> Result<(), Error> {
        let (loader, main) = match real_main_class(manifest) {
            Some(main) => (self.jars_in_jar(jar)?, Some(main)),
            None => (
                self.spring_boot(jar, manifest)?,
                manifest.get("Start-Class"),
            ),
        };
        self.topology.entries.push(match main {
            Some(main) => Entry::Main {
                loader,
                class: Name::from_dotted(main.trim()),
                named_by: jar.location(),
            },
            None => Entry::Element { loader, element: 0 },
        });
        Ok(())
    }

    fn jars_in_jar(&mut self, jar: &Container) -> Result<usize, SourceError> {
        // These launchers define the classes at the jar's root themselves, so that those see the nested jars.
        let mut elements = self.topology.loaders[0].class_path.elements().to_vec();
        for folder in JAR_FOLDERS {
            elements.extend(self.jars(jar, &jar.archives(folder, "jar")?)?);
        }
        self.topology.loaders[0].class_path = Arc::new(ClassPath::new(elements));
        Ok(0)
    }

    fn spring_boot(&mut self, jar: &Container, manifest: &Section) -> Result<usize, SourceError> {
        let root = if jar.has_folder("BOOT-INF/") || !jar.has_folder("WEB-INF/") {
            "BOOT-INF"
        } else {
            "WEB-INF"
        };
        let mut paths = jar.archives(&format!("{root}/lib/"), "jar")?;
        paths.extend(jar.archives("WEB-INF/lib-provided/", "jar")?);
        if let Container::Unpacked(_) = jar {
            let default = format!("{root}/classpath.idx");
            let index = manifest
                .get("Spring-Boot-Classpath-Index")
                .unwrap_or(&default);
            order_by_index(&mut paths, &jar.read(index)?.unwrap_or_default());
        }
        let mut elements = vec![jar.classes(&format!("{root}/classes/"))?];
        elements.extend(self.jars(jar, &paths)?);
        Ok(self.add_loader("spring-boot", 0, Delegation::ParentFirst, elements))
    }
}

/// A folder has no order, so the launcher takes the jars that its index lacks, and then those that it lists. Each
/// line is as `- "BOOT-INF/lib/a.jar"`.
fn order_by_index(paths: &mut [String], index: &[u8]) {
    let index = String::from_utf8_lossy(index);
    let listed: Vec<&str> = index
        .lines()
        .filter_map(|line| line.split('"').nth(1))
        .collect();
    paths.sort_by_cached_key(|path| listed.iter().position(|it| it == path));
}
