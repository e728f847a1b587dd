//! Reading and writing the channels of files, pipes and sockets.

use rustix::event::PollFlags;
use rustix::fs::FileType;
use rustix::io::Errno;

use super::{
    END, FILE_CHANNEL, FILE_DISPATCHER, UNIX_FILE_DISPATCHER, UNSUPPORTED_CASE, int_status,
    io_status,
};
use crate::vm::natives::binding::Binding;
use crate::vm::natives::os::blocking;
use crate::vm::natives::os::buffer::{Buffer, Buffers};
use crate::vm::natives::os::raw::Fd;
use crate::vm::natives::{Class, native};
use crate::vm::{Obj, Throws, Vm};

/// The most that Linux moves in one call.
const LONGEST_TRANSFER: i32 = 0x7FFF_F000;

pub const CLASSES: &[Class] = &[
    (FILE_DISPATCHER, FILES),
    (UNIX_FILE_DISPATCHER, FILES),
    (
        FILE_DISPATCHER,
        &[
            native("transferTo0", send_file),
            native("transferFrom0", receive_file),
        ],
    ),
    (
        FILE_CHANNEL,
        &[
            native(
                "transferTo0",
                |vm: &Vm, _: Obj, from, position, count, to| {
                    send_file(vm, from, position, count, to)
                },
            ),
            native("maxDirectTransferSize0", |_: &Vm| LONGEST_TRANSFER),
        ],
    ),
    ("sun/nio/ch/SocketDispatcher", SOCKETS),
    ("sun/nio/ch/DatagramDispatcher", SOCKETS),
];

const FILES: &[Binding] = &[
    native("read0", read_one::<false>),
    native("readv0", read::<false>),
    native("write0", write_one::<false>),
    native("writev0", write::<false>),
    native(
        "pread0",
        |vm: &Vm, fd: Fd, Buffer(buffer), position: i64| {
            let count = int_status(
                vm,
                buffer.lend(|bytes| rustix::io::pread(fd, bytes, position as u64)),
            );
            count.map(|count| if count == 0 { END } else { count })
        },
    ),
    native(
        "pwrite0",
        |vm: &Vm, fd: Fd, Buffer(buffer), position: i64| {
            int_status(
                vm,
                buffer.lend(|bytes| rustix::io::pwrite(fd, bytes, position as u64)),
            )
        },
    ),
];

const SOCKETS: &[Binding] = &[
    native("read0", read_one::<true>),
    native("readv0", read::<true>),
    native("write0", write_one::<true>),
    native("writev0", write::<true>),
];

fn read_one<const IS_SOCKET: bool>(vm: &Vm, fd: Fd, buffer: Buffer) -> Throws<i32> {
    Ok(read::<IS_SOCKET>(vm, fd, buffer.into())? as i32)
}

fn write_one<const IS_SOCKET: bool>(vm: &Vm, fd: Fd, buffer: Buffer) -> Throws<i32> {
    Ok(write::<IS_SOCKET>(vm, fd, buffer.into())? as i32)
}

fn read<const IS_SOCKET: bool>(vm: &Vm, fd: Fd, buffers: Buffers) -> Throws<i64> {
    match blocking::ready(vm, fd, PollFlags::IN).and_then(|()| buffers.read_from(fd)) {
        Ok(0) => Ok(END.into()),
        Err(Errno::CONNRESET) if IS_SOCKET => {
            Err(vm.throw("sun/net/ConnectionResetException", "Connection reset"))
        }
        outcome => finish(vm, fd, outcome, IS_SOCKET),
    }
}

fn write<const IS_SOCKET: bool>(vm: &Vm, fd: Fd, buffers: Buffers) -> Throws<i64> {
    let outcome = if blocking::is_blocking(fd) {
        write_all(vm, fd, buffers)
    } else {
        buffers.write_to(fd)
    };
    finish(vm, fd, outcome, IS_SOCKET)
}

fn finish(vm: &Vm, fd: Fd, outcome: Result<usize, Errno>, is_socket: bool) -> Throws<i64> {
    let is_datagram =
        || rustix::net::sockopt::socket_type(fd) == Ok(rustix::net::SocketType::DGRAM);
    match outcome {
        Err(Errno::CONNREFUSED) if is_socket && is_datagram() => {
            Err(vm.throw_bare("java/net/PortUnreachableException"))
        }
        outcome => io_status(vm, outcome),
    }
}

/// As a blocking write does, this stops short only when it is interrupted or fails.
fn write_all(vm: &Vm, fd: Fd, mut buffers: Buffers) -> Result<usize, Errno> {
    let mut total = 0;
    loop {
        match write_some(vm, fd, &buffers) {
            Ok(count) => {
                total += count;
                buffers.advance(count);
                if buffers.first().is_none() {
                    return Ok(total);
                }
            }
            Err(Errno::AGAIN) => {}
            Err(error) => return if total > 0 { Ok(total) } else { Err(error) },
        }
    }
}

fn write_some(vm: &Vm, fd: Fd, buffers: &Buffers) -> Result<usize, Errno> {
    match blocking::file_type(fd)? {
        FileType::Socket => {
            blocking::ready(vm, fd, PollFlags::OUT)?;
            buffers.send_to(fd)
        }
        FileType::Fifo => {
            let first = buffers.first().unwrap_or_default();
            let room = blocking::room(vm, fd, first.len())?;
            first.lend(|bytes| rustix::io::write(fd, &bytes[..room]))
        }
        _ => buffers.write_to(fd),
    }
}

/// The JDK copies through a buffer when the system can't, and here also when the call might block.
fn copied(vm: &Vm, outcome: Result<usize, Errno>) -> Throws<i64> {
    match outcome {
        Err(Errno::INVAL | Errno::NOSYS | Errno::XDEV | Errno::OPNOTSUPP | Errno::TXTBSY) => {
            Ok(UNSUPPORTED_CASE.into())
        }
        outcome => io_status(vm, outcome),
    }
}

fn send_file(vm: &Vm, from: Fd, position: i64, count: i64, to: Fd) -> Throws<i64> {
    if blocking::is_blocking(to) && blocking::file_type(to) != Ok(FileType::RegularFile) {
        return Ok(UNSUPPORTED_CASE.into());
    }
    copied(
        vm,
        rustix::fs::sendfile(to, from, Some(&mut (position as u64)), count as usize),
    )
}

fn receive_file(
    vm: &Vm,
    from: Fd,
    to: Fd,
    position: i64,
    count: i64,
    appends: bool,
) -> Throws<i64> {
    if appends {
        return Ok(UNSUPPORTED_CASE.into());
    }
    copied(
        vm,
        rustix::fs::copy_file_range(from, None, to, Some(&mut (position as u64)), count as usize),
    )
}
