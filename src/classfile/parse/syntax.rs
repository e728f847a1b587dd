//! The syntax of strings, names and descriptors (JVMS 4.2, 4.3, 4.4.7).

use crate::classfile::Padded;
use crate::dialect::Dialect;
use crate::fault::FormatRule;
use crate::names::mutf8;

/// What a text is refused with: a rule about one of its parts, or `None` for the caller's rule about the whole.
pub(super) type Flaw = Option<FormatRule>;

const ILLEGAL_NAME: Flaw = Some(FormatRule::IllegalNameInDescriptor);
const MAX_DIMENSIONS: usize = 255;

/// The syntax of one class-file version in one release.
#[derive(Clone, Copy)]
pub(super) struct Syntax {
    pub dialect: Dialect,
    pub major: u16,
}

impl Syntax {
    pub fn is_modified_utf8(self, mut text: &[u8]) -> bool {
        let needs_shortest_form = self.major > 47;
        loop {
            text = match *text {
                [] => return true,
                [0x01..=0x7F, ref rest @ ..] | [0xC0, 0x80, ref rest @ ..] => rest,
                [0xC0 | 0xC1, ..] | [0xE0, 0x80..=0x9F, ..] if needs_shortest_form => return false,
                [0xC0..=0xDF, 0x80..=0xBF, ref rest @ ..] => rest,
                [0xE0..=0xEF, 0x80..=0xBF, 0x80..=0xBF, ref rest @ ..] => rest,
                _ => return false,
            };
        }
    }

    /// Before version 49, names are those of the Java language.
    pub fn needs_identifiers(self) -> bool {
        self.major < 49
    }

    fn allows_trailing_slash(self) -> bool {
        self.needs_identifiers() && self.dialect.allows_trailing_slash_in_old_names()
    }

    #[inline]
    pub fn is_field_name(self, name: Padded<'_>) -> bool {
        if self.needs_identifiers() {
            return self.identifier_end(name.text(), 0, false) == Some(name.length);
        }
        name.length > 0 && !name.contains_any(b"./;[")
    }

    #[inline]
    pub fn is_method_name(self, name: Padded<'_>) -> bool {
        match name.text() {
            [] => false,
            special @ [b'<', ..] => special == b"<init>" || special == b"<clinit>",
            _ if self.needs_identifiers() => self.is_field_name(name),
            _ => !name.contains_any(b"./;[<>"),
        }
    }

    /// The name of a class or an array class.
    #[inline]
    pub fn class_name(self, padded: Padded<'_>) -> Result<(), Flaw> {
        let name = padded.text();
        let is_legal = match name {
            [] => false,
            [b'[', ..] => return self.field_descriptor(padded),
            [.., b'/'] if !self.dialect.has_lax_class_names() && !self.allows_trailing_slash() => {
                false
            }
            _ if self.needs_identifiers() => self.identifier_end(name, 0, true) == Some(name.len()),
            _ if self.dialect.has_lax_class_names() => {
                memchr::memchr3(b'.', b';', b'[', name).is_none()
            }
            _ => padded.class_name_end(0) == name.len(),
        };
        if is_legal { Ok(()) } else { Err(None) }
    }

    #[inline]
    pub fn field_descriptor(self, descriptor: Padded<'_>) -> Result<(), Flaw> {
        if self.type_end(descriptor, 0)? == descriptor.length {
            Ok(())
        } else {
            Err(None)
        }
    }

    /// Gives the number of local variables that the parameters fill.
    #[inline(always)]
    pub fn method_descriptor(self, descriptor: Padded<'_>) -> Result<u16, Flaw> {
        let (position, slots) = self.parameters(descriptor)?;
        if descriptor.text()[position..] == *b"V"
            || self.type_end(descriptor, position)? == descriptor.length
        {
            Ok(slots)
        } else {
            Err(None)
        }
    }

    /// Gives the position of the return type, and the number of local variables that the parameters fill.
    #[inline(always)]
    pub fn parameters(self, descriptor: Padded<'_>) -> Result<(usize, u16), Flaw> {
        if !descriptor.text().starts_with(b"(") {
            return Err(None);
        }
        let (mut position, mut slots) = (1, 0_u16);
        loop {
            match descriptor.text().get(position) {
                Some(b')') => return Ok((position + 1, slots)),
                letter => {
                    slots = slots.saturating_add(1 + u16::from(matches!(letter, Some(b'J' | b'D'))))
                }
            }
            position = self.type_end(descriptor, position)?;
        }
    }

    /// The end of the field type that begins at `start`.
    #[inline(always)]
    fn type_end(self, text: Padded<'_>, start: usize) -> Result<usize, Flaw> {
        let mut position = start;
        loop {
            match text.text().get(position) {
                Some(b'L') => return self.class_type_end(text, position + 1),
                Some(b'B' | b'C' | b'D' | b'F' | b'I' | b'J' | b'S' | b'Z') => {
                    return Ok(position + 1);
                }
                Some(b'[') if position - start == MAX_DIMENSIONS => {
                    return Err(Some(FormatRule::TooManyDimensions));
                }
                Some(b'[') => position += 1,
                _ => return Err(None),
            }
        }
    }

    /// The position after the semicolon that ends the class name at `start`.
    #[inline(always)]
    fn class_type_end(self, padded: Padded<'_>, start: usize) -> Result<usize, Flaw> {
        if self.needs_identifiers() || self.dialect.has_lax_class_names() {
            return self.old_class_type_end(padded.text(), start);
        }
        let (text, end) = (padded.text(), padded.class_name_end(start));
        if text.get(end) == Some(&b';') && end > start && text[end - 1] != b'/' {
            Ok(end + 1)
        } else if text[end..].contains(&b';') {
            Err(ILLEGAL_NAME)
        } else {
            Err(None)
        }
    }

    #[inline(never)]
    fn old_class_type_end(self, text: &[u8], start: usize) -> Result<usize, Flaw> {
        if self.needs_identifiers() {
            let end = self
                .identifier_end(text, start, true)
                .filter(|&end| text.get(end) == Some(&b';'));
            return end.map(|end| end + 1).ok_or(None);
        }
        let end = start + memchr::memchr2(b'.', b';', &text[start..]).ok_or(None)?;
        if text[end] == b';' {
            Ok(end + 1)
        } else {
            Err(ILLEGAL_NAME)
        }
    }

    /// The end of the Java identifier at `start`, or with `is_class` of identifiers joined by slashes. Only the very
    /// first character has to be fit to start one.
    fn identifier_end(self, text: &[u8], start: usize, is_class: bool) -> Option<usize> {
        let mut position = start;
        let mut follows_slash = false;
        while let Some(&byte) = text.get(position) {
            let is_first = position == start;
            position += match byte {
                b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'$' => 1,
                b'0'..=b'9' if !is_first => 1,
                b'/' if is_class && follows_slash => return None,
                b'/' if is_class => 1,
                ..0x80 => break,
                _ => match first_code_point(&text[position..]) {
                    (point, length) if self.dialect.allows_in_identifier(point, is_first) => length,
                    _ => break,
                },
            };
            follows_slash = byte == b'/';
        }
        (position > start).then_some(position)
    }
}

/// The character that `text` starts with, which is not ASCII, and its length in bytes.
fn first_code_point(text: &[u8]) -> (u32, usize) {
    let length = if text[0] < 0xE0 { 2 } else { 3 };
    match char::decode_utf16(mutf8::units(text)).next() {
        Some(Ok(character)) => (character.into(), length * character.len_utf16()),
        Some(Err(lone)) => (lone.unpaired_surrogate().into(), length),
        None => (0, length),
    }
}
