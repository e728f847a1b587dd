//! What can judge a case, and two of them held against each other.

use super::compare::{Aspect, Comparison, Reason, Verdict};
use super::{Jvm, Own, SetupError};
use crate::generate::Case;
use crate::jdk::{Jdk, Launch};
use crate::oracle::{Extent, OracleError, Transcript};

/// A class loader on trial, or the one that it is tried against.
pub trait Engine: Send + Sync {
    /// What reports call it.
    fn name(&self) -> String;

    /// Takes the steps of each case with fresh loaders, and gives one transcript for each case, with one
    /// observation for each step unless it was lost on the way.
    fn judge(&mut self, cases: &[Case]) -> Result<Vec<Transcript>, OracleError>;

    /// The same engine with no memory of earlier cases: for a JVM, a new process.
    fn fresh(&self) -> Box<dyn Engine>;
}

/// The two engines of a comparison.
pub struct Pair {
    subject: Box<dyn Engine>,
    reference: Box<dyn Engine>,
    /// Where both are JVMs: our loader, which alone can tell that a class has several bad methods.
    referee: Option<Box<dyn Engine>>,
    /// The least grave aspect that counts.
    finest: Aspect,
}

impl Pair {
    /// Your engine on trial against the JVM of `jdk`. Of a class with several bad methods, it may throw the error of any.
    pub fn against_jvm(subject: impl Engine + 'static, jdk: &Jdk) -> Result<Self, SetupError> {
        let referee = Own::new(jdk, &Launch::default())?;
        Ok(Self::new(subject, Jvm::new(jdk)?).with_referee(referee))
    }

    /// Compares only `finest` and the aspects that are graver. An engine that has its own wording, and does not
    /// report what its loaders are asked for, can be held to [`Aspect::Result`].
    #[must_use]
    pub fn down_to(self, finest: Aspect) -> Self {
        Self { finest, ..self }
    }

    /// `subject` is on trial, and `reference` is taken to be right.
    pub fn new(subject: impl Engine + 'static, reference: impl Engine + 'static) -> Self {
        Self {
            subject: Box::new(subject),
            reference: Box::new(reference),
            referee: None,
            finest: Aspect::Message,
        }
    }

    /// Adds an engine that lists every error which a JVM may throw, so that the order of methods is no difference.
    #[must_use]
    pub fn with_referee(self, referee: impl Engine + 'static) -> Self {
        Self {
            referee: Some(Box::new(referee)),
            ..self
        }
    }

    /// The same pair with no memory of earlier cases.
    #[must_use]
    pub fn fresh(&self) -> Self {
        let referee = self.referee.as_ref().map(|referee| referee.fresh());
        Self {
            subject: self.subject.fresh(),
            reference: self.reference.fresh(),
            referee,
            finest: self.finest,
        }
    }

    /// The subject's name, then the reference's.
    pub fn names(&self) -> [String; 2] {
        [self.subject.name(), self.reference.name()]
    }

    /// One comparison for each case. A batch is faster than its cases one by one.
    pub fn compare(&mut self, cases: &[Case]) -> Result<Vec<Comparison>, OracleError> {
        let ours = whole_answer(&mut *self.subject, cases)?;
        let transcripts = ours
            .into_iter()
            .zip(whole_answer(&mut *self.reference, cases)?);
        let mut comparisons: Vec<_> = transcripts
            .map(|(ours, theirs)| Comparison::new(ours, theirs))
            .collect();
        for step in comparisons
            .iter_mut()
            .flat_map(|comparison| &mut comparison.steps)
        {
            if matches!(step.verdict, Verdict::Differ(aspect) if aspect > self.finest) {
                step.verdict = Verdict::Agree;
            }
        }
        if let Some(referee) = &mut self.referee {
            for (case, comparison) in cases.iter().zip(&mut comparisons) {
                excuse_method_order(&mut **referee, case, comparison)?;
            }
        }
        Ok(comparisons)
    }

    /// As [`Pair::compare`], for a single case.
    pub fn compare_one(&mut self, case: &Case) -> Result<Comparison, OracleError> {
        Ok(self.compare(std::slice::from_ref(case))?.remove(0))
    }
}

/// An engine that leaves out cases or steps would otherwise agree on them.
fn whole_answer(engine: &mut dyn Engine, cases: &[Case]) -> Result<Vec<Transcript>, OracleError> {
    let transcripts = engine.judge(cases)?;
    let is_whole = |(case, transcript): (&Case, &Transcript)| {
        transcript.loss.is_some() || transcript.steps.len() == case.steps.len()
    };
    if transcripts.len() == cases.len() && cases.iter().zip(&transcripts).all(is_whole) {
        return Ok(transcripts);
    }
    let problem = format!(
        "{} did not answer for each step of each case",
        engine.name()
    );
    Err(OracleError::Engine(problem.into()))
}

/// Two JVMs need not verify methods in the same order, which matters to a class with a bad one.
fn excuse_method_order(
    referee: &mut dyn Engine,
    case: &Case,
    comparison: &mut Comparison,
) -> Result<(), OracleError> {
    if let Verdict::Differ(_) = comparison.verdict() {
        let opinions = referee.judge(std::slice::from_ref(case))?.remove(0).steps;
        for (step, opinion) in comparison.steps.iter_mut().zip(opinions) {
            let is_excused = match step.verdict {
                Verdict::Differ(Aspect::Verdict) => opinion.may_pass,
                Verdict::Differ(Aspect::Error | Aspect::Message) => opinion.thrown.len() > 1,
                Verdict::Differ(Aspect::Loads) => opinion.extent == Extent::Union,
                _ => false,
            };
            if is_excused {
                step.verdict = Verdict::Incomparable(Reason::MethodOrder);
            }
        }
    }
    Ok(())
}
