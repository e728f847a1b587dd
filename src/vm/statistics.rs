//! The counts that the management beans report.

use std::cell::Cell;
use std::time::{Duration, Instant};

use crate::vm::{Klass, Vm};

pub struct Statistics {
    pub started: Instant,
    pub collections: Cell<u64>,
    pub collection_time: Cell<Duration>,
    pub last_collection: Cell<Option<Instant>>,
    /// The most bytes in use at the start of a collection.
    pub peak_heap: Cell<usize>,
    pub unloaded_classes: Cell<u64>,
    pub threads_started: Cell<u64>,
    pub peak_threads: Cell<usize>,
}

impl Statistics {
    pub fn new() -> Self {
        Self {
            started: Instant::now(),
            collections: Cell::default(),
            collection_time: Cell::default(),
            last_collection: Cell::default(),
            peak_heap: Cell::default(),
            unloaded_classes: Cell::default(),
            threads_started: Cell::default(),
            peak_threads: Cell::default(),
        }
    }

    pub fn note_collection(&self, start: Instant, used_before: usize) {
        self.collections.update(|count| count + 1);
        self.collection_time.update(|total| total + start.elapsed());
        self.last_collection.set(Some(Instant::now()));
        self.peak_heap.update(|peak| peak.max(used_before));
    }

    pub fn note_unloading(&self, classes: impl Iterator<Item = Klass>) {
        self.unloaded_classes
            .update(|count| count + classes.filter(|klass| !klass.is_array()).count() as u64);
    }
}

impl Vm {
    pub(super) fn note_thread_start(&self) {
        let live = self
            .threads()
            .iter()
            .filter(|thread| thread.object.get().is_some())
            .count();
        self.statistics.threads_started.update(|count| count + 1);
        self.statistics.peak_threads.update(|peak| peak.max(live));
    }
}
