//! Searching the pool's strings many bytes at a time. They are too short for `memchr` to pay.

const MAX_BLOCK: usize = 64;

/// Any window of this masks off the end of a block.
static ONES_THEN_ZEROS: &[u8] = [[1; MAX_BLOCK], [0; MAX_BLOCK]].as_flattened();

/// A string together with the rest of the file, which lets a search read a whole block past its end.
#[derive(Clone, Copy)]
pub(super) struct Padded<'a> {
    pub rest: &'a [u8],
    pub length: usize,
}

impl<'a> Padded<'a> {
    #[inline]
    pub fn text(self) -> &'a [u8] {
        &self.rest[..self.length]
    }

    /// Most strings fit in one block, so that their lengths cost no mispredicted branch. `is_wanted` must have no
    /// branch either, for the compiler to turn the block into vector instructions.
    #[inline(always)]
    pub fn contains<const BLOCK: usize>(self, is_wanted: impl Fn(u8) -> bool) -> bool {
        let mut position = 0;
        while let Some(block) = self.rest[position..].first_chunk::<BLOCK>() {
            let is_inside = &ONES_THEN_ZEROS[MAX_BLOCK - (self.length - position).min(BLOCK)..][..BLOCK];
            let hits = (0..BLOCK).fold(0, |hits, at| hits | u8::from(is_wanted(block[at])) & is_inside[at]);
            position += BLOCK;
            if hits != 0 || position >= self.length {
                return hits != 0;
            }
        }
        self.text()[position..].iter().any(|&byte| is_wanted(byte))
    }
}

const ONES: u64 = u64::from_le_bytes([1; 8]);
const HIGH_BITS: u64 = 0x80 * ONES;

/// The bytes of `text` from `position`, which lies inside it, with `a` for those past its end.
#[inline(always)]
fn word_at(text: &[u8], position: usize) -> u64 {
    const FILLER: u64 = b'a' as u64 * ONES;
    if let Some(&word) = text[position..].first_chunk() {
        return u64::from_le_bytes(word);
    }
    let bits = 8 * (text.len() - position);
    match text.last_chunk() {
        Some(&word) => u64::from_le_bytes(word) >> (64 - bits) | FILLER << bits,
        None => text[position..].iter().rev().fold(FILLER, |word, &byte| word << 8 | u64::from(byte)),
    }
}

/// Sets the high bit of each byte of `word` that equals `byte`, and clears all other bits.
#[inline(always)]
fn matches(word: u64, byte: u8) -> u64 {
    let difference = word ^ (u64::from(byte) * ONES);
    !(((difference & !HIGH_BITS) + !HIGH_BITS) | difference) & HIGH_BITS
}

/// Where a class name that begins at `start` must end: at one of `.;[`, or at a slash that follows another or leads.
#[inline]
pub(super) fn class_name_end(text: &[u8], start: usize) -> usize {
    let (mut position, mut follows_slash) = (start, 0x80);
    while position < text.len() {
        let word = word_at(text, position);
        let slashes = matches(word, b'/');
        let doubled = slashes & (slashes << 8 | follows_slash);
        let ends = matches(word, b'.') | matches(word, b';') | matches(word, b'[') | doubled;
        if ends != 0 {
            return position + ends.trailing_zeros() as usize / 8;
        }
        (position, follows_slash) = (position + 8, slashes >> 56);
    }
    text.len()
}
