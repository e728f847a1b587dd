//! Finding the central directory from the end of a zip file, as the JVM does.

use std::io;

use super::records::{CENTRAL_SIGNATURE, LOCAL_SIGNATURE, SEE_ZIP64, SEE_ZIP64_SHORT, number};
use super::storage::Storage;
use crate::source::damaged;

const SIGNATURE: &[u8; 4] = b"PK\x05\x06";
const ZIP64_SIGNATURE: &[u8; 4] = b"PK\x06\x06";
const LOCATOR_SIGNATURE: &[u8; 4] = b"PK\x06\x07";
const SIZE: u64 = 22;
const ZIP64_SIZE: u64 = 56;
const LOCATOR_SIZE: u64 = 20;
/// How far from the end the JVM looks: a little more than a record with the longest comment needs.
const REACH: u64 = 65_636;
/// Enough for a record with a short comment, which spares most files the longer read.
const FIRST_REACH: u64 = 1024;

/// What the end record, or the zip64 one before it, says of the central directory.
#[derive(Clone, Copy, Default)]
pub struct End {
    /// Of the record, where the directory ends.
    position: u64,
    pub directory_size: u64,
    directory_offset: u64,
    pub entries: u64,
    /// Whether these come from a zip64 record although the plain one does not refer to it.
    pub is_unannounced_zip64: bool,
}

impl End {
    pub fn find(storage: &Storage) -> io::Result<Self> {
        for reach in [FIRST_REACH, REACH] {
            let start = storage.length().saturating_sub(reach);
            let tail = storage.read(start, reach)?;
            for at in memchr::memmem::rfind_iter(&tail, SIGNATURE) {
                if let Some(record) = tail[at..].first_chunk()
                    && let Some(end) = Self::at(storage, start + at as u64, record)?
                {
                    return Ok(end);
                }
            }
        }
        Err(damaged(if storage.length() == 0 {
            "it is empty"
        } else if storage.has_at(0, LOCAL_SIGNATURE)? {
            "it is cut off: the zip directory at its end is missing"
        } else {
            "it is not a jar or zip file"
        }))
    }

    pub fn directory_start(&self) -> Option<u64> {
        self.position.checked_sub(self.directory_size)
    }

    /// How many bytes come before the zip file proper, such as a launcher script.
    pub fn prefix_size(&self) -> Option<u64> {
        self.directory_start()?.checked_sub(self.directory_offset)
    }

    /// `None` if `record` only looks like an end record.
    fn at(
        storage: &Storage,
        position: u64,
        record: &[u8; SIZE as usize],
    ) -> io::Result<Option<Self>> {
        let end = Self {
            position,
            entries: number::<2>(record, 10),
            directory_size: number::<4>(record, 12),
            directory_offset: number::<4>(record, 16),
            is_unannounced_zip64: false,
        };
        let comment_end = position + SIZE + number::<2>(record, 20);
        if comment_end != storage.length() && !end.points_at_headers(storage)? {
            return Ok(None);
        } else if comment_end > storage.length() {
            return Err(damaged("it is cut off in its comment"));
        }
        let end = end.widened(storage)?.unwrap_or(end);
        // With nothing before it, the record's numbers do not count.
        Ok(Some(if end.position == 0 {
            Self::default()
        } else {
            end
        }))
    }

    fn points_at_headers(&self, storage: &Storage) -> io::Result<bool> {
        let (Some(directory), Some(first)) = (self.directory_start(), self.prefix_size()) else {
            return Ok(false);
        };
        Ok(storage.has_at(directory, CENTRAL_SIGNATURE)?
            && storage.has_at(first, LOCAL_SIGNATURE)?)
    }

    /// The zip64 record, if there is one that does not contradict this. The JVM takes the locator's offset from the
    /// start of the file, so it misses the record if a script was put in front.
    fn widened(&self, storage: &Storage) -> io::Result<Option<Self>> {
        let Some(start) = self.position.checked_sub(LOCATOR_SIZE) else {
            return Ok(None);
        };
        let locator = storage.read(start, LOCATOR_SIZE)?;
        if !locator.starts_with(LOCATOR_SIGNATURE) {
            return Ok(None);
        }
        let position = number::<8>(&locator, 8);
        let record = storage.read(position, ZIP64_SIZE)?;
        if record.len() < ZIP64_SIZE as usize || !record.starts_with(ZIP64_SIGNATURE) {
            return Ok(None);
        }
        let [entries, directory_size, directory_offset] =
            [32, 40, 48].map(|offset| number::<8>(&record, offset));
        let fields = [
            (self.entries, entries, SEE_ZIP64_SHORT),
            (self.directory_size, directory_size, SEE_ZIP64),
            (self.directory_offset, directory_offset, SEE_ZIP64),
        ];
        if fields
            .iter()
            .any(|&(narrow, wide, mark)| narrow != wide && narrow != mark)
        {
            return Ok(None);
        }
        Ok(Some(Self {
            position,
            directory_size,
            directory_offset,
            entries,
            is_unannounced_zip64: fields.iter().all(|&(narrow, _, mark)| narrow != mark),
        }))
    }
}
