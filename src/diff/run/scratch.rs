//! A copy of the working folder, so that every run of a program finds the same files and none changes the user's.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

/// An entry of the working folder that is larger than this is shared by all runs, through a symbolic link.
const LARGEST_COPY: Size = Size {
    bytes: 64 << 20,
    files: 4000,
};
/// How many entries of that size are copied in all.
const COPIES: u64 = 4;

#[derive(Clone, Copy, Default)]
struct Size {
    bytes: u64,
    files: u64,
}

pub(super) struct Scratch {
    /// The same path for every run, since programs print it.
    folder: PathBuf,
    copied: Vec<PathBuf>,
    shared: Vec<PathBuf>,
}

impl Scratch {
    /// A place under `root` for copies of `original`. Its ancestors are mirrored by links, so `..` still works.
    pub(super) fn new(original: &Path, root: &Path) -> io::Result<Self> {
        let original = original.canonicalize()?;
        let mirrored = |path: &Path| {
            root.join("root")
                .join(path.strip_prefix("/").unwrap_or(path))
        };
        let folder = mirrored(&original);
        fs::create_dir_all(&folder)?;
        for inner in original.ancestors() {
            // A folder that cannot be listed can still be passed through.
            for sibling in inner
                .parent()
                .and_then(|outer| entries(outer).ok())
                .unwrap_or_default()
            {
                if sibling != inner {
                    symlink(&sibling, mirrored(&sibling))?;
                }
            }
        }

        let (mut copied, mut shared, mut total) = (Vec::new(), Vec::new(), Size::default());
        for entry in entries(&original)? {
            let has_room = total.bytes < COPIES * LARGEST_COPY.bytes
                && total.files < COPIES * LARGEST_COPY.files;
            match (has_room && !root.starts_with(&entry))
                .then(|| size_if_small(&entry))
                .flatten()
            {
                Some(size) => {
                    total = Size {
                        bytes: total.bytes + size.bytes,
                        files: total.files + size.files,
                    };
                    copied.push(entry);
                }
                None => shared.push(entry),
            }
        }
        Ok(Self {
            folder,
            copied,
            shared,
        })
    }

    /// Makes a fresh copy.
    pub(super) fn reset(&self) -> io::Result<&Path> {
        if self.folder.exists() {
            fs::remove_dir_all(&self.folder)?;
        }
        fs::create_dir(&self.folder)?;
        let place = |entry: &Path| self.folder.join(entry.file_name().unwrap_or_default());
        self.shared
            .iter()
            .try_for_each(|entry| symlink(entry, place(entry)))?;
        self.copied
            .iter()
            .try_for_each(|entry| copy(entry, &place(entry)))?;
        Ok(&self.folder)
    }
}

fn entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut entries = fs::read_dir(folder)?
        .map(|entry| Ok(entry?.path()))
        .collect::<io::Result<Vec<_>>>()?;
    entries.sort();
    Ok(entries)
}

/// `None` too for what cannot be read in full.
fn size_if_small(path: &Path) -> Option<Size> {
    WalkDir::new(path)
        .follow_root_links(false)
        .into_iter()
        .try_fold(Size::default(), |size, entry| {
            let size = Size {
                bytes: size.bytes + entry.ok()?.metadata().ok()?.len(),
                files: size.files + 1,
            };
            (size.bytes <= LARGEST_COPY.bytes && size.files <= LARGEST_COPY.files).then_some(size)
        })
}

fn copy(from: &Path, to: &Path) -> io::Result<()> {
    let metadata = match from.symlink_metadata() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
        metadata => metadata?,
    };
    if metadata.is_dir() {
        fs::create_dir(to)?;
        entries(from)?
            .iter()
            .try_for_each(|entry| copy(entry, &to.join(entry.file_name().unwrap_or_default())))
    } else if metadata.is_symlink() {
        symlink(fs::read_link(from)?, to)
    } else if metadata.is_file() && File::open(from).is_ok() {
        fs::copy(from, to)?;
        // Containers redeploy by a file's time.
        File::open(to)?.set_modified(metadata.modified()?)
    } else {
        symlink(from, to)
    }
}
