//! Sockets, names and network interfaces.

mod address;
pub mod datagrams;
mod devices;
pub mod inherited;
pub mod interfaces;
pub mod names;
pub mod options;
pub mod sockets;
pub mod unix;

use std::os::fd::OwnedFd;

use rustix::io::Errno;
use rustix::net::{AddressFamily, SocketFlags, SocketType};

use super::errors::exception;
use crate::vm::{Throws, Vm};

const NET: &str = "sun/nio/ch/Net";
const SOCKET_EXCEPTION: &str = "java/net/SocketException";

pub fn socket_pair() -> Result<(OwnedFd, OwnedFd), Errno> {
    rustix::net::socketpair(
        AddressFamily::UNIX,
        SocketType::STREAM,
        SocketFlags::CLOEXEC,
        None,
    )
}

fn new_socket(family: AddressFamily, kind: SocketType) -> Result<OwnedFd, Errno> {
    rustix::net::socket_with(family, kind, SocketFlags::CLOEXEC, None)
}

/// Throws the kind of `SocketException` that fits the error.
fn socket<T>(vm: &Vm, outcome: Result<T, Errno>) -> Throws<T> {
    outcome.map_err(|error| {
        let class = match error {
            Errno::PROTO => "java/net/ProtocolException",
            Errno::CONNREFUSED | Errno::TIMEDOUT | Errno::NOTCONN => "java/net/ConnectException",
            Errno::HOSTUNREACH => "java/net/NoRouteToHostException",
            Errno::ADDRINUSE | Errno::ADDRNOTAVAIL | Errno::ACCESS => "java/net/BindException",
            _ => SOCKET_EXCEPTION,
        };
        exception(vm, class, error)
    })
}
