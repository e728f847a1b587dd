//! The table of mounted file systems, in the format of `fstab(5)`.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use super::{DISPATCHER, LINUX_DISPATCHER, unix};
use crate::vm::natives::os::errors::errno;
use crate::vm::natives::os::handles;
use crate::vm::natives::os::raw::CText;
use crate::vm::natives::{Class, native};
use crate::vm::{Obj, Throws, Vm};

pub const CLASSES: &[Class] = &[
    (
        LINUX_DISPATCHER,
        &[
            native("setmntent0", open),
            native("getmntent0", next_entry),
            native("endmntent", handles::remove::<Table>),
        ],
    ),
    (
        DISPATCHER,
        &[
            native("getlinelen", |vm: &Vm, table| {
                Ok(next_line(vm, table)?.map_or(-1, |line| line.len() as i32))
            }),
            native("rewind", |vm: &Vm, table| {
                handles::with(vm, table, |table: &mut Table| table.position = 0)
            }),
        ],
    ),
];

struct Table {
    text: Vec<u8>,
    position: usize,
}

fn open(vm: &Vm, path: CText) -> Throws<i64> {
    let text = unix(
        vm,
        std::fs::read(OsStr::from_bytes(path.0.to_bytes())).map_err(errno),
    )?;
    Ok(handles::insert(vm, Table { text, position: 0 }))
}

fn next_line(vm: &Vm, table: i64) -> Throws<Option<Vec<u8>>> {
    handles::with(vm, table, |Table { text, position }| {
        let line = text[*position..]
            .split_inclusive(|&byte| byte == b'\n')
            .next()?;
        *position += line.len();
        Some(line.to_vec())
    })
}

fn next_entry(vm: &Vm, table: i64, entry: Obj) -> Throws<i32> {
    while let Some(line) = next_line(vm, table)? {
        let fields: Vec<_> = line
            .split(u8::is_ascii_whitespace)
            .filter(|field| !field.is_empty())
            .collect();
        if fields.len() >= 4 && !fields[0].starts_with(b"#") {
            for (name, field) in ["name", "dir", "fstype", "opts"].into_iter().zip(fields) {
                entry.set_field(name, Some(vm.new_bytes(&unescape(field))?));
            }
            return Ok(0);
        }
    }
    Ok(-1)
}

/// White space and backslashes are written as three octal digits.
fn unescape(mut field: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    loop {
        let byte;
        (byte, field) = match field {
            [
                b'\\',
                high @ b'0'..=b'3',
                middle @ b'0'..=b'7',
                low @ b'0'..=b'7',
                rest @ ..,
            ] => ((high & 7) << 6 | (middle & 7) << 3 | low & 7, rest),
            [byte, rest @ ..] => (*byte, rest),
            [] => return bytes,
        };
        bytes.push(byte);
    }
}
