//! `System.getenv`.

use std::os::unix::ffi::OsStrExt;

use crate::vm::natives::{Class, native};
use crate::vm::{Obj, Throws, Vm};

pub const CLASSES: &[Class] = &[(
    "java/lang/ProcessEnvironment",
    &[native("environ", environment)],
)];

/// Names and values by turns.
fn environment(vm: &Vm) -> Throws<Obj> {
    let texts = std::env::vars_os()
        .flat_map(<[_; 2]>::from)
        .map(|text| vm.new_bytes(text.as_bytes()).map(Some));
    vm.new_references("[B", &texts.collect::<Throws<Vec<_>>>()?)
}
