//! What an engine was seen to do.

use super::Resolution;
use crate::fault::Phase;
use crate::names::Name;

/// A throwable that ended a step.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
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
    /// What a program returned.
    pub returned: Option<String>,
    /// One for each reference that was asked about, if the class links.
    pub resolutions: Vec<Resolution>,
    pub requests: Vec<Request>,
    pub extent: Extent,
    /// Whether a JVM may also throw nothing: in version 50 it may give up type checking before the method at fault.
    pub may_pass: bool,
}

/// A JVM verifies methods in no fixed order and stops at the first bad one, so a failed link has no fixed requests.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Extent {
    /// Every run makes just these requests, in this order.
    Ordered,
    /// Every run makes just these requests.
    #[default]
    Exact,
    /// The requests of one run, in which the order may have mattered.
    Sample,
    /// The requests of all orders together.
    Union,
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
