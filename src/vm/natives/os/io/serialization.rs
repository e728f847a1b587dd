//! `ObjectStreamClass`.

use crate::vm::natives::{Class, native, nothing};
use crate::vm::{Throws, Type, Vm};

pub const CLASSES: &[Class] = &[(
    "java/io/ObjectStreamClass",
    &[
        native("initNative", nothing),
        native("hasStaticInitializer", has_initialiser),
    ],
)];

/// On HotSpot, asking this initialises the class.
fn has_initialiser(vm: &Vm, class: Type) -> Throws<bool> {
    let Some(klass) = class.klass() else {
        return Ok(false);
    };
    vm.initialise(klass)?;
    Ok(klass.methods().position(b"<clinit>", b"()V").is_some())
}
