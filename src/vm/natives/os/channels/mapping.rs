//! Files mapped into memory. The JDK passes only ranges that it has mapped, and not yet unmapped.

use rustix::io::Errno;
use rustix::mm::{self, Advice, MapFlags, MsyncFlags, ProtFlags};

use super::{FILE_CHANNEL, UNIX_FILE_DISPATCHER};
use crate::vm::natives::os::errors::OrThrow;
use crate::vm::natives::os::raw::{Address, Fd, checked};
use crate::vm::natives::os::truncation;
use crate::vm::natives::{Class, native, nothing};
use crate::vm::{Obj, Ref, Throws, Vm};

pub const CLASSES: &[Class] = &[
    (
        FILE_CHANNEL,
        &[
            native("initIDs", page_size),
            native(
                "map0",
                |vm: &Vm, channel: Obj, mode, position, length, is_synchronous| {
                    map(
                        vm,
                        channel.field::<Ref>("fd").map_or(Fd::CLOSED, Fd::of),
                        mode,
                        position,
                        length,
                        is_synchronous,
                    )
                },
            ),
            native("unmap0", unmap),
        ],
    ),
    (
        UNIX_FILE_DISPATCHER,
        &[
            native("allocationGranularity0", page_size),
            native("map0", map),
            native("unmap0", unmap),
        ],
    ),
    (
        "java/nio/MappedMemoryUtils",
        &[
            native("registerNatives", nothing),
            native("isLoaded0", is_loaded),
            native("load0", |vm: &Vm, address, length| {
                advise(vm, address, length, Advice::WillNeed)
            }),
            native("unload0", |vm: &Vm, address, length| {
                advise(vm, address, length, Advice::LinuxDontNeed)
            }),
            native("force0", force),
        ],
    ),
];

const READ_ONLY: i32 = 0;
const PRIVATE: i32 = 2;

fn page_size(_: &Vm) -> i64 {
    rustix::param::page_size() as i64
}

fn map(
    vm: &Vm,
    fd: Fd,
    mode: i32,
    position: i64,
    length: i64,
    is_synchronous: bool,
) -> Throws<i64> {
    let protection = if mode == READ_ONLY {
        ProtFlags::READ
    } else {
        ProtFlags::READ | ProtFlags::WRITE
    };
    let flags = match mode {
        PRIVATE => MapFlags::PRIVATE,
        _ if is_synchronous => MapFlags::SHARED_VALIDATE | MapFlags::SYNC,
        _ => MapFlags::SHARED,
    };
    // SAFETY: a new mapping at an address of the system's choice overlaps nothing.
    match unsafe {
        mm::mmap(
            std::ptr::null_mut(),
            length as usize,
            protection,
            flags,
            fd,
            position as u64,
        )
    } {
        Err(Errno::NOMEM) => Err(vm.throw("java/lang/OutOfMemoryError", "Map failed")),
        mapped => {
            let start = mapped.or_io(vm)?;
            // SAFETY: only `unmap` ends the mapping.
            unsafe { truncation::watch(start, length as usize) };
            Ok(start.expose_provenance() as i64)
        }
    }
}

fn unmap(vm: &Vm, address: Address, length: i64) -> Throws<i32> {
    truncation::forget(address.pointer());
    // SAFETY: the range is a mapping that its buffer no longer uses.
    unsafe { mm::munmap(address.pointer(), length as usize) }
        .map(|()| 0)
        .or_io(vm)
}

fn is_loaded(vm: &Vm, address: Address, length: i64) -> Throws<bool> {
    let mut pages = vec![0u8; (length as usize).div_ceil(rustix::param::page_size())];
    // SAFETY: there is a byte for each page of the range.
    checked(unsafe { libc::mincore(address.pointer(), length as usize, pages.as_mut_ptr()) })
        .or_io(vm)?;
    Ok(pages.iter().all(|page| page & 1 != 0))
}

fn advise(vm: &Vm, address: Address, length: i64, advice: Advice) -> Throws<()> {
    // SAFETY: the range is mapped from a file, and Rust holds no reference into it.
    unsafe { mm::madvise(address.pointer(), length as usize, advice) }.or_io(vm)
}

fn force(vm: &Vm, _: Ref, address: Address, length: i64) -> Throws<()> {
    // SAFETY: the range is mapped, and its contents don't change.
    unsafe { mm::msync(address.pointer(), length as usize, MsyncFlags::SYNC) }.or_io(vm)
}
