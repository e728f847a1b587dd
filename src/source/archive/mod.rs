//! Jars, and the other archives that are zip files: jmods, WARs and EARs.

mod directory;
mod manifest;
mod signing;

use std::hash::BuildHasher;
use std::io;
use std::path::Path;
use std::sync::Arc;

use bytes::Bytes;
use directory::{Directory, Entry};
use hashbrown::{HashTable, hash_table};
pub use manifest::{Manifest, Section};
pub use signing::Signatures;

use super::mapping::Mapping;
use super::{Source, SourceError, damaged, limits, too_large};
use crate::dialect::Dialect;

const MANIFEST: &str = "META-INF/MANIFEST.MF";
const VERSIONS: &str = "META-INF/versions/";
const JMOD_MAGIC: &[u8] = b"JM\x01\x00";

/// The files of an archive, by path.
pub struct Archive {
    location: String,
    directory: Arc<Directory>,
    /// In the order of the zip directory, one for each path.
    entries: Vec<Entry>,
    /// Indices into `entries`.
    table: HashTable<u32>,
    manifest: Option<Arc<Manifest>>,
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
        let open = || {
            let mapping = Mapping::of(path)?;
            Self::read_directory(
                path.display().to_string(),
                mapping.bytes(),
                Some(mapping),
                1,
            )
        };
        open().map_err(|cause| SourceError::new(path, cause))
    }

    /// As [`Archive::open`], for an archive that is in memory.
    pub fn from_bytes(location: &str, bytes: Bytes) -> Result<Self, SourceError> {
        Self::read_directory(location.to_owned(), bytes, None, 1)
            .map_err(|cause| SourceError::new(location, cause))
    }

    fn read_directory(
        location: String,
        bytes: Bytes,
        mapping: Option<Mapping>,
        depth: usize,
    ) -> io::Result<Self> {
        let is_jmod = bytes.starts_with(JMOD_MAGIC);
        let directory = Arc::new(Directory::locate(bytes, mapping)?);
        let entries = directory.entries()?;
        let mut archive = Self {
            location,
            directory,
            entries: vec![],
            table: HashTable::new(),
            manifest: None,
            depth,
        };
        archive.add(entries);
        Ok(if is_jmod {
            Self {
                location: archive.location.clone(),
                ..archive.folder("classes/")
            }
        } else {
            archive
        })
    }

    /// Adds the files among `entries`. Each takes the place of any earlier one of its path, as on the JVM.
    fn add(&mut self, entries: Vec<Entry>) {
        let Self {
            directory,
            entries: known,
            table,
            ..
        } = self;
        let path = |known: &[Entry], index: u32| directory.name(&known[index as usize]);
        known.reserve(entries.len());
        table.reserve(entries.len(), |&index| hash_path(path(known, index)));
        for entry in entries {
            let name = directory.name(&entry);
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

    /// This archive as a Java class loader of `dialect` sees it: with its manifest, and with the entries that a
    /// multi-release jar has for that release.
    pub fn into_jar(mut self, dialect: Dialect) -> Result<Self, SourceError> {
        match self.apply_manifest(dialect) {
            Ok(()) => Ok(self),
            Err(cause) => Err(SourceError {
                location: self.location,
                cause,
            }),
        }
    }

    fn apply_manifest(&mut self, dialect: Dialect) -> io::Result<()> {
        let named = || {
            self.entries
                .iter()
                .map(|entry| (self.directory.name(entry), entry))
        };
        if dialect.refuses_malformed_entry_names()
            && let Some((name, _)) =
                named().find(|(name, _)| !name.is_ascii() && str::from_utf8(name).is_err())
        {
            return Err(damaged(format!(
                "the JVM refuses it, since the name {} is not UTF-8",
                name.escape_ascii()
            )));
        }
        let Some((_, entry)) =
            named().rfind(|(name, _)| name.eq_ignore_ascii_case(MANIFEST.as_bytes()))
        else {
            return Ok(());
        };
        let text = self.directory.read(entry, limits::ENTRY_SIZE);
        let manifest =
            Manifest::parse(text.map_err(|cause| damaged(format!("{MANIFEST}: {cause}")))?);
        let is_versioned =
            || dialect.reads_multi_release_jars() && manifest.mentions("Multi-Release: true");
        if let Some(fault) = manifest.fault()
            && (manifest.mentions("Class-Path: ") || fault.in_main_section && is_versioned())
        {
            return Err(damaged(format!("the JVM refuses it, since {fault}")));
        }
        if manifest.main().flag("Multi-Release") == Some(true) && is_versioned() {
            self.add_versions(
                if dialect.reads_version_8_of_jars() {
                    8
                } else {
                    9
                }..=dialect.release(),
            );
        }
        self.manifest = Some(Arc::new(manifest));
        Ok(())
    }

    fn add_versions(&mut self, releases: std::ops::RangeInclusive<u16>) {
        let versioned = self.entries_under(VERSIONS);
        for release in releases {
            let prefix = format!("{release}/");
            let entries = versioned
                .iter()
                .filter_map(|&entry| self.within(&prefix, entry));
            self.add(
                entries
                    .filter(|entry| !self.directory.name(entry).starts_with(b"META-INF/"))
                    .collect(),
            );
        }
    }

    fn within(&self, prefix: &str, entry: Entry) -> Option<Entry> {
        self.directory
            .name(&entry)
            .starts_with(prefix.as_bytes())
            .then(|| entry.without_prefix(prefix.len()))
    }

    fn entries_under(&self, prefix: &str) -> Vec<Entry> {
        self.entries
            .iter()
            .filter_map(|&entry| self.within(prefix, entry))
            .collect()
    }

    /// What is under `prefix`, such as `WEB-INF/classes/`, as an archive of its own.
    pub fn folder(&self, prefix: &str) -> Self {
        let mut folder = Self {
            location: format!("{}!/{}", self.location, prefix.trim_end_matches('/')),
            directory: self.directory.clone(),
            entries: vec![],
            table: HashTable::new(),
            manifest: None,
            depth: self.depth,
        };
        folder.add(self.entries_under(prefix));
        folder
    }

    /// The archive at `path` within this one. Inflating it is charged to `allowance`, which starts at
    /// [`limits::NESTED_ARCHIVES_SIZE`].
    pub fn nested(&self, path: &str, allowance: &mut usize) -> Result<Self, SourceError> {
        let location = format!("{}!/{path}", self.location);
        let mut open = || {
            if self.depth >= limits::ARCHIVE_DEPTH {
                return Err(damaged(format!(
                    "it is past the limit of {} nested archives",
                    limits::ARCHIVE_DEPTH
                )));
            }
            let entry = self.entry(path).ok_or(io::ErrorKind::NotFound)?;
            let left = usize::try_from(entry.inflated_size())
                .ok()
                .and_then(|size| allowance.checked_sub(size));
            *allowance = left.ok_or_else(|| too_large(limits::NESTED_ARCHIVES_SIZE))?;
            let bytes = self.directory.read(entry, usize::MAX)?;
            Self::read_directory(
                location.clone(),
                bytes,
                self.directory.mapping().cloned(),
                self.depth + 1,
            )
        };
        open().map_err(|cause| SourceError::new(&location, cause))
    }

    /// The manifest, once [`Archive::into_jar`] has read it.
    pub fn manifest(&self) -> Option<&Manifest> {
        self.manifest.as_deref()
    }

    /// The path of each file, in the archive's order.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.raw_paths()
            .filter_map(|path| str::from_utf8(path).ok())
    }

    pub(super) fn raw_paths(&self) -> impl Iterator<Item = &[u8]> {
        self.entries.iter().map(|entry| self.directory.name(entry))
    }

    pub fn contains(&self, path: &str) -> bool {
        self.entry(path).is_some()
    }

    /// The checksum that the archive declares for the content at `path`.
    pub fn checksum(&self, path: &str) -> Option<u32> {
        Some(self.entry(path)?.checksum)
    }

    /// The name under which the content at `path` is stored, which differs in a multi-release jar or a folder.
    pub fn stored_path(&self, path: &str) -> Option<&str> {
        str::from_utf8(self.directory.stored_name(self.entry(path)?)).ok()
    }

    /// Gives back the memory that reading entries has taken so far.
    pub fn release(&self) {
        self.directory.release();
    }

    fn entry(&self, path: &str) -> Option<&Entry> {
        let entry = |&index: &u32| &self.entries[index as usize];
        let is_it = |index: &u32| self.directory.name(entry(index)) == path.as_bytes();
        self.table
            .find(hash_path(path.as_bytes()), is_it)
            .map(entry)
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
        // A loader reads the manifest to define a class's package.
        if let Some(fault) = self.manifest().and_then(Manifest::fault)
            && path.contains('/')
            && path.ends_with(".class")
        {
            return Err(damaged(fault.to_string()));
        }
        self.directory.read(entry, limits::ENTRY_SIZE).map(Some)
    }

    fn list(&self) -> io::Result<Vec<String>> {
        Ok(self.paths().map(str::to_owned).collect())
    }
}
