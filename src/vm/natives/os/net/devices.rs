//! The addresses of the system's network interfaces, from `getifaddrs`.

use std::ffi::CStr;
use std::net::IpAddr;

use rustix::io::Errno;

use crate::vm::natives::os::raw::checked;

/// One address of an interface.
pub struct InterfaceAddress {
    pub interface_name: String,
    pub flags: i32,
    pub address: Option<IpAddr>,
    pub netmask: Option<IpAddr>,
    pub broadcast: Option<IpAddr>,
    pub hardware_address: Option<[u8; 6]>,
}

pub fn all() -> Result<Vec<InterfaceAddress>, Errno> {
    let mut first = std::ptr::null_mut();
    // SAFETY: the list is the C library's, and is copied before it is freed.
    unsafe {
        checked(libc::getifaddrs(&mut first))?;
        let entries = std::iter::successors(first.as_ref(), |entry| entry.ifa_next.as_ref());
        let copies = entries.map(|entry| read(entry)).collect();
        libc::freeifaddrs(first);
        Ok(copies)
    }
}

/// # Safety
/// `entry` is as `getifaddrs` made it.
unsafe fn read(entry: &libc::ifaddrs) -> InterfaceAddress {
    let flags = entry.ifa_flags as i32;
    // SAFETY: the name is a C string, and each address is null or has the form that its family says.
    unsafe {
        let link = of_family::<libc::sockaddr_ll>(entry.ifa_addr, libc::AF_PACKET);
        InterfaceAddress {
            interface_name: CStr::from_ptr(entry.ifa_name).to_string_lossy().into(),
            flags,
            address: ip(entry.ifa_addr),
            netmask: ip(entry.ifa_netmask),
            broadcast: match flags & (libc::IFF_BROADCAST | libc::IFF_POINTOPOINT) {
                libc::IFF_BROADCAST => ip(entry.ifa_ifu),
                _ => None,
            },
            hardware_address: link.and_then(|link| link.sll_addr.first_chunk().copied()),
        }
    }
}

/// # Safety
/// `address` is null or has the form that its family says, and `T` is the form of `family`.
unsafe fn of_family<T>(address: *const libc::sockaddr, family: i32) -> Option<T> {
    // SAFETY: the caller's promise.
    unsafe {
        if i32::from(address.as_ref()?.sa_family) != family {
            return None;
        }
        Some(address.cast::<T>().read_unaligned())
    }
}

/// # Safety
/// `address` is null or has the form that its family says.
unsafe fn ip(address: *const libc::sockaddr) -> Option<IpAddr> {
    // SAFETY: the caller's promise.
    unsafe {
        match of_family::<libc::sockaddr_in>(address, libc::AF_INET) {
            Some(four) => Some(four.sin_addr.s_addr.to_ne_bytes().into()),
            None => Some(
                of_family::<libc::sockaddr_in6>(address, libc::AF_INET6)?
                    .sin6_addr
                    .s6_addr
                    .into(),
            ),
        }
    }
}
