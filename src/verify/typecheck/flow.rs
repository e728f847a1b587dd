//! Comparing the current frame with the stack map wherever control can go (JVMS 4.10.1.4).

use super::TypeChecker;
use super::assign::is_assignable;
use crate::bytecode::instruction::Instruction;
use crate::bytecode::types::Type;
use crate::fault::{FrameSlot, VerifyRule};
use crate::verify::names::Expected;
use crate::verify::refusal::{Checked, Refusal, require};
use crate::verify::switch;

impl TypeChecker<'_> {
    /// Goes on with the frame of this number, which the previous instruction must fit if it falls through.
    pub(super) fn enter_frame(&mut self, number: usize) -> Checked {
        if self.falls_through {
            self.require_fit(number, None, |_| VerifyRule::FrameMismatch)?;
        }
        let frame = &self.stack_map.frames[number];
        let (locals, stack) = (self.stack_map.locals(frame), self.stack_map.stack(frame));
        self.context.budget.spend(locals.length / 8)?;
        self.locals.clear();
        self.locals.extend(locals);
        self.depth = stack.length;
        stack.copy_to(&mut self.stack);
        self.this_uninitialized = frame.this_uninitialized;
        (self.falls_through, self.handlers_are_stale) = (true, !self.handlers.is_empty());
        Ok(())
    }

    pub(super) fn jump(&mut self, from: usize, target: i64) -> Checked {
        let Some(number) = self.stack_map.number_at(target) else {
            let distance = (target - from as i64) as i32;
            let is_too_far = distance.unsigned_abs() > u16::MAX.into()
                && self.context.dialect.bounds_jump_distance();
            require!(
                !is_too_far,
                VerifyRule::JumpTooFar {
                    offset: from as u16,
                    distance
                }
            );
            return Err(VerifyRule::NoFrameAtTarget(target as i32).into());
        };
        self.require_fit(number, None, VerifyRule::BranchFrameMismatch)
    }

    pub(super) fn switch(&mut self, switch: Instruction<'_>) -> Checked {
        require!(
            switch::has_legal_padding(switch, self.context.file.version),
            VerifyRule::SwitchPadding
        );
        self.pop(Type::INT)?;
        require!(switch::has_sorted_keys(switch), VerifyRule::SwitchOrder);
        self.jump(switch.offset, switch.target())?;
        switch
            .cases()
            .try_for_each(|(_, target)| self.jump(switch.offset, target))
    }

    /// Checks the local variables against every handler that covers the instruction at `offset`.
    pub(super) fn check_handlers(&mut self, offset: usize) -> Checked {
        self.context.budget.spend(self.handlers.len())?;
        for row in 0..self.handlers.len() {
            let handler = self.handlers[row];
            if handler.covers(offset) {
                require!(self.max_stack > 0, VerifyRule::StackOverflow);
                let target = handler.target;
                let Some(number) = self.stack_map.number_at(target.into()) else {
                    return Err(VerifyRule::NoFrameAtTarget(target.into()).into());
                };
                self.require_fit(
                    number,
                    Some(handler.caught),
                    VerifyRule::HandlerFrameMismatch,
                )?;
            }
        }
        self.handlers_are_stale = false;
        Ok(())
    }

    /// Checks that the current frame, with any `thrown` in place of its stack, is assignable to that of this number.
    #[inline(always)]
    fn require_fit(
        &mut self,
        number: usize,
        thrown: Option<Type>,
        rule: fn(u16) -> VerifyRule,
    ) -> Checked {
        let frame = &self.stack_map.frames[number];
        let (target_locals, target_stack) =
            (self.stack_map.locals(frame), self.stack_map.stack(frame));
        self.context
            .budget
            .spend(8 + target_locals.length + target_stack.length)?;
        let stack_fits = match thrown {
            Some(thrown) => {
                matches!(*target_stack.types(), [caught] if thrown.is_plainly_assignable_to(caught))
            }
            None => {
                self.depth == target_stack.length
                    && (self.depth == 0 || target_stack.plainly_takes(&self.stack))
            }
        };
        if stack_fits
            && self.locals.len() >= target_locals.length
            && !self.this_uninitialized
            && target_locals.plainly_takes(self.locals.whole().rest)
        {
            return Ok(());
        }
        self.compare_frames(number, thrown, rule)
    }

    /// What is left of [`TypeChecker::require_fit`] when the answer is no, or takes a look at classes.
    #[inline(never)]
    fn compare_frames(
        &mut self,
        number: usize,
        thrown: Option<Type>,
        rule: fn(u16) -> VerifyRule,
    ) -> Checked {
        let frame = &self.stack_map.frames[number];
        let stack = if thrown.is_some() {
            thrown.as_slice()
        } else {
            &self.stack[..self.depth]
        };
        let (target_locals, target_stack) = (
            self.stack_map.locals(frame).types(),
            self.stack_map.stack(frame).types(),
        );
        let context = &mut self.context;
        let mut refusal: Box<Refusal> = 'misfit: {
            if stack.len() != target_stack.len() {
                break 'misfit rule(frame.offset).into();
            }
            let parts = [
                (
                    &self.locals[..],
                    target_locals,
                    FrameSlot::Local as fn(u16) -> FrameSlot,
                ),
                (stack, target_stack, FrameSlot::Stack),
            ];
            for (values, targets, slot) in parts {
                for (index, &target) in targets.iter().enumerate() {
                    let value = values.get(index).copied().unwrap_or(Type::TOP);
                    if !is_assignable(context, value, target)? {
                        let slot = Some(slot(index as u16));
                        break 'misfit context.names.mismatch(
                            rule(frame.offset),
                            Expected::Exactly(target),
                            value,
                            slot,
                        );
                    }
                }
            }
            if frame.this_uninitialized || !self.this_uninitialized {
                return Ok(());
            }
            rule(frame.offset).into()
        };
        refusal.thrown = thrown;
        refusal.frame = Some(context.names.describe_frame(
            0,
            &self.locals,
            stack,
            self.this_uninitialized,
        ));
        refusal.target_frame = Some(context.names.describe_frame(
            frame.offset.into(),
            target_locals,
            target_stack,
            frame.this_uninitialized,
        ));
        Err(refusal)
    }
}
