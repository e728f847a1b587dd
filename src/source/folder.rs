//! Class files in a tree of folders.

use std::io::{self, ErrorKind};
use std::path::{Component, Path, PathBuf};

use bytes::Bytes;
use hashbrown::HashSet;
use walkdir::{DirEntry, WalkDir};

use super::{Source, limits, read_file};

/// A folder whose subfolders are packages.
#[derive(Clone, Debug)]
pub struct Folder {
    root: PathBuf,
    location: String,
}

impl Folder {
    pub fn new(root: impl Into<PathBuf>) -> Self {
        let root = root.into();
        Self {
            location: root.display().to_string(),
            root,
        }
    }
}

impl Source for Folder {
    fn location(&self) -> &str {
        &self.location
    }

    fn read(&self, path: &str) -> io::Result<Option<Bytes>> {
        // Names come from class files, and must not lead out of the folder.
        if !Path::new(path)
            .components()
            .all(|part| matches!(part, Component::Normal(_)))
        {
            return Ok(None);
        }
        let file = self.root.join(path);
        // Opening a named pipe would wait for ever.
        if !file.is_file() {
            return Ok(None);
        }
        Ok(Some(read_file(&file, limits::ENTRY_SIZE)?.into()))
    }

    fn list(&self) -> io::Result<Vec<String>> {
        let mut paths = Vec::new();
        let mut linked = HashSet::new();
        // Links to one folder from many places could multiply without end, so only the first is followed.
        let is_new = |entry: &DirEntry| {
            let is_link = entry.path_is_symlink() && entry.file_type().is_dir();
            !is_link
                || entry
                    .path()
                    .canonicalize()
                    .is_ok_and(|target| linked.insert(target))
        };
        for entry in WalkDir::new(&self.root)
            .follow_links(true)
            .into_iter()
            .filter_entry(is_new)
        {
            match entry {
                Ok(entry) if entry.file_type().is_file() => {
                    let relative = entry
                        .path()
                        .strip_prefix(&self.root)
                        .unwrap_or(entry.path());
                    paths.push(
                        relative
                            .to_string_lossy()
                            .replace(std::path::MAIN_SEPARATOR, "/"),
                    );
                }
                Ok(_) => {}
                Err(error) if error.depth() > 0 && leads_nowhere_new(&error) => {}
                Err(error) => return Err(error.into()),
            }
        }
        Ok(paths)
    }
}

/// Whether the error is that of a symbolic link that dangles or loops, and so hides no file.
fn leads_nowhere_new(error: &walkdir::Error) -> bool {
    let is_denied = error
        .io_error()
        .is_some_and(|cause| cause.kind() == ErrorKind::PermissionDenied);
    error.loop_ancestor().is_some() || (!is_denied && error.path().is_some_and(Path::is_symlink))
}
