//! The form in which methods run: bytecode translated once, on first call, to operations on registers.
//!
//! A frame's registers are its local variables, then its operand stack. Loads and constants become operands of
//! the operation that uses them, and a store becomes the destination of the operation before it, so there are
//! about half as many operations as instructions. Slots carry no type. The collector asks [`Code::references_at`],
//! which works out the few places that it is asked about.

mod instructions;
pub(super) mod liveness;
mod op;
mod operands;
mod translate;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use hashbrown::HashMap;
pub use op::{Case, Kind, Op, stub};

use crate::vm::Method;

pub struct Code {
    /// Resolution rewrites operations in place.
    pub ops: Vec<Cell<Op>>,
    /// The bytecode offset of each operation.
    offsets: Vec<u16>,
    /// The bytecode offset and the first operation of each block, sorted.
    blocks: Box<[(u16, u32)]>,
    /// Switch operations point into these.
    _switches: Vec<Box<[Case]>>,
    /// The first register of the operand stack.
    pub stack_base: usize,
    pub registers: usize,
    references: RefCell<HashMap<usize, Rc<[u16]>>>,
}

pub enum Untranslatable {
    /// The method needs more registers than an operation can name.
    TooLarge,
    /// A jump goes to no block.
    StrayJump,
}

impl Code {
    pub fn of(method: Method) -> Result<Self, Untranslatable> {
        translate::translate(method, None).map(|(code, _)| code)
    }

    pub fn entry(&self) -> *const Op {
        self.ops.as_ptr().cast()
    }

    /// The index of the operation at `pc`, if that is one of these.
    pub fn index_of(&self, pc: *const Op) -> Option<usize> {
        Some(pc.addr().wrapping_sub(self.entry().addr()) / size_of::<Op>())
            .filter(|&index| index < self.ops.len())
    }

    pub fn offset_of(&self, index: usize) -> u16 {
        self.offsets[index]
    }

    /// Lets the operations before the one at `index`, which will not be rewritten again, run on into it.
    pub fn join_up_to(&self, index: usize) {
        for pair in self.ops[index.saturating_sub(2)..=index].windows(2).rev() {
            let first = pair[0].get();
            let kind = first.kind.followed_by(pair[1].get().kind);
            // An operation that was not joined just now may be provisional.
            if kind == first.kind {
                return;
            }
            pair[0].set(Op { kind, ..first });
        }
    }

    /// Where a handler, or the code after a `jsr`, starts.
    pub fn block_at(&self, offset: u16) -> Option<*const Op> {
        let block = self
            .blocks
            .binary_search_by_key(&offset, |block| block.0)
            .ok()?;
        Some(self.entry().wrapping_add(self.blocks[block].1 as usize))
    }

    /// The registers that hold references while the operation at `index` runs.
    pub fn references_at(&self, method: Method, index: usize) -> Rc<[u16]> {
        let mut known = self.references.borrow_mut();
        let find = || {
            translate::translate(method, Some(index))
                .map(|(_, found)| found)
                .unwrap_or_default()
                .into()
        };
        known.entry(index).or_insert_with(find).clone()
    }
}
