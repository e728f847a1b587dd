//! Searching the pool's strings many bytes at a time. They are too short for `memchr` to pay.

use wide::{i8x16, u8x16};

const LANES: usize = 16;

/// A string together with the rest of the file, which lets a search read a whole block past its end.
#[derive(Clone, Copy, Default)]
pub struct Padded<'a> {
    pub rest: &'a [u8],
    pub length: usize,
}

/// At most 64 bytes. Most strings fit in one block, so that their lengths cost no mispredicted branch.
#[derive(Clone, Copy)]
struct Block<const VECTORS: usize>([u8x16; VECTORS]);

impl<const VECTORS: usize> Block<VECTORS> {
    /// The first bytes of `text`, with zeros past its end.
    #[inline(always)]
    fn of(text: &[u8]) -> Self {
        match text.as_chunks::<LANES>().0.first_chunk() {
            Some(vectors) => Self(vectors.map(u8x16::from_array)),
            None => Self::of_tail(text),
        }
    }

    #[cold]
    fn of_tail(text: &[u8]) -> Self {
        let mut vectors = [[0; LANES]; VECTORS];
        vectors.as_flattened_mut()[..text.len()].copy_from_slice(text);
        Self(vectors.map(u8x16::from_array))
    }

    /// A bit for each byte, the first lowest.
    #[inline(always)]
    fn bits(self, test: impl Fn(u8x16) -> u32) -> u64 {
        (0..VECTORS).fold(0, |bits, vector| {
            bits | u64::from(test(self.0[vector])) << (LANES * vector)
        })
    }

    #[inline(always)]
    fn any_of<const N: usize>(self, wanted: &[u8; N]) -> u64 {
        let equal = |bytes: u8x16| {
            wanted.iter().fold(u8x16::ZERO, |hits, &it| {
                hits | bytes.simd_eq(u8x16::splat(it))
            })
        };
        self.bits(|bytes| equal(bytes).to_bitmask())
    }
}

impl<'a> Padded<'a> {
    #[inline]
    pub fn text(self) -> &'a [u8] {
        &self.rest[..self.length]
    }

    /// The first position of `wanted` from `start`, or the length.
    #[inline(always)]
    pub fn position_of(self, wanted: u8, start: usize) -> usize {
        self.find::<4>(start, |block| block.any_of(&[wanted]))
    }

    /// The first position from `start` that `hits` has a bit for, or the length.
    #[inline(always)]
    fn find<const VECTORS: usize>(
        self,
        start: usize,
        mut hits: impl FnMut(Block<VECTORS>) -> u64,
    ) -> usize {
        let mut position = start;
        loop {
            let hits = hits(Block::of(&self.rest[position..]));
            if hits != 0 {
                return (position + hits.trailing_zeros() as usize).min(self.length);
            }
            position += LANES * VECTORS;
            if position >= self.length {
                return self.length;
            }
        }
    }

    /// Whether each byte is from 1 to 127.
    #[inline(always)]
    pub fn is_plain_ascii(self) -> bool {
        let is_other = |bytes: u8x16| i8x16::splat(1).simd_gt(bytes.cast_signed()).to_bitmask();
        self.find::<4>(0, |block| block.bits(is_other)) == self.length
    }

    #[inline(always)]
    pub fn contains_any<const N: usize>(self, wanted: &[u8; N]) -> bool {
        self.find::<2>(0, |block| block.any_of(wanted)) < self.length
    }

    /// Whether it is short, and has none of `./;<=>[`. Most names of members and variables are so.
    #[inline(always)]
    pub fn is_plain_name(self) -> bool {
        const VECTORS: usize = 2;
        let is_punctuation = |bytes: u8x16| {
            let is_among = |first: u8, last: u8| {
                let distance = bytes - u8x16::splat(first);
                distance.min(u8x16::splat(last - first)).simd_eq(distance)
            };
            (is_among(b'.', b'/') | is_among(b';', b'>') | bytes.simd_eq(u8x16::splat(b'[')))
                .to_bitmask()
        };
        let end = (Block::<VECTORS>::of(self.rest).bits(is_punctuation) | 1 << (LANES * VECTORS))
            .trailing_zeros();
        self.length.wrapping_sub(1) < end as usize
    }

    /// Where a class name that begins at `start` must end: at one of `.;[`, or at a slash that follows another or leads.
    #[inline(always)]
    pub fn class_name_end(self, start: usize) -> usize {
        const VECTORS: usize = 3;
        const LAST: usize = LANES * VECTORS - 1;
        let mut follows_slash = 1;
        self.find::<VECTORS>(start, |block| {
            let slashes = block.any_of(b"/");
            let doubled = slashes & (slashes << 1 | follows_slash);
            follows_slash = slashes >> LAST;
            block.any_of(b".;[") | doubled
        })
    }
}
