//! Handing an instruction's frame on to its successors, and merging it with what they already have.

use smallvec::SmallVec;

use super::Inferrer;
use super::assign::{is_assignable, merge};
use super::frames::{Frame, Run, Stack};
use crate::bytecode::effect::Effect;
use crate::bytecode::instruction::Instruction;
use crate::bytecode::types::Type;
use crate::fault::{FrameSlot, VerifyRule};
use crate::verify::names::Expected;
use crate::verify::refusal::{Checked, require};

impl Inferrer<'_> {
    #[inline]
    pub(super) fn propagate(
        &mut self,
        effect: &Effect,
        number: usize,
        instruction: Instruction<'_>,
    ) -> Checked {
        if !self.handlers.is_empty() {
            self.propagate_to_handlers(effect, number)?;
        }
        let frame = self.frame;
        match effect {
            Effect::Return(_) | Effect::Throw => Ok(()),
            Effect::Goto => self.jump(instruction.target(), frame),
            Effect::IfInts(_) | Effect::IfNull | Effect::IfSame => {
                self.flow_into(number + 1, frame)?;
                self.jump(instruction.target(), frame)
            }
            Effect::Switch => {
                let cases: Vec<_> = instruction.cases().collect();
                self.context.budget.spend(cases.len())?;
                cases
                    .iter()
                    .rev()
                    .try_for_each(|&(_, target)| self.jump(target, frame))?;
                self.jump(instruction.target(), frame)
            }
            Effect::Jsr => {
                // The subroutine's `ret` hands back some of this frame, so it must be done again.
                if let Some(ret) = self.nodes[number].returns_by {
                    self.revisit(ret.into());
                }
                let frame = self.without_new_objects(frame)?;
                self.jump(instruction.target(), frame)
            }
            Effect::Ret => self.leave_subroutine(number, instruction.local()),
            _ => self.flow_into(number + 1, frame),
        }
    }

    /// A handler sees the local variables from before the instruction, and also those after a constructor.
    fn propagate_to_handlers(&mut self, effect: &Effect, number: usize) -> Checked {
        let constructed = match effect {
            Effect::Invoke => self.popped.last().copied(),
            _ => None,
        };
        for position in 0..self.handlers.len() {
            let handler = self.handlers[position];
            if !(handler.start..handler.end).contains(&number) {
                continue;
            }
            let mut before = Frame {
                stack: handler.stack,
                ..self.nodes[number].frame.unwrap_or_default()
            };
            before.super_call_failed |= constructed == Some(Type::UNINITIALIZED_THIS);
            if matches!(effect, Effect::Jsr | Effect::Ret) {
                before = self.without_new_objects(before)?;
            }
            self.flow_into(handler.target, before)?;
            if constructed.is_some() {
                let super_call_failed = before.super_call_failed;
                self.flow_into(
                    handler.target,
                    Frame {
                        stack: handler.stack,
                        super_call_failed,
                        ..self.frame
                    },
                )?;
            }
        }
        Ok(())
    }

    fn jump(&mut self, target: i64, frame: Frame) -> Checked {
        self.flow_into(self.node(target).unwrap_or(usize::MAX), frame)
    }

    #[inline]
    pub(super) fn flow_into(&mut self, number: usize, arriving: Frame) -> Checked {
        require!(number < self.nodes.len(), VerifyRule::OldFallsOffEnd);
        match self.nodes[number].frame {
            None => self.update(number, arriving),
            Some(known) => self.merge_into(number, arriving, known)?,
        }
        Ok(())
    }

    fn merge_into(&mut self, number: usize, arriving: Frame, known: Frame) -> Checked {
        self.context.budget.spend(4)?;
        let stack = self
            .merge_stacks(arriving.stack, known.stack)
            .map_err(|mut refusal| {
                let (names, offset) = (&self.context.names, self.nodes[number].instruction.offset);
                refusal.frame = Some(self.frames.describe(names, 0, arriving));
                refusal.target_frame = Some(self.frames.describe(names, offset, known));
                refusal
            })?;
        let merged = Frame {
            stack,
            locals: self.merge_locals(arriving.locals, known.locals)?,
            calls: self.merge_calls(arriving.calls, known.calls)?,
            this_uninitialized: arriving.this_uninitialized | known.this_uninitialized,
            super_call_failed: arriving.super_call_failed | known.super_call_failed,
        };
        if merged != known {
            self.update(number, merged);
        }
        Ok(())
    }

    /// Gives `known` itself if all of `arriving` is assignable to it. Otherwise every slot is merged.
    fn merge_stacks(&mut self, arriving: Stack, known: Stack) -> Checked<Stack> {
        require!(
            arriving.depth == known.depth,
            VerifyRule::OldStackHeight {
                arriving: arriving.depth,
                known: known.depth
            }
        );
        if arriving == known {
            return Ok(known);
        }
        self.context.budget.spend(2 * known.depth as usize)?;
        let names = &mut self.context.names;
        let pairs = || self.frames.slots(arriving).zip(self.frames.slots(known));
        'assignable: {
            for (value, target) in pairs() {
                if !is_assignable(names, value, target)? {
                    break 'assignable;
                }
            }
            return Ok(known);
        }
        let mut slots = SmallVec::<_, 8>::new();
        for (value, target) in pairs() {
            let merged = merge(names, target, value)?;
            if merged == Type::TOP {
                let slot = Some(FrameSlot::Stack(
                    (known.depth as usize - 1 - slots.len()) as u16,
                ));
                return Err(names.mismatch(
                    VerifyRule::OldStackMerge,
                    Expected::Exactly(target),
                    value,
                    slot,
                ));
            }
            slots.push(merged);
        }
        let mut merged = known;
        self.frames
            .replace_top(&mut merged, &slots, &mut self.context.budget)?;
        Ok(merged)
    }

    /// Keeps the variables that both have. From the first that is not assignable on, every one is merged.
    fn merge_locals(&mut self, arriving: Run, known: Run) -> Checked<Run> {
        let mut merged = Run {
            start: known.start,
            length: known.length.min(arriving.length),
        };
        if arriving.start == known.start {
            return Ok(merged);
        }
        let length = merged.length as usize;
        self.context.budget.spend(length)?;
        let (names, store) = (&mut self.context.names, &self.frames.locals);
        let mut first_changed = 0;
        for (&value, &target) in store[arriving.range()].iter().zip(&store[merged.range()]) {
            if !is_assignable(names, value, target)? {
                break;
            }
            first_changed += 1;
        }
        if first_changed == length {
            return Ok(merged);
        }
        self.frames
            .copy_locals(&mut merged, 0, &mut self.context.budget)?;
        let (store, copy) = self.frames.locals.split_at_mut(merged.start as usize);
        for (slot, &value) in copy
            .iter_mut()
            .zip(&store[arriving.range()])
            .skip(first_changed)
        {
            *slot = merge(names, value, *slot)?;
        }
        merged.length = copy
            .iter()
            .rposition(|&slot| slot != Type::TOP)
            .map_or(0, |last| last as u32 + 1);
        Ok(merged)
    }
}
