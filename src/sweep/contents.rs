//! What an input holds besides the classes at its root: archives, and the folders of WARs and Spring Boot jars.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use crate::dialect::Dialect;
use crate::source::{Archive, Element, Memory, SourceError};

const ARCHIVE_EXTENSIONS: [&str; 12] = [
    "jar", "war", "ear", "rar", "zip", "jmod", "aar", "hpi", "jpi", "nar", "sar", "kar",
];
/// Each holds an application: its classes in `classes/`, and its jars.
const APPLICATION_FOLDERS: [&str; 2] = ["WEB-INF/", "BOOT-INF/"];
const CLASSES: &str = "classes/";
/// With these attributes, a jar says that it is run by a loader which reads the jars in it.
const EMBEDDING_ATTRIBUTES: [&str; 3] = ["Bundle-ClassPath", "Rsrc-Class-Path", "Start-Class"];

#[derive(Default)]
pub struct Contents {
    /// The archives that belong to no application.
    pub loose: Vec<Element>,
    /// The class path of each application.
    pub applications: Vec<Vec<Element>>,
}

#[derive(Default)]
struct Application<'a> {
    has_classes: bool,
    archives: Vec<&'a str>,
}

impl Contents {
    /// Opens what is directly in `holder`. Archives in an archive are charged to `allowance`.
    pub fn of(
        holder: &Element,
        dialect: Dialect,
        allowance: &mut usize,
    ) -> Result<Self, SourceError> {
        let mut loose = Vec::new();
        let mut applications: BTreeMap<&str, Application<'_>> = BTreeMap::new();
        for path in holder.paths() {
            match split_at_application(path) {
                Some((folder, rest)) if rest.starts_with(CLASSES) => {
                    applications.entry(folder).or_default().has_classes = true;
                }
                Some((folder, _)) if is_archive(path) => {
                    applications.entry(folder).or_default().archives.push(path)
                }
                None if is_archive(path) => loose.push(path),
                _ => {}
            }
        }
        let mut contents = Self::default();
        for path in loose {
            contents
                .loose
                .push(archive_in(holder, path, dialect, allowance)?);
        }
        for (folder, application) in applications {
            let mut class_path = Vec::new();
            if application.has_classes {
                class_path.push(folder_in(holder, &[folder, CLASSES].concat())?);
            }
            for path in application.archives {
                class_path.push(archive_in(holder, path, dialect, allowance)?);
            }
            contents.applications.push(class_path);
        }
        Ok(contents)
    }
}

/// Whether a class is in the `classes` folder of an application, where it has another name than `name`.
pub fn belongs_to_application(name: &str) -> bool {
    split_at_application(name).is_some_and(|(_, rest)| rest.starts_with(CLASSES))
}

/// Whether the classes at the root of `holder` can use the loose archives in it. A plain jar's cannot.
pub fn uses_own_archives(holder: &Element) -> bool {
    let Some(archive) = holder.archive() else {
        return true;
    };
    archive.manifest().is_some_and(|manifest| {
        EMBEDDING_ATTRIBUTES
            .iter()
            .any(|name| manifest.main().get(name).is_some())
    })
}

/// The path of the outermost application's folder that `path` is in, and the rest.
fn split_at_application(path: &str) -> Option<(&str, &str)> {
    // Few paths have a hyphen, and each of those folders has one.
    memchr::memchr(b'-', path.as_bytes())?;
    let mut end = 0;
    for part in path.split_inclusive('/') {
        end += part.len();
        if APPLICATION_FOLDERS.contains(&part) {
            return Some(path.split_at(end));
        }
    }
    None
}

fn is_archive(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, extension)| {
        ARCHIVE_EXTENSIONS
            .iter()
            .any(|known| known.eq_ignore_ascii_case(extension))
    })
}

fn archive_in(
    holder: &Element,
    path: &str,
    dialect: Dialect,
    allowance: &mut usize,
) -> Result<Element, SourceError> {
    let archive = if let Some(outer) = holder.archive() {
        outer.nested(path, allowance)?
    } else if holder.file().is_some() {
        return Element::open(
            &Path::new(holder.location()).join(path),
            Some(dialect),
            true,
        );
    } else {
        let location = format!("{}!/{path}", holder.location());
        let bytes = holder
            .source()
            .read(path)
            .map_err(|cause| SourceError::new(&location, cause))?;
        Archive::from_bytes(&location, bytes.unwrap_or_default())?
    };
    Ok(archive.into_jar(dialect)?.into())
}

fn folder_in(holder: &Element, prefix: &str) -> Result<Element, SourceError> {
    let folder = prefix.trim_end_matches('/');
    if let Some(archive) = holder.archive() {
        return Ok(archive.folder(prefix).into());
    } else if holder.file().is_some_and(Path::is_dir) {
        return Element::open(&Path::new(holder.location()).join(folder), None, true);
    }
    let location = format!("{}!/{folder}", holder.location());
    let mut copy = Memory::new(&location);
    for path in holder.paths() {
        if let Some(inner) = path.strip_prefix(prefix) {
            let bytes = holder
                .source()
                .read(path)
                .map_err(|cause| SourceError::new(&location, cause))?;
            copy = copy.with_resource(inner, bytes.unwrap_or_default());
        }
    }
    Element::listed(Arc::new(copy))
}
