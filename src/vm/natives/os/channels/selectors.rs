//! Selectors, and the descriptors that wake them.

use std::mem::offset_of;
use std::time::Instant;

use rustix::event::epoll::{self, CreateFlags, Event, EventData, EventFlags};
use rustix::event::{EventfdFlags, PollFlags, eventfd};
use rustix::io::Errno;

use super::{INTERRUPTED, UNAVAILABLE, int_status};
use crate::vm::natives::os::blocking;
use crate::vm::natives::os::errors::{OrThrow, status};
use crate::vm::natives::os::raw::{Address, Fd, checked};
use crate::vm::natives::{Class, native};
use crate::vm::{Throws, Vm};

pub const CLASSES: &[Class] = &[
    (
        "sun/nio/ch/EPoll",
        &[
            native("eventSize", |_: &Vm| size_of::<Event>() as i32),
            native("eventsOffset", |_: &Vm| offset_of!(Event, flags) as i32),
            native("dataOffset", |_: &Vm| offset_of!(Event, data) as i32),
            native("create", |vm: &Vm| {
                epoll::create(CreateFlags::CLOEXEC)
                    .map(|fd| Fd::from(fd).0)
                    .or_io(vm)
            }),
            native("ctl", control),
            native("wait", wait),
        ],
    ),
    ("sun/nio/ch/PollSelectorImpl", &[native("poll", poll)]),
    (
        "sun/nio/ch/EventFD",
        &[
            native("eventfd0", |vm: &Vm| {
                eventfd(0, EventfdFlags::CLOEXEC)
                    .map(|fd| Fd::from(fd).0)
                    .or_io(vm)
            }),
            native("set0", |vm: &Vm, fd| {
                int_status(vm, rustix::io::write(Fd(fd), &1u64.to_ne_bytes()))
            }),
        ],
    ),
    (
        "sun/nio/ch/IOUtil",
        &[
            native("write1", |vm: &Vm, fd, byte: i8| {
                int_status(vm, rustix::io::write(Fd(fd), &[byte as u8]))
            }),
            native("drain1", |vm: &Vm, fd| discard::<1>(vm, fd)),
            native("drain", drain),
        ],
    ),
];

fn control(_: &Vm, set: i32, operation: i32, fd: i32, events: i32) -> i32 {
    // The JDK reads the descriptor back as an `int` from the start of the data.
    let data = EventData::new_u64(if cfg!(target_endian = "big") {
        (fd as u64) << 32
    } else {
        fd as u64
    });
    let events = EventFlags::from_bits_retain(events as u32);
    status(match operation {
        libc::EPOLL_CTL_ADD => epoll::add(Fd(set), Fd(fd), data, events),
        libc::EPOLL_CTL_MOD => epoll::modify(Fd(set), Fd(fd), data, events),
        _ => epoll::delete(Fd(set), Fd(fd)),
    })
}

/// No events before the deadline means that the thread was woken, and the JDK then waits again.
fn count_or_interrupted(count: i32, deadline: Option<Instant>) -> i32 {
    if count == 0 && !blocking::is_over(deadline) {
        INTERRUPTED
    } else {
        count
    }
}

fn wait(vm: &Vm, set: i32, address: Address, capacity: i32, timeout: i32) -> Throws<i32> {
    let deadline = blocking::deadline(timeout.into());
    blocking::poll(vm, Fd(set), PollFlags::IN, deadline);
    // SAFETY: the JDK has room there for that many events.
    let count = checked(unsafe { libc::epoll_wait(set, address.pointer(), capacity, 0) });
    let count = count.map(|count| count as usize);
    Ok(count_or_interrupted(int_status(vm, count)?, deadline))
}

fn poll(vm: &Vm, address: Address, count: i32, timeout: i32) -> Throws<i32> {
    let deadline = blocking::deadline(timeout.into());
    // SAFETY: the JDK has that many entries there, which only the selecting thread touches.
    let polled = unsafe { std::slice::from_raw_parts_mut(address.pointer(), count as usize) };
    let ready = blocking::poll_all(vm, polled, deadline).map(|ready| ready as usize);
    Ok(count_or_interrupted(int_status(vm, ready)?, deadline))
}

/// Reads up to `MOST` bytes of a descriptor that does not block, and gives their number.
fn discard<const MOST: usize>(vm: &Vm, fd: i32) -> Throws<i32> {
    let outcome: Result<_, Errno> = rustix::io::read(Fd(fd), &mut [0; MOST]);
    int_status(vm, outcome).map(|count| if count == UNAVAILABLE { 0 } else { count })
}

/// Says whether there was anything to read.
fn drain(vm: &Vm, fd: i32) -> Throws<bool> {
    let mut found = false;
    while discard::<128>(vm, fd)? > 0 {
        found = true;
    }
    Ok(found)
}
