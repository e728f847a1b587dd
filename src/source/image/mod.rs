//! The JDK's run-time image, `lib/modules`.
//!
//! The file is a header, a perfect hash table over full names such as `/java.base/java/lang/Object.class`, the
//! attributes of each resource, a table of strings, and then the contents. Numbers are in the machine's own order.

mod compression;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bytes::Bytes;
use smallvec::SmallVec;

use super::file::InputFile;
use super::{SourceError, damaged};

const MAGIC: u32 = 0xCAFE_DADA;
const HEADER_SIZE: usize = 28;
const HASH_PRIME: u32 = 0x0100_0193;

/// An open image. Opening reads all but the contents.
#[derive(Debug)]
pub struct Image {
    path: PathBuf,
    file: Arc<InputFile>,
    /// All that comes before the contents.
    index: Vec<u8>,
    table_length: usize,
    attributes_start: usize,
    strings_start: usize,
}

/// One resource of an image.
#[derive(Clone, Copy)]
pub struct Resource<'a> {
    image: &'a Image,
    module: usize,
    folder: usize,
    stem: usize,
    extension: usize,
    offset: usize,
    /// 0 if it is stored as it is.
    compressed_size: usize,
    size: usize,
}

fn word(bytes: &[u8], position: usize) -> Option<u32> {
    Some(u32::from_ne_bytes(*bytes.get(position..)?.first_chunk()?))
}

fn hash(name: &[&[u8]], seed: u32) -> usize {
    let mix = |hash: u32, &byte: &u8| hash.wrapping_mul(HASH_PRIME) ^ u32::from(byte);
    (name
        .iter()
        .fold(seed, |hash, part| part.iter().fold(hash, mix))
        & 0x7FFF_FFFF) as usize
}

impl Image {
    pub fn open(path: &Path) -> io::Result<Self> {
        let file = InputFile::open(path)?;
        let header = file.read(0, file.length().min(HEADER_SIZE as u64) as usize)?;
        if word(&header, 0) != Some(MAGIC)
            || word(&header, 4).is_none_or(|version| version >> 16 != 1)
        {
            return Err(damaged("it is not a JDK image"));
        }
        let [table_length, attributes_size, strings_size] =
            [16, 20, 24].map(|position| word(&header, position).unwrap_or(0) as usize);
        let attributes_start = HEADER_SIZE + 8 * table_length;
        let strings_start = attributes_start + attributes_size;
        let contents_start = strings_start + strings_size;
        if table_length == 0 || contents_start as u64 > file.length() {
            return Err(damaged("it is cut off"));
        }
        Ok(Self {
            path: path.to_owned(),
            index: file.read(0, contents_start)?,
            file,
            table_length,
            attributes_start,
            strings_start,
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Fails if the file has changed since it was opened, so that what was read of it cannot be trusted.
    pub fn confirm_unchanged(&self) -> Result<(), SourceError> {
        self.file.confirm_unchanged()
    }

    /// The resource at `path`, such as `java/lang/uniName.dat`, in `module`.
    pub fn resource(&self, module: &str, path: &str) -> Option<Resource<'_>> {
        self.find(&[b"/", module.as_bytes(), b"/", path.as_bytes()])
    }

    /// The class file for an internal name, such as `java/lang/Object`, in `module`.
    pub fn class(&self, module: &str, name: &[u8]) -> Option<Resource<'_>> {
        self.find(&[b"/", module.as_bytes(), b"/", name, b".class"])
    }

    /// The module that holds a package, given with slashes or with dots.
    pub fn module_of(&self, package: &[u8]) -> Option<&str> {
        let dotted: Vec<u8> = package
            .iter()
            .map(|&byte| if byte == b'/' { b'.' } else { byte })
            .collect();
        // The rows are a flag for modules that only have subpackages, and a module's name.
        let rows = self.find(&[b"/packages/", &dotted])?.stored().ok()?;
        let (rows, _) = rows.as_chunks::<8>();
        let row = rows.iter().find(|&row| word(row, 0) == Some(0))?;
        str::from_utf8(self.string(word(row, 4)? as usize)).ok()
    }

    /// The names of the modules, sorted.
    pub fn modules(&self) -> Vec<&str> {
        let folders = self
            .find(&[b"/modules"])
            .into_iter()
            .flat_map(Resource::children);
        let mut names: Vec<&str> = folders
            .filter_map(|folder| str::from_utf8(self.string(folder.stem)).ok())
            .collect();
        names.sort_unstable();
        names
    }

    /// Every resource of one module, in no particular order.
    pub fn resources_of(&self, module: &str) -> impl Iterator<Item = Resource<'_>> {
        let mut pending = Vec::from_iter(self.find(&[b"/modules/", module.as_bytes()]));
        // The bound keeps a damaged image, whose folders could form a cycle, from holding us for ever.
        let nodes = std::iter::from_fn(move || {
            let node = pending.pop()?;
            if node.is_folder() {
                pending.extend(node.children());
            }
            Some(node)
        });
        nodes
            .take(self.table_length)
            .filter(|node| !node.is_folder())
    }

    /// Every resource of every module, in no particular order.
    pub fn resources(&self) -> impl Iterator<Item = Resource<'_>> {
        (0..self.table_length)
            .filter_map(|slot| self.resource_in_slot(slot))
            .filter(|resource| !resource.is_folder())
    }

    /// The resource whose full name is the concatenation of `name`.
    fn find(&self, name: &[&[u8]]) -> Option<Resource<'_>> {
        let redirect = word(
            &self.index,
            HEADER_SIZE + 4 * (hash(name, HASH_PRIME) % self.table_length),
        )? as i32;
        let slot = match redirect {
            0 => return None,
            ..0 => !redirect as usize,
            1.. => hash(name, redirect as u32) % self.table_length,
        };
        let resource = self.resource_in_slot(slot)?;
        let joined = |parts: &[&[u8]]| {
            let mut whole = SmallVec::<u8, 128>::new();
            parts.iter().for_each(|part| whole.extend(*part));
            whole
        };
        (joined(&resource.full_name()) == joined(name)).then_some(resource)
    }

    fn resource_in_slot(&self, slot: usize) -> Option<Resource<'_>> {
        self.resource_at(word(&self.index, HEADER_SIZE + 4 * (self.table_length + slot))? as usize)
    }

    /// Each attribute is a byte with its kind and length, then its value, most significant byte first.
    fn resource_at(&self, position: usize) -> Option<Resource<'_>> {
        let mut rest = self
            .index
            .get(self.attributes_start + position..self.strings_start)?;
        let mut values = [0; 8];
        while let [head @ 8..=u8::MAX, tail @ ..] = rest {
            let value;
            (value, rest) = tail.split_at_checked(usize::from(head & 7) + 1)?;
            if let Some(slot) = values.get_mut(usize::from(head >> 3)) {
                *slot = value
                    .iter()
                    .fold(0, |sum: usize, &byte| sum << 8 | usize::from(byte));
            }
        }
        let [
            _,
            module,
            folder,
            stem,
            extension,
            offset,
            compressed_size,
            size,
        ] = values;
        Some(Resource {
            image: self,
            module,
            folder,
            stem,
            extension,
            offset,
            compressed_size,
            size,
        })
    }

    fn string(&self, position: usize) -> &[u8] {
        let rest = self.index[self.strings_start..]
            .get(position..)
            .unwrap_or_default();
        &rest[..memchr::memchr(0, rest).unwrap_or(0)]
    }
}

impl<'a> Resource<'a> {
    pub fn module(&self) -> &'a str {
        str::from_utf8(self.image.string(self.module)).unwrap_or_default()
    }

    /// Its path within its module.
    pub fn path(&self) -> String {
        String::from_utf8_lossy(&self.full_name()[3..].concat()).into_owned()
    }

    pub fn bytes(self) -> io::Result<Bytes> {
        let stored = self.stored()?;
        if !self.is_compressed() {
            return Ok(stored.into());
        }
        Ok(compression::expand(self.image, &stored)?.into())
    }

    /// Whether jlink compressed it.
    pub fn is_compressed(&self) -> bool {
        self.compressed_size != 0
    }

    fn is_folder(&self) -> bool {
        matches!(self.module(), "" | "modules" | "packages")
    }

    /// A folder's content is the position of each child's attributes.
    fn children(self) -> Vec<Self> {
        let positions = self.stored().unwrap_or_default();
        let child = |position: &[u8; 4]| self.image.resource_at(word(position, 0)? as usize);
        let (positions, _) = positions.as_chunks();
        positions.iter().filter_map(child).collect()
    }

    fn stored(self) -> io::Result<Vec<u8>> {
        let size = if self.is_compressed() {
            self.compressed_size
        } else {
            self.size
        };
        let Image { file, index, .. } = self.image;
        let start = (index.len() as u64).saturating_add(self.offset as u64);
        if start.saturating_add(size as u64) > file.length() {
            return Err(damaged("the JDK image is cut off"));
        }
        file.read(start, size)
    }

    fn full_name(&self) -> [&'a [u8]; 8] {
        let [module, folder, stem, extension] =
            [self.module, self.folder, self.stem, self.extension]
                .map(|position| self.image.string(position));
        let beside =
            |part: &[u8], separator: &'a [u8]| if part.is_empty() { &[] } else { separator };
        let slash = beside(module, b"/");
        [
            slash,
            module,
            slash,
            folder,
            beside(folder, b"/"),
            stem,
            beside(extension, b"."),
            extension,
        ]
    }
}
