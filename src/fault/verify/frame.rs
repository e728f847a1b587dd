//! Types and frames as a fault shows them.

use std::fmt;

use crate::names::Name;

/// A verification type (JVMS 4.10.1.2), or a family of them that an instruction accepts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum VerificationType {
    /// An unusable slot.
    Top,
    Int,
    Float,
    Long,
    Double,
    /// The second slot of a `long` or a `double`.
    SecondHalf,
    Null,
    UninitializedThis,
    /// Made by the `new` at this offset, and not yet constructed.
    Uninitialized(u16),
    /// Pushed by a `jsr` to the subroutine at this offset.
    ReturnAddress(u16),
    /// An internal class name, or an array's descriptor.
    Reference(Name),
    /// A family in words, such as "a reference". Only ever expected.
    Described(&'static str),
}

impl fmt::Display for VerificationType {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Top => formatter.write_str("top"),
            Self::Int => formatter.write_str("int"),
            Self::Float => formatter.write_str("float"),
            Self::Long => formatter.write_str("long"),
            Self::Double => formatter.write_str("double"),
            Self::SecondHalf => formatter.write_str("(second half)"),
            Self::Null => formatter.write_str("null"),
            Self::UninitializedThis => formatter.write_str("uninitializedThis"),
            Self::Uninitialized(offset) => write!(formatter, "uninitialized({offset})"),
            Self::ReturnAddress(offset) => write!(formatter, "returnAddress({offset})"),
            Self::Reference(name) => formatter.write_str(&name.dotted()),
            Self::Described(words) => formatter.write_str(words),
        }
    }
}

/// The types at one point of a method, slot by slot.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FrameState {
    /// The offset of the instruction before which it holds.
    pub offset: u16,
    /// Any further local variables are `Top`.
    pub locals: Vec<VerificationType>,
    /// From the bottom up.
    pub stack: Vec<VerificationType>,
    /// Whether a constructor has yet to call `super()` or `this()`.
    pub this_uninitialized: bool,
}

/// A place in a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FrameSlot {
    Local(u16),
    /// Counted from the bottom.
    Stack(u16),
}

/// A value of the wrong type.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TypeMismatch {
    pub expected: VerificationType,
    pub actual: VerificationType,
    pub slot: Option<FrameSlot>,
}
