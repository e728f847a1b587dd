//! The code that runs before a program: Java agents, and the classes that system properties name.

use std::path::{Path, PathBuf};

use super::Entry;
use crate::dialect::Dialect;
use crate::error::Error;
use crate::jdk::{Launch, Main};
use crate::names::Name;
use crate::source::{Archive, Section};

/// Adds to `launch` and `class_path` what agents bring with them, and gives the entry points.
pub fn add(
    launch: &mut Launch,
    class_path: &mut Vec<PathBuf>,
    dialect: Dialect,
) -> Result<Vec<Entry>, Error> {
    let mut entries = Vec::new();
    for (class, option) in launch.startup_classes(dialect) {
        entries.push(Entry::Component {
            loader: 0,
            class: Name::from_dotted(class),
            named_by: option.to_owned(),
        });
    }
    for jar in launch.agents.clone() {
        let manifest = main_section(&jar, dialect)?;
        let class = manifest.get("Premain-Class").ok_or_else(|| {
            let jar = jar.display();
            Error::Usage(format!("{jar} has no Premain-Class, so it is no agent"))
        })?;
        entries.push(agent(class, "premain", &jar));
        launch.boot_append.extend(boot_class_path(&jar, &manifest));
        class_path.push(jar);
    }
    if !dialect.has_modules() {
        return Ok(entries);
    }
    if !launch.agents.is_empty() {
        launch.add_modules.push("java.instrument".to_owned());
    }
    if let Some(Main::Jar(jar)) = launch.main.clone()
        && jar.is_file()
    {
        let manifest = main_section(&jar, dialect)?;
        if let Some(class) = manifest.get("Launcher-Agent-Class") {
            entries.push(agent(class, "agentmain", &jar));
            launch.boot_append.extend(boot_class_path(&jar, &manifest));
        }
    }
    Ok(entries)
}

fn agent(class: &str, method: &'static str, jar: &Path) -> Entry {
    Entry::Agent {
        class: Name::from_dotted(class.trim()),
        method,
        named_by: jar.display().to_string(),
    }
}

fn main_section(jar: &Path, dialect: Dialect) -> Result<Section, Error> {
    let jar = Archive::open(jar)?.into_jar(dialect)?;
    let manifest = jar.manifest().map(|manifest| manifest.main().clone());
    Ok(manifest.unwrap_or_default())
}

/// The paths of `Boot-Class-Path` that exist. Agents list every name that their jar may have been given.
fn boot_class_path(jar: &Path, manifest: &Section) -> Vec<PathBuf> {
    let jar = jar.canonicalize().unwrap_or_else(|_| jar.to_owned());
    let listed = manifest.get("Boot-Class-Path").unwrap_or_default();
    listed
        .split_whitespace()
        .map(|path| jar.with_file_name(path))
        .filter(|path| path.exists())
        .collect()
}
