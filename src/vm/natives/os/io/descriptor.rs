//! `java.io.FileDescriptor`.

use rustix::fs::OFlags;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use crate::vm::natives::os::errors::OrThrow;
use crate::vm::natives::os::raw::Fd;
use crate::vm::natives::{Class, native};
use crate::vm::{Obj, Throws, Vm};

pub const CLASSES: &[Class] = &[
    (
        "java/io/FileDescriptor",
        &[
            native("initIDs", raise_limit),
            // Only Windows has handles.
            native("getHandle", |_: &Vm| -1i64),
            native("getAppend", appends),
            native("close0", close),
            native("sync", sync),
            native("sync0", sync),
        ],
    ),
    (
        "java/io/FileCleanable",
        &[native("cleanupClose0", close_number)],
    ),
];

/// A program may open as many files as the hard limit allows, as on HotSpot.
fn raise_limit(vm: &Vm) {
    if vm.ends_process {
        let maximum = getrlimit(Resource::Nofile).maximum;
        // The soft limit stays in force otherwise.
        let _ = setrlimit(
            Resource::Nofile,
            Rlimit {
                current: maximum,
                maximum,
            },
        );
    }
}

fn appends(_: &Vm, number: i32) -> bool {
    rustix::fs::fcntl_getfl(Fd(number)).is_ok_and(|flags| flags.contains(OFlags::APPEND))
}

/// The number of a standard stream is kept, so that no other file gets the stream's output.
fn close(vm: &Vm, descriptor: Obj) -> Throws<()> {
    let fd = Fd::of(descriptor);
    Fd::CLOSED.store_in(descriptor);
    if fd.is_standard() {
        fd.replace_with_null().or_io(vm)
    } else {
        close_number(vm, fd.0)
    }
}

pub fn close_number(vm: &Vm, number: i32) -> Throws<()> {
    if Fd(number) == Fd::CLOSED {
        Ok(())
    } else {
        Fd(number).close().or_io(vm)
    }
}

fn sync(vm: &Vm, fd: Fd) -> Throws<()> {
    rustix::fs::fsync(fd).map_err(|_| vm.throw("java/io/SyncFailedException", "sync failed"))
}
