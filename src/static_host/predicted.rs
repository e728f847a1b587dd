//! The errors that the host throws, with where they arose.

use std::sync::Arc;

use super::Class;
use crate::dialect::Dialect;
use crate::fault::{Derivation, ErrorClass, Fault, FormatRule, LinkFault, Phase, Rule};
use crate::names::Name;

/// What the JVM would throw. It is cheap to clone.
#[derive(Clone, Debug)]
pub struct PredictedError {
    pub fault: Arc<Fault>,
    /// The innermost class that could not be loaded or verified, if the fault arose in one.
    pub culprit: Option<Arc<Culprit>>,
}

/// A class that cannot be loaded or verified through a fault of its own, or because a class that it needs is missing.
#[derive(Debug)]
pub struct Culprit {
    pub class: Name,
    pub loader: Arc<str>,
    /// The location of its jar or folder.
    pub source: String,
    pub failure: Defect,
}

#[derive(Debug)]
pub enum Defect {
    /// Its bytes cannot be had, which the JVM takes for absence.
    Unreadable(std::io::Error),
    Load,
    /// One for each bad method, in the order of the file.
    Verify(Vec<BadMethod>),
}

/// A method that fails verification.
#[derive(Debug)]
pub struct BadMethod {
    /// Its index in the class file.
    pub index: usize,
    pub offset: Option<u16>,
    /// The class that the verifier needed, if loading that is what failed.
    pub loading: Option<Name>,
    pub thrown: PredictedError,
}

impl PredictedError {
    pub fn new(fault: impl Into<Fault>) -> Self {
        Self {
            fault: Arc::new(fault.into()),
            culprit: None,
        }
    }

    /// Every error that the JVM may throw in this one's place, since it verifies methods in no fixed order.
    pub fn alternatives(&self) -> Vec<&PredictedError> {
        match self.bad_methods() {
            [] => vec![self],
            methods => methods.iter().map(|method| &method.thrown).collect(),
        }
    }

    /// The methods of the culprit that fail verification.
    pub fn bad_methods(&self) -> &[BadMethod] {
        match self.culprit.as_deref() {
            Some(Culprit {
                failure: Defect::Verify(methods),
                ..
            }) => methods,
            _ => &[],
        }
    }

    /// Whether this is the failure of the verification of `class` itself, rather than of a supertype.
    pub fn is_verdict_on(&self, class: &Class) -> bool {
        let is_it = |culprit: &Culprit| {
            culprit.class == *class.name() && culprit.loader == *class.loader().data.name()
        };
        !self.bad_methods().is_empty() && self.culprit.as_deref().is_some_and(is_it)
    }

    /// The culprit or, if that fails verification for want of another broken class, that one.
    pub fn root_culprit(&self) -> Option<&Culprit> {
        let needed = self
            .bad_methods()
            .first()
            .and_then(|method| method.thrown.culprit.as_deref());
        needed.or(self.culprit.as_deref())
    }

    /// Whether the cause is a class file whose bytes cannot be had.
    pub fn is_unreadable(&self) -> bool {
        matches!(
            self.root_culprit(),
            Some(Culprit {
                failure: Defect::Unreadable(_),
                ..
            })
        )
    }

    /// Whether one of our own limits is the cause, so that the JVM's verdict is unknown.
    pub fn is_limit(&self) -> bool {
        match (&*self.fault, self.root_culprit()) {
            (Fault::Verify(fault), _) => fault.is_limit(),
            (
                _,
                Some(Culprit {
                    failure: Defect::Unreadable(cause),
                    ..
                }),
            ) => cause.kind() == std::io::ErrorKind::FileTooLarge,
            _ => false,
        }
    }

    /// The class that does not exist, or whose file holds another class, if that is the fault.
    pub fn missing_class(&self) -> Option<&Name> {
        match (&*self.fault, self.derivation()) {
            (_, Some(Derivation::ClassNotFound { name })) => Some(name),
            (Fault::Format(fault), _) if fault.kind() == FormatRule::WrongName => {
                Some(&self.root_culprit()?.class)
            }
            _ => None,
        }
    }

    pub fn derivation(&self) -> Option<&Derivation> {
        if let Fault::Link(LinkFault::Derivation(fault)) = &*self.fault {
            Some(fault)
        } else {
            None
        }
    }
}

impl Culprit {
    pub fn phase(&self) -> Phase {
        if matches!(self.failure, Defect::Verify(_)) {
            Phase::Link
        } else {
            Phase::Load
        }
    }
}

impl Rule for PredictedError {
    fn rule(&self) -> &'static str {
        self.fault.rule()
    }

    fn error_class(&self, dialect: Dialect) -> ErrorClass {
        self.fault.error_class(dialect)
    }

    fn message(&self, dialect: Dialect) -> String {
        self.fault.message(dialect)
    }

    fn whole_message(&self, dialect: Dialect) -> String {
        self.fault.whole_message(dialect)
    }
}
