//! `WatchService`, on inotify.

use std::mem::offset_of;

use libc::inotify_event;
use rustix::fs::inotify::{self, CreateFlags, WatchFlags};

use super::unix;
use crate::vm::natives::os::blocking;
use crate::vm::natives::os::net::socket_pair;
use crate::vm::natives::os::raw::{CText, Fd};
use crate::vm::natives::{Class, native};
use crate::vm::{Obj, Throws, Vm};

pub const CLASSES: &[Class] = &[(
    "sun/nio/fs/LinuxWatchService",
    &[
        native("eventSize", |_: &Vm| size_of::<inotify_event>() as i32),
        native("eventOffsets", offsets),
        native("inotifyInit", |vm: &Vm| {
            unix(vm, inotify::init(CreateFlags::CLOEXEC)).map(|fd| Fd::from(fd).0)
        }),
        native("inotifyAddWatch", |vm: &Vm, fd, path: CText, mask: i32| {
            unix(
                vm,
                inotify::add_watch(Fd(fd), path.0, WatchFlags::from_bits_retain(mask as u32)),
            )
        }),
        native("inotifyRmWatch", |vm: &Vm, fd, watch| {
            unix(vm, inotify::remove_watch(Fd(fd), watch))
        }),
        native("configureBlocking", |vm: &Vm, fd, is_blocking| {
            unix(vm, blocking::set_blocking(Fd(fd), is_blocking))
        }),
        native("socketpair", connect_pair),
        native("poll", |vm: &Vm, first, second| {
            let mut polled = [first, second].map(|fd| libc::pollfd {
                fd,
                events: libc::POLLIN,
                revents: 0,
            });
            unix(vm, blocking::poll_all(vm, &mut polled, None))
        }),
    ],
)];

fn offsets(vm: &Vm) -> Throws<Obj> {
    let offsets = [
        offset_of!(inotify_event, wd),
        offset_of!(inotify_event, mask),
        offset_of!(inotify_event, cookie),
        offset_of!(inotify_event, len),
        size_of::<inotify_event>(),
    ];
    vm.new_primitives(b'I', &offsets.map(|offset| offset as i32))
}

fn connect_pair(vm: &Vm, numbers: Obj) -> Throws<()> {
    let ends = <[_; 2]>::from(unix(vm, socket_pair())?);
    numbers
        .elements()
        .copy_from_slice(&ends.map(|end| Fd::from(end).0));
    Ok(())
}
