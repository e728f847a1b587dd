//! Field accesses and calls. All operands are first checked for their kind, and only then for their class.

use super::Inferrer;
use super::assign::is_assignable;
use crate::bytecode::instruction::Instruction;
use crate::bytecode::op;
use crate::bytecode::types::Type;
use crate::fault::VerifyRule;
use crate::verify::context::Reference;
use crate::verify::names::Expected;
use crate::verify::refusal::{Checked, require};

/// How many operands a call may have, its receiver included.
const MAX_OPERANDS: usize = 255;

impl Inferrer<'_> {
    pub(super) fn access_field(&mut self, number: usize, instruction: Instruction<'_>) -> Checked {
        let field = self.member(instruction)?;
        let is_put = matches!(instruction.opcode, op::PUTSTATIC | op::PUTFIELD);
        // Mentioning a class can load it, so the type of a field that is read waits until it is pushed.
        let declared = if is_put {
            self.context.signature(field.descriptor)?.result
        } else {
            Type::TOP
        };
        let mut value = declared;
        if instruction.opcode == op::PUTFIELD && declared.is_reference() {
            value = self.pop_putfield_operand(field)?;
        } else if is_put {
            value = self.pop(declared)?;
        }
        if matches!(instruction.opcode, op::GETFIELD | op::PUTFIELD) {
            let receiver = if is_put {
                self.pop_putfield_operand(field)?
            } else {
                self.pop(Type::OBJECT)?
            };
            let holder = self.context.class(field.class)?;
            self.require_assignable(receiver, holder, VerifyRule::OldFieldReceiver)?;
            self.check_protected(number, receiver)?;
        }
        if is_put {
            return self.require_assignable(value, declared, VerifyRule::OldFieldValue);
        }
        self.context
            .signature(field.descriptor)
            .and_then(|read| self.push(read.result))
    }

    /// A constructor may set its own fields before `super()`, and even set them to `this`.
    fn pop_putfield_operand(&mut self, field: Reference) -> Checked<Type> {
        let holder = self.context.class(field.class)?;
        let allows_this = self.frames.slots(self.frame.stack).next()
            == Some(Type::UNINITIALIZED_THIS)
            && self.context.is_own_field(holder, field);
        let value = self.pop_reference_or(|_| allows_this)?;
        Ok(if allows_this { holder } else { value })
    }

    fn check_protected(&mut self, number: usize, receiver: Type) -> Checked {
        if self.nodes[number].is_protected {
            self.require_assignable(receiver, self.context.this, VerifyRule::OldProtectedMember)?;
        }
        Ok(())
    }

    pub(super) fn invoke(&mut self, number: usize, call: Instruction<'_>) -> Checked {
        let method = self.member(call)?;
        let signature = self.context.signature_before_result(method.descriptor)?;
        let has_receiver = call.opcode != op::INVOKESTATIC;
        let parameters = self.context.parameters(signature);
        require!(
            parameters.len() + usize::from(has_receiver) <= MAX_OPERANDS,
            VerifyRule::OldTooManyArguments(self.context.file.utf8(method.descriptor).into())
        );
        for &parameter in parameters.iter().rev() {
            let argument = self.pop(parameter)?;
            self.popped.push(argument);
        }
        let mut constructed = None;
        if self.is_constructor_call(call) {
            constructed = Some(self.pop_unconstructed(number, method)?);
        } else if has_receiver {
            self.pop_receiver(number, call.opcode, method)?;
        }
        for parameter in parameters {
            let argument = self.popped.pop().unwrap_or_default();
            self.require_assignable(argument, parameter, VerifyRule::OldArgumentType)?;
        }
        let result = self.context.signature(method.descriptor)?.result;
        if result != Type::VOID {
            self.push(result)?;
        }
        constructed.map_or(Ok(()), |(object, class)| self.initialize(object, class))
    }

    pub(super) fn is_constructor_call(&self, call: Instruction<'_>) -> bool {
        call.opcode == op::INVOKESPECIAL
            && self
                .member(call)
                .is_ok_and(|method| self.context.file.utf8(method.name) == b"<init>")
    }

    fn pop_receiver(&mut self, number: usize, opcode: u8, method: Reference) -> Checked {
        let (holder, this) = (self.context.class(method.class)?, self.context.this);
        let receiver = self.pop(Type::OBJECT)?;
        self.require_assignable(receiver, holder, VerifyRule::OldCallReceiver)?;
        if opcode == op::INVOKESPECIAL {
            self.require_assignable(receiver, this, VerifyRule::OldSpecialCallReceiver)?;
        }
        if self.nodes[number].is_protected
            && !is_assignable(&mut self.context.names, receiver, this)?
            && !self.context.is_array_clone(holder, method, receiver)
        {
            return Err(self.bad_operand(
                VerifyRule::OldProtectedMember,
                Expected::Exactly(this),
                receiver,
            ));
        }
        Ok(())
    }

    /// Pops the receiver of a constructor, and gives it with the class that it will have.
    fn pop_unconstructed(
        &mut self,
        number: usize,
        constructor: Reference,
    ) -> Checked<(Type, Type)> {
        let (holder, object) = (self.context.class(constructor.class)?, self.pop_slot()?);
        if !object.is_uninitialized() {
            return Err(self.bad_operand(
                VerifyRule::OldConstructorReceiver,
                Expected::UNINITIALIZED,
                object,
            ));
        }
        let is_this = object == Type::UNINITIALIZED_THIS;
        let class = match self.node(object.offset().into()) {
            Some(creation) => self.class_operand(self.nodes[creation].instruction)?,
            None => self.context.this,
        };
        if holder != class && !(is_this && holder == self.context.superclass) {
            return Err(self.bad_operand(
                VerifyRule::OldConstructorClass,
                Expected::Exactly(holder),
                class,
            ));
        }
        if !is_this {
            self.check_protected(number, object)?;
        }
        Ok((object, class))
    }

    /// Gives every copy of an object its class. The object stays in `popped`, for the handlers of the call.
    fn initialize(&mut self, object: Type, class: Type) -> Checked {
        self.popped.push(object);
        self.frame.this_uninitialized &= object != Type::UNINITIALIZED_THIS;
        self.frames.replace_on_stack(
            &mut self.frame.stack,
            |slot| slot == object,
            class,
            &mut self.context.budget,
        )?;
        let old = self.frame.locals;
        self.context.budget.spend(old.length as usize)?;
        for index in 0..old.length as usize {
            if self.frames.local(old, index) == Some(object) {
                if self.frame.locals == old {
                    self.frames
                        .copy_locals(&mut self.frame.locals, 0, &mut self.context.budget)?;
                }
                self.frames.locals[self.frame.locals.start as usize + index] = class;
                self.note_use(index, 1)?;
            }
        }
        Ok(())
    }
}
