//! Making plain Rust functions callable as native methods.

use crate::names::descriptor;
use crate::vm::{Klass, Obj, Ref, Throws, Type, Value, Vm, Word};

pub type NativeFn = fn(&Vm, Registers) -> Throws<Word>;

/// A class's internal name, and its natives.
pub type Class = (&'static str, &'static [Binding]);

/// The registers of a native method's frame, read from the first on.
pub struct Registers(*const Word);

impl Registers {
    /// # Safety
    /// `registers` are those of a frame of the method to which the native that reads them was bound.
    #[inline(always)]
    pub unsafe fn at(registers: *const Word) -> Self {
        Self(registers)
    }

    #[inline(always)]
    fn take<T: Parameter>(&mut self, vm: &Vm) -> Throws<T> {
        let mut arguments = Arguments {
            next: self.0,
            kinds: T::KINDS,
        };
        let taken = T::take(vm, &mut arguments);
        assert!(
            taken.is_err() || arguments.kinds.is_empty(),
            "an argument is left"
        );
        self.0 = arguments.next;
        taken
    }
}

/// The method's arguments that one [`Parameter`] of its native stands for. Only a call from Java gives any, so a
/// parameter may rely on what the class library promises of them.
pub struct Arguments {
    next: *const Word,
    kinds: &'static [u8],
}

impl Arguments {
    #[inline(always)]
    pub fn next(&mut self) -> Value {
        let kind = self.kinds[0];
        // SAFETY: binding checked that the method has a parameter of this kind here.
        let value = unsafe { self.next.read().typed(kind) };
        self.next = self.next.wrapping_add(descriptor::slots(&[kind]));
        self.kinds = &self.kinds[1..];
        value
    }
}

pub struct Binding {
    /// The method's name, which may go on with the start of its descriptor to tell overloads apart.
    name: &'static str,
    parameters: &'static [&'static [u8]],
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
            let receiver = std::iter::repeat_n(b'L', usize::from(!is_static));
            let kinds = receiver.chain(descriptor::parameters(descriptor).map(kind));
            let wanted = self.parameters.concat();
            kinds.take(wanted.len()).eq(wanted)
        }
    }
}

/// An entry of a table. `function` is a function item, or a closure that captures nothing.
pub const fn native<F: Native<Signature>, Signature>(name: &'static str, _function: F) -> Binding {
    fn call<F: Native<Signature>, Signature>(vm: &Vm, registers: Registers) -> Throws<Word> {
        const { assert!(size_of::<F>() == 0) };
        // SAFETY: `F` has no size, and `native` was given a value of it, which is `Copy`.
        unsafe { std::mem::zeroed::<F>() }.apply(vm, registers)
    }
    Binding {
        name,
        parameters: F::PARAMETERS,
        result: F::RESULT,
        call: call::<F, Signature>,
    }
}

pub trait Native<Signature>: Copy {
    const PARAMETERS: &'static [&'static [u8]];
    const RESULT: u8;

    fn apply(self, vm: &Vm, registers: Registers) -> Throws<Word>;
}

macro_rules! arities {
    ($($parameter:ident)*) => {
        impl<Function, R: NativeResult, $($parameter: Parameter),*> Native<(R, $($parameter,)*)> for Function
        where
            Function: Fn(&Vm, $($parameter),*) -> R + Copy,
        {
            const PARAMETERS: &'static [&'static [u8]] = &[$($parameter::KINDS),*];
            const RESULT: u8 = R::KIND;

            #[inline(always)]
            #[allow(unused_mut, unused_variables, reason = "a native may take no parameter")]
            fn apply(self, vm: &Vm, mut registers: Registers) -> Throws<Word> {
                self(vm, $(registers.take::<$parameter>(vm)?),*).finish()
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
    /// Of the method's parameters that it stands for.
    const KINDS: &'static [u8];

    fn take(vm: &Vm, arguments: &mut Arguments) -> Throws<Self>;
}

macro_rules! parameters {
    ($($type:ty, $kind:literal => |$vm:pat_param, $value:ident| $convert:expr;)*) => {
        $(impl Parameter for $type {
            const KINDS: &'static [u8] = &[$kind];

            #[inline(always)]
            fn take($vm: &Vm, arguments: &mut Arguments) -> Throws<Self> {
                let $value = arguments.next();
                $convert
            }
        })*
    };
}

#[inline(always)]
fn non_null(vm: &Vm, value: Value) -> Throws<Obj> {
    value.object().ok_or_else(|| vm.null_pointer())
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
    Obj, b'L' => |vm, value| non_null(vm, value);
    String, b'L' => |vm, value| non_null(vm, value).map(Obj::text);
    Type, b'L' => |vm, value| non_null(vm, value).map(Obj::mirrored);
    Klass, b'L' => |vm, value| non_null(vm, value)?.mirrored().klass().ok_or_else(|| vm.throw("java/lang/IllegalArgumentException", "a primitive type"));
}

/// What a native can give, with or without [`Throws`].
pub trait NativeResult {
    const KIND: u8;

    fn finish(self) -> Throws<Word>;
}

macro_rules! outcomes {
    ($($type:ty, $kind:literal => |$value:pat_param| $convert:expr;)*) => {
        $(impl NativeResult for $type {
            const KIND: u8 = $kind;

            #[inline(always)]
            fn finish(self) -> Throws<Word> {
                let $value = self;
                Ok(Word::from($convert))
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
    fn finish(self) -> Throws<Word> {
        self?.finish()
    }
}
