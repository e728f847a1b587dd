//! Verification by type checking (JVMS 4.10.1): one pass over the code, against the frames of `StackMapTable`.

mod assign;
mod constructor;
mod details;
mod flow;
mod frame;
mod instructions;
mod layout;
mod listing;
mod members;
mod stack_map;

use layout::Layout;
use stack_map::StackMap;

use super::MethodVerifier;
use super::context::Context;
use super::refusal::{Checked, Refusal, require};
use super::slots::{BLOCK, Slots};
use crate::bytecode::effect::{EFFECTS, Effect};
use crate::bytecode::op;
use crate::bytecode::types::Type;
use crate::classfile::{Code, Member};
use crate::fault::{Verifier, VerifyRule};

pub struct TypeChecker<'a> {
    context: Context<'a>,
    layout: Layout<'a>,
    stack_map: StackMap,
    handlers: Vec<Handler>,
    max_stack: usize,
    max_locals: usize,
    result: Type,
    is_constructor: bool,

    /// As many as have been declared or stored to; the rest are `Top`.
    locals: Slots,
    /// The stack is the first `depth` of these, with a block to spare. Popping leaves the others for a fault to show.
    stack: Vec<Type>,
    depth: usize,
    /// After a refusal, the depth that its instruction found.
    depth_before: usize,
    this_uninitialized: bool,
    /// Whether the previous instruction can continue with the next.
    falls_through: bool,
    /// Whether the local variables, or the handlers in force, have changed since they were last compared. It is
    /// never so in a method without handlers.
    handlers_are_stale: bool,
}

#[derive(Clone, Copy)]
struct Handler {
    start: u16,
    end: u16,
    target: u16,
    caught: Type,
}

impl Handler {
    fn covers(self, offset: usize) -> bool {
        (usize::from(self.start)..usize::from(self.end)).contains(&offset)
    }
}

impl<'a> MethodVerifier<'a> for TypeChecker<'a> {
    const KIND: Verifier = Verifier::TypeChecking;

    fn new(context: Context<'a>) -> Checked<Self> {
        Ok(Self {
            layout: Layout::new(context.dialect),
            stack_map: StackMap::new(),
            context,
            handlers: Vec::new(),
            max_stack: 0,
            max_locals: 0,
            result: Type::VOID,
            is_constructor: false,
            locals: Slots::new(),
            stack: Vec::new(),
            depth: 0,
            depth_before: 0,
            this_uninitialized: false,
            falls_through: true,
            handlers_are_stale: false,
        })
    }

    fn context(&mut self) -> &mut Context<'a> {
        &mut self.context
    }

    fn verify(&mut self, method: &Member, code: &Code) -> Checked {
        self.check_method(method, code).map_err(|mut refusal| {
            refusal.details = self.details(&refusal, method, code);
            self.stack_map.misplaced = None;
            refusal
        })
    }
}

impl TypeChecker<'_> {
    fn check_method(&mut self, method: &Member, code: &Code) -> Checked {
        let file = self.context.file;
        (self.max_stack, self.max_locals) = (code.max_stack.into(), code.max_locals.into());
        if self.stack.len() < self.max_stack + BLOCK {
            self.stack.resize(self.max_stack + BLOCK, Type::TOP);
        }
        require!(self.is_legal(method.descriptor), VerifyRule::OwnDescriptor);
        let (receiver, signature) = (
            self.context.receiver(method),
            self.context.signature(method.descriptor)?,
        );
        self.locals.clear();
        receiver
            .into_iter()
            .for_each(|receiver| self.locals.push(receiver));
        self.locals.extend(self.context.parameter_slots(signature));
        self.result = signature.result;
        self.this_uninitialized = receiver == Some(Type::UNINITIALIZED_THIS);
        self.is_constructor = self.this_uninitialized;
        (self.depth, self.falls_through, self.handlers_are_stale) = (0, true, false);

        self.layout
            .mark_instructions(file.slice(code.instructions))?;
        self.read_handlers(code)?;
        self.layout.check_local_variable_ranges(file, code)?;
        self.stack_map
            .read(&mut self.context, &mut self.layout, code, &self.locals)?;
        self.check_instructions()
    }

    fn read_handlers(&mut self, code: &Code) -> Checked {
        self.handlers.clear();
        for row in self.context.file.handlers(code) {
            require!(
                self.layout.is_instruction(row.start.into()),
                VerifyRule::HandlerStart(row.start)
            );
            require!(
                self.layout.is_boundary(row.end.into()),
                VerifyRule::HandlerEnd(row.end)
            );
            require!(
                self.layout.is_instruction(row.target.into()),
                VerifyRule::HandlerTarget(row.target)
            );
            let caught = if row.catch_type == 0 {
                Type::THROWABLE
            } else {
                self.context.class(row.catch_type)?
            };
            if caught == Type::THROWABLE
                && row.catch_type != 0
                && self.context.dialect.preloads_caught_throwable()
            {
                self.context
                    .names
                    .class(caught)
                    .map_err(|refusal| refusal.at(row.target.into()))?;
            }
            self.require_assignable(caught, Type::THROWABLE, &VerifyRule::CatchType(row.target))
                .map_err(|refusal| refusal.at(row.target.into()))?;
            self.layout.mark(row.start.into(), layout::HANDLER_STARTS);
            self.handlers.push(Handler {
                start: row.start,
                end: row.end,
                target: row.target,
                caught,
            });
        }
        Ok(())
    }

    fn check_instructions(&mut self) -> Checked {
        let code = self.layout.code;
        let (mut offset, mut last, mut next_frame) = (0, 0, 0);
        while let Some(&first) = code.get(offset) {
            let marks = self.layout.marks(offset);
            if marks != layout::STARTS_INSTRUCTION || !self.falls_through {
                if marks & layout::HAS_FRAME != 0 {
                    self.enter_frame(next_frame)
                        .map_err(|refusal| self.locate(refusal, offset, self.depth))?;
                    next_frame += 1;
                } else if !self.falls_through {
                    return Err(Box::<Refusal>::from(VerifyRule::NoFrameAfterJump).at(offset));
                }
                self.handlers_are_stale |= marks & layout::HANDLER_STARTS != 0;
            }
            let depth = self.depth;
            last = offset;
            offset = self
                .check_instruction(first, offset)
                .map_err(|refusal| self.locate(refusal, offset, depth))?;
        }
        if self.falls_through {
            Err(self.locate(VerifyRule::FallsOffEnd.into(), last, self.depth))
        } else {
            Ok(())
        }
    }

    /// Checks the instruction at `offset`, whose first byte is given, and gives the offset of the next.
    #[inline(always)]
    fn check_instruction(&mut self, first: u8, offset: usize) -> Checked<usize> {
        /// Has the compiler make a copy of the rules for each of these, without the branches on the opcode.
        macro_rules! specialised_for {
            ($($opcode:ident)*) => {
                match first {
                    // One branch for the four is guessed right more often than one each.
                    op::ALOAD_0..=op::ALOAD_3 if !self.handlers_are_stale => {
                        self.load_reference((first - op::ALOAD_0).into()).map(|()| offset + 1)
                    }
                    $(op::$opcode => self.check_opcode::<{ op::$opcode }>(offset),)*
                    other => self.check_starting_with(other, offset),
                }
            };
        }
        specialised_for!(
            ALOAD ASTORE ILOAD DUP POP LDC LDC_W ACONST_NULL ICONST_0 ICONST_1 BIPUSH
            INVOKEVIRTUAL INVOKESPECIAL INVOKESTATIC INVOKEINTERFACE GETFIELD PUTFIELD GETSTATIC
            NEW CHECKCAST AASTORE IFEQ IFNE GOTO ARETURN IRETURN RETURN
        )
    }

    #[inline]
    fn check_opcode<const OPCODE: u8>(&mut self, offset: usize) -> Checked<usize> {
        self.check_starting_with(OPCODE, offset)
    }

    /// An instruction's handlers see the local variables from before a store, and from after any other instruction.
    #[inline(always)]
    fn check_starting_with(&mut self, first: u8, offset: usize) -> Checked<usize> {
        let instruction = self.layout.instruction_starting_with(first, offset);
        let effect = &EFFECTS[usize::from(instruction.opcode)];
        let is_store = || matches!(effect, Effect::Store(_) | Effect::StoreReference);
        if self.handlers_are_stale && is_store() {
            self.check_handlers(offset)?;
        }
        self.apply(effect, instruction)?;
        if self.handlers_are_stale && !is_store() {
            self.check_handlers(offset)?;
        }
        Ok(instruction.end())
    }

    /// Adds to a refusal its instruction, and the frame that this found with `depth` slots on the stack.
    #[cold]
    fn locate(&mut self, mut refusal: Box<Refusal>, offset: usize, depth: usize) -> Box<Refusal> {
        self.depth_before = depth;
        let stack = &self.stack[..depth];
        let frame = refusal.frame.get_or_insert_with(|| {
            self.context
                .names
                .describe_frame(offset, &self.locals, stack, self.this_uninitialized)
        });
        frame.offset = offset as u16;
        refusal.at(offset)
    }
}
