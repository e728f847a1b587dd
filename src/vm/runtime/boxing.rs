//! Primitive values in and out of their wrapper objects, as reflection and bootstrap methods pass them.

use crate::link::LoaderKind;
use crate::vm::{Obj, Ref, Throws, Value, Vm};

const WRAPPERS: [(u8, &str); 8] = [
    (b'I', "java/lang/Integer"),
    (b'J', "java/lang/Long"),
    (b'Z', "java/lang/Boolean"),
    (b'D', "java/lang/Double"),
    (b'F', "java/lang/Float"),
    (b'C', "java/lang/Character"),
    (b'B', "java/lang/Byte"),
    (b'S', "java/lang/Short"),
];

impl Obj {
    /// The type letter and the value of a wrapper object.
    pub fn unboxed(self) -> Option<(u8, Value)> {
        let klass = Some(self.klass()).filter(|klass| klass.loader().kind() == LoaderKind::Boot)?;
        let &(letter, _) = WRAPPERS
            .iter()
            .find(|(_, name)| **klass.name() == *name.as_bytes())?;
        Some((letter, self.jdk_place("value").read()))
    }
}

impl Value {
    /// The identity or a widening conversion between primitive types (JLS 5.1.2).
    pub fn widened(self, from: u8, to: u8) -> Option<Self> {
        let is_small = matches!(from, b'B' | b'S' | b'C' | b'I');
        Some(match (from, to) {
            _ if from == to => self,
            (b'B', b'S') => self,
            (_, b'I') if is_small => self,
            (_, b'J') if is_small => i64::from(self.int()).into(),
            (_, b'F') if is_small => (self.int() as f32).into(),
            (_, b'D') if is_small => f64::from(self.int()).into(),
            (b'J', b'F') => (self.long() as f32).into(),
            (b'J', b'D') => (self.long() as f64).into(),
            (b'F', b'D') => f64::from(self.float()).into(),
            _ => return None,
        })
    }
}

impl Vm {
    /// A value of the type that `letter` starts a descriptor of, as an object. `void` gives null.
    pub fn boxed(&self, letter: u8, value: Value) -> Throws<Ref> {
        let Some((_, class)) = WRAPPERS.iter().find(|wrapper| wrapper.0 == letter) else {
            return Ok(value.object());
        };
        let klass = self.initialised_class(class)?;
        let object = self.new_object(klass)?;
        object.jdk_place("value").write(value);
        Ok(Some(object))
    }
}
