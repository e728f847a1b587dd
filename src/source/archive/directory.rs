//! A zip file's central directory, and the content that it points at.

use std::io;

use bytes::Bytes;
use rawzip::{CompressionMethod, ZipArchive, ZipArchiveEntryWayfinder, ZipSliceArchive};

use crate::source::mapping::Mapping;
use crate::source::{damaged, inflate, too_large};

const END_RECORD_SIZE: usize = 22;
/// The end record, with the longest comment that it can have.
const LONGEST_END_RECORD: usize = END_RECORD_SIZE + u16::MAX as usize;
/// How many signatures to try, since each may cost a copy of the file.
const MOST_END_RECORDS: usize = 16;
const CENTRAL_SIGNATURE: &[u8] = b"PK\x01\x02";
const END_SIGNATURE: &[u8] = b"PK\x05\x06";
const LOCAL_SIGNATURE: &[u8] = b"PK\x03\x04";
const CENTRAL_HEADER_SIZE: usize = 46;

pub struct Directory {
    zip: ZipSliceArchive<Bytes>,
    mapping: Option<Mapping>,
}

#[derive(Clone, Copy)]
pub struct Entry {
    name_start: usize,
    name_length: u16,
    /// How much of the stored name is hidden.
    prefix_length: u16,
    is_deflated: bool,
    pub checksum: u32,
    content: ZipArchiveEntryWayfinder,
}

impl Entry {
    /// This entry, named without its first `length` bytes.
    pub fn without_prefix(self, length: usize) -> Self {
        Self {
            prefix_length: self.prefix_length + length as u16,
            ..self
        }
    }

    /// How much memory reading it takes, as far as the archive can be believed.
    pub fn inflated_size(&self) -> u64 {
        if self.is_deflated {
            self.content.uncompressed_size_hint()
        } else {
            0
        }
    }
}

impl Directory {
    /// Finds the end record as the JVM does: from the back, past whatever only looks like one.
    pub fn locate(bytes: Bytes, mapping: Option<Mapping>) -> io::Result<Self> {
        let tail = bytes.len().saturating_sub(LONGEST_END_RECORD);
        let candidates =
            memchr::memmem::rfind_iter(&bytes[tail..], END_SIGNATURE).take(MOST_END_RECORDS);
        let zip = candidates
            .map(|position| tail + position)
            .find_map(|start| ending_at(&bytes, start));
        let problem = || match &*bytes {
            [] => "it is empty",
            bytes if bytes.starts_with(LOCAL_SIGNATURE) => {
                "it is cut off: the zip directory at its end is missing"
            }
            _ => "it is not a jar or zip file",
        };
        Ok(Self {
            zip: zip.ok_or_else(|| damaged(problem()))?,
            mapping,
        })
    }

    /// The entries in the directory's order, folders included.
    pub fn entries(&self) -> io::Result<Vec<Entry>> {
        let room = self.zip.get_ref().len() / CENTRAL_HEADER_SIZE;
        let mut entries = Vec::with_capacity(room.min(self.zip.entries_hint() as usize));
        for record in self.zip.entries() {
            let record =
                record.map_err(|_| damaged("its zip directory is damaged, or it is cut off"))?;
            let name = record.file_path().as_bytes();
            let refusal = |problem| {
                damaged(format!(
                    "the JVM refuses it, since {} is {problem}",
                    name.escape_ascii()
                ))
            };
            let is_deflated = record.compression_method() == CompressionMethod::DEFLATE;
            if record.flags().is_encrypted() {
                return Err(refusal("encrypted"));
            } else if !is_deflated && record.compression_method() != CompressionMethod::STORE {
                return Err(refusal("neither stored nor deflated"));
            }
            let name_start = record.central_directory_offset() as usize + CENTRAL_HEADER_SIZE;
            entries.push(Entry {
                name_start,
                name_length: name.len() as u16,
                prefix_length: 0,
                checksum: record.crc32(),
                is_deflated,
                content: record.wayfinder(),
            });
        }
        Ok(entries)
    }

    pub fn name(&self, entry: &Entry) -> &[u8] {
        &self.stored_name(entry)[usize::from(entry.prefix_length)..]
    }

    pub fn stored_name(&self, entry: &Entry) -> &[u8] {
        &self.zip.get_ref()[entry.name_start..][..usize::from(entry.name_length)]
    }

    /// The content of an entry. The JVM believes its declared size and ignores its checksum.
    pub fn read(&self, entry: &Entry, limit: usize) -> io::Result<Bytes> {
        let size = usize::try_from(entry.content.uncompressed_size_hint())
            .ok()
            .filter(|&size| size <= limit);
        let size = size.ok_or_else(|| too_large(limit))?;
        let stored = self
            .zip
            .get_entry(entry.content)
            .map_err(|_| damaged("its zip header is damaged"))?
            .data();
        let content: Bytes = if entry.is_deflated {
            inflate::raw(stored, size)?.into()
        } else {
            self.zip
                .get_ref()
                .slice_ref(&stored[..size.min(stored.len())])
        };
        if content.len() < size {
            return Err(damaged(format!(
                "it holds {} bytes, but the zip directory declares {size}",
                content.len()
            )));
        }
        Ok(content)
    }

    pub fn mapping(&self) -> Option<&Mapping> {
        self.mapping.as_ref()
    }

    /// Gives back the memory of the contents that have been read.
    pub fn release(&self) {
        if let Some(mapping) = &self.mapping {
            mapping.release(&self.zip.get_ref()[..self.zip.directory_offset() as usize]);
        }
    }
}

/// The zip file whose end record is at `start`, if that is a true one.
fn ending_at(bytes: &Bytes, start: usize) -> Option<ZipSliceArchive<Bytes>> {
    let &[.., a, b, c, d, _, _, _, _, low, high] =
        bytes.get(start..)?.first_chunk::<END_RECORD_SIZE>()?;
    let comment =
        bytes[start + END_RECORD_SIZE..].get(..usize::from(u16::from_le_bytes([low, high])))?;
    let end = start + END_RECORD_SIZE + comment.len();
    let directory = start.checked_sub(u32::from_le_bytes([a, b, c, d]) as usize);
    if end < bytes.len()
        && !directory.is_some_and(|directory| bytes[directory..].starts_with(CENTRAL_SIGNATURE))
    {
        return None;
    }
    // The library takes the last signature that it sees, so a comment that holds one has to go.
    let visible = match memchr::memmem::find(comment, END_SIGNATURE) {
        Some(_) => [&bytes[..start + END_RECORD_SIZE - 2], &[0, 0]]
            .concat()
            .into(),
        None => bytes.slice(..end),
    };
    ZipArchive::from_slice(visible).ok()
}
