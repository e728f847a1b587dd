//! Users and groups.

use rustix::io::Errno;
use rustix::process::{getgid, getgroups, getuid};

use super::{DISPATCHER, unix};
use crate::vm::natives::os::accounts::{Group, User};
use crate::vm::natives::os::raw::CText;
use crate::vm::natives::{Class, native};
use crate::vm::{Obj, Throws, Vm};

pub const CLASSES: &[Class] = &[
    (
        DISPATCHER,
        &[
            native("getpwuid", |vm: &Vm, id: i32| {
                name(vm, User::with_id(id as u32).map(|user| user.name))
            }),
            native("getgrgid", |vm: &Vm, id: i32| {
                name(vm, Group::with_id(id as u32).map(|group| group.name))
            }),
            native("getpwnam0", |_: &Vm, name: CText| {
                User::named(&name.0).map_or(-1, |user| user.id as i32)
            }),
            native("getgrnam0", |_: &Vm, name: CText| {
                Group::named(&name.0).map_or(-1, |group| group.id as i32)
            }),
        ],
    ),
    (
        "com/sun/security/auth/module/UnixSystem",
        &[native("getUnixInfo", describe_current_user)],
    ),
];

pub fn user_name(id: u32) -> Option<String> {
    Some(String::from_utf8_lossy(&User::with_id(id)?.name).into())
}

fn name(vm: &Vm, found: Option<Vec<u8>>) -> Throws<Obj> {
    vm.new_bytes(&unix(vm, found.ok_or(Errno::NOENT))?)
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
