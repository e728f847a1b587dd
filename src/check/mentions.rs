//! Finding the classes and the resources that name certain classes or files.

use std::io;

use hashbrown::HashMap;
use rayon::prelude::*;

use super::contents::{Contents, is_resource, package_of};
use crate::classfile::{ClassFile, Constant};
use crate::source::{Element, SourceError, class_name_at};

/// How something is named, the most telling first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Way {
    /// As a class constant.
    Reference,
    /// In a file that is no class.
    Resource,
    /// In a string constant or the value of an annotation.
    Text,
    /// In the descriptor of one of the class's own fields and methods, which reflection resolves.
    Member,
    /// In another descriptor, a generic signature or an annotation.
    Signature,
}

pub struct Mention<'a> {
    /// The internal name of the class, or the path of the file.
    pub target: &'a str,
    pub way: Way,
    /// The file that names it, and where that is.
    pub path: &'a str,
    pub element: &'a Element,
    pub loader: usize,
}

impl Mention<'_> {
    /// The class or the resource that has it.
    pub fn namer(&self) -> String {
        match class_name_at(self.path) {
            Some(class) => class.replace('/', "."),
            None => self.path.to_owned(),
        }
    }
}

/// What to look for, under each of its spellings.
#[derive(Default)]
pub struct Search<'a> {
    classes: HashMap<Box<[u8]>, &'a str>,
    resources: HashMap<Box<[u8]>, &'a str>,
}

impl<'a> Search<'a> {
    pub fn for_classes(names: impl Iterator<Item = &'a str>) -> Self {
        let mut search = Self::default();
        for name in names.filter(|name| !name.ends_with("package-info")) {
            for spelling in [name, &name.replace('/', ".")] {
                search.classes.insert(spelling.as_bytes().into(), name);
            }
        }
        search
    }

    pub fn for_resources(paths: impl Iterator<Item = &'a str>) -> Self {
        let mut search = Self::default();
        for path in paths {
            search.resources.insert(path.as_bytes().into(), path);
            // A resource bundle is asked for as a class would be.
            if let Some(bundle) = path
                .strip_suffix(".properties")
                .filter(|it| it.contains('/'))
            {
                let name = bundle.replace('/', ".");
                search.resources.insert(name.as_bytes().into(), path);
            }
        }
        search
    }

    /// The mentions in all classes and, of classes, in all resources.
    pub fn among(&self, contents: &Contents<'a>) -> Result<Vec<Mention<'a>>, SourceError> {
        self.among_files(contents, |path| {
            class_name_at(path).is_some_and(|class| contents.has_class(class))
                || !self.classes.is_empty() && is_resource(path)
        })
    }

    /// One for each file and target, in the order of the deployment.
    pub fn among_files(
        &self,
        contents: &Contents<'a>,
        is_chosen: impl Fn(&str) -> bool,
    ) -> Result<Vec<Mention<'a>>, SourceError> {
        if self.classes.is_empty() && self.resources.is_empty() {
            return Ok(Vec::new());
        }
        let files = contents.elements.iter().flat_map(|&(loader, element)| {
            let paths = element.paths().filter(|path| is_chosen(path));
            paths.map(move |path| (loader, element, path))
        });
        let mentions_in = |(loader, element, path): (usize, &'a Element, &'a str)| {
            let mut found = self.in_file(contents, element, path).map_err(|cause| {
                SourceError::new(format!("{}!/{path}", element.location()), cause)
            })?;
            found.sort_unstable();
            found.dedup();
            let mention = |(target, way)| Mention {
                target,
                way,
                path,
                element,
                loader,
            };
            Ok(found.into_iter().map(mention).collect())
        };
        let files = files.collect::<Vec<_>>().into_par_iter().with_min_len(64);
        let found: Result<Vec<Vec<_>>, SourceError> = files.map(mentions_in).collect();
        Ok(found?.into_iter().flatten().collect())
    }

    fn in_file(
        &self,
        contents: &Contents<'_>,
        element: &Element,
        path: &str,
    ) -> io::Result<Vec<(&'a str, Way)>> {
        let (mut found, read) = (Vec::new(), element.source().read(path));
        if path.ends_with(".class") {
            // One that cannot be read or parsed has a finding of its own.
            if let Some(file) = read.ok().flatten().and_then(|it| contents.parse(it)) {
                self.in_class(&file, package_of(path), &mut found);
            }
            return Ok(found);
        }
        match read {
            // That is data, not configuration.
            Err(error) if error.kind() == io::ErrorKind::FileTooLarge => {}
            read => {
                let bytes = read?.unwrap_or_default();
                let is_commented = path.ends_with(".properties") || path.starts_with("META-INF/");
                for line in bytes.split(|&byte| byte == b'\n') {
                    if !(is_commented && line.trim_ascii_start().starts_with(b"#")) {
                        self.in_text(line, |class, _| found.push((class, Way::Resource)));
                    }
                }
            }
        }
        Ok(found)
    }

    fn in_class(&self, file: &ClassFile, package: &str, found: &mut Vec<(&'a str, Way)>) {
        for member in file.fields.iter().chain(&file.methods) {
            let descriptor = file.utf8(member.descriptor);
            self.in_text(descriptor, |class, way| {
                found.extend((way == Way::Signature).then_some((class, Way::Member)));
            });
        }
        let pool = file.pool();
        for index in 1..pool.count() {
            match pool.get(index) {
                Some(Constant::Class { name }) => {
                    let class = self.classes.get(file.utf8(name));
                    found.extend(class.map(|&it| (it, Way::Reference)));
                }
                Some(Constant::String { text }) => {
                    let text = file.utf8(text);
                    let class = self
                        .classes
                        .get(text.strip_suffix(b".class").unwrap_or(text));
                    let target = class.copied().or_else(|| self.resource(text, package));
                    found.extend(target.map(|it| (it, Way::Text)));
                }
                _ => {}
            }
            // Annotations and signatures point straight at their texts. A sentence only speaks of a class.
            if let Some(text) = pool.utf8(index).filter(|it| !it.contains(&b' ')) {
                self.in_text(text, |class, way| {
                    if way == Way::Signature || text.contains(&b'.') && class.contains('/') {
                        found.push((class, way));
                    }
                });
            }
        }
    }

    /// The file that `Class.getResource` or `ClassLoader.getResource` would find for `text`.
    fn resource(&self, text: &[u8], package: &str) -> Option<&'a str> {
        if self.resources.is_empty() || !text.iter().any(|byte| b"./".contains(byte)) {
            return None;
        }
        let absolute = self.resources.get(text.strip_prefix(b"/").unwrap_or(text));
        let relative = || {
            let path = [package.as_bytes(), b"/", text].concat();
            self.resources.get(&*path)
        };
        absolute.or_else(relative).copied()
    }

    fn in_text(&self, text: &[u8], mut report: impl FnMut(&'a str, Way)) {
        if self.classes.is_empty() {
            return;
        }
        let is_in_name = |byte: &u8| {
            byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'/' | b'_' | b'$' | 0x80..)
        };
        let mut end = 0;
        for word in text.split(|byte| !is_in_name(byte)) {
            let start = end;
            end += word.len() + 1;
            if word.is_empty() {
                continue;
            }
            // `DataOutput.writeUTF` puts two bytes of length in front, of which the second may be a letter.
            let is_counted = start > 0 && text[start - 1] == 0;
            let name = self.classes.get(word);
            if let Some(class) =
                name.or_else(|| self.classes.get(&word[1..]).filter(|_| is_counted))
            {
                report(class, Way::Text);
            } else if let Some(b';' | b'<') = text.get(end - 1)
                && let Some(first) = word.iter().position(|it| !b"BCDFIJSZ".contains(it))
                && let Some(name) = word[first..].strip_prefix(b"L")
                && let Some(class) = self.classes.get(name)
            {
                report(class, Way::Signature);
            }
        }
    }
}
