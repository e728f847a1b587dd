//! Unix domain sockets.

use rustix::net::{self, AddressFamily, SocketAddrAny, SocketAddrUnix, SocketType};

use super::{SOCKET_EXCEPTION, new_socket, socket, sockets};
use crate::vm::natives::os::raw::Fd;
use crate::vm::natives::{Class, native, yes};
use crate::vm::{Obj, Throws, Vm};

pub const CLASSES: &[Class] = &[(
    "sun/nio/ch/UnixDomainSockets",
    &[
        native("init", yes),
        native("socket0", |vm: &Vm| {
            socket(vm, new_socket(AddressFamily::UNIX, SocketType::STREAM)).map(|fd| Fd::from(fd).0)
        }),
        native("bind0", |vm: &Vm, fd: Fd, path| {
            socket(vm, net::bind(fd, &address(vm, path)?))
        }),
        native("connect0", |vm: &Vm, fd, path| {
            sockets::connect(vm, fd, &address(vm, path)?)
        }),
        native("accept0", |vm: &Vm, fd, into, peer| {
            sockets::accept(vm, fd, into, peer, path)
        }),
        native("localAddress0", |vm: &Vm, fd: Fd| {
            path(vm, Some(socket(vm, net::getsockname(fd))?))
        }),
    ],
)];

fn address(vm: &Vm, path: Obj) -> Throws<SocketAddrUnix> {
    const LONGEST: usize = 106;
    match SocketAddrUnix::new(&path.elements::<u8>().to_vec()[..]) {
        Ok(address) if path.length() <= LONGEST => Ok(address),
        _ => Err(vm.throw(SOCKET_EXCEPTION, "Unix domain path too long")),
    }
}

/// Empty for a socket without a name.
pub fn path(vm: &Vm, address: Option<SocketAddrAny>) -> Throws<Obj> {
    let address = address.and_then(|address| SocketAddrUnix::try_from(address).ok());
    vm.new_bytes(
        address
            .as_ref()
            .and_then(SocketAddrUnix::path_bytes)
            .unwrap_or_default(),
    )
}
