//! `NetworkInterface`.

use std::ffi::CString;
use std::net::IpAddr;

use rustix::io::Errno;

use super::address::{self, uses_ipv6};
use super::devices::{self, InterfaceAddress};
use super::socket;
use crate::vm::natives::os::errors::errno;
use crate::vm::natives::{Class, native, nothing};
use crate::vm::{Obj, Ref, Throws, Vm};

const INTERFACE: &str = "java/net/NetworkInterface";
const BINDING: &str = "java/net/InterfaceAddress";

pub const CLASSES: &[Class] = &[(
    INTERFACE,
    &[
        native("init", nothing),
        native("getAll", all),
        native("getByName0", |vm: &Vm, name: String| {
            find(vm, &|entry| entry.interface_name == name)
        }),
        native("getByIndex0", |vm: &Vm, wanted: i32| {
            find(vm, &|entry| {
                index(&entry.interface_name) == wanted && !is_alias(entry)
            })
        }),
        native("getByInetAddress0", with_address),
        native("boundInetAddress0", |vm: &Vm, address| {
            with_address(vm, address).map(|found| found.is_some())
        }),
        native("isUp0", has_flags::<{ libc::IFF_UP | libc::IFF_RUNNING }>),
        native("isLoopback0", has_flags::<{ libc::IFF_LOOPBACK }>),
        native("isP2P0", has_flags::<{ libc::IFF_POINTOPOINT }>),
        native("supportsMulticast0", has_flags::<{ libc::IFF_MULTICAST }>),
        native("getMacAddr0", hardware_address),
        native("getMTU0", largest_packet),
    ],
)];

fn entries(vm: &Vm) -> Throws<Vec<InterfaceAddress>> {
    socket(vm, devices::all())
}

/// An entry for each Internet address. The JDK lists them, and interfaces, in the reverse of the system's order.
fn addressed(vm: &Vm) -> Throws<Vec<InterfaceAddress>> {
    let uses_ipv6 = uses_ipv6(vm)?;
    Ok(entries(vm)?
        .into_iter()
        .filter(|entry| entry.address.is_some_and(|ip| uses_ipv6 || ip.is_ipv4()))
        .collect())
}

/// `eth0:1` is an alias of the device `eth0`.
fn device(name: &str) -> &str {
    name.split(':').next().unwrap_or(name)
}

fn is_alias(entry: &InterfaceAddress) -> bool {
    entry.interface_name.contains(':')
}

fn index(name: &str) -> i32 {
    let name = CString::new(device(name)).unwrap_or_default();
    // SAFETY: the name is a C string.
    match unsafe { libc::if_nametoindex(name.as_ptr()) } {
        0 => -1,
        index => index as i32,
    }
}

fn create_each<'a>(
    vm: &Vm,
    entries: &[InterfaceAddress],
    names: impl Iterator<Item = &'a str>,
) -> Throws<Obj> {
    let mut distinct = Vec::new();
    for name in names {
        if !distinct.contains(&name) {
            distinct.push(name);
        }
    }
    let created = distinct
        .into_iter()
        .rev()
        .map(|name| create(vm, entries, name).map(Some));
    vm.new_references(INTERFACE, &created.collect::<Throws<Vec<_>>>()?)
}

fn all(vm: &Vm) -> Throws<Ref> {
    let entries = addressed(vm)?;
    if entries.is_empty() {
        return Ok(None);
    }
    let interfaces = create_each(
        vm,
        &entries,
        entries.iter().map(|entry| device(&entry.interface_name)),
    )?;
    Ok(Some(interfaces))
}

fn find(vm: &Vm, is_wanted: &dyn Fn(&InterfaceAddress) -> bool) -> Throws<Ref> {
    let entries = addressed(vm)?;
    entries
        .iter()
        .find(|entry| is_wanted(entry))
        .map(|entry| create(vm, &entries, &entry.interface_name))
        .transpose()
}

fn with_address(vm: &Vm, wanted: Obj) -> Throws<Ref> {
    let wanted = address::read(vm, wanted, 0)?.ip();
    find(vm, &|entry| entry.address == Some(wanted))
}

fn create(vm: &Vm, entries: &[InterfaceAddress], name: &str) -> Throws<Obj> {
    let interface = vm.construct(INTERFACE, "()V", &[])?;
    let own = entries
        .iter()
        .filter(|entry| entry.interface_name == name || device(&entry.interface_name) == name);
    let bindings = own
        .clone()
        .rev()
        .map(|entry| create_binding(vm, interface, entry).map(Some));
    let bindings = bindings.collect::<Throws<Vec<_>>>()?;
    let addresses: Vec<Ref> = bindings
        .iter()
        .flatten()
        .map(|binding| binding.field("address"))
        .collect();
    let aliases = create_each(
        vm,
        entries,
        own.map(|entry| &*entry.interface_name)
            .filter(|&alias| alias != name),
    )?;
    aliases
        .elements::<Ref>()
        .iter()
        .flatten()
        .for_each(|alias| alias.set_field("parent", Some(interface)));
    let text = vm.new_string(name)?;
    let objects = [
        ("name", text),
        ("displayName", text),
        (
            "addrs",
            vm.new_references("java/net/InetAddress", &addresses)?,
        ),
        ("bindings", vm.new_references(BINDING, &bindings)?),
        ("childs", aliases),
    ];
    objects
        .into_iter()
        .for_each(|(field, object)| interface.set_field(field, Some(object)));
    interface.set_field("index", index(name));
    interface.set_field("virtual", u8::from(device(name) != name));
    Ok(interface)
}

fn create_binding(vm: &Vm, interface: Obj, entry: &InterfaceAddress) -> Throws<Obj> {
    let scope = index(&entry.interface_name) as u32;
    let create = |given: Option<IpAddr>| {
        given
            .map(|ip| address::create(vm, None, address::scoped(ip, 0, scope)))
            .transpose()
    };
    let (binding, address) = (vm.construct(BINDING, "()V", &[])?, create(entry.address)?);
    if let Some(holder) = address
        .filter(|address| address.klass().is_boot_class("java/net/Inet6Address"))
        .and_then(|address| address.field::<Ref>("holder6"))
    {
        holder.set_field("scope_ifname", Some(interface));
    }
    let prefix = match entry.netmask {
        Some(IpAddr::V4(mask)) => mask.to_bits().count_ones(),
        Some(IpAddr::V6(mask)) => mask.to_bits().count_ones(),
        None => 0,
    };
    binding.set_field("address", address);
    binding.set_field("broadcast", create(entry.broadcast)?);
    binding.set_field("maskLength", prefix as i16);
    Ok(binding)
}

fn has_flags<const FLAGS: i32>(vm: &Vm, name: String) -> Throws<bool> {
    let entry = entries(vm)?
        .into_iter()
        .find(|entry| entry.interface_name == name);
    Ok(socket(vm, entry.ok_or(Errno::NODEV))?.flags & FLAGS == FLAGS)
}

fn hardware_address(vm: &Vm, _: Ref, name: String) -> Throws<Ref> {
    let mut own = entries(vm)?
        .into_iter()
        .filter(|entry| entry.interface_name == device(&name));
    let bytes = own.find_map(|entry| entry.hardware_address);
    bytes
        .filter(|bytes| *bytes != [0; 6])
        .map(|bytes| vm.new_bytes(&bytes))
        .transpose()
}

fn largest_packet(vm: &Vm, name: String) -> Throws<i32> {
    let text =
        std::fs::read_to_string(format!("/sys/class/net/{}/mtu", device(&name))).map_err(errno);
    socket(
        vm,
        text.and_then(|text| text.trim().parse().map_err(|_| Errno::INVAL)),
    )
}
