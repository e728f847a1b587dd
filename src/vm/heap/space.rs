//! The memory that objects live in: bump allocation through the holes that the last collection left.
//!
//! The collector marks each live object in a bitmap, and each line that it touches in a byte map. A run of
//! unmarked lines is a hole, so sweeping never visits an object.

use std::cell::{Cell, RefCell};
use std::io;
use std::ops::Range;
use std::ptr::NonNull;

use super::Obj;
use super::reservation::Reservation;

const LINE: usize = 128;
/// No two objects start in one granule.
const GRANULE: usize = 16;
/// How much is zeroed at a time, so that it is still in the cache when it is used.
const CHUNK: usize = 32 << 10;
/// A request above this gets its own hole, rather than passing over the small ones.
const LARGE: usize = 1 << 10;
/// The least that is allocated between collections.
const MINIMUM_BUDGET: usize = 24 << 20;

pub struct Space {
    cursor: Cell<usize>,
    limit: Cell<usize>,
    start: usize,
    memory: Reservation,
    /// Nothing above this address has been used, so it is still zero.
    frontier: Cell<usize>,
    /// Highest address first. Those of at least a chunk are kept for large objects as long as small ones last.
    small_holes: RefCell<Vec<Range<usize>>>,
    large_holes: RefCell<Vec<Range<usize>>>,
    /// The bytes that the last collection left, and those handed out since.
    used: Cell<usize>,
    collect_at: Cell<usize>,
    pub maximum: usize,
}

/// The marks of one collection.
pub struct Marks {
    start: usize,
    objects: Vec<u64>,
    lines: Vec<bool>,
}

impl Marks {
    #[inline]
    fn position(&self, object: Obj) -> (usize, u64) {
        let granule = (object.address() - self.start) / GRANULE;
        (granule / 64, 1 << (granule % 64))
    }

    pub fn contains(&self, object: Obj) -> bool {
        let (word, bit) = self.position(object);
        self.objects[word] & bit != 0
    }

    /// Whether the object was unmarked.
    #[inline]
    pub fn insert(&mut self, object: Obj) -> bool {
        let (word, bit) = self.position(object);
        let before = self.objects[word];
        self.objects[word] = before | bit;
        before & bit == 0
    }

    #[inline]
    pub fn keep_memory(&mut self, object: Obj) {
        let offset = object.address() - self.start;
        self.lines[offset / LINE..=(offset + object.size() - 1) / LINE].fill(true);
    }
}

#[inline(always)]
fn memory_at(address: usize) -> Option<NonNull<u8>> {
    NonNull::new(std::ptr::with_exposed_provenance_mut(address))
}

impl Space {
    pub fn new(maximum: usize) -> io::Result<Self> {
        let memory = Reservation::for_heap(maximum)?;
        let (start, maximum) = (memory.addresses().start, maximum.min(memory.capacity()));
        Ok(Self {
            cursor: Cell::new(0),
            limit: Cell::new(0),
            start,
            memory,
            frontier: Cell::new(start),
            small_holes: RefCell::default(),
            large_holes: RefCell::default(),
            used: Cell::new(0),
            collect_at: Cell::new(MINIMUM_BUDGET.min(maximum)),
            maximum,
        })
    }

    /// Zeroed memory from the current chunk, if `size`, a multiple of 8, fits.
    #[inline(always)]
    pub fn bump(&self, size: usize) -> Option<NonNull<u8>> {
        let address = self.cursor.get();
        if address + size > self.limit.get() {
            return None;
        }
        self.cursor.set(address + size);
        memory_at(address)
    }

    /// Zeroed memory from a hole or the frontier, whatever the budget. With `alone`, the next `bump` fails.
    pub fn take(&self, size: usize, alone: bool) -> Option<NonNull<u8>> {
        let needed = size.next_multiple_of(LINE);
        if size > LARGE || alone {
            return memory_at(self.claim_large(needed, needed)?.start);
        }
        let small = std::iter::from_fn(|| self.small_holes.borrow_mut().pop())
            .find(|hole| hole.len() >= size);
        let chunk = match small {
            Some(hole) => self.claim(hole),
            None => self.claim_large(needed, CHUNK)?,
        };
        self.cursor.set(chunk.start);
        self.limit.set(chunk.end);
        self.bump(size)
    }

    fn claim_large(&self, needed: usize, wanted: usize) -> Option<Range<usize>> {
        let mut holes = self.large_holes.borrow_mut();
        let Some(index) = holes.iter().rposition(|hole| hole.len() >= needed) else {
            let start = self.frontier.get();
            let end = start
                .checked_add(wanted)
                .filter(|&end| self.memory.extend_to(end))?;
            self.frontier.set(end);
            self.charge(wanted);
            return Some(start..end);
        };
        let start = holes[index].start;
        let end = holes[index].end.min(start + wanted);
        holes[index].start = end;
        if holes[index].is_empty() {
            holes.remove(index);
        }
        Some(self.claim(start..end))
    }

    fn claim(&self, hole: Range<usize>) -> Range<usize> {
        // SAFETY: a hole lies in the mapping and holds no live object.
        unsafe {
            std::ptr::with_exposed_provenance_mut::<u8>(hole.start).write_bytes(0, hole.len())
        };
        self.charge(hole.len());
        hole
    }

    fn charge(&self, bytes: usize) {
        self.used.set(self.used.get() + bytes);
    }

    /// Brings the next collection closer, for memory outside the heap that it may free.
    pub fn add_pressure(&self, bytes: usize) {
        self.collect_at
            .set(self.collect_at.get().saturating_sub(bytes));
    }

    pub fn wants_collection(&self, size: usize) -> bool {
        self.used.get().saturating_add(size) > self.collect_at.get()
    }

    pub fn has_room(&self, size: usize) -> bool {
        self.used.get().saturating_add(size) <= self.maximum
    }

    pub fn used(&self) -> usize {
        self.used.get()
    }

    /// The size to which the heap may grow before the next collection.
    pub fn capacity(&self) -> usize {
        self.collect_at.get().max(self.used.get())
    }

    /// A well-spread hash that stays with the object, and does not depend on where the heap was mapped.
    pub fn identity_hash(&self, object: Obj) -> i32 {
        let offset = (object.address() - self.start + 8) as u64;
        ((offset.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 33) as i32).max(1)
    }

    pub fn new_marks(&self) -> Marks {
        let size = self.frontier.get() - self.start;
        Marks {
            start: self.start,
            objects: vec![0; size.div_ceil(GRANULE * 64)],
            lines: vec![false; size / LINE],
        }
    }

    /// Turns the unmarked lines into holes. `outside` is the size of what lives outside the heap.
    /// With `poison`, holes are overwritten, so that the use of a freed object crashes.
    ///
    /// # Safety
    /// No unmarked object is used again.
    pub unsafe fn sweep(&self, marks: &Marks, outside: usize, poison: bool) {
        let (mut small, mut large) = (self.small_holes.borrow_mut(), self.large_holes.borrow_mut());
        small.clear();
        large.clear();
        let mut end = self.frontier.get();
        let mut live = 0;
        for run in marks.lines.chunk_by(|one, other| one == other).rev() {
            let range = end - run.len() * LINE..end;
            end = range.start;
            if run[0] {
                live += range.len();
                continue;
            }
            if poison {
                // SAFETY: as in `claim`.
                unsafe {
                    std::ptr::with_exposed_provenance_mut::<u8>(range.start)
                        .write_bytes(0xDD, range.len())
                };
            }
            if range.len() < CHUNK {
                small.push(range)
            } else {
                large.push(range)
            }
        }
        self.cursor.set(0);
        self.limit.set(0);
        self.used.set(live);
        self.collect_at
            .set((live + MINIMUM_BUDGET.max(live + outside)).min(self.maximum));
    }
}
