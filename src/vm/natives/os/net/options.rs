//! The options of sockets, and membership of multicast groups.

use std::os::fd::{AsFd, AsRawFd};

use libc::{IPPROTO_IP, IPPROTO_IPV6, IPPROTO_TCP, SOL_SOCKET};
use rustix::io::Errno;

use super::{NET, SOCKET_EXCEPTION, socket};
use crate::vm::natives::os::channels::UNAVAILABLE;
use crate::vm::natives::os::errors::OrThrow;
use crate::vm::natives::os::raw::{Fd, checked};
use crate::vm::natives::{Class, native, yes};
use crate::vm::{Obj, Ref, Throws, Vm};

#[rustfmt::skip]
pub const CLASSES: &[Class] = &[
    (NET, &[
        native("getIntOption0", get_standard),
        native("setIntOption0", set_standard),
        native("setInterface4", |vm: &Vm, fd: Fd, address: i32| {
            socket(vm, set(fd, IPPROTO_IP, libc::IP_MULTICAST_IF, &address.to_be()))
        }),
        native("getInterface4", |vm: &Vm, fd| {
            socket(vm, get(fd, IPPROTO_IP, libc::IP_MULTICAST_IF)).map(|[address]| i32::from_be(address))
        }),
        native("setInterface6", |vm: &Vm, fd: Fd, index| {
            set_int::<IPPROTO_IPV6, { libc::IPV6_MULTICAST_IF }>(vm, fd.0, index)
        }),
        native("getInterface6", |vm: &Vm, fd: Fd| get_int::<IPPROTO_IPV6, { libc::IPV6_MULTICAST_IF }>(vm, fd.0)),
        native("joinOrDrop4", join_4),
        native("blockOrUnblock4", |vm: &Vm, blocks: bool, fd: Fd, group: i32, interface: i32, source: i32| {
            let name = if blocks { libc::IP_BLOCK_SOURCE } else { libc::IP_UNBLOCK_SOURCE };
            membership(vm, set(fd, IPPROTO_IP, name, &[group, interface, source].map(i32::to_be)))
        }),
        native("joinOrDrop6", join_6),
        native("blockOrUnblock6", |vm: &Vm, blocks: bool, fd: Fd, group, index, source| {
            let name = if blocks { libc::MCAST_BLOCK_SOURCE } else { libc::MCAST_UNBLOCK_SOURCE };
            membership(vm, set(fd, IPPROTO_IPV6, name, &SourceRequest::new(index, group, source)))
        }),
    ]),
    ("jdk/net/LinuxSocketOptions", &[
        native("keepAliveOptionsSupported0", yes),
        native("quickAckSupported0", yes),
        native("incomingNapiIdSupported0", yes),
        native("getTcpKeepAliveProbes0", get_int::<IPPROTO_TCP, { libc::TCP_KEEPCNT }>),
        native("setTcpKeepAliveProbes0", set_int::<IPPROTO_TCP, { libc::TCP_KEEPCNT }>),
        native("getTcpKeepAliveTime0", get_int::<IPPROTO_TCP, { libc::TCP_KEEPIDLE }>),
        native("setTcpKeepAliveTime0", set_int::<IPPROTO_TCP, { libc::TCP_KEEPIDLE }>),
        native("getTcpKeepAliveIntvl0", get_int::<IPPROTO_TCP, { libc::TCP_KEEPINTVL }>),
        native("setTcpKeepAliveIntvl0", set_int::<IPPROTO_TCP, { libc::TCP_KEEPINTVL }>),
        native("getQuickAck0", get_int::<IPPROTO_TCP, { libc::TCP_QUICKACK }>),
        native("setQuickAck0", set_int::<IPPROTO_TCP, { libc::TCP_QUICKACK }>),
        native("getIncomingNapiId0", get_int::<SOL_SOCKET, { libc::SO_INCOMING_NAPI_ID }>),
        native("getSoPeerCred0", |vm: &Vm, fd| {
            let credentials = get(Fd(fd), SOL_SOCKET, libc::SO_PEERCRED).or_throw(vm, SOCKET_EXCEPTION);
            credentials.map(|[_, user, group]| i64::from(user) << 32 | i64::from(group as u32))
        }),
        native("getIpDontFragment0", |vm: &Vm, fd, is_ipv6| {
            let (level, name) = path_discovery(is_ipv6);
            socket(vm, get(Fd(fd), level, name)).map(|[mode]| mode == libc::IP_PMTUDISC_DO)
        }),
        native("setIpDontFragment0", |vm: &Vm, fd, is_on: bool, is_ipv6: bool| {
            let mode = if is_on { libc::IP_PMTUDISC_DO } else { libc::IP_PMTUDISC_DONT };
            let mut options = is_ipv6.then(|| path_discovery(true)).into_iter().chain([path_discovery(false)]);
            socket(vm, options.try_for_each(|(level, name)| set(Fd(fd), level, name, &mode)))
        }),
    ]),
];

/// Reads an option whose structure is a row of `int`s.
fn get<const COUNT: usize>(fd: Fd, level: i32, name: i32) -> Result<[i32; COUNT], Errno> {
    let (mut value, mut size) = ([0; COUNT], size_of::<[i32; COUNT]>() as libc::socklen_t);
    // SAFETY: the system writes at most `size` bytes, and any bits are an `i32`.
    checked(unsafe { libc::getsockopt(fd.0, level, name, value.as_mut_ptr().cast(), &mut size) })
        .map(|_| value)
}

pub fn set<T>(fd: impl AsFd, level: i32, name: i32, value: &T) -> Result<(), Errno> {
    let (fd, size) = (fd.as_fd().as_raw_fd(), size_of::<T>() as libc::socklen_t);
    // SAFETY: the system reads only `size` bytes.
    checked(unsafe { libc::setsockopt(fd, level, name, std::ptr::from_ref(value).cast(), size) })
        .map(drop)
}

fn get_int<const LEVEL: i32, const NAME: i32>(vm: &Vm, fd: i32) -> Throws<i32> {
    get_standard(vm, Fd(fd), false, LEVEL, NAME)
}

fn set_int<const LEVEL: i32, const NAME: i32>(vm: &Vm, fd: i32, value: i32) -> Throws<()> {
    set_standard(vm, Fd(fd), false, LEVEL, NAME, value)
}

fn get_standard(vm: &Vm, fd: Fd, converts: bool, level: i32, name: i32) -> Throws<i32> {
    let [first, second] = get(fd, level, name).or_throw(vm, SOCKET_EXCEPTION)?;
    Ok(match (level, name) {
        (SOL_SOCKET, libc::SO_LINGER) if first == 0 => -1,
        (SOL_SOCKET, libc::SO_LINGER) => second,
        // Linux doubles what was set, for its own book-keeping.
        (SOL_SOCKET, libc::SO_SNDBUF | libc::SO_RCVBUF) if converts => first / 2,
        _ => first,
    })
}

fn set_standard(vm: &Vm, fd: Fd, converts: bool, level: i32, name: i32, value: i32) -> Throws<()> {
    let outcome = match (level, name) {
        (SOL_SOCKET, libc::SO_LINGER) => {
            set(fd, level, name, &[i32::from(value >= 0), value.max(0)])
        }
        (IPPROTO_IP, libc::IP_TOS) if converts => set(fd, level, name, &(value & 0xFE)),
        _ => set(fd, level, name, &value),
    };
    outcome.or_throw(vm, SOCKET_EXCEPTION)
}

fn path_discovery(is_ipv6: bool) -> (i32, i32) {
    if is_ipv6 {
        (IPPROTO_IPV6, libc::IPV6_MTU_DISCOVER)
    } else {
        (IPPROTO_IP, libc::IP_MTU_DISCOVER)
    }
}

fn membership(vm: &Vm, outcome: Result<(), Errno>) -> Throws<i32> {
    match outcome {
        Err(Errno::NOPROTOOPT | Errno::OPNOTSUPP) => Ok(UNAVAILABLE),
        outcome => socket(vm, outcome.map(|()| 0)),
    }
}

/// A source of zero is any. It is also the unused index of `ip_mreqn`, which is otherwise like `ip_mreq_source`.
fn join_4(vm: &Vm, joins: bool, fd: Fd, group: i32, interface: i32, source: i32) -> Throws<i32> {
    let name = match (joins, source) {
        (true, 0) => libc::IP_ADD_MEMBERSHIP,
        (false, 0) => libc::IP_DROP_MEMBERSHIP,
        (true, _) => libc::IP_ADD_SOURCE_MEMBERSHIP,
        (false, _) => libc::IP_DROP_SOURCE_MEMBERSHIP,
    };
    membership(
        vm,
        set(
            fd,
            IPPROTO_IP,
            name,
            &[group, interface, source].map(i32::to_be),
        ),
    )
}

fn join_6(vm: &Vm, joins: bool, fd: Fd, group: Obj, index: i32, source: Ref) -> Throws<i32> {
    let outcome = match source {
        Some(source) => {
            let name = if joins {
                libc::MCAST_JOIN_SOURCE_GROUP
            } else {
                libc::MCAST_LEAVE_SOURCE_GROUP
            };
            set(
                fd,
                IPPROTO_IPV6,
                name,
                &SourceRequest::new(index, group, source),
            )
        }
        None => {
            let name = if joins {
                libc::IPV6_ADD_MEMBERSHIP
            } else {
                libc::IPV6_DROP_MEMBERSHIP
            };
            set(
                fd,
                IPPROTO_IPV6,
                name,
                &libc::ipv6_mreq {
                    ipv6mr_multiaddr: six(group),
                    ipv6mr_interface: index as u32,
                },
            )
        }
    };
    membership(vm, outcome)
}

fn six(bytes: Obj) -> libc::in6_addr {
    libc::in6_addr {
        s6_addr: bytes
            .elements::<u8>()
            .to_vec()
            .try_into()
            .unwrap_or_default(),
    }
}

/// `group_source_req`.
#[repr(C)]
struct SourceRequest {
    interface: i32,
    group_and_source: [Storage; 2],
}

/// A `sockaddr_storage` that holds an IPv6 address.
#[repr(C, align(8))]
struct Storage(
    libc::sockaddr_in6,
    [u8; size_of::<libc::sockaddr_storage>() - size_of::<libc::sockaddr_in6>()],
);

impl SourceRequest {
    fn new(interface: i32, group: Obj, source: Obj) -> Self {
        let store = |bytes| {
            let (sin6_family, sin6_addr) = (libc::AF_INET6 as u16, six(bytes));
            Storage(
                libc::sockaddr_in6 {
                    sin6_family,
                    sin6_port: 0,
                    sin6_flowinfo: 0,
                    sin6_addr,
                    sin6_scope_id: 0,
                },
                [0; _],
            )
        };
        Self {
            interface,
            group_and_source: [group, source].map(store),
        }
    }
}
