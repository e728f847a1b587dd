//! When the type checker lets one type stand for another, and which classes it loads to know (JVMS 4.10.1.2).

use super::TypeChecker;
use crate::bytecode::types::Type;
use crate::fault::VerifyRule;
use crate::verify::context::Context;
use crate::verify::names::Expected;
use crate::verify::refusal::Checked;

#[inline]
pub fn is_assignable(context: &mut Context<'_>, value: Type, target: Type) -> Checked<bool> {
    if value.is_plainly_assignable_to(target) {
        Ok(true)
    } else {
        is_subtype(context, value, target)
    }
}

/// Any class passes for an interface without being loaded, since calls check it at run time.
fn is_subtype(context: &mut Context<'_>, mut value: Type, mut target: Type) -> Checked<bool> {
    while value.is_array() && target.is_array() {
        (value, target) = (value.component(), target.component());
    }
    if !value.is_reference() || !target.is_class() {
        let is_narrowed = value == Type::INT && target.widened() == Type::INT;
        return Ok(is_narrowed && context.dialect.lets_int_arrays_pass_for_narrower_ones());
    }
    if target == Type::OBJECT {
        return Ok(true);
    }
    let names = &mut context.names;
    if names.is_empty(target) {
        return Ok(false);
    }
    let target_class = names.class(target)?;
    if names.classes.is_interface(target_class) {
        return Ok(!value.is_array()
            || target.is_array_interface()
            || context.dialect.lets_arrays_pass_for_any_interface());
    }
    if value.is_array() || names.is_empty(value) {
        return Ok(false);
    }
    let value_class = names.class(value)?;
    Ok(names.classes.descends_from(value_class, target_class))
}

impl TypeChecker<'_> {
    #[inline]
    pub(super) fn require_assignable(
        &mut self,
        value: Type,
        target: Type,
        rule: &VerifyRule,
    ) -> Checked {
        if is_assignable(&mut self.context, value, target)? {
            Ok(())
        } else {
            Err(self
                .context
                .names
                .mismatch(rule.clone(), Expected::Exactly(target), value, None))
        }
    }

    /// Checks that a protected member is used on an object of the current class. An interface, which would let any
    /// object pass, is still refused the protected members of a plain `Object`.
    pub(super) fn require_own_receiver(&mut self, receiver: Type, rule: VerifyRule) -> Checked {
        let this = self.context.this;
        if receiver == Type::OBJECT && this != Type::OBJECT {
            self.context.names.class(receiver)?;
            return Err(self
                .context
                .names
                .mismatch(rule, Expected::Exactly(this), receiver, None));
        }
        self.require_assignable(receiver, this, &rule)
    }
}
