//! `System.inheritedChannel`, the socket that a service manager passes as standard input.

use rustix::fs::{Mode, OFlags};
use rustix::net::{self, AddressFamily, sockopt};

use super::{address, sockets, unix};
use crate::vm::natives::os::errors::OrThrow;
use crate::vm::natives::os::io::descriptor::close_number;
use crate::vm::natives::os::raw::Fd;
use crate::vm::natives::os::text::Name;
use crate::vm::natives::{Class, native, nothing};
use crate::vm::{Ref, Throws, Vm};

pub const CLASSES: &[Class] = &[(
    "sun/nio/ch/InheritedChannel",
    &[
        native("initIDs", nothing),
        native("dup", |vm: &Vm, fd| {
            Fd(fd).duplicate().map(|copy| Fd::from(copy).0).or_io(vm)
        }),
        native("dup2", |vm: &Vm, from, to| {
            Fd(to).replace_with(Fd(from)).or_io(vm)
        }),
        native("open0", |vm: &Vm, path: Name, access: i32| {
            let flags = OFlags::from_bits_retain(access as u32) | OFlags::CLOEXEC;
            rustix::fs::open(path.0, flags, Mode::empty())
                .map(|file| Fd::from(file).0)
                .or_io(vm)
        }),
        native("close0", close_number),
        native("soType0", |_: &Vm, fd| {
            sockopt::socket_type(Fd(fd)).map_or(-1, |kind| kind.as_raw() as i32)
        }),
        native("addressFamily", family),
        native("isConnected", is_connected),
        native("inetPeerAddress0", peer_address),
        native("peerPort0", |vm: &Vm, fd| {
            sockets::remote(vm, Fd(fd)).map_or(-1, |peer| peer.port().into())
        }),
        native("unixPeerAddress0", |vm: &Vm, fd| {
            unix::path(vm, net::getpeername(Fd(fd)).ok().flatten())
        }),
    ],
)];

fn family(_: &Vm, fd: i32) -> i32 {
    match net::getsockname(Fd(fd)).map(|address| address.address_family()) {
        Ok(AddressFamily::INET) => 1,
        Ok(AddressFamily::INET6) => 2,
        Ok(AddressFamily::UNIX) => 3,
        _ => -1,
    }
}

fn is_connected(_: &Vm, fd: i32) -> bool {
    net::getpeername(Fd(fd)).is_ok()
}

fn peer_address(vm: &Vm, fd: i32) -> Throws<Ref> {
    sockets::remote(vm, Fd(fd))
        .ok()
        .map(|peer| address::create(vm, None, peer))
        .transpose()
}
