//! Assembling a class path from what a user wrote and from what manifests add.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use hashbrown::HashMap;
use rayon::prelude::*;

use super::references::{Follower, Skipped, check_references};
use super::{ClassPath, Element};
use crate::dialect::Dialect;
use crate::source::SourceError;

/// Collects elements in order. Each jar is followed by those that its manifest names, and none appears twice.
pub struct ClassPathBuilder {
    dialect: Dialect,
    follower: Follower,
    elements: Vec<Element>,
    /// The position of each file among the elements.
    seen: HashMap<PathBuf, usize>,
    skipped: Vec<Skipped>,
}

impl ClassPathBuilder {
    pub fn new(dialect: Dialect) -> Self {
        Self {
            dialect,
            follower: Follower::new(dialect, false),
            elements: Vec::new(),
            seen: HashMap::new(),
            skipped: Vec::new(),
        }
    }

    /// This builder, listing the folders that manifests name as well.
    #[must_use]
    pub fn listing_referenced_folders(self) -> Self {
        Self {
            follower: Follower::new(self.dialect, true),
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
            .map(|element| self.add_opened(element?))
            .collect()
    }

    /// Adds a folder, an archive or a class file, all of whose classes can be enumerated.
    pub fn add_listed(&mut self, path: &Path) -> Result<usize, SourceError> {
        self.add_opened(Element::open(path, Some(self.dialect), true)?)
    }

    fn add_opened(&mut self, element: Element) -> Result<usize, SourceError> {
        check_references(&element, self.dialect)?;
        Ok(self.add(element))
    }

    /// Adds an element, and gives its position, which is an earlier one if it was there already.
    pub fn add(&mut self, element: Element) -> usize {
        self.follower.start_at(&element);
        let position = match element.file().and_then(|file| self.seen.get(file)) {
            Some(&position) => {
                if self.elements[position].from_manifest && element.is_listed() {
                    self.elements[position] = element;
                }
                position
            }
            None => {
                self.push(element);
                self.elements.len() - 1
            }
        };
        while let Some(next) = self
            .follower
            .next(|file| Some(&self.elements[*self.seen.get(file)?]))
        {
            match next {
                Ok(element) => self.push(element),
                Err(skipped) => self.skipped.push(skipped),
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

    fn push(&mut self, element: Element) {
        if let Some(file) = element.file() {
            self.seen.insert(file.to_owned(), self.elements.len());
        }
        self.elements.push(element);
    }
}

/// The elements of a class path as `java` reads it: an empty one is the current folder, and `lib/*` is the jars
/// in `lib`, in the file system's order.
pub fn expand_class_path(class_path: impl AsRef<OsStr>) -> Result<Vec<PathBuf>, SourceError> {
    let mut paths = Vec::new();
    for path in env::split_paths(&class_path) {
        match wildcard_jars(&path) {
            Some(jars) => paths.extend(jars?),
            None => paths.push(or_here(&path).to_owned()),
        }
    }
    Ok(paths)
}

/// Whether a path is `*` or ends in `/*`, and no file has that name.
pub fn is_wildcard(path: &Path) -> bool {
    path.ends_with("*") && path.as_os_str().as_encoded_bytes().ends_with(b"*") && !path.exists()
}

/// The jars that a wildcard stands for, or `None` if the path is no wildcard.
pub fn wildcard_jars(path: &Path) -> Option<Result<Vec<PathBuf>, SourceError>> {
    if !is_wildcard(path) {
        return None;
    }
    Some(jars_in(path.parent()?).map_err(|cause| SourceError::new(path, cause)))
}

fn jars_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut jars = Vec::new();
    for entry in fs::read_dir(or_here(folder))? {
        let name = entry?.file_name();
        let text = name.as_encoded_bytes();
        // A name with the separator in it would fall apart in a class path.
        if (text.ends_with(b".jar") || text.ends_with(b".JAR")) && !text.contains(&b':') {
            jars.push(folder.join(name));
        }
    }
    Ok(jars)
}

fn or_here(path: &Path) -> &Path {
    if path.as_os_str().is_empty() {
        Path::new(".")
    } else {
        path
    }
}
