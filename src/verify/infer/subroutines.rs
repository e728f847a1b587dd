//! Subroutines (JVMS 4.10.2.5). A frame knows which ones it is in, and which local variables each has used.

use super::Inferrer;
use super::frames::{Frame, Run};
use crate::bytecode::effect::{EFFECTS, Effect};
use crate::bytecode::types::Type;
use crate::fault::VerifyRule;
use crate::verify::refusal::{Checked, require};

/// Where the bit of a local variable is in a call.
fn bit_of(local: usize) -> (usize, u32) {
    (1 + local / 32, 1 << (local % 32))
}

impl Inferrer<'_> {
    /// Where `subroutine` is among `calls`, in words from their start.
    fn find_call(&self, calls: Run, subroutine: u32) -> Option<usize> {
        let size = self.frames.call_size;
        Some(
            size * self.frames.calls[calls.range()]
                .iter()
                .step_by(size)
                .position(|&entered| entered == subroutine)?,
        )
    }

    fn copy_calls(&mut self, calls: Run, added: usize) -> Checked<Run> {
        self.context.budget.keep(calls.length as usize + added)?;
        let store = &mut self.frames.calls;
        let start = store.len();
        store.extend_from_within(calls.range());
        store.resize(store.len() + added, 0);
        Ok(Run::tail(store, start))
    }

    pub(super) fn enter_subroutine(&mut self, subroutine: u16) -> Checked {
        let outer = self.frame.calls;
        require!(
            self.find_call(outer, subroutine.into()).is_none(),
            VerifyRule::OldRecursiveSubroutine
        );
        self.frame.calls = self.copy_calls(outer, self.frames.call_size)?;
        self.frames.calls[(self.frame.calls.start + outer.length) as usize] = subroutine.into();
        Ok(())
    }

    /// Notes in every subroutine that is in progress that these local variables are its own.
    #[inline]
    pub(super) fn note_use(&mut self, first: usize, count: usize) -> Checked {
        if self.frame.calls.length == 0 {
            Ok(())
        } else {
            (first..first + count).try_for_each(|local| self.note_in_calls(local))
        }
    }

    fn note_in_calls(&mut self, local: usize) -> Checked {
        let ((word, bit), size) = (bit_of(local), self.frames.call_size);
        self.context
            .budget
            .spend(self.frame.calls.length as usize / size)?;
        if self.frames.calls[self.frame.calls.range()]
            .chunks(size)
            .any(|call| call[word] & bit == 0)
        {
            self.frame.calls = self.copy_calls(self.frame.calls, 0)?;
            self.frames.calls[self.frame.calls.range()]
                .chunks_mut(size)
                .for_each(|call| call[word] |= bit);
        }
        Ok(())
    }

    /// Keeps the calls that both have in the same order, each with the variables that it has used in either.
    #[inline]
    pub(super) fn merge_calls(&mut self, mut arriving: Run, known: Run) -> Checked<Run> {
        if known.length == 0 || arriving == known {
            return Ok(known);
        }
        let (size, start) = (self.frames.call_size, self.frames.calls.len());
        for call in known.range().step_by(size) {
            let found = self.find_call(arriving, self.frames.calls[call]);
            self.context
                .budget
                .spend(size + found.unwrap_or(arriving.length as usize) / size)?;
            let Some(found) = found else { continue };
            let (store, other) = (&mut self.frames.calls, arriving.start as usize + found);
            for word in 0..size {
                store.push(store[call + word] | store[other + word]);
            }
            let passed = (found + size) as u32;
            arriving = Run {
                start: arriving.start + passed,
                length: arriving.length - passed,
            };
        }
        let store = &mut self.frames.calls;
        if store[start..] == store[known.range()] {
            store.truncate(start);
            return Ok(known);
        }
        self.context.budget.keep(store.len() - start)?;
        Ok(Run::tail(store, start))
    }

    /// An object from `new` cannot pass into or out of a subroutine until it is constructed.
    pub(super) fn without_new_objects(&mut self, mut frame: Frame) -> Checked<Frame> {
        let budget = &mut self.context.budget;
        budget.spend(frame.locals.length as usize)?;
        if self.frames.locals[frame.locals.range()]
            .iter()
            .any(|slot| slot.is_new_object())
        {
            let locals = self.frames.copy_locals(&mut frame.locals, 0, budget)?;
            locals
                .iter_mut()
                .filter(|slot| slot.is_new_object())
                .for_each(|slot| *slot = Type::TOP);
        }
        self.frames
            .replace_on_stack(&mut frame.stack, Type::is_new_object, Type::TOP, budget)?;
        Ok(frame)
    }

    /// Returns, by the `ret` with this number, to after every `jsr` to the subroutine whose address is in `local`.
    pub(super) fn leave_subroutine(&mut self, ret: usize, local: u16) -> Checked {
        let subroutine = self
            .frames
            .local(self.frame.locals, local.into())
            .unwrap_or_default()
            .offset();
        let leaving = self.without_new_objects(self.frame)?;
        self.context.budget.spend(self.nodes.len())?;
        for jsr in (0..self.nodes.len()).rev() {
            let instruction = self.nodes[jsr].instruction;
            if !matches!(EFFECTS[usize::from(instruction.opcode)], Effect::Jsr)
                || instruction.target() != i64::from(subroutine)
            {
                continue;
            }
            require!(jsr + 1 < self.nodes.len(), VerifyRule::OldFallsOffEnd);
            require!(
                usize::from(*self.nodes[jsr].returns_by.get_or_insert(ret as u16)) == ret,
                VerifyRule::OldSecondRet
            );
            if let Some(calling) = self.nodes[jsr].frame {
                let returned = self.returned_frame(calling, leaving, subroutine)?;
                self.flow_into(jsr + 1, returned)?;
            }
        }
        Ok(())
    }

    /// The frame after a call: the variables that the subroutine used are as it left them, and the rest as they were.
    fn returned_frame(
        &mut self,
        calling: Frame,
        leaving: Frame,
        subroutine: u16,
    ) -> Checked<Frame> {
        let outer = self
            .find_call(leaving.calls, subroutine.into())
            .ok_or(VerifyRule::OldRetOutsideSubroutine)?;
        let mut locals = calling.locals;
        self.frames.copy_locals(
            &mut locals,
            leaving.locals.length as usize,
            &mut self.context.budget,
        )?;
        for local in 0..locals.length as usize {
            let (word, bit) = bit_of(local);
            if self.frames.calls[leaving.calls.start as usize + outer + word] & bit != 0 {
                self.frames.locals[locals.start as usize + local] = self
                    .frames
                    .local(leaving.locals, local)
                    .unwrap_or(Type::TOP);
            }
        }
        Ok(Frame {
            locals,
            calls: Run {
                start: leaving.calls.start,
                length: outer as u32,
            },
            ..leaving
        })
    }
}
