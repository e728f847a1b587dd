//! Undoing `jlink --compress`.

use std::io;

use super::{Image, word};
use crate::classfile::tag;
use crate::source::{damaged, inflate, limits};

const MAGIC: u32 = 0xCAFE_FAFA;
const HEADER_SIZE: usize = 29;
/// jlink applies each of its two methods at most once.
const MOST_LAYERS: usize = 2;

const SHARED_STRING: u8 = 23;
const SHARED_DESCRIPTOR: u8 = 25;

/// The content of a compressed resource. Each layer has a header that names its method.
pub fn expand(image: &Image, stored: &[u8]) -> io::Result<Vec<u8>> {
    let mut content = stored.to_vec();
    for _ in 0..MOST_LAYERS {
        let Some((header, body)) = content.split_first_chunk::<HEADER_SIZE>() else {
            break;
        };
        if word(header, 0) != Some(MAGIC) {
            break;
        }
        let size = header[12..]
            .first_chunk()
            .map_or(0, |&size| u64::from_ne_bytes(size));
        content = match image.string(word(header, 20).unwrap_or(0) as usize) {
            b"zip" => inflate::zlib(body, size as usize)?,
            b"compact-cp" => restore_pool(image, body)
                .ok_or_else(|| damaged("its shared strings are damaged"))?,
            method => {
                return Err(damaged(format!(
                    "it is compressed with {}",
                    method.escape_ascii()
                )));
            }
        };
    }
    Ok(content)
}

/// Puts the strings that a class file shares with the image back into its constant pool.
fn restore_pool(image: &Image, mut rest: &[u8]) -> Option<Vec<u8>> {
    let mut class = rest.split_off(..10)?.to_vec();
    let mut slots = usize::from(u16::from_be_bytes([class[8], class[9]]));
    while slots > 1 && class.len() < limits::ENTRY_SIZE {
        let tag = *rest.first()?;
        if let SHARED_STRING | SHARED_DESCRIPTOR = tag {
            rest = &rest[1..];
            let mut text = image.string(number(&mut rest)?).to_vec();
            if tag == SHARED_DESCRIPTOR {
                let length = number(&mut rest)?;
                text = restore_descriptor(image, &text, rest.split_off(..length)?)?;
            }
            class.push(tag::UTF8);
            class.extend(u16::try_from(text.len()).ok()?.to_be_bytes());
            class.extend(text);
        } else {
            let length = match tag {
                tag::UTF8 => 3 + usize::from(u16::from_be_bytes(*rest[1..].first_chunk()?)),
                tag::CLASS | tag::STRING | tag::METHOD_TYPE | tag::MODULE | tag::PACKAGE => 3,
                tag::METHOD_HANDLE => 4,
                tag::INTEGER
                | tag::FLOAT
                | tag::FIELD..=tag::NAME_AND_TYPE
                | tag::DYNAMIC
                | tag::INVOKE_DYNAMIC => 5,
                tag::LONG | tag::DOUBLE => 9,
                _ => return None,
            };
            class.extend(rest.split_off(..length)?);
        }
        slots -= if matches!(tag, tag::LONG | tag::DOUBLE) {
            2
        } else {
            1
        };
    }
    class.extend(rest);
    Some(class)
}

/// `outline` is a descriptor without its class names, and `names` has a package and a simple name for each.
fn restore_descriptor(image: &Image, outline: &[u8], mut names: &[u8]) -> Option<Vec<u8>> {
    let mut text = Vec::new();
    for &byte in outline {
        text.push(byte);
        if byte == b'L' && !names.is_empty() {
            let package = image.string(number(&mut names)?);
            if !package.is_empty() {
                text.extend(package);
                text.push(b'/');
            }
            text.extend(image.string(number(&mut names)?));
        }
    }
    Some(text)
}

/// A number of four bytes, or, if its top bit is set, of as many as its next two bits say.
fn number(rest: &mut &[u8]) -> Option<usize> {
    let head = *rest.split_off_first()?;
    let (length, high) = if head & 0x80 == 0 {
        (4, head)
    } else {
        (usize::from(head >> 5 & 3), head & 0x1F)
    };
    let tail = rest.split_off(..length.checked_sub(1)?)?;
    Some(
        tail.iter()
            .fold(usize::from(high), |sum, &byte| sum << 8 | usize::from(byte)),
    )
}
