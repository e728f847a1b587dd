//! Modified UTF-8 (JVMS 4.4.7): UTF-16 code units in one to three bytes each, lone surrogates included.

use std::borrow::Cow;

/// The UTF-16 code units of `bytes`. A malformed byte stands for itself.
pub fn units(mut bytes: &[u8]) -> impl Iterator<Item = u16> {
    let low = |byte: u8| u16::from(byte & 0x3F);
    std::iter::from_fn(move || {
        let (unit, length) = match *bytes {
            [] => return None,
            [a @ 0xC0..=0xDF, b @ 0x80..=0xBF, ..] => (u16::from(a & 0x1F) << 6 | low(b), 2),
            [a @ 0xE0..=0xEF, b @ 0x80..=0xBF, c @ 0x80..=0xBF, ..] => {
                (u16::from(a & 0x0F) << 12 | low(b) << 6 | low(c), 3)
            }
            [a, ..] => (u16::from(a), 1),
        };
        bytes = &bytes[length..];
        Some(unit)
    })
}

/// The text of `bytes`, with U+FFFD for each lone surrogate.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    match str::from_utf8(bytes) {
        Ok(text) => Cow::Borrowed(text),
        Err(_) => char::decode_utf16(units(bytes))
            .map(|c| c.unwrap_or(char::REPLACEMENT_CHARACTER))
            .collect(),
    }
}

pub fn encode_units(units: impl IntoIterator<Item = u16>) -> Vec<u8> {
    let units = units.into_iter();
    let mut bytes = Vec::with_capacity(units.size_hint().0);
    let tail = |bits: u16| 0x80 | (bits & 0x3F) as u8;
    for unit in units {
        match unit {
            1..=0x7F => bytes.push(unit as u8),
            0 | 0x80..=0x7FF => bytes.extend([0xC0 | (unit >> 6) as u8, tail(unit)]),
            _ => bytes.extend([0xE0 | (unit >> 12) as u8, tail(unit >> 6), tail(unit)]),
        }
    }
    bytes
}

pub fn encode(text: &str) -> Cow<'_, [u8]> {
    // Without an early exit, the test is made on many bytes at a time.
    if text
        .bytes()
        .fold(true, |is_same, byte| is_same & (1..0xF0).contains(&byte))
    {
        Cow::Borrowed(text.as_bytes())
    } else {
        Cow::Owned(encode_units(text.encode_utf16()))
    }
}
