//! Users and groups.

use nix::unistd::{Group, User, getgid, getgroups, getuid};
use rustix::io::Errno;

use super::{DISPATCHER, unix};
use crate::vm::natives::os::raw::CText;
use crate::vm::natives::{Class, native};
use crate::vm::{Obj, Throws, Vm};

pub const CLASSES: &[Class] = &[
    (
        DISPATCHER,
        &[
            native("getpwuid", |vm: &Vm, id: i32| {
                name(vm, user_name(id as u32))
            }),
            native("getgrgid", |vm: &Vm, id: i32| {
                name(
                    vm,
                    Group::from_gid((id as u32).into())
                        .ok()
                        .flatten()
                        .map(|group| group.name),
                )
            }),
            native("getpwnam0", |_: &Vm, name: CText| {
                User::from_name(&name.0.to_string_lossy())
                    .ok()
                    .flatten()
                    .map_or(-1, |user| user.uid.as_raw() as i32)
            }),
            native("getgrnam0", |_: &Vm, name: CText| {
                Group::from_name(&name.0.to_string_lossy())
                    .ok()
                    .flatten()
                    .map_or(-1, |group| group.gid.as_raw() as i32)
            }),
        ],
    ),
    (
        "com/sun/security/auth/module/UnixSystem",
        &[native("getUnixInfo", describe_current_user)],
    ),
];

pub fn user_name(id: u32) -> Option<String> {
    Some(User::from_uid(id.into()).ok()??.name)
}

fn name(vm: &Vm, found: Option<String>) -> Throws<Obj> {
    vm.new_bytes(unix(vm, found.ok_or(Errno::NOENT))?.as_bytes())
}

fn describe_current_user(vm: &Vm, into: Obj) -> Throws<()> {
    let groups: Vec<i64> = getgroups()
        .into_iter()
        .flatten()
        .map(|group| group.as_raw().into())
        .collect();
    into.set_field("uid", i64::from(getuid().as_raw()));
    into.set_field("gid", i64::from(getgid().as_raw()));
    into.set_field("groups", Some(vm.new_primitives(b'J', &groups)?));
    into.set_field(
        "username",
        user_name(getuid().as_raw())
            .map(|name| vm.new_string(&name))
            .transpose()?,
    );
    Ok(())
}
