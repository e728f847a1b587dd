//! `Unsafe`: reading and writing memory. Only one thread runs at a time, so every access is volatile and atomic.
//!
//! A target is an object and an offset, or null and an address. That it is valid is the caller's promise, as on any JVM.

use super::{Class, native, nothing};
use crate::vm::natives::binding::{Arguments, Parameter};
use crate::vm::natives::os::raw::Address;
use crate::vm::natives::os::truncation;
use crate::vm::{Obj, Plain, Ref, Throws, Vm};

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
        native("allocateMemory0", allocate),
        native("reallocateMemory0", reallocate),
        native("freeMemory0", free),
        native("setMemory0", fill),
        native("copyMemory0", copy),
        native("copySwapMemory0", copy_swapped),
    ],
)];

/// The address that a base and an offset stand for. Only a call from Java makes one.
#[derive(Clone, Copy)]
struct Target(usize);

impl Parameter for Target {
    const KINDS: &'static [u8] = b"LJ";

    #[inline(always)]
    fn take(_: &Vm, arguments: &mut Arguments) -> Throws<Self> {
        let base = arguments.next().object().map_or(0, Obj::address);
        Ok(Self(base.wrapping_add(arguments.next().long() as usize)))
    }
}

impl Target {
    #[inline(always)]
    fn pointer<T>(self) -> *mut T {
        std::ptr::with_exposed_provenance_mut(self.0)
    }
}

#[inline(always)]
fn get<T: Plain>(vm: &Vm, _: Obj, target: Target) -> Throws<T> {
    // SAFETY: the caller's promise.
    let value = unsafe { target.pointer::<T>().read_unaligned() };
    truncation::check(vm).map(|()| value)
}

fn get_boolean(vm: &Vm, this: Obj, target: Target) -> Throws<bool> {
    Ok(get::<u8>(vm, this, target)? != 0)
}

#[inline(always)]
fn put<T: Plain>(vm: &Vm, _: Obj, target: Target, value: T) -> Throws<()> {
    // SAFETY: the caller's promise.
    unsafe { target.pointer::<T>().write_unaligned(value) };
    truncation::check(vm)
}

#[inline(always)]
fn compare_and_exchange<T: Plain + PartialEq>(
    vm: &Vm,
    this: Obj,
    target: Target,
    expected: T,
    new: T,
) -> Throws<T> {
    let found = get(vm, this, target)?;
    if found == expected {
        put(vm, this, target, new)?;
    }
    Ok(found)
}

fn compare_and_set<T: Plain + PartialEq>(
    vm: &Vm,
    this: Obj,
    target: Target,
    expected: T,
    new: T,
) -> Throws<bool> {
    Ok(compare_and_exchange(vm, this, target, expected, new)? == expected)
}

fn allocate(_: &Vm, _: Obj, size: i64) -> i64 {
    // SAFETY: any size will do.
    unsafe { libc::malloc(size as usize) }.expose_provenance() as i64
}

fn reallocate(_: &Vm, _: Obj, address: Address, size: i64) -> i64 {
    // SAFETY: the address is null, or by the caller's promise came from here.
    unsafe { libc::realloc(address.pointer(), size as usize) }.expose_provenance() as i64
}

fn free(_: &Vm, _: Obj, address: Address) {
    // SAFETY: as in `reallocate`.
    unsafe { libc::free(address.pointer()) }
}

fn fill(vm: &Vm, _: Obj, target: Target, length: i64, value: i8) -> Throws<()> {
    // SAFETY: the caller's promise.
    unsafe {
        target
            .pointer::<u8>()
            .write_bytes(value as u8, length as usize)
    };
    truncation::check(vm)
}

fn copy(vm: &Vm, _: Obj, source: Target, target: Target, length: i64) -> Throws<()> {
    // SAFETY: the caller's promise.
    unsafe {
        target
            .pointer::<u8>()
            .copy_from(source.pointer(), length as usize)
    };
    truncation::check(vm)
}

fn copy_swapped(
    vm: &Vm,
    this: Obj,
    source: Target,
    target: Target,
    length: i64,
    element_size: i64,
) -> Throws<()> {
    copy(vm, this, source, target, length)?;
    // SAFETY: these are the bytes that were just written.
    let bytes = unsafe { std::slice::from_raw_parts_mut(target.pointer::<u8>(), length as usize) };
    bytes
        .chunks_exact_mut(element_size as usize)
        .for_each(<[u8]>::reverse);
    truncation::check(vm)
}
