//! Writing a file that the user named: whole or not at all, and never over a file of another kind.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{self, Path};

/// Puts `contents` at `path`, and returns the file for whatever is to follow them.
///
/// A file that is already there must be empty, or one that `is_ours` recognises; `kind` names those, as in
/// "a baseline". It keeps its permissions, and a symbolic link to it is followed.
pub fn write(
    path: &Path,
    contents: &[u8],
    kind: &str,
    is_ours: impl FnOnce(&Path) -> bool,
) -> io::Result<File> {
    let existing = match fs::metadata(path) {
        Ok(existing) => Some(existing),
        Err(error) if error.kind() == io::ErrorKind::NotFound && !path.is_symlink() => None,
        Err(error) => return Err(error),
    };
    let place = match &existing {
        None => path::absolute(path)?,
        // Whoever made it may have it open, as a shell has what `/dev/stdout` leads to.
        Some(empty) if empty.len() == 0 && !empty.is_dir() => return fill(path, contents),
        Some(file) if file.is_file() && is_ours(path) => path.canonicalize()?,
        Some(_) => {
            let refusal =
                format!("it exists, and is not {kind}; remove it, or choose another name");
            return Err(io::Error::new(io::ErrorKind::AlreadyExists, refusal));
        }
    };

    // Unlike an ordinary temporary file, this one gets the permissions that the user's umask allows.
    let create = |draft: &Path| File::create_new(draft);
    let mut draft = tempfile::Builder::new().make_in(place.parent().unwrap_or(&place), create)?;
    draft.write_all(contents)?;
    if let Some(existing) = existing {
        draft.as_file().set_permissions(existing.permissions())?;
    }
    draft.as_file().sync_all()?;
    Ok(draft.persist(place)?)
}

/// Writes to an empty file, a pipe or a terminal.
fn fill(path: &Path, contents: &[u8]) -> io::Result<File> {
    let mut file = File::options().append(true).open(path)?;
    if let Err(error) = file.write_all(contents) {
        let _ = file.set_len(0);
        return Err(error);
    }
    Ok(file)
}

/// The first bytes of a file, by which most kinds are recognised. There are none if it cannot be read.
pub fn opening(path: &Path) -> Vec<u8> {
    const LENGTH: u64 = 4096;
    let mut bytes = Vec::new();
    let _ = File::open(path).and_then(|file| file.take(LENGTH).read_to_end(&mut bytes));
    bytes
}
