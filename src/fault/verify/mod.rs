//! The rules of verification (JVMS 4.10).

mod frame;
mod rule;

use std::ops::Deref;

pub use frame::{FrameSlot, FrameState, TypeMismatch, VerificationType};
pub use rule::VerifyRule;
use strum::VariantNames;

use super::{ErrorClass, Rule};
use crate::dialect::Dialect;
use crate::names::Name;

/// A method that breaks a rule of verification.
#[derive(Clone, Debug, PartialEq)]
pub struct VerifyFault(pub Box<VerifyDetails>);

#[derive(Clone, Debug, PartialEq)]
pub struct VerifyDetails {
    pub broken: VerifyRule,
    pub verifier: Verifier,
    pub class: Name,
    /// The method's index in its class file.
    pub method: usize,
    pub method_name: Name,
    pub descriptor: Name,
    /// The method as Java source declares it, such as `void p.C.m(int)`.
    pub declaration: String,
    /// The instruction at fault, unless the fault is in one of the method's tables.
    pub offset: Option<u16>,
    pub mismatch: Option<TypeMismatch>,
    /// The types before the instruction, or those that it hands on where `target_frame` is set.
    pub frame: Option<FrameState>,
    /// The frame that `frame` does not fit: the stack map's, or the one inferred along other paths.
    pub target_frame: Option<FrameState>,
    /// The lines of the JVM's message after the first, with the line break before them.
    pub details: String,
    /// For version 50, why type inference then refused the class as well, perhaps for another method.
    pub fallback: Option<VerifyFault>,
}

/// The two ways to verify.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verifier {
    /// Against `StackMapTable`, from version 50 on (JVMS 4.10.1).
    TypeChecking,
    /// Up to version 50 (JVMS 4.10.2).
    TypeInference,
}

impl Deref for VerifyFault {
    type Target = VerifyDetails;

    fn deref(&self) -> &VerifyDetails {
        &self.0
    }
}

impl VerifyFault {
    /// The name of every rule of the JVM's, as [`Rule::rule`] gives it.
    pub const RULES: &[&str] = VerifyRule::VARIANTS
        .split_at(VerifyRule::VARIANTS.len() - 1)
        .0;

    /// The one rule for which the JVM's message depends on the memory after the code.
    pub const RULE_WITH_ARBITRARY_MESSAGE: &str = "verify/old-length-past-end";

    /// Whether the method was refused for exceeding our own limits, so that the JVM's verdict is unknown.
    pub fn is_limit(&self) -> bool {
        self.broken == VerifyRule::TooComplex
    }

    fn wording(&self, dialect: Dialect) -> String {
        let older = match self.broken {
            VerifyRule::SwitchPadding if dialect.misspells_lookupswitch() => {
                "Nonzero padding byte in lookswitch or tableswitch"
            }
            VerifyRule::ReturnValueUnwanted if dialect.words_unwanted_return_value_as_missing() => {
                "Method expects a return value"
            }
            VerifyRule::ProtectedField(_) if dialect.blames_getfield_for_protected_putfield() => {
                "Bad access to protected data in getfield"
            }
            VerifyRule::SpecialCallIndirectInterface
                if !dialect.invokespecial_sees_through_methodref() =>
            {
                "Bad invokespecial instruction: interface method reference is in an indirect superinterface."
            }
            VerifyRule::OldConstructorReceiver if dialect.misspells_uninitialized() => {
                "Expecting to find unitialized object on stack"
            }
            _ => return self.broken.to_string(),
        };
        older.to_owned()
    }
}

impl VerifyRule {
    /// Whether `StackMapTable` cannot be read at all, which not even version 50 survives.
    pub fn is_unreadable_stack_map(&self) -> bool {
        use VerifyRule::*;
        matches!(
            self,
            StackMapTruncated
                | StackMapLength
                | StackMapFrameType
                | StackMapTypeTag
                | StackMapClassIndex
        )
    }

    /// Whether an index past the end of the constant pool breaks this rule.
    pub fn may_be_past_pool(&self) -> bool {
        matches!(
            self,
            Self::PoolIndex { .. } | Self::OldPoolIndex | Self::StackMapClassIndex
        )
    }

    /// Whether the type checker reports it as a ClassFormatError that names the method.
    fn is_bad_table_entry(&self) -> bool {
        use VerifyRule::*;
        matches!(
            self,
            HandlerStart(_)
                | HandlerEnd(_)
                | HandlerTarget(_)
                | VariableStart(_)
                | VariableLength(_)
                | StackMapUninitialized
                | StackMapFrameSize
                | OwnDescriptor
                | MethodDescriptor { .. }
                | FieldDescriptor { .. }
        )
    }
}

impl Rule for VerifyFault {
    fn whole_message(&self, dialect: Dialect) -> String {
        self.message(dialect) + &self.details
    }

    fn rule(&self) -> &'static str {
        (&self.broken).into()
    }

    fn error_class(&self, _: Dialect) -> ErrorClass {
        // After a fall-back the error is type inference's, though the message is still the type checker's.
        match &self.fallback.as_ref().unwrap_or(self).broken {
            VerifyRule::TooComplex => ErrorClass::OutOfMemoryError,
            VerifyRule::SubroutineConfusesCollector => ErrorClass::LinkageError,
            VerifyRule::OldHandlerRange | VerifyRule::OldHandlerTarget => {
                ErrorClass::ClassFormatError
            }
            rule if rule.is_unreadable_stack_map() || rule.is_bad_table_entry() => {
                ErrorClass::ClassFormatError
            }
            _ => ErrorClass::VerifyError,
        }
    }

    fn message(&self, dialect: Dialect) -> String {
        let VerifyDetails {
            class,
            method_name,
            descriptor,
            declaration,
            ..
        } = &**self;
        let wording = self.wording(dialect);
        if self.is_limit() {
            format!("{wording}: '{declaration}'")
        } else if self.broken == VerifyRule::SubroutineConfusesCollector {
            format!("{wording} in method {method_name}")
        } else if self.verifier == Verifier::TypeInference {
            let mut message = format!(
                "(class: {class}, method: {method_name} signature: {descriptor}) {wording}"
            );
            message.truncate(message.floor_char_boundary(class.len() + 1023));
            message
        } else if !self.broken.is_bad_table_entry() {
            wording
        } else if dialect.names_bad_table_method_by_descriptor() {
            format!(
                "{wording} in method {}.{method_name}{descriptor}",
                class.dotted()
            )
        } else {
            format!("{wording} in method '{declaration}'")
        }
    }
}
