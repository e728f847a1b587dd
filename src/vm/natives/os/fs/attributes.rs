//! The status, permissions, owners, times and extended attributes of files.

use std::ffi::CStr;

use rustix::fs::{
    self, Access, AtFlags, CWD, Gid, Mode, StatxFlags, Timespec, Timestamps, Uid, XattrFlags,
};
use rustix::io::Errno;

use super::{DISPATCHER, unix};
use crate::vm::natives::os::buffer::Buffer;
use crate::vm::natives::os::errors::status;
use crate::vm::natives::os::raw::{CText, Fd};
use crate::vm::natives::{Class, native, no};
use crate::vm::{Obj, Throws, Vm};

const HERE: i32 = libc::AT_FDCWD;
const NO_FOLLOW: i32 = libc::AT_SYMLINK_NOFOLLOW;
const MICROSECONDS: i64 = 1_000_000;
const NANOSECONDS: i64 = 1_000_000_000;

#[rustfmt::skip]
pub const CLASSES: &[Class] = &[(DISPATCHER, &[
    native("stat0", |vm: &Vm, path, into| stat_at(vm, HERE, path, 0, into)),
    native("stat0", |_: &Vm, path: CText, into| status(read_status(HERE, &path.0, 0, into))),
    native("stat1", |_: &Vm, path: CText| fs::stat(path.0).map_or(0, |status| status.st_mode as i32)),
    native("lstat0", |vm: &Vm, path, into| stat_at(vm, HERE, path, NO_FOLLOW, into)),
    native("fstatat0", stat_at),
    native("fstat", stat_open),
    native("fstat0", stat_open),
    native("statvfs0", stat_store),
    native("access0", |vm: &Vm, path, mode| unix(vm, access(path, mode))),
    native("access0", |_: &Vm, path, mode| status(access(path, mode))),
    native("exists0", |_: &Vm, path| access(path, libc::F_OK).is_ok()),
    native("chmod0", |vm: &Vm, path, mode| set_mode_at(vm, HERE, path, mode, 0)),
    native("fchmodat0", set_mode_at),
    native("fchmodatNoFollowSupported0", no),
    native("fchmod", set_mode),
    native("fchmod0", set_mode),
    native("chown0", |vm: &Vm, path: CText, user, group| set_owner_at(vm, HERE, &path.0, user, group, 0)),
    native("lchown0", |vm: &Vm, path: CText, user, group| set_owner_at(vm, HERE, &path.0, user, group, NO_FOLLOW)),
    native("fchown", set_owner),
    native("fchown0", set_owner),
    native("utimes0", |vm: &Vm, path, read, written| {
        set_times_at(vm, HERE, path, times(read, written, MICROSECONDS), 0)
    }),
    native("lutimes0", |vm: &Vm, path, read, written| {
        set_times_at(vm, HERE, path, times(read, written, MICROSECONDS), NO_FOLLOW)
    }),
    native("utimensat0", |vm: &Vm, folder, path, read, written, flags| {
        set_times_at(vm, folder, path, times(read, written, NANOSECONDS), flags)
    }),
    native("futimes", set_times::<MICROSECONDS>),
    native("futimes0", set_times::<MICROSECONDS>),
    native("futimens", set_times::<NANOSECONDS>),
    native("futimens0", set_times::<NANOSECONDS>),
    native("fgetxattr0", |vm: &Vm, fd, name: CText, Buffer(value)| {
        let length = value.lend(|value| match value {
            [] => fs::fgetxattr_query(Fd(fd), name.0),
            value => fs::fgetxattr(Fd(fd), name.0, value),
        });
        unix(vm, length).map(|length| length as i32)
    }),
    native("fsetxattr0", |vm: &Vm, fd, name: CText, Buffer(value)| {
        unix(vm, value.lend(|value| fs::fsetxattr(Fd(fd), name.0, value, XattrFlags::empty())))
    }),
    native("fremovexattr0", |vm: &Vm, fd, name: CText| unix(vm, fs::fremovexattr(Fd(fd), name.0))),
    native("flistxattr", |vm: &Vm, fd, Buffer(names)| {
        unix(vm, names.lend(|names| fs::flistxattr(Fd(fd), names))).map(|length| length as i32)
    }),
])];

fn at(flags: i32) -> AtFlags {
    AtFlags::from_bits_retain(flags as u32)
}

fn read_status(folder: i32, path: &CStr, flags: i32, into: Obj) -> Result<(), Errno> {
    let status = fs::statx(
        Fd(folder),
        path,
        at(flags),
        StatxFlags::BASIC_STATS | StatxFlags::BTIME,
    )?;
    let has_birth = status.stx_mask & StatxFlags::BTIME.bits() != 0;
    let birth = if has_birth {
        status.stx_btime
    } else {
        status.stx_mtime
    };
    let ints = [
        ("st_mode", status.stx_mode.into()),
        ("st_nlink", status.stx_nlink),
        ("st_uid", status.stx_uid),
        ("st_gid", status.stx_gid),
    ];
    let longs = [
        ("st_ino", status.stx_ino),
        ("st_size", status.stx_size),
        (
            "st_dev",
            fs::makedev(status.stx_dev_major, status.stx_dev_minor),
        ),
        (
            "st_rdev",
            fs::makedev(status.stx_rdev_major, status.stx_rdev_minor),
        ),
    ];
    let times = [
        ("st_atime_sec", "st_atime_nsec", status.stx_atime),
        ("st_mtime_sec", "st_mtime_nsec", status.stx_mtime),
        ("st_ctime_sec", "st_ctime_nsec", status.stx_ctime),
        ("st_birthtime_sec", "st_birthtime_nsec", birth),
    ];
    ints.into_iter()
        .for_each(|(name, value)| into.set_field::<u32>(name, value));
    longs
        .into_iter()
        .for_each(|(name, value)| into.set_field::<u64>(name, value));
    for (seconds, nanoseconds, time) in times {
        into.set_field(seconds, time.tv_sec);
        into.set_field(nanoseconds, i64::from(time.tv_nsec));
    }
    if let Some(place) = into.place("birthtime_available") {
        place.set(u8::from(has_birth));
    }
    Ok(())
}

fn stat_at(vm: &Vm, folder: i32, path: CText, flags: i32, into: Obj) -> Throws<()> {
    unix(vm, read_status(folder, &path.0, flags, into))
}

fn stat_open(vm: &Vm, fd: i32, into: Obj) -> Throws<()> {
    unix(vm, read_status(fd, c"", libc::AT_EMPTY_PATH, into))
}

fn stat_store(vm: &Vm, path: CText, into: Obj) -> Throws<()> {
    let fs::StatVfs {
        f_frsize,
        f_blocks,
        f_bfree,
        f_bavail,
        ..
    } = unix(vm, fs::statvfs(path.0))?;
    let fields = [
        ("f_frsize", f_frsize),
        ("f_blocks", f_blocks),
        ("f_bfree", f_bfree),
        ("f_bavail", f_bavail),
    ];
    fields
        .into_iter()
        .for_each(|(name, value)| into.set_field(name, value));
    Ok(())
}

fn access(path: CText, mode: i32) -> Result<(), Errno> {
    fs::accessat(
        CWD,
        path.0,
        Access::from_bits_retain(mode as _),
        AtFlags::empty(),
    )
}

fn set_mode_at(vm: &Vm, folder: i32, path: CText, mode: i32, flags: i32) -> Throws<()> {
    unix(
        vm,
        fs::chmodat(Fd(folder), path.0, Mode::from(mode as u32), at(flags)),
    )
}

fn set_mode(vm: &Vm, fd: i32, mode: i32) -> Throws<()> {
    unix(vm, fs::fchmod(Fd(fd), Mode::from(mode as u32)))
}

/// An id of -1 stays as it is.
fn set_owner_at(
    vm: &Vm,
    folder: i32,
    path: &CStr,
    user: i32,
    group: i32,
    flags: i32,
) -> Throws<()> {
    let [user, group] = [user, group].map(|id| (id != -1).then_some(id as u32));
    unix(
        vm,
        fs::chownat(
            Fd(folder),
            path,
            user.map(Uid::from_raw),
            group.map(Gid::from_raw),
            at(flags),
        ),
    )
}

fn set_owner(vm: &Vm, fd: i32, user: i32, group: i32) -> Throws<()> {
    set_owner_at(vm, fd, c"", user, group, libc::AT_EMPTY_PATH)
}

fn times(read: i64, written: i64, per_second: i64) -> Timestamps {
    let split = |time: i64| Timespec {
        tv_sec: time / per_second,
        tv_nsec: time % per_second * (NANOSECONDS / per_second),
    };
    Timestamps {
        last_access: split(read),
        last_modification: split(written),
    }
}

fn set_times_at(vm: &Vm, folder: i32, path: CText, times: Timestamps, flags: i32) -> Throws<()> {
    unix(vm, fs::utimensat(Fd(folder), path.0, &times, at(flags)))
}

fn set_times<const PER_SECOND: i64>(vm: &Vm, fd: i32, read: i64, written: i64) -> Throws<()> {
    unix(vm, fs::futimens(Fd(fd), &times(read, written, PER_SECOND)))
}
