//! Opening, connecting and accepting sockets of the Internet families.

use std::net::SocketAddr;
use std::time::Instant;

use rustix::event::PollFlags;
use rustix::io::Errno;
use rustix::net::addr::SocketAddrArg;
use rustix::net::{
    self, AddressFamily, RecvFlags, SendFlags, Shutdown, SocketAddrAny, SocketFlags, SocketType,
    sockopt,
};

use super::address::{self, uses_ipv6};
use super::{NET, new_socket, options, socket};
use crate::vm::natives::os::blocking;
use crate::vm::natives::os::channels::{INTERRUPTED, UNAVAILABLE, int_status};
use crate::vm::natives::os::errors::OrThrow;
use crate::vm::natives::os::raw::Fd;
use crate::vm::natives::{Class, native, no, nothing, yes};
use crate::vm::{Obj, Throws, Vm};

pub const CLASSES: &[Class] = &[
    (
        NET,
        &[
            native("initIDs", nothing),
            native("isIPv6Available0", uses_ipv6),
            native("isReusePortAvailable0", yes),
            native("isExclusiveBindAvailable", |_: &Vm| -1),
            native("shouldSetBothIPv4AndIPv6Options0", yes),
            native("shouldShutdownWriteBeforeClose0", no),
            native("canIPv6SocketJoinIPv4Group0", yes),
            native("canJoin6WithIPv4Group0", no),
            native("canUseIPv6OptionsWithIPv4LocalAddress0", yes),
            native("pollinValue", |_: &Vm| libc::POLLIN),
            native("polloutValue", |_: &Vm| libc::POLLOUT),
            native("pollerrValue", |_: &Vm| libc::POLLERR),
            native("pollhupValue", |_: &Vm| libc::POLLHUP),
            native("pollnvalValue", |_: &Vm| libc::POLLNVAL),
            native("pollconnValue", |_: &Vm| libc::POLLOUT),
            native("socket0", open),
            native("bind0", bind),
            native("listen", |vm: &Vm, fd: Fd, backlog| {
                socket(vm, net::listen(fd, backlog))
            }),
            native("connect0", |vm: &Vm, prefers_ipv6, fd, to, port| {
                connect(vm, fd, &address::for_socket(vm, prefers_ipv6, to, port)?)
            }),
            native("pollConnect", |vm: &Vm, fd, timeout| {
                socket(vm, is_connected(vm, fd, blocking::deadline(timeout)))
            }),
            native("accept", accept_internet),
            native("shutdown", shut_down),
            native("localPort", |vm: &Vm, fd| {
                local(vm, fd).map(|address| address.port())
            }),
            native("localInetAddress", |vm: &Vm, fd| {
                address::create(vm, None, local(vm, fd)?)
            }),
            native("remotePort", |vm: &Vm, fd| {
                remote(vm, fd).map(|address| address.port())
            }),
            native("remoteInetAddress", |vm: &Vm, fd| {
                address::create(vm, None, remote(vm, fd)?)
            }),
            native("poll", |vm: &Vm, fd, events: u16, timeout| {
                blocking::poll(
                    vm,
                    fd,
                    PollFlags::from_bits_retain(events),
                    blocking::deadline(timeout),
                )
                .bits()
            }),
            native("available", |vm: &Vm, fd: Fd| {
                socket(vm, rustix::io::ioctl_fionread(fd)).map(|count| count as i32)
            }),
            native("sendOOB", |vm: &Vm, fd: Fd, byte: i8| {
                let sent = blocking::ready(vm, fd, PollFlags::OUT)
                    .and_then(|()| net::send(fd, &[byte as u8], SendFlags::OOB));
                int_status(vm, sent)
            }),
            native("discardOOB", |_: &Vm, fd: Fd| {
                net::recv(fd, &mut [0; 1], RecvFlags::OOB).is_ok_and(|(count, _)| count > 0)
            }),
        ],
    ),
    (
        "sun/nio/ch/UnixAsynchronousSocketChannelImpl",
        &[native("checkConnect", |vm: &Vm, fd| {
            socket(vm, sockopt::socket_error(Fd(fd)).flatten())
        })],
    ),
];

fn open(vm: &Vm, prefers_ipv6: bool, is_stream: bool, reuses_address: bool) -> Throws<i32> {
    let is_ipv6 = prefers_ipv6 && uses_ipv6(vm)?;
    let family = if is_ipv6 {
        AddressFamily::INET6
    } else {
        AddressFamily::INET
    };
    let fd = socket(
        vm,
        new_socket(
            family,
            if is_stream {
                SocketType::STREAM
            } else {
                SocketType::DGRAM
            },
        ),
    )?;
    let settings = [
        (is_ipv6, libc::IPPROTO_IPV6, libc::IPV6_V6ONLY, 0),
        (reuses_address, libc::SOL_SOCKET, libc::SO_REUSEADDR, 1),
        // A socket gets only the groups that it has joined itself, and its own stay on the local network.
        (!is_stream, libc::IPPROTO_IP, libc::IP_MULTICAST_ALL, 0),
        (
            !is_stream && is_ipv6,
            libc::IPPROTO_IPV6,
            libc::IPV6_MULTICAST_ALL,
            0,
        ),
        (
            !is_stream && is_ipv6,
            libc::IPPROTO_IPV6,
            libc::IPV6_MULTICAST_HOPS,
            1,
        ),
    ];
    for (_, level, name, value) in settings.into_iter().filter(|&(applies, ..)| applies) {
        match options::set(&fd, level, name, &value) {
            Err(Errno::NOPROTOOPT) => {}
            outcome => socket(vm, outcome)?,
        }
    }
    Ok(Fd::from(fd).0)
}

fn bind(
    vm: &Vm,
    fd: Fd,
    prefers_ipv6: bool,
    _is_exclusive: bool,
    address: Obj,
    port: i32,
) -> Throws<()> {
    socket(
        vm,
        net::bind(fd, &address::for_socket(vm, prefers_ipv6, address, port)?),
    )
}

/// Gives 1, or a code for a connection that is still on its way.
pub fn connect(vm: &Vm, fd: Fd, address: &impl SocketAddrArg) -> Throws<i32> {
    let waits = blocking::is_blocking(fd);
    socket(vm, blocking::set_blocking(fd, false))?;
    let mut outcome = net::connect(fd, address);
    // There is no event for room in the queue of a Unix domain socket.
    while waits && outcome == Err(Errno::AGAIN) {
        blocking::pause(vm);
        outcome = net::connect(fd, address);
    }
    socket(vm, blocking::set_blocking(fd, waits))?;
    match outcome {
        Err(Errno::INPROGRESS) if !waits => Ok(UNAVAILABLE),
        Err(Errno::INPROGRESS) => Ok(if socket(vm, is_connected(vm, fd, None))? {
            1
        } else {
            INTERRUPTED
        }),
        outcome => socket(vm, outcome.map(|()| 1)),
    }
}

/// Waits for the outcome of a connection.
pub fn is_connected(vm: &Vm, fd: Fd, deadline: Option<Instant>) -> Result<bool, Errno> {
    let events = blocking::poll(vm, fd, PollFlags::OUT, deadline);
    if events.is_empty() {
        return Ok(false);
    }
    sockopt::socket_error(fd)??;
    if events.contains(PollFlags::HUP) {
        Err(Errno::NOTCONN)
    } else {
        Ok(true)
    }
}

/// Stores the new socket in `into`, and what `describe` makes of its peer in the array `peer`.
pub fn accept(
    vm: &Vm,
    fd: Fd,
    into: Obj,
    peer: Obj,
    describe: fn(&Vm, Option<SocketAddrAny>) -> Throws<Obj>,
) -> Throws<i32> {
    match blocking::ready(vm, fd, PollFlags::IN)
        .and_then(|()| net::acceptfrom_with(fd, SocketFlags::CLOEXEC))
    {
        Ok((accepted, address)) => {
            let described = describe(vm, address)?;
            peer.elements().set(0, Some(described));
            Fd::from(accepted).store_in(into);
            Ok(1)
        }
        Err(Errno::CONNABORTED) => Ok(INTERRUPTED),
        Err(error) => int_status(vm, Err(error)),
    }
}

fn accept_internet(vm: &Vm, fd: Fd, into: Obj, peer: Obj) -> Throws<i32> {
    accept(vm, fd, into, peer, |vm, address| {
        let address = internet(address).or_io(vm)?;
        let arguments = [
            address::create(vm, None, address)?.into(),
            i32::from(address.port()).into(),
        ];
        vm.construct(
            "java/net/InetSocketAddress",
            "(Ljava/net/InetAddress;I)V",
            &arguments,
        )
    })
}

fn shut_down(vm: &Vm, fd: Fd, direction: i32) -> Throws<()> {
    match net::shutdown(
        fd,
        [Shutdown::Read, Shutdown::Write]
            .get(direction as usize)
            .copied()
            .unwrap_or(Shutdown::Both),
    ) {
        Err(Errno::NOTCONN) => Ok(()),
        outcome => socket(vm, outcome),
    }
}

fn internet(address: Option<SocketAddrAny>) -> Result<SocketAddr, Errno> {
    address.ok_or(Errno::NOTCONN)?.try_into()
}

fn local(vm: &Vm, fd: Fd) -> Throws<SocketAddr> {
    socket(vm, net::getsockname(fd).map(Some).and_then(internet))
}

pub fn remote(vm: &Vm, fd: Fd) -> Throws<SocketAddr> {
    socket(vm, net::getpeername(fd).and_then(internet))
}
