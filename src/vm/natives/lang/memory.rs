//! `Unsafe`: reading and writing memory. Only one thread runs at a time, so every access is volatile and atomic.
//!
//! A place is an object and an offset, or null and an address. That it is valid is the caller's promise, as on any JVM.

use super::{Class, native, nothing};
use crate::vm::{Obj, Plain, Ref, Vm};

pub const NATIVES: &[Class] = &[(
    "jdk/internal/misc/Unsafe",
    &[
        native("getReference", get::<Ref>),
        native("getReferenceVolatile", get::<Ref>),
        native("getInt", get::<i32>),
        native("getIntVolatile", get::<i32>),
        native("getLong", get::<i64>),
        native("getLongVolatile", get::<i64>),
        native("getBoolean", get_boolean),
        native("getBooleanVolatile", get_boolean),
        native("getByte", get::<i8>),
        native("getByteVolatile", get::<i8>),
        native("getShort", get::<i16>),
        native("getShortVolatile", get::<i16>),
        native("getChar", get::<u16>),
        native("getCharVolatile", get::<u16>),
        native("getFloat", get::<f32>),
        native("getFloatVolatile", get::<f32>),
        native("getDouble", get::<f64>),
        native("getDoubleVolatile", get::<f64>),
        native("putReference", put::<Ref>),
        native("putReferenceVolatile", put::<Ref>),
        native("putInt", put::<i32>),
        native("putIntVolatile", put::<i32>),
        native("putLong", put::<i64>),
        native("putLongVolatile", put::<i64>),
        native("putBoolean", put::<i8>),
        native("putBooleanVolatile", put::<i8>),
        native("putByte", put::<i8>),
        native("putByteVolatile", put::<i8>),
        native("putShort", put::<i16>),
        native("putShortVolatile", put::<i16>),
        native("putChar", put::<u16>),
        native("putCharVolatile", put::<u16>),
        native("putFloat", put::<f32>),
        native("putFloatVolatile", put::<f32>),
        native("putDouble", put::<f64>),
        native("putDoubleVolatile", put::<f64>),
        native("compareAndSetReference", compare_and_set::<Ref>),
        native("compareAndSetInt", compare_and_set::<i32>),
        native("compareAndSetLong", compare_and_set::<i64>),
        native("compareAndExchangeReference", compare_and_exchange::<Ref>),
        native("compareAndExchangeInt", compare_and_exchange::<i32>),
        native("compareAndExchangeLong", compare_and_exchange::<i64>),
        native("loadFence", nothing),
        native("storeFence", nothing),
        native("fullFence", nothing),
        native("allocateMemory0", |vm: &Vm, this: Obj, size: i64| {
            reallocate(vm, this, 0, size)
        }),
        native("reallocateMemory0", reallocate),
        native("freeMemory0", free),
        native("setMemory0", fill),
        native("copyMemory0", copy),
        native("copySwapMemory0", copy_swapped),
    ],
)];

#[inline(always)]
fn place<T>(base: Ref, offset: i64) -> *mut T {
    std::ptr::with_exposed_provenance_mut(
        base.map_or(0, Obj::address).wrapping_add(offset as usize),
    )
}

fn get<T: Plain>(_: &Vm, _: Obj, base: Ref, offset: i64) -> T {
    // SAFETY: the caller's promise.
    unsafe { place::<T>(base, offset).read_unaligned() }
}

fn get_boolean(vm: &Vm, this: Obj, base: Ref, offset: i64) -> bool {
    get::<u8>(vm, this, base, offset) != 0
}

fn put<T: Plain>(_: &Vm, _: Obj, base: Ref, offset: i64, value: T) {
    // SAFETY: the caller's promise.
    unsafe { place::<T>(base, offset).write_unaligned(value) }
}

fn compare_and_exchange<T: Plain + PartialEq>(
    vm: &Vm,
    this: Obj,
    base: Ref,
    offset: i64,
    expected: T,
    new: T,
) -> T {
    let found = get(vm, this, base, offset);
    if found == expected {
        put(vm, this, base, offset, new);
    }
    found
}

fn compare_and_set<T: Plain + PartialEq>(
    vm: &Vm,
    this: Obj,
    base: Ref,
    offset: i64,
    expected: T,
    new: T,
) -> bool {
    compare_and_exchange(vm, this, base, offset, expected, new) == expected
}

fn reallocate(_: &Vm, _: Obj, address: i64, size: i64) -> i64 {
    // SAFETY: the address is null, or by the caller's promise came from here.
    unsafe { libc::realloc(place(None, address), size as usize) }.expose_provenance() as i64
}

fn free(_: &Vm, _: Obj, address: i64) {
    // SAFETY: as in `reallocate`.
    unsafe { libc::free(place(None, address)) }
}

fn fill(_: &Vm, _: Obj, base: Ref, offset: i64, length: i64, value: i8) {
    // SAFETY: the caller's promise.
    unsafe { place::<u8>(base, offset).write_bytes(value as u8, length as usize) }
}

fn copy(_: &Vm, _: Obj, source: Ref, from: i64, target: Ref, to: i64, length: i64) {
    // SAFETY: the caller's promise.
    unsafe { place::<u8>(target, to).copy_from(place(source, from), length as usize) }
}

#[allow(clippy::too_many_arguments, reason = "they are the JDK's")]
fn copy_swapped(
    vm: &Vm,
    this: Obj,
    source: Ref,
    from: i64,
    target: Ref,
    to: i64,
    length: i64,
    element_size: i64,
) {
    copy(vm, this, source, from, target, to, length);
    // SAFETY: these are the bytes that were just written.
    let bytes = unsafe { std::slice::from_raw_parts_mut(place::<u8>(target, to), length as usize) };
    bytes
        .chunks_exact_mut(element_size as usize)
        .for_each(<[u8]>::reverse);
}
