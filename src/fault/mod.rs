//! Why a JVM refuses a class or a reference: one typed value for each rule, apart from its wording and its phase.

mod format;
mod link;
mod verify;

pub use format::*;
pub use link::*;
use serde::{Deserialize, Serialize};
pub use verify::*;

use crate::dialect::Dialect;

/// The step of a class's life in which an error is thrown.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, strum::Display,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Phase {
    Load,
    Link,
    Resolve,
    /// Method selection (JVMS 5.4.6).
    Invoke,
    Init,
}

/// The throwables of `java.lang` with which a JVM refuses a class or a reference.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::IntoStaticStr)]
#[strum(prefix = "java.lang.")]
pub enum ErrorClass {
    AbstractMethodError,
    ClassCircularityError,
    ClassFormatError,
    IllegalAccessError,
    IncompatibleClassChangeError,
    InstantiationError,
    InternalError,
    LinkageError,
    NoClassDefFoundError,
    NoSuchFieldError,
    NoSuchMethodError,
    OutOfMemoryError,
    SecurityException,
    UnsupportedClassVersionError,
    VerifyError,
}

impl ErrorClass {
    /// The binary name, such as `java.lang.VerifyError`.
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// A broken rule, kept apart from its wording, which differs by release.
pub trait Rule {
    /// A stable name for the rule, the same wherever it is broken.
    fn rule(&self) -> &'static str;
    /// What the JVM throws.
    fn error_class(&self, dialect: Dialect) -> ErrorClass;
    /// The JVM's message, without the details that follow the first line of a VerifyError.
    fn message(&self, dialect: Dialect) -> String;
    /// The JVM's message, with those details.
    fn whole_message(&self, dialect: Dialect) -> String {
        self.message(dialect)
    }
}

/// Any reason to refuse a class or a reference.
#[derive(Clone, Debug, PartialEq)]
pub enum Fault {
    Format(FormatFault),
    Verify(VerifyFault),
    Link(LinkFault),
}

impl Fault {
    fn as_rule(&self) -> &dyn Rule {
        match self {
            Fault::Format(fault) => fault,
            Fault::Verify(fault) => fault,
            Fault::Link(fault) => fault,
        }
    }
}

impl Rule for Fault {
    fn rule(&self) -> &'static str {
        self.as_rule().rule()
    }

    fn error_class(&self, dialect: Dialect) -> ErrorClass {
        self.as_rule().error_class(dialect)
    }

    fn message(&self, dialect: Dialect) -> String {
        self.as_rule().message(dialect)
    }

    fn whole_message(&self, dialect: Dialect) -> String {
        self.as_rule().whole_message(dialect)
    }
}
