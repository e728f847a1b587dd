//! The results of comparisons, as they are reported and stored.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::compare::{Conduct, Reason, StepComparison, Verdict, headline};
use crate::fault::Phase;
use crate::generate::Case;
use crate::names::printable;
use crate::oracle::Thrown;

/// How many things were compared, and how each ended.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    pub agree: u64,
    pub differ: u64,
    pub incomparable: u64,
    /// Of those that agree, the ones that both engines accept.
    pub accepted: u64,
    pub reasons: BTreeMap<Reason, u64>,
}

impl Tally {
    pub fn count(&mut self, verdict: Verdict, is_accepted: bool) {
        match verdict {
            Verdict::Agree => {
                self.agree += 1;
                self.accepted += u64::from(is_accepted);
            }
            Verdict::Differ(_) => self.differ += 1,
            Verdict::Incomparable(reason) => {
                self.incomparable += 1;
                *self.reasons.entry(reason).or_default() += 1;
            }
        }
    }

    pub fn merge(&mut self, other: &Self) {
        self.agree += other.agree;
        self.differ += other.differ;
        self.incomparable += other.incomparable;
        self.accepted += other.accepted;
        for (&reason, count) in &other.reasons {
            *self.reasons.entry(reason).or_default() += count;
        }
    }

    pub fn total(&self) -> u64 {
        self.agree + self.differ + self.incomparable
    }
}

/// A step on which two engines do not agree.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mismatch {
    #[serde(flatten)]
    pub verdict: Verdict,
    /// A binary name.
    pub class: String,
    pub loader: String,
    /// The jar or folder that the class is in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    /// What was done with the class, such as `link`.
    pub step: String,
    pub subject: Side,
    pub reference: Side,
}

/// One engine's side of a [`Mismatch`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Side {
    /// Empty if it accepted. Our loader lists one error for each bad method.
    pub thrown: Vec<RecordedError>,
    /// What a program returned.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub returned: Option<String>,
    /// How it died, hung or panicked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lost: Option<String>,
    /// The classes that only this engine asked for, or all in order if just that differs, each as `CLASS from LOADER`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub loads: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RecordedError {
    pub phase: Phase,
    pub error: String,
    /// All its lines.
    pub message: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rule: Option<String>,
}

impl Mismatch {
    /// The step of `case` with this index.
    pub fn at_step(case: &Case, index: usize, comparison: &StepComparison) -> Self {
        let step = &case.steps[index];
        let loaders: Vec<_> = case.loaders.iter().map(|loader| &*loader.name).collect();
        Self {
            verdict: comparison.verdict,
            class: step.class.dotted(),
            loader: loaders[step.loader].to_owned(),
            source: None,
            step: step.action.to_string(),
            subject: Side::of(&comparison.subject, &loaders),
            reference: Side::of(&comparison.reference, &loaders),
        }
    }
}

impl Side {
    /// What the engine did, in words that are safe to print. Where only the details of a VerifyError set it apart from
    /// the `other`, they are given too.
    pub fn lines(&self, other: &Self) -> Vec<String> {
        let mut lines = Vec::from_iter(self.lost.clone());
        for (index, failure) in self.thrown.iter().enumerate() {
            let or = if index == 0 {
                ""
            } else {
                "or, at another method, "
            };
            lines.push(format!("{or}fails in phase {}", failure.phase));
            lines.push(failure.error.clone());
            lines.push(headline(&failure.message));
            if let (0, Some(rival)) = (index, other.thrown.first())
                && headline(&rival.message) == headline(&failure.message)
            {
                let details = failure.message.lines().skip(1);
                let own = details.filter(|&line| !rival.message.lines().any(|it| it == line));
                lines.extend(own.take(5).map(str::to_owned));
            }
        }
        lines.extend(
            self.returned
                .iter()
                .flat_map(|text| text.split('\n'))
                .map(headline),
        );
        if lines.is_empty() {
            lines.push("succeeds".to_owned());
        }
        lines.extend(self.loads.iter().map(|load| format!("asks for {load}")));
        lines.iter().map(|line| printable(line)).collect()
    }

    pub(super) fn of(conduct: &Conduct, loaders: &[&str]) -> Self {
        let failure = |Thrown {
                           phase,
                           error,
                           message,
                           rule,
                       }| RecordedError {
            phase,
            error,
            message,
            rule: rule.map(Into::into),
        };
        let requests = conduct
            .extra_requests
            .iter()
            .chain(&conduct.misordered_requests);
        Self {
            thrown: conduct.thrown.iter().cloned().map(failure).collect(),
            returned: conduct.returned.clone(),
            lost: conduct.loss.as_ref().map(ToString::to_string),
            loads: requests
                .map(|request| {
                    format!(
                        "{} from {}",
                        request.class.dotted(),
                        loaders[request.loader]
                    )
                })
                .collect(),
        }
    }
}

/// What `diff` found.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Report {
    /// The subject's name, then the reference's.
    pub engines: [String; 2],
    pub classes: u64,
    /// The references that were resolved, if any were.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub references: Option<u64>,
    #[serde(flatten)]
    pub tally: Tally,
    pub discrepancies: Vec<Mismatch>,
    pub incomparables: Vec<Mismatch>,
}

impl Report {
    /// Takes over the comparisons of a part.
    pub(crate) fn absorb(&mut self, part: Self) {
        self.classes += part.classes;
        self.references = self
            .references
            .map(|references| references + part.references.unwrap_or(0));
        self.tally.merge(&part.tally);
        self.discrepancies.extend(part.discrepancies);
        self.incomparables.extend(part.incomparables);
    }

    pub(super) fn add(&mut self, step: &StepComparison, describe: impl FnOnce() -> Mismatch) {
        match step.verdict {
            Verdict::Agree => self.tally.count(Verdict::Agree, step.is_accepted()),
            _ => self.add_mismatch(describe()),
        }
    }

    pub(super) fn add_mismatch(&mut self, mismatch: Mismatch) {
        self.tally.count(mismatch.verdict, false);
        let differs = matches!(mismatch.verdict, Verdict::Differ(_));
        if differs {
            &mut self.discrepancies
        } else {
            &mut self.incomparables
        }
        .push(mismatch);
    }

    /// Puts the gravest first, and then goes by name.
    pub(crate) fn sort(&mut self) {
        for list in [&mut self.discrepancies, &mut self.incomparables] {
            list.sort_by(|one, other| {
                (one.verdict, &one.class, &one.loader).cmp(&(
                    other.verdict,
                    &other.class,
                    &other.loader,
                ))
            });
        }
    }
}
