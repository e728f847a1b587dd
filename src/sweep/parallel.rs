//! Visiting many classes on all cores.

use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use crate::source::Element;

/// Is told how many classes are done, and how many there are.
pub type Progress<'a> = &'a (dyn Fn(usize, usize) + Sync);

/// Few enough that the cores finish together, and enough that they seldom meet in one class's supertypes.
const BATCH: usize = 32;
/// How many batches' pages of a mapped jar may stay in memory.
const BATCHES_PER_RELEASE: usize = 32;

/// The result of `visit` for each class, in order. The classes of one element should stand together, so that the
/// memory which reading it takes can be given back as the sweep moves on.
pub fn sweep<'e, C: Sync, R: Send>(
    classes: &[C],
    element_of: impl Fn(&C) -> &'e Element + Sync,
    progress: Progress<'_>,
    visit: impl Fn(&C) -> R + Sync,
) -> Vec<R> {
    let done = AtomicUsize::new(0);
    let visit_batch = |(number, batch): (usize, &[C])| {
        let results: Vec<R> = batch.iter().map(&visit).collect();
        for (position, class) in (number * BATCH..).zip(batch) {
            let element = element_of(class);
            let is_due = (position + 1) % (BATCH * BATCHES_PER_RELEASE) == 0;
            if let Some(next) = classes.get(position + 1)
                && (is_due || !std::ptr::eq(element_of(next), element))
                && let Some(archive) = element.archive()
            {
                archive.release();
            }
        }
        progress(
            done.fetch_add(batch.len(), Ordering::Relaxed) + batch.len(),
            classes.len(),
        );
        results
    };
    // Starting threads takes longer than judging one batch.
    if classes.len() <= BATCH {
        return visit_batch((0, classes));
    }
    classes
        .par_chunks(BATCH)
        .with_max_len(1)
        .enumerate()
        .flat_map_iter(visit_batch)
        .collect()
}
