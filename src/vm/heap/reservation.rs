//! The heap's addresses, and the limits that the system sets on them.

use std::cell::Cell;
use std::ffi::c_void;
use std::io;
use std::ops::Range;

use rustix::mm::{self, Advice, MapFlags, MprotectFlags, ProtFlags};
use rustix::process::{Resource, getrlimit};

/// Addresses become usable in steps that are whole huge pages.
const STEP: usize = 8 << 20;

/// The heap's limit without `-Xmx`: a quarter of the machine's memory, and at most half of `ulimit -d`.
pub fn default_maximum() -> usize {
    let machine = rustix::system::sysinfo();
    let quarter = machine.totalram as usize / 4 * machine.mem_unit as usize;
    let data_limit = getrlimit(Resource::Data).current;
    data_limit.map_or(quarter, |limit| quarter.min((limit / 2) as usize))
}

/// A range of addresses. Only the start of it is usable, and counts against `ulimit -d`.
pub struct Reservation {
    start: *mut c_void,
    length: usize,
    usable_end: Cell<usize>,
}

impl Reservation {
    /// Under `ulimit -v` it takes at most half of the addresses that are left, as HotSpot's heap does.
    pub fn for_heap(maximum: usize) -> io::Result<Self> {
        // Objects don't move, so there are spare addresses for when no hole is large enough.
        let mut length = maximum.saturating_mul(2).saturating_add(64 << 20);
        if getrlimit(Resource::As).current.is_some() {
            while length > 2 * STEP && Self::new(length.saturating_mul(2)).is_err() {
                length -= length / 8;
            }
        }
        Self::new(length)
    }

    /// The most that the heap can hold, with room to spare for an OutOfMemoryError.
    pub fn capacity(&self) -> usize {
        self.length - STEP
    }

    fn new(length: usize) -> io::Result<Self> {
        let flags = MapFlags::PRIVATE | MapFlags::NORESERVE;
        // SAFETY: a new mapping at an address of the system's choice overlaps nothing, and advice changes no contents.
        let start = unsafe {
            let start =
                mm::mmap_anonymous(std::ptr::null_mut(), length, ProtFlags::empty(), flags)?;
            let _ = mm::madvise(start, length, Advice::LinuxHugepage);
            start
        };
        Ok(Self {
            start,
            length,
            usable_end: Cell::new(start.expose_provenance()),
        })
    }

    pub fn addresses(&self) -> Range<usize> {
        self.start.addr()..self.start.addr() + self.length
    }

    /// Makes the addresses below `end` usable, if they are reserved and the system allows it.
    pub fn extend_to(&self, end: usize) -> bool {
        let (from, last) = (self.usable_end.get(), self.addresses().end);
        if end <= from || end > last {
            return end <= from;
        }
        let to = end.next_multiple_of(STEP).min(last);
        let access = MprotectFlags::READ | MprotectFlags::WRITE;
        // SAFETY: the range is within the mapping, and only gains access.
        let is_allowed =
            unsafe { mm::mprotect(self.start.with_addr(from), to - from, access) }.is_ok();
        if is_allowed {
            self.usable_end.set(to);
        }
        is_allowed
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        // SAFETY: the VM that owned the objects in it is gone.
        let _ = unsafe { mm::munmap(self.start, self.length) };
    }
}
