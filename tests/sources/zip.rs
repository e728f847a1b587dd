//! Writing zip files, including those that no tool would write.

use libdeflater::{CompressionLvl, Compressor};

pub const MANIFEST: &str = "META-INF/MANIFEST.MF";

#[derive(Clone, Default)]
pub struct Entry {
    pub name: Vec<u8>,
    pub flags: u16,
    pub method: u16,
    pub checksum: u32,
    pub size: u32,
    pub data: Vec<u8>,
    /// These two are only in the central directory.
    pub extra: Vec<u8>,
    pub comment: Vec<u8>,
}

impl Entry {
    pub fn stored(name: &str, content: impl AsRef<[u8]>) -> Self {
        let content = content.as_ref();
        let (checksum, size) = (crc32fast::hash(content), content.len() as u32);
        Self {
            name: name.into(),
            checksum,
            size,
            data: content.to_vec(),
            ..Self::default()
        }
    }

    pub fn deflated(name: &str, content: impl AsRef<[u8]>) -> Self {
        let mut compressor = Compressor::new(CompressionLvl::fastest());
        let mut data = vec![0; compressor.deflate_compress_bound(content.as_ref().len())];
        let length = compressor
            .deflate_compress(content.as_ref(), &mut data)
            .unwrap();
        data.truncate(length);
        Self {
            method: 8,
            data,
            ..Self::stored(name, content)
        }
    }

    /// The fields that the local and the central header share.
    fn header(&self, extra: &[u8]) -> Vec<u8> {
        let shorts = [20, self.flags, self.method, 0, 0x21]
            .map(u16::to_le_bytes)
            .concat();
        let sizes = [self.checksum, self.data.len() as u32, self.size]
            .map(u32::to_le_bytes)
            .concat();
        [
            shorts,
            sizes,
            [self.name.len() as u16, extra.len() as u16]
                .map(u16::to_le_bytes)
                .concat(),
        ]
        .concat()
    }
}

/// A zip file. With more entries than the end record can count, it has a zip64 end record too.
pub fn zip(entries: &[Entry]) -> Vec<u8> {
    let (mut file, mut directory) = (Vec::new(), Vec::new());
    for entry in entries {
        let offset = (file.len() as u32).to_le_bytes();
        file.extend([b"PK\x03\x04", &*entry.header(&[]), &entry.name, &entry.data].concat());
        directory.extend(
            [
                b"PK\x01\x02\x14\0",
                &*entry.header(&entry.extra),
                &(entry.comment.len() as u16).to_le_bytes(),
                &[0; 8],
                &offset,
                &entry.name,
                &entry.extra,
                &entry.comment,
            ]
            .concat(),
        );
    }
    let (count, size, start) = (
        entries.len() as u64,
        directory.len() as u64,
        file.len() as u64,
    );
    file.extend(directory);
    if count >= 0xFFFF {
        let numbers = [count, count, size, start].map(u64::to_le_bytes).concat();
        file.extend(
            [
                b"PK\x06\x06",
                &44u64.to_le_bytes()[..],
                b"\x2D\0\x2D\0",
                &[0; 8],
                &numbers,
            ]
            .concat(),
        );
        file.extend(
            [
                &b"PK\x06\x07\0\0\0\0"[..],
                &(start + size).to_le_bytes(),
                b"\x01\0\0\0",
            ]
            .concat(),
        );
    }
    let counts = [count.min(0xFFFF) as u16; 2].map(u16::to_le_bytes).concat();
    file.extend(
        [
            b"PK\x05\x06\0\0\0\0",
            &*counts,
            &[size as u32, start as u32].map(u32::to_le_bytes).concat(),
            b"\0\0",
        ]
        .concat(),
    );
    file
}
