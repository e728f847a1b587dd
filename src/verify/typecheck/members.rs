//! The type rules of field accesses and calls.

use super::TypeChecker;
use super::assign::is_assignable;
use crate::bytecode::instruction::Instruction;
use crate::bytecode::op;
use crate::bytecode::types::Type;
use crate::fault::VerifyRule;
use crate::verify::context::{Reference, Signature};
use crate::verify::loaded::Search;
use crate::verify::refusal::{Checked, require};

impl TypeChecker<'_> {
    #[inline(always)]
    pub(super) fn access_field(&mut self, opcode: u8, index: u16) -> Checked {
        let field = self
            .context
            .reference(opcode, index)
            .ok_or_else(|| self.bad_pool_operand(index))?;
        let file = self.context.file;
        require!(
            self.is_legal(field.descriptor),
            VerifyRule::FieldDescriptor {
                index,
                class: file.name().into()
            }
        );
        let value = self.context.signature(field.descriptor)?.result;
        let of_array = || VerifyRule::FieldOfArray {
            index,
            class: file.name().into(),
        };
        if opcode <= op::PUTSTATIC {
            let is_checked = self.context.dialect.refuses_static_fields_of_arrays();
            require!(
                !is_checked || !file.class_name(field.class).starts_with(b"["),
                of_array()
            );
            return if opcode == op::GETSTATIC {
                self.push(value)
            } else {
                self.pop(value).map(drop)
            };
        }
        let holder = self.context.class(field.class)?;
        require!(holder.is_class(), of_array());
        if opcode == op::GETFIELD {
            let receiver = self.pop(holder)?;
            self.require_room_for(value)?;
            self.check_protected_field(holder, field, receiver, "getfield")?;
            return self.push(value);
        }
        self.pop(value)?;
        let receiver = self.pop_slot()?;
        if receiver == Type::UNINITIALIZED_THIS && self.context.is_own_field(holder, field) {
            return Ok(());
        }
        self.require_assignable(receiver, holder, &VerifyRule::PutfieldReceiver)?;
        self.check_protected_field(holder, field, receiver, "putfield")
    }

    #[inline]
    fn check_protected_field(
        &mut self,
        holder: Type,
        field: Reference,
        receiver: Type,
        mnemonic: &'static str,
    ) -> Checked {
        if receiver != self.context.this
            && self
                .context
                .is_protected(holder, field, Search::FieldOrInterfaceConstant)?
        {
            self.require_own_receiver(receiver, VerifyRule::ProtectedField(mnemonic))?;
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn invoke(&mut self, call: Instruction<'_>) -> Checked {
        let (opcode, index) = (call.opcode, call.short(1));
        let method = self
            .context
            .reference(opcode, index)
            .ok_or_else(|| self.bad_pool_operand(index))?;
        let file = self.context.file;
        require!(
            self.is_legal(method.descriptor),
            VerifyRule::MethodDescriptor {
                index,
                class: file.name().into()
            }
        );
        let signature = self.context.signature(method.descriptor)?;
        if opcode == op::INVOKEINTERFACE {
            require!(
                u32::from(call.byte(3)) == signature.parameter_slots + 1,
                VerifyRule::InterfaceCallCount
            );
            require!(call.byte(4) == 0, VerifyRule::InterfaceCallPadding);
        } else if opcode == op::INVOKEDYNAMIC {
            require!(call.short(3) == 0, VerifyRule::DynamicCallPadding);
        }
        if self
            .context
            .pool
            .entry(method.name)
            .is_some_and(|name| name.lead == b'<')
        {
            require!(
                opcode == op::INVOKESPECIAL && file.utf8(method.name) == b"<init>",
                VerifyRule::InternalMethodCall
            );
            self.pop_arguments(signature)?;
            self.construct(call.offset, method)?;
            require!(
                signature.result == Type::VOID,
                VerifyRule::ConstructorReturnType
            );
            return Ok(());
        }
        if opcode == op::INVOKESPECIAL {
            self.check_special_holder(method)?;
        }
        self.pop_arguments(signature)?;
        match opcode {
            op::INVOKESPECIAL => _ = self.pop(self.context.this)?,
            op::INVOKEVIRTUAL | op::INVOKEINTERFACE => {
                let holder = self.context.class(method.class)?;
                let receiver = self.pop(holder)?;
                if opcode == op::INVOKEVIRTUAL
                    && receiver != self.context.this
                    && self.context.is_protected(holder, method, Search::Method)?
                    && !self.context.is_array_clone(holder, method, receiver)
                {
                    self.require_own_receiver(receiver, VerifyRule::ProtectedMethod)?;
                }
            }
            _ => {}
        }
        if signature.result == Type::VOID {
            Ok(())
        } else {
            self.require_room_for(signature.result)?;
            self.push(signature.result)
        }
    }

    /// Whether a descriptor has none of the class names that only the oldest parser lets through.
    #[inline(always)]
    pub(super) fn is_legal(&self, descriptor: u16) -> bool {
        !self.context.dialect.checks_descriptors_when_verifying()
            || !self.has_bracket_in_name(descriptor)
    }

    #[inline(never)]
    fn has_bracket_in_name(&self, descriptor: u16) -> bool {
        let has_bracket = |part: &[u8]| {
            part.iter()
                .skip_while(|&&byte| byte != b'L')
                .any(|&byte| byte == b'[')
        };
        self.context
            .file
            .utf8(descriptor)
            .split(|&byte| byte == b';')
            .any(has_bracket)
    }

    #[inline(always)]
    fn pop_arguments(&mut self, signature: Signature) -> Checked {
        let parameters = self.context.parameter_slots(signature);
        match self.depth.checked_sub(parameters.length) {
            Some(below) if parameters.plainly_takes(&self.stack[below..]) => {
                self.depth = below;
                Ok(())
            }
            _ => self.pop_each_argument(signature),
        }
    }

    #[inline(never)]
    fn pop_each_argument(&mut self, signature: Signature) -> Checked {
        self.context
            .parameters(signature)
            .iter()
            .rev()
            .try_for_each(|&parameter| self.pop(parameter).map(drop))
    }

    /// `invokespecial` may name the current class, a superclass or a direct superinterface (JVMS 4.9.2).
    fn check_special_holder(&mut self, method: Reference) -> Checked {
        let (file, this) = (self.context.file, self.context.this);
        let holder = self.context.class(method.class)?;
        let is_direct_interface = || {
            file.indices(file.interfaces)
                .any(|index| file.class_name(index) == file.class_name(method.class))
        };
        if holder == this || holder == self.context.superclass || is_direct_interface() {
            return Ok(());
        }
        require!(
            is_assignable(&mut self.context, this, holder)?,
            VerifyRule::SpecialCallUnrelated
        );
        let names = &mut self.context.names;
        let is_interface = if !self.context.dialect.invokespecial_sees_through_methodref() {
            method.is_interface_method
        } else if holder == Type::OBJECT {
            false
        } else {
            let class = names.class(holder)?;
            names.classes.is_interface(class)
        };
        require!(!is_interface, VerifyRule::SpecialCallIndirectInterface);
        Ok(())
    }
}
