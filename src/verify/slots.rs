//! Lists of types that are copied and compared a block at a time. Most fit in one, so their lengths cost no
//! mispredicted branch.

use std::ops::{Deref, DerefMut, Range};

use wide::i32x8;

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
    /// has a block to spare too. This repeats that rule for vectors, which saves a twentieth of `verify`'s instructions.
    /// A test holds the two together.
    #[inline(always)]
    pub fn plainly_takes(self, values: &[Type]) -> bool {
        let all = |value: Type| i32x8::splat(value.bits() as i32);
        let is_reference = |types: i32x8| types.simd_gt(all(Type::UNINITIALIZED_THIS));
        let mut start = 0;
        loop {
            let block = |types: &[Type]| {
                let block = &types[start..start + BLOCK];
                i32x8::from_array(std::array::from_fn(|lane| block[lane].bits() as i32))
            };
            let (value, target) = (block(values), block(self.rest));
            let is_universal = value.simd_eq(all(Type::NULL)) | target.simd_eq(all(Type::OBJECT));
            let fits = value.simd_eq(target)
                | target.simd_eq(all(Type::TOP))
                | (is_universal & is_reference(value) & is_reference(target));
            let fitting = fits.to_bitmask().trailing_ones() as usize;
            start += fitting;
            if start >= self.length {
                return true;
            } else if fitting < BLOCK {
                return false;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_are_compared_by_the_rule_for_single_types() {
        #[rustfmt::skip]
        let types = [
            Type::TOP, Type::INT, Type::FLOAT, Type::LONG, Type::LONG.second_half(), Type::NULL, Type::OBJECT,
            Type::THROWABLE, Type::UNINITIALIZED_THIS, Type::uninitialized(0), Type::uninitialized(u16::MAX),
            Type::INT.array(1), Type::OBJECT.array(1), Type::THROWABLE.array(255),
        ];
        for value in types {
            for target in types {
                for position in [0, BLOCK - 1, BLOCK, 2 * BLOCK + 1] {
                    let [values, targets] = [value, target].map(|last| {
                        let mut slots = Slots::new();
                        (0..position).for_each(|_| slots.push(Type::INT));
                        slots.push(last);
                        slots
                    });
                    let fits = targets.whole().plainly_takes(values.whole().rest);
                    assert_eq!(
                        fits,
                        value.is_plainly_assignable_to(target),
                        "{value:?} as {target:?}"
                    );
                }
            }
        }
    }
}
