//! The operations of `java.io.File`.

use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Component, Path, PathBuf};

use rustix::fs::{Access, AtFlags, CWD, Mode, OFlags, Timespec, Timestamps, UTIME_OMIT};
use rustix::io::Errno;

use crate::vm::natives::os::errors::{OrThrow, errno};
use crate::vm::natives::os::text::{self, Name};
use crate::vm::natives::{Class, native, nothing};
use crate::vm::{Obj, Ref, Throws, Vm};

pub const CLASSES: &[Class] = &[(
    "java/io/UnixFileSystem",
    &[
        native("initIDs", nothing),
        native("canonicalize0", canonicalize),
        native("getBooleanAttributes0", attributes),
        native("checkAccess", can_access),
        native("checkAccess0", can_access),
        native("getLastModifiedTime", modified),
        native("getLastModifiedTime0", modified),
        native("getLength", length),
        native("getLength0", length),
        native("setPermission", set_permission),
        native("setPermission0", set_permission),
        native("createFileExclusively", create_file),
        native("createFileExclusively0", create_file),
        native("delete0", delete),
        native("list", list),
        native("list0", list),
        native("createDirectory", create_folder),
        native("createDirectory0", create_folder),
        native("rename0", |_: &Vm, _: Obj, from: Name, to: Name| {
            fs::rename(from.path(), to.path()).is_ok()
        }),
        native("setLastModifiedTime", set_modified),
        native("setLastModifiedTime0", set_modified),
        native("setReadOnly", set_read_only),
        native("setReadOnly0", set_read_only),
        native("getSpace", space),
        native("getSpace0", space),
        native("getNameMax0", longest_name),
    ],
)];

fn canonicalize(vm: &Vm, _: Obj, name: Name) -> Throws<Obj> {
    text::decode(vm, canonical(name.path()).or_io(vm)?.as_os_str().as_bytes())
}

/// Resolves the links in the longest start of the path that exists, and the dots in the rest.
fn canonical(path: &Path) -> Result<PathBuf, Errno> {
    let parts: Vec<_> = path.components().collect();
    for known in (1..=parts.len()).rev() {
        match fs::canonicalize(PathBuf::from_iter(&parts[..known])).map_err(errno) {
            Ok(mut resolved) => {
                for part in &parts[known..] {
                    match part {
                        Component::ParentDir => _ = resolved.pop(),
                        _ => resolved.push(part),
                    }
                }
                return Ok(resolved);
            }
            Err(_) if known == parts.len() => {}
            Err(Errno::NOENT | Errno::NOTDIR | Errno::ACCESS) => {}
            Err(error) => return Err(error),
        }
    }
    Ok(path.into())
}

/// The bits say that the file exists, is regular, and is a folder.
fn attributes(_: &Vm, _: Obj, file: Name) -> i32 {
    fs::metadata(file.path()).map_or(0, |status| {
        1 | i32::from(status.is_file()) << 1 | i32::from(status.is_dir()) << 2
    })
}

/// The JDK's bits for reading, writing and executing are the system's.
fn can_access(_: &Vm, _: Obj, file: Name, access: i32) -> bool {
    rustix::fs::access(file.0, Access::from_bits_truncate(access as _)).is_ok()
}

fn modified(_: &Vm, _: Obj, file: Name) -> i64 {
    fs::metadata(file.path()).map_or(0, |status| {
        status.mtime().wrapping_mul(1000) + status.mtime_nsec() / 1_000_000
    })
}

fn length(_: &Vm, _: Obj, file: Name) -> i64 {
    fs::metadata(file.path()).map_or(0, |status| status.len() as i64)
}

fn set_permission(
    _: &Vm,
    _: Obj,
    file: Name,
    access: i32,
    is_granted: bool,
    is_owner_only: bool,
) -> bool {
    let bits = access as u32 * if is_owner_only { 0o100 } else { 0o111 };
    fs::metadata(file.path()).is_ok_and(|status| {
        let mode = if is_granted {
            status.mode() | bits
        } else {
            status.mode() & !bits
        };
        rustix::fs::chmod(&file.0, Mode::from_raw_mode(mode)).is_ok()
    })
}

fn set_read_only(vm: &Vm, this: Obj, file: Name) -> bool {
    set_permission(vm, this, file, libc::W_OK, false, false)
}

fn create_file(vm: &Vm, _: Obj, name: Name) -> Throws<bool> {
    let flags = OFlags::RDWR | OFlags::CREATE | OFlags::EXCL | OFlags::CLOEXEC;
    match rustix::fs::open(name.0, flags, Mode::from_raw_mode(0o666)) {
        Err(Errno::EXIST) => Ok(false),
        created => created.map(|_| true).or_io(vm),
    }
}

fn create_folder(_: &Vm, _: Obj, folder: Name) -> bool {
    fs::create_dir(folder.path()).is_ok()
}

fn delete(_: &Vm, _: Obj, file: Name) -> bool {
    fs::remove_file(file.path()).is_ok() || fs::remove_dir(file.path()).is_ok()
}

fn list(vm: &Vm, _: Obj, folder: Name) -> Throws<Ref> {
    let Ok(entries) = fs::read_dir(folder.path()) else {
        return Ok(None);
    };
    let names = entries
        .map_while(Result::ok)
        .map(|entry| text::decode(vm, entry.file_name().as_bytes()).map(Some));
    vm.new_references("java/lang/String", &names.collect::<Throws<Vec<_>>>()?)
        .map(Some)
}

fn set_modified(_: &Vm, _: Obj, file: Name, milliseconds: i64) -> bool {
    let times = Timestamps {
        last_access: Timespec {
            tv_sec: 0,
            tv_nsec: UTIME_OMIT,
        },
        last_modification: Timespec {
            tv_sec: milliseconds / 1000,
            tv_nsec: milliseconds % 1000 * 1_000_000,
        },
    };
    rustix::fs::utimensat(CWD, file.0, &times, AtFlags::empty()).is_ok()
}

/// `kind` is 0 for the total space, 1 for what is free and 2 for what is usable.
fn space(_: &Vm, _: Obj, file: Name, kind: i32) -> i64 {
    let Ok(store) = rustix::fs::statvfs(file.0) else {
        return 0;
    };
    let blocks = [store.f_blocks, store.f_bfree, store.f_bavail];
    blocks
        .get(kind as usize)
        .map_or(0, |blocks| blocks.saturating_mul(store.f_frsize) as i64)
}

fn longest_name(vm: &Vm, _: Obj, folder: Ref) -> Throws<i64> {
    const NAME_MAX: i64 = 255;
    let folder = folder.map(|folder| Name::of(vm, folder)).transpose()?;
    Ok(folder
        .and_then(|folder| rustix::fs::statvfs(folder.0).ok())
        .map_or(NAME_MAX, |store| store.f_namemax as i64))
}
