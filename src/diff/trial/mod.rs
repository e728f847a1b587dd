//! Families of `fuzz` whose inputs are files and command lines, where the others' are classes.
//!
//! A [`Trial`] makes one input and judges it. A [`Series`] plays many on all cores, and shrinks and saves those on
//! which classproof and the JVM differ.

mod archive;
mod deployment;
mod launch;
mod series;
mod shrink;

use std::io;
use std::path::Path;

use arbitrary::Unstructured;
pub use series::{Discrepancy, Series, SeriesSummary};

use super::Contest;
use crate::jdk::JdkError;
use crate::oracle::OracleError;

/// Every family of trials.
pub const FAMILIES: &[TrialFamily] = &[archive::FAMILY, deployment::FAMILY, launch::FAMILY];

/// A kind of input, with its generator and its judge.
#[derive(Clone, Copy, Debug)]
pub struct TrialFamily {
    /// As `--family` spells it.
    pub name: &'static str,
    /// One line for `--help`.
    pub about: &'static str,
    /// Makes the trial of one thread.
    pub start: fn(&Contest) -> Result<Box<dyn Trial>, TrialError>,
}

/// Makes inputs, and asks classproof and the JVM about each. It may keep a JVM from one to the next.
pub trait Trial: Send {
    /// Builds the input that `choices` stand for in the empty `folder`, whose path is absolute, and judges it.
    /// Choices that are zero or have run out should give the simplest input, since shrinking makes them so.
    fn play(&mut self, choices: &mut Unstructured<'_>, folder: &Path)
    -> Result<Played, TrialError>;
}

/// How one input ends.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Played {
    /// On this, such as `opens` or `is refused`. The summary counts each.
    Agree(&'static str),
    Differ {
        /// What each side does, without the names and numbers of any one input.
        cause: String,
        /// All that a reader needs to see the difference again.
        details: String,
    },
    /// For this reason.
    Incomparable(&'static str),
}

/// Why a trial could not be played.
#[derive(Debug, thiserror::Error)]
pub enum TrialError {
    #[error(transparent)]
    Oracle(#[from] OracleError),
    #[error(transparent)]
    Jdk(#[from] JdkError),
    #[error("cannot make or read the files of a case")]
    Io(#[from] io::Error),
    #[error("cannot generate a case")]
    Choices(#[from] arbitrary::Error),
    #[error("{0}")]
    Unsupported(String),
}
