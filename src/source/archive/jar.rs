//! What a class loader makes of a zip file: its manifest, and the entries of a multi-release jar.

use std::io;
use std::sync::Arc;

use hashbrown::HashSet;

use super::directory::{Entry, Reading};
use super::refusal::{self, refused};
use super::{Archive, Manifest, signing};
use crate::dialect::Dialect;
use crate::source::{SourceError, damaged};

const MANIFEST: &str = "META-INF/MANIFEST.MF";
const VERSIONS: &str = "META-INF/versions/";
/// The default of `jdk.jar.maxSignatureFileSize`, which holds for manifests too.
const LARGEST_MANIFEST: u64 = 16_000_000;
/// Of a manifest up to this size, `JarFile` reads no more than is declared.
const LARGEST_TRUSTED_SIZE: u64 = 65_535;
/// The release of a multi-release jar's plain entries.
const BASE_RELEASE: u16 = 8;

impl Archive {
    /// This archive as a Java class loader of `dialect` sees it: with its manifest, and with the entries that a
    /// multi-release jar has for that release. It fails if the loader passes over the whole jar.
    pub fn into_jar(self, dialect: Dialect) -> Result<Self, SourceError> {
        let mut jar = self.into_zip_file(dialect)?;
        if let Err(cause) = jar.apply_manifest(dialect) {
            jar.confirm_unchanged()?;
            return Err(SourceError {
                location: jar.location,
                cause,
            });
        }
        Ok(jar)
    }

    /// This archive as the `java.util.zip.ZipFile` of `dialect` sees it, if that opens it.
    pub fn into_zip_file(mut self, dialect: Dialect) -> Result<Self, SourceError> {
        if let Err(cause) = refusal::check(&self.directory, dialect) {
            return Err(SourceError {
                location: self.location,
                cause,
            });
        }
        // One that finds no `A.class` makes do with `A.class/`.
        let mut stand_ins = self.directory.folders_named_as_classes();
        stand_ins.retain(|&entry| self.entry(self.directory.name(entry)).is_none());
        if dialect.takes_first_folder_for_a_file() {
            stand_ins.reverse();
        }
        self.add(stand_ins);
        self.dialect = Some(dialect);
        Ok(self)
    }

    /// Whether two folders have the name of one class file.
    pub(crate) fn has_twin_stand_ins(&self) -> bool {
        let folders = self.directory.folders_named_as_classes();
        let names: HashSet<_> = folders
            .iter()
            .map(|&entry| self.directory.name(entry))
            .collect();
        names.len() < folders.len()
    }

    /// The manifest that the `JarFile` of `dialect` finds.
    pub fn read_manifest(&self, dialect: Dialect) -> io::Result<Option<Manifest>> {
        let Some(entry) = self.manifest_entry(dialect) else {
            return Ok(None);
        };
        let size = self.directory.header(entry).expected_size();
        if size > LARGEST_MANIFEST {
            return Err(refused("its manifest is larger than 16,000,000 bytes"));
        }
        let to_the_end = size > LARGEST_TRUSTED_SIZE || !dialect.reads_zip_files_in_java();
        match self.content(
            entry,
            Reading {
                to_the_end,
                ..self.reading()
            },
        ) {
            Ok(text) => Ok(Some(Manifest::parse(text, dialect))),
            Err(cause) => Err(damaged(format!("{MANIFEST}: {cause}"))),
        }
    }

    /// The names of the entries that are called like the manifest, in any letter case.
    pub(super) fn manifest_names(&self) -> impl Iterator<Item = &[u8]> {
        let names = self.directory.headers().map(|header| header.name());
        names.filter(|name| name.eq_ignore_ascii_case(MANIFEST.as_bytes()))
    }

    /// Whether a loader reads the manifest on its way to the content at `path`: to define a class's package, or
    /// to check a signature.
    pub(super) fn needs_manifest(&self, path: &str) -> bool {
        path.ends_with(".class") && (path.contains('/') || self.has_signature_parts())
    }

    fn manifest_entry(&self, dialect: Dialect) -> Option<Entry> {
        if dialect.takes_last_manifest() {
            self.entry(self.manifest_names().last()?)
        } else {
            self.entry(MANIFEST)
                .or_else(|| self.entry(self.manifest_names().next()?))
        }
    }

    fn apply_manifest(&mut self, dialect: Dialect) -> io::Result<()> {
        let Some(manifest) = self.read_manifest(dialect)? else {
            return Ok(());
        };
        // The JVM parses a manifest at once only if a search of its bytes gives a reason to.
        let release = dialect.jar_release();
        let may_be_versioned = release.is_some() && manifest.mentions("Multi-Release: true");
        let may_extend = self.follows_manifest(dialect) && manifest.mentions_class_path();
        // So does reading the index of a jar that looks signed.
        let checks_index = !self.follows_manifest(dialect) && self.has_signature_parts();
        if let Some(fault) = manifest.fault()
            && (may_extend || checks_index || may_be_versioned && fault.in_main_section)
        {
            return Err(refused(fault));
        }
        if let Some(release) = release
            && may_be_versioned
            && manifest.main().flag("Multi-Release") == Some(true)
        {
            self.add_versions(release, dialect);
        }
        let manifest = Arc::new(manifest);
        self.package_manifest = match self.manifest_past_its_size(&manifest, dialect) {
            Some(whole) if !may_extend && !self.has_signature_parts() => Some(Arc::new(whole)),
            _ => Some(manifest.clone()),
        };
        self.manifest = Some(manifest);
        Ok(())
    }

    /// A loader that has not parsed the manifest by the time it defines a package reads all of its data, whatever
    /// size is declared. This gives what it then finds, if that is not `declared`.
    fn manifest_past_its_size(&self, declared: &Manifest, dialect: Dialect) -> Option<Manifest> {
        let header = self.directory.header(self.manifest_entry(dialect)?);
        let first_bytes = |wanted| self.directory.first_bytes(header, wanted, self.reading());
        let size = declared.text().len();
        if first_bytes(size as u64 + 1).is_ok_and(|text| text.len() == size) {
            return None;
        }
        Some(match first_bytes(LARGEST_MANIFEST) {
            Ok(text) => Manifest::parse(text, dialect),
            Err(_) => Manifest::damaged(dialect),
        })
    }

    fn has_signature_parts(&self) -> bool {
        self.paths().any(signing::is_signature_part)
    }

    /// Whether its manifest's `Class-Path` counts, and not an index in its place.
    pub(in crate::source) fn follows_manifest(&self, dialect: Dialect) -> bool {
        !(dialect.follows_jar_index() && self.contains(Self::INDEX))
    }

    pub(in crate::source) const INDEX: &str = "META-INF/INDEX.LIST";

    fn add_versions(&mut self, newest: u16, dialect: Dialect) {
        if newest <= BASE_RELEASE {
            return;
        }
        let oldest = BASE_RELEASE + u16::from(!dialect.reads_version_8_of_jars());
        let versioned = self.under(VERSIONS, &self.entries);
        for release in oldest..=newest {
            let mut entries = self.under(&format!("{release}/"), &versioned);
            entries.retain(|&entry| !self.directory.name(entry).starts_with(b"META-INF/"));
            self.add(entries);
        }
    }
}
