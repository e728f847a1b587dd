//! Making a case smaller while it stays interesting. It need not be valid, before or after.

mod case;
mod class;

use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::HashSet;
use foldhash::quality::FixedState;

use crate::classfile::model;
use crate::generate::Case;

/// How many candidates are tried at most.
const BUDGET: usize = 20_000;

/// Up to this length, a run of parts is tried at every position: an instruction often goes only with its operands.
const SHORT_RUN: usize = 3;

/// Says of each part in turn whether it stays.
type Keep<'a> = &'a mut dyn FnMut() -> bool;

/// Asks about all the parts of one kind, in a fixed order, and removes or simplifies those that are not to stay.
type Pass<T> = fn(&mut T, Keep<'_>);

/// The smallest case that it finds for which `is_interesting` holds, or the best so far once `is_called_off`.
pub fn shrink<E>(
    case: Case,
    mut is_interesting: impl FnMut(&Case) -> Result<bool, E>,
    is_called_off: impl Fn() -> bool,
) -> Result<Case, E> {
    let tried = HashSet::from_iter([FixedState::default().hash_one(&case)]);
    let mut search = Search {
        best: case,
        tried,
        is_interesting: &mut is_interesting,
        is_called_off: &is_called_off,
    };
    loop {
        let before = search.best.clone();
        for pass in case::PASSES {
            search.thin(&pass)?;
        }
        for pass in class::PASSES {
            for class in 0..search.best.classes().count() {
                search.thin(&|case, keep| edit_class(case, class, |class| pass(class, keep)))?;
            }
        }
        if search.best == before {
            return Ok(before);
        }
    }
}

fn edit_class(case: &mut Case, index: usize, edit: impl FnOnce(&mut model::Class)) {
    if let Some(class) = case
        .loaders
        .iter_mut()
        .flat_map(|loader| &mut loader.classes)
        .nth(index)
    {
        let mut model = model::Class::read(&class.bytes);
        edit(&mut model);
        if let Ok(bytes) = model.write() {
            class.bytes = bytes.into();
        }
    }
}

struct Search<'a, E> {
    best: Case,
    /// The hashes of all candidates so far.
    tried: HashSet<u64>,
    is_interesting: &'a mut dyn FnMut(&Case) -> Result<bool, E>,
    is_called_off: &'a dyn Fn() -> bool,
}

impl<E> Search<'_, E> {
    /// Drops runs of parts, from all of them at once down to one at a time.
    fn thin(&mut self, pass: &dyn Fn(&mut Case, Keep<'_>)) -> Result<(), E> {
        let mut parts = self.without(pass, 0..0).1;
        let mut run = parts;
        while run > 0 {
            // From the end, since what follows a fault seldom matters.
            let mut end = parts;
            while end > 0 && self.tried.len() < BUDGET && !(self.is_called_off)() {
                let dropped = end.saturating_sub(run)..end;
                if self.adopt(self.without(pass, dropped.clone()).0)? {
                    parts -= dropped.len();
                    end = dropped.start;
                } else {
                    end = if run <= SHORT_RUN {
                        end - 1
                    } else {
                        dropped.start
                    };
                }
            }
            run = if run <= SHORT_RUN {
                run - 1
            } else {
                (run / 2).max(SHORT_RUN)
            }
            .min(parts);
        }
        Ok(())
    }

    /// The best case without these parts, and how many parts it had.
    fn without(&self, pass: &dyn Fn(&mut Case, Keep<'_>), dropped: Range<usize>) -> (Case, usize) {
        let (mut candidate, mut parts) = (self.best.clone(), 0);
        pass(&mut candidate, &mut || {
            parts += 1;
            !dropped.contains(&(parts - 1))
        });
        (candidate, parts)
    }

    fn adopt(&mut self, candidate: Case) -> Result<bool, E> {
        let is_new = self
            .tried
            .insert(FixedState::default().hash_one(&candidate));
        let is_better = is_new && (self.is_interesting)(&candidate)?;
        if is_better {
            self.best = candidate;
        }
        Ok(is_better)
    }
}
