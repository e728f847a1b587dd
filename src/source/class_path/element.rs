//! One place on a class path.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use crate::classfile;
use crate::dialect::Dialect;
use crate::source::{
    Archive, Folder, Memory, Source, SourceError, class_name_at, damaged, limits, read_file,
};

/// A source, with what a class path needs to know about it. It is cheap to clone.
#[derive(Clone)]
pub struct Element {
    content: Content,
    file: Option<PathBuf>,
    pub(super) from_manifest: bool,
}

#[derive(Clone)]
enum Content {
    Archive(Arc<Archive>),
    /// With its paths, sorted.
    Listed(Arc<dyn Source>, Arc<[String]>),
    Unlisted(Arc<dyn Source>),
}

impl Element {
    /// A source whose contents are listed now, so that they can be judged and quickly found.
    pub fn listed(source: Arc<dyn Source>) -> Result<Self, SourceError> {
        let mut paths = source
            .list()
            .map_err(|cause| SourceError::new(source.location(), cause))?;
        paths.sort_unstable();
        paths.dedup();
        Ok(Self::of(Content::Listed(source, paths.into())))
    }

    /// A source that is only asked for the classes that are needed.
    pub fn unlisted(source: Arc<dyn Source>) -> Self {
        Self::of(Content::Unlisted(source))
    }

    fn of(content: Content) -> Self {
        Self {
            content,
            file: None,
            from_manifest: false,
        }
    }

    /// Opens a folder, a class file or an archive. The last is a jar of `dialect`, or without one a plain zip file.
    pub fn open(
        path: &Path,
        dialect: Option<Dialect>,
        list_folder: bool,
    ) -> Result<Self, SourceError> {
        let unreadable = |cause| SourceError::new(path, cause);
        let kind = fs::metadata(path).map_err(unreadable)?.file_type();
        let element = if kind.is_dir() {
            let folder = Arc::new(Folder::new(path));
            if list_folder {
                Self::listed(folder)?
            } else {
                Self::unlisted(folder)
            }
        } else if !kind.is_file() {
            return Err(unreadable(damaged("it is neither a file nor a folder")));
        } else if is_class_file(path) {
            Self::listed(Arc::new(single_class(path).map_err(unreadable)?))?
        } else {
            let archive = Archive::open(path)?;
            Self::from(if let Some(dialect) = dialect {
                archive.into_jar(dialect)?
            } else {
                archive
            })
        };
        Ok(Self {
            file: Some(fs::canonicalize(path).map_err(unreadable)?),
            ..element
        })
    }

    pub fn source(&self) -> &dyn Source {
        match &self.content {
            Content::Archive(archive) => &**archive,
            Content::Listed(source, _) | Content::Unlisted(source) => &**source,
        }
    }

    pub fn location(&self) -> &str {
        self.source().location()
    }

    pub fn archive(&self) -> Option<&Archive> {
        if let Content::Archive(archive) = &self.content {
            Some(archive)
        } else {
            None
        }
    }

    /// Fails if it is an archive that has changed since it was opened. Other files are read whole.
    pub fn confirm_unchanged(&self) -> Result<(), SourceError> {
        self.archive().map_or(Ok(()), Archive::confirm_unchanged)
    }

    /// The canonical path of the folder, archive or class file, unless it is nested or not on disk.
    pub fn file(&self) -> Option<&Path> {
        self.file.as_deref()
    }

    /// Whether it is a single class file, which a JVM's class path could not hold.
    pub fn is_single_class(&self) -> bool {
        self.file().is_some_and(Path::is_file) && self.archive().is_none()
    }

    /// Whether it is here only because another jar's manifest names it.
    pub fn is_from_manifest(&self) -> bool {
        self.from_manifest
    }

    pub(super) fn is_listed(&self) -> bool {
        !matches!(self.content, Content::Unlisted(_))
    }

    /// Whether `path` is among [`Element::paths`].
    pub fn holds(&self, path: &str) -> bool {
        match &self.content {
            Content::Archive(archive) => archive.contains(path),
            Content::Listed(_, paths) => paths
                .binary_search_by(|listed| listed.as_str().cmp(path))
                .is_ok(),
            Content::Unlisted(_) => false,
        }
    }

    /// The CRC-32 of the content at `path`, which an archive can tell without inflating it.
    pub fn checksum(&self, path: &str) -> Option<u32> {
        match self.archive() {
            Some(archive) => archive.checksum(path),
            None => Some(crc32fast::hash(&self.source().read(path).ok()??)),
        }
    }

    /// The paths of its files; none if it is unlisted.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.raw_paths()
            .filter_map(|path| str::from_utf8(path).ok())
    }

    pub(super) fn raw_paths(&self) -> impl Iterator<Item = &[u8]> {
        let listed = if let Content::Listed(_, paths) = &self.content {
            &**paths
        } else {
            &[]
        };
        self.archive()
            .into_iter()
            .flat_map(Archive::raw_paths)
            .chain(listed.iter().map(String::as_bytes))
    }

    /// The internal names of its classes; none if it is unlisted.
    pub fn class_names(&self) -> impl Iterator<Item = &str> {
        self.paths().filter_map(class_name_at)
    }
}

impl From<Archive> for Element {
    fn from(archive: Archive) -> Self {
        Self::of(Content::Archive(Arc::new(archive)))
    }
}

fn is_class_file(path: &Path) -> bool {
    let mut magic = [0; 4];
    match path
        .extension()
        .map(|extension| extension.to_ascii_lowercase())
    {
        Some(extension) if extension == "class" => true,
        Some(extension) if extension == "jar" => false,
        _ => {
            fs::File::open(path)
                .and_then(|mut file| io::Read::read_exact(&mut file, &mut magic))
                .is_ok()
                && u32::from_be_bytes(magic) == classfile::MAGIC
        }
    }
}

/// A class file under the name that its bytes claim or, if they are too damaged to tell, under its file's name.
fn single_class(path: &Path) -> io::Result<Memory> {
    let bytes = read_file(path, limits::ENTRY_SIZE)?;
    if bytes.is_empty() {
        return Err(damaged("it is empty"));
    }
    let name = match classfile::name_of(&bytes) {
        Some(name) => name.to_string(),
        None => path
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy()
            .replace('.', "_"),
    };
    Ok(Memory::new(path.display().to_string()).with_resource(name + ".class", bytes))
}
