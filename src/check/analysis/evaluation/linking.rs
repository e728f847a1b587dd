//! Instructions that can fail to link, or that initialise a class.

use super::Handling;
use super::interpreter::Interpreter;
use super::run::{Start, Thrown};
use super::value::Value;
use crate::bytecode::instruction::Instruction;
use crate::bytecode::op;
use crate::check::analysis::errors::Errors;
use crate::check::analysis::summary::Fate;
use crate::static_host::PredictedError;

/// How many calls deep a failure is looked for that a handler could catch.
pub(super) const ATTEMPT_DEPTH: u8 = 5;

impl Interpreter<'_, '_, '_> {
    pub fn thrown_for(&self, error: &PredictedError) -> Thrown {
        Thrown {
            class: self.evaluator.exception(self.program.exception_of(error)),
            kind: self.program.kind_of(error),
            is_caught: false,
        }
    }

    /// The instruction at hand is sure to throw this. It tells whether we go on past it all the same.
    pub fn block(&mut self, thrown: Thrown) -> bool {
        let offset = self.offset as u16;
        if !self.run.blockers.iter().any(|it| it.0 == offset) {
            self.run.blockers.push((offset, thrown.clone()));
        }
        let handling = || self.evaluator.handle(self.method, offset, &thrown.class);
        let goes_on = self.mode.goes_on && !matches!(handling(), Handling::Recovers);
        self.raise(thrown);
        goes_on
    }

    fn failure_of(&self, instruction: Instruction<'_>) -> Option<Thrown> {
        let thrown = self
            .body
            .failure_of(instruction.opcode, instruction.pool_index())?;
        Some(self.thrown_for(thrown))
    }

    /// Whether to go on after an instruction has resolved its constant and initialised a class.
    pub fn resolves(&mut self, instruction: Instruction<'_>) -> bool {
        if let Some(thrown) = self.failure_of(instruction) {
            return self.block(thrown);
        }
        self.has_asked |=
            matches!(instruction.opcode, op::LDC | op::LDC_W) && self.catches_linkage_errors();
        let mut unfit = self.body.summary.unfit_lambdas.iter();
        if let Some((_, message)) = unfit.find(|it| it.0 == instruction.pool_index()) {
            return self.refuse_lambda(message).is_some();
        }
        let mut edges = self.body.edges_of(instruction).iter();
        let initialised = edges.find(|edge| edge.kind.initialises());
        match initialised.and_then(|edge| self.program.unit_numbered(edge.class)) {
            Some(unit) => self.initialises(unit),
            None => true,
        }
    }

    /// As [`Interpreter::resolves`], for a cast or `instanceof` whose operand is not known to be `null`.
    pub fn resolves_for(&mut self, instruction: Instruction<'_>, operand: &Value) -> bool {
        let Some(thrown) = self.failure_of(instruction) else {
            return true;
        };
        let is_object = operand.known.is_object();
        // Nothing is an instance of an absent class, so a cast that ever worked was one of `null`.
        if !is_object && instruction.opcode == op::CHECKCAST && thrown.kind == Errors::ABSENT {
            return true;
        }
        self.run
            .failing_casts
            .get_or_insert_default()
            .push(self.offset as u16);
        if is_object {
            return self.block(thrown);
        }
        self.raise(thrown);
        true
    }

    /// How many calls deep to look for a failure under the instruction at hand.
    pub fn search_depth(&self) -> u8 {
        if self.is_attempting() && !self.mode.is_searching && !self.is_following_handler() {
            ATTEMPT_DEPTH
        } else {
            self.mode.depth
        }
    }

    /// Whether to go on after the instruction at hand has initialised a unit.
    pub fn initialises(&mut self, unit: usize) -> bool {
        let program = self.program;
        let class = match &program.outcomes[unit] {
            Fate::NotLinked(_, error) | Fate::NotLoaded(error) => {
                return self.block(self.thrown_for(error));
            }
            Fate::Linked(summary) => &summary.class,
            Fate::Hidden(_) => return true,
        };
        let depth = self.search_depth();
        if depth == 0 {
            return true;
        }
        let own = &self.body.summary.class;
        for holder in class.ancestry().take_while(|it| !own.is_subclass_of(it)) {
            if let Some(initialiser) = program
                .unit_of(holder)
                .and_then(|it| program.initialiser(it))
                && self.evaluator.is_near_failure(initialiser, depth)
                && let Some(run) = self.callee_run(initialiser, Start::Anyhow, depth)
                && !self.passes_on(&run, |it, class| it.evaluator.out_of_initialiser(class))
            {
                return false;
            }
        }
        true
    }
}
