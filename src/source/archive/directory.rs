//! A zip file's central directory, and the content that it points at.

use std::io;

use bytes::Bytes;

use super::end::End;
use super::records::{
    CENTRAL_HEADER_SIZE, DEFLATED, Header, LOCAL_HEADER_SIZE, LOCAL_SIGNATURE, SEE_ZIP64, STORED,
    number,
};
use super::refusal::refused;
use super::storage::Storage;
use crate::source::{damaged, inflate, too_large};

/// Room for a local header's extra fields to be longer than the central one's, so that one read gets an entry.
const LOCAL_SLACK: u64 = 32;
/// No compressor adds this much to twice the size of its input.
const DEFLATE_OVERHEAD: u64 = 1 << 16;

pub struct Directory {
    storage: Storage,
    end: End,
    /// How many bytes come before the zip file proper.
    prefix_size: u64,
    /// Whole headers, and nothing else.
    headers: Bytes,
}

/// An entry under the name by which it is found, which may be only a part of its stored name.
#[derive(Clone, Copy)]
pub struct Entry {
    header_start: u32,
    name_start: u16,
    name_end: u16,
}

impl Entry {
    /// This entry, named without its first `length` bytes.
    pub fn without_prefix(self, length: usize) -> Self {
        Self {
            name_start: self.name_start + length as u16,
            ..self
        }
    }
}

/// How much of an entry's data is read.
#[derive(Clone, Copy)]
pub struct Reading {
    /// The greatest size that is not refused.
    pub limit: usize,
    /// Whether data past the declared size is an error. Otherwise it is never looked at.
    pub to_the_end: bool,
    /// Whether JDK 8's native reader does it, which ignores the stored size of an entry that is not compressed.
    pub is_native: bool,
    /// See [`crate::dialect::Dialect::inflates_in_portions_of_the_content`].
    pub in_portions_of_the_content: bool,
}

impl Directory {
    /// Also gives the entries in the directory's order, folders included.
    pub fn read(storage: Storage) -> io::Result<(Self, Vec<Entry>)> {
        let broken = || damaged("its zip directory is damaged, or it is cut off");
        let end = End::find(&storage)?;
        let (start, prefix_size) = end
            .directory_start()
            .zip(end.prefix_size())
            .ok_or_else(broken)?;
        if end.directory_size > i32::MAX as u64 {
            return Err(refused("its zip directory is larger than 2 GiB"));
        }
        let headers = storage.read(start, end.directory_size)?;
        let room = headers.len() / CENTRAL_HEADER_SIZE;
        let mut entries = Vec::with_capacity(room.min(end.entries as usize));
        let mut position = 0;
        while position < headers.len() {
            let header = Header::first_of(&headers[position..]).ok_or_else(broken)?;
            let name = header.name().escape_ascii();
            if header.is_encrypted() {
                return Err(refused(format!("{name} is encrypted")));
            } else if !matches!(header.method(), STORED | DEFLATED) {
                return Err(refused(format!("{name} is neither stored nor deflated")));
            }
            entries.push(Entry {
                header_start: position as u32,
                name_start: 0,
                name_end: header.name().len() as u16,
            });
            position += header.length();
        }
        Ok((
            Self {
                storage,
                end,
                prefix_size,
                headers,
            },
            entries,
        ))
    }

    pub fn storage(&self) -> &Storage {
        &self.storage
    }

    pub fn end(&self) -> &End {
        &self.end
    }

    pub fn headers(&self) -> impl Iterator<Item = Header<'_>> {
        let mut rest = &*self.headers;
        std::iter::from_fn(move || {
            let header = Header::first_of(rest)?;
            rest = &rest[header.length()..];
            Some(header)
        })
    }

    /// The entries of folders whose names are those of class files, without their final slash.
    pub fn folders_named_as_classes(&self) -> Vec<Entry> {
        let (mut entries, mut position) = (Vec::new(), 0);
        for header in self.headers() {
            if header.name().ends_with(b".class/") {
                entries.push(Entry {
                    header_start: position,
                    name_start: 0,
                    name_end: header.name().len() as u16 - 1,
                });
            }
            position += header.length() as u32;
        }
        entries
    }

    pub fn header(&self, entry: Entry) -> Header<'_> {
        Header::first_of(&self.headers[entry.header_start as usize..])
            .expect("an entry is made from a whole header")
    }

    pub fn name(&self, entry: Entry) -> &[u8] {
        let stored = entry.header_start as usize + CENTRAL_HEADER_SIZE;
        &self.headers[stored + usize::from(entry.name_start)..stored + usize::from(entry.name_end)]
    }

    /// The content of an entry. The JVM believes the central header, and ignores its checksum and all that the
    /// local header repeats.
    pub fn content(&self, header: Header<'_>, reading: Reading) -> io::Result<Bytes> {
        let (size, limit) = (header.expected_size(), reading.limit as u64);
        // As an `int` this size is -1, which a loader takes for unknown.
        let is_unknown = size == SEE_ZIP64;
        let wanted = if is_unknown {
            limit + 1
        } else if size > limit {
            return Err(too_large(reading.limit));
        } else {
            size + u64::from(reading.to_the_end)
        };
        let content = self.first_bytes(header, wanted, reading)?;
        let found = content.len() as u64;
        if is_unknown && found > limit {
            Err(too_large(reading.limit))
        } else if is_unknown || found == size {
            Ok(content)
        } else if found < size {
            Err(damaged(format!(
                "it holds {found} bytes, but the zip directory declares {size}"
            )))
        } else {
            Err(damaged(format!(
                "it holds more than the {size} bytes that the zip directory declares"
            )))
        }
    }

    /// The data of an entry that is not compressed, where it lies.
    pub fn stored_part(&self, header: Header<'_>) -> io::Result<Storage> {
        let extent = header.extent(false);
        let start = self.prefix_size.saturating_add(extent.offset);
        let skipped = local_header_size(&self.storage.read(start, LOCAL_HEADER_SIZE as u64)?)?;
        Ok(self
            .storage
            .part(start + skipped as u64, extent.size.min(extent.stored_size)))
    }

    /// The first `wanted` bytes of an entry's content, or as many as it has.
    pub fn first_bytes(
        &self,
        header: Header<'_>,
        wanted: u64,
        reading: Reading,
    ) -> io::Result<Bytes> {
        let extent = header.extent(reading.is_native && header.method() == STORED);
        if wanted == 0 {
            Ok(Bytes::new())
        } else if header.method() == DEFLATED {
            let length = extent.stored_size.min(2 * wanted + DEFLATE_OVERHEAD);
            let portion = if reading.in_portions_of_the_content {
                wanted + 2
            } else {
                length
            };
            let data = self.data(header, extent.offset, length)?;
            Ok(inflate::raw(&data, wanted as usize, portion as usize)?.into())
        } else if !reading.is_native {
            self.data(header, extent.offset, extent.stored_size.min(wanted))
        } else {
            self.data(header, extent.offset, extent.size.min(wanted))
        }
    }

    /// The `length` bytes after the local header at `offset`, or as many as there are.
    fn data(&self, header: Header<'_>, offset: u64, length: u64) -> io::Result<Bytes> {
        let start = self.prefix_size.saturating_add(offset);
        let likely =
            (LOCAL_HEADER_SIZE + header.name().len() + header.extra().len()) as u64 + LOCAL_SLACK;
        let bytes = self.storage.read(start, likely + length)?;
        let skipped = local_header_size(&bytes)?;
        if skipped as u64 + length <= bytes.len() as u64 {
            return Ok(bytes.slice(skipped..skipped + length as usize));
        }
        self.storage.read(start + skipped as u64, length)
    }
}

/// The size of the local header at the start of `bytes`, with its name and extra fields.
fn local_header_size(bytes: &[u8]) -> io::Result<usize> {
    if bytes.len() < LOCAL_HEADER_SIZE || !bytes.starts_with(LOCAL_SIGNATURE) {
        return Err(damaged("its zip header is damaged"));
    }
    Ok(LOCAL_HEADER_SIZE + (number::<2>(bytes, 26) + number::<2>(bytes, 28)) as usize)
}
