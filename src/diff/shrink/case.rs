//! The parts of a case that may go.

use super::{Keep, Pass};
use crate::generate::{Case, Delegation};

pub const PASSES: [Pass<Case>; 4] = [steps, classes, wiring, loaders];

fn steps(case: &mut Case, keep: Keep<'_>) {
    case.steps.retain(|_| keep());
}

fn classes(case: &mut Case, keep: Keep<'_>) {
    case.loaders
        .iter_mut()
        .for_each(|loader| loader.classes.retain(|_| keep()));
}

fn wiring(case: &mut Case, keep: Keep<'_>) {
    for loader in &mut case.loaders {
        loader.imports.retain(|_| keep());
        if loader.delegation != Delegation::default() && !keep() {
            loader.delegation = Delegation::default();
        }
    }
}

/// A loader goes by merging into the one before it, or for the first the one after it.
fn loaders(case: &mut Case, keep: Keep<'_>) {
    for gone in (0..case.loaders.len()).rev() {
        if case.loaders.len() > 1 && !keep() {
            let removed = case.loaders.remove(gone);
            let renumber = |index: usize| {
                if index < gone {
                    index
                } else {
                    index.saturating_sub(1)
                }
            };
            case.loaders[renumber(gone)].classes.extend(removed.classes);
            for loader in &mut case.loaders {
                loader.parent = if loader.parent == Some(gone) {
                    removed.parent
                } else {
                    loader.parent.map(renumber)
                };
                loader
                    .imports
                    .iter_mut()
                    .for_each(|import| import.from = renumber(import.from));
            }
            case.steps
                .iter_mut()
                .for_each(|step| step.loader = renumber(step.loader));
        }
    }
}
