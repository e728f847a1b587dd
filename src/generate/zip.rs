//! Writing zip files, including those that no tool would write. The layout is that of PKWARE's APPNOTE, section 4.3.

use zlib_rs::{Deflate, DeflateFlush};

pub const SEE_ZIP64: u64 = 0xFFFF_FFFF;
const HAS_DESCRIPTOR: u64 = 8;

#[derive(Clone, Default)]
pub struct Entry {
    pub name: Vec<u8>,
    pub flags: u64,
    pub method: u64,
    pub checksum: u64,
    pub size: u64,
    pub stored_size: u64,
    /// Added to the true offset of the local header.
    pub offset_error: i64,
    pub disk: u64,
    /// Which of the size, the stored size and the offset the header leaves to a zip64 field.
    pub are_wide: [bool; 3],
    /// Which of them the zip64 field has, and how many bytes follow them. `None` if there is no such field.
    pub zip64: Option<([bool; 3], usize)>,
    pub extra: Vec<u8>,
    pub comment: Vec<u8>,
    pub local_name: Option<Vec<u8>>,
    pub local_extra: Vec<u8>,
    pub has_descriptor: bool,
    pub data: Vec<u8>,
    /// Bytes to overwrite in the local header and in the central one, each with its position.
    pub local_patches: Vec<(usize, u8)>,
    pub central_patches: Vec<(usize, u8)>,
}

#[derive(Default)]
pub struct Zip {
    pub entries: Vec<Entry>,
    pub prefix: Vec<u8>,
    /// Whether offsets count the prefix, as after `zip -A`.
    pub counts_prefix: bool,
    /// Within the directory's declared size, after its last header.
    pub directory_padding: Vec<u8>,
    /// Added to the true count, size and offset of the directory.
    pub end_errors: [i64; 3],
    /// Which of those three the end record leaves to a zip64 record.
    pub are_wide: [bool; 3],
    /// What is added to those three in a zip64 record, and to its offset in the locator. `None` if there is none.
    pub zip64_errors: Option<[i64; 4]>,
    pub comment: Vec<u8>,
    pub comment_size_error: i64,
    pub suffix: Vec<u8>,
    /// How many bytes are lost at the end.
    pub cut: usize,
}

/// Each value in as many bytes as are given beside it.
pub fn numbers(fields: &[(u64, usize)]) -> Vec<u8> {
    fields
        .iter()
        .flat_map(|&(value, width)| value.to_le_bytes().into_iter().take(width))
        .collect()
}

fn patched(mut header: Vec<u8>, patches: &[(usize, u8)]) -> Vec<u8> {
    for &(position, byte) in patches {
        let position = position % header.len();
        header[position] = byte;
    }
    header
}

impl Entry {
    pub fn stored(name: &str, content: &[u8]) -> Self {
        Self {
            name: name.into(),
            checksum: crc32fast::hash(content).into(),
            size: content.len() as u64,
            stored_size: content.len() as u64,
            data: content.to_vec(),
            ..Self::default()
        }
    }

    /// Compresses the data of an entry that is stored.
    pub fn deflate(&mut self, level: i32) {
        let mut stream = Deflate::new(level, false, 15);
        let mut data = vec![0; 2 * self.data.len() + 64];
        stream
            .compress(&self.data, &mut data, DeflateFlush::Finish)
            .expect("there is room");
        data.truncate(stream.total_out() as usize);
        (self.method, self.stored_size, self.data) = (8, data.len() as u64, data);
    }

    /// The fields from the version to the time, which both headers have.
    fn shared_fields(&self) -> Vec<u8> {
        let flags = self.flags
            | if self.has_descriptor {
                HAS_DESCRIPTOR
            } else {
                0
            };
        numbers(&[(20, 2), (flags, 2), (self.method, 2), (0x21 << 16, 4)])
    }

    fn local_record(&self) -> Vec<u8> {
        let name = self.local_name.as_ref().unwrap_or(&self.name);
        let sizes = numbers(&[(self.checksum, 4), (self.stored_size, 4), (self.size, 4)]);
        let (sizes, descriptor) = if self.has_descriptor {
            (vec![0; 12], [b"PK\x07\x08", &*sizes].concat())
        } else {
            (sizes, Vec::new())
        };
        let lengths = numbers(&[(name.len() as u64, 2), (self.local_extra.len() as u64, 2)]);
        let header = [b"PK\x03\x04", &*self.shared_fields(), &sizes, &lengths].concat();
        [
            &*patched(header, &self.local_patches),
            name,
            &self.local_extra,
            &self.data,
            &descriptor,
        ]
        .concat()
    }

    fn central_record(&self, offset: u64) -> Vec<u8> {
        let values = [
            self.size,
            self.stored_size,
            offset.saturating_add_signed(self.offset_error),
        ];
        let mut extra = Vec::new();
        if let Some((present, padding)) = self.zip64 {
            let wide: Vec<_> = (0..3)
                .filter(|&field| present[field])
                .map(|field| (values[field], 8))
                .collect();
            let head = numbers(&[(1, 2), ((8 * wide.len() + padding) as u64, 2)]);
            extra = [head, numbers(&wide), vec![0; padding]].concat();
        }
        extra.extend(&self.extra);
        let [size, stored_size, offset] = [0, 1, 2].map(|field| {
            if self.are_wide[field] {
                SEE_ZIP64
            } else {
                values[field]
            }
        });
        let sizes = numbers(&[(self.checksum, 4), (stored_size, 4), (size, 4)]);
        let lengths =
            numbers(&[&self.name, &extra, &self.comment].map(|part| (part.len() as u64, 2)));
        let place = numbers(&[(self.disk, 2), (0, 6), (offset, 4)]);
        let header = [
            b"PK\x01\x02\x14\0",
            &*self.shared_fields(),
            &sizes,
            &lengths,
            &place,
        ]
        .concat();
        [
            &*patched(header, &self.central_patches),
            &self.name,
            &extra,
            &self.comment,
        ]
        .concat()
    }
}

impl Zip {
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut file = self.prefix.clone();
        let origin = if self.counts_prefix { 0 } else { file.len() };
        let mut directory = Vec::new();
        for entry in &self.entries {
            directory.extend(entry.central_record((file.len() - origin) as u64));
            file.extend(entry.local_record());
        }
        directory.extend(&self.directory_padding);
        let values =
            [self.entries.len(), directory.len(), file.len() - origin].map(|value| value as u64);
        file.extend(directory);
        if let Some(errors) = self.zip64_errors {
            let position = ((file.len() - origin) as u64).saturating_add_signed(errors[3]);
            let [count, size, offset] =
                [0, 1, 2].map(|field| values[field].saturating_add_signed(errors[field]));
            file.extend(b"PK\x06\x06");
            file.extend(numbers(&[
                (44, 8),
                (45, 2),
                (45, 2),
                (0, 8),
                (count, 8),
                (count, 8),
                (size, 8),
                (offset, 8),
            ]));
            file.extend(b"PK\x06\x07");
            file.extend(numbers(&[(0, 4), (position, 8), (1, 4)]));
        }
        let narrow = |field: usize| {
            if self.are_wide[field] {
                SEE_ZIP64
            } else {
                values[field].saturating_add_signed(self.end_errors[field])
            }
        };
        let comment_size =
            (self.comment.len() as u64).saturating_add_signed(self.comment_size_error);
        file.extend(b"PK\x05\x06");
        file.extend(numbers(&[
            (0, 4),
            (narrow(0), 2),
            (narrow(0), 2),
            (narrow(1), 4),
            (narrow(2), 4),
            (comment_size, 2),
        ]));
        file.extend([&*self.comment, &self.suffix].concat());
        file.truncate(file.len().saturating_sub(self.cut));
        file
    }
}
