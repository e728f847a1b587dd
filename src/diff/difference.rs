//! The first case on which two engines differ, made small enough for the message of a failed test.

use std::fmt;

use super::{Mismatch, Pair, Verdict, shrink};
use crate::generate::Case;
use crate::names::printable;
use crate::oracle::OracleError;

/// A case on which two engines differ. It displays as what each did, and then the case in the text form.
#[derive(Clone, Debug)]
pub struct Difference {
    /// The subject's name, then the reference's.
    pub engines: [String; 2],
    pub case: Case,
    pub mismatch: Mismatch,
}

impl Pair {
    /// The first of `cases` on which the engines differ, shrunk for as long as they differ in the same aspect.
    pub fn find_difference(&mut self, cases: &[Case]) -> Result<Option<Difference>, OracleError> {
        for (case, comparison) in cases.iter().zip(self.compare(cases)?) {
            if let Some((index, step)) = comparison.decisive_step()
                && let Verdict::Differ(_) = step.verdict
            {
                let mismatch = Mismatch::at_step(case, index, step);
                return self.shrunk(case, mismatch).map(Some);
            }
        }
        Ok(None)
    }

    fn shrunk(&mut self, case: &Case, mut mismatch: Mismatch) -> Result<Difference, OracleError> {
        let still_differs = |candidate: &Case| match self.compare_one(candidate)?.decisive_step() {
            Some((index, step)) if step.verdict == mismatch.verdict => {
                mismatch = Mismatch::at_step(candidate, index, step);
                Ok::<_, OracleError>(true)
            }
            _ => Ok(false),
        };
        let case = shrink(case.clone(), still_differs, || false)?;
        Ok(Difference {
            engines: self.names(),
            case,
            mismatch,
        })
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Mismatch {
            step,
            class,
            subject,
            reference,
            ..
        } = &self.mismatch;
        writeln!(formatter, "at the step `{step}` of {}:", printable(class))?;
        let sides = [subject.lines(reference), reference.lines(subject)];
        for (engine, lines) in self.engines.iter().zip(sides) {
            writeln!(formatter, "  {engine}")?;
            for line in lines {
                writeln!(formatter, "    {line}")?;
            }
        }
        write!(formatter, "{}", self.case.to_text())
    }
}
