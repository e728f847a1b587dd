//! Archives that hold other archives, packed or unpacked.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use bytes::Bytes;

use super::topology::{Definer, LoaderPlan, Parent, Topology};
use crate::check::frameworks::reading::xml::XmlFile;
use crate::dialect::Dialect;
use crate::error::Error;
use crate::source::{
    Archive, ClassPath, Element, Folder, Manifest, Section, Source, SourceError, limits,
};
use crate::static_host::Delegation;

pub enum Container {
    Packed(Archive),
    Unpacked(PathBuf),
}

impl Container {
    pub fn open(path: &Path) -> Result<Self, SourceError> {
        Ok(if path.is_dir() {
            Self::Unpacked(path.to_owned())
        } else {
            Self::Packed(Archive::open(path)?)
        })
    }

    pub fn location(&self) -> String {
        match self {
            Self::Packed(archive) => archive.location().to_owned(),
            Self::Unpacked(root) => root.display().to_string(),
        }
    }

    pub fn location_of(&self, path: &str) -> String {
        match self {
            Self::Packed(archive) => format!("{}!/{path}", archive.location()),
            Self::Unpacked(root) => root.join(path).display().to_string(),
        }
    }

    pub fn file_name(&self) -> String {
        file_name(&self.location()).to_owned()
    }

    /// Whether there is anything under a folder, given with its final slash.
    pub fn has_folder(&self, folder: &str) -> bool {
        match self {
            Self::Packed(archive) => archive.paths().any(|path| path.starts_with(folder)),
            Self::Unpacked(root) => root.join(folder).is_dir(),
        }
    }

    /// Whether there is a file or a folder at `path`.
    pub fn has(&self, path: &str) -> bool {
        match self {
            Self::Packed(archive) => archive.contains(path) || self.has_folder(&format!("{path}/")),
            Self::Unpacked(root) => root.join(path).exists(),
        }
    }

    pub fn read(&self, path: &str) -> Result<Option<Bytes>, SourceError> {
        let content = match self {
            Self::Packed(archive) => archive.read(path),
            Self::Unpacked(root) => Folder::new(root).read(path),
        };
        content.map_err(|cause| SourceError::new(self.location_of(path), cause))
    }

    pub fn xml(&self, path: &str) -> Result<Option<XmlFile>, Error> {
        self.read(path)?
            .map(|bytes| XmlFile::decode(self.location_of(path), &bytes))
            .transpose()
    }

    /// The main section of its manifest, which is empty if it has none.
    pub fn manifest(&self) -> Result<Section, SourceError> {
        const MANIFEST: &str = "META-INF/MANIFEST.MF";
        let path = match self {
            Self::Packed(archive) => archive.paths().find(|it| it.eq_ignore_ascii_case(MANIFEST)),
            Self::Unpacked(_) => None,
        };
        let text = self.read(path.unwrap_or(MANIFEST))?.unwrap_or_default();
        Ok(Manifest::parse(text, Dialect::NEWEST).main().clone())
    }

    /// The paths of the files and folders directly in `folder`, in the archive's order or else sorted.
    pub fn children(&self, folder: &str) -> Result<Vec<String>, SourceError> {
        match self {
            Self::Packed(archive) => {
                let mut seen = hashbrown::HashSet::new();
                let names = archive
                    .paths()
                    .filter_map(|path| path.strip_prefix(folder)?.split('/').next());
                let names = names.filter(|&name| seen.insert(name));
                Ok(names.map(|name| format!("{folder}{name}")).collect())
            }
            Self::Unpacked(_) if !self.has_folder(folder) => Ok(Vec::new()),
            Self::Unpacked(root) => {
                let path_of =
                    |entry: std::fs::DirEntry| format!("{folder}{}", entry.file_name().display());
                let listing = root
                    .join(folder)
                    .read_dir()
                    .and_then(|it| it.map(|entry| entry.map(path_of)).collect());
                let mut paths: Vec<String> =
                    listing.map_err(|cause| SourceError::new(root.join(folder), cause))?;
                paths.sort_unstable();
                Ok(paths)
            }
        }
    }

    /// The path of every file, sorted.
    pub fn files(&self) -> Result<Vec<String>, SourceError> {
        let paths = match self {
            Self::Packed(archive) => archive.list(),
            Self::Unpacked(root) => Folder::new(root).list(),
        };
        let mut paths = paths.map_err(|cause| SourceError::new(self.location(), cause))?;
        paths.sort_unstable();
        Ok(paths)
    }

    /// Those of [`Container::children`] with this extension, in any case.
    pub fn archives(&self, folder: &str, extension: &str) -> Result<Vec<String>, SourceError> {
        let mut paths = self.children(folder)?;
        paths.retain(|path| has_extension(path, extension));
        Ok(paths)
    }

    /// A folder of it, given with its final slash, as an element of a class path.
    pub fn classes(&self, folder: &str) -> Result<Element, SourceError> {
        match self {
            Self::Packed(archive) => Ok(archive.folder(folder).into()),
            Self::Unpacked(root) if self.has_folder(folder) => {
                Element::open(&root.join(folder.trim_end_matches('/')), None, true)
            }
            Self::Unpacked(root) => Ok(Element::unlisted(Arc::new(Folder::new(root.join(folder))))),
        }
    }
}

pub fn has_extension(path: impl AsRef<Path>, extension: &str) -> bool {
    path.as_ref()
        .extension()
        .is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

/// The last part of a location.
pub fn file_name(location: &str) -> &str {
    Path::new(location)
        .file_name()
        .and_then(|name| name.to_str())
        .unwrap_or(location)
}

/// Adds the loaders of containers to a topology.
pub struct Unpacker<'a> {
    pub topology: &'a mut Topology,
    pub dialect: Dialect,
    /// What nested archives may still take.
    allowance: usize,
}

impl<'a> Unpacker<'a> {
    pub fn new(topology: &'a mut Topology, dialect: Dialect) -> Self {
        Self {
            topology,
            dialect,
            allowance: limits::NESTED_ARCHIVES_SIZE,
        }
    }

    /// The archive at `path`, or the folder that it was unpacked to.
    pub fn nested(&mut self, container: &Container, path: &str) -> Result<Container, SourceError> {
        Ok(match container {
            Container::Packed(archive) if !archive.contains(path) && container.has(path) => {
                Container::Packed(archive.folder(&format!("{path}/")))
            }
            Container::Packed(archive) => {
                Container::Packed(archive.nested(path, &mut self.allowance)?)
            }
            Container::Unpacked(root) => Container::open(&root.join(path))?,
        })
    }

    pub fn jar(&self, jar: Container) -> Result<Element, SourceError> {
        match jar {
            Container::Packed(archive) => Ok(archive.into_jar(self.dialect)?.into()),
            Container::Unpacked(folder) => Element::open(&folder, None, true),
        }
    }

    pub fn jars(
        &mut self,
        container: &Container,
        paths: &[String],
    ) -> Result<Vec<Element>, SourceError> {
        let open = |path: &String| self.nested(container, path).and_then(|jar| self.jar(jar));
        paths.iter().map(open).collect()
    }

    /// Adds a loader, with a number after its name if that is taken, and gives its position.
    pub fn add_loader(
        &mut self,
        name: &str,
        parent: usize,
        delegation: Delegation,
        elements: Vec<Element>,
    ) -> usize {
        let mut unique = name.to_owned();
        for number in 2.. {
            if self.topology.position(&unique).is_none() {
                break;
            }
            unique = format!("{name}#{number}");
        }
        self.topology.add(LoaderPlan {
            name: unique.into(),
            parent: Parent::Loader(parent),
            delegation,
            class_path: Arc::new(ClassPath::new(elements)),
            definer: Definer::Jdk,
            imports: vec![],
        })
    }
}
