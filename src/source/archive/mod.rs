//! Jars, and the other archives that are zip files: jmods, WARs and EARs.
//!
//! No zip library takes and refuses the same files as the JVM, so the format is read here.

mod directory;
mod end;
mod jar;
mod manifest;
mod records;
mod refusal;
mod signature_block;
mod signing;
mod storage;

use std::hash::BuildHasher;
use std::io;
use std::path::Path;
use std::sync::Arc;

use bytes::Bytes;
use directory::{Directory, Entry, Reading};
use hashbrown::{HashTable, hash_table};
pub use manifest::{Manifest, Seals, Section};
pub(super) use refusal::refused;
pub use signing::Signatures;
use storage::Storage;

use super::file::InputFile;
use super::{Source, SourceError, damaged, limits, too_large};
use crate::dialect::Dialect;

const JMOD_MAGIC: &[u8; 4] = b"JM\x01\x00";
/// What each nested archive is charged besides its bytes, so that their number has a limit too.
const NESTING_CHARGE: u64 = 64 << 10;

/// The files of an archive, by path.
pub struct Archive {
    location: String,
    directory: Arc<Directory>,
    /// In the order of the zip directory, one for each path.
    entries: Vec<Entry>,
    /// Indices into `entries`.
    table: HashTable<u32>,
    /// Of the class loader that reads it, once it is a jar.
    dialect: Option<Dialect>,
    manifest: Option<Arc<Manifest>>,
    /// The same, unless the manifest's data goes on past its declared size.
    package_manifest: Option<Arc<Manifest>>,
    /// How many archives enclose the entries.
    depth: usize,
}

pub(super) fn hash_path(path: &[u8]) -> u64 {
    foldhash::fast::FixedState::default().hash_one(path)
}

impl Archive {
    /// Opens an archive as the VM opens those of the boot loader, for which manifests mean nothing. Of a jmod, it
    /// shows the classes.
    pub fn open(path: &Path) -> Result<Self, SourceError> {
        let file = InputFile::open(path).map_err(|cause| SourceError::new(path, cause))?;
        let storage = Storage::File(file.clone(), 0..file.length());
        Self::index(path.display().to_string(), storage, 1).or_else(|cause| {
            file.confirm_unchanged()?;
            Err(SourceError::new(path, cause))
        })
    }

    /// As [`Archive::open`], for an archive that is in memory.
    pub fn from_bytes(location: &str, bytes: Bytes) -> Result<Self, SourceError> {
        Self::index(location.to_owned(), Storage::Memory(bytes, None), 1)
            .map_err(|cause| SourceError::new(location, cause))
    }

    fn index(location: String, storage: Storage, depth: usize) -> io::Result<Self> {
        let is_jmod = storage.has_at(0, JMOD_MAGIC)?;
        let (directory, entries) = Directory::read(storage)?;
        let mut archive = Self::empty(location, Arc::new(directory), depth);
        archive.add(entries);
        if is_jmod {
            return Ok(Self {
                location: archive.location.clone(),
                ..archive.folder("classes/")
            });
        }
        Ok(archive)
    }

    fn empty(location: String, directory: Arc<Directory>, depth: usize) -> Self {
        Self {
            location,
            directory,
            entries: Vec::new(),
            table: HashTable::new(),
            dialect: None,
            manifest: None,
            package_manifest: None,
            depth,
        }
    }

    /// Adds the files among `entries`. Each takes the place of any earlier one of its path, as on the JVM.
    fn add(&mut self, entries: Vec<Entry>) {
        let Self {
            directory,
            entries: known,
            table,
            ..
        } = self;
        let path = |known: &[Entry], index: u32| directory.name(known[index as usize]);
        known.reserve(entries.len());
        table.reserve(entries.len(), |&index| hash_path(path(known, index)));
        for entry in entries {
            let name = directory.name(entry);
            if name.last().is_none_or(|&last| last == b'/') {
                continue;
            }
            let slot = table.entry(
                hash_path(name),
                |&index| path(known, index) == name,
                |&index| hash_path(path(known, index)),
            );
            match slot {
                hash_table::Entry::Occupied(slot) => known[*slot.get() as usize] = entry,
                hash_table::Entry::Vacant(slot) => {
                    slot.insert(known.len() as u32);
                    known.push(entry);
                }
            }
        }
    }

    /// Those of `entries` whose paths start with `prefix`, named without it.
    fn under(&self, prefix: &str, entries: &[Entry]) -> Vec<Entry> {
        entries
            .iter()
            .filter(|&&entry| self.directory.name(entry).starts_with(prefix.as_bytes()))
            .map(|entry| entry.without_prefix(prefix.len()))
            .collect()
    }

    /// What is under `prefix`, such as `WEB-INF/classes/`, as an archive of its own.
    pub fn folder(&self, prefix: &str) -> Self {
        let location = format!("{}!/{}", self.location, prefix.trim_end_matches('/'));
        let mut folder = Self::empty(location, self.directory.clone(), self.depth);
        folder.add(self.under(prefix, &self.entries));
        folder
    }

    /// The archive at `path` within this one. The memory that it takes is charged to `allowance`, which starts at
    /// [`limits::NESTED_ARCHIVES_SIZE`].
    pub fn nested(&self, path: &str, allowance: &mut usize) -> Result<Self, SourceError> {
        let location = format!("{}!/{path}", self.location);
        self.open_nested(location.clone(), path, allowance)
            .or_else(|cause| {
                self.confirm_unchanged()?;
                Err(SourceError { location, cause })
            })
    }

    fn open_nested(&self, location: String, path: &str, allowance: &mut usize) -> io::Result<Self> {
        if self.depth >= limits::ARCHIVE_DEPTH {
            return Err(damaged(format!(
                "it is past the limit of {} nested archives",
                limits::ARCHIVE_DEPTH
            )));
        }
        let mut charge = |size: u64| {
            let left = (*allowance as u64).checked_sub(size);
            *allowance = left.ok_or_else(|| too_large(limits::NESTED_ARCHIVES_SIZE))? as usize;
            io::Result::Ok(())
        };
        let header = self
            .directory
            .header(self.entry(path).ok_or(io::ErrorKind::NotFound)?);
        let storage = if header.method() == records::STORED {
            self.directory.stored_part(header)?
        } else {
            charge(header.expected_size())?;
            let reading = Reading {
                limit: limits::NESTED_ARCHIVES_SIZE,
                ..self.reading()
            };
            let file = self.directory.storage().file().cloned();
            Storage::Memory(self.directory.content(header, reading)?, file)
        };
        let nested = Self::index(location, storage, self.depth + 1)?;
        charge(NESTING_CHARGE + nested.directory.end().directory_size)?;
        Ok(nested)
    }

    /// The manifest, once [`Archive::into_jar`] has read it.
    pub fn manifest(&self) -> Option<&Manifest> {
        self.manifest.as_deref()
    }

    /// The manifest by which a loader defines packages.
    pub fn package_manifest(&self) -> Option<&Manifest> {
        self.package_manifest.as_deref()
    }

    /// The path of each file, in the archive's order.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.raw_paths()
            .filter_map(|path| str::from_utf8(path).ok())
    }

    pub(super) fn raw_paths(&self) -> impl Iterator<Item = &[u8]> {
        self.entries.iter().map(|&entry| self.directory.name(entry))
    }

    /// How many entries the zip directory has, folders and duplicates included.
    #[cfg(feature = "harness")]
    pub fn header_count(&self) -> usize {
        self.directory.headers().count()
    }

    pub fn contains(&self, path: &str) -> bool {
        self.entry(path).is_some()
    }

    /// The checksum that the archive declares for the content at `path`.
    pub fn checksum(&self, path: &str) -> Option<u32> {
        Some(self.directory.header(self.entry(path)?).checksum())
    }

    /// The name under which the content at `path` is stored, which differs in a multi-release jar or a folder.
    pub fn stored_path(&self, path: &str) -> Option<&str> {
        str::from_utf8(self.directory.header(self.entry(path)?).name()).ok()
    }

    /// Fails if its file has changed since it was opened, so that what was read of it cannot be trusted.
    pub fn confirm_unchanged(&self) -> Result<(), SourceError> {
        match self.directory.storage().file() {
            Some(file) => file.confirm_unchanged(),
            None => Ok(()),
        }
    }

    fn entry(&self, path: impl AsRef<[u8]>) -> Option<Entry> {
        let path = path.as_ref();
        let entry = |&index: &u32| self.entries[index as usize];
        let is_it = |index: &u32| self.directory.name(entry(index)) == path;
        self.table.find(hash_path(path), is_it).map(entry)
    }

    /// How a class loader reads an entry.
    fn reading(&self) -> Reading {
        Reading {
            limit: limits::ENTRY_SIZE,
            to_the_end: false,
            in_portions_of_the_content: self
                .dialect
                .is_some_and(Dialect::inflates_in_portions_of_the_content),
            is_native: self
                .dialect
                .is_some_and(|dialect| !dialect.reads_zip_files_in_java()),
        }
    }

    fn content(&self, entry: Entry, reading: Reading) -> io::Result<Bytes> {
        let header = self.directory.header(entry);
        // To the native reader a comment is a C string.
        let comment = match memchr::memchr(0, header.comment()) {
            Some(end) if reading.is_native => &header.comment()[..end],
            _ => header.comment(),
        };
        if self.dialect.is_some() && !refusal::is_utf8(comment) {
            return Err(damaged("its comment in the zip directory is not UTF-8"));
        }
        self.directory.content(header, reading)
    }
}

impl Source for Archive {
    fn location(&self) -> &str {
        &self.location
    }

    fn read(&self, path: &str) -> io::Result<Option<Bytes>> {
        let Some(entry) = self.entry(path) else {
            return Ok(None);
        };
        if let Some(fault) = self.package_manifest().and_then(Manifest::fault)
            && self.needs_manifest(path)
        {
            return Err(damaged(fault.to_string()));
        }
        self.content(entry, self.reading()).map(Some)
    }

    fn list(&self) -> io::Result<Vec<String>> {
        Ok(self.paths().map(str::to_owned).collect())
    }
}
