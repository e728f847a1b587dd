//! Host names, and the system's settings for the network.

use std::ffi::CStr;
use std::net::{IpAddr, SocketAddr, ToSocketAddrs};
use std::os::fd::AsRawFd;

use rustix::io::Errno;
use rustix::net::{self, AddressFamily, SocketAddrAny, SocketType};

use super::address::{self, uses_ipv6};
use super::{new_socket, options, socket, sockets};
use crate::vm::natives::os::blocking;
use crate::vm::natives::os::errors::OrThrow;
use crate::vm::natives::os::raw::Fd;
use crate::vm::natives::{Class, native, no, nothing};
use crate::vm::{Obj, Ref, Throws, Value, Vm};

const INET_ADDRESS: &str = "java/net/InetAddress";
const UNKNOWN_HOST: &str = "java/net/UnknownHostException";

/// The bits of `InetAddressResolver.LookupPolicy`.
const IPV4: i32 = 1;
const IPV6: i32 = 2;
const IPV4_FIRST: i32 = 4;
const IPV6_FIRST: i32 = 8;

pub const CLASSES: &[Class] = &[
    (
        INET_ADDRESS,
        &[
            native("init", nothing),
            native("isIPv4Available", |_: &Vm| {
                new_socket(AddressFamily::INET, SocketType::STREAM).is_ok()
            }),
            native("isIPv6Supported", uses_ipv6),
        ],
    ),
    (
        "java/net/InetAddressImplFactory",
        &[native("isIPv6Supported", uses_ipv6)],
    ),
    ("java/net/Inet4Address", &[native("init", nothing)]),
    ("java/net/Inet6Address", &[native("init", nothing)]),
    (
        "java/net/Inet4AddressImpl",
        &[
            native("getLocalHostName", |vm: &Vm| vm.new_string(&host_name())),
            native("lookupAllHostAddr", |vm: &Vm, this, host| {
                look_up(vm, this, host, IPV4)
            }),
            native("getHostByAddr", name_of),
            native("isReachable0", |vm: &Vm, this, to, timeout, from, hops| {
                is_reachable(vm, this, to, 0, timeout, from, hops, 0)
            }),
        ],
    ),
    (
        "java/net/Inet6AddressImpl",
        &[
            native("getLocalHostName", |vm: &Vm| vm.new_string(&host_name())),
            native("lookupAllHostAddr(Ljava/lang/String;I)", look_up),
            native(
                "lookupAllHostAddr(Ljava/lang/String;)",
                look_up_as_preferred,
            ),
            native("getHostByAddr", name_of),
            native("isReachable0", is_reachable),
        ],
    ),
    (
        "sun/net/PortConfig",
        &[
            native("getLower0", ephemeral_port::<0>),
            native("getUpper0", ephemeral_port::<1>),
        ],
    ),
    (
        "sun/net/dns/ResolverConfigurationImpl",
        &[native("fallbackDomain0", |vm: &Vm| {
            host_name()
                .split_once('.')
                .map(|(_, domain)| vm.new_string(domain))
                .transpose()
        })],
    ),
    // The desktop's proxy settings are in its C libraries.
    ("sun/net/spi/DefaultProxySelector", &[native("init", no)]),
];

fn host_name() -> String {
    rustix::system::uname()
        .nodename()
        .to_string_lossy()
        .into_owned()
}

fn look_up_as_preferred(vm: &Vm, this: Obj, host: Obj) -> Throws<Obj> {
    let preference = vm
        .static_field(vm.boot_class(INET_ADDRESS)?, "preferIPv6Address")
        .map_or(0, Value::int);
    look_up(
        vm,
        this,
        host,
        IPV4 | IPV6
            | [IPV4_FIRST, IPV6_FIRST]
                .get(preference as usize)
                .unwrap_or(&0),
    )
}

fn look_up(vm: &Vm, _: Obj, host: Obj, policy: i32) -> Throws<Obj> {
    let name = host.text();
    let unknown = |reason: &str| vm.throw(UNKNOWN_HOST, &format!("{}: {reason}", host.text()));
    let found =
        blocking::offload(vm, move || (name, 0).to_socket_addrs()).or_throw(vm, UNKNOWN_HOST)?;
    let found = found
        .map_err(|error| unknown(error.to_string().rsplit(": ").next().unwrap_or_default()))?;
    let mut addresses = Vec::new();
    for address in found.filter(|address| policy & if address.is_ipv4() { IPV4 } else { IPV6 } != 0)
    {
        if !addresses.contains(&address) {
            addresses.push(address);
        }
    }
    if addresses.is_empty() {
        return Err(unknown("No address associated with hostname"));
    }
    addresses.sort_by_key(|address| {
        policy
            & if address.is_ipv4() {
                IPV6_FIRST
            } else {
                IPV4_FIRST
            }
            != 0
    });
    let addresses = addresses
        .into_iter()
        .map(|found| address::create(vm, Some(host), found).map(Some));
    vm.new_references(INET_ADDRESS, &addresses.collect::<Throws<Vec<_>>>()?)
}

fn name_of(vm: &Vm, _: Obj, bytes: Obj) -> Throws<Obj> {
    let address = address::from_bytes(bytes);
    let name = blocking::offload(vm, move || reverse(address))
        .ok()
        .flatten();
    vm.new_string(&name.ok_or_else(|| vm.throw_bare(UNKNOWN_HOST))?)
}

fn reverse(address: IpAddr) -> Option<String> {
    let address = SocketAddrAny::from(SocketAddr::new(address, 0));
    let mut name = [0u8; libc::NI_MAXHOST as usize];
    let (host, size, service) = (
        name.as_mut_ptr().cast(),
        name.len() as u32,
        std::ptr::null_mut(),
    );
    // SAFETY: the address and the buffer come with their sizes.
    let status = unsafe {
        libc::getnameinfo(
            address.as_ptr().cast(),
            address.addr_len(),
            host,
            size,
            service,
            0,
            libc::NI_NAMEREQD,
        )
    };
    if status != 0 {
        return None;
    }
    Some(
        CStr::from_bytes_until_nul(&name)
            .ok()?
            .to_string_lossy()
            .into_owned(),
    )
}

/// Tries the echo port, as the JDK does without the right to send pings. A refusal also shows that the host is up.
#[allow(clippy::too_many_arguments, reason = "they are the method's")]
fn is_reachable(
    vm: &Vm,
    _: Obj,
    to: Obj,
    scope: i32,
    timeout: i32,
    from: Ref,
    hops: i32,
    from_scope: i32,
) -> Throws<bool> {
    const ECHO: u16 = 7;
    let to = address::scoped(address::from_bytes(to), ECHO, scope.max(0) as u32);
    let (family, level, hop_limit) = match to {
        SocketAddr::V4(_) => (AddressFamily::INET, libc::IPPROTO_IP, libc::IP_TTL),
        SocketAddr::V6(_) => (
            AddressFamily::INET6,
            libc::IPPROTO_IPV6,
            libc::IPV6_UNICAST_HOPS,
        ),
    };
    let probe = socket(vm, new_socket(family, SocketType::STREAM))?;
    let fd = Fd(probe.as_raw_fd());
    if hops > 0 {
        socket(vm, options::set(fd, level, hop_limit, &hops))?;
    }
    if let Some(from) = from {
        socket(
            vm,
            net::bind(
                fd,
                &address::scoped(address::from_bytes(from), 0, from_scope.max(0) as u32),
            ),
        )?;
    }
    let outcome = match blocking::set_blocking(fd, false).and_then(|()| net::connect(fd, &to)) {
        Err(Errno::INPROGRESS) => sockets::is_connected(vm, fd, blocking::deadline(timeout.into())),
        outcome => outcome.map(|()| true),
    };
    Ok(matches!(outcome, Ok(true) | Err(Errno::CONNREFUSED)))
}

/// An end of the range of ports that the system hands out, or -1.
fn ephemeral_port<const END: usize>(_: &Vm) -> i32 {
    let range =
        std::fs::read_to_string("/proc/sys/net/ipv4/ip_local_port_range").unwrap_or_default();
    range
        .split_whitespace()
        .nth(END)
        .and_then(|port| port.parse().ok())
        .unwrap_or(-1)
}
