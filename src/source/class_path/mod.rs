//! Sources in order, of which the first to hold a class wins.

mod builder;
mod element;
mod references;
mod url;

use std::io;

pub use builder::{ClassPathBuilder, expand_class_path, is_wildcard, wildcard_jars};
use bytes::Bytes;
pub use element::Element;
use hashbrown::HashMap;
use rayon::prelude::*;
pub use references::{Skipped, check_references};
use smallvec::SmallVec;

use super::archive::hash_path;
use super::{SourceError, class_file_path, class_name_at};
use crate::names::descriptor::package;

/// What one class loader can define. Finding a class takes the same time however many jars there are.
#[derive(Default)]
pub struct ClassPath {
    elements: Vec<Element>,
    /// For the hash of a package, the first listed element that has classes in it. One table of all classes would
    /// not stay in the processor's cache.
    packages: HashMap<u64, u32>,
    /// For the hash of a class file's path, the elements after that one which hold such a file.
    later_holders: HashMap<u64, SmallVec<u32, 2>>,
    unlisted: Vec<usize>,
    skipped: Vec<Skipped>,
}

/// A class on a class path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ClassEntry<'a> {
    /// The internal name.
    pub name: &'a str,
    /// The position of the element that holds it.
    pub element: usize,
}

impl ClassPath {
    /// Exactly these elements. [`ClassPathBuilder`] also follows manifests.
    pub fn new(elements: Vec<Element>) -> Self {
        let (mut packages, mut later_holders) =
            (HashMap::new(), HashMap::<_, SmallVec<_, _>>::new());
        // Starting threads takes longer than hashing the paths of a few jars.
        let hashes: Vec<_> = match elements.len() {
            ..16 => elements.iter().map(hash_class_files).collect(),
            _ => elements.par_iter().map(hash_class_files).collect(),
        };
        for (hashes, position) in hashes.iter().zip(0..) {
            for in_package in hashes.chunk_by(|one, other| one.0 == other.0) {
                if *packages.entry(in_package[0].0).or_insert(position) == position {
                    continue;
                }
                for &(_, path) in in_package {
                    let holders = later_holders.entry(path).or_default();
                    // Two of its paths may share a hash.
                    if holders.last() != Some(&position) {
                        holders.push(position);
                    }
                }
            }
        }
        let unlisted = (0..elements.len())
            .filter(|&position| !elements[position].is_listed())
            .collect();
        Self {
            elements,
            packages,
            later_holders,
            unlisted,
            skipped: Vec::new(),
        }
    }

    pub fn elements(&self) -> &[Element] {
        &self.elements
    }

    /// What manifests name in vain.
    pub fn skipped(&self) -> &[Skipped] {
        &self.skipped
    }

    /// Fails if an archive has changed since it was opened. No verdict on its classes stands without this.
    pub fn confirm_unchanged(&self) -> Result<(), SourceError> {
        self.elements
            .iter()
            .try_for_each(Element::confirm_unchanged)
    }

    /// The first element that holds the class with this internal name, and what reading it gave.
    pub fn find(&self, name: &[u8]) -> Option<(usize, io::Result<Bytes>)> {
        // A loader sees binary names, in which it could not tell this dot from a slash.
        if self.elements.is_empty() || memchr::memchr(b'.', name).is_some() {
            return None;
        }
        let path = class_file_path(name);
        let read = |position: usize| {
            let element = &self.elements[position];
            let content = if element.is_listed() {
                element.source().read(&path)
            } else {
                element.source().class(name)
            };
            Some((position, content.transpose()?))
        };
        if self.unlisted.is_empty() {
            return self.candidates(&path).find_map(read);
        }
        let mut positions: SmallVec<usize, 8> = self
            .candidates(&path)
            .chain(self.unlisted.iter().copied())
            .collect();
        positions.sort_unstable();
        positions.into_iter().find_map(read)
    }

    /// The positions of the listed elements that hold the class file at `path`, in order.
    pub fn holders(&self, path: &str) -> impl Iterator<Item = usize> {
        self.candidates(path)
            .filter(move |&position| self.elements[position].holds(path))
    }

    /// The classes of a listed element, except those of which an earlier one among `rivals` has a copy.
    pub fn classes_of(
        &self,
        element: usize,
        rivals: impl Fn(usize) -> bool,
    ) -> impl Iterator<Item = ClassEntry<'_>> {
        self.elements[element].paths().filter_map(move |path| {
            let name = class_name_at(path)?;
            let mut earlier = self
                .candidates(path)
                .take_while(|&position| position < element);
            let is_hidden =
                earlier.any(|earlier| rivals(earlier) && self.elements[earlier].holds(path));
            if is_hidden {
                None
            } else {
                Some(ClassEntry { name, element })
            }
        })
    }

    /// The paths of a listed element's class files that an earlier one has too, each with the first that has.
    pub fn hidden_classes(&self, element: usize) -> impl Iterator<Item = (&str, usize)> {
        let paths = self.elements[element]
            .paths()
            .filter(|path| class_name_at(path).is_some());
        paths.filter_map(move |path| {
            Some((
                path,
                self.holders(path).next().filter(|&first| first < element)?,
            ))
        })
    }

    /// Every listed class that can be found, once, in order.
    pub fn classes(&self) -> impl Iterator<Item = ClassEntry<'_>> {
        (0..self.elements.len()).flat_map(|element| self.classes_of(element, |_| true))
    }

    /// The positions of the listed elements that may hold the class file at `path`, in order.
    fn candidates(&self, path: &str) -> impl Iterator<Item = usize> {
        let first = self.packages.get(&hash_path(package(path.as_bytes())));
        let later = first.and_then(|_| self.later_holders.get(&hash_path(path.as_bytes())));
        first
            .into_iter()
            .chain(later.into_iter().flatten())
            .map(|&position| position as usize)
    }
}

/// For each of an element's class files, the hashes of its package and of its path.
fn hash_class_files(element: &Element) -> Vec<(u64, u64)> {
    let paths = element.raw_paths().filter(|path| path.ends_with(b".class"));
    paths
        .map(|path| (hash_path(package(path)), hash_path(path)))
        .collect()
}
