//! Bytes by name: folders, archives, the JDK image and memory, and the class paths made of them.

mod archive;
mod class_path;
mod file;
mod folder;
mod image;
mod inflate;
pub mod limits;
pub mod maven;
mod memory;
mod platform;
mod properties;
pub mod services;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

pub use archive::{Archive, Manifest, Seals, Section, Signatures};
use bytes::Bytes;
pub use class_path::{
    ClassEntry, ClassPath, ClassPathBuilder, Element, Skipped, check_references, expand_class_path,
    is_wildcard, wildcard_jars,
};
pub use folder::Folder;
pub use image::{Image, Resource};
pub use memory::Memory;
pub use properties::jar_dialect;

use crate::names::mutf8;

/// Somewhere that class files come from. Implement it to judge classes that live in a database, say.
///
/// Paths are as in a jar: `com/example/Main.class`.
pub trait Source: Send + Sync {
    /// What reports call this source, such as its file name.
    fn location(&self) -> &str;

    /// The content at `path`, or `None` if there is none.
    ///
    /// # Errors
    /// If it exists and cannot be read. A class then fails to load, as it does on the JVM.
    fn read(&self, path: &str) -> io::Result<Option<Bytes>>;

    /// The path of everything that [`Source::read`] finds.
    ///
    /// # Errors
    /// If the source cannot be listed in full.
    fn list(&self) -> io::Result<Vec<String>>;

    /// The class file for an internal name in modified UTF-8, such as `com/example/Main`.
    ///
    /// # Errors
    /// As for [`Source::read`].
    fn class(&self, name: &[u8]) -> io::Result<Option<Bytes>> {
        self.read(&class_file_path(name))
    }
}

/// An input that could not be read.
#[derive(Debug, thiserror::Error)]
#[error("cannot read {}", location.replace(char::is_control, " "))]
pub struct SourceError {
    pub location: String,
    #[source]
    pub cause: io::Error,
}

impl SourceError {
    pub fn new(location: impl AsRef<Path>, cause: io::Error) -> Self {
        Self {
            location: location.as_ref().display().to_string(),
            cause,
        }
    }
}

/// Where a source keeps the class with this internal name.
pub fn class_file_path(name: &[u8]) -> String {
    [&*mutf8::decode(name), ".class"].concat()
}

/// The internal name of the class that a loader would look for at `path`, if any.
pub fn class_name_at(path: &str) -> Option<&str> {
    let name = path.strip_suffix(".class")?;
    let describes_module = name
        .strip_suffix("module-info")
        .is_some_and(|rest| rest.is_empty() || rest.ends_with('/'));
    (!describes_module && !name.starts_with("META-INF/")).then_some(name)
}

/// The error for bytes that are not what their format promises.
pub(crate) fn damaged(cause: impl Into<String>) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, cause.into())
}

fn too_large(limit: usize) -> io::Error {
    io::Error::new(
        io::ErrorKind::FileTooLarge,
        format!("it is larger than the limit of {} MiB", limit >> 20),
    )
}

/// The text of a file that a user wrote, without any byte-order mark.
pub(crate) fn read_text(path: &Path, limit: usize) -> io::Result<String> {
    let text = String::from_utf8(read_file(path, limit)?)
        .map_err(|_| damaged("it is not saved as UTF-8"))?;
    Ok(text.trim_start_matches('\u{FEFF}').to_owned())
}

/// The content of a file of at most `limit` bytes.
pub(crate) fn read_file(path: &Path, limit: usize) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    if size > limit as u64 {
        return Err(too_large(limit));
    }
    let mut bytes = Vec::with_capacity(size as usize + 1);
    // A pipe or a device has no size to go by.
    file.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > limit {
        Err(too_large(limit))
    } else {
        Ok(bytes)
    }
}
