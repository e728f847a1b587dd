//! The text of manifests.

use arbitrary::{Result, Unstructured};

use super::one_in;

const ATTRIBUTES: [&str; 8] = [
    "Multi-Release: true",
    "Multi-Release: true",
    "multi-release: TRUE",
    "Multi-Release: false",
    "Multi-Release: true ",
    "Sealed: true",
    "sealed: True",
    "Built-By: Zo\u{EB}",
];

const SECTIONS: [&str; 7] = [
    "Name: p/\nSealed: true",
    "Name: p/\nSealed: false",
    "name: q/\nSEALED: TRUE",
    "Name: q\nSealed: true",
    "Name: p/\nOther: x",
    "Name: p/A.class",
    "Name: x\nMulti-Release: true\nClass-Path: lib/b.jar",
];

const ODD_LINES: [&[u8]; 15] = [
    b"",
    b" ",
    b" continued",
    b"Key:value",
    b"Key:",
    b"Key: ",
    b": value",
    b"no colon",
    b"Bad key: x",
    b"K\xC3\xA9y: x",
    b"Key: caf\xE9",
    b"\tKey: x",
    b"Name: p/",
    b"Key: Class-Path: x",
    b"Key: class-path",
];

/// A manifest with this `Class-Path`. Only if it `is_odd` may it be malformed.
pub fn generate(u: &mut Unstructured<'_>, class_path: &str, is_odd: bool) -> Result<Vec<u8>> {
    let mut headers = vec!["Manifest-Version: 1.0".to_owned()];
    for _ in 0..u.int_in_range(0..=3)? {
        headers.push((*u.choose(&ATTRIBUTES)?).to_owned());
    }
    if !class_path.is_empty() {
        let header = format!("{}: {class_path}", u.choose(&["Class-Path", "class-path"])?);
        headers.insert(u.int_in_range(0..=headers.len())?, header);
    }
    for _ in 0..*u.choose(&[0, 0, 1, 2])? {
        headers.push(String::new());
        headers.extend(u.choose(&SECTIONS)?.lines().map(str::to_owned));
    }
    let width = if one_in(u, 8)? {
        u.int_in_range(16..=30)?
    } else {
        72
    };
    let mut lines: Vec<Vec<u8>> = headers
        .iter()
        .flat_map(|header| wrapped(header.as_bytes(), width))
        .collect();
    let is_odd = is_odd && one_in(u, 3)?;
    if is_odd {
        for _ in 0..u.int_in_range(0..=2)? {
            lines.insert(u.int_in_range(0..=lines.len())?, odd_line(u)?);
        }
    }
    joined(u, &lines, is_odd)
}

fn wrapped(header: &[u8], width: usize) -> Vec<Vec<u8>> {
    let (first, rest) = header.split_at(width.min(header.len()));
    let continuations = rest.chunks(width - 1).map(|chunk| [b" ", chunk].concat());
    [first.to_vec()].into_iter().chain(continuations).collect()
}

fn odd_line(u: &mut Unstructured<'_>) -> Result<Vec<u8>> {
    Ok(match u.choose_index(4)? {
        1 => format!("Long: {}", "x".repeat(u.int_in_range(503..=507)?)).into_bytes(),
        2 => format!("{}: x", "K".repeat(u.int_in_range(69..=71)?)).into_bytes(),
        _ => u.choose(&ODD_LINES)?.to_vec(),
    })
}

fn joined(u: &mut Unstructured<'_>, lines: &[Vec<u8>], is_odd: bool) -> Result<Vec<u8>> {
    const ENDINGS: [&str; 5] = ["\r\n", "\n", "\r", "\n\r", "\r\r\n"];
    let usual = *u.choose(&ENDINGS[..if is_odd { 3 } else { 2 }])?;
    let mut text = Vec::new();
    if is_odd && one_in(u, 12)? {
        text.extend("\u{FEFF}".as_bytes());
    }
    if is_odd && one_in(u, 6)? {
        // The JVM reads in blocks, and reads a large manifest in another way.
        let size = u.choose(&[8192, 8192, 65_536])? - u.int_in_range(0..=600)?;
        while text.len() + 100 < size {
            text.extend(format!("Filler-{}: {}{usual}", text.len(), "x".repeat(80)).as_bytes());
        }
    }
    for line in lines {
        text.extend(line);
        text.extend(
            if is_odd && one_in(u, 12)? {
                u.choose(&ENDINGS)?
            } else {
                usual
            }
            .as_bytes(),
        );
    }
    if is_odd && one_in(u, 4)? {
        text.truncate(text.len() - usual.len());
        text.extend(u.choose(&["", "\n x", "\n\x1A"])?.as_bytes());
    } else if u.arbitrary()? {
        text.extend(usual.as_bytes());
    }
    Ok(text)
}
