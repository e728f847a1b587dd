//! `FileInputStream`, `FileOutputStream` and `RandomAccessFile`.

use std::os::fd::AsRawFd;

use rustix::event::PollFlags;
use rustix::fs::{FileType, Mode, OFlags, SeekFrom, seek, tell};
use rustix::io::Errno;

use crate::vm::natives::os::blocking;
use crate::vm::natives::os::buffer::Region;
use crate::vm::natives::os::errors::{IO_EXCEPTION, OrThrow, describe};
use crate::vm::natives::os::raw::Fd;
use crate::vm::natives::os::text::Name;
use crate::vm::natives::{Class, native, nothing};
use crate::vm::{Exception, Obj, Ref, Throws, Vm};

pub const CLASSES: &[Class] = &[
    (
        "java/io/FileInputStream",
        &[
            native("initIDs", nothing),
            native("open0", |vm: &Vm, stream: Obj, path: Obj| {
                open(vm, stream, path, OFlags::RDONLY)
            }),
            native("read0", read_byte),
            native("readBytes", read_bytes),
            native("length0", length),
            native("position0", position),
            native("skip0", skip),
            native("available0", |vm: &Vm, stream: Obj| {
                available(open_fd(vm, stream)?).or_io(vm)
            }),
            native("isRegularFile0", |_: &Vm, _: Obj, fd: Fd| {
                blocking::file_type(fd) == Ok(FileType::RegularFile)
            }),
        ],
    ),
    (
        "java/io/FileOutputStream",
        &[
            native("initIDs", nothing),
            native("open0", open_output),
            native("write", write_byte),
            native("writeBytes", write_bytes),
        ],
    ),
    (
        "java/io/RandomAccessFile",
        &[
            native("initIDs", nothing),
            native("open0", open_random),
            native("read0", read_byte),
            native("readBytes", read_bytes),
            native("readBytes0", read_bytes),
            native("write0", write_byte),
            native("writeBytes", write_bytes),
            native("writeBytes0", write_bytes),
            native("getFilePointer", position),
            native("seek0", set_position),
            native("length", length),
            native("length0", length),
            native("setLength", set_length),
            native("setLength0", set_length),
        ],
    ),
];

fn open(vm: &Vm, stream: Obj, path: Obj, flags: OFlags) -> Throws<()> {
    let name = Name::of(vm, path)?;
    let opened = blocking::open(
        vm,
        Fd(libc::AT_FDCWD),
        &name.0,
        flags,
        Mode::from_raw_mode(0o666),
    )
    .and_then(|file| {
        if blocking::file_type(Fd(file.as_raw_fd()))? == FileType::Directory {
            Err(Errno::ISDIR)
        } else {
            Ok(file)
        }
    });
    match (opened, stream.field::<Ref>("fd")) {
        (Ok(file), Some(descriptor)) => {
            Fd::from(file).store_in(descriptor);
            descriptor.set_field("append", u8::from(flags.contains(OFlags::APPEND)));
            Ok(())
        }
        (Ok(_), None) => Err(vm.null_pointer()),
        (Err(error), _) => {
            let arguments = [path.into(), vm.new_string(&describe(error))?.into()];
            let descriptor = "(Ljava/lang/String;Ljava/lang/String;)V";
            Err(Exception(vm.construct(
                "java/io/FileNotFoundException",
                descriptor,
                &arguments,
            )?))
        }
    }
}

fn open_output(vm: &Vm, stream: Obj, path: Obj, appends: bool) -> Throws<()> {
    open(
        vm,
        stream,
        path,
        OFlags::WRONLY
            | OFlags::CREATE
            | if appends {
                OFlags::APPEND
            } else {
                OFlags::TRUNC
            },
    )
}

fn open_random(vm: &Vm, file: Obj, path: Obj, mode: i32) -> Throws<()> {
    let meanings = [
        (2, OFlags::RDWR | OFlags::CREATE),
        (4, OFlags::SYNC),
        (8, OFlags::DSYNC),
    ];
    open(
        vm,
        file,
        path,
        meanings
            .into_iter()
            .filter(|(bit, _)| mode & bit != 0)
            .map(|(_, flags)| flags)
            .collect(),
    )
}

fn open_fd(vm: &Vm, stream: Obj) -> Throws<Fd> {
    let fd = stream
        .field::<Ref>("fd")
        .map(Fd::of)
        .filter(|&fd| fd != Fd::CLOSED);
    fd.ok_or_else(|| vm.throw(IO_EXCEPTION, "Stream Closed"))
}

/// Repeats a call that was interrupted. Another thread may have closed the stream while this one waited.
fn when_ready<T>(vm: &Vm, stream: Obj, wait: impl Fn(Fd) -> Result<T, Errno>) -> Throws<(Fd, T)> {
    loop {
        let outcome = wait(open_fd(vm, stream)?);
        if outcome.as_ref().err() != Some(&Errno::INTR) {
            return Ok((open_fd(vm, stream)?, outcome.or_io(vm)?));
        }
    }
}

fn readable(vm: &Vm, stream: Obj) -> Throws<Fd> {
    Ok(when_ready(vm, stream, |fd| blocking::ready(vm, fd, PollFlags::IN))?.0)
}

fn read_byte(vm: &Vm, stream: Obj) -> Throws<i32> {
    let mut byte = [0u8];
    let count = rustix::io::read(readable(vm, stream)?, &mut byte).or_io(vm)?;
    Ok(if count == 0 { -1 } else { byte[0].into() })
}

fn read_bytes(vm: &Vm, stream: Obj, Region(bytes): Region) -> Throws<i32> {
    if bytes.is_empty() {
        return Ok(0);
    }
    let fd = readable(vm, stream)?;
    let count = bytes.lend(|bytes| rustix::io::read(fd, bytes)).or_io(vm)?;
    Ok(if count == 0 { -1 } else { count as i32 })
}

fn write_byte(vm: &Vm, stream: Obj, byte: i32) -> Throws<()> {
    let (fd, _) = when_ready(vm, stream, |fd| blocking::room(vm, fd, 1))?;
    rustix::io::write(fd, &[byte as u8]).map(drop).or_io(vm)
}

fn write_bytes(vm: &Vm, stream: Obj, Region(bytes): Region) -> Throws<()> {
    let total = bytes.len();
    let mut written = 0;
    while written < total {
        let (fd, room) = when_ready(vm, stream, |fd| blocking::room(vm, fd, total - written))?;
        written += bytes
            .lend(|bytes| rustix::io::write(fd, &bytes[written..][..room]))
            .or_io(vm)?;
    }
    Ok(())
}

/// The size of a file or a block device.
pub fn size(fd: Fd) -> Result<i64, Errno> {
    let status = rustix::fs::fstat(fd)?;
    if FileType::from_raw_mode(status.st_mode) != FileType::BlockDevice {
        return Ok(status.st_size);
    }
    let (position, end) = (tell(fd)?, seek(fd, SeekFrom::End(0))?);
    seek(fd, SeekFrom::Start(position)).map(|_| end as i64)
}

/// How many bytes can be read without blocking.
pub fn available(fd: Fd) -> Result<i32, Errno> {
    let is_stream = matches!(
        blocking::file_type(fd)?,
        FileType::CharacterDevice | FileType::Fifo | FileType::Socket
    );
    let count = if is_stream && let Ok(count) = rustix::io::ioctl_fionread(fd) {
        count as i64
    } else {
        size(fd)? - tell(fd)? as i64
    };
    Ok(count.clamp(0, i32::MAX.into()) as i32)
}

fn length(vm: &Vm, stream: Obj) -> Throws<i64> {
    size(open_fd(vm, stream)?).or_io(vm)
}

fn position(vm: &Vm, stream: Obj) -> Throws<i64> {
    Ok(tell(open_fd(vm, stream)?).or_io(vm)? as i64)
}

fn set_position(vm: &Vm, file: Obj, position: i64) -> Throws<()> {
    seek(open_fd(vm, file)?, SeekFrom::Start(position as u64))
        .map(drop)
        .or_io(vm)
}

fn skip(vm: &Vm, stream: Obj, count: i64) -> Throws<i64> {
    let start = position(vm, stream)?;
    Ok(seek(open_fd(vm, stream)?, SeekFrom::Current(count)).or_io(vm)? as i64 - start)
}

fn set_length(vm: &Vm, file: Obj, length: i64) -> Throws<()> {
    rustix::fs::ftruncate(open_fd(vm, file)?, length as u64).or_io(vm)?;
    if position(vm, file)? > length {
        set_position(vm, file, length)
    } else {
        Ok(())
    }
}
