//! Broken seals, signers and loader constraints. Each takes several classes, and whichever comes last gets the
//! error. So the two engines must find the same clashes, but need not blame the same class.

use std::sync::atomic::{AtomicBool, Ordering};

use crate::check::Deployment;
use crate::diff::{Aspect, Mismatch, Reason, RecordedError, Side, Verdict};
use crate::fault::ErrorClass;
use crate::finding::Finding;
use crate::oracle::Thrown;

/// The clashes that `check` predicts.
#[derive(Default)]
pub struct Clashes(Vec<Clash>);

struct Clash {
    finding: Finding,
    /// What the JVM's message names whoever fails: the package, or the class that two loaders disagree on.
    subject: String,
    is_met: AtomicBool,
}

impl Clashes {
    pub fn among(findings: Vec<Finding>) -> Self {
        let clash = |finding: Finding| {
            let subject = match finding.rule {
                "broken-signature" => String::new(),
                "sealed-package" | "mixed-signers" => finding
                    .class
                    .rsplit_once('.')
                    .unwrap_or_default()
                    .0
                    .to_owned(),
                _ if finding.error == ErrorClass::LinkageError.name() => {
                    finding.reference.clone()?
                }
                _ => return None,
            };
            Some(Clash {
                finding,
                subject,
                is_met: AtomicBool::new(false),
            })
        };
        Self(findings.into_iter().filter_map(clash).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// What `check` predicts in place of the JVM's error, if that is a clash which it knows of.
    pub fn prediction_of(&self, thrown: &Thrown) -> Option<Thrown> {
        let message = thrown.message.replace('/', ".");
        let same = self.0.iter().filter(|clash| {
            clash.finding.error == thrown.error && message.contains(&clash.subject)
        });
        same.fold(None, |_, clash| {
            clash.is_met.store(true, Ordering::Relaxed);
            Some(Thrown {
                rule: Some(clash.finding.rule),
                ..thrown.clone()
            })
        })
    }

    /// The predictions that the JVM never bore out.
    pub fn unmet(self, deployment: &Deployment) -> impl Iterator<Item = Mismatch> {
        self.0
            .into_iter()
            .filter(|clash| !clash.is_met.load(Ordering::Relaxed))
            .map(|Clash { finding, .. }| {
                // The JVM is handed the classes of a nested jar without the jar.
                let is_nested = |(_, _, element): (_, _, &crate::source::Element)| {
                    element.location() == finding.source && element.file().is_none()
                };
                let is_unaskable = finding.error == ErrorClass::SecurityException.name()
                    && deployment.elements().into_iter().any(is_nested);
                let Finding {
                    class,
                    loader,
                    source,
                    phase,
                    error,
                    message,
                    rule,
                    ..
                } = finding;
                let thrown = vec![RecordedError {
                    phase,
                    error,
                    message,
                    rule: Some(rule.to_owned()),
                }];
                Mismatch {
                    verdict: if is_unaskable {
                        Verdict::Incomparable(Reason::NestedJar)
                    } else {
                        Verdict::Differ(Aspect::Verdict)
                    },
                    class,
                    loader,
                    source: Some(source),
                    step: phase.to_string(),
                    subject: Side {
                        thrown,
                        ..Side::default()
                    },
                    reference: Side::default(),
                }
            })
    }
}
