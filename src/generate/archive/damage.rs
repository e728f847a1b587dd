//! Ways in which a zip file's structure can be unusual or wrong.

use arbitrary::{Result, Unstructured};

use super::one_in;
use crate::generate::zip::{Entry, SEE_ZIP64, Zip, numbers};

type EntryDamage = fn(&mut Unstructured<'_>, &mut Entry) -> Result<()>;
type FileDamage = fn(&mut Unstructured<'_>, &mut Zip) -> Result<()>;

const OF_ENTRIES: [EntryDamage; 10] = [
    extra_fields,
    zip64_field,
    zip64_field,
    comment,
    name,
    method_and_flags,
    sizes,
    local_header,
    central_header,
    data,
];
const OF_FILES: [FileDamage; 6] = [
    prefix,
    suffix,
    end_comment,
    end_record,
    zip64_record,
    zip64_record,
];

pub fn apply(u: &mut Unstructured<'_>, zip: &mut Zip) -> Result<()> {
    for _ in 0..*u.choose(&[0, 1, 1, 1, 2, 2, 3])? {
        if one_in(u, 3)? {
            u.choose(&OF_FILES)?(u, zip)?;
        } else {
            let entry = u.choose_index(zip.entries.len())?;
            u.choose(&OF_ENTRIES)?(u, &mut zip.entries[entry])?;
        }
    }
    Ok(())
}

/// An amount by which a number is wrong.
fn error(u: &mut Unstructured<'_>) -> Result<i64> {
    u.choose(&[1, -1, 2, -2, 4, -4, 46, -46, 1000, -1000, 70_000])
        .copied()
}

/// Some of the time a record's signature, or a whole small zip file.
fn junk(u: &mut Unstructured<'_>) -> Result<Vec<u8>> {
    Ok(match u.choose_index(7)? {
        0 => b"#!/bin/sh\nexec java -jar \"$0\"\n".to_vec(),
        1 => vec![0; u.int_in_range(1..=100)?],
        2 => [
            &b"PK\x05\x06"[..],
            &vec![*u.choose(&[0, 1, 0xFF])?; u.int_in_range(16..=20)?],
        ]
        .concat(),
        3 => Zip {
            entries: vec![Entry::stored("inner", b"x")],
            ..Zip::default()
        }
        .to_bytes(),
        4 => b"caf\xE9".to_vec(),
        5 => vec![b' '; u.int_in_range(990..=1030)?],
        _ => vec![b' '; u.int_in_range(65_500..=65_535)?],
    })
}

fn extra_fields(u: &mut Unstructured<'_>, entry: &mut Entry) -> Result<()> {
    for _ in 0..u.int_in_range(1..=2)? {
        let tag = *u.choose(&[0xCAFE, 0x5455, 0x000A, 0x7075, 0xD935, 0, 1])?;
        let length = *u.choose(&[0, 1, 4, 5, 8, 16, 24, 28, 32])?;
        let declared = if one_in(u, 5)? {
            length + u.int_in_range(1..=8)?
        } else {
            length
        };
        entry
            .extra
            .extend(numbers(&[(tag, 2), (declared as u64, 2)]));
        entry.extra.extend(vec![0; length]);
    }
    entry.extra.extend(vec![0; *u.choose(&[0, 0, 1, 3])?]);
    Ok(())
}

fn zip64_field(u: &mut Unstructured<'_>, entry: &mut Entry) -> Result<()> {
    entry.are_wide = u.arbitrary()?;
    let present = if one_in(u, 3)? {
        u.arbitrary()?
    } else {
        entry.are_wide
    };
    entry.zip64 = if one_in(u, 8)? {
        None
    } else {
        Some((present, *u.choose(&[0, 0, 0, 0, 4, 8, 1])?))
    };
    if one_in(u, 6)? {
        entry.disk = 0xFFFF;
    }
    Ok(())
}

fn comment(u: &mut Unstructured<'_>, entry: &mut Entry) -> Result<()> {
    entry.comment = if one_in(u, 2)? {
        junk(u)?
    } else {
        u.choose(&[&b"caf\xC3\xA9"[..], b"caf\xE9", b"\xED\xA0\x80"])?
            .to_vec()
    };
    entry.flags |= u.choose(&[0, 0x800])?;
    Ok(())
}

fn name(u: &mut Unstructured<'_>, entry: &mut Entry) -> Result<()> {
    entry.name = u
        .choose(&[
            &b"caf\xE9"[..],
            b"\xC0\x80",
            b"\xED\xA0\x80",
            b"\xF0\x9F\x98\x80",
            b"",
            b"a\0b",
            b"../up",
            b"caf\xE9/",
        ])?
        .to_vec();
    entry.flags |= u.choose(&[0, 0x800])?;
    Ok(())
}

fn method_and_flags(u: &mut Unstructured<'_>, entry: &mut Entry) -> Result<()> {
    match u.choose_index(3)? {
        0 => entry.has_descriptor = true,
        1 => entry.flags |= 1 << u.int_in_range(0..=15)?,
        _ => entry.method = *u.choose(&[0, 8, 0, 8, 9, 12, 93])?,
    }
    Ok(())
}

fn sizes(u: &mut Unstructured<'_>, entry: &mut Entry) -> Result<()> {
    match u.choose_index(7)? {
        0 => entry.checksum ^= 1,
        1 | 2 => entry.size = entry.size.saturating_add_signed(error(u)?),
        3 | 4 => entry.stored_size = entry.stored_size.saturating_add_signed(error(u)?),
        5 => entry.offset_error = error(u)?,
        _ => entry.size = *u.choose(&[0, SEE_ZIP64, 20_000_000])?,
    }
    Ok(())
}

fn local_header(u: &mut Unstructured<'_>, entry: &mut Entry) -> Result<()> {
    match u.choose_index(3)? {
        0 => entry.local_name = Some(u.choose(&[&b""[..], b"other", &[b'x'; 200]])?.to_vec()),
        1 => entry.local_extra = junk(u)?,
        _ if is_manifest(entry) => entry
            .local_patches
            .push((u.choose_index(26)?, u.arbitrary()?)),
        _ => entry
            .local_patches
            .push((u.choose_index(30)?, u.arbitrary()?)),
    }
    Ok(())
}

fn central_header(u: &mut Unstructured<'_>, entry: &mut Entry) -> Result<()> {
    entry
        .central_patches
        .push((u.choose_index(46)?, *u.choose(&[0, 1, 2, 3])?));
    Ok(())
}

fn data(u: &mut Unstructured<'_>, entry: &mut Entry) -> Result<()> {
    if entry.data.is_empty() || is_manifest(entry) && entry.method != 0 {
        entry.data.extend(b"junk");
    } else if entry.method == 0 {
        // Content past the declared size, in a stream that may go wrong there.
        entry.data.extend(vec![7; *u.choose(&[0, 1, 999])?]);
        entry.deflate(*u.choose(&[6, 0])?);
        entry.data[0] &= *u.choose(&[0xFF, 0xFE])?;
        entry
            .data
            .extend(u.choose(&[&[][..], &[0xFF; 4], &[0; 4]])?.iter());
    } else {
        let position = u.choose_index(entry.data.len())?;
        entry.data[position] ^= 1 << u.int_in_range(0..=7)?;
    }
    entry.stored_size = entry.data.len() as u64;
    Ok(())
}

/// Its text is never garbled, since that could turn a URL into one of another machine.
fn is_manifest(entry: &Entry) -> bool {
    entry.name.to_ascii_uppercase().ends_with(b".MF")
}

fn prefix(u: &mut Unstructured<'_>, zip: &mut Zip) -> Result<()> {
    (zip.prefix, zip.counts_prefix) = (junk(u)?, u.arbitrary()?);
    Ok(())
}

fn suffix(u: &mut Unstructured<'_>, zip: &mut Zip) -> Result<()> {
    match u.choose_index(4)? {
        0 | 1 => zip.suffix = junk(u)?,
        2 => zip.suffix = vec![0; u.int_in_range(65_610..=65_620)?],
        _ => zip.cut = *u.choose(&[1, 2, 22, 100, usize::MAX])?,
    }
    Ok(())
}

fn end_comment(u: &mut Unstructured<'_>, zip: &mut Zip) -> Result<()> {
    zip.comment = junk(u)?;
    if one_in(u, 3)? {
        zip.comment_size_error = error(u)?;
    }
    Ok(())
}

fn end_record(u: &mut Unstructured<'_>, zip: &mut Zip) -> Result<()> {
    match u.choose_index(6)? {
        0 => {
            zip.directory_padding = u
                .choose(&[&[0; 1][..], &[0; 46], b"PK\x05\x05\0\0"])?
                .to_vec()
        }
        1 => zip.are_wide = u.arbitrary()?,
        2 => zip.end_errors[0] = error(u)?,
        _ => zip.end_errors[u.choose_index(3)?] = error(u)?,
    }
    Ok(())
}

fn zip64_record(u: &mut Unstructured<'_>, zip: &mut Zip) -> Result<()> {
    let mut errors = [0; 4];
    if one_in(u, 3)? {
        errors[u.choose_index(4)?] = error(u)?;
    }
    (zip.zip64_errors, zip.are_wide) = (Some(errors), u.arbitrary()?);
    Ok(())
}
