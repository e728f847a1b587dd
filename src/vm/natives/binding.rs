//! Making plain Rust functions callable as native methods.

use crate::names::descriptor;
use crate::vm::{Klass, Obj, Ref, Throws, Type, Value, Vm};

pub type NativeFn = fn(&Vm, Arguments) -> Throws<Value>;

/// A class's internal name, and its natives.
pub type Class = (&'static str, &'static [Binding]);

/// The registers of a native method's frame, read from the first on.
pub struct Arguments(*const Value);

impl Arguments {
    /// # Safety
    /// `registers` are those of a frame of the method to which the native that reads them was bound.
    #[inline(always)]
    pub unsafe fn at(registers: *const Value) -> Self {
        Self(registers)
    }

    #[inline(always)]
    fn take<T: Parameter>(&mut self, vm: &Vm) -> Throws<T> {
        // SAFETY: binding checked that the method has a parameter of this kind here.
        let value = unsafe { self.0.read() };
        self.0 = self.0.wrapping_add(descriptor::slots(&[T::KIND]));
        T::convert(vm, value)
    }
}

pub struct Binding {
    /// The method's name, which may go on with the start of its descriptor to tell overloads apart.
    name: &'static str,
    parameters: &'static [u8],
    result: u8,
    pub call: NativeFn,
}

/// The types that share a representation in a slot.
fn kind(field_type: &[u8]) -> u8 {
    match field_type[0] {
        b'Z' | b'B' | b'C' | b'S' => b'I',
        b'[' => b'L',
        letter => letter,
    }
}

impl Binding {
    pub fn serves(&self, name: &[u8], descriptor: &[u8], is_static: bool) -> bool {
        let is_named = self
            .name
            .as_bytes()
            .strip_prefix(name)
            .is_some_and(|rest| descriptor.starts_with(rest));
        is_named && self.result == kind(descriptor::return_type(descriptor)) && {
            let receiver = (!is_static).then_some(b'L');
            let kinds = receiver
                .into_iter()
                .chain(descriptor::parameters(descriptor).map(kind));
            kinds
                .take(self.parameters.len())
                .eq(self.parameters.iter().copied())
        }
    }
}

/// An entry of a table. `function` is a function item, or a closure that captures nothing.
pub const fn native<F: Native<Signature>, Signature>(name: &'static str, _function: F) -> Binding {
    fn call<F: Native<Signature>, Signature>(vm: &Vm, arguments: Arguments) -> Throws<Value> {
        const { assert!(size_of::<F>() == 0) };
        // SAFETY: `F` has no size, and `native` was given a value of it, which is `Copy`.
        unsafe { std::mem::zeroed::<F>() }.apply(vm, arguments)
    }
    Binding {
        name,
        parameters: F::PARAMETERS,
        result: F::RESULT,
        call: call::<F, Signature>,
    }
}

pub trait Native<Signature>: Copy {
    const PARAMETERS: &'static [u8];
    const RESULT: u8;

    fn apply(self, vm: &Vm, arguments: Arguments) -> Throws<Value>;
}

macro_rules! arities {
    ($($parameter:ident)*) => {
        impl<Function, R: NativeResult, $($parameter: Parameter),*> Native<(R, $($parameter,)*)> for Function
        where
            Function: Fn(&Vm, $($parameter),*) -> R + Copy,
        {
            const PARAMETERS: &'static [u8] = &[$($parameter::KIND),*];
            const RESULT: u8 = R::KIND;

            #[inline(always)]
            #[allow(unused_mut, unused_variables, reason = "a native may take no parameter")]
            fn apply(self, vm: &Vm, mut arguments: Arguments) -> Throws<Value> {
                self(vm, $(arguments.take::<$parameter>(vm)?),*).finish()
            }
        }
        arities!(@fewer $($parameter)*);
    };
    (@fewer) => {};
    (@fewer $first:ident $($rest:ident)*) => { arities!($($rest)*); };
}

arities!(A B C D E F G H I J K L);

/// What a native can take. [`Obj`], [`Type`], [`Klass`] and `String` throw NullPointerException for null.
pub trait Parameter: Sized {
    const KIND: u8;

    fn convert(vm: &Vm, value: Value) -> Throws<Self>;
}

macro_rules! parameters {
    ($($type:ty, $kind:literal => |$vm:pat_param, $value:ident| $convert:expr;)*) => {
        $(impl Parameter for $type {
            const KIND: u8 = $kind;

            #[inline(always)]
            fn convert($vm: &Vm, $value: Value) -> Throws<Self> {
                $convert
            }
        })*
    };
}

parameters! {
    bool, b'I' => |_, value| Ok(value.int() != 0);
    i8, b'I' => |_, value| Ok(value.int() as i8);
    i16, b'I' => |_, value| Ok(value.int() as i16);
    u16, b'I' => |_, value| Ok(value.int() as u16);
    i32, b'I' => |_, value| Ok(value.int());
    i64, b'J' => |_, value| Ok(value.long());
    f32, b'F' => |_, value| Ok(value.float());
    f64, b'D' => |_, value| Ok(value.double());
    Ref, b'L' => |_, value| Ok(value.object());
    Obj, b'L' => |vm, value| value.object().ok_or_else(|| vm.null_pointer());
    String, b'L' => |vm, value| Obj::convert(vm, value).map(Obj::text);
    Type, b'L' => |vm, value| Obj::convert(vm, value).map(Obj::mirrored);
    Klass, b'L' => |vm, value| Type::convert(vm, value)?.klass().ok_or_else(|| vm.throw("java/lang/IllegalArgumentException", "a primitive type"));
}

/// What a native can give, with or without [`Throws`].
pub trait NativeResult {
    const KIND: u8;

    fn finish(self) -> Throws<Value>;
}

macro_rules! outcomes {
    ($($type:ty, $kind:literal => |$value:pat_param| $convert:expr;)*) => {
        $(impl NativeResult for $type {
            const KIND: u8 = $kind;

            #[inline(always)]
            fn finish(self) -> Throws<Value> {
                let $value = self;
                Ok(Value::from($convert))
            }
        })*
    };
}

outcomes! {
    (), b'V' => |()| 0;
    bool, b'I' => |value| value;
    i8, b'I' => |value| i32::from(value);
    i16, b'I' => |value| i32::from(value);
    u16, b'I' => |value| i32::from(value);
    i32, b'I' => |value| value;
    i64, b'J' => |value| value;
    f32, b'F' => |value| value;
    f64, b'D' => |value| value;
    Obj, b'L' => |value| value;
    Ref, b'L' => |value| value;
}

impl<T: NativeResult> NativeResult for Throws<T> {
    const KIND: u8 = T::KIND;

    #[inline(always)]
    fn finish(self) -> Throws<Value> {
        self?.finish()
    }
}
