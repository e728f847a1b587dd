//! Giving classes small numbers from many threads.

use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering};

use crossbeam_utils::CachePadded;
use parking_lot::Mutex;

const BLOCK: u32 = 64;

/// Each thread takes a block at a time, so that they seldom write to the same memory.
#[derive(Default)]
pub struct Numbers {
    taken: CachePadded<AtomicU32>,
    blocks: [CachePadded<Mutex<Range<u32>>>; 16],
}

impl Numbers {
    /// A new number above zero.
    pub fn next(&self) -> u32 {
        let mut block =
            self.blocks[rayon::current_thread_index().unwrap_or(0) % self.blocks.len()].lock();
        block.next().unwrap_or_else(|| {
            let first = self.taken.fetch_add(BLOCK, Ordering::Relaxed) + 1;
            *block = first + 1..first + BLOCK;
            first
        })
    }

    /// More than any number so far.
    pub fn limit(&self) -> usize {
        self.taken.load(Ordering::Relaxed) as usize + 1
    }
}
