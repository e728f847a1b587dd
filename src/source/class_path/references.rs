//! Following the `Class-Path` of manifests.

use std::path::{Component, Path, PathBuf};
use std::{env, fs, io};

use hashbrown::HashSet;

use super::Element;
use super::url::{self, Target};
use crate::dialect::Dialect;
use crate::source::archive::refused;
use crate::source::{Archive, Source, SourceError};

/// Something that a manifest names and that the JVM does not add to the class path.
#[derive(Debug)]
pub struct Skipped {
    /// The location of the jar whose manifest it is.
    pub named_by: String,
    pub error: SourceError,
}

impl Skipped {
    /// Whether the JVM throws as it comes to this, where it passes over the others in silence.
    pub fn is_thrown(&self) -> bool {
        self.error
            .cause
            .get_ref()
            .is_some_and(|cause| cause.is::<BadEscape>())
    }
}

#[derive(Debug, thiserror::Error)]
#[error(
    "the JVM throws an IllegalArgumentException for a `%` in a Class-Path that starts no escape; write `%25`"
)]
struct BadEscape;

/// Finds what jars add to a class path, depth first, as the JVM does.
pub struct Follower {
    dialect: Dialect,
    lists_folders: bool,
    /// The last is next.
    pending: Vec<Reference>,
    /// The canonical paths of each jar that has been followed, and of what it named. Through a symbolic link, one
    /// jar can name other files than before.
    followed: HashSet<(PathBuf, Vec<PathBuf>)>,
    /// The canonical paths of the jars that were first reached through a link.
    linked: HashSet<PathBuf>,
}

struct Reference {
    named_by: String,
    url: String,
    target: Target,
}

impl Follower {
    pub fn new(dialect: Dialect, lists_folders: bool) -> Self {
        Self {
            dialect,
            lists_folders,
            pending: Vec::new(),
            followed: HashSet::new(),
            linked: HashSet::new(),
        }
    }

    /// Makes what `element` names the next to be followed. The launcher resolves links in its own class path, so
    /// these URLs are relative to where the jar really is.
    pub fn start_at(&mut self, element: &Element) {
        if let Some(file) = element.file() {
            self.start_from(element, file);
        }
    }

    /// The next element to add. `known` gives the element that the class path already has for a canonical path.
    pub fn next<'a>(
        &mut self,
        known: impl Fn(&Path) -> Option<&'a Element>,
    ) -> Option<Result<Element, Skipped>> {
        while let Some(Reference {
            named_by,
            url,
            target,
        }) = self.pending.pop()
        {
            let followed = match target {
                Target::Jar(path) => self.follow(&path, false, &known),
                Target::Folder(path) => self.follow(&without_absent_detours(&path), true, &known),
                Target::BadEscape if self.dialect.throws_for_bad_url_escapes() => {
                    Err(SourceError {
                        location: format!("{url}, which {named_by} names"),
                        cause: io::Error::new(io::ErrorKind::InvalidData, BadEscape),
                    })
                }
                Target::BadEscape | Target::Elsewhere | Target::Malformed => Ok(None),
            };
            if let Some(followed) = followed.transpose() {
                return Some(followed.map_err(|error| Skipped { named_by, error }));
            }
        }
        None
    }

    /// `path` is how the jar was reached, links and all.
    fn start_from(&mut self, element: &Element, path: &Path) {
        let (Some(file), Some(jar)) = (element.file(), element.archive()) else {
            return;
        };
        let reference = |url: String| Reference {
            named_by: element.location().to_owned(),
            target: url::resolve(path, &url, self.dialect),
            url,
        };
        let references: Vec<Reference> = referenced_urls(jar, self.dialect)
            .into_iter()
            .map(reference)
            .collect();
        let files = references
            .iter()
            .filter_map(|reference| match &reference.target {
                Target::Jar(path) | Target::Folder(path) => fs::canonicalize(path).ok(),
                _ => None,
            });
        if !references.is_empty() && self.followed.insert((file.to_owned(), files.collect())) {
            self.pending.extend(references.into_iter().rev());
        }
    }

    fn follow<'a>(
        &mut self,
        path: &Path,
        is_folder: bool,
        known: impl Fn(&Path) -> Option<&'a Element>,
    ) -> Result<Option<Element>, SourceError> {
        let file = fs::canonicalize(path).map_err(|cause| SourceError::new(path, cause))?;
        if file.is_dir() != is_folder {
            let problem = "a manifest must name a folder with a final slash, and a jar without";
            return Err(SourceError::new(
                path,
                io::Error::new(io::ErrorKind::InvalidInput, problem),
            ));
        } else if let Some(element) = known(&file) {
            // Only a link can give a jar's URLs another meaning than they had.
            if path != file || self.linked.contains(&file) {
                self.start_from(element, path);
            }
            return Ok(None);
        }
        let mut element = Element::open(shown(path), Some(self.dialect), self.lists_folders)?;
        if element.is_single_class() {
            return Ok(None);
        }
        check_references(&element, self.dialect)?;
        element.from_manifest = true;
        if path != file {
            self.linked.insert(file);
        }
        self.start_from(&element, path);
        Ok(Some(element))
    }
}

/// Fails if a loader that follows manifests passes over this whole jar, for a `Class-Path` entry that is no URL.
pub fn check_references(element: &Element, dialect: Dialect) -> Result<(), SourceError> {
    let Some(jar) = element
        .archive()
        .filter(|jar| jar.follows_manifest(dialect))
    else {
        return Ok(());
    };
    let is_malformed =
        |url: &String| url::resolve(Path::new(""), url, dialect) == Target::Malformed;
    match referenced_urls(jar, dialect).into_iter().find(is_malformed) {
        None => Ok(()),
        Some(url) => Err(SourceError::new(
            element.location(),
            refused(format!(
                "{} in its manifest's Class-Path is no URL; write a relative path, or file:/ before an absolute one",
                url.escape_debug()
            )),
        )),
    }
}

/// The JVM finds the folder `a/absent/../b` at `a/b`, though not a jar.
fn without_absent_detours(path: &Path) -> PathBuf {
    let mut direct = PathBuf::new();
    for component in path.components() {
        if component == Component::ParentDir && direct.file_name().is_some() && !direct.is_dir() {
            direct.pop();
        } else {
            direct.push(component);
        }
    }
    direct
}

/// `path` from the current folder, if it is under that.
fn shown(path: &Path) -> &Path {
    match path.strip_prefix(env::current_dir().unwrap_or_default()) {
        Ok(relative) if relative != Path::new("") => relative,
        _ => path,
    }
}

/// The URLs with which a jar extends the class path.
fn referenced_urls(jar: &Archive, dialect: Dialect) -> Vec<String> {
    if jar.follows_manifest(dialect) {
        let class_path = jar
            .manifest()
            .and_then(|manifest| manifest.main().get("Class-Path"));
        return class_path
            .unwrap_or_default()
            .split_ascii_whitespace()
            .map(str::to_owned)
            .collect();
    }
    let index = jar.read(Archive::INDEX).ok().flatten().unwrap_or_default();
    // The first is the indexed jar itself, which may have been renamed since.
    String::from_utf8_lossy(&index)
        .lines()
        .filter(|line| line.ends_with(".jar"))
        .skip(1)
        .map(str::to_owned)
        .collect()
}
