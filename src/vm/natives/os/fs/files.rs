//! Opening, copying, linking and removing files, and listing folders.

use std::fs::File;
use std::io::{self, Read};
use std::num::NonZeroU64;
use std::os::unix::ffi::OsStrExt;

use rustix::event::PollFlags;
use rustix::fs::{self, Advice, AtFlags, CWD, Dir, FileType, Mode, OFlags};
use rustix::io::Errno;

use super::{DISPATCHER, LINUX_DISPATCHER, unix};
use crate::vm::natives::os::buffer::Buffer;
use crate::vm::natives::os::errors::{describe, errno, status};
use crate::vm::natives::os::raw::{Address, CText, Fd};
use crate::vm::natives::os::{blocking, handles};
use crate::vm::natives::{Class, native, nothing};
use crate::vm::{Obj, Ref, Throws, Vm};

pub const CLASSES: &[Class] = &[
    (
        DISPATCHER,
        &[
            native("init", capabilities),
            native("strerror", |vm: &Vm, number| {
                vm.new_bytes(describe(Errno::from_raw_os_error(number)).as_bytes())
            }),
            native("getcwd", |vm: &Vm| {
                vm.new_bytes(unix(vm, rustix::process::getcwd([]))?.as_bytes())
            }),
            native("open0", |vm: &Vm, path, flags, mode| {
                open(vm, libc::AT_FDCWD, path, flags, mode)
            }),
            native("openat0", open),
            native("dup", |vm: &Vm, fd| {
                unix(vm, Fd(fd).duplicate()).map(|copy| Fd::from(copy).0)
            }),
            native("close0", |vm: &Vm, fd| unix(vm, Fd(fd).close())),
            native("read", read),
            native("read0", read),
            native("write", write),
            native("write0", write),
            native("link0", |vm: &Vm, old: CText, new: CText| {
                unix(vm, fs::link(old.0, new.0))
            }),
            native("symlink0", |vm: &Vm, target: CText, link: CText| {
                unix(vm, fs::symlink(target.0, link.0))
            }),
            native("readlink0", |vm: &Vm, link: CText| {
                vm.new_bytes(unix(vm, fs::readlink(link.0, []))?.as_bytes())
            }),
            native("realpath0", real_path),
            native("unlink0", |vm: &Vm, path: CText| {
                unix(vm, fs::unlink(path.0))
            }),
            native("unlinkat0", unlink_at),
            native("rename0", |vm: &Vm, old: CText, new: CText| {
                unix(vm, fs::rename(old.0, new.0))
            }),
            native("renameat0", rename_at),
            native("mknod0", make_node),
            native("mkdir0", |vm: &Vm, path: CText, mode: i32| {
                unix(vm, fs::mkdir(path.0, Mode::from(mode as u32)))
            }),
            native("rmdir0", |vm: &Vm, path: CText| unix(vm, fs::rmdir(path.0))),
            native("opendir0", open_listing),
            native("fdopendir", start_listing),
            native("readdir", next_name),
            native("readdir0", next_name),
            native("closedir", handles::remove::<Dir>),
        ],
    ),
    (
        LINUX_DISPATCHER,
        &[
            native("init", nothing),
            native("posix_fadvise", advise),
            native("directCopy0", |vm: &Vm, to, from, cancel| {
                copy(vm, to, from, cancel).map(|()| 0)
            }),
        ],
    ),
    ("sun/nio/fs/UnixCopyFile", &[native("transfer", copy)]),
    (
        "sun/nio/fs/UnixFileSystem",
        &[native(
            "bufferedCopy0",
            |vm: &Vm, to, from, _: i64, _: i32, cancel| copy(vm, to, from, cancel),
        )],
    ),
];

/// Linux has them all, and their bits differ by release.
fn capabilities(vm: &Vm) -> Throws<i32> {
    let dispatcher = vm.boot_class(DISPATCHER)?;
    let names = [
        "OPENAT",
        "FUTIMES",
        "FUTIMENS",
        "LUTIMES",
        "XATTR",
        "BIRTHTIME",
    ];
    Ok(names
        .iter()
        .filter_map(|name| vm.static_field(dispatcher, &format!("SUPPORTS_{name}")))
        .map(|bit| bit.int())
        .sum())
}

fn open(vm: &Vm, folder: i32, path: CText, flags: i32, mode: i32) -> Throws<i32> {
    let opened = blocking::open(
        vm,
        Fd(folder),
        &path.0,
        OFlags::from_bits_retain(flags as u32),
        Mode::from(mode as u32),
    );
    Ok(Fd::from(unix(vm, opened)?).0)
}

fn read(vm: &Vm, fd: i32, Buffer(buffer): Buffer) -> Throws<i32> {
    while blocking::ready(vm, Fd(fd), PollFlags::IN).is_err() {}
    Ok(unix(vm, buffer.lend(|bytes| rustix::io::read(Fd(fd), bytes)))? as i32)
}

fn write(vm: &Vm, fd: i32, Buffer(buffer): Buffer) -> Throws<i32> {
    Ok(unix(vm, buffer.lend(|bytes| rustix::io::write(Fd(fd), bytes)))? as i32)
}

fn real_path(vm: &Vm, path: CText) -> Throws<Obj> {
    let real = std::fs::canonicalize(std::ffi::OsStr::from_bytes(path.0.to_bytes())).map_err(errno);
    vm.new_bytes(unix(vm, real)?.as_os_str().as_bytes())
}

fn unlink_at(vm: &Vm, folder: i32, path: CText, flags: i32) -> Throws<()> {
    unix(
        vm,
        fs::unlinkat(Fd(folder), path.0, AtFlags::from_bits_retain(flags as u32)),
    )
}

fn rename_at(vm: &Vm, old_folder: i32, old: CText, new_folder: i32, new: CText) -> Throws<()> {
    unix(
        vm,
        fs::renameat(Fd(old_folder), old.0, Fd(new_folder), new.0),
    )
}

fn make_node(vm: &Vm, path: CText, mode: i32, device: i64) -> Throws<()> {
    let mode = mode as u32;
    unix(
        vm,
        fs::mknodat(
            CWD,
            path.0,
            FileType::from_raw_mode(mode),
            Mode::from(mode),
            device as u64,
        ),
    )
}

fn open_listing(vm: &Vm, path: CText) -> Throws<i64> {
    start_listing(
        vm,
        open(
            vm,
            libc::AT_FDCWD,
            path,
            libc::O_RDONLY | libc::O_DIRECTORY | libc::O_NONBLOCK,
            0,
        )?,
    )
}

/// The caller still owns the descriptor if this fails.
fn start_listing(vm: &Vm, fd: i32) -> Throws<i64> {
    let is_folder = unix(vm, blocking::file_type(Fd(fd)))? == FileType::Directory;
    let listing = if is_folder {
        Fd(fd).into_owned().and_then(Dir::new)
    } else {
        Err(Errno::NOTDIR)
    };
    Ok(handles::insert(vm, unix(vm, listing)?))
}

fn next_name(vm: &Vm, listing: i64) -> Throws<Ref> {
    let entry = unix(vm, handles::with(vm, listing, Dir::read)?.transpose())?;
    entry
        .map(|entry| vm.new_bytes(entry.file_name().to_bytes()))
        .transpose()
}

fn advise(_: &Vm, fd: i32, offset: i64, length: i64, advice: i32) -> i32 {
    let all = [
        Advice::Normal,
        Advice::Random,
        Advice::Sequential,
        Advice::WillNeed,
        Advice::DontNeed,
        Advice::NoReuse,
    ];
    let advice = all
        .into_iter()
        .find(|&known| known as i32 == advice)
        .ok_or(Errno::INVAL);
    status(advice.and_then(|advice| {
        fs::fadvise(
            Fd(fd),
            offset as u64,
            NonZeroU64::new(length as u64),
            advice,
        )
    }))
}

/// `cancel` is zero, or the address of an `int` that another thread sets to stop the copy.
fn copy(vm: &Vm, to: i32, from: i32, cancel: Address) -> Throws<()> {
    const TURN: u64 = 8 << 20;
    let [mut to, from] = [
        unix(vm, Fd(to).duplicate())?,
        unix(vm, Fd(from).duplicate())?,
    ]
    .map(File::from);
    while unix(
        vm,
        io::copy(&mut (&from).take(TURN), &mut to).map_err(errno),
    )? == TURN
    {
        vm.yield_now();
        // SAFETY: the JDK keeps the flag until the copy ends.
        if unsafe { cancel.pointer::<i32>().as_ref() }.is_some_and(|&flag| flag != 0) {
            return unix(vm, Err(Errno::CANCELED));
        }
    }
    Ok(())
}
