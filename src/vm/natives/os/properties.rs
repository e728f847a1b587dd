//! The system properties that describe the platform.

use std::io::{self, IsTerminal};
use std::os::unix::ffi::OsStringExt;

use super::accounts::User;
use super::locale::{self, Locale};
use super::text;
use crate::vm::natives::{Class, native};
use crate::vm::{Obj, Throws, Value, Vm};

const RAW: &str = "jdk/internal/util/SystemProps$Raw";

pub const CLASSES: &[Class] = &[(RAW, &[native("platformProperties", platform_properties)])];

/// The array's layout differs by release, and the class has a constant for the index of each property.
fn platform_properties(vm: &Vm) -> Throws<Obj> {
    let raw = vm.initialised_class(RAW)?;
    let constant = |name: &str| vm.static_field(raw, name).map(Value::int);
    let array = vm.new_references(
        "java/lang/String",
        &vec![None; constant("FIXED_LENGTH").unwrap_or(0) as usize],
    )?;
    for (name, value) in properties(vm)? {
        if let Some(index) = constant(&format!("_{name}_NDX")) {
            let string = text::decode(vm, &value)?;
            array.elements().set(index as usize, Some(string));
        }
    }
    Ok(array)
}

fn properties(vm: &Vm) -> Throws<Vec<(String, Vec<u8>)>> {
    let folder = std::env::current_dir().map_err(|_| {
        vm.throw(
            "java/lang/Error",
            "Properties init: Could not determine current working directory.",
        )
    })?;
    let (encoding, system) = (locale::encoding(), rustix::system::uname());
    let is_little = cfg!(target_endian = "little");
    let texts = [
        ("file_encoding", encoding),
        ("native_encoding", encoding),
        ("sun_jnu_encoding", encoding),
        ("file_separator", "/"),
        ("line_separator", "\n"),
        ("path_separator", ":"),
        ("java_io_tmpdir", "/tmp"),
        (
            "os_arch",
            if cfg!(target_arch = "x86_64") {
                "amd64"
            } else {
                std::env::consts::ARCH
            },
        ),
        ("sun_arch_data_model", "64"),
        ("sun_cpu_endian", if is_little { "little" } else { "big" }),
        (
            "sun_io_unicode_encoding",
            if is_little {
                "UnicodeLittle"
            } else {
                "UnicodeBig"
            },
        ),
    ];
    let mut all: Vec<(String, Vec<u8>)> = texts
        .into_iter()
        .map(|(name, value)| (name.into(), value.into()))
        .collect();
    let (user, home) = match User::current() {
        Some(user) => (user.name, user.home),
        None => (
            "?".into(),
            std::env::var_os("HOME").map_or_else(|| "?".into(), OsStringExt::into_vec),
        ),
    };
    all.extend([
        ("os_name".into(), system.sysname().to_bytes().into()),
        ("os_version".into(), system.release().to_bytes().into()),
        ("user_dir".into(), folder.into_os_string().into_vec()),
        ("user_home".into(), home),
        ("user_name".into(), user),
    ]);
    let streams = [
        ("stdin", io::stdin().is_terminal()),
        ("stdout", io::stdout().is_terminal()),
        ("stderr", io::stderr().is_terminal()),
    ];
    for (stream, _) in streams.into_iter().filter(|&(_, is_terminal)| is_terminal) {
        all.extend(
            ["", "sun_"].map(|prefix| (format!("{prefix}{stream}_encoding"), encoding.into())),
        );
    }
    for (purpose, category) in [("display", "LC_MESSAGES"), ("format", "LC_CTYPE")] {
        let Locale {
            language,
            country,
            script,
            variant,
        } = Locale::of_category(category);
        let parts = [
            ("language", Some(language)),
            ("country", country),
            ("script", script),
            ("variant", variant),
        ];
        all.extend(
            parts
                .into_iter()
                .filter_map(|(part, value)| Some((format!("{purpose}_{part}"), value?.into()))),
        );
    }
    Ok(all)
}
