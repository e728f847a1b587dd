//! Following the `Class-Path` of manifests.

use std::path::{Component, Path, PathBuf};
use std::{env, fs, io};

use super::Element;
use crate::dialect::Dialect;
use crate::source::{Archive, Source, SourceError};

/// Something that a manifest names and that the JVM passes over in silence.
#[derive(Debug)]
pub struct Skipped {
    /// The location of the jar whose manifest it is.
    pub named_by: String,
    pub error: SourceError,
}

/// Finds what jars add to a class path, depth first, as the JVM does.
pub struct Follower {
    dialect: Dialect,
    lists_folders: bool,
    /// Each with the location of the jar that names it. The last is next.
    pending: Vec<(String, Reference)>,
}

impl Follower {
    pub fn new(dialect: Dialect, lists_folders: bool) -> Self {
        Self {
            dialect,
            lists_folders,
            pending: Vec::new(),
        }
    }

    /// Makes what `element` names the next to be followed.
    pub fn start_at(&mut self, element: &Element) {
        let (Some(file), Some(jar)) = (element.file(), element.archive()) else {
            return;
        };
        for url in referenced_urls(jar, self.dialect)
            .split_ascii_whitespace()
            .rev()
        {
            if let Some(reference) = Reference::resolve(file, url) {
                self.pending
                    .push((element.location().to_owned(), reference));
            }
        }
    }

    /// The next element to add. `known` gives the element that the class path already has for a canonical path.
    pub fn next<'a>(
        &mut self,
        known: impl Fn(&Path) -> Option<&'a Element>,
    ) -> Option<Result<Element, Skipped>> {
        while let Some((named_by, reference)) = self.pending.pop() {
            match self.follow(reference, &known) {
                Ok(Some(element)) => return Some(Ok(element)),
                Ok(None) => {}
                Err(error) => return Some(Err(Skipped { named_by, error })),
            }
        }
        None
    }

    fn follow<'a>(
        &mut self,
        Reference { path, is_folder }: Reference,
        known: impl Fn(&Path) -> Option<&'a Element>,
    ) -> Result<Option<Element>, SourceError> {
        let file = fs::canonicalize(&path).map_err(|cause| SourceError::new(&path, cause))?;
        if known(&file).is_some() {
            return Ok(None);
        } else if file.is_dir() != is_folder {
            let problem = "a manifest must name a folder with a final slash, and a jar without";
            return Err(SourceError::new(
                &path,
                io::Error::new(io::ErrorKind::InvalidInput, problem),
            ));
        }
        let here = env::current_dir().unwrap_or_default();
        let shown = path
            .strip_prefix(here)
            .ok()
            .filter(|shown| *shown != Path::new(""))
            .unwrap_or(&path);
        let mut element = Element::open(shown, Some(self.dialect), self.lists_folders)?;
        if element.is_single_class() {
            return Ok(None);
        }
        element.from_manifest = true;
        self.start_at(&element);
        Ok(Some(element))
    }
}

/// The URLs with which a jar extends the class path, separated by spaces.
fn referenced_urls(jar: &Archive, dialect: Dialect) -> String {
    if dialect.follows_jar_index()
        && let Ok(Some(index)) = jar.read("META-INF/INDEX.LIST")
    {
        let index = String::from_utf8_lossy(&index);
        // The first is the indexed jar itself, which may have been renamed since.
        return index
            .lines()
            .filter(|line| line.ends_with(".jar"))
            .skip(1)
            .collect::<Vec<_>>()
            .join(" ");
    }
    jar.manifest()
        .and_then(|manifest| manifest.main().get("Class-Path"))
        .unwrap_or_default()
        .to_owned()
}

struct Reference {
    path: PathBuf,
    is_folder: bool,
}

impl Reference {
    /// Resolves a URL against the jar that holds it. The JVM ignores those that are not files.
    fn resolve(jar: &Path, url: &str) -> Option<Self> {
        let url = url.split('#').next()?;
        let url = match url.split_once(':') {
            Some((scheme, rest)) if scheme.eq_ignore_ascii_case("file") => rest,
            Some((scheme, _)) if !scheme.contains('/') => return None,
            _ => url,
        };
        let url = match url.strip_prefix("//") {
            Some(rest) => Some(rest.strip_prefix("localhost").unwrap_or(rest))
                .filter(|rest| rest.starts_with('/'))?,
            None => url,
        };
        // As in any URL, `..` undoes the part before it, whether or not that exists.
        let mut path = jar.parent()?.to_owned();
        for part in Path::new(&percent_decoded(url)?).components() {
            match part {
                Component::CurDir => {}
                Component::ParentDir => drop(path.pop()),
                part => path.push(part),
            }
        }
        Some(Self {
            path,
            is_folder: matches!(url.rsplit('/').next(), Some("" | "." | "..")),
        })
    }
}

fn percent_decoded(url: &str) -> Option<String> {
    let mut pieces = url.split('%');
    let mut bytes = pieces.next()?.as_bytes().to_vec();
    for piece in pieces {
        let (digits, rest) = piece.split_at_checked(2)?;
        bytes.push(u8::from_str_radix(digits, 16).ok()?);
        bytes.extend(rest.as_bytes());
    }
    String::from_utf8(bytes).ok()
}
