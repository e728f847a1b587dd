//! Playing many trials of one family.

use std::collections::BTreeMap;
use std::fs;
use std::path::{self, Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use arbitrary::Unstructured;
use fastrand::Rng;
use serde::Serialize;

use super::shrink::shrink_choices;
use super::{Played, Trial, TrialError, TrialFamily};
use crate::diff::campaign::Shard;
use crate::diff::{Contest, lanes, panics};

/// The version of the summary's format.
const VERSION: u32 = 1;
/// The random bytes for one input.
const CHOICES: usize = 4096;
/// Findings past this many are saved as they were generated.
const MOST_SHRUNK: usize = 8;

/// A campaign of trials. Each input depends only on the seed and its own number.
pub struct Series<'a> {
    pub family: TrialFamily,
    pub contest: &'a Contest,
    pub seed: u64,
    /// The size of the whole series, of which this process plays `shard`.
    pub cases: Option<u64>,
    pub time: Option<Duration>,
    pub shard: Shard,
    pub jobs: usize,
    /// Each finding gets a new folder in this one.
    pub out: &'a Path,
    /// Once set, no more inputs are played or shrunk.
    pub interrupt: &'a AtomicBool,
}

#[derive(Debug, Default, Serialize)]
pub struct SeriesSummary {
    pub version: u32,
    pub family: &'static str,
    pub seed: u64,
    /// The release of the JDK.
    pub jdk: u16,
    pub cases: u64,
    pub seconds: f64,
    pub interrupted: bool,
    pub agree: u64,
    pub differ: u64,
    pub incomparable: u64,
    /// What both sides did, and how often.
    pub agreements: BTreeMap<&'static str, u64>,
    /// Why cases were incomparable, and how often.
    pub reasons: BTreeMap<&'static str, u64>,
    pub findings: Vec<Discrepancy>,
}

/// All the inputs that differ for one cause.
#[derive(Debug, Serialize)]
pub struct Discrepancy {
    pub cause: String,
    pub cases: u64,
    /// The number of the first, from 0.
    pub first_case: u64,
    /// Of the first, after shrinking.
    pub details: String,
    /// Where that is saved.
    pub folder: PathBuf,
}

impl Series<'_> {
    /// `observe` sees the summary after each input.
    pub fn run(
        &self,
        mut observe: impl FnMut(&SeriesSummary),
    ) -> Result<SeriesSummary, TrialError> {
        let start = Instant::now();
        let mut summary = SeriesSummary {
            version: VERSION,
            family: self.family.name,
            seed: self.seed,
            jdk: self.contest.jdk.release(),
            ..SeriesSummary::default()
        };
        let trials = (0..self.jobs).map(|_| (self.family.start)(self.contest));
        lanes::run(
            trials.collect::<Result<_, _>>()?,
            |trial, position| {
                let number = self.shard.case(position as u64);
                let is_over = self.is_interrupted()
                    || self.cases.is_some_and(|cases| number >= cases)
                    || self.time.is_some_and(|time| start.elapsed() >= time);
                if is_over {
                    return None;
                }
                let played = play_in_scratch(&mut **trial, &self.choices(number));
                Some(played.map(|played| (number, played)))
            },
            |(number, played)| {
                self.record(&mut summary, number, played)?;
                observe(&summary);
                Ok(())
            },
        )?;
        summary.seconds = start.elapsed().as_secs_f64();
        summary.interrupted = self.is_interrupted();
        Ok(summary)
    }

    fn is_interrupted(&self) -> bool {
        self.interrupt.load(Ordering::Relaxed)
    }

    fn choices(&self, number: u64) -> Vec<u8> {
        let mut choices = vec![0; CHOICES];
        let series = Rng::with_seed(self.seed).u64(..);
        Rng::with_seed(series ^ number).fork().fill(&mut choices);
        choices
    }

    fn record(
        &self,
        summary: &mut SeriesSummary,
        number: u64,
        played: Played,
    ) -> Result<(), TrialError> {
        summary.cases += 1;
        match played {
            Played::Agree(what) => {
                summary.agree += 1;
                *summary.agreements.entry(what).or_default() += 1;
            }
            Played::Incomparable(reason) => {
                summary.incomparable += 1;
                *summary.reasons.entry(reason).or_default() += 1;
            }
            Played::Differ { cause, details } => {
                summary.differ += 1;
                let findings = &mut summary.findings;
                match findings.iter_mut().find(|known| known.cause == cause) {
                    Some(known) => known.cases += 1,
                    None => findings.push(self.save(
                        number,
                        cause,
                        details,
                        findings.len() < MOST_SHRUNK,
                    )?),
                }
            }
        }
        Ok(())
    }

    /// Builds the input again, in a folder that stays.
    fn save(
        &self,
        number: u64,
        cause: String,
        mut details: String,
        shrinks: bool,
    ) -> Result<Discrepancy, TrialError> {
        let mut trial = (self.family.start)(self.contest)?;
        let choices = shrink_choices(self.choices(number), |choices| {
            if !shrinks || self.is_interrupted() {
                return Ok::<_, TrialError>(false);
            }
            let played = play_in_scratch(&mut *trial, choices)?;
            Ok(matches!(played, Played::Differ { cause: same, .. } if same == cause))
        })?;

        fs::create_dir_all(self.out)?;
        let prefix = format!("{}-{}-{number}-", self.family.name, self.seed);
        let folder = tempfile::Builder::new()
            .prefix(&prefix)
            .tempdir_in(self.out)?
            .keep();
        let input = path::absolute(folder.join("input"))?;
        fs::create_dir(&input)?;
        if let Played::Differ {
            details: shrunk, ..
        } = play(&mut *trial, &choices, &input)?
        {
            details = shrunk;
        }
        fs::write(
            folder.join("difference.txt"),
            format!("{cause}\n\n{details}\n"),
        )?;
        Ok(Discrepancy {
            cause,
            cases: 1,
            first_case: number,
            details,
            folder,
        })
    }
}

fn play_in_scratch(trial: &mut dyn Trial, choices: &[u8]) -> Result<Played, TrialError> {
    let scratch = tempfile::Builder::new().prefix("classproof-").tempdir()?;
    play(trial, choices, &path::absolute(scratch.path())?)
}

fn play(trial: &mut dyn Trial, choices: &[u8], folder: &Path) -> Result<Played, TrialError> {
    panics::catch(|| trial.play(&mut Unstructured::new(choices), folder)).unwrap_or_else(|panic| {
        Ok(Played::Differ {
            cause: "classproof panics".to_owned(),
            details: panic.to_string(),
        })
    })
}
