//! Hierarchies of classes over graphs of loaders, and mutators that break the rules of loading and linking.

mod break_loaders;
mod break_types;
mod emit;
mod plan;

use arbitrary::Unstructured;

use super::{Case, Mutator};
use crate::dialect::Dialect;

/// A few classes and interfaces in one to four loaders, all of which load and link.
pub fn generate(u: &mut Unstructured<'_>, dialect: Dialect) -> arbitrary::Result<Case> {
    plan::Plan::new(u, dialect)?.into_case(u)
}

pub fn mutators() -> Vec<Mutator> {
    break_types::mutators()
        .chain(break_loaders::mutators())
        .collect()
}
