//! The cases of a campaign. Each depends only on the seed, the options and its own number, so any part of a campaign
//! can be played again, anywhere.

use std::sync::OnceLock;

use arbitrary::Unstructured;
use fastrand::Rng;

use super::steering::{Pilot, Weights};
use super::{CampaignError, Seeds};
use crate::dialect::Dialect;
use crate::diff::{Own, panics};
use crate::generate::{Case, Family, Mutator};
use crate::oracle::Loss;

/// The random bytes for one generator or mutator.
const ENTROPY: usize = 8192;

/// The share of cases that are programs, where there are others too. A program takes as long as ten of those.
const PROGRAMS: f32 = 0.04;
/// The share of generated cases that are left valid.
const UNCHANGED: f32 = 0.3;
/// The share of mutants that get a second change, which tests the order of the checks.
const TWICE_CHANGED: f32 = 0.1;
/// The share of mutants that start from a real class, where there are both kinds.
const REAL: f32 = 0.25;
/// The share of generated mutants that start from a case of the mutator's own family.
const OWN_FAMILY: f32 = 0.85;

/// How many cases a mutator is offered before another is chosen, and how many mutators are tried.
const OFFERS: usize = 3;
const ATTEMPTS: usize = 8;

/// The number of the first case of each stage, and the size of the pilot that steers it.
const STAGES: [(u64, u64); 4] = [
    (0, 0),
    (1 << 13, 1 << 11),
    (1 << 16, 1 << 13),
    (1 << 18, 1 << 15),
];

/// What a campaign's cases are made from.
pub struct Mix {
    pub families: Vec<Family>,
    /// A part of the name of every mutator that is to be used.
    pub mutator: Option<String>,
    pub seeds: Option<Seeds>,
    /// Whether the families only give their mutators, for the seeds.
    pub only_seeds: bool,
}

pub struct Deck {
    seed: u64,
    dialect: Dialect,
    /// The families whose cases may be mutated. Programs never are, since only our own code is run.
    generators: Vec<Family>,
    programs: Vec<Family>,
    program_share: f32,
    mutators: Vec<(Family, Mutator)>,
    seeds: Option<Seeds>,
    /// Our loader, on which pilots run.
    scout: Own,
    weights: [OnceLock<Weights>; STAGES.len()],
}

/// A case, and how it came about.
pub struct Card {
    pub case: Case,
    /// `None` for a real class.
    base: Option<Family>,
    mutators: Vec<usize>,
}

impl Deck {
    /// Fails if `mix` leaves nothing to deal.
    pub fn new(seed: u64, dialect: Dialect, mix: Mix, scout: Own) -> Result<Self, CampaignError> {
        let Mix {
            families,
            mutator,
            seeds,
            only_seeds,
        } = mix;
        let all = families
            .iter()
            .flat_map(|&family| family.mutators().into_iter().map(move |one| (family, one)));
        let (mutators, others): (Vec<_>, Vec<_>) =
            all.partition(|(_, one)| mutator.as_ref().is_none_or(|part| one.name.contains(part)));
        if mutators.is_empty() && !others.is_empty() {
            return Err(CampaignError::NoMutator(
                others.iter().map(|(_, other)| other.name).collect(),
            ));
        }
        let generators = if only_seeds && seeds.is_some() {
            Vec::new()
        } else {
            families
        };
        let (programs, generators): (Vec<_>, Vec<_>) =
            generators.into_iter().partition(|family| family.is_run());
        let has_programs = !programs.is_empty() && dialect.can_be_run() && mutator.is_none();
        let program_share = match (has_programs, mutators.is_empty()) {
            (true, true) => 1.0,
            (true, false) => PROGRAMS,
            (false, false) => 0.0,
            (false, true) => return Err(CampaignError::NoPrograms),
        };
        Ok(Self {
            seed,
            dialect,
            generators,
            programs,
            program_share,
            mutators,
            seeds,
            scout,
            weights: Default::default(),
        })
    }

    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// The case with this number, unless a generator or a mutator panics.
    pub fn deal(&self, number: u64) -> Result<Card, Loss> {
        let stage = STAGES.partition_point(|&(first, _)| first <= number) - 1;
        self.draw(number, self.weights(stage))
    }

    /// For example `code + swap-operands`.
    pub fn origin(&self, card: &Card) -> String {
        let base = card.base.map_or("real", Into::into);
        let mutators = card
            .mutators
            .iter()
            .map(|&mutator| self.mutators[mutator].1.name);
        std::iter::once(base)
            .chain(mutators)
            .collect::<Vec<_>>()
            .join(" + ")
    }

    /// Each stage is steered by what our loader makes of a sample of the stage before. No JVM has a say, so all shards
    /// come to the same weights.
    fn weights(&self, stage: usize) -> &Weights {
        self.weights[stage].get_or_init(|| {
            let mut pilot = Pilot::new(self.mutators.len());
            if let Some(before) = stage.checked_sub(1) {
                let numbers = (STAGES[before].0..).take(STAGES[stage].1 as usize);
                for card in
                    numbers.filter_map(|number| self.draw(number, self.weights(before)).ok())
                {
                    if let [mutator] = card.mutators[..] {
                        let thrown = self
                            .scout
                            .transcribe(&card.case)
                            .steps
                            .into_iter()
                            .flat_map(|step| step.thrown);
                        pilot.note(mutator, thrown.filter_map(|thrown| thrown.rule).next());
                    }
                }
            }
            pilot.weights()
        })
    }

    fn draw(&self, number: u64, weights: &Weights) -> Result<Card, Loss> {
        let rng =
            &mut Rng::with_seed(Rng::with_seed(Rng::with_seed(self.seed).u64(..) ^ number).u64(..));
        panics::catch(|| {
            if rng.f32() < self.program_share {
                let family = rng.choice(&self.programs).copied();
                return self.base(rng, family);
            }
            let is_mutant = self.generators.is_empty() || rng.f32() >= UNCHANGED;
            let mutant = (0..ATTEMPTS)
                .take_while(|_| is_mutant)
                .find_map(|_| self.mutant(rng, weights));
            mutant.unwrap_or_else(|| {
                let family = rng.choice(&self.generators).copied();
                self.base(rng, family)
            })
        })
    }

    fn mutant(&self, rng: &mut Rng, weights: &Weights) -> Option<Card> {
        let first = weights.choose(rng)?;
        let mut card = (0..OFFERS).find_map(|_| {
            let family = if self.generators.is_empty() || (self.seeds.is_some() && rng.f32() < REAL)
            {
                None
            } else if rng.f32() < OWN_FAMILY {
                Some(self.mutators[first].0)
            } else {
                rng.choice(&self.generators).copied()
            };
            let mut card = self.base(rng, family);
            self.mutate(rng, &mut card, first).then_some(card)
        })?;
        if rng.f32() < TWICE_CHANGED {
            let second = weights.choose(rng)?;
            self.mutate(rng, &mut card, second);
        }
        Some(card)
    }

    fn base(&self, rng: &mut Rng, family: Option<Family>) -> Card {
        let case = match (family, &self.seeds) {
            (Some(family), _) => {
                with_entropy(rng, |u| family.generate(u, self.dialect)).unwrap_or_default()
            }
            (None, Some(seeds)) => seeds.choose(rng),
            (None, None) => Case::default(),
        };
        Card {
            case,
            base: family,
            mutators: Vec::new(),
        }
    }

    fn mutate(&self, rng: &mut Rng, card: &mut Card, mutator: usize) -> bool {
        let mutant = with_entropy(rng, |u| {
            self.mutators[mutator].1.apply(u, &card.case, self.dialect)
        });
        let Some(mutant) = mutant.filter(|mutant| *mutant != card.case) else {
            return false;
        };
        card.case = mutant;
        card.mutators.push(mutator);
        true
    }
}

fn with_entropy<T>(rng: &mut Rng, consumer: impl FnOnce(&mut Unstructured<'_>) -> T) -> T {
    let mut bytes = [0; ENTROPY];
    rng.fill(&mut bytes);
    consumer(&mut Unstructured::new(&bytes))
}
