//! Our VM as the journal sees it.

use std::cell::RefCell;

use hashbrown::HashMap;

use crate::journal::{ClassState, Id, Inspector, Value};
use crate::link::InitState;
use crate::names::{descriptor, mutf8};
use crate::vm::{Klass, Location, Obj, Place, Type, Vm};

/// Numbers for objects, which whoever holds them must purge after each collection.
pub(super) type Tags = RefCell<HashMap<Obj, Id>>;

pub(super) struct Inspection<'a> {
    pub vm: &'a Vm,
    pub tags: &'a Tags,
}

pub(super) fn read(place: Place) -> Value<Obj> {
    let value = place.read();
    match place.letter() {
        b'Z' => Value::Boolean(value.int() != 0),
        b'C' => Value::Char(value.int() as u16),
        b'B' | b'S' | b'I' => Value::Integer(value.int().into()),
        b'J' => Value::Integer(value.long()),
        b'F' => Value::Float(value.float()),
        b'D' => Value::Double(value.double()),
        _ => Value::Reference(value.object()),
    }
}

impl Inspector for Inspection<'_> {
    type Object = Obj;

    fn thread_number(&self) -> u64 {
        self.vm.thread().id.into()
    }

    fn stack_trace(&self, throwable: Obj) -> Vec<Obj> {
        let frames = Location::all_of(throwable);
        frames.map(|at| at.method.klass.mirror()).collect()
    }

    fn tag(&self, object: Obj) -> Id {
        self.tags.borrow().get(&object).copied().unwrap_or(0)
    }

    fn set_tag(&self, object: Obj, tag: Id) {
        self.tags.borrow_mut().insert(object, tag);
    }

    fn class_of(&self, object: Obj) -> Obj {
        object.klass().mirror()
    }

    fn field(&self, object: Obj, name: &str) -> Value<Obj> {
        object.place(name).map_or(Value::Reference(None), read)
    }

    fn text(&self, string: Obj) -> String {
        string.text()
    }

    fn length(&self, array: Obj) -> usize {
        array.length()
    }

    fn element(&self, array: Obj, index: usize) -> Value<Obj> {
        array
            .element(index as i32)
            .map_or(Value::Reference(None), read)
    }

    fn name(&self, class: Obj) -> String {
        match class.mirrored() {
            Type::Class(klass) => klass.java_name(),
            Type::Primitive(letter) => descriptor::keyword(letter).unwrap_or_default().to_owned(),
        }
    }

    fn superclass(&self, class: Obj) -> Option<Obj> {
        Some(Klass::of(class.mirrored().klass()?.superclass()?).mirror())
    }

    fn loader(&self, class: Obj) -> Option<Obj> {
        class.mirrored().klass()?.loader().data.object
    }

    fn state(&self, class: Obj) -> ClassState {
        match class
            .mirrored()
            .klass()
            .filter(|klass| klass.is_linked())
            .map(|klass| klass.init_state())
        {
            None => ClassState::Loaded,
            Some(InitState::NotStarted | InitState::Running(_)) => ClassState::Linked,
            Some(InitState::Done) => ClassState::Initialised,
            Some(InitState::Failed) => ClassState::Failed,
        }
    }

    fn statics(&self, class: Obj) -> Vec<(String, Value<Obj>)> {
        let Some(klass) = class.mirrored().klass() else {
            return Vec::new();
        };
        let values = klass
            .fields()
            .iter()
            .enumerate()
            .filter_map(|(index, field)| {
                let value = read(klass.static_place(index)?);
                Some((mutf8::decode(field.name).into_owned(), value))
            });
        values.collect()
    }

    fn for_each_class(&self, visit: &mut dyn FnMut(Obj)) {
        self.vm
            .classes()
            .into_iter()
            .for_each(|klass| visit(klass.mirror()));
    }

    fn collect_garbage(&self) {
        self.vm.collect(false);
    }
}
