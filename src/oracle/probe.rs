//! Asking the JVM to resolve references without running them.

use super::Thrown;
use crate::names::Name;

/// One of the things that resolving a reference takes. Indices are into the pool of the class that holds it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Probe {
    Class(u16),
    /// A class, for `new`.
    New(u16),
    /// The classes of a method or field descriptor.
    Types(Name),
    /// A field or a method, for an instruction.
    Member(MemberProbe),
    /// A method handle constant.
    Handle(MemberProbe),
    /// What `LambdaMetafactory` demands of a call site, up to making the class.
    Lambda {
        target: MemberProbe,
        name: Name,
        /// The descriptors of the call site, of the interface's method, and of that with its type arguments.
        types: [Name; 3],
    },
    /// Whether the interface that a call site makes has a body for this method.
    Body {
        site_type: Name,
        name: Name,
        descriptor: Name,
    },
    /// The method that a call on an instance of the class itself would run.
    Selection {
        name: Name,
        descriptor: Name,
        /// Whether an interface declares it, so that only a public method will do.
        of_interface: bool,
        /// Whether it is private to another package, so that a method of its name may not override it.
        is_foreign: bool,
        /// The class and those of its supertypes whose class files declare such a method.
        declarers: Vec<Name>,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct MemberProbe {
    pub class: u16,
    /// The kind of method handle that does the same (JVMS 5.4.3.5).
    pub kind: u8,
    /// Whether the class must be an interface or must not, where only the entry's tag says so.
    pub needs_interface: Option<bool>,
    /// Whether the place of the instruction lets it write a final field of its own class.
    pub may_write_final: bool,
    pub name: Name,
    pub descriptor: Name,
}

/// What became of one reference.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Resolution {
    Resolved,
    Thrown(Thrown),
    /// Only a running instruction makes this check, so the error follows from what the JVM resolved and has no message.
    Inferred(Thrown),
    /// The JVM cannot be asked, with this as the obstacle: the member's class does not link, or another method is in the
    /// way of the one that it would select.
    Unknown(Thrown),
}
