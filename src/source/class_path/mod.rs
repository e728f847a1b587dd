//! Sources in order, of which the first to hold a class wins.

mod builder;
mod element;

use std::io;
use std::ops::Range;

pub use builder::{ClassPathBuilder, Skipped, expand_class_path};
use bytes::Bytes;
pub use element::Element;
use hashbrown::HashMap;

use super::archive::hash_path;
use super::{class_file_path, class_name_at};
use crate::outcome::descriptor::package;

/// What one class loader can define. Finding a class takes the same time however many jars there are.
#[derive(Default)]
pub struct ClassPath {
    elements: Vec<Element>,
    /// For the hash of a package, the first listed element that has classes in it. One table of all classes would
    /// not stay in the processor's cache.
    packages: HashMap<u64, u32>,
    /// For the hash of a class file's path, the first element after that one which holds such a file.
    later_holders: HashMap<u64, u32>,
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
        let (mut packages, mut later_holders) = (HashMap::new(), HashMap::new());
        for (element, position) in elements.iter().zip(0..) {
            for path in element.raw_paths().filter(|path| path.ends_with(b".class")) {
                if *packages.entry(hash_path(package(path))).or_insert(position) != position {
                    later_holders.entry(hash_path(path)).or_insert(position);
                }
            }
        }
        let unlisted = (0..elements.len()).filter(|&position| !elements[position].is_listed()).collect();
        Self { elements, packages, later_holders, unlisted, skipped: Vec::new() }
    }

    pub fn elements(&self) -> &[Element] {
        &self.elements
    }

    /// What manifests name in vain.
    pub fn skipped(&self) -> &[Skipped] {
        &self.skipped
    }

    /// The first element that holds the class with this internal name, and what reading it gave.
    pub fn find(&self, name: &[u8]) -> Option<(usize, io::Result<Bytes>)> {
        // A loader sees binary names, in which it could not tell this dot from a slash.
        if self.elements.is_empty() || name.contains(&b'.') {
            return None;
        }
        let path = class_file_path(name);
        let read = |position: usize| {
            let element = &self.elements[position];
            let content = if element.is_listed() { element.source().read(&path) } else { element.source().class(name) };
            Some((position, content.transpose()?))
        };
        let end = self.elements.len();
        let first = self.first_in_package(&path).unwrap_or(end);
        let unlisted = |range: Range<usize>| self.unlisted.iter().copied().filter(move |it| range.contains(it));
        unlisted(0..first).chain((first < end).then_some(first)).find_map(read).or_else(|| {
            // Unless two paths share a hash, the search ends at `later`.
            let later = self.later_holder(&path).unwrap_or(end);
            unlisted(first..later).chain(later..end).find_map(read)
        })
    }

    /// The positions of the listed elements that hold the class file at `path`, in order.
    pub fn holders(&self, path: &str) -> impl Iterator<Item = usize> {
        let first = self.first_holder(path).unwrap_or(self.elements.len());
        (first..self.elements.len()).filter(move |&position| self.elements[position].holds(path))
    }

    /// The classes of a listed element, except those of which an earlier one among `rivals` has a copy.
    pub fn classes_of(&self, element: usize, rivals: impl Fn(usize) -> bool) -> impl Iterator<Item = ClassEntry<'_>> {
        let is_first = move |path: &&str| {
            let is_first_in_package = self.first_in_package(path) == Some(element);
            let first = if is_first_in_package { element } else { self.first_holder(path).unwrap_or(element) };
            !(first..element).any(|earlier| rivals(earlier) && self.elements[earlier].holds(path))
        };
        let paths = self.elements[element].paths().filter(is_first);
        paths.filter_map(class_name_at).map(move |name| ClassEntry { name, element })
    }

    /// The paths of a listed element's class files that an earlier one has too, each with the first that has.
    pub fn hidden_classes(&self, element: usize) -> impl Iterator<Item = (&str, usize)> {
        let paths = self.elements[element].paths().filter(|path| class_name_at(path).is_some());
        paths.filter_map(move |path| Some((path, self.holders(path).next().filter(|&first| first < element)?)))
    }

    /// Every listed class that can be found, once, in order.
    pub fn classes(&self) -> impl Iterator<Item = ClassEntry<'_>> {
        (0..self.elements.len()).flat_map(|element| self.classes_of(element, |_| true))
    }

    fn first_in_package(&self, path: &str) -> Option<usize> {
        self.packages.get(&hash_path(package(path.as_bytes()))).map(|&position| position as usize)
    }

    fn first_holder(&self, path: &str) -> Option<usize> {
        let first = self.first_in_package(path)?;
        if self.elements[first].holds(path) { Some(first) } else { self.later_holder(path) }
    }

    fn later_holder(&self, path: &str) -> Option<usize> {
        self.later_holders.get(&hash_path(path.as_bytes())).map(|&position| position as usize)
    }
}
