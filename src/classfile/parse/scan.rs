//! Searching the pool's strings eight bytes at a time. They are too short for `memchr` to pay.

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

/// The position of the first byte from `start` on that `marks` gives a high bit.
#[inline(always)]
fn find(text: &[u8], start: usize, mut marks: impl FnMut(u64) -> u64) -> Option<usize> {
    let mut position = start;
    while position < text.len() {
        let marked = marks(word_at(text, position));
        if marked != 0 {
            return Some(position + marked.trailing_zeros() as usize / 8);
        }
        position += 8;
    }
    None
}

/// Whether every byte is from 1 to 127.
#[inline]
pub(super) fn is_plain(text: &[u8]) -> bool {
    find(text, 0, |word| (word | word.wrapping_sub(ONES)) & HIGH_BITS).is_none()
}

#[inline(always)]
fn separators(word: u64) -> u64 {
    matches(word, b'.') | matches(word, b';') | matches(word, b'[')
}

/// Whether there is one of `.;[/`.
#[inline]
pub(super) fn has_separator(text: &[u8]) -> bool {
    find(text, 0, |word| separators(word) | matches(word, b'/')).is_some()
}

/// Whether there is one of `.;[/<>`.
#[inline]
pub(super) fn has_separator_or_angle(text: &[u8]) -> bool {
    find(text, 0, |word| separators(word) | matches(word, b'/') | matches(word, b'<') | matches(word, b'>')).is_some()
}

/// Where a class name that begins at `start` must end: at one of `.;[`, or at a slash that follows another or leads.
#[inline]
pub(super) fn class_name_end(text: &[u8], start: usize) -> usize {
    let mut follows_slash = 0x80;
    let end = find(text, start, |word| {
        let slashes = matches(word, b'/');
        let doubled = slashes & (slashes << 8 | follows_slash);
        follows_slash = slashes >> 56;
        separators(word) | doubled
    });
    end.unwrap_or(text.len())
}
