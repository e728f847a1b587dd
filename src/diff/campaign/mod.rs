//! Looking for discrepancies: dealing cases, comparing them on all cores, and making findings of those that differ.

mod deck;
mod seeds;
mod steering;
mod store;
mod summary;
mod triage;

use std::io;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use deck::Card;
pub use deck::{Deck, Mix};
pub use seeds::Seeds;
pub use store::Store;
pub use summary::{Finding, Shard, Summary};
use triage::Triage;

use super::{Comparison, Pair, StepComparison, Verdict, lanes};
use crate::oracle::{Loss, OracleError};

/// How many cases go to a JVM at once.
const BATCH: u64 = 64;

#[derive(Debug, thiserror::Error)]
pub enum CampaignError {
    #[error(transparent)]
    Oracle(#[from] OracleError),
    #[error("cannot save findings in {}", folder.display())]
    Save { folder: PathBuf, source: io::Error },
    #[error("cannot merge: {0}")]
    Merge(String),
    #[error("programs are only generated, never mutated, and need JDK 17 or later")]
    NoPrograms,
    #[error("no mutator has such a name; there are {}", .0.join(", "))]
    NoMutator(Vec<&'static str>),
}

pub struct Campaign<'a> {
    pub deck: &'a Deck,
    pub pair: &'a Pair,
    pub store: &'a Store,
    /// The size of the whole campaign, of which this process plays `shard`.
    pub cases: Option<u64>,
    pub time: Option<Duration>,
    pub shard: Shard,
    pub jobs: usize,
    /// Whether the subject is our loader, which names the rules that it applies.
    pub counts_rules: bool,
    /// Once set, no more cases are dealt or shrunk, and what has been found is saved.
    pub interrupt: &'a AtomicBool,
}

/// What a running campaign has to tell.
pub enum Event<'a> {
    Progress(&'a Summary),
    /// A new cause, shrunk and saved.
    Found(&'a Finding),
}

/// A case's number, and the case with its comparison unless making it panicked.
type Played = (u64, Result<(Card, Comparison), Loss>);

impl Campaign<'_> {
    pub fn run(&self, mut observe: impl FnMut(Event<'_>)) -> Result<Summary, CampaignError> {
        let start = Instant::now();
        let mut summary = Summary::new(
            self.deck.seed(),
            self.pair.names(),
            self.shard,
            self.counts_rules,
        );
        let mut triage = Triage::new(self);
        let is_over =
            || self.is_interrupted() || self.time.is_some_and(|time| start.elapsed() >= time);
        lanes::run(
            (0..self.jobs).map(|_| self.pair.fresh()).collect(),
            |pair, batch| {
                let numbers = self.numbers(batch as u64);
                (!numbers.is_empty() && !is_over()).then(|| self.play(pair, &numbers))
            },
            |batch| {
                for (number, played) in batch {
                    let known = summary.findings.len();
                    record(&mut summary, &mut triage, number, played)?;
                    summary.findings[known..]
                        .iter()
                        .for_each(|finding| observe(Event::Found(finding)));
                }
                summary.seconds = start.elapsed().as_secs_f64();
                observe(Event::Progress(&summary));
                Ok(())
            },
        )?;
        summary.interrupted = self.is_interrupted();
        summary.sort_findings();
        Ok(summary)
    }

    fn is_interrupted(&self) -> bool {
        self.interrupt.load(Ordering::Relaxed)
    }

    fn numbers(&self, batch: u64) -> Vec<u64> {
        let numbers =
            (batch * BATCH..(batch + 1) * BATCH).map(|position| self.shard.case(position));
        numbers
            .take_while(|&number| number < self.cases.unwrap_or(u64::MAX))
            .collect()
    }

    fn play(&self, pair: &mut Pair, numbers: &[u64]) -> Result<Vec<Played>, CampaignError> {
        let cards: Vec<_> = numbers
            .iter()
            .map(|&number| self.deck.deal(number))
            .collect();
        let cases: Vec<_> = cards
            .iter()
            .map(|card| {
                card.as_ref()
                    .map(|card| card.case.clone())
                    .unwrap_or_default()
            })
            .collect();
        let played = cards
            .into_iter()
            .zip(pair.compare(&cases)?)
            .map(|(card, comparison)| Ok((card?, comparison)));
        Ok(numbers.iter().copied().zip(played).collect())
    }
}

fn record(
    summary: &mut Summary,
    triage: &mut Triage<'_>,
    number: u64,
    played: Result<(Card, Comparison), Loss>,
) -> Result<(), CampaignError> {
    summary.cases += 1;
    let verdict = match played {
        Ok((_, comparison)) if comparison.verdict() == Verdict::Agree => {
            for rule in comparison.confirmed_rules() {
                summary
                    .rules
                    .get_mut(rule)
                    .into_iter()
                    .for_each(|hits| *hits += 1);
            }
            summary.tally.count(
                Verdict::Agree,
                comparison.steps.iter().all(StepComparison::is_accepted),
            );
            return Ok(());
        }
        Ok((card, comparison)) => triage.file(&mut summary.findings, number, &card, &comparison)?,
        Err(panic) => triage::file_panic(&mut summary.findings, number, panic),
    };
    summary.tally.count(verdict, false);
    Ok(())
}
