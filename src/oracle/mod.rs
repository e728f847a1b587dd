//! The real JVM as an engine: long-lived workers and what they observe.
//!
//! A [`Script`] describes loaders and asks questions. An [`Oracle`] sends scripts in batches to a JVM that runs the
//! Java in `javasrc/oracle`, and gets one [`Observation`] for each question.

mod answer;
mod launch;
mod observation;
mod options;
mod probe;
mod program;
pub mod run;
mod script;
pub(crate) mod system;
mod worker;

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

pub use launch::isolated_command;
pub use observation::{Extent, Loss, Observation, Request, Thrown, Transcript};
use options::joined;
pub use options::loading_options;
pub use probe::{MemberProbe, Probe, Resolution};
pub use program::Program;
pub use script::{LoaderSpec, Parent, Script};
use worker::Worker;

use crate::jdk::{Jdk, JdkError};

/// Why an engine cannot be asked.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum OracleError {
    #[error(transparent)]
    Jdk(#[from] JdkError),
    #[error("cannot {action}")]
    Io {
        action: &'static str,
        source: io::Error,
    },
    #[error("javac cannot compile the oracle: {0}")]
    Compile(String),
    #[error("the JVM did not start: it {0}")]
    Start(Loss),
    /// For an [`Engine`](crate::diff::Engine) of your own that cannot work at all.
    #[error(transparent)]
    Engine(Box<dyn std::error::Error + Send + Sync>),
}

impl OracleError {
    fn trying_to(action: &'static str) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::Io { action, source }
    }
}

/// How to start a JVM that answers scripts. It is cheap to clone.
#[derive(Clone)]
pub struct Setup {
    program: Arc<Program>,
    /// The `classproof` whose `run` is to stand in for the JDK's `java`.
    pub stand_in: Option<PathBuf>,
    /// More options for `java`, such as the application's class path.
    pub options: Vec<OsString>,
    /// How long one answer may take.
    pub patience: Duration,
    /// What each JVM is told before anything else.
    pub prelude: Arc<Script>,
}

impl Setup {
    /// Compiles the oracle for `jdk`, unless it is in the cache.
    pub fn new(jdk: &Jdk) -> Result<Self, OracleError> {
        let program = Arc::new(Program::oracle(jdk)?);
        Ok(Self {
            program,
            stand_in: None,
            options: Vec::new(),
            patience: Duration::from_secs(30),
            prelude: Arc::default(),
        })
    }

    /// Gives the JVM's application loader this class path, for [`Script::add_application_loader`].
    pub fn set_class_path(&mut self, class_path: &[PathBuf]) {
        let own = [self.program.folder().to_owned()];
        // An empty class path would be the current folder.
        let class_path = if class_path.is_empty() {
            &own
        } else {
            class_path
        };
        self.options.extend([
            joined("-Xbootclasspath/a:", &own),
            "-cp".into(),
            joined("", class_path),
        ]);
    }

    pub fn jdk(&self) -> &Jdk {
        &self.program.jdk
    }
}

/// One JVM at a time, started when first needed and again after each that dies or hangs.
pub struct Oracle {
    setup: Setup,
    worker: Option<Worker>,
}

impl Oracle {
    pub fn new(setup: Setup) -> Self {
        Self {
            setup,
            worker: None,
        }
    }

    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    /// Follows each script. One that a JVM doesn't survive gets a second try as the first work of a new JVM, so
    /// that a loss is blamed only on the script that causes it.
    pub fn follow(&mut self, scripts: &[Script]) -> Result<Vec<Transcript>, OracleError> {
        let mut transcripts = Vec::with_capacity(scripts.len());
        let mut retried = None;
        while transcripts.len() < scripts.len() {
            let mut worker = self
                .worker
                .take()
                .map_or_else(|| Worker::start(&self.setup), Ok)?;
            let pending = &scripts[transcripts.len()..];
            worker.send(pending);
            let mut transcribed = pending.iter().map(|script| worker.transcribe(script));
            let lost = transcribed.find_map(|transcript| {
                if transcript.loss.is_some() {
                    return Some(transcript);
                }
                transcripts.push(transcript);
                None
            });
            match lost {
                None => self.worker = Some(worker),
                Some(transcript) if retried == Some(transcripts.len()) => {
                    transcripts.push(transcript)
                }
                Some(_) => retried = Some(transcripts.len()),
            }
        }
        Ok(transcripts)
    }
}
