//! What makes `java.util.zip.ZipFile` refuse a whole file. These rules are OpenJDK's, not the format's.

use std::io;

use super::directory::Directory;
use super::records::{CENTRAL_HEADER_SIZE, Header, SEE_ZIP64, SEE_ZIP64_SHORT, ZIP64_TAG};
use crate::dialect::Dialect;
use crate::source::damaged;

pub fn refused(reason: impl std::fmt::Display) -> io::Error {
    damaged(format!("the JVM refuses it, since {reason}"))
}

/// Fails if the `ZipFile` of `dialect` does not open the file that has this directory.
pub fn check(directory: &Directory, dialect: Dialect) -> io::Result<()> {
    let end = directory.end();
    if end.is_unannounced_zip64 && !dialect.reads_zip_files_in_java() {
        return Err(refused("its end record does not refer to its zip64 record"));
    } else if end.entries > end.directory_size / CENTRAL_HEADER_SIZE as u64
        && dialect.checks_zip_sizes()
    {
        return Err(refused(
            "its end record counts more entries than it has room for",
        ));
    }
    for header in directory.headers() {
        if let Some(problem) = problem_of(header, dialect) {
            return Err(refused(format!(
                "{} {problem}",
                header.name().escape_ascii()
            )));
        }
    }
    Ok(())
}

fn problem_of(header: Header<'_>, dialect: Dialect) -> Option<&'static str> {
    if dialect.refuses_malformed_entry_names() && !is_utf8(header.name()) {
        return Some("has a name that is not UTF-8");
    } else if !dialect.reads_zip_files_in_java() {
        return None;
    } else if dialect.refuses_malformed_entry_comments() && !is_utf8(header.comment()) {
        return Some("has a comment that is not UTF-8");
    } else if dialect.checks_zip_sizes() && header.length() > usize::from(u16::MAX) {
        return Some("has a header of more than 65,535 bytes");
    } else if dialect.checks_zip_sizes() && header.extra().is_empty() && zip64_size(header) > 0 {
        return Some("lacks the zip64 field that it refers to");
    }
    header.extra_fields().find_map(|field| match field.data {
        None => Some("has an extra field that is cut off"),
        Some(data) if field.tag == ZIP64_TAG && !is_sound_zip64(header, data, dialect) => {
            Some("has a malformed zip64 field")
        }
        Some(_) => None,
    })
}

pub fn is_utf8(bytes: &[u8]) -> bool {
    bytes.is_ascii() || str::from_utf8(bytes).is_ok()
}

/// How many bytes the values take that a header leaves to its zip64 field.
fn zip64_size(header: Header<'_>) -> usize {
    let wide = header
        .narrow_extent()
        .into_iter()
        .filter(|&value| value == SEE_ZIP64);
    8 * wide.count() + 4 * usize::from(header.disk() == SEE_ZIP64_SHORT)
}

fn is_sound_zip64(header: Header<'_>, data: &[u8], dialect: Dialect) -> bool {
    let mut values = data
        .as_chunks()
        .0
        .iter()
        .map(|&value| i64::from_le_bytes(value));
    if dialect.checks_zip_sizes() {
        return data.len() == zip64_size(header) && values.all(|value| value >= 0);
    }
    let [size, stored_size, _] = header.narrow_extent();
    let are_wide = [size == SEE_ZIP64, stored_size == SEE_ZIP64];
    match data.len() {
        0 => !are_wide.contains(&true),
        8 | 16 | 24 | 28 => values
            .zip(are_wide)
            .all(|(value, is_wide)| value >= 0 || !is_wide),
        _ => false,
    }
}
