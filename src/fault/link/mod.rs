//! The rules of loading and linking (JVMS 5).

mod derivation;
mod parties;
mod resolution;

pub use derivation::{Derivation, SealingBreach};
pub use parties::{Clash, ClassInfo, Denial, MemberInfo, ModuleInfo};
pub use resolution::Resolution;
use strum::VariantNames;

use super::{ErrorClass, Fault, Rule};
use crate::dialect::Dialect;

#[derive(Clone, Debug, PartialEq)]
pub enum LinkFault {
    Derivation(Box<Derivation>),
    Resolution(Box<Resolution>),
}

impl LinkFault {
    /// The rules that loading and linking a class can break, without resolving its references.
    pub const RULES: &[&str] = Derivation::VARIANTS;

    fn as_rule(&self) -> &dyn Rule {
        match self {
            Self::Derivation(fault) => &**fault,
            Self::Resolution(fault) => &**fault,
        }
    }
}

impl Rule for LinkFault {
    fn rule(&self) -> &'static str {
        self.as_rule().rule()
    }

    fn error_class(&self, dialect: Dialect) -> ErrorClass {
        self.as_rule().error_class(dialect)
    }

    fn message(&self, dialect: Dialect) -> String {
        self.as_rule().message(dialect)
    }
}

impl From<Derivation> for Fault {
    #[cold]
    fn from(fault: Derivation) -> Self {
        Self::Link(LinkFault::Derivation(Box::new(fault)))
    }
}

impl From<Resolution> for Fault {
    #[cold]
    fn from(fault: Resolution) -> Self {
        Self::Link(LinkFault::Resolution(Box::new(fault)))
    }
}
