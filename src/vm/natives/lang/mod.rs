//! Natives that are the VM's own: objects, classes, loaders, modules, reflection, handles and threads.

mod array;
mod class;
mod class_loader;
mod constant_pool;
mod invoke;
mod math;
mod members;
mod memory;
mod module;
mod nesting;
mod object;
mod reference;
mod reflection;
mod security;
mod services;
mod stack_trace;
mod stack_walker;
mod system;
mod thread;
mod unsafe_objects;

use super::{Class, native, no, nothing, yes};
use crate::vm::{Klass, Obj, Ref, Throws, Vm};

pub const TABLES: &[&[Class]] = &[
    object::NATIVES,
    class::NATIVES,
    memory::NATIVES,
    unsafe_objects::NATIVES,
    system::NATIVES,
    thread::NATIVES,
    class_loader::NATIVES,
    module::NATIVES,
    nesting::NATIVES,
    members::NATIVES,
    reflection::NATIVES,
    array::NATIVES,
    constant_pool::NATIVES,
    invoke::NATIVES,
    reference::NATIVES,
    stack_trace::NATIVES,
    stack_walker::NATIVES,
    security::NATIVES,
    services::NATIVES,
    math::NATIVES,
];

const ILLEGAL_ARGUMENT: &str = "java/lang/IllegalArgumentException";

impl Vm {
    /// A `Class[]`.
    fn new_classes(&self, classes: impl IntoIterator<Item = Throws<Klass>>) -> Throws<Obj> {
        let mirrors = classes.into_iter().map(|klass| Ok(Some(klass?.mirror())));
        self.new_references("java/lang/Class", &mirrors.collect::<Throws<Vec<_>>>()?)
    }

    fn optional_text(&self, text: Option<&[u8]>) -> Throws<Ref> {
        text.map(|text| self.intern_text(text)).transpose()
    }

    fn optional_bytes(&self, bytes: Option<&[u8]>) -> Throws<Ref> {
        bytes.map(|bytes| self.new_bytes(bytes)).transpose()
    }
}
