//! The families of cases, each a generator with the mutators that suit it.

use arbitrary::Unstructured;

use super::{Case, Mutator};
use crate::dialect::Dialect;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum Family {
    /// Every constant and attribute, and damage to the bytes
    Format,
    /// Hierarchies of classes and graphs of loaders
    Hierarchy,
    /// Methods, for both verifiers
    Code,
    /// Programs that initialise, resolve and select; the only cases that are run
    Program,
}

impl Family {
    /// One line that says what its cases are.
    pub fn about(self) -> &'static str {
        match self {
            Self::Format => "Every constant and attribute, and damage to the bytes",
            Self::Hierarchy => "Hierarchies of classes and graphs of loaders",
            Self::Code => "Methods, for both verifiers",
            Self::Program => "Programs that initialise, resolve and select",
        }
    }

    /// A case that the dialect's JVM accepts.
    pub fn generate(self, u: &mut Unstructured<'_>, dialect: Dialect) -> arbitrary::Result<Case> {
        match self {
            Self::Code => super::code::generate(u, dialect),
            Self::Format => super::format::generate(u, dialect),
            Self::Hierarchy => super::hierarchy::generate(u, dialect),
            Self::Program => super::program::generate(u, dialect),
        }
    }

    pub fn mutators(self) -> Vec<Mutator> {
        match self {
            Self::Code => super::code::mutators(),
            Self::Format => super::format::mutators(),
            Self::Hierarchy => super::hierarchy::mutators(),
            Self::Program => Vec::new(),
        }
    }
}
