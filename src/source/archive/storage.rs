//! Where the bytes of a zip file are.

use std::io;
use std::ops::Range;
use std::sync::Arc;

use bytes::Bytes;

use crate::source::file::InputFile;

pub enum Storage {
    /// All of a file, or the part that is an archive stored in another.
    File(Arc<InputFile>, Range<u64>),
    /// With the file that they were inflated from, if any.
    Memory(Bytes, Option<Arc<InputFile>>),
}

impl Storage {
    pub fn length(&self) -> u64 {
        match self {
            Self::File(_, range) => range.end - range.start,
            Self::Memory(bytes, _) => bytes.len() as u64,
        }
    }

    /// The `length` bytes at `offset`, or as many of them as there are.
    pub fn read(&self, offset: u64, length: u64) -> io::Result<Bytes> {
        let Range { start, end } = self.clamp(offset, length);
        match self {
            Self::File(file, range) => {
                let length = usize::try_from(end - start).map_err(io::Error::other)?;
                Ok(file.read(range.start + start, length)?.into())
            }
            Self::Memory(bytes, _) => Ok(bytes.slice(start as usize..end as usize)),
        }
    }

    /// What [`Storage::read`] would give, without reading it.
    pub fn part(&self, offset: u64, length: u64) -> Self {
        let Range { start, end } = self.clamp(offset, length);
        match self {
            Self::File(file, range) => {
                Self::File(file.clone(), range.start + start..range.start + end)
            }
            Self::Memory(bytes, file) => {
                Self::Memory(bytes.slice(start as usize..end as usize), file.clone())
            }
        }
    }

    pub fn has_at(&self, offset: u64, signature: &[u8; 4]) -> io::Result<bool> {
        Ok(*self.read(offset, 4)? == *signature)
    }

    pub fn file(&self) -> Option<&Arc<InputFile>> {
        match self {
            Self::File(file, _) => Some(file),
            Self::Memory(_, file) => file.as_ref(),
        }
    }

    fn clamp(&self, offset: u64, length: u64) -> Range<u64> {
        offset.min(self.length())..offset.saturating_add(length).min(self.length())
    }
}
