//! From a case that does not agree to a finding: merged by cause, confirmed, saved and shrunk.

use super::deck::Card;
use super::{Campaign, CampaignError, Finding};
use crate::diff::cause::Cause;
use crate::diff::compare::Conduct;
use crate::diff::shrink::shrink;
use crate::diff::{Comparison, Mismatch, Pair, Reason, Side, StepComparison, Verdict};
use crate::generate::Case;
use crate::oracle::Loss;

pub struct Triage<'a> {
    campaign: &'a Campaign<'a>,
    /// Long-lived engines for shrinking.
    bench: Pair,
}

/// The decisive step of a comparison that does not agree.
fn diagnose(case: &Case, comparison: &Comparison) -> Option<(Cause, Mismatch)> {
    let (index, step) = comparison.decisive_step()?;
    Some((Cause::of(case, step), Mismatch::at_step(case, index, step)))
}

/// Counts one more case for the finding of `cause`, if there is one.
fn count(findings: &mut [Finding], cause: &Cause) -> bool {
    let title = cause.title();
    let known = findings
        .iter_mut()
        .find(|finding| finding.example.verdict == cause.verdict && finding.cause == title);
    known.map(|finding| finding.cases += 1).is_some()
}

fn new_finding(cause: &Cause, first_case: u64, origin: String, example: Mismatch) -> Finding {
    Finding {
        cause: cause.title(),
        cases: 1,
        first_case,
        origin,
        example,
        folder: None,
        replay: None,
    }
}

/// A generator's panic is as much our fault as the loader's.
pub fn file_panic(findings: &mut Vec<Finding>, number: u64, panic: Loss) -> Verdict {
    let step = StepComparison::new(
        Conduct {
            loss: Some(panic),
            ..Conduct::default()
        },
        Conduct::default(),
    );
    let cause = Cause::of(&Case::default(), &step);
    if !count(findings, &cause) {
        let example = Mismatch {
            verdict: step.verdict,
            class: String::new(),
            loader: String::new(),
            source: None,
            step: "generate".to_owned(),
            subject: Side::of(&step.subject, &[]),
            reference: Side::default(),
        };
        findings.push(new_finding(
            &cause,
            number,
            "a generator or a mutator".to_owned(),
            example,
        ));
    }
    step.verdict
}

impl<'a> Triage<'a> {
    pub fn new(campaign: &'a Campaign<'a>) -> Self {
        Self {
            campaign,
            bench: campaign.pair.fresh(),
        }
    }

    /// Files a case under its cause, and gives the verdict that stands.
    pub fn file(
        &mut self,
        findings: &mut Vec<Finding>,
        number: u64,
        card: &Card,
        comparison: &Comparison,
    ) -> Result<Verdict, CampaignError> {
        let Some((mut cause, mut example)) = diagnose(&card.case, comparison) else {
            return Ok(Verdict::Agree);
        };
        if count(findings, &cause) {
            return Ok(cause.verdict);
        }
        if let Verdict::Differ(_) = cause.verdict {
            if let Some(confirmed) = self.in_fresh_jvm(&card.case)? {
                (cause, example) = confirmed;
            } else {
                cause.verdict = Verdict::Incomparable(Reason::Unrepeatable);
                example.verdict = cause.verdict;
            }
            if count(findings, &cause) {
                return Ok(cause.verdict);
            }
        }
        let mut finding = new_finding(&cause, number, self.campaign.deck.origin(card), example);
        // Saved before shrinking, which takes a while, so that not even SIGKILL loses it.
        let is_new = self
            .campaign
            .store
            .save(&mut finding, &card.case, &self.bench.names())?;
        if finding.is_discrepancy() {
            self.improve(&mut finding, &card.case, &cause, is_new)?;
        }
        findings.push(finding);
        Ok(cause.verdict)
    }

    fn in_fresh_jvm(&self, case: &Case) -> Result<Option<(Cause, Mismatch)>, CampaignError> {
        Ok(diagnose(
            case,
            &self.campaign.pair.fresh().compare_one(case)?,
        ))
    }

    /// Replaces the saved case by a smaller one with the same cause.
    fn improve(
        &mut self,
        finding: &mut Finding,
        case: &Case,
        cause: &Cause,
        is_ours: bool,
    ) -> Result<(), CampaignError> {
        let Campaign { store, .. } = self.campaign;
        let shrunk = shrink(
            case.clone(),
            |candidate| {
                let comparison = self.bench.compare_one(candidate)?;
                Ok::<_, CampaignError>(
                    diagnose(candidate, &comparison).is_some_and(|(found, _)| found == *cause),
                )
            },
            || self.campaign.is_interrupted(),
        )?;
        if shrunk != *case
            && let Some((_, example)) = self
                .in_fresh_jvm(&shrunk)?
                .filter(|(found, _)| found == cause)
        {
            let large = finding.folder.take();
            finding.example = example;
            store.save(finding, &shrunk, &self.bench.names())?;
            if is_ours && let Some(folder) = large {
                store.discard(&folder)?;
            }
        }
        Ok(())
    }
}
