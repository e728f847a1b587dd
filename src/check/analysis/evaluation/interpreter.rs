//! Following constants through one method, until what is known at each joint of its code settles.

use std::collections::BTreeSet;

use hashbrown::HashMap;

use super::Evaluator;
use super::body::Body;
use super::run::{Action, Effect, Mode, Passage, Request, Run, Start};
use super::value::{Frame, Known, Origins, Value};
use crate::bytecode::flow::successors;
use crate::check::analysis::errors::Errors;
use crate::check::analysis::program::{Method, Program};
use crate::names::descriptor;

/// How many instructions and slots of frames one run may go over.
const MOST_WORK: usize = 2_000_000;
/// How many undecided tests of one method are worked out, since each costs a walk of the method.
const MOST_GATES: usize = 64;

pub(super) struct Interpreter<'r, 'p, 'a> {
    pub evaluator: &'r Evaluator<'p, 'a>,
    pub program: &'p Program<'a>,
    pub body: &'r Body<'p>,
    pub method: Method,
    pub start: &'r Start,
    pub mode: Mode,
    pub run: Run,
    /// The instruction at hand, and the frame there.
    pub offset: usize,
    pub frame: Frame,
    /// The indices of the fields that frames have.
    pub fields: Vec<usize>,
    /// Whether it has put a question.
    pub has_asked: bool,
    /// What the tests that we could not decide so far can rule out. Values that differ by their outcome inherit it.
    pub undecided: Errors,
    /// Those tests, by offset.
    pub tests: Vec<(usize, Errors)>,
    /// When a handler is followed: by offset, the code that also runs if nothing is thrown.
    pub ordinary_code: Vec<bool>,
    /// The request that each call of `ServiceLoader.load` stands for, unless we see its result used.
    pub loaders: Vec<Effect>,
    frames: HashMap<usize, Frame>,
    pending: BTreeSet<usize>,
    work: usize,
}

pub(super) fn run<'p>(evaluator: &Evaluator<'p, '_>, body: &Body<'p>, request: &Request) -> Run {
    let length = body.bytes().len();
    let mut interpreter = Interpreter {
        evaluator,
        program: evaluator.program,
        body,
        method: request.method,
        start: &request.start,
        mode: request.mode,
        run: Run {
            live: vec![false; length],
            failing_casts: Some(Vec::new()),
            ..Run::default()
        },
        offset: 0,
        frame: Frame::default(),
        fields: Vec::new(),
        has_asked: false,
        undecided: Errors::NONE,
        tests: Vec::new(),
        ordinary_code: Vec::new(),
        loaders: Vec::new(),
        frames: HashMap::new(),
        pending: BTreeSet::new(),
        work: 0,
    };
    interpreter.begin();
    let joints = body.joints();
    while let Some(offset) = interpreter.pending.pop_first() {
        if interpreter.work > MOST_WORK {
            return Run::unknown(length);
        }
        interpreter.run_from(offset, &joints);
    }
    interpreter.add_gates();
    for request in std::mem::take(&mut interpreter.loaders) {
        if !interpreter
            .run
            .effects
            .iter()
            .any(|it| it.action == request.action)
        {
            interpreter.record(request);
        }
    }
    interpreter.run
}

impl Interpreter<'_, '_, '_> {
    fn begin(&mut self) {
        let locals = usize::from(self.body.code.max_locals);
        if let Start::Handling(row, exception) = self.start {
            let handler = self.body.handlers[*row];
            self.ordinary_code = self.body.reachable(&[0, handler.start.into()], |_| true);
            self.frame.locals.resize(locals, Value::default());
            let mut caught = Value::from(Known::Instance(exception.clone()));
            caught.origins.caught = true;
            self.frame.stack.push(caught);
            return self.jump(handler.target.into());
        }
        self.frame.locals = self.parameters();
        self.frame.locals.resize(locals, Value::default());
        self.choose_fields();
        self.jump(0);
    }

    /// The local variables that hold the arguments.
    fn parameters(&self) -> Vec<Value> {
        let member = self.body.member();
        let mut given = match self.start {
            Start::With(arguments) => arguments.iter(),
            _ => [].iter(),
        };
        let mut locals = Frame::default();
        if !member.access.is_static() {
            let mut this = given.next().cloned().unwrap_or_default();
            this.known = Known::This;
            locals.push(this, 1);
        }
        for parameter in descriptor::parameters(member.descriptor) {
            let mut value = given.next().cloned().unwrap_or_default();
            value.origins.parameter = super::questions::can_be_asked_about(parameter);
            locals.push(value, descriptor::slots(parameter));
        }
        locals.stack
    }

    /// Runs from a joint up to the next.
    fn run_from(&mut self, start: usize, joints: &[bool]) {
        let body = self.body;
        self.frame = self.frames[&start].clone();
        self.offset = start;
        while let Some(instruction) = body.instruction(self.offset) {
            if self.has_recovered() {
                self.run.returns = Some(Value::default());
                return;
            }
            self.run.live[self.offset] = true;
            self.work += 1;
            if !self.step(instruction) {
                return;
            }
            self.offset = instruction.end();
            if joints.get(self.offset) == Some(&true) {
                return self.jump(self.offset);
            }
        }
    }

    /// Whether a handler that is followed is back in ordinary code, without having put its exception aside for later.
    fn has_recovered(&self) -> bool {
        let copies = self.frame.locals.iter().filter(|it| it.origins.caught);
        self.is_in_ordinary_code() && copies.count() < 2
    }

    pub fn is_in_ordinary_code(&self) -> bool {
        self.ordinary_code.get(self.offset) == Some(&true)
    }

    /// Goes on at `target` too, with the frame at hand.
    pub fn jump(&mut self, target: usize) {
        self.work += self.frame.size();
        let is_changed = match self.frames.get_mut(&target) {
            Some(frame) => frame.join(&self.frame, self.undecided),
            None => self.frames.insert(target, self.frame.clone()).is_none(),
        };
        if is_changed {
            self.pending.insert(target);
        }
    }

    /// Notes that the branch at hand can go either way, on a value of these origins.
    pub fn leave_undecided(&mut self, origins: Origins) {
        let test = (self.offset, origins.doubt);
        if !origins.doubt.is_empty() && !self.tests.contains(&test) {
            self.undecided |= origins.doubt;
            self.tests.push(test);
        }
    }

    /// A value as callers or other methods get it. If it is known, a question that was put here may be why.
    pub fn leaving(&self, mut value: Value) -> Value {
        if matches!(value.known, Known::Int(_) | Known::Null) {
            value.origins.answer |= self.has_asked;
            value.origins.doubt |= self.run.failed_probes | self.undecided;
        }
        value
    }

    /// Records what the instruction at hand does with `operands`.
    pub fn act(&mut self, action: Action, operands: &[Value], wrapper: Option<&'static str>) {
        self.record(Effect {
            offset: self.offset as u16,
            passages: Vec::from_iter(wrapper.map(Passage::Wrapper)),
            is_callers: operands
                .iter()
                .any(|it| it.origins.parameter || it.origins.followed),
            action,
        });
    }

    pub fn record(&mut self, effect: Effect) {
        self.work += self.run.effects.len();
        if !self.run.effects.contains(&effect) {
            self.run.effects.push(effect);
        }
    }

    /// Guards the code that only some ways of an undecided test lead to, since we cannot tell which of them is safe.
    fn add_gates(&mut self) {
        let body = self.body;
        for &(offset, doubt) in self.tests.iter().take(MOST_GATES) {
            let Some(test) = body.instruction(offset) else {
                continue;
            };
            let mut starts: Vec<usize> = successors(test).take(MOST_GATES).collect();
            if starts.len() == 1 {
                starts.extend(body.handlers_at(offset).map(|it| usize::from(it.1.target)));
            }
            let ways: Vec<Vec<bool>> = starts
                .iter()
                .map(|&start| body.reachable(&[start], |next| next != offset))
                .collect();
            let stretches = body.stretches(|at| ways.iter().any(|way| way[at] != ways[0][at]));
            let gates = stretches.into_iter().map(|stretch| (stretch, doubt));
            self.run.gates.extend(gates);
        }
    }
}
