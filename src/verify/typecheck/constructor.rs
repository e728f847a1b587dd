//! The type rule of a call to `<init>`.

use super::TypeChecker;
use crate::bytecode::effect::{EFFECTS, Effect};
use crate::bytecode::op;
use crate::bytecode::types::Type;
use crate::fault::VerifyRule;
use crate::verify::context::Reference;
use crate::verify::loaded::Search;
use crate::verify::names::Expected;
use crate::verify::refusal::{Checked, require};

impl TypeChecker<'_> {
    /// Checks the receiver of the call at `offset`, whose arguments have been popped, and initialises it.
    pub(super) fn construct(&mut self, offset: usize, constructor: Reference) -> Checked {
        let holder = self.context.class(constructor.class)?;
        let object = self.pop_reference()?;
        if object == Type::UNINITIALIZED_THIS {
            return self.construct_this(offset, holder);
        }
        if !object.is_uninitialized() {
            return Err(self.bad_operand(
                VerifyRule::ConstructorReceiver,
                Expected::UNINITIALIZED,
                object,
            ));
        }
        let class = self.class_operand(self.layout.instruction(object.offset().into()))?;
        if class != holder {
            return Err(self.bad_operand(
                VerifyRule::ConstructorClass,
                Expected::Exactly(holder),
                class,
            ));
        }
        if self.context.names.names_superclass(class) {
            let loaded = self.context.names.class(class)?;
            if self
                .context
                .is_protected_in(loaded, constructor, Search::Method)
            {
                self.require_own_receiver(class, VerifyRule::ProtectedConstructor)?;
            }
        }
        self.check_handlers(offset)?;
        self.initialize(object, class)
    }

    fn construct_this(&mut self, offset: usize, holder: Type) -> Checked {
        let this = self.context.this;
        if holder != this && holder != self.context.superclass {
            let expected = Expected::Any("the current class or its superclass");
            return Err(self.context.names.mismatch(
                VerifyRule::SuperConstructorClass,
                expected,
                holder,
                None,
            ));
        }
        if self.handlers.iter().any(|handler| handler.covers(offset)) {
            let is_followed = self.context.dialect.follows_handlers_around_super_call();
            require!(
                !is_followed || !self.handlers_can_return(offset)?,
                VerifyRule::SuperConstructorInTry
            );
            // A handler must fit the frames from both before and after the call, with `this` uninitialised in both.
            self.this_uninitialized = true;
            self.check_handlers(offset)?;
            self.initialize(Type::UNINITIALIZED_THIS, this)?;
            self.check_handlers(offset)?;
        }
        self.this_uninitialized = false;
        self.initialize(Type::UNINITIALIZED_THIS, this)
    }

    /// Whether a `return`, or a place outside the code, can be reached from a handler that covers `offset`.
    fn handlers_can_return(&mut self, offset: usize) -> Checked<bool> {
        let handlers_at = |offset| {
            self.handlers
                .iter()
                .filter(move |handler| handler.covers(offset))
                .map(|handler| i64::from(handler.target))
        };
        let mut is_seen = vec![false; self.layout.code.len()];
        let mut pending: Vec<_> = handlers_at(offset).collect();
        while let Some(next) = pending.pop() {
            if !(0..is_seen.len() as i64).contains(&next) {
                return Ok(true);
            }
            let offset = next as usize;
            if !self.layout.is_instruction(offset) || std::mem::replace(&mut is_seen[offset], true)
            {
                continue;
            }
            self.context.budget.spend(self.handlers.len())?;
            pending.extend(handlers_at(offset).filter(|&target| !is_seen[target as usize]));
            let instruction = self.layout.instruction(offset);
            let after = instruction.end() as i64;
            match EFFECTS[usize::from(instruction.opcode)] {
                _ if instruction.opcode == op::RETURN => return Ok(true),
                Effect::Throw => {}
                Effect::Goto => pending.push(instruction.target()),
                Effect::IfInts(_) | Effect::IfNull | Effect::IfSame => {
                    pending.extend([instruction.target(), after])
                }
                Effect::Switch => {
                    pending.extend(
                        instruction
                            .cases()
                            .map(|(_, target)| target)
                            .chain([instruction.target(), after]),
                    );
                }
                _ => pending.push(after),
            }
        }
        Ok(false)
    }
}
