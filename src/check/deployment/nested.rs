//! Executable jars whose main class is only a launcher for the jars inside them.

use super::Entry;
use super::container::{Container, Unpacker};
use crate::error::Error;
use crate::names::Name;
use crate::source::{Section, SourceError};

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
            Some(main) => (self.jars_in_jar(jar)?, Some(main.to_owned())),
            None => self.spring_boot(jar, manifest)?,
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
        let mut elements = Vec::new();
        for folder in JAR_FOLDERS {
            elements.extend(self.jars(jar, &jar.archives(folder, "jar")?)?);
        }
        self.topology.extend_class_path(elements);
        Ok(0)
    }
}
