//! Java values: as registers hold them, and as Rust code passes them.

use super::{Obj, Ref};
use crate::vm::runtime::size_of_type;

/// Whether the type that `letter` starts a descriptor of is a class or an array.
#[inline(always)]
pub fn is_reference(letter: u8) -> bool {
    matches!(letter, b'L' | b'[')
}

/// The Rust types that stand for those of fields and elements. A `boolean` is a `u8`.
///
/// # Safety
/// A type that is not a reference has no padding, and any bits are a value of it.
pub unsafe trait Plain: Copy {
    const IS_REFERENCE: bool = false;

    /// Whether it stands for the type that `letter` starts a descriptor of.
    #[inline(always)]
    fn stands_for(letter: u8) -> bool {
        match letter {
            b'L' | b'[' => Self::IS_REFERENCE,
            b'Z' | b'B' | b'C' | b'S' | b'I' | b'F' | b'J' | b'D' => {
                !Self::IS_REFERENCE && size_of::<Self>() == size_of_type(letter) as usize
            }
            _ => false,
        }
    }
}

macro_rules! numbers {
    ($($type:ty),*) => {
        // SAFETY: these are numbers.
        $(unsafe impl Plain for $type {})*
    };
}

numbers!(i8, u8, i16, u16, i32, u32, i64, u64, f32, f64);

// SAFETY: it says that it is a reference.
unsafe impl Plain for Ref {
    const IS_REFERENCE: bool = true;
}

/// The contents of a register, whose type only the code knows. A `long` or a `double` is all in the first of its two.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(transparent)]
pub struct Word(pub u64);

impl Word {
    pub const NULL: Self = Self(0);

    #[inline(always)]
    pub fn int(self) -> i32 {
        self.0 as i32
    }

    #[inline(always)]
    pub fn long(self) -> i64 {
        self.0 as i64
    }

    #[inline(always)]
    pub fn float(self) -> f32 {
        f32::from_bits(self.0 as u32)
    }

    #[inline(always)]
    pub fn double(self) -> f64 {
        f64::from_bits(self.0)
    }

    /// # Safety
    /// The word holds a reference.
    #[inline(always)]
    pub unsafe fn object(self) -> Ref {
        // SAFETY: the caller's promise.
        unsafe { Obj::at(self.0 as usize) }
    }

    /// # Safety
    /// The word holds a value of the type that `letter` starts a descriptor of.
    #[inline(always)]
    pub unsafe fn typed(self, letter: u8) -> Value {
        if is_reference(letter) {
            // SAFETY: the caller's promise.
            Value::Reference(unsafe { self.object() })
        } else {
            Value::Number(self)
        }
    }
}

/// An argument, a result or the contents of a field. It knows whether it is a reference, so no number can pass for one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Value {
    Number(Word),
    Reference(Ref),
}

impl Value {
    pub const NULL: Self = Self::Reference(None);

    #[inline(always)]
    pub fn word(self) -> Word {
        match self {
            Self::Number(word) => word,
            Self::Reference(reference) => reference.into(),
        }
    }

    /// The word to store where the type is the one that `letter` starts a descriptor of.
    #[inline(always)]
    pub(in crate::vm) fn word_for(self, letter: u8) -> Word {
        assert!(
            matches!(self, Self::Reference(_)) == is_reference(letter),
            "a value of another type"
        );
        self.word()
    }

    #[inline(always)]
    pub fn int(self) -> i32 {
        self.word().int()
    }

    #[inline(always)]
    pub fn long(self) -> i64 {
        self.word().long()
    }

    #[inline(always)]
    pub fn float(self) -> f32 {
        self.word().float()
    }

    #[inline(always)]
    pub fn double(self) -> f64 {
        self.word().double()
    }

    /// The object, unless this is null or a number.
    #[inline(always)]
    pub fn object(self) -> Ref {
        match self {
            Self::Reference(reference) => reference,
            Self::Number(_) => None,
        }
    }
}

macro_rules! conversions {
    ($($type:ty => |$value:ident| $bits:expr, $typed:expr;)*) => {$(
        impl From<$type> for Word {
            #[inline(always)]
            fn from($value: $type) -> Self {
                Self($bits)
            }
        }

        impl From<$type> for Value {
            #[inline(always)]
            fn from($value: $type) -> Self {
                $typed($value.into())
            }
        }
    )*};
}

conversions! {
    bool => |value| value.into(), Self::Number;
    i32 => |value| u64::from(value as u32), Self::Number;
    i64 => |value| value as u64, Self::Number;
    f32 => |value| value.to_bits().into(), Self::Number;
    f64 => |value| value.to_bits(), Self::Number;
    Obj => |value| value.address() as u64, Self::Reference;
    Ref => |value| value.map_or(0, Obj::address) as u64, Self::Reference;
}
