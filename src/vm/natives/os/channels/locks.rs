//! Locks on files, for channels and for `java.util.prefs`.

use rustix::fs::{Mode, OFlags};
use rustix::io::Errno;

use super::{FILE_DISPATCHER, UNIX_FILE_DISPATCHER};
use crate::vm::natives::binding::Binding;
use crate::vm::natives::os::blocking;
use crate::vm::natives::os::errors::{OrThrow, status};
use crate::vm::natives::os::raw::{Fd, checked};
use crate::vm::natives::os::text::Name;
use crate::vm::natives::{Class, native};
use crate::vm::{Obj, Throws, Vm};

pub const CLASSES: &[Class] = &[
    (FILE_DISPATCHER, CHANNELS),
    (UNIX_FILE_DISPATCHER, CHANNELS),
    (
        "java/util/prefs/FileSystemPreferences",
        &[
            native("lockFile0", open_locked),
            // Closing a file releases its locks.
            native("unlockFile0", |_: &Vm, fd| status(Fd(fd).close())),
            native("chmod", |_: &Vm, file: Name, mode: i32| {
                status(rustix::fs::chmod(file.0, Mode::from(mode as u32)))
            }),
        ],
    ),
];

const CHANNELS: &[Binding] = &[
    native("lock0", lock),
    native("release0", |vm: &Vm, fd, start, length| {
        set_lock(fd, libc::F_UNLCK, start, length).or_io(vm)
    }),
];

/// The codes of `FileDispatcher`.
const NO_LOCK: i32 = -1;
const LOCKED: i32 = 0;
const TRY_AGAIN: i32 = 2;

fn kind(is_shared: bool) -> i32 {
    if is_shared {
        libc::F_RDLCK
    } else {
        libc::F_WRLCK
    }
}

fn set_lock(fd: Fd, kind: i32, start: i64, length: i64) -> Result<(), Errno> {
    let l_len = if length == i64::MAX { 0 } else { length };
    let lock = libc::flock {
        l_type: kind as i16,
        l_whence: libc::SEEK_SET as i16,
        l_start: start,
        l_len,
        l_pid: 0,
    };
    // SAFETY: `F_SETLK` only reads the structure.
    checked(unsafe { libc::fcntl(fd.0, libc::F_SETLK, &lock) }).map(drop)
}

fn lock(vm: &Vm, fd: Fd, waits: bool, start: i64, length: i64, is_shared: bool) -> Throws<i32> {
    match set_lock(fd, kind(is_shared), start, length) {
        Err(Errno::AGAIN | Errno::ACCESS) if waits => {
            blocking::pause(vm);
            Ok(TRY_AGAIN)
        }
        Err(Errno::AGAIN | Errno::ACCESS) => Ok(NO_LOCK),
        outcome => outcome.map(|()| LOCKED).or_io(vm),
    }
}

/// Gives the descriptor and the error's number, of which one is zero.
fn open_locked(vm: &Vm, path: Name, mode: i32, is_shared: bool) -> Throws<Obj> {
    let flags = OFlags::CLOEXEC
        | if is_shared {
            OFlags::RDONLY
        } else {
            OFlags::WRONLY | OFlags::CREATE
        };
    let locked = rustix::fs::open(path.0, flags, Mode::from(mode as u32))
        .map(Fd::from)
        .and_then(|fd| {
            set_lock(fd, kind(is_shared), 0, 0)
                .map(|()| fd)
                .inspect_err(|_| _ = fd.close())
        });
    vm.new_primitives(
        b'I',
        &locked.map_or_else(|error| [0, error.raw_os_error()], |fd| [fd.0, 0]),
    )
}
