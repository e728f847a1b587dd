//! Files that are read in parts, and that another process may change meanwhile.
//!
//! They are not mapped, since touching a mapping whose file has shrunk kills the process. A read that fails is
//! remembered, so whoever judges asks [`InputFile::confirm_unchanged`] once, before giving a verdict.

use std::collections::VecDeque;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock, Weak};

use parking_lot::{Mutex, RwLock};

use super::SourceError;
use super::platform::{Handle, Stamp};

/// A class path may have more jars than a process may have open files, which is 256 by default on some systems.
const MOST_OPEN_FILES: usize = 128;

/// The files that hold a handle, oldest first.
static OPEN_FILES: Mutex<VecDeque<Weak<InputFile>>> = Mutex::new(VecDeque::new());

/// One version of a file.
#[derive(Debug)]
pub struct InputFile {
    /// As the user wrote it.
    path: PathBuf,
    absolute: PathBuf,
    stamp: Stamp,
    /// `None` once it has made room for other files.
    handle: RwLock<Option<Handle>>,
    failure: OnceLock<io::Error>,
}

impl InputFile {
    pub fn open(path: &Path) -> io::Result<Arc<Self>> {
        let opened = File::open(path)?;
        let file = Arc::new(Self {
            path: path.to_owned(),
            absolute: std::path::absolute(path)?,
            stamp: Stamp::of(&opened.metadata()?),
            handle: RwLock::new(Some(Handle::new(opened))),
            failure: OnceLock::new(),
        });
        file.count_as_open();
        Ok(file)
    }

    pub fn length(&self) -> u64 {
        self.stamp.length
    }

    /// The `length` bytes at `offset`, which must lie within [`InputFile::length`].
    pub fn read(self: &Arc<Self>, offset: u64, length: usize) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; length];
        match self.fill(&mut bytes, offset) {
            Ok(()) => Ok(bytes),
            Err(cause) if cause.kind() == io::ErrorKind::UnexpectedEof => {
                Err(copy_of(self.failure.get_or_init(changed)))
            }
            Err(cause) => Err(copy_of(self.failure.get_or_init(|| cause))),
        }
    }

    /// Fails unless every read so far gave the bytes of the version that was opened.
    pub fn confirm_unchanged(&self) -> Result<(), SourceError> {
        let cause = match (fs::metadata(&self.absolute), self.failure.get()) {
            (Ok(now), None) if Stamp::of(&now) == self.stamp => return Ok(()),
            (Ok(now), Some(failure)) if Stamp::of(&now) == self.stamp => copy_of(failure),
            _ => changed(),
        };
        Err(SourceError::new(&self.path, cause))
    }

    fn fill(self: &Arc<Self>, bytes: &mut [u8], offset: u64) -> io::Result<()> {
        if let Some(handle) = &*self.handle.read() {
            return handle.read_exact_at(bytes, offset);
        }
        let opened = File::open(&self.absolute)?;
        if Stamp::of(&opened.metadata()?) != self.stamp {
            return Err(changed());
        }
        let handle = Handle::new(opened);
        handle.read_exact_at(bytes, offset)?;
        *self.handle.write() = Some(handle);
        self.count_as_open();
        Ok(())
    }

    fn count_as_open(self: &Arc<Self>) {
        let mut open = OPEN_FILES.lock();
        open.push_back(Arc::downgrade(self));
        if open.len() > MOST_OPEN_FILES
            && let Some(oldest) = open.pop_front().and_then(|oldest| oldest.upgrade())
        {
            *oldest.handle.write() = None;
        }
    }
}

fn changed() -> io::Error {
    io::Error::other("it changed while it was being read")
}

fn copy_of(error: &io::Error) -> io::Error {
    io::Error::other(error.to_string())
}
