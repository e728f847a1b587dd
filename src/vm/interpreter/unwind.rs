//! Finding the handler for an exception (JVMS 2.10).

use super::stack::{Frame, Stack};
use crate::vm::code::Op;
use crate::vm::{Exception, Throws, Vm, Word};

impl Frame {
    /// Readies the top frame for a collection. A callee may have left numbers where references were.
    fn clear_operands(self) {
        let Some(code) = self.method.code.get() else {
            return;
        };
        // SAFETY: these are the frame's own registers.
        let registers = unsafe { std::slice::from_raw_parts_mut(self.registers, code.registers) };
        registers[code.stack_base..].fill(Word::NULL);
    }
}

impl Vm {
    /// Pops frames down to one that handles `thrown`, and readies it to run the handler. It gives up after `entry`.
    ///
    /// # Safety
    /// `entry` is one of the stack's frames, and the stack's top is up to date.
    #[cold]
    pub(super) unsafe fn unwind(
        &self,
        stack: &Stack,
        entry: *mut Frame,
        mut thrown: Exception,
    ) -> Throws<*mut Frame> {
        self.observer
            .iter()
            .for_each(|observer| observer.thrown(self, thrown));
        loop {
            let top = stack.top.get();
            // SAFETY: the caller vouches for the frames from `entry` up.
            let frame = unsafe { top.read() };
            if let Some(handler) = self.scoped(|| self.find_handler(frame, &mut thrown)) {
                // SAFETY: as above.
                unsafe { (*top).pc = handler };
                return Ok(top);
            }
            if !self.leave_monitors(stack, frame) {
                frame.clear_operands();
                thrown = self.scoped(|| self.unbalanced_monitors());
            }
            if top == entry {
                return Err(thrown);
            }
            stack.top.set(top.wrapping_sub(1));
        }
    }

    /// Leaves the exception alone on the frame's operand stack if there is a handler. A failure to resolve a
    /// catch type replaces the exception, as if the handler had thrown it.
    fn find_handler(&self, frame: Frame, thrown: &mut Exception) -> Option<*const Op> {
        let method = frame.method;
        let (code, definition) = (method.code.get()?, method.definition().code.as_ref()?);
        let mut offset = code.offset_of(frame.op_index()?);
        if definition.handlers.length == 0 {
            return None;
        }
        frame.clear_operands();
        let handlers = || method.klass.file.handlers(definition);
        // Handlers can cover each other, so the number of failures is bounded.
        'search: for _ in 0..=handlers().len() {
            self.keep(thrown.0);
            for handler in
                handlers().filter(move |handler| (handler.start..handler.end).contains(&offset))
            {
                let caught = match handler.catch_type {
                    0 => Ok(true),
                    index => self
                        .class_at(method.klass, index)
                        .map(|class| self.is_subtype(thrown.0.klass(), class)),
                };
                match caught {
                    Ok(true) => {
                        // SAFETY: the operand stack of a method with a handler has at least one register.
                        unsafe { frame.registers.add(code.stack_base).write(thrown.0.into()) };
                        return code.block_at(handler.target);
                    }
                    Ok(false) => {}
                    Err(failure) => {
                        self.observer
                            .iter()
                            .for_each(|observer| observer.thrown(self, failure));
                        (*thrown, offset) = (failure, handler.target);
                        continue 'search;
                    }
                }
            }
            break;
        }
        None
    }
}
