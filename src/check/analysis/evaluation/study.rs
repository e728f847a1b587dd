//! Which parts of a method can run, and which of them must.

use std::sync::Arc;

use smallvec::SmallVec;

use super::body::Body;
use super::run::{Action, Effect, Mode, Run, Start};
use super::{Evaluator, Handling};
use crate::bytecode::effect::{self, EFFECTS};
use crate::bytecode::instruction::instructions;
use crate::bytecode::op;
use crate::check::analysis::errors::Errors;
use crate::check::analysis::program::Method;
use crate::check::analysis::summary::Use;

/// What would run if the references that nothing recovers from were mended, so that one failure hides no other.
pub struct Study<'p> {
    body: Arc<Body<'p>>,
    /// With any settings.
    pub run: Arc<Run>,
    /// With just those of the command line.
    by_default: Arc<Run>,
    /// Those of both runs.
    pub effects: Vec<Effect>,
}

impl Study<'_> {
    /// The failures that cannot happen at `offset`. A library that only a setting asks for need not be there.
    pub fn guards_at(&self, offset: u16) -> Errors {
        let by_default = self.by_default.guards_at(offset.into());
        self.run.guards_at(offset.into()) | (by_default & Errors::ABSENT)
    }

    /// The offsets at which a use resolves its constant.
    pub fn offsets_of(&self, used: Use) -> SmallVec<u16, 4> {
        let mut offsets = self.body.offsets_of(used);
        if matches!(used.opcode, op::CHECKCAST | op::INSTANCEOF)
            && self.body.failure_of(used.opcode, used.constant).is_some()
        {
            offsets.retain(|it| {
                self.run
                    .failing_casts
                    .as_ref()
                    .is_none_or(|casts| casts.contains(it))
            });
        }
        offsets
    }

    /// The failures that cannot happen at any instruction of a use.
    pub fn guards_of(&self, used: Use) -> Errors {
        let offsets = self.offsets_of(used).into_iter();
        offsets.fold(Errors::ALL, |guards, offset| {
            guards & self.guards_at(offset)
        })
    }
}

impl<'p> Evaluator<'p, '_> {
    /// `None` for a method in which nothing is asked and nothing fails, so that all of it may run.
    pub fn study(&self, method: Method) -> Option<Arc<Study<'p>>> {
        let mut failures = self
            .program
            .summary_of(method)
            .references_of(method.index());
        if !self.is_of_interest(method) && failures.next().is_none() {
            return None;
        }
        if let Some(study) = self.studies.borrow().get(&method) {
            return study.clone();
        }
        let study = self.make_study(method).map(Arc::new);
        self.studies.borrow_mut().insert(method, study.clone());
        study
    }

    fn make_study(&self, method: Method) -> Option<Study<'p>> {
        let run = self.run(method, Start::Anyhow, Mode::MENDED)?;
        let by_default = self.run(
            method,
            Start::Anyhow,
            Mode {
                has_default_settings: true,
                ..Mode::MENDED
            },
        )?;
        let mut effects = run.effects.clone();
        if !Arc::ptr_eq(&run, &by_default) {
            effects.extend(
                by_default
                    .effects
                    .iter()
                    .filter(|it| !run.effects.contains(it))
                    .cloned(),
            );
        }
        Some(Study {
            body: self.body(method)?,
            run,
            by_default,
            effects,
        })
    }

    /// Whether a test or a handler of `method` keeps a missing library from mattering to this use.
    pub fn is_guarded(&self, method: Method, used: Use) -> bool {
        let Some(study) = self.study(method) else {
            return false;
        };
        let error = self.exception("java/lang/NoClassDefFoundError");
        study.body.offsets_of(used).into_iter().any(|offset| {
            study.guards_at(offset).meets(Errors::ABSENT)
                || matches!(self.handle(method, offset, &error), Handling::Recovers)
        })
    }

    /// Whether a method can come to its end without passing one of the instructions at `offsets`.
    pub fn can_avoid(&self, method: Method, offsets: &[u16]) -> bool {
        let (Some(body), study) = (self.body(method), self.study(method)) else {
            return false;
        };
        let is_live = |offset: usize| {
            study
                .as_ref()
                .is_none_or(|it| it.by_default.is_live(offset))
        };
        let may_enter = |offset: usize| is_live(offset) && !offsets.contains(&(offset as u16));
        // What is sure to fail goes on in its handlers.
        let mut starts = vec![0];
        let blockers = study
            .iter()
            .flat_map(|it| &it.by_default.blockers)
            .map(|it| usize::from(it.0));
        let mut blockers: Vec<usize> = blockers.collect();
        // A loop over a service's providers is there to be entered.
        let requests = study
            .iter()
            .flat_map(|it| &it.effects)
            .filter(|it| matches!(it.action, Action::Provides(_)));
        let mut tests: Vec<_> = requests
            .filter_map(|it| body.instruction(body.instruction(it.offset.into())?.end()))
            .collect();
        tests.retain(|it| it.opcode == op::IFEQ);
        let is_reached = loop {
            let is_test = |offset: usize| tests.iter().any(|it| it.offset == offset);
            let is_reached = body.reachable_by(
                &starts,
                |offset| may_enter(offset) && !is_test(offset),
                |from, to| {
                    study
                        .as_ref()
                        .is_none_or(|it| it.by_default.can_go(from, to))
                },
            );
            let count = starts.len();
            for blocker in blockers.extract_if(.., |it| is_reached[*it]) {
                starts.extend(body.handlers_at(blocker).map(|it| usize::from(it.1.target)));
            }
            for test in &tests {
                let leads_to = |end: usize| {
                    instructions(body.bytes()).any(|it| is_reached[it.offset] && it.end() == end)
                };
                let exit = test.target() as usize;
                let next = [(test.offset, test.end()), (exit, exit)]
                    .into_iter()
                    .filter(|it| leads_to(it.0) && !starts.contains(&it.1));
                starts.extend(next.map(|it| it.1).collect::<Vec<_>>());
            }
            if starts.len() == count {
                break is_reached;
            }
        };
        let is_return =
            |opcode: u8| matches!(EFFECTS[usize::from(opcode)], effect::Effect::Return(_));
        let code = || instructions(body.bytes());
        let returns = code().any(|it| is_return(it.opcode) && is_live(it.offset));
        code().any(|it| {
            is_reached[it.offset] && (is_return(it.opcode) || !returns && it.opcode == op::ATHROW)
        })
    }
}
