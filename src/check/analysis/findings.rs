//! The findings for what fails to load, link, resolve or be selected, each as severe as its reach makes it.

use std::sync::Arc;

use hashbrown::HashMap;

use super::Program;
use super::reach::{Mark, Reach, Step, Target};
use super::summary::{BadReference, Fate, Summary};
use crate::bytecode::op;
use crate::classfile::ClassFile;
use crate::fault::{Phase, Rule};
use crate::finding::explain::{Explainer, code};
use crate::finding::{Arrival, Call, Finding, Severity};
use crate::link::Host;
use crate::static_host::PredictedError;

/// How many steps to keep at each end of a long call path.
const PATH_END: usize = 12;

/// Findings, and a count in place of the notes if those are not wanted.
#[derive(Default)]
pub struct Collected {
    #[allow(
        clippy::vec_box,
        reason = "they are large, and are moved at each merge"
    )]
    pub findings: Vec<Box<Finding>>,
    pub unlisted_notes: usize,
}

impl Collected {
    pub fn merge(mut self, other: Self) -> Self {
        self.findings.extend(other.findings);
        Self {
            unlisted_notes: self.unlisted_notes + other.unlisted_notes,
            ..self
        }
    }
}

pub struct Writer<'r, 'a> {
    pub program: &'r Program<'a>,
    pub reach: &'r Reach<'a, 'a>,
    pub explainer: Explainer<'a>,
    lists_notes: bool,
}

impl<'r, 'a> Writer<'r, 'a> {
    pub fn new(program: &'r Program<'a>, reach: &'r Reach<'a, 'a>, lists_notes: bool) -> Self {
        let explainer = Explainer::new(program.host, &program.deployment.booted.loaders);
        Self {
            program,
            reach,
            explainer,
            lists_notes,
        }
    }

    pub fn file(&self, unit: usize) -> Option<Arc<ClassFile>> {
        self.program.file(unit)
    }

    /// Adds a finding about `unit` that is reached through `at`. It is made only if it will be listed.
    pub fn add(
        &self,
        into: &mut Collected,
        unit: usize,
        severity: Severity,
        at: Option<Step>,
        make: impl FnOnce() -> Finding,
    ) {
        if severity == Severity::Note && !self.lists_notes {
            into.unlisted_notes += 1;
            return;
        }
        let artifact = self.explainer.artifact(self.program.units[unit].element);
        into.findings.push(Box::new(Finding {
            severity,
            call_path: self.call_path(at),
            artifact,
            ..make()
        }));
    }

    /// The way to each class that is reached, if that was asked for.
    pub fn arrivals(&self) -> Vec<Arrival> {
        if !self.program.deployment.traces_loading {
            return Vec::new();
        }
        let arrival = |&unit: &usize| {
            let subject = self.program.subject(unit);
            Arrival {
                class: subject.class,
                loader: subject.loader,
                source: subject.source,
                call_path: self.call_path(self.reach.units[unit].loaded_at),
            }
        };
        self.reach.load_order.iter().map(arrival).collect()
    }

    fn call_path(&self, last: Option<Step>) -> Vec<Call> {
        let mut path = self.reach.path(last);
        if path.len() > 2 * PATH_END {
            path.drain(PATH_END..path.len() - PATH_END);
        }
        let call = |Step {
                        unit,
                        method,
                        offset,
                        ..
                    }| {
            let site = code::site(&*self.file(unit as usize)?, method.into(), Some(offset));
            Some(Call {
                class: self.program.units[unit as usize].name.replace('/', "."),
                site,
            })
        };
        path.into_iter().filter_map(call).collect()
    }

    fn mark(&self, target: Target) -> (Severity, Option<Step>, Option<&PredictedError>) {
        let mark = self.reach.marks.get(&target);
        mark.map_or(
            (Severity::Note, None, None),
            |Mark {
                 severity,
                 at,
                 thrown,
                 ..
             }| (*severity, *at, Some(thrown)),
        )
    }

    /// The findings of one unit.
    pub fn unit(&self, unit: usize) -> Collected {
        let mut collected = Collected::default();
        let (severity, at, _) = self.mark(Target::Class(unit));
        match &self.program.outcomes[unit] {
            Fate::Hidden(_) => {}
            Fate::NotLoaded(thrown) => {
                let is_stray = thrown
                    .missing_class()
                    .is_some_and(|name| name.to_string() == self.program.units[unit].name);
                let severity = match (thrown.is_unreadable(), is_stray) {
                    (true, _) => Severity::Error,
                    // No name leads to the file, and whatever asks for its name has a finding of its own.
                    (false, true) => severity.max(Severity::Warning),
                    (false, false) => severity,
                };
                self.add(&mut collected, unit, severity, at, || {
                    self.explainer
                        .finding(self.program.subject(unit), Phase::Load, thrown)
                });
            }
            Fate::NotLinked(class, thrown) => {
                let count = if thrown.is_verdict_on(class) {
                    thrown.bad_methods().len()
                } else {
                    1
                };
                let findings = std::cell::LazyCell::new(|| {
                    self.explainer
                        .link_findings(class, self.file(unit).as_deref(), thrown)
                });
                (0..count).for_each(|index| {
                    self.add(&mut collected, unit, severity, at, || {
                        findings[index.min(findings.len() - 1)].clone()
                    })
                });
            }
            Fate::Linked(summary) => {
                self.references(&mut collected, unit, summary);
                for (position, bad) in summary.selections.iter().enumerate() {
                    let (severity, at, thrown) = self.mark(Target::Selection(unit, position));
                    self.add(&mut collected, unit, severity, at, || Finding {
                        reference: Some(format!("{}{}", bad.name, bad.descriptor)),
                        ..self.explainer.finding(
                            self.program.subject(unit),
                            Phase::Invoke,
                            thrown.unwrap_or(&bad.thrown),
                        )
                    });
                }
            }
        }
        collected
    }

    /// One finding for each method and thing that it lacks, at the most severe of its uses.
    fn references(&self, into: &mut Collected, unit: usize, summary: &Summary) {
        let mut worst: Vec<(Severity, Option<Step>, &BadReference)> = Vec::new();
        let mut positions = HashMap::new();
        for (position, reference) in summary.references.iter().enumerate() {
            if self.program.broken_unit(reference).is_some() {
                continue;
            }
            let (severity, at, _) = self.mark(Target::Reference(unit, position));
            let key = (
                reference.method,
                reference.thrown.rule(),
                reference.thrown.message(self.program.host.dialect()),
            );
            let position = *positions.entry(key).or_insert(worst.len());
            match worst.get_mut(position) {
                Some(entry) if severity < entry.0 => *entry = (severity, at, reference),
                Some(_) => {}
                None => worst.push((severity, at, reference)),
            }
        }
        for (severity, at, reference) in worst {
            let caller = at.and_then(|at| self.reach.caller_of(at));
            self.add(into, unit, severity, caller, || {
                self.reference(&self.explainer, unit, reference)
            });
        }
    }

    pub fn reference(
        &self,
        explainer: &Explainer<'_>,
        unit: usize,
        reference: &BadReference,
    ) -> Finding {
        let dialect = self.program.host.dialect();
        let mut finding = explainer.finding(
            self.program.subject(unit),
            Phase::Resolve,
            &reference.thrown,
        );
        if let Some(file) = self.file(unit) {
            finding.site = Some(code::site(&file, reference.method, Some(reference.offset)));
            finding.reference = finding
                .reference
                .or_else(|| code::constant_text(&file, reference.pool_index));
        }
        if reference.opcode == Some(op::INVOKEDYNAMIC) && dialect.wraps_errors_of_call_sites() {
            finding.message = format!(
                "{}: {}",
                reference.thrown.error_class(dialect).name(),
                finding.message
            );
            "java.lang.BootstrapMethodError".clone_into(&mut finding.error);
        }
        finding
    }
}
