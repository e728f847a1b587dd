//! A copy of the working folder, for a system that allows no overlay.
//!
//! The copy of `/a/b` is `STAGE/copy/a/b`, so `..` leads to other copies. No link in it leads to a real file.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{Component, Path, PathBuf};
use std::process::Command;
use std::{env, io};

use walkdir::WalkDir;

use crate::diff::run::RunError;
use crate::oracle::system::{PATH_SEPARATOR, remove_tree, symlink};

/// The most that is copied for each run.
const LARGEST: Size = Size {
    bytes: 1 << 30,
    files: 50_000,
};
/// The most that is copied of a folder which the program is unlikely to need.
const SMALL: Size = Size {
    bytes: 64 << 20,
    files: 4000,
};

#[derive(Clone, Copy, Default)]
struct Size {
    bytes: u64,
    files: u64,
}

impl Size {
    /// Adds a file, and tells whether the sum is still within `limit`.
    fn add(&mut self, bytes: u64, limit: Self) -> bool {
        self.bytes += bytes;
        self.files += 1;
        self.bytes <= limit.bytes && self.files <= limit.files
    }
}

enum Entry {
    Folder,
    File,
    /// With the real path that it leads to.
    Link(PathBuf),
    /// A device, a pipe or a socket, which holds nothing to lose.
    Special,
}

pub(in crate::diff::run) struct FolderCopy {
    folder: PathBuf,
    stage: PathBuf,
    /// By their real paths, so each folder comes before what is in it.
    entries: BTreeMap<PathBuf, Entry>,
    size: Size,
    left_out: Vec<PathBuf>,
}

impl FolderCopy {
    /// Decides what to copy. Both paths are canonical.
    pub(super) fn new(folder: &Path, arguments: &[String], stage: &Path) -> Result<Self, RunError> {
        let mut copy = Self {
            folder: folder.to_owned(),
            stage: stage.to_owned(),
            entries: BTreeMap::new(),
            size: Size::default(),
            left_out: Vec::new(),
        };
        let class_path = env::var("CLASSPATH").ok();
        let words = arguments
            .iter()
            .chain(&class_path)
            .flat_map(|argument| words(argument));
        let mut pending: Vec<_> = words.filter_map(|word| named_by(folder, word)).collect();
        let parent = folder
            .parent()
            .filter(|parent| !stage.starts_with(parent) && is_small(parent));
        pending.push(parent.unwrap_or(folder).to_owned());
        while let Some(path) = pending.pop() {
            copy.add(&path, &mut pending)?;
        }
        copy.left_out
            .retain(|path| !copy.entries.contains_key(path));
        Ok(copy)
    }

    /// Adds `root` and all that is in it. Where its links lead is added to `pending`.
    fn add(&mut self, root: &Path, pending: &mut Vec<PathBuf>) -> Result<(), RunError> {
        let mut paths = vec![root.to_owned()];
        while let Some(path) = paths.pop() {
            let Ok(metadata) = path.symlink_metadata() else {
                continue;
            };
            if path == self.stage || self.entries.contains_key(&path) {
                continue;
            }
            let is_asked_for = path == root || self.folder.starts_with(&path);
            if !is_asked_for && metadata.is_dir() && is_tool_store(&path) && !is_small(&path) {
                self.left_out.push(path);
                continue;
            }
            if !self.size.add(metadata.len(), LARGEST) {
                return Err(RunError::TooLarge(root.to_owned()));
            }
            let entry = if metadata.is_dir() {
                // A folder that cannot be listed is empty in the copy.
                let inside = fs::read_dir(&path).into_iter().flatten().flatten();
                paths.extend(inside.map(|entry| entry.path()));
                Entry::Folder
            } else if metadata.is_symlink() {
                let target = real_path(&path.with_file_name("").join(fs::read_link(&path)?));
                pending.push(target.clone());
                Entry::Link(target)
            } else if metadata.is_file() {
                Entry::File
            } else {
                Entry::Special
            };
            self.entries.insert(path, entry);
        }
        Ok(())
    }

    pub(super) fn left_out(&self) -> &[PathBuf] {
        &self.left_out
    }

    /// Makes a fresh copy, and points the command's folder, `arguments` and environment at it.
    pub(super) fn prepare(&self, command: &mut Command, arguments: &[String]) -> io::Result<()> {
        let top = self.place_of(Path::new(""));
        if top.exists() {
            remove_tree(&top)?;
        }
        for (path, entry) in &self.entries {
            let place = self.place_of(path);
            fs::create_dir_all(place.parent().unwrap_or(&top))?;
            match entry {
                Entry::Folder => fs::create_dir_all(place)?,
                Entry::File => copy_file(path, &place)?,
                Entry::Link(target) => symlink(&self.place_of(target), &place)?,
                Entry::Special => symlink(path, &place)?,
            }
        }

        let mut variables: BTreeMap<_, _> = env::vars_os()
            .map(|(name, value)| (name, Some(value)))
            .collect();
        variables.extend(
            command
                .get_envs()
                .map(|(name, value)| (name.into(), value.map(Into::into))),
        );
        for (name, value) in variables {
            if let Some(value) = value.as_ref().and_then(|value| value.to_str()) {
                command.env(name, self.redirected(value));
            }
        }
        let folder = self.place_of(&self.folder);
        command.args(arguments.iter().map(|argument| self.redirected(argument)));
        command.env("PWD", &folder).current_dir(folder);
        Ok(())
    }

    fn place_of(&self, real: &Path) -> PathBuf {
        let parts = real
            .components()
            .filter(|part| matches!(part, Component::Normal(_)));
        self.stage.join("copy").join(PathBuf::from_iter(parts))
    }

    /// The text, in which each absolute path to something that is copied leads to the copy.
    fn redirected(&self, text: &str) -> OsString {
        let (mut redirected, mut rest) = (OsString::new(), text);
        while !rest.is_empty() {
            // The name of the folder itself may hold a separator.
            let known = self
                .folder
                .to_str()
                .filter(|&folder| rest.starts_with(folder))
                .map_or(0, str::len);
            let end = rest[known..]
                .find(is_separator)
                .map_or(rest.len(), |end| known + end);
            let (word, after) = rest.split_at(end);
            let (separators, after) =
                after.split_at(after.len() - after.trim_start_matches(is_separator).len());
            redirected.push(self.redirected_path(word).unwrap_or_else(|| word.into()));
            redirected.push(separators);
            rest = after;
        }
        redirected
    }

    fn redirected_path(&self, path: &str) -> Option<PathBuf> {
        if !Path::new(path).is_absolute() {
            return None;
        }
        let real = real_path(Path::new(path));
        let is_copied = real
            .ancestors()
            .any(|outer| self.entries.contains_key(outer));
        if is_copied && !real.starts_with(&self.stage) {
            Some(self.place_of(&real))
        } else {
            None
        }
    }
}

/// Whether a character may end a path within an argument, as in `-Dlog=/a/b` or `a.jar:b.jar`.
fn is_separator(character: char) -> bool {
    matches!(character, '=' | ',') || PATH_SEPARATOR.contains(character)
}

/// The parts of an argument that may be paths.
fn words(argument: &str) -> impl Iterator<Item = &str> {
    argument.split(is_separator).chain([argument])
}

/// What a word names, if it exists and is in `folder` or relative to it.
fn named_by(folder: &Path, word: &str) -> Option<PathBuf> {
    let path = Path::new(word.trim_end_matches('*'));
    let real = folder.join(path).canonicalize().ok()?;
    if path.is_relative() || real.starts_with(folder) {
        Some(real)
    } else {
        None
    }
}

/// An absolute path without links or `..`, though its end may not exist yet.
fn real_path(path: &Path) -> PathBuf {
    let mut real = PathBuf::new();
    for part in path.components() {
        if part == Component::ParentDir {
            real.pop();
        } else {
            real.push(part);
            real = real.canonicalize().unwrap_or(real);
        }
    }
    real
}

/// Git's store, or a folder that its tool has tagged as a cache, as Cargo does with `target`.
fn is_tool_store(folder: &Path) -> bool {
    folder.ends_with(".git") || folder.join("CACHEDIR.TAG").is_file()
}

fn is_small(folder: &Path) -> bool {
    let mut size = Size::default();
    let mut files = WalkDir::new(folder)
        .into_iter()
        .flatten()
        .flat_map(|entry| entry.metadata());
    files.all(|file| size.add(file.len(), SMALL))
}

/// A file that has gone, or that the program could not read either, is left out.
fn copy_file(from: &Path, to: &Path) -> io::Result<()> {
    let Ok(original) = File::open(from) else {
        return Ok(());
    };
    fs::copy(from, to)?;
    // Containers redeploy by a file's time.
    File::open(to)?.set_modified(original.metadata()?.modified()?)
}
