//! Both directions of the protocol that `javasrc/oracle/Worker.java` speaks.

use std::io::{self, Read};
use std::path::PathBuf;

use super::{Extent, Observation, Request, Thrown};
use crate::outcome::{Name, Phase, mutf8};

/// The first word from a worker.
pub(super) const READY: u32 = 0xCAFE_BABE;

#[derive(Clone, Copy)]
enum Tag {
    SetLibrary = 1,
    NewScene,
    AddLoader,
    Define,
    Load,
    Link,
    Run,
}

/// A loader for the JVM to make. Loaders are numbered from 0 in each scene.
#[derive(Default)]
pub struct LoaderSpec<'a> {
    pub name: &'a str,
    /// An earlier loader, or `None` for the platform loader.
    pub parent: Option<usize>,
    pub child_first: bool,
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
        Self { bytes: vec![Tag::NewScene as u8], questions: 0 }
    }

    /// A prelude that gives the class path of later scenes: `classes` first, then jars and folders.
    pub fn library(classes: &[(&[u8], &[u8])], paths: &[PathBuf]) -> Self {
        let mut script = Self { bytes: vec![Tag::SetLibrary as u8], questions: 0 };
        script.classes(classes);
        script.int(paths.len());
        for path in paths {
            script.text(&mutf8::encode(&path.to_string_lossy()));
        }
        script
    }

    pub fn add_loader(&mut self, loader: &LoaderSpec<'_>) {
        self.bytes.push(Tag::AddLoader as u8);
        self.text(&mutf8::encode(loader.name));
        self.int(loader.parent.unwrap_or(usize::MAX));
        self.bytes.extend([loader.child_first, loader.reads_library].map(u8::from));
        self.int(loader.imports.len());
        for &(package, from) in &loader.imports {
            self.text(package);
            self.int(from);
        }
        self.classes(&loader.classes);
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
        self.bytes.extend(mutf8::units(text).flat_map(u16::to_be_bytes));
    }
}

/// Reads the answer to one question.
pub(super) fn read_observation(input: &mut impl Read) -> io::Result<Observation> {
    let mut observation = Observation::default();
    match read_int(input)? {
        0 => {}
        1 => observation.thrown.push(read_thrown(input, Phase::Load)?),
        2 => {
            observation.thrown.push(read_thrown(input, Phase::Link)?);
            observation.extent = Extent::Sample;
        }
        3 => observation.thrown.push(read_thrown(input, Phase::Init)?),
        4 => observation.returned = Some(read_string(input)?),
        _ => return Err(io::ErrorKind::InvalidData.into()),
    }
    for _ in 0..read_int(input)? {
        let loader = read_int(input)? as usize;
        observation.requests.push(Request { loader, class: Name::from(mutf8::encode_units(read_text(input)?)) });
    }
    Ok(observation)
}

fn read_thrown(input: &mut impl Read, phase: Phase) -> io::Result<Thrown> {
    Ok(Thrown { phase, error: read_string(input)?, message: read_string(input)?, rule: None })
}

fn read_string(input: &mut impl Read) -> io::Result<String> {
    Ok(String::from_utf16_lossy(&read_text(input)?))
}

pub(super) fn read_int(input: &mut impl Read) -> io::Result<u32> {
    let mut bytes = [0; 4];
    input.read_exact(&mut bytes)?;
    Ok(u32::from_be_bytes(bytes))
}

fn read_text(input: &mut impl Read) -> io::Result<Vec<u16>> {
    let mut bytes = vec![0; read_int(input)? as usize];
    input.read_exact(&mut bytes)?;
    Ok(bytes.as_chunks().0.iter().copied().map(u16::from_be_bytes).collect())
}
