//! Assembling a class path from what a user wrote and from what manifests add.

use std::ffi::OsStr;
use std::path::{Component, Path, PathBuf};
use std::{env, fs, io};

use hashbrown::HashMap;
use rayon::prelude::*;

use super::{ClassPath, Element};
use crate::dialect::Dialect;
use crate::source::{Archive, Source, SourceError};

/// Collects elements in order. Each jar is followed by those that its manifest names, and none appears twice.
pub struct ClassPathBuilder {
    dialect: Dialect,
    lists_referenced_folders: bool,
    elements: Vec<Element>,
    /// The position of each file among the elements.
    seen: HashMap<PathBuf, usize>,
    skipped: Vec<Skipped>,
}

/// Something that a manifest names and that the JVM passes over in silence.
#[derive(Debug)]
pub struct Skipped {
    /// The location of the jar whose manifest it is.
    pub named_by: String,
    pub error: SourceError,
}

impl ClassPathBuilder {
    pub fn new(dialect: Dialect) -> Self {
        Self {
            dialect,
            lists_referenced_folders: false,
            elements: Vec::new(),
            seen: HashMap::new(),
            skipped: Vec::new(),
        }
    }

    /// This builder, listing the folders that manifests name as well.
    #[must_use]
    pub fn listing_referenced_folders(self) -> Self {
        Self {
            lists_referenced_folders: true,
            ..self
        }
    }

    /// Adds each of `paths`, opening them on all cores, and gives their positions.
    pub fn add_all(
        &mut self,
        paths: &[PathBuf],
        list_folders: bool,
    ) -> Result<Vec<usize>, SourceError> {
        let open = |path: &PathBuf| Element::open(path, Some(self.dialect), list_folders);
        let elements: Vec<_> = paths.par_iter().with_min_len(4).map(open).collect();
        elements
            .into_iter()
            .map(|element| Ok(self.add(element?)))
            .collect()
    }

    /// Adds a folder, an archive or a class file, all of whose classes can be enumerated.
    pub fn add_listed(&mut self, path: &Path) -> Result<usize, SourceError> {
        Ok(self.add(Element::open(path, Some(self.dialect), true)?))
    }

    /// Adds an element, and gives its position, which is an earlier one if it was there already.
    pub fn add(&mut self, element: Element) -> usize {
        if let Some(&position) = element.file().and_then(|file| self.seen.get(file)) {
            if self.elements[position].from_manifest && element.is_listed() {
                self.elements[position] = element;
            }
            return position;
        }
        let position = self.elements.len();
        let mut pending = Vec::new();
        self.push(element, &mut pending);
        while let Some((named_by, reference)) = pending.pop() {
            match self.follow(reference) {
                Ok(Some(element)) => self.push(element, &mut pending),
                Ok(None) => {}
                Err(error) => self.skipped.push(Skipped { named_by, error }),
            }
        }
        position
    }

    pub fn build(self) -> ClassPath {
        ClassPath {
            skipped: self.skipped,
            ..ClassPath::new(self.elements)
        }
    }

    /// As [`ClassPathBuilder::build`], but what a manifest names must be readable if it exists.
    pub fn build_checked(mut self) -> Result<ClassPath, SourceError> {
        let is_absent = |kind| {
            matches!(
                kind,
                io::ErrorKind::NotFound
                    | io::ErrorKind::NotADirectory
                    | io::ErrorKind::InvalidInput
            )
        };
        match self
            .skipped
            .iter()
            .position(|skipped| !is_absent(skipped.error.cause.kind()))
        {
            Some(position) => Err(self.skipped.swap_remove(position).error),
            None => Ok(self.build()),
        }
    }

    fn push(&mut self, element: Element, pending: &mut Vec<(String, Reference)>) {
        if let Some(file) = element.file() {
            self.seen.insert(file.to_owned(), self.elements.len());
            let urls = element
                .archive()
                .map(|jar| referenced_urls(jar, self.dialect))
                .unwrap_or_default();
            let references = urls
                .split_ascii_whitespace()
                .rev()
                .filter_map(|url| Reference::resolve(file, url));
            pending.extend(references.map(|reference| (element.location().to_owned(), reference)));
        }
        self.elements.push(element);
    }

    fn follow(
        &self,
        Reference { path, is_folder }: Reference,
    ) -> Result<Option<Element>, SourceError> {
        let file = fs::canonicalize(&path).map_err(|cause| SourceError::new(&path, cause))?;
        if self.seen.contains_key(&file) {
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
        let mut element = Element::open(shown, Some(self.dialect), self.lists_referenced_folders)?;
        element.from_manifest = true;
        Ok(Some(element).filter(|element| !element.is_single_class()))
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

/// The elements of a class path as `java` reads it: an empty one is the current folder, and `lib/*` is the jars
/// in `lib`, in the file system's order.
pub fn expand_class_path(class_path: impl AsRef<OsStr>) -> Result<Vec<PathBuf>, SourceError> {
    let mut paths = Vec::new();
    let or_here = |path: &Path| {
        if path == Path::new("") {
            PathBuf::from(".")
        } else {
            path.to_owned()
        }
    };
    for path in env::split_paths(&class_path) {
        let Some(folder) = path
            .parent()
            .filter(|_| path.ends_with("*") && !path.exists())
        else {
            paths.push(or_here(&path));
            continue;
        };
        let unreadable = |cause| SourceError::new(&path, cause);
        for entry in fs::read_dir(or_here(folder)).map_err(unreadable)? {
            let name = entry.map_err(unreadable)?.file_name();
            if [b".jar", b".JAR"]
                .iter()
                .any(|&extension| name.as_encoded_bytes().ends_with(extension))
            {
                paths.push(folder.join(name));
            }
        }
    }
    Ok(paths)
}
