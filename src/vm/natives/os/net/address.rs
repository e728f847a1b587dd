//! `InetAddress` to and from the system's addresses.

use std::cell::Cell;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, SocketAddrV6};

use rustix::net::{AddressFamily, SocketType};

use super::{SOCKET_EXCEPTION, new_socket};
use crate::vm::{Obj, Ref, Throws, Vm};

/// `InetAddress.IPv4`.
const FAMILY_4: i32 = 1;

#[derive(Default)]
struct UsesIpv6(Cell<Option<bool>>);

/// Whether an interface has an IPv6 address, and `java.net.preferIPv4Stack` was not set when this was first asked.
pub fn uses_ipv6(vm: &Vm) -> Throws<bool> {
    let known = vm.native_state::<UsesIpv6>();
    if known.0.get().is_none() {
        let property = vm.new_string("java.net.preferIPv4Stack")?;
        let declines = vm.call_static(
            "java/lang/Boolean",
            "getBoolean",
            "(Ljava/lang/String;)Z",
            &[property.into()],
        )?;
        let is_present = new_socket(AddressFamily::INET6, SocketType::STREAM).is_ok()
            && std::fs::read("/proc/net/if_inet6").is_ok_and(|addresses| !addresses.is_empty());
        known.0.set(Some(is_present && declines.int() == 0));
    }
    Ok(known.0.get() == Some(true))
}

/// From a `byte[]` of 4 or 16.
pub fn from_bytes(array: Obj) -> IpAddr {
    let bytes = &array.elements::<u8>().to_vec()[..];
    <[u8; 4]>::try_from(bytes).map_or_else(
        |_| <[u8; 16]>::try_from(bytes).unwrap_or_default().into(),
        IpAddr::from,
    )
}

/// The address of an `InetAddress`, with its scope.
pub fn read(vm: &Vm, address: Obj, port: u16) -> Throws<SocketAddr> {
    let part = |object: Obj, name| object.field::<Ref>(name).ok_or_else(|| vm.null_pointer());
    let holder = part(address, "holder")?;
    if holder.field::<i32>("family") == FAMILY_4 {
        return Ok((Ipv4Addr::from_bits(holder.field("address")), port).into());
    }
    let holder = part(address, "holder6")?;
    Ok(scoped(
        from_bytes(part(holder, "ipaddress")?),
        port,
        holder.field("scope_id"),
    ))
}

pub fn scoped(address: IpAddr, port: u16, scope: u32) -> SocketAddr {
    match address {
        IpAddr::V4(_) => (address, port).into(),
        IpAddr::V6(address) => SocketAddrV6::new(address, port, 0, scope).into(),
    }
}

/// The address in the family of a socket, since one for IPv6 serves IPv4 through mapped addresses.
pub fn for_socket(vm: &Vm, prefers_ipv6: bool, address: Obj, port: i32) -> Throws<SocketAddr> {
    match (read(vm, address, port as u16)?, uses_ipv6(vm)?) {
        (SocketAddr::V4(four), true) if prefers_ipv6 => {
            let six = if four.ip().is_unspecified() {
                Ipv6Addr::UNSPECIFIED
            } else {
                four.ip().to_ipv6_mapped()
            };
            Ok((six, four.port()).into())
        }
        (SocketAddr::V6(_), false) => {
            Err(vm.throw(SOCKET_EXCEPTION, "Protocol family unavailable"))
        }
        (address, _) => Ok(address),
    }
}

/// An `InetAddress`. `host` is its name, if that is known.
pub fn create(vm: &Vm, host: Ref, address: SocketAddr) -> Throws<Obj> {
    match address.ip().to_canonical() {
        IpAddr::V4(four) => vm.construct(
            "java/net/Inet4Address",
            "(Ljava/lang/String;I)V",
            &[host.into(), (four.to_bits() as i32).into()],
        ),
        IpAddr::V6(six) => {
            let scope = match address {
                SocketAddr::V6(address) if address.scope_id() != 0 => address.scope_id() as i32,
                _ => -1,
            };
            let arguments = [
                host.into(),
                vm.new_bytes(&six.octets())?.into(),
                scope.into(),
            ];
            vm.construct(
                "java/net/Inet6Address",
                "(Ljava/lang/String;[BI)V",
                &arguments,
            )
        }
    }
}
