//! Lists of types that are copied and compared a block at a time. Most fit in one, so their lengths cost no
//! mispredicted branch.

use std::ops::{Deref, DerefMut, Range};

use crate::bytecode::types::Type;

pub const BLOCK: usize = 8;

/// A list with at least a block to spare after its end.
pub struct Slots {
    buffer: Vec<Type>,
    length: usize,
}

/// The first `length` of `rest`, which has at least a block more.
#[derive(Clone, Copy)]
pub struct Run<'a> {
    pub rest: &'a [Type],
    pub length: usize,
}

impl Slots {
    pub fn new() -> Self {
        Self {
            buffer: vec![Type::TOP; 16 * BLOCK],
            length: 0,
        }
    }

    #[inline(always)]
    fn reserve(&mut self, more: usize) {
        #[cold]
        fn grow(buffer: &mut Vec<Type>, size: usize) {
            buffer.resize(2 * size, Type::TOP);
        }
        let size = self.length + more + BLOCK;
        if size > self.buffer.len() {
            grow(&mut self.buffer, size);
        }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.length
    }

    pub fn clear(&mut self) {
        self.length = 0;
    }

    /// Appends a value, with its second half if it is wide.
    #[inline(always)]
    pub fn push(&mut self, value: Type) {
        self.reserve(2);
        self.buffer[self.length..self.length + 2].copy_from_slice(&[value, value.second_half()]);
        self.length += value.slots();
    }

    /// Appends `Top` until there are `length` slots.
    #[inline]
    pub fn lengthen(&mut self, length: usize) {
        while self.length < length {
            self.push(Type::TOP);
        }
    }

    #[inline(always)]
    pub fn extend(&mut self, run: Run<'_>) {
        self.reserve(run.length);
        run.copy_to(&mut self.buffer[self.length..]);
        self.length += run.length;
    }

    pub fn extend_from_within(&mut self, range: Range<usize>) {
        self.reserve(range.len());
        self.buffer.copy_within(range.clone(), self.length);
        self.length += range.len();
    }

    #[inline(always)]
    pub fn run(&self, range: Range<usize>) -> Run<'_> {
        Run {
            rest: &self.buffer[range.start..],
            length: range.end - range.start,
        }
    }

    #[inline(always)]
    pub fn whole(&self) -> Run<'_> {
        self.run(0..self.length)
    }
}

impl Deref for Slots {
    type Target = [Type];

    #[inline(always)]
    fn deref(&self) -> &[Type] {
        &self.buffer[..self.length]
    }
}

impl DerefMut for Slots {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [Type] {
        &mut self.buffer[..self.length]
    }
}

impl<'a> Run<'a> {
    #[inline(always)]
    pub fn types(self) -> &'a [Type] {
        &self.rest[..self.length]
    }

    /// Also overwrites up to a block after the copy.
    #[inline(always)]
    pub fn copy_to(self, target: &mut [Type]) {
        target[..BLOCK].copy_from_slice(&self.rest[..BLOCK]);
        if self.length > BLOCK {
            target[..self.length].copy_from_slice(self.types());
        }
    }

    /// Whether [`Type::is_plainly_assignable_to`] holds for each of these and the value at its place, where `values`
    /// has a block to spare too.
    #[inline(always)]
    pub fn plainly_takes(self, values: &[Type]) -> bool {
        let mut start = 0;
        loop {
            // Without a branch for each slot, the compiler can test the whole block at once.
            let (values, targets) = (
                &values[start..start + BLOCK],
                &self.rest[start..start + BLOCK],
            );
            let wanted = (self.length - start) as u32;
            let misfits = (0..BLOCK).fold(0, |misfits, slot| {
                let fits = values[slot].is_plainly_assignable_to(targets[slot]);
                misfits | u32::from(!fits & ((slot as u32) < wanted))
            });
            start += BLOCK;
            if misfits != 0 || start >= self.length {
                return misfits == 0;
            }
        }
    }
}
