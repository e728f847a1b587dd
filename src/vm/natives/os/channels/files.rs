//! The descriptors under channels: their position, size and mode, and closing one that other threads wait on.

use rustix::fs::{self, FileType, OFlags, SeekFrom};
use rustix::pipe::PipeFlags;
use rustix::process::{Resource, getrlimit};

use super::{FILE_DISPATCHER, UNIX_FILE_DISPATCHER};
use crate::vm::natives::binding::Binding;
use crate::vm::natives::os::blocking;
use crate::vm::natives::os::errors::OrThrow;
use crate::vm::natives::os::io::descriptor::close_number;
use crate::vm::natives::os::io::streams::{available, size};
use crate::vm::natives::os::net::socket_pair;
use crate::vm::natives::os::raw::Fd;
use crate::vm::natives::{Class, native, no, nothing, yes};
use crate::vm::{Obj, Throws, Vm, Wait};

pub const CLASSES: &[Class] = &[
    (FILE_DISPATCHER, FILES),
    (UNIX_FILE_DISPATCHER, FILES),
    (FILE_DISPATCHER, CLOSING),
    ("sun/nio/ch/UnixDispatcher", CLOSING),
    ("sun/nio/ch/DatagramDispatcher", CLOSING),
    (
        "sun/nio/ch/FileKey",
        &[
            native("initIDs", nothing),
            native("init(Ljava/io/FileDescriptor;)", |vm: &Vm, key: Obj, fd| {
                identity(vm, fd).map(|ids| {
                    ["st_dev", "st_ino"]
                        .into_iter()
                        .zip(ids)
                        .for_each(|(name, id)| key.set_field(name, id))
                })
            }),
            native(
                "init(Ljava/io/FileDescriptor;[J)",
                |vm: &Vm, fd, key: Obj| {
                    identity(vm, fd).map(|ids| key.elements().copy_from_slice(&ids))
                },
            ),
        ],
    ),
    (
        "sun/nio/ch/IOUtil",
        &[
            native("initIDs", nothing),
            native("fdVal", |_: &Vm, fd: Fd| fd.0),
            native("setfdVal", |_: &Vm, descriptor, number| {
                Fd(number).store_in(descriptor)
            }),
            native("configureBlocking", |vm: &Vm, fd, is_blocking| {
                blocking::set_blocking(fd, is_blocking).or_io(vm)
            }),
            native("makePipe", make_pipe),
            native("fdLimit", |_: &Vm| {
                getrlimit(Resource::Nofile)
                    .maximum
                    .and_then(|limit| limit.try_into().ok())
                    .unwrap_or(i32::MAX)
            }),
            native("iovMax", |_: &Vm| libc::UIO_MAXIOV),
            native("writevMax", |_: &Vm| i64::from(i32::MAX)),
        ],
    ),
    (
        "sun/nio/ch/NativeThread",
        &[
            native("init", nothing),
            native("current", current_thread),
            native("current0", current_thread),
            native("signal", interrupt),
            native("signal0", interrupt),
            native("supportPendingSignals0", no),
        ],
    ),
];

const FILES: &[Binding] = &[
    native("init0", nothing),
    native("force0", force),
    native("seek0", seek),
    native("truncate0", |vm: &Vm, fd: Fd, size: i64| {
        fs::ftruncate(fd, size as u64).map(|()| 0).or_io(vm)
    }),
    native("size0", |vm: &Vm, fd| size(fd).or_io(vm)),
    native("available0", |vm: &Vm, fd| available(fd).or_io(vm)),
    native("isOther0", is_special),
    native("setDirect0", bypass_cache),
    native("closeIntFD", close_number),
    native("canTransferToFromOverlappedMap0", yes),
];

const CLOSING: &[Binding] = &[
    native("init", nothing),
    native("close0", |vm: &Vm, fd: Fd| close_number(vm, fd.0)),
    native("preClose0", disconnect),
    native("dup0", |vm: &Vm, from: Fd, to: Fd| {
        to.replace_with(from).or_io(vm)
    }),
];

fn identity(vm: &Vm, fd: Fd) -> Throws<[u64; 2]> {
    fs::fstat(fd)
        .map(|status| [status.st_dev, status.st_ino])
        .or_io(vm)
}

/// Gives the reading end in the high half.
fn make_pipe(vm: &Vm, is_blocking: bool) -> Throws<i64> {
    let flags = if is_blocking {
        PipeFlags::CLOEXEC
    } else {
        PipeFlags::CLOEXEC | PipeFlags::NONBLOCK
    };
    let (reader, writer) = rustix::pipe::pipe_with(flags).or_io(vm)?;
    Ok(i64::from(Fd::from(reader).0) << 32 | i64::from(Fd::from(writer).0))
}

fn current_thread(vm: &Vm) -> i64 {
    vm.thread().id.into()
}

/// Makes the thread's blocked call fail with `EINTR`, as a signal would.
fn interrupt(vm: &Vm, id: i64) {
    if let Some(thread) = vm
        .scheduler
        .thread(id as u32)
        .filter(|thread| thread.waits_for() == Wait::Outside)
    {
        vm.wake(&thread);
    }
}

fn force(vm: &Vm, fd: Fd, with_metadata: bool) -> Throws<i32> {
    if with_metadata {
        fs::fsync(fd)
    } else {
        fs::fdatasync(fd)
    }
    .map(|()| 0)
    .or_io(vm)
}

/// A negative position only asks for the current one.
fn seek(vm: &Vm, fd: Fd, position: i64) -> Throws<i64> {
    Ok(fs::seek(
        fd,
        position
            .try_into()
            .map_or(SeekFrom::Current(0), SeekFrom::Start),
    )
    .or_io(vm)? as i64)
}

fn is_special(vm: &Vm, fd: Fd) -> Throws<bool> {
    Ok(!matches!(
        blocking::file_type(fd).or_io(vm)?,
        FileType::RegularFile | FileType::Directory | FileType::Symlink
    ))
}

/// Gives the alignment that transfers then need.
fn bypass_cache(vm: &Vm, fd: Fd) -> Throws<i32> {
    fs::fcntl_getfl(fd)
        .and_then(|flags| fs::fcntl_setfl(fd, flags | OFlags::DIRECT))
        .or_io(vm)?;
    Ok(fs::fstatvfs(fd).or_io(vm)?.f_frsize as i32)
}

/// Puts a socket without a peer in the file's place, so that the number stays taken until its last user has left.
fn disconnect(vm: &Vm, fd: Fd) -> Throws<()> {
    socket_pair()
        .and_then(|(end, _)| fd.replace_with(end))
        .or_io(vm)
}
