//! Visiting many classes on all cores.

use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

/// Is told how many classes are done, and how many there are.
pub type Progress<'a> = &'a (dyn Fn(usize, usize) + Sync);

/// Few enough that the cores finish together, and enough that they seldom meet in one class's supertypes.
const BATCH: usize = 32;

/// The result of `visit` for each class, in order.
pub fn sweep<C: Sync, R: Send>(
    classes: &[C],
    progress: Progress<'_>,
    visit: impl Fn(&C) -> R + Sync,
) -> Vec<R> {
    let done = AtomicUsize::new(0);
    let visit_batch = |batch: &[C]| {
        let results: Vec<R> = batch.iter().map(&visit).collect();
        progress(
            done.fetch_add(batch.len(), Ordering::Relaxed) + batch.len(),
            classes.len(),
        );
        results
    };
    // Starting threads takes longer than judging one batch.
    if classes.len() <= BATCH {
        return visit_batch(classes);
    }
    classes
        .par_chunks(BATCH)
        .with_max_len(1)
        .flat_map_iter(visit_batch)
        .collect()
}
