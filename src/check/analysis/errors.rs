//! Sets of the kinds of failure that a test in the code can tell apart.

use std::ops::{BitAnd, BitOr, BitOrAssign, Sub};

/// As a guard, the failures that it rules out. As the state of some code, the failures that could happen there.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Errors(u8);

impl Errors {
    pub const NONE: Self = Self(0);
    /// Stands for no failure, and passes every guard, so it marks whatever any code leads to.
    pub const REACHED: Self = Self(1);
    /// Stands for no failure either. It marks what is reached without a guess.
    pub const SURE: Self = Self(2);
    /// A class or its package is there, but not as its user expects.
    pub const SKEW: Self = Self(4);
    /// Skew in which a field or a method is missing.
    pub const MEMBER: Self = Self(8);
    /// Skew between the code and the JDK.
    pub const JDK: Self = Self(16);
    /// A whole library is absent.
    pub const ABSENT: Self = Self(32);
    /// The state of an entry point.
    pub const UNGUARDED: Self = Self(63);
    /// The state of what reflection or a framework may well run.
    pub const GUESSED: Self = Self(Self::UNGUARDED.0 & !Self::SURE.0);
    /// The guard that nothing gets past.
    pub const ALL: Self = Self(Self::UNGUARDED.0 & !Self::REACHED.0);
    /// What a test of the Java version or the platform can rule out.
    pub const PLATFORM: Self = Self(Self::JDK.0 | Self::ABSENT.0);

    pub fn is_empty(self) -> bool {
        self == Self::NONE
    }

    pub fn meets(self, other: Self) -> bool {
        !(self & other).is_empty()
    }

    pub fn contains(self, other: Self) -> bool {
        self & other == other
    }

    /// What a test that met a failure of this kind can rule out. One that found skew may stand for any other.
    pub fn as_doubt(self) -> Self {
        if self == Self::ABSENT {
            self
        } else if self.meets(Self::JDK) {
            Self::PLATFORM
        } else {
            Self::ALL
        }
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
