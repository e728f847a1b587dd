//! Why a method is refused, as it travels up from the broken rule and gathers its context.

use super::Rejection;
use super::names::Expected;
use crate::bytecode::types::Type;
use crate::classfile::ClassFile;
use crate::fault::{FrameState, TypeMismatch, Verifier, VerifyDetails, VerifyFault, VerifyRule};
use crate::names::{Name, descriptor, mutf8};

pub type Checked<T = ()> = Result<T, Box<Refusal>>;

pub struct Refusal {
    cause: Cause,
    pub offset: Option<u16>,
    pub mismatch: Option<TypeMismatch>,
    pub frame: Option<FrameState>,
    pub target_frame: Option<FrameState>,
    /// The value and the expectation behind `mismatch`.
    pub types: Option<(Type, Expected)>,
    /// What stood in place of the stack, if `target_frame` is a handler's.
    pub thrown: Option<Type>,
    /// The slots that HotSpot pushes one by one until the stack overflows.
    pub pushed: Vec<Type>,
    pub details: String,
}

enum Cause {
    Rule(VerifyRule),
    Load { class: Name, error: usize },
}

impl From<VerifyRule> for Box<Refusal> {
    #[cold]
    fn from(rule: VerifyRule) -> Self {
        Refusal::new(Cause::Rule(rule))
    }
}

/// Fails with `rule` unless the condition holds.
macro_rules! require {
    ($condition:expr, $rule:expr) => {
        if !$condition {
            return Err($rule.into());
        }
    };
}
pub(super) use require;

impl Refusal {
    fn new(cause: Cause) -> Box<Self> {
        Box::new(Self {
            cause,
            offset: None,
            mismatch: None,
            frame: None,
            target_frame: None,
            types: None,
            thrown: None,
            pushed: Vec::new(),
            details: String::new(),
        })
    }

    /// `None` if it was a class that could not be loaded.
    pub fn rule(&self) -> Option<&VerifyRule> {
        match &self.cause {
            Cause::Rule(rule) => Some(rule),
            Cause::Load { .. } => None,
        }
    }

    #[cold]
    pub fn of_overflow(pushed: Vec<Type>) -> Box<Self> {
        let mut refusal = Self::new(Cause::Rule(VerifyRule::StackOverflow));
        refusal.pushed = pushed;
        refusal
    }

    #[cold]
    pub fn of_load(class: &[u8], error: usize) -> Box<Self> {
        Self::new(Cause::Load {
            class: class.into(),
            error,
        })
    }

    #[cold]
    pub fn at(mut self: Box<Self>, offset: usize) -> Box<Self> {
        self.offset = Some(offset as u16);
        self
    }

    pub fn into_rejection(
        self,
        file: &ClassFile,
        method: usize,
        verifier: Verifier,
    ) -> Rejection<usize> {
        let Self {
            cause,
            offset,
            mismatch,
            frame,
            target_frame,
            details,
            ..
        } = self;
        let broken = match cause {
            Cause::Rule(rule) => rule,
            Cause::Load { class, error } => {
                return Rejection::Load {
                    method,
                    offset,
                    class,
                    error,
                };
            }
        };
        let class = Name::from(file.name());
        let (name, signature) = (
            file.utf8(file.methods[method].name),
            file.utf8(file.methods[method].descriptor),
        );
        let parameters: Vec<_> = descriptor::parameters(signature)
            .map(descriptor::source_name)
            .collect();
        let result = descriptor::source_name(descriptor::return_type(signature));
        let declaration = format!(
            "{result} {}.{}({})",
            class.dotted(),
            mutf8::decode(name),
            parameters.join(", ")
        );
        Rejection::Fault(VerifyFault(Box::new(VerifyDetails {
            broken,
            verifier,
            class,
            method,
            method_name: name.into(),
            descriptor: signature.into(),
            declaration,
            offset,
            mismatch,
            frame,
            target_frame,
            details,
            fallback: None,
        })))
    }
}
