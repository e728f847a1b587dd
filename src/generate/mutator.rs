//! The shape that all mutators share.

use arbitrary::Unstructured;

use super::Case;
use crate::dialect::Dialect;

type Mutation =
    dyn Fn(&mut Unstructured<'_>, &mut Case, Dialect) -> arbitrary::Result<bool> + Send + Sync;

/// One kind of change to a case, usually aimed at one rule.
pub struct Mutator {
    pub name: &'static str,
    mutation: Box<Mutation>,
}

impl Mutator {
    /// `mutation` may get any case, with real or damaged classes. It returns whether it found a place to apply.
    pub fn new(
        name: &'static str,
        mutation: impl Fn(&mut Unstructured<'_>, &mut Case, Dialect) -> arbitrary::Result<bool>
        + Send
        + Sync
        + 'static,
    ) -> Self {
        Self {
            name,
            mutation: Box::new(mutation),
        }
    }

    /// The changed case, or `None` if this mutator has nothing to change in it.
    pub fn apply(&self, u: &mut Unstructured<'_>, case: &Case, dialect: Dialect) -> Option<Case> {
        let mut mutant = case.clone();
        match (self.mutation)(u, &mut mutant, dialect) {
            Ok(true) => Some(mutant),
            Ok(false) | Err(_) => None,
        }
    }
}
