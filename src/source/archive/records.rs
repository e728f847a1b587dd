//! The layout of a zip file's records, as in section 4.3 of PKWARE's APPNOTE.

pub const LOCAL_SIGNATURE: &[u8; 4] = b"PK\x03\x04";
pub const CENTRAL_SIGNATURE: &[u8; 4] = b"PK\x01\x02";
pub const LOCAL_HEADER_SIZE: usize = 30;
pub const CENTRAL_HEADER_SIZE: usize = 46;

/// A field of four bytes that has this value is to be looked up in a zip64 record.
pub const SEE_ZIP64: u64 = 0xFFFF_FFFF;
/// The same for a field of two bytes.
pub const SEE_ZIP64_SHORT: u64 = 0xFFFF;
pub const ZIP64_TAG: u64 = 1;

pub const STORED: u64 = 0;
pub const DEFLATED: u64 = 8;

/// The number of `N` bytes at `offset`, which the caller knows to be within `record`.
pub fn number<const N: usize>(record: &[u8], offset: usize) -> u64 {
    let mut bytes = [0; 8];
    bytes[..N].copy_from_slice(&record[offset..offset + N]);
    u64::from_le_bytes(bytes)
}

/// An entry's header in the central directory, with its name, extra fields and comment.
#[derive(Clone, Copy)]
pub struct Header<'a>(&'a [u8]);

/// Where an entry's content is, and how much there is of it.
#[derive(Clone, Copy)]
pub struct Extent {
    pub size: u64,
    pub stored_size: u64,
    /// Of the local header, from the start of the zip file proper.
    pub offset: u64,
}

/// One of an entry's extra fields.
pub struct ExtraField<'a> {
    pub tag: u64,
    /// `None` if it runs past the end of the extra fields.
    pub data: Option<&'a [u8]>,
    /// Its data and all later fields.
    pub onwards: &'a [u8],
}

impl<'a> Header<'a> {
    /// The header at the start of `directory`, if it is all there.
    pub fn first_of(directory: &'a [u8]) -> Option<Self> {
        let fixed = directory.first_chunk::<CENTRAL_HEADER_SIZE>()?;
        if !fixed.starts_with(CENTRAL_SIGNATURE) {
            return None;
        }
        let variable = number::<2>(fixed, 28) + number::<2>(fixed, 30) + number::<2>(fixed, 32);
        directory
            .get(..CENTRAL_HEADER_SIZE + variable as usize)
            .map(Self)
    }

    pub fn length(self) -> usize {
        self.0.len()
    }

    pub fn is_encrypted(self) -> bool {
        number::<2>(self.0, 8) & 1 != 0
    }

    pub fn method(self) -> u64 {
        number::<2>(self.0, 10)
    }

    pub fn checksum(self) -> u32 {
        number::<4>(self.0, 16) as u32
    }

    pub fn disk(self) -> u64 {
        number::<2>(self.0, 34)
    }

    pub fn name(self) -> &'a [u8] {
        &self.0[CENTRAL_HEADER_SIZE..][..number::<2>(self.0, 28) as usize]
    }

    pub fn extra(self) -> &'a [u8] {
        &self.0[CENTRAL_HEADER_SIZE + self.name().len()..][..number::<2>(self.0, 30) as usize]
    }

    pub fn comment(self) -> &'a [u8] {
        &self.0[self.0.len() - number::<2>(self.0, 32) as usize..]
    }

    /// The size, the stored size and the offset as the header itself has them, in the order of a zip64 field.
    pub fn narrow_extent(self) -> [u64; 3] {
        [24, 20, 42].map(|offset| number::<4>(self.0, offset))
    }

    /// A reader that `ignores_stored_size` does not skip that value in the zip64 field either.
    pub fn extent(self, ignores_stored_size: bool) -> Extent {
        let mut values = self.narrow_extent();
        if ignores_stored_size {
            values[1] = 0;
        }
        if values.contains(&SEE_ZIP64)
            && let Some(data) = self.zip64_fields().next().and_then(|field| field.data)
        {
            let wanted = values.iter_mut().filter(|value| **value == SEE_ZIP64);
            for (value, wide) in wanted.zip(data.as_chunks().0) {
                *value = u64::from_le_bytes(*wide);
            }
        }
        let [size, stored_size, offset] = values;
        Extent {
            size,
            stored_size,
            offset,
        }
    }

    /// The size that a class loader expects. To find it, the JVM reads past a zip64 field that is too short.
    pub fn expected_size(self) -> u64 {
        let [size, ..] = self.narrow_extent();
        if size != SEE_ZIP64 {
            return size;
        }
        self.zip64_fields()
            .find_map(|field| field.onwards.first_chunk())
            .map_or(size, |wide| u64::from_le_bytes(*wide))
    }

    /// Up to three bytes after the last field are padding.
    pub fn extra_fields(self) -> impl Iterator<Item = ExtraField<'a>> {
        let mut rest = self.extra();
        std::iter::from_fn(move || {
            let (head, onwards) = rest.split_first_chunk::<4>()?;
            let length = number::<2>(head, 2) as usize;
            rest = onwards.get(length..).unwrap_or_default();
            Some(ExtraField {
                tag: number::<2>(head, 0),
                data: onwards.get(..length),
                onwards,
            })
        })
    }

    fn zip64_fields(self) -> impl Iterator<Item = ExtraField<'a>> {
        self.extra_fields()
            .filter(|field| field.tag == ZIP64_TAG && field.data.is_some())
    }
}
