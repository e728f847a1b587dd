//! Comparing the whole life cycle of a program's classes on two engines.

mod compare;
mod input;
mod isolation;
mod record;
mod stage;
mod start;
mod transcribe;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};
use std::{env, io, slice};

pub use compare::{Comparison, Divergence, Excuse};
pub use input::Input;
pub use isolation::Isolation;
pub use record::Record;
pub use stage::INTERRUPT;
use stage::Stage;

use crate::jdk::{Jdk, JdkError};
use crate::names::printable;
use crate::oracle::isolated_command;
use crate::oracle::run::{VARIATIONS, WITH_EQUAL_HASHES, observing_options};

/// How long a JVM gets, besides a multiple of our own time, to end a program in which we found a deadlock.
const DEADLOCK_PATIENCE: Duration = Duration::from_secs(3);

#[derive(Debug, thiserror::Error)]
pub enum RunError {
    #[error(transparent)]
    Jdk(#[from] JdkError),
    #[error("cannot run the program in a temporary folder")]
    Io(#[from] io::Error),
    #[error("{engine} did not start the program: {}", errors.trim())]
    NotStarted { engine: String, errors: String },
    #[error("the time ran out before {engine} reached the program; give a longer --timeout")]
    NotReached { engine: String },
    #[error("this system allows no overlay")]
    NoOverlay(#[source] io::Error),
    #[error(
        "{} is too large to copy for each run (over 1 GiB or 50,000 files in all). Start from a smaller folder, or give \
         `--isolation none` to let every run change the real files",
        printable(&.0.to_string_lossy())
    )]
    TooLarge(PathBuf),
}

/// Something that runs programs.
#[derive(Clone)]
pub enum Runner {
    Jvm(Jdk),
    /// `classproof run`, imitating a JDK.
    Classproof {
        executable: PathBuf,
        jdk: Jdk,
    },
}

impl Runner {
    pub fn name(&self) -> String {
        match self {
            Self::Jvm(jdk) => format!("JDK {}", jdk.release()),
            Self::Classproof { .. } => "classproof".to_owned(),
        }
    }

    /// Each `attempt` after the first, which is 0, varies what an engine is free to choose.
    fn command(&self, journal: &Path, attempt: usize) -> Result<Command, RunError> {
        let mut command;
        match self {
            Self::Jvm(jdk) => {
                command = isolated_command(&jdk.java()?);
                command.args(observing_options(journal, attempt)?);
            }
            Self::Classproof { executable, jdk } => {
                command = isolated_command(executable);
                command
                    .arg("run")
                    .arg("--jdk")
                    .arg(jdk.home())
                    .arg("--journal")
                    .arg(journal);
                // A few random hashes can leave a small set in one order by chance. Equal ones on both engines can't.
                match attempt {
                    0 => {}
                    WITH_EQUAL_HASHES => _ = command.arg("--equal-hashes"),
                    seed => _ = command.arg(format!("--seed={seed}")),
                }
            }
        }
        // Unlike options in the environment, this is part of how the user names the program.
        command.envs(env::var_os("CLASSPATH").map(|path| ("CLASSPATH", path)));
        Ok(command)
    }
}

/// One run.
pub struct Run {
    pub record: Record,
    /// Standard error, which is not compared.
    pub errors: String,
}

/// Two engines' runs of a program, compared.
pub struct Trial {
    /// The subject's name, then the reference's. So are `first_runs` and `runs`.
    pub engines: [String; 2],
    pub first_runs: [Run; 2],
    pub runs: [usize; 2],
    pub comparison: Comparison,
}

/// A program, ready to be run any number of times from the same start.
pub struct Experiment {
    stage: Stage,
    patience: Duration,
}

impl Experiment {
    /// `arguments` are those of `java`, for use in `folder`. A run is stopped after `patience`.
    pub fn new(
        folder: &Path,
        arguments: Vec<String>,
        input: Input,
        patience: Duration,
    ) -> Result<Self, RunError> {
        Self::with_isolation(folder, arguments, input, patience, Isolation::Auto)
    }

    /// As [`Experiment::new`], with a choice of how the user's files are protected.
    pub fn with_isolation(
        folder: &Path,
        arguments: Vec<String>,
        input: Input,
        patience: Duration,
        isolation: Isolation,
    ) -> Result<Self, RunError> {
        let stage = Stage::new(folder, arguments, input, isolation)?;
        Ok(Self { stage, patience })
    }

    /// The large folders of tools that a copy goes without.
    pub fn left_out(&self) -> &[PathBuf] {
        self.stage.left_out()
    }

    pub fn run(&self, runner: &Runner) -> Result<Run, RunError> {
        self.attempt(runner, 0, self.patience)
    }

    fn attempt(
        &self,
        runner: &Runner,
        attempt: usize,
        patience: Duration,
    ) -> Result<Run, RunError> {
        let command = runner.command(&self.stage.journal(), attempt)?;
        let performance = self.stage.perform(command, patience)?;
        Ok(Run {
            record: transcribe::transcribe(&performance),
            errors: performance.errors,
        })
    }

    /// Runs the program on both engines, and again while their records differ, to learn what varies by itself.
    pub fn compare(&self, subject: &Runner, reference: &Runner) -> Result<Trial, RunError> {
        let start = Instant::now();
        let ours = self.run(subject)?;
        let is_deadlocked = !ours.record.is_cut_off
            && ours.record.lines(record::ENDING) == [transcribe::NEVER_ENDS];
        let patience = if is_deadlocked {
            DEADLOCK_PATIENCE + 3 * start.elapsed()
        } else {
            self.patience
        };
        let patience = patience.min(self.patience);
        let theirs = self.attempt(reference, 0, patience)?;
        let engines = [subject.name(), reference.name()];
        start::require([&ours, &theirs], &engines)?;

        let mut comparison = Comparison::of(
            slice::from_ref(&ours.record),
            slice::from_ref(&theirs.record),
        );
        let (mut subjects, mut references) =
            (vec![ours.record.clone()], vec![theirs.record.clone()]);
        let mut runs = [1, 1];
        let repeats = if theirs.record.is_cut_off {
            1
        } else {
            VARIATIONS.len()
        };
        for attempt in 1..=repeats {
            if comparison.differ == 0 {
                break;
            }
            let repeat = self.attempt(reference, attempt, patience)?;
            // A JVM that refuses a variation shows nothing about the program.
            if start::has_started(&repeat) {
                references.push(repeat.record);
            }
            runs[1] += 1;
            comparison = Comparison::of(&subjects, &references);
            if comparison.differ > 0 && !ours.record.is_cut_off {
                subjects.push(self.attempt(subject, attempt, self.patience)?.record);
                runs[0] += 1;
                comparison = Comparison::of(&subjects, &references);
            }
        }
        Ok(Trial {
            engines,
            first_runs: [ours, theirs],
            runs,
            comparison,
        })
    }
}
