//! The requests that `javasrc/oracle/Worker.java` follows.

use std::path::PathBuf;

use super::{MemberProbe, Probe};
use crate::names::mutf8;

#[derive(Clone, Copy)]
enum Tag {
    SetLibrary = 1,
    NewScene,
    AddLoader,
    Define,
    Load,
    Link,
    Run,
    AddApplicationLoader,
    Resolve,
    DescribeArchives,
}

#[derive(Clone, Copy, Default)]
pub enum Parent {
    Boot,
    #[default]
    Platform,
    /// An earlier loader of the scene.
    Loader(usize),
}

/// A loader for the JVM to make. Loaders are numbered from 0 in each scene.
#[derive(Default)]
pub struct LoaderSpec<'a> {
    pub name: &'a str,
    pub parent: Parent,
    pub child_first: bool,
    /// The prefixes of the names that a child-first loader still leaves to its parent, and the exceptions to them.
    /// A loader that has any also leaves the JDK's classes to the JDK, as in a servlet container.
    pub container_packages: [&'a [&'a str]; 2],
    /// Jars and folders that it reads after its own `classes`, with sealing and signers enforced.
    pub paths: &'a [PathBuf],
    /// Whether it looks in the library after its own `classes`.
    pub reads_library: bool,
    /// Packages, each with the loader that it comes from.
    pub imports: Vec<(&'a [u8], usize)>,
    /// Internal names with their class files.
    pub classes: Vec<(&'a [u8], &'a [u8])>,
}

/// Requests to a worker, ready to send.
#[derive(Clone, Debug, Default)]
pub struct Script {
    pub(super) bytes: Vec<u8>,
    pub(super) questions: usize,
}

impl Script {
    /// A script that starts with no loaders.
    pub fn new_scene() -> Self {
        Self {
            bytes: vec![Tag::NewScene as u8],
            questions: 0,
        }
    }

    /// A prelude that gives the class path of later scenes: `classes` first, then jars and folders.
    pub fn library(classes: &[(&[u8], &[u8])], paths: &[PathBuf]) -> Self {
        let mut script = Self {
            bytes: vec![Tag::SetLibrary as u8],
            questions: 0,
        };
        script.classes(classes);
        script.paths(paths);
        script
    }

    pub fn add_loader(&mut self, loader: &LoaderSpec<'_>) {
        self.bytes.push(Tag::AddLoader as u8);
        self.text(&mutf8::encode(loader.name));
        self.paths(loader.paths);
        self.int(match loader.parent {
            Parent::Boot => 0,
            Parent::Platform => 1,
            Parent::Loader(index) => 2 + index,
        });
        self.bytes
            .extend([loader.child_first, loader.reads_library].map(u8::from));
        for packages in loader.container_packages {
            self.int(packages.len());
            packages
                .iter()
                .for_each(|package| self.text(package.as_bytes()));
        }
        self.int(loader.imports.len());
        for &(package, from) in &loader.imports {
            self.text(package);
            self.int(from);
        }
        self.classes(&loader.classes);
    }

    /// Makes the JVM's own application loader the next loader of the scene.
    pub fn add_application_loader(&mut self) {
        self.bytes.push(Tag::AddApplicationLoader as u8);
    }

    pub fn define(&mut self, loader: usize, class: &[u8]) {
        self.ask(Tag::Define, loader, class);
    }

    pub fn load(&mut self, loader: usize, class: &[u8]) {
        self.ask(Tag::Load, loader, class);
    }

    pub fn link(&mut self, loader: usize, class: &[u8]) {
        self.ask(Tag::Link, loader, class);
    }

    /// Calls the class's `public static String run()`.
    pub fn run(&mut self, loader: usize, class: &[u8]) {
        self.ask(Tag::Run, loader, class);
    }

    /// Links the class, then resolves each reference, which fails at the first of its probes that does.
    pub fn resolve<'a>(
        &mut self,
        loader: usize,
        class: &[u8],
        references: impl ExactSizeIterator<Item = &'a [Probe]>,
    ) {
        self.ask(Tag::Resolve, loader, class);
        self.int(references.len());
        for probes in references {
            self.int(probes.len());
            probes.iter().for_each(|probe| self.probe(probe));
        }
    }

    /// Asks what `JarFile` makes of each of `jars`, and which resources and classes a loader over `class_path` finds.
    pub fn describe_archives(
        &mut self,
        jars: &[PathBuf],
        class_path: &[PathBuf],
        resources: &[String],
        classes: &[&str],
    ) {
        self.bytes.push(Tag::DescribeArchives as u8);
        self.paths(jars);
        self.paths(class_path);
        self.texts(resources);
        self.texts(classes);
        self.questions += 1;
    }

    fn texts(&mut self, texts: &[impl AsRef<str>]) {
        self.int(texts.len());
        for text in texts {
            self.text(&mutf8::encode(text.as_ref()));
        }
    }

    fn probe(&mut self, probe: &Probe) {
        match probe {
            Probe::Class(index) => self.indexed(1, *index),
            Probe::New(index) => self.indexed(2, *index),
            Probe::Types(descriptor) => {
                self.bytes.push(3);
                self.text(descriptor);
            }
            Probe::Member(member) => self.member(4, member),
            Probe::Handle(member) => self.member(5, member),
            Probe::Lambda {
                target,
                name,
                types,
            } => {
                self.member(7, target);
                self.text(name);
                types.iter().for_each(|it| self.text(it));
            }
            Probe::Body {
                site_type,
                name,
                descriptor,
            } => {
                self.bytes.push(8);
                [site_type, name, descriptor]
                    .into_iter()
                    .for_each(|it| self.text(it));
            }
            Probe::Selection {
                name,
                descriptor,
                of_interface,
                is_foreign,
                declarers,
            } => {
                self.bytes
                    .extend([6, u8::from(*of_interface), u8::from(*is_foreign)]);
                self.text(name);
                self.text(descriptor);
                let list = declarers.iter().flat_map(|declarer| [declarer, &b";"[..]]);
                self.text(
                    &std::iter::once(&b";"[..])
                        .chain(list)
                        .collect::<Vec<_>>()
                        .concat(),
                );
            }
        }
    }

    fn indexed(&mut self, sort: u8, index: u16) {
        self.bytes.push(sort);
        self.int(index.into());
    }

    fn member(&mut self, sort: u8, member: &MemberProbe) {
        self.indexed(sort, member.class);
        self.bytes.push(member.kind);
        let flags = [
            member.needs_interface == Some(true),
            member.needs_interface == Some(false),
            member.may_write_final,
        ];
        self.bytes.extend(flags.map(u8::from));
        self.text(&member.name);
        self.text(&member.descriptor);
    }

    fn paths(&mut self, paths: &[PathBuf]) {
        self.int(paths.len());
        paths
            .iter()
            .for_each(|path| self.text(&mutf8::encode(&path.to_string_lossy())));
    }

    fn ask(&mut self, tag: Tag, loader: usize, class: &[u8]) {
        self.bytes.push(tag as u8);
        self.int(loader);
        self.text(class);
        self.questions += 1;
    }

    fn classes(&mut self, classes: &[(&[u8], &[u8])]) {
        self.int(classes.len());
        for (name, bytes) in classes {
            self.text(name);
            self.int(bytes.len());
            self.bytes.extend_from_slice(bytes);
        }
    }

    fn int(&mut self, value: usize) {
        self.bytes.extend((value as u32).to_be_bytes());
    }

    fn text(&mut self, text: &[u8]) {
        self.int(2 * mutf8::units(text).count());
        self.bytes
            .extend(mutf8::units(text).flat_map(u16::to_be_bytes));
    }
}
