//! What can judge a case, and two of them held against each other.

use super::compare::{Aspect, Comparison, Reason, Verdict};
use crate::generate::Case;
use crate::oracle::{Extent, OracleError, Transcript};

/// A class loader on trial, or the one that it is tried against.
pub trait Engine: Send + Sync {
    /// What reports call it.
    fn name(&self) -> String;

    /// Takes the steps of each case with fresh loaders.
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
}

impl Pair {
    pub fn new(subject: impl Engine + 'static, reference: impl Engine + 'static) -> Self {
        Self {
            subject: Box::new(subject),
            reference: Box::new(reference),
            referee: None,
        }
    }

    #[must_use]
    pub fn with_referee(self, referee: impl Engine + 'static) -> Self {
        Self {
            referee: Some(Box::new(referee)),
            ..self
        }
    }

    #[must_use]
    pub fn fresh(&self) -> Self {
        let referee = self.referee.as_ref().map(|referee| referee.fresh());
        Self {
            subject: self.subject.fresh(),
            reference: self.reference.fresh(),
            referee,
        }
    }

    /// The subject's name, then the reference's.
    pub fn names(&self) -> [String; 2] {
        [self.subject.name(), self.reference.name()]
    }

    pub fn compare(&mut self, cases: &[Case]) -> Result<Vec<Comparison>, OracleError> {
        let transcripts = self
            .subject
            .judge(cases)?
            .into_iter()
            .zip(self.reference.judge(cases)?);
        let mut comparisons: Vec<_> = transcripts
            .map(|(ours, theirs)| Comparison::new(ours, theirs))
            .collect();
        if let Some(referee) = &mut self.referee {
            for (case, comparison) in cases.iter().zip(&mut comparisons) {
                excuse_method_order(&mut **referee, case, comparison)?;
            }
        }
        Ok(comparisons)
    }

    pub fn compare_one(&mut self, case: &Case) -> Result<Comparison, OracleError> {
        Ok(self.compare(std::slice::from_ref(case))?.remove(0))
    }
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
