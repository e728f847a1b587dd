//! The two things that reading files in parts needs from the operating system.

use std::fs::{File, Metadata};
use std::io;
use std::time::SystemTime;

/// What tells one version of a file from another.
#[derive(Debug, PartialEq, Eq)]
pub struct Stamp {
    pub length: u64,
    modified: Option<SystemTime>,
    /// The device and the inode.
    #[cfg(unix)]
    identity: (u64, u64),
    /// The time of the last change, which unlike `modified` no tool can set back.
    #[cfg(unix)]
    changed: (i64, i64),
    #[cfg(not(unix))]
    created: Option<SystemTime>,
}

impl Stamp {
    pub fn of(metadata: &Metadata) -> Self {
        #[cfg(unix)]
        use std::os::unix::fs::MetadataExt;
        Self {
            length: metadata.len(),
            modified: metadata.modified().ok(),
            #[cfg(unix)]
            identity: (metadata.dev(), metadata.ino()),
            #[cfg(unix)]
            changed: (metadata.ctime(), metadata.ctime_nsec()),
            #[cfg(not(unix))]
            created: metadata.created().ok(),
        }
    }
}

/// An open file that several threads can read at once.
#[cfg(unix)]
#[derive(Debug)]
pub struct Handle(File);

#[cfg(unix)]
impl Handle {
    pub fn new(file: File) -> Self {
        Self(file)
    }

    pub fn read_exact_at(&self, bytes: &mut [u8], offset: u64) -> io::Result<()> {
        std::os::unix::fs::FileExt::read_exact_at(&self.0, bytes, offset)
    }
}

/// An open file that several threads can read in turn.
#[cfg(not(unix))]
#[derive(Debug)]
pub struct Handle(parking_lot::Mutex<File>);

#[cfg(not(unix))]
impl Handle {
    pub fn new(file: File) -> Self {
        Self(file.into())
    }

    pub fn read_exact_at(&self, bytes: &mut [u8], offset: u64) -> io::Result<()> {
        use std::io::{Read, Seek, SeekFrom};
        let mut file = self.0.lock();
        file.seek(SeekFrom::Start(offset))?;
        file.read_exact(bytes)
    }
}
