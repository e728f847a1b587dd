//! The static constraints (JVMS 4.9.1), which hold even of instructions that are never reached.

use super::frames::Stack;
use super::{Handler, Inferrer, Node};
use crate::bytecode::effect::{EFFECTS, Effect, primitive_array_element};
use crate::bytecode::instruction::Instruction;
use crate::bytecode::op;
use crate::bytecode::types::Type;
use crate::classfile::Code;
use crate::fault::VerifyRule;
use crate::names::descriptor;
use crate::verify::context::Reference;
use crate::verify::loaded::Search;
use crate::verify::refusal::{Checked, Refusal, require};
use crate::verify::{STACK_MAP_VERSION, switch};

/// In [`Inferrer::node_at`], an offset inside an instruction.
const NO_NODE: u16 = u16::MAX;

impl<'a> Inferrer<'a> {
    pub(super) fn find_instructions(&mut self, code: &'a [u8]) -> Checked {
        self.nodes.clear();
        self.node_at.clear();
        self.node_at.resize(code.len(), NO_NODE);
        let mut offset = 0;
        while offset < code.len() {
            let instruction =
                Instruction::at(code, offset).ok_or_else(|| unreadable(code, offset))?;
            self.node_at[offset] = self.nodes.len() as u16;
            self.nodes.push(Node {
                instruction,
                frame: None,
                is_protected: false,
                returns_by: None,
            });
            offset = instruction.end();
        }
        Ok(())
    }

    /// The number of the instruction at `offset`.
    #[inline]
    pub(super) fn node(&self, offset: i64) -> Option<usize> {
        self.node_at
            .get(offset as usize)
            .filter(|&&number| number != NO_NODE)
            .map(|&number| number.into())
    }

    /// Checks the operands of an instruction, and tells whether they name a protected member of another package.
    #[inline]
    pub(super) fn check_operands(
        &mut self,
        instruction: Instruction<'_>,
        max_locals: u16,
    ) -> Checked<bool> {
        let is_local = |slots| usize::from(instruction.local()) + slots <= max_locals.into();
        match EFFECTS[usize::from(instruction.opcode)] {
            Effect::Load(value) | Effect::Store(value) => {
                require!(is_local(value.slots()), VerifyRule::OldLocalIndex)
            }
            Effect::LoadReference | Effect::StoreReference | Effect::Increment | Effect::Ret => {
                require!(is_local(1), VerifyRule::OldLocalIndex);
            }
            Effect::IfInts(_) | Effect::IfNull | Effect::IfSame | Effect::Goto | Effect::Jsr => {
                require!(
                    self.node(instruction.target()).is_some(),
                    VerifyRule::OldBranchTarget
                );
            }
            Effect::Switch => {
                require!(
                    switch::has_legal_padding(instruction, self.context.file.version),
                    VerifyRule::OldSwitchPadding
                );
                require!(
                    switch::has_sorted_keys(instruction),
                    VerifyRule::OldSwitchOrder
                );
                require!(
                    self.node(instruction.target()).is_some(),
                    VerifyRule::OldSwitchDefault
                );
                require!(
                    instruction
                        .cases()
                        .all(|(_, target)| self.node(target).is_some()),
                    VerifyRule::OldSwitchTarget
                );
            }
            Effect::Constant => _ = self.constant(instruction)?,
            Effect::GetStatic | Effect::PutStatic => _ = self.member(instruction)?,
            Effect::GetField | Effect::PutField => {
                let field = self.member(instruction)?;
                let holder = self.context.class(field.class)?;
                return self.context.is_protected(holder, field, Search::Field);
            }
            Effect::Invoke => return self.check_call_operands(instruction),
            Effect::New => require!(
                self.class_operand(instruction)?.is_class(),
                VerifyRule::OldNewOfArray
            ),
            Effect::NewPrimitiveArray | Effect::NewReferenceArray | Effect::NewMultiArray => {
                _ = self.new_array(instruction)?;
            }
            Effect::CheckCast | Effect::InstanceOf => _ = self.class_operand(instruction)?,
            _ => {}
        }
        Ok(false)
    }

    fn check_call_operands(&mut self, call: Instruction<'_>) -> Checked<bool> {
        require!(call.opcode != op::INVOKEDYNAMIC, VerifyRule::OldDynamicCall);
        let method = self.member(call)?;
        let holder = self.context.class(method.class)?;
        match self.context.file.utf8(method.name) {
            b"<init>" => {
                require!(
                    call.opcode == op::INVOKESPECIAL,
                    VerifyRule::OldConstructorOpcode
                );
                let is_old = self.context.file.version.major < STACK_MAP_VERSION;
                if is_old
                    && self
                        .context
                        .dialect
                        .spares_old_classes_protected_constructors()
                {
                    return Ok(false);
                }
            }
            [b'<', ..] => return Err(VerifyRule::OldInternalMethodCall.into()),
            _ if call.opcode == op::INVOKESPECIAL && holder != self.context.this => {
                require!(
                    self.context.as_superclass(holder)?.is_some(),
                    VerifyRule::OldSpecialCallUnrelated
                );
            }
            _ => {}
        }
        match call.opcode {
            op::INVOKESTATIC => Ok(false),
            op::INVOKEINTERFACE => {
                let slots: usize =
                    descriptor::parameters(self.context.file.utf8(method.descriptor))
                        .map(descriptor::slots)
                        .sum();
                require!(
                    usize::from(call.byte(3)) == slots + 1,
                    VerifyRule::OldInterfaceCallCount
                );
                require!(call.byte(4) == 0, VerifyRule::OldInterfaceCallPadding);
                Ok(false)
            }
            _ => self.context.is_protected(holder, method, Search::Method),
        }
    }

    pub(super) fn constant(&mut self, instruction: Instruction<'_>) -> Checked<Type> {
        let index = instruction.pool_index();
        self.context
            .constant(instruction.opcode, index)?
            .ok_or_else(|| self.bad_pool_operand(index))
    }

    #[inline]
    pub(super) fn member(&self, instruction: Instruction<'_>) -> Checked<Reference> {
        let index = instruction.short(1);
        self.context
            .reference(instruction.opcode, index)
            .ok_or_else(|| self.bad_pool_operand(index))
    }

    pub(super) fn class_operand(&mut self, instruction: Instruction<'_>) -> Checked<Type> {
        let index = instruction.short(1);
        if self.context.is_class_index(index) {
            self.context.class(index)
        } else {
            Err(self.bad_pool_operand(index))
        }
    }

    /// The array that an instruction makes, and how many lengths it takes.
    pub(super) fn new_array(&mut self, instruction: Instruction<'_>) -> Checked<(Type, u8)> {
        if instruction.opcode == op::NEWARRAY {
            let element =
                primitive_array_element(instruction.byte(1)).ok_or(VerifyRule::OldNewarrayType)?;
            return Ok((self.context.element(element).array(1), 1));
        }
        let class = self.class_operand(instruction)?;
        if instruction.opcode == op::ANEWARRAY {
            require!(class.dimensions() < 255, VerifyRule::OldArrayDimensions);
            return Ok((class.array(1), 1));
        }
        let count = instruction.byte(3);
        require!(
            (1..=class.dimensions()).contains(&count.into()),
            VerifyRule::OldMultianewarrayDimensions
        );
        Ok((class, count))
    }

    #[cold]
    fn bad_pool_operand(&self, index: u16) -> Box<Refusal> {
        if self.context.is_pool_index(index) {
            VerifyRule::OldPoolKind.into()
        } else {
            VerifyRule::OldPoolIndex.into()
        }
    }

    /// The JVM takes them from the last to the first, here and when it merges into them.
    pub(super) fn read_handlers(&mut self, code: &Code) -> Checked {
        self.handlers.clear();
        let rows: Vec<_> = self.context.file.handlers(code).collect();
        for row in rows.into_iter().rev() {
            require!(self.max_stack > 0, VerifyRule::OldStackOverflow);
            let end = if usize::from(row.end) == self.node_at.len() {
                Some(self.nodes.len())
            } else {
                self.node(row.end.into())
            };
            let (start, end) = self
                .node(row.start.into())
                .zip(end)
                .ok_or(VerifyRule::OldHandlerRange)?;
            let target = self
                .node(row.target.into())
                .filter(|&target| target > 0)
                .ok_or(VerifyRule::OldHandlerTarget)?;
            // The JVM takes even the name of an array for that of a class here, and loads it.
            let caught = match self.context.pool.class_name(row.catch_type) {
                Some(name) => self.context.names.intern(name)?,
                None => Type::THROWABLE,
            };
            self.require_assignable(caught, Type::THROWABLE, VerifyRule::OldCatchType)
                .map_err(|refusal| refusal.at(row.target.into()))?;
            let mut stack = Stack::default();
            self.frames.push(&mut stack, caught);
            self.handlers.push(Handler {
                start,
                end,
                target,
                stack,
            });
        }
        Ok(())
    }
}

/// Why there is no whole instruction at `offset`.
#[cold]
fn unreadable(code: &[u8], offset: usize) -> Box<Refusal> {
    // The JVM reads a word of which only the first bytes are in the code. Its others are whatever lies beyond.
    let padded = [code, &[0; 3]].concat();
    let word = |word| switch::word(&padded, offset, word);
    let is_count = |count: Option<i32>| count.is_some_and(|count| u16::try_from(count).is_ok());
    let has_length = match code[offset] {
        op::TABLESWITCH => is_count(
            word(2)
                .zip(word(1))
                .and_then(|(high, low)| high.checked_sub(low)),
        ),
        op::LOOKUPSWITCH => is_count(word(1)),
        op::WIDE => matches!(
            code.get(offset + 1)
                .and_then(|&opcode| op::operands(opcode)),
            Some(op::Operands::Local | op::Operands::Increment)
        ),
        opcode => op::operands(opcode).is_some(),
    };
    let rule = if has_length {
        VerifyRule::OldTruncatedInstruction
    } else {
        VerifyRule::OldMalformedInstruction
    };
    let length_end = match code[offset] {
        op::TABLESWITCH => switch::word_offset(offset, 3),
        op::LOOKUPSWITCH => switch::word_offset(offset, 2),
        op::WIDE => offset + 2,
        _ => 0,
    };
    let rule = rule(offset as u16);
    Box::<Refusal>::from(if length_end > code.len() {
        VerifyRule::OldLengthPastEnd(rule.into())
    } else {
        rule
    })
    .at(offset)
}
