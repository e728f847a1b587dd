//! `CRC32` and `Adler32`.

use crate::vm::Vm;
use crate::vm::natives::os::buffer::{BufferPart, Region};
use crate::vm::natives::os::truncation;
use crate::vm::natives::{Class, native};

#[rustfmt::skip]
pub const CLASSES: &[Class] = &[
    ("java/util/zip/CRC32", &[
        native("update", |_: &Vm, sum, byte: i32| crc(sum, &[byte as u8])),
        native("updateBytes0", |_: &Vm, sum, Region(bytes)| bytes.lend(|bytes| crc(sum, bytes))),
        native("updateByteBuffer0", |vm: &Vm, sum, BufferPart(bytes)| {
            let sum = bytes.lend(|bytes| crc(sum, bytes));
            truncation::check(vm).map(|()| sum)
        }),
    ]),
    ("java/util/zip/Adler32", &[
        native("update", |_: &Vm, sum, byte: i32| adler(sum, &[byte as u8])),
        native("updateBytes", |_: &Vm, sum, Region(bytes)| bytes.lend(|bytes| adler(sum, bytes))),
        native("updateByteBuffer", |vm: &Vm, sum, BufferPart(bytes)| {
            let sum = bytes.lend(|bytes| adler(sum, bytes));
            truncation::check(vm).map(|()| sum)
        }),
    ]),
];

fn crc(sum: i32, bytes: &[u8]) -> i32 {
    let mut hasher = crc32fast::Hasher::new_with_initial(sum as u32);
    hasher.update(bytes);
    hasher.finalize() as i32
}

fn adler(sum: i32, bytes: &[u8]) -> i32 {
    zlib_rs::adler32::adler32(sum as u32, bytes) as i32
}
