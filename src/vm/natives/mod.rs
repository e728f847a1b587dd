//! The JDK's native methods, grouped by the class that they serve.
//!
//! Each file has a table of classes and their natives. A native is a plain function whose parameters after the VM
//! are the method's, the receiver first; it may leave out the last ones. It is bound to the method of its name whose
//! descriptor has the same kinds of parameters and result, so one name can have an entry for each release's form.
//! A method that has no entry throws UnsatisfiedLinkError.

mod awt;
mod binding;
mod lang;
mod management;
mod null_pointer;
mod os;
#[cfg(test)]
mod tests;
mod zip;

use std::any::{Any, TypeId};
use std::cell::RefCell;
use std::rc::Rc;

use binding::{Class, native};
pub(super) use binding::{NativeFn, Registers};
use hashbrown::HashMap;

use crate::link::LoaderKind;
use crate::vm::{Method, Throws, Vm};

/// The natives that serve neither `java.lang` nor the operating system.
const SUPPORT_TABLES: &[&[Class]] = &[
    awt::CLASSES,
    management::memory::CLASSES,
    management::runtime::CLASSES,
    management::system::CLASSES,
    management::threads::CLASSES,
    null_pointer::CLASSES,
    zip::checksums::CLASSES,
    zip::compression::CLASSES,
];

fn tables() -> impl Iterator<Item = &'static Class> {
    [lang::TABLES, os::TABLES, SUPPORT_TABLES]
        .into_iter()
        .flatten()
        .copied()
        .flatten()
}

/// What natives remember between calls, one value for each type.
#[derive(Default)]
pub struct State(RefCell<HashMap<TypeId, Rc<dyn Any>>>);

impl Vm {
    fn native_state<T: Any + Default>(&self) -> Rc<T> {
        let mut state = self.natives.0.borrow_mut();
        let value = state
            .entry(TypeId::of::<T>())
            .or_insert_with(|| Rc::new(T::default()));
        value
            .clone()
            .downcast()
            .unwrap_or_else(|_| unreachable!("each value is under its own type"))
    }

    pub(super) fn bind_native(&self, method: Method) -> Throws<NativeFn> {
        let is_jdk = method.klass.loader().kind() != LoaderKind::Custom
            && method.klass.module().name().is_some();
        let own =
            tables().filter(|(class, _)| is_jdk && class.as_bytes() == &**method.klass.name());
        let (name, descriptor, is_static) = (
            method.name(),
            method.descriptor(),
            method.access.is_static(),
        );
        let found = own
            .flat_map(|(_, natives)| *natives)
            .find(|native| native.serves(name, descriptor, is_static));
        found.map(|native| native.call).ok_or_else(|| {
            let signature = method.declared().info().signature();
            let note = if is_jdk {
                " (classproof does not implement this native method)"
            } else {
                ""
            };
            self.throw(
                "java/lang/UnsatisfiedLinkError",
                &format!("'{signature}'{note}"),
            )
        })
    }
}

/// For a method whose work on HotSpot has no counterpart here, such as `registerNatives` and `initIDs`.
fn nothing(_: &Vm) {}

fn yes(_: &Vm) -> bool {
    true
}

fn no(_: &Vm) -> bool {
    false
}
