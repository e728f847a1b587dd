//! Holding a class loader against the real JVM.
//!
//! An [`Engine`] turns a [`Case`](crate::generate::Case) into a [`Transcript`]. A [`Pair`] holds two transcripts
//! against each other, step by step, and each step ends in a [`Verdict`]. [`Own`] is classproof's engine and [`Jvm`]
//! is the real one. To test a JVM of your own, implement [`Engine`], as `examples/own_engine.rs` does.
//!
//! ```
//! use classproof::diff::{Own, Pair};
//! use classproof::generate::Case;
//! use classproof::{Jdk, Launch};
//!
//! let jdk = Jdk::find(None)?;
//! let mut pair = Pair::against_jvm(Own::new(&jdk, &Launch::default())?, &jdk)?;
//! let case = Case::from_text("version 52, class Demo, method static f ()V stack 0 locals 0 { pop }")?;
//! assert!(pair.find_difference(&[case])?.is_none());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod campaign;
mod cause;
mod classes;
mod compare;
mod deployment;
mod difference;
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
pub use difference::Difference;
pub use engine::{Engine, Pair};
pub use jvm::Jvm;
pub use own::Own;
pub use record::{Mismatch, RecordedError, Report, Side, Tally};
pub use setup::{Contest, SetupError};
pub use shrink::shrink;

pub use crate::oracle::{Extent, Loss, Observation, OracleError, Request, Thrown, Transcript};
