//! The current frame: its operand stack and its local variables.

use super::TypeChecker;
use super::assign::is_assignable;
use crate::bytecode::effect::Shuffle;
use crate::bytecode::op;
use crate::bytecode::types::Type;
use crate::fault::{FrameSlot, VerifyRule};
use crate::verify::names::Expected;
use crate::verify::refusal::{Checked, Refusal, require};

impl TypeChecker<'_> {
    #[inline(always)]
    fn push_slot(&mut self, value: Type) -> Checked {
        require!(self.depth < self.max_stack, VerifyRule::StackOverflow);
        self.stack[self.depth] = value;
        self.depth += 1;
        Ok(())
    }

    #[inline(always)]
    pub(super) fn push(&mut self, value: Type) -> Checked {
        if value.is_wide() {
            require!(self.depth + 2 <= self.max_stack, VerifyRule::StackOverflow);
            self.push_slot(value)?;
            return self.push_slot(value.second_half());
        }
        self.push_slot(value)
    }

    /// Checks that the value of a field, or the result of a call, fits on the stack.
    #[inline(always)]
    pub(super) fn require_room_for(&self, value: Type) -> Checked {
        if self.depth + value.slots() > self.max_stack {
            return Err(Refusal::of_overflow(vec![value]));
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn pop_slot(&mut self) -> Checked<Type> {
        let Some(&top) = self.stack.get(self.depth.wrapping_sub(1)) else {
            return Err(VerifyRule::StackUnderflow.into());
        };
        self.depth -= 1;
        Ok(top)
    }

    /// Pops a value that is assignable to `expected`, and gives its own type.
    #[inline(always)]
    pub(super) fn pop(&mut self, expected: Type) -> Checked<Type> {
        let top = self.pop_slot()?;
        if top.is_plainly_assignable_to(expected) {
            Ok(top)
        } else {
            self.finish_pop(top, expected)
        }
    }

    /// Pops an operand of arithmetic or of a store. If it is wide, too few slots count before a wrong type.
    #[inline(always)]
    pub(super) fn pop_operand(&mut self, expected: Type) -> Checked {
        require!(self.depth >= expected.slots(), VerifyRule::StackUnderflow);
        self.pop(expected).map(drop)
    }

    #[inline(never)]
    fn finish_pop(&mut self, top: Type, expected: Type) -> Checked<Type> {
        if expected.is_wide() && top == expected.second_half() {
            self.pop_slot()
        } else if is_assignable(&mut self.context, top, expected)? {
            Ok(top)
        } else {
            Err(self.bad_operand(VerifyRule::OperandType, Expected::Exactly(expected), top))
        }
    }

    /// Pops a reference, initialised or not.
    #[inline(always)]
    pub(super) fn pop_reference(&mut self) -> Checked<Type> {
        match self.pop_slot()? {
            top if top.is_reference_or_uninitialized() => Ok(top),
            top => Err(self.bad_operand(VerifyRule::OperandType, Expected::REFERENCE, top)),
        }
    }

    /// The refusal for the slot that was just popped.
    #[cold]
    pub(super) fn bad_operand(
        &self,
        rule: VerifyRule,
        expected: Expected,
        actual: Type,
    ) -> Box<Refusal> {
        self.context.names.mismatch(
            rule,
            expected,
            actual,
            Some(FrameSlot::Stack(self.depth as u16)),
        )
    }

    #[inline(always)]
    pub(super) fn shuffle(&mut self, shuffle: &Shuffle, opcode: u8) -> Checked {
        let mut taken = [Type::TOP; 4];
        let mut first = taken.len();
        for &size in shuffle.groups {
            first -= size;
            let top = self.pop_slot()?;
            if size == 1 {
                taken[first] = self.narrow(top)?;
            } else if self.is_immovable(top) {
                let rule = VerifyRule::ShuffledOperand(op::mnemonic(opcode).unwrap_or_default());
                return Err(self.bad_operand(rule, Expected::Any("a value"), top));
            } else {
                let below = self.pop_slot()?;
                (taken[first], taken[first + 1]) = (self.narrow(below)?, top);
            }
        }
        let mut pushed = shuffle.result.iter().map(|&place| taken[first + place]);
        if self.depth + pushed.len() > self.max_stack {
            return Err(Refusal::of_overflow(pushed.collect()));
        }
        pushed.try_for_each(|value| self.push_slot(value))
    }

    #[inline]
    fn is_immovable(&self, value: Type) -> bool {
        value == Type::TOP && !self.context.dialect.shuffles_top()
    }

    /// Checks that the slot just popped can be the lowest of a group.
    #[inline]
    fn narrow(&self, value: Type) -> Checked<Type> {
        if self.is_immovable(value) || value.is_second_half() {
            return Err(self.bad_operand(VerifyRule::OperandType, Expected::NARROW, value));
        }
        Ok(value)
    }

    #[inline(always)]
    pub(super) fn local(&self, index: u16) -> Type {
        self.locals
            .get(usize::from(index))
            .copied()
            .unwrap_or(Type::TOP)
    }

    /// Checks that a local variable holds a primitive type. No second half is ever without its first.
    #[inline(always)]
    pub(super) fn require_local(&self, index: u16, expected: Type) -> Checked {
        if self.local(index) == expected {
            Ok(())
        } else {
            Err(self.bad_local(index, Expected::Exactly(expected)))
        }
    }

    #[cold]
    pub(super) fn bad_local(&self, index: u16, expected: Expected) -> Box<Refusal> {
        let rule = match expected {
            Expected::Exactly(wide)
                if wide.is_wide() && usize::from(index) + 1 >= self.locals.len() =>
            {
                VerifyRule::WideLocalIndex
            }
            _ if usize::from(index) >= self.max_locals => return VerifyRule::LocalIndex.into(),
            _ => VerifyRule::LocalType,
        };
        self.context.names.mismatch(
            rule,
            expected,
            self.local(index),
            Some(FrameSlot::Local(index)),
        )
    }

    #[inline]
    pub(super) fn store(&mut self, index: u16, value: Type) -> Checked {
        let index = usize::from(index);
        let end = index + value.slots();
        require!(end <= self.max_locals, VerifyRule::LocalIndex);
        if end > self.locals.len() {
            self.context.budget.spend(end - self.locals.len())?;
            self.locals.lengthen(end);
        } else if self.locals[index] == value {
            return Ok(());
        }
        // Overwriting half of a wide value spoils the other half.
        if self.locals[index].is_second_half() {
            self.locals[index - 1] = Type::TOP;
        }
        if self.locals[end - 1].is_wide() {
            self.locals[end] = Type::TOP;
        }
        self.locals[index] = value;
        if value.is_wide() {
            self.locals[index + 1] = value.second_half();
        }
        self.handlers_are_stale = !self.handlers.is_empty();
        Ok(())
    }

    /// Gives every copy of an object its class, once its constructor has been called.
    pub(super) fn initialize(&mut self, object: Type, class: Type) -> Checked {
        self.context.budget.spend(self.locals.len() + self.depth)?;
        for slots in [&mut self.locals[..], &mut self.stack[..self.depth]] {
            slots
                .iter_mut()
                .filter(|slot| **slot == object)
                .for_each(|slot| *slot = class);
        }
        self.handlers_are_stale = !self.handlers.is_empty();
        Ok(())
    }
}
