//! Calling Java from Rust by name. Each argument is one [`Value`], whatever its width.

use crate::link::{self, Call, Reference};
use crate::vm::{Klass, Method, Obj, Place, Throws, Value, Vm};

impl Vm {
    /// Resolves a method of `klass` without access checks.
    pub fn find_method(
        &self,
        klass: Klass,
        name: &str,
        descriptor: &str,
        call: Call,
    ) -> Throws<Method> {
        let (name, descriptor) = (name.as_bytes(), descriptor.as_bytes());
        let reference = Reference {
            accessor: None,
            class: &klass,
            name,
            descriptor,
            is_interface: klass.is_interface(),
        };
        link::resolve_call(self, &reference, call).map(Method::from)
    }

    /// Calls a static method of the boot loader's class `class`.
    pub fn call_static(
        &self,
        class: &str,
        name: &str,
        descriptor: &str,
        arguments: &[Value],
    ) -> Throws<Value> {
        self.invoke(
            self.find_method(
                self.initialised_class(class)?,
                name,
                descriptor,
                Call::Static,
            )?,
            arguments,
        )
    }

    pub fn call_virtual(
        &self,
        receiver: Obj,
        name: &str,
        descriptor: &str,
        arguments: &[Value],
    ) -> Throws<Value> {
        let method = self.find_method(receiver.klass(), name, descriptor, Call::Virtual)?;
        self.invoke(method, &[&[receiver.into()], arguments].concat())
    }

    /// Creates an instance of the boot loader's class `class`.
    pub fn construct(&self, class: &str, descriptor: &str, arguments: &[Value]) -> Throws<Obj> {
        self.instantiate(self.boot_class(class)?, descriptor, arguments)
    }

    pub fn instantiate(&self, klass: Klass, descriptor: &str, arguments: &[Value]) -> Throws<Obj> {
        self.initialise(klass)?;
        let object = self.new_object(klass)?;
        self.run_constructor(object, descriptor, arguments)?;
        Ok(object)
    }

    pub fn run_constructor(
        &self,
        object: Obj,
        descriptor: &str,
        arguments: &[Value],
    ) -> Throws<()> {
        let constructor = self.find_method(object.klass(), "<init>", descriptor, Call::Special)?;
        self.invoke(constructor, &[&[object.into()], arguments].concat())
            .map(drop)
    }

    /// Reads a static field, if the class has one of that name.
    pub fn static_field(&self, klass: Klass, name: &str) -> Option<Value> {
        klass.static_named(name).map(Place::read)
    }

    /// Writes a static field, if the class has one of that name.
    pub fn set_static_field(&self, klass: Klass, name: &str, value: Value) {
        if let Some(place) = klass.static_named(name) {
            place.write(value);
        }
    }
}
