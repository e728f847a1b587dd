//! What an engine was seen to do.

use crate::outcome::{Name, Phase};

/// A throwable that ended a step.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Thrown {
    pub phase: Phase,
    /// A binary name, such as `java.lang.VerifyError`.
    pub error: String,
    pub message: String,
    /// The rule that was broken, which only our own loader can tell.
    pub rule: Option<&'static str>,
}

/// The JVM asked the loader with this index for a class, which it may or may not have found.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Request {
    pub loader: usize,
    pub class: Name,
}

/// The result of one step.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Observation {
    /// Empty if the step succeeded. A JVM throws one; our loader lists all that a JVM may throw, which is one for
    /// each bad method.
    pub thrown: Vec<Thrown>,
    pub requests: Vec<Request>,
    /// Whether the requests are those of a verification that a JVM ends at a bad method of its own choosing, and so
    /// include some that it may never make.
    pub order_matters: bool,
}

/// How an engine failed to answer.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Loss {
    #[error("died: {0}")]
    Died(String),
    #[error("gave no answer in {0} seconds")]
    Hung(u64),
    #[error("panicked: {0}")]
    Panicked(String),
}

/// The observations of a sequence of steps, up to the one at which the engine was lost.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Transcript {
    pub steps: Vec<Observation>,
    pub loss: Option<Loss>,
}
