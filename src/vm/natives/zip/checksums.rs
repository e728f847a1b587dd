//! `CRC32` and `Adler32`.

use crate::vm::natives::os::raw::{memory, region};
use crate::vm::natives::{Class, native};
use crate::vm::{Obj, Throws, Vm};

pub const CLASSES: &[Class] = &[
    (
        "java/util/zip/CRC32",
        &[
            native("update", |_: &Vm, sum: i32, byte: i32| {
                crc(sum, &[byte as u8])
            }),
            native(
                "updateBytes0",
                |vm: &Vm, sum: i32, array: Obj, offset: i32, length: i32| -> Throws<i32> {
                    Ok(crc(sum, region(vm, array, offset, length)?))
                },
            ),
            native(
                "updateByteBuffer0",
                |_: &Vm, sum: i32, address: i64, offset: i32, length: i32| {
                    crc(sum, memory(address + i64::from(offset), length))
                },
            ),
        ],
    ),
    (
        "java/util/zip/Adler32",
        &[
            native("update", |_: &Vm, sum: i32, byte: i32| {
                adler(sum, &[byte as u8])
            }),
            native(
                "updateBytes",
                |vm: &Vm, sum: i32, array: Obj, offset: i32, length: i32| -> Throws<i32> {
                    Ok(adler(sum, region(vm, array, offset, length)?))
                },
            ),
            native(
                "updateByteBuffer",
                |_: &Vm, sum: i32, address: i64, offset: i32, length: i32| {
                    adler(sum, memory(address + i64::from(offset), length))
                },
            ),
        ],
    ),
];

fn crc(sum: i32, bytes: &[u8]) -> i32 {
    let mut hasher = crc32fast::Hasher::new_with_initial(sum as u32);
    hasher.update(bytes);
    hasher.finalize() as i32
}

fn adler(sum: i32, bytes: &[u8]) -> i32 {
    zlib_rs::adler32::adler32(sum as u32, bytes) as i32
}
