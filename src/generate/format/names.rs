//! Names and descriptors: legal ones, however odd, and ones near the edge of the syntax.

use arbitrary::Result;

use super::Draft;
use crate::names::mutf8;

/// Identifiers in every version of Unicode that a JDK has, with a zero character and one outside the basic plane.
const IDENTIFIERS: &[&str] = &["a", "value", "$", "_x", "é", "名前", "x\0", "\u{10400}"];

/// Names that only the JVM allows, from version 49.
const JVM_NAMES: &[&[u8]] = &[
    b"a b-c",
    b"1",
    b"(",
    b")V",
    b"\"",
    b"\\",
    b"%s",
    b"\xED\xA0\x80",
    b"\t",
];

/// Pieces that decide whether a name or a descriptor is legal.
const PIECES: &[&[u8]] = &[
    b"/",
    b"//",
    b".",
    b";",
    b"[",
    b"<",
    b">",
    b"(",
    b")",
    b"L",
    b"V",
    b"I",
    b"J",
    b"a",
    b"1",
    b" ",
    b"-",
    b"$",
    b"L;",
    b"()",
    b"\xC0\x80",
    b"\xC2\xB7",
    b"\xC2\xA4",
    b"\xCC\x81",
    b"\xED\xB0\x80",
    b"\xC1\x81",
];

impl Draft<'_, '_> {
    /// A legal name for a field or a method.
    pub fn name(&mut self) -> Result<Vec<u8>> {
        if self.major() >= 49 && self.u.ratio(1, 6)? {
            return Ok(self.pick(JVM_NAMES)?.to_vec());
        }
        Ok(mutf8::encode(self.pick(IDENTIFIERS)?).into_owned())
    }

    pub fn unique_name(&mut self, number: usize) -> Result<Vec<u8>> {
        Ok([self.name()?, number.to_string().into_bytes()].concat())
    }

    /// The name of a class that need not exist.
    pub fn class_name(&mut self) -> Result<Vec<u8>> {
        Ok([
            self.pick(&["", "p/", "some/longer/pkg/"])?.as_bytes(),
            &self.name()?,
        ]
        .concat())
    }

    pub fn field_type(&mut self) -> Result<Vec<u8>> {
        let dimensions = if self.u.ratio(1, 64)? {
            255
        } else {
            self.pick(&[0, 0, 0, 0, 1, 2])?
        };
        let element = match self.u.int_in_range(0..=4)? {
            0 => b"Ljava/lang/String;".to_vec(),
            1 => [b"L", &*self.class_name()?, b";"].concat(),
            _ => vec![self.pick(b"BCDFIJSZ")?],
        };
        Ok([vec![b'['; dimensions], element].concat())
    }

    /// The descriptor of a method that returns nothing.
    pub fn void_descriptor(&mut self) -> Result<Vec<u8>> {
        let parameters = (0..self.u.int_in_range(0..=3)?)
            .map(|_| self.field_type())
            .collect::<Result<Vec<_>>>()?;
        Ok([b"(", &*parameters.concat(), b")V"].concat())
    }

    pub fn method_descriptor(&mut self) -> Result<Vec<u8>> {
        let mut descriptor = self.void_descriptor()?;
        if self.u.arbitrary()? {
            descriptor.pop();
            descriptor.extend(self.field_type()?);
        }
        Ok(descriptor)
    }

    /// A name or a descriptor of any sort, legal or nearly so.
    pub fn odd_text(&mut self) -> Result<Vec<u8>> {
        let text = match self.u.int_in_range(0..=4)? {
            0 => self
                .pick::<&[u8]>(&[b"<init>", b"<clinit>", b"", b"V"])?
                .to_vec(),
            1 => self.name()?,
            2 => self.class_name()?,
            3 => self.field_type()?,
            _ => self.method_descriptor()?,
        };
        if self.u.arbitrary()? {
            self.twisted(&text)
        } else {
            Ok(text)
        }
    }

    /// `text` with a small change, most often at one end.
    pub fn twisted(&mut self, text: &[u8]) -> Result<Vec<u8>> {
        let anywhere = self.u.int_in_range(0..=text.len())?;
        let mut position = self.pick(&[
            anywhere,
            anywhere,
            0,
            text.len().min(1),
            text.len().saturating_sub(1),
            text.len(),
        ])?;
        let is_inside_character =
            |position: usize| text.get(position).is_some_and(|byte| byte & 0xC0 == 0x80);
        while is_inside_character(position) {
            position += 1;
        }
        let (before, after) = text.split_at(position);
        let after_one = match after {
            [first, rest @ ..] if first.is_ascii() => rest,
            _ => after,
        };
        let piece = self.pick(PIECES)?;
        Ok(match self.u.int_in_range(0..=15)? {
            0 => before.to_vec(),
            1 | 2 => [before, after_one].concat(),
            3 => [before, &[b'['; 256][self.u.int_in_range(0..=2)?..], after].concat(),
            4 => {
                let last = self.pick(&[0x7FF, 0xFFFF, 0x1_FFFF])?;
                let character =
                    char::from_u32(self.u.int_in_range(0x80..=last)?).unwrap_or_default();
                [
                    before,
                    &mutf8::encode(character.encode_utf8(&mut [0; 4])),
                    after,
                ]
                .concat()
            }
            5..=7 => [before, piece, after_one].concat(),
            _ => [before, piece, after].concat(),
        })
    }
}
