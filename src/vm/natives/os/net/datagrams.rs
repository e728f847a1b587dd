//! Datagrams, whose addresses the JDK reads and writes itself in the system's layout.

use std::mem::offset_of;

use libc::{sockaddr_in, sockaddr_in6};
use rustix::event::PollFlags;
use rustix::io::Errno;
use rustix::net::{self, RecvFlags, SendFlags, SocketAddrAny};

use super::socket;
use crate::vm::natives::os::blocking;
use crate::vm::natives::os::buffer::Buffer;
use crate::vm::natives::os::channels::{UNAVAILABLE, int_status};
use crate::vm::natives::os::raw::{Address, Fd};
use crate::vm::natives::{Class, native, nothing};
use crate::vm::{Throws, Vm};

pub const CLASSES: &[Class] = &[
    ("java/net/DatagramPacket", &[native("init", nothing)]),
    (
        "sun/nio/ch/DatagramChannelImpl",
        &[
            native("receive0", receive),
            native("send0", send),
            native("disconnect0", |vm: &Vm, fd: Fd| {
                socket(vm, net::connect_unspec(fd))
            }),
        ],
    ),
    (
        "sun/nio/ch/NativeSocketAddress",
        &[
            native("AFINET", constant::<{ libc::AF_INET as usize }>),
            native("AFINET6", constant::<{ libc::AF_INET6 as usize }>),
            native("sizeofSockAddr4", constant::<{ size_of::<sockaddr_in>() }>),
            native("sizeofSockAddr6", constant::<{ size_of::<sockaddr_in6>() }>),
            native(
                "sizeofFamily",
                constant::<{ size_of::<libc::sa_family_t>() }>,
            ),
            native(
                "offsetFamily",
                constant::<{ offset_of!(sockaddr_in, sin_family) }>,
            ),
            native(
                "offsetSin4Port",
                constant::<{ offset_of!(sockaddr_in, sin_port) }>,
            ),
            native(
                "offsetSin4Addr",
                constant::<{ offset_of!(sockaddr_in, sin_addr) }>,
            ),
            native(
                "offsetSin6Port",
                constant::<{ offset_of!(sockaddr_in6, sin6_port) }>,
            ),
            native(
                "offsetSin6Addr",
                constant::<{ offset_of!(sockaddr_in6, sin6_addr) }>,
            ),
            native(
                "offsetSin6ScopeId",
                constant::<{ offset_of!(sockaddr_in6, sin6_scope_id) }>,
            ),
            native(
                "offsetSin6FlowInfo",
                constant::<{ offset_of!(sockaddr_in6, sin6_flowinfo) }>,
            ),
        ],
    ),
];

fn constant<const VALUE: usize>(_: &Vm) -> i32 {
    VALUE as i32
}

fn finish(vm: &Vm, outcome: Result<usize, Errno>) -> Throws<i32> {
    match outcome {
        Ok(_) | Err(Errno::AGAIN | Errno::INTR) => int_status(vm, outcome),
        Err(Errno::CONNREFUSED) => Err(vm.throw_bare("java/net/PortUnreachableException")),
        Err(error) => socket(vm, Err(error)),
    }
}

fn receive(
    vm: &Vm,
    fd: Fd,
    Buffer(buffer): Buffer,
    sender: Address,
    is_connected: bool,
) -> Throws<i32> {
    let received = blocking::ready(vm, fd, PollFlags::IN)
        .and_then(|()| buffer.lend(|bytes| net::recvfrom(fd, bytes, RecvFlags::DONTWAIT)));
    if let Ok((_, _, Some(address))) = &received {
        let size = (address.addr_len() as usize).min(size_of::<sockaddr_in6>());
        // SAFETY: the JDK has room there for either kind of address.
        unsafe {
            sender
                .pointer::<u8>()
                .copy_from(address.as_ptr().cast(), size)
        };
    }
    match received {
        // This is about an earlier datagram, to someone else.
        Err(Errno::CONNREFUSED) if !is_connected => Ok(UNAVAILABLE),
        received => finish(vm, received.map(|(count, ..)| count)),
    }
}

fn send(vm: &Vm, fd: Fd, Buffer(buffer): Buffer, target: Address, target_size: i32) -> Throws<i32> {
    // SAFETY: the JDK has written an address of this size there.
    let target = unsafe { SocketAddrAny::read(target.pointer(), target_size as u32) };
    let sent = blocking::ready(vm, fd, PollFlags::OUT)
        .and_then(|()| buffer.lend(|bytes| net::sendto(fd, bytes, SendFlags::DONTWAIT, &target)));
    finish(vm, sent)
}
