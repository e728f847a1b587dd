//! Sets of the kinds of error that a handler can tell apart.

use std::ops::{BitAnd, BitOr, BitOrAssign, Sub};

use crate::fault::ErrorClass;

/// As a guard, the errors that it stops. As the state of some code, the errors that would go unhandled there.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Errors(u16);

impl Errors {
    pub const NONE: Self = Self(0);
    /// Stands for no error, and passes every guard, so it marks whatever can run at all.
    pub const REACHED: Self = Self(1 << 15);
    pub const ALL: Self = Self(Self::REACHED.0 - 1);
    /// The state of an entry point.
    pub const UNGUARDED: Self = Self(u16::MAX);
    pub const SECURITY: Self = Self::of(ErrorClass::SecurityException);
    pub const LINKAGE: Self = Self(Self::ALL.0 & !Self::SECURITY.0);
    pub const MISSING_MEMBER: Self =
        Self(Self::of(ErrorClass::NoSuchMethodError).0 | Self::of(ErrorClass::NoSuchFieldError).0);

    pub const fn of(error: ErrorClass) -> Self {
        Self(
            1 << match error {
                ErrorClass::NoClassDefFoundError => 0,
                ErrorClass::NoSuchMethodError => 1,
                ErrorClass::NoSuchFieldError => 2,
                ErrorClass::AbstractMethodError => 3,
                ErrorClass::IllegalAccessError => 4,
                ErrorClass::InstantiationError => 5,
                ErrorClass::IncompatibleClassChangeError => 6,
                ErrorClass::ClassFormatError => 7,
                ErrorClass::UnsupportedClassVersionError => 8,
                ErrorClass::VerifyError => 9,
                ErrorClass::SecurityException => 10,
                _ => 11,
            },
        )
    }

    /// What a handler for this very class of `java.lang` stops, if it is a linkage error or SecurityException.
    pub fn named(simple_name: &[u8]) -> Self {
        use ErrorClass::*;
        let members: &[ErrorClass] = match simple_name {
            b"LinkageError" => return Self::LINKAGE,
            b"NoClassDefFoundError" => &[NoClassDefFoundError],
            b"NoSuchMethodError" => &[NoSuchMethodError],
            b"NoSuchFieldError" => &[NoSuchFieldError],
            b"AbstractMethodError" => &[AbstractMethodError],
            b"IllegalAccessError" => &[IllegalAccessError],
            b"InstantiationError" => &[InstantiationError],
            b"IncompatibleClassChangeError" => &[
                IncompatibleClassChangeError,
                NoSuchMethodError,
                NoSuchFieldError,
                AbstractMethodError,
                IllegalAccessError,
                InstantiationError,
            ],
            b"ClassFormatError" => &[ClassFormatError, UnsupportedClassVersionError],
            b"UnsupportedClassVersionError" => &[UnsupportedClassVersionError],
            b"VerifyError" => &[VerifyError],
            b"SecurityException" => &[SecurityException],
            _ => &[],
        };
        members
            .iter()
            .fold(Self::NONE, |set, &member| set | Self::of(member))
    }

    pub fn is_empty(self) -> bool {
        self == Self::NONE
    }

    pub fn meets(self, other: Self) -> bool {
        !(self & other).is_empty()
    }

    /// Adds `other`, and gives what is new.
    pub fn gain(&mut self, other: Self) -> Self {
        let new = other - *self;
        *self |= other;
        new
    }
}

impl BitOr for Errors {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Errors {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl BitAnd for Errors {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Sub for Errors {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}
