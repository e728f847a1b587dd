//! The families of cases, each a generator with the mutators that suit it.

use std::sync::LazyLock;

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
    /// Programs that initialise, resolve and select
    Program,
    /// Programs that also use threads, layers, reflection, bootstraps and loaders that misbehave
    Lifecycle,
    /// Methods with every instruction, run on a ration of fuel
    Computation,
}

impl Family {
    /// The families whose cases are loaded and linked, and never run.
    pub const NEVER_RUN: [Self; 3] = [Self::Format, Self::Code, Self::Hierarchy];

    /// Whether its cases are run, and so never mutated.
    pub fn is_run(self) -> bool {
        !Self::NEVER_RUN.contains(&self)
    }

    /// One line that says what its cases are.
    pub fn about(self) -> &'static str {
        match self {
            Self::Format => "Every constant and attribute, and damage to the bytes",
            Self::Hierarchy => "Hierarchies of classes and graphs of loaders",
            Self::Computation => "Methods with every instruction, run on a ration of fuel",
            Self::Code => "Methods, for both verifiers",
            Self::Program => "Programs that initialise, resolve and select",
            Self::Lifecycle => {
                "Programs that also use threads, layers, reflection, bootstraps and loaders that misbehave"
            }
        }
    }

    /// A case that the dialect's JVM accepts.
    pub fn generate(self, u: &mut Unstructured<'_>, dialect: Dialect) -> arbitrary::Result<Case> {
        match self {
            Self::Code => super::code::generate(u, dialect),
            Self::Computation => super::code::running::generate(u, dialect),
            Self::Format => super::format::generate(u, dialect),
            Self::Hierarchy => super::hierarchy::generate(u, dialect),
            Self::Program => super::program::generate(u, dialect),
            Self::Lifecycle => super::program::generate_with_kits(u, dialect),
        }
    }

    /// The mutators that aim at the rules which this family exercises. Each also takes cases of the others.
    pub fn mutators(self) -> Vec<Mutator> {
        match self {
            Self::Code => super::code::mutators(),
            Self::Format => super::format::mutators(),
            Self::Hierarchy => super::hierarchy::mutators(),
            Self::Program | Self::Lifecycle | Self::Computation => Vec::new(),
        }
    }
}

/// A case of any family that is never run. About half are valid, and the others are mutants.
pub fn any_case(u: &mut Unstructured<'_>, dialect: Dialect) -> arbitrary::Result<Case> {
    // The mutator gets its choices first, since a generator may use up all that are left.
    let (is_mutant, for_mutator) = u.arbitrary::<(bool, [u8; 128])>()?;
    let case = u.choose(&Family::NEVER_RUN)?.generate(u, dialect)?;
    if !is_mutant {
        return Ok(case);
    }
    Ok(mutate(&mut Unstructured::new(&for_mutator), &case, dialect).unwrap_or(case))
}

/// `case` after one of all the mutators, unless that one finds nothing to change.
pub fn mutate(u: &mut Unstructured<'_>, case: &Case, dialect: Dialect) -> Option<Case> {
    static MUTATORS: LazyLock<Vec<Mutator>> = LazyLock::new(|| {
        Family::NEVER_RUN
            .into_iter()
            .flat_map(Family::mutators)
            .collect()
    });
    u.choose(&MUTATORS).ok()?.apply(u, case, dialect)
}
