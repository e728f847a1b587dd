//! Strings in the platform's encoding, such as file names.

use std::ffi::{CString, OsStr};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use super::locale::{ASCII, UTF_8, encoding};
use crate::vm::natives::binding::{Arguments, Parameter};
use crate::vm::{Obj, Throws, Vm};

/// The common encodings need none of the JDK's charsets, which keeps boot short.
pub fn decode(vm: &Vm, bytes: &[u8]) -> Throws<Obj> {
    match encoding() {
        name if name == UTF_8 || bytes.is_ascii() => vm.new_string(&String::from_utf8_lossy(bytes)),
        ASCII => vm.new_string(
            &bytes
                .iter()
                .map(|&byte| {
                    if byte.is_ascii() {
                        char::from(byte)
                    } else {
                        '\u{FFFD}'
                    }
                })
                .collect::<String>(),
        ),
        name => {
            let arguments = [vm.new_bytes(bytes)?.into(), vm.new_string(name)?.into()];
            vm.construct("java/lang/String", "([BLjava/lang/String;)V", &arguments)
        }
    }
}

fn encode(vm: &Vm, string: Obj) -> Throws<Vec<u8>> {
    let text = string.text();
    if text.is_ascii() || (encoding() == UTF_8 && !text.contains(char::REPLACEMENT_CHARACTER)) {
        return Ok(text.into_bytes());
    }
    let bytes = vm.call_virtual(
        string,
        "getBytes",
        "(Ljava/lang/String;)[B",
        &[vm.new_string(encoding())?.into()],
    )?;
    Ok(bytes
        .object()
        .map_or_else(Vec::new, |bytes| bytes.elements().to_vec()))
}

/// As a native's parameter, a `String` for the system, or the path of a `File`.
pub struct Name(pub CString);

impl Name {
    pub fn of(vm: &Vm, string: Obj) -> Throws<Self> {
        Ok(Self(until_nul(&encode(vm, string)?)))
    }

    pub fn path(&self) -> &Path {
        Path::new(OsStr::from_bytes(self.0.as_bytes()))
    }
}

/// What C would read of these bytes.
pub fn until_nul(bytes: &[u8]) -> CString {
    CString::new(bytes.split(|&byte| byte == 0).next().unwrap_or_default()).unwrap_or_default()
}

impl Parameter for Name {
    const KINDS: &'static [u8] = b"L";

    fn take(vm: &Vm, arguments: &mut Arguments) -> Throws<Self> {
        let object = Obj::take(vm, arguments)?;
        let string = if object.klass().is_boot_class("java/lang/String") {
            Some(object)
        } else {
            object.field("path")
        };
        Self::of(vm, string.ok_or_else(|| vm.null_pointer())?)
    }
}
