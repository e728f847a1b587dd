//! The class path that a command line gives the application loader.

use std::env;
use std::path::{Path, PathBuf};

use super::{Launch, Main};
use crate::source::{Archive, SourceError, is_wildcard, wildcard_jars};

const SEPARATOR: &str = if cfg!(windows) { ";" } else { ":" };

/// What becomes of one entry of a class path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ClassPathEntry {
    Opened(PathBuf),
    /// The JVM finds no class in it, for this reason, and goes on in silence.
    PassedOver(PathBuf, &'static str),
}

impl Launch {
    /// The value of `java.class.path`: the jar of `-jar`, else `-cp`, else `CLASSPATH`, with wildcards expanded.
    pub(crate) fn class_path_property(&self) -> String {
        let written = match (&self.main, &self.class_path) {
            (Some(Main::Jar(jar)), _) => return jar.to_string_lossy().into_owned(),
            (_, Some(class_path)) if self.has_literal_class_path => return class_path.clone(),
            (_, Some(class_path)) => class_path.clone(),
            (main, None) => match env::var_os("CLASSPATH") {
                Some(class_path) => class_path.to_string_lossy().into_owned(),
                None if matches!(main, Some(Main::Module { .. })) => String::new(),
                None => ".".to_owned(),
            },
        };
        let mut entries = Vec::new();
        for entry in written.split(SEPARATOR) {
            match wildcard_jars(Path::new(entry)) {
                Some(Ok(jars)) if !jars.is_empty() => {
                    entries.extend(jars.iter().map(|jar| jar.to_string_lossy().into_owned()));
                }
                // A wildcard that matches nothing stays as it is.
                _ => entries.push(entry.to_owned()),
            }
        }
        entries.join(SEPARATOR)
    }

    /// The folders and jars of the application loader, in order.
    ///
    /// The JVM also passes over a jar that is missing or damaged. That is nearly always a mistake, so such a jar is
    /// kept here, and fails when it is opened.
    pub fn effective_class_path(&self) -> Result<Vec<PathBuf>, SourceError> {
        let mut paths = Vec::new();
        for entry in self.class_path_entries()? {
            if let ClassPathEntry::Opened(path) = entry {
                paths.push(path);
            }
        }
        Ok(paths)
    }

    pub(crate) fn class_path_entries(&self) -> Result<Vec<ClassPathEntry>, SourceError> {
        let property = self.class_path_property();
        match &self.main {
            Some(Main::Jar(jar)) => Ok(vec![ClassPathEntry::Opened(jar.clone())]),
            Some(Main::Module { .. }) if property.is_empty() => Ok(Vec::new()),
            _ => property
                .split(SEPARATOR)
                .map(|entry| self.class_path_entry(entry))
                .collect(),
        }
    }

    fn class_path_entry(&self, entry: &str) -> Result<ClassPathEntry, SourceError> {
        let path = PathBuf::from(if entry.is_empty() { "." } else { entry });
        let reason = match wildcard_jars(&path) {
            Some(Err(error)) if path.parent().is_some_and(Path::is_dir) => return Err(error),
            Some(_) => "it matches no jar",
            // Without a program the first entries say what is to be checked, so they have to be there.
            None if self.main.is_some() && is_absent_folder(&path) => "it does not exist",
            None if path.is_file() && !is_named_archive(&path) && Archive::open(&path).is_err() => {
                "it is neither a jar nor a folder"
            }
            None => return Ok(ClassPathEntry::Opened(path)),
        };
        Ok(ClassPathEntry::PassedOver(path, reason))
    }
}

/// Whether an entry of any of `java`'s paths does not exist, and is not meant to be a jar. Scripts list such folders
/// for settings and plug-ins.
pub fn is_absent_folder(path: &Path) -> bool {
    is_wildcard(path) || matches!(path.try_exists(), Ok(false)) && !is_named_archive(path)
}

fn is_named_archive(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    ["jar", "zip", "war", "ear", "jmod"]
        .iter()
        .any(|known| extension.eq_ignore_ascii_case(known))
}
