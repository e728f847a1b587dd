//! Engines, comparison, shrinking and campaigns.
//!
//! An [`Engine`] turns a [`Case`](crate::generate::Case) into a transcript. A [`Pair`] holds two transcripts against
//! each other, step by step, and each step ends in a [`Verdict`].

pub mod campaign;
mod cause;
mod classes;
mod compare;
mod deployment;
mod engine;
mod jvm;
mod lanes;
mod own;
mod panics;
mod record;
pub mod run;
mod setup;
mod shrink;
pub mod trial;

pub use classes::{Subject, compare_case, compare_classes};
pub use compare::{Aspect, Comparison, Conduct, Reason, StepComparison, Verdict, headline};
pub use deployment::compare_deployment;
pub use engine::{Engine, Pair};
pub use jvm::Jvm;
pub use own::Own;
pub use record::{Mismatch, RecordedError, Report, Side, Tally};
pub use setup::{Contest, SetupError};
pub use shrink::shrink;
