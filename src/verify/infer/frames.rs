//! Frames that never change once made, so that instructions share whatever parts they leave alone.

use std::ops::Range;

use crate::bytecode::types::Type;
use crate::fault::FrameState;
use crate::verify::limits::Budget;
use crate::verify::names::Names;
use crate::verify::refusal::Checked;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Frame {
    /// In [`Frames::locals`]. Any further variables are unset.
    pub locals: Run,
    pub stack: Stack,
    /// In [`Frames::calls`]: the subroutines that every path here has entered, outermost first.
    pub calls: Run,
    /// Whether some path here has yet to call `super()` or `this()`.
    pub this_uninitialized: bool,
    /// Whether some path here has caught an exception from that call.
    pub super_call_failed: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Run {
    pub start: u32,
    pub length: u32,
}

impl Run {
    /// All of `store` from `start` on.
    pub fn tail<T>(store: &[T], start: usize) -> Self {
        Self {
            start: start as u32,
            length: (store.len() - start) as u32,
        }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.start as usize + self.length as usize
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Stack {
    /// In [`Frames::cells`], unless the stack is empty.
    top: u32,
    pub depth: u32,
}

/// The storage behind the frames of one method.
#[derive(Default)]
pub struct Frames {
    pub locals: Vec<Type>,
    /// A slot of a stack, and the cell below it.
    cells: Vec<(Type, u32)>,
    /// For each call, its subroutine's offset and then a bit for each local variable that it has used.
    pub calls: Vec<u32>,
    /// How many words one call takes.
    pub call_size: usize,
}

impl Frames {
    pub fn reset(&mut self, max_locals: u16) {
        self.locals.clear();
        self.cells.clear();
        self.calls.clear();
        // The parameters of a class initialiser need not fit in its local variables.
        self.call_size = 1 + usize::from(max_locals).max(256).div_ceil(32);
    }

    /// The first frame, whose local variables are all that has been stored so far.
    pub fn initial(&self) -> Frame {
        let this_uninitialized = self.locals.first() == Some(&Type::UNINITIALIZED_THIS);
        Frame {
            locals: Run::tail(&self.locals, 0),
            this_uninitialized,
            ..Frame::default()
        }
    }

    #[inline]
    pub fn local(&self, locals: Run, index: usize) -> Option<Type> {
        (index < locals.length as usize).then(|| self.locals[locals.start as usize + index])
    }

    /// Replaces `locals` with a copy of at least `length` variables, to be changed before it is shared.
    pub fn copy_locals(
        &mut self,
        locals: &mut Run,
        length: usize,
        budget: &mut Budget,
    ) -> Checked<&mut [Type]> {
        let (start, length) = (self.locals.len(), length.max(locals.length as usize));
        budget.keep(length)?;
        self.locals.extend_from_within(locals.range());
        self.locals.resize(start + length, Type::TOP);
        *locals = Run::tail(&self.locals, start);
        Ok(&mut self.locals[start..])
    }

    #[inline]
    pub fn push(&mut self, stack: &mut Stack, value: Type) {
        self.cells.push((value, stack.top));
        *stack = Stack {
            top: self.cells.len() as u32 - 1,
            depth: stack.depth + 1,
        };
    }

    #[inline]
    pub fn pop(&self, stack: &mut Stack) -> Option<Type> {
        let depth = stack.depth.checked_sub(1)?;
        let (value, top) = self.cells[stack.top as usize];
        *stack = Stack { top, depth };
        Some(value)
    }

    /// The slots of a stack from the top down.
    pub fn slots(&self, mut stack: Stack) -> impl Iterator<Item = Type> {
        std::iter::from_fn(move || self.pop(&mut stack))
    }

    /// Replaces the top of `stack` with `slots`, which go from the top down.
    pub fn replace_top(
        &mut self,
        stack: &mut Stack,
        slots: &[Type],
        budget: &mut Budget,
    ) -> Checked {
        budget.keep(2 * slots.len())?;
        for _ in slots {
            self.pop(stack);
        }
        slots.iter().rev().for_each(|&slot| self.push(stack, slot));
        Ok(())
    }

    /// Puts `new` in every slot of `stack` that `is_old`.
    pub fn replace_on_stack(
        &mut self,
        stack: &mut Stack,
        is_old: impl Fn(Type) -> bool,
        new: Type,
        budget: &mut Budget,
    ) -> Checked {
        budget.spend(stack.depth as usize)?;
        let Some((deepest, _)) = self
            .slots(*stack)
            .enumerate()
            .filter(|&(_, slot)| is_old(slot))
            .last()
        else {
            return Ok(());
        };
        let slots: smallvec::SmallVec<_, 8> = self
            .slots(*stack)
            .take(deepest + 1)
            .map(|slot| if is_old(slot) { new } else { slot })
            .collect();
        self.replace_top(stack, &slots, budget)
    }

    #[cold]
    pub fn describe(&self, names: &Names<'_>, offset: usize, frame: Frame) -> FrameState {
        let mut stack: Vec<_> = self.slots(frame.stack).collect();
        stack.reverse();
        names.describe_frame(
            offset,
            &self.locals[frame.locals.range()],
            &stack,
            frame.this_uninitialized,
        )
    }
}
