//! The system's time zone.

use std::fs;
use std::mem::MaybeUninit;
use std::path::Path;

use crate::vm::natives::{Class, native};
use crate::vm::{Ref, Throws, Vm};

pub const CLASSES: &[Class] = &[(
    "java/util/TimeZone",
    &[
        native("getSystemTimeZoneID", |vm: &Vm| {
            name().map(|name| vm.new_string(&name)).transpose()
        }),
        native("getSystemGMTOffsetID", offset_name),
    ],
)];

const LOCAL_ZONE: &str = "/etc/localtime";
const ZONES: &str = "/usr/share/zoneinfo";

fn name() -> Option<String> {
    let name = std::env::var("TZ")
        .ok()
        .filter(|name| !name.is_empty())
        .or_else(configured)?;
    Some(
        name.trim_start_matches(':')
            .trim_start_matches("posix/")
            .into(),
    )
}

/// The local zone is a link into the database of zones, or else a copy of one of its files.
fn configured() -> Option<String> {
    let name_of = |path: &Path| Some(path.to_str()?.split_once("zoneinfo/")?.1.to_owned());
    fs::read_link(LOCAL_ZONE)
        .ok()
        .and_then(|target| name_of(&target))
        .or_else(|| {
            let local = fs::read(LOCAL_ZONE).ok()?;
            let all = walkdir::WalkDir::new(ZONES)
                .into_iter()
                .flatten()
                .map(walkdir::DirEntry::into_path);
            let zones =
                all.filter(|path| !path.ends_with("posixrules") && !path.ends_with("localtime"));
            let mut zones = std::iter::once(Path::new(ZONES).join("UTC")).chain(zones);
            name_of(&zones.find(|path| fs::read(path).is_ok_and(|zone| zone == local))?)
        })
}

/// For a zone that the JDK does not know by name.
fn offset_name(vm: &Vm) -> Throws<Ref> {
    let mut local = MaybeUninit::uninit();
    // SAFETY: `localtime_r` gives null, or the structure that it has filled.
    let local = unsafe {
        libc::localtime_r(&libc::time(std::ptr::null_mut()), local.as_mut_ptr()).as_ref()
    };
    let name = local.map(|local| match local.tm_gmtoff / 60 {
        0 => "GMT".into(),
        minutes => {
            format!(
                "GMT{}{:02}:{:02}",
                if minutes < 0 { '-' } else { '+' },
                minutes.abs() / 60,
                minutes.abs() % 60
            )
        }
    });
    name.map(|name| vm.new_string(&name)).transpose()
}
