//! What is known of one value, and of all those in a frame.

use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::sync::Arc;

use crate::check::analysis::errors::Errors;
use crate::check::analysis::program::Method;
use crate::names::Name;
use crate::static_host::Class;

/// A class that can be part of a key.
#[derive(Clone, PartialEq, Eq)]
pub struct Type(pub Class);

impl Hash for Type {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.0).hash(state);
    }
}

impl Deref for Type {
    type Target = Class;

    fn deref(&self) -> &Class {
        &self.0
    }
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub enum Known {
    #[default]
    Nothing,
    /// An `int` or a `boolean`, boxed or not.
    Int(i32),
    /// The bits of a `double`, which stands for a `float` too.
    Real(u64),
    Null,
    /// Anything but `null`.
    Object,
    /// The receiver of the method at hand.
    This,
    /// An instance of exactly this class.
    Instance(Type),
    /// A lambda or a method reference, by the method that it runs.
    Lambda(Method),
    Text(Name),
    /// A `StringBuilder`, by its text so far.
    Builder(Name),
    /// A short array of strings or classes.
    List(Arc<[Known]>),
    Class(Type),
    /// `int.class` and its kin, by descriptor.
    Primitive(u8),
    /// The loader of this class.
    LoaderOf(Type),
    /// A `Method` or a `Constructor`, by its class and its index there.
    Method(Type, usize),
    Field(Type, usize),
    /// What `Runtime.version` gives.
    Version,
    /// A `ServiceLoader` for this service, or its iterator or stream.
    Providers(Type),
}

impl Known {
    pub fn is_object(&self) -> bool {
        !matches!(
            self,
            Self::Nothing | Self::Null | Self::Int(_) | Self::Real(_)
        )
    }

    pub fn text(&self) -> Option<&[u8]> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    pub fn int(&self) -> Option<i32> {
        match *self {
            Self::Int(value) => Some(value),
            _ => None,
        }
    }

    pub fn class(&self) -> Option<&Class> {
        match self {
            Self::Class(class) => Some(class),
            _ => None,
        }
    }
}

impl From<bool> for Known {
    fn from(value: bool) -> Self {
        Self::Int(value.into())
    }
}

impl From<&str> for Known {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

/// Where a value may have come from.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Origins {
    /// A question about the deployment or the JDK.
    pub answer: bool,
    /// A parameter of the method at hand.
    pub parameter: bool,
    /// The instruction whose object is being followed.
    pub followed: bool,
    /// The exception whose handler is being followed, as it is or wrapped.
    pub caught: bool,
    /// The failures that a branch on the value is taken to rule out, if we cannot tell which way it goes.
    pub doubt: Errors,
}

impl Origins {
    pub fn with(self, other: Self) -> Self {
        Self {
            answer: self.answer || other.answer,
            parameter: self.parameter || other.parameter,
            followed: self.followed || other.followed,
            caught: self.caught || other.caught,
            doubt: self.doubt | other.doubt,
        }
    }
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Value {
    pub known: Known,
    pub origins: Origins,
}

impl From<Known> for Value {
    fn from(known: Known) -> Self {
        let origins = Origins::default();
        Self { known, origins }
    }
}

impl Value {
    /// The answer to a question that can rule out `doubt`.
    pub fn answer(known: Known, doubt: Errors) -> Self {
        let origins = Origins {
            answer: true,
            doubt,
            ..Origins::default()
        };
        Self { known, origins }
    }

    /// Another value, which is computed from `operands`.
    pub fn derived(known: Known, operands: &[Value]) -> Self {
        let mut origins = Origins::default();
        for operand in operands {
            origins = origins.with(operand.origins);
        }
        origins.followed = false;
        origins.answer &= known != Known::Nothing;
        Self { known, origins }
    }

    /// Whether a branch on it can be decided, or is taken for a guard.
    pub fn tells(&self) -> bool {
        self.origins.answer && self.known != Known::Nothing || !self.origins.doubt.is_empty()
    }

    /// Makes it stand for `other` too, and tells whether that changed it. `doubt` is why either could be the one.
    pub fn join(&mut self, other: &Self, doubt: Errors) -> bool {
        let mut origins = self.origins.with(other.origins);
        let mut is_changed = false;
        if self.known != other.known {
            let known = if self.known.is_object() && other.known.is_object() {
                Known::Object
            } else {
                Known::Nothing
            };
            origins.doubt |= doubt;
            is_changed = known != self.known;
            self.known = known;
        }
        is_changed |= origins != self.origins;
        self.origins = origins;
        is_changed
    }
}

/// As in the JVM, a `long` or a `double` takes two slots. The first has its value.
#[derive(Clone, Default)]
pub struct Frame {
    pub locals: Vec<Value>,
    pub stack: Vec<Value>,
    /// The values of the fields that the method writes, in the order of the interpreter's list of those.
    pub fields: Vec<Value>,
}

impl Frame {
    pub fn size(&self) -> usize {
        self.locals.len() + self.stack.len() + self.fields.len()
    }

    pub fn push(&mut self, value: Value, slots: usize) {
        if slots > 0 {
            self.stack.push(value);
        }
        if slots > 1 {
            self.stack.push(Value::default());
        }
    }

    /// Code that was spared verification may take more than there is.
    pub fn pop(&mut self, slots: usize) -> Value {
        if slots > 1 {
            self.stack.pop();
        }
        self.stack.pop().unwrap_or_default()
    }

    pub fn values(&mut self) -> impl Iterator<Item = &mut Value> {
        let slots = self.locals.iter_mut().chain(&mut self.stack);
        slots.chain(&mut self.fields)
    }

    /// Changes what is known of an object wherever the frame has it.
    pub fn replace(&mut self, old: &Known, new: &Known) {
        for value in self.values().filter(|value| value.known == *old) {
            value.known = new.clone();
        }
    }

    /// As [`Value::join`].
    pub fn join(&mut self, other: &Self, doubt: Errors) -> bool {
        let mut is_changed = false;
        for (ours, theirs) in [
            (&mut self.locals, &other.locals),
            (&mut self.stack, &other.stack),
            (&mut self.fields, &other.fields),
        ] {
            for (one, other) in ours.iter_mut().zip(theirs) {
                is_changed |= one.join(other, doubt);
            }
        }
        is_changed
    }
}
