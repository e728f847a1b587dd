//! Working out what code does on this deployment, as far as constants decide it.
//!
//! Programs ask whether a class or a member is there, which Java they run on, and how they are set up. We know the
//! answers, so an [interpreter](interpreter) of constants can tell which branches are taken. It also follows constant
//! names and classes into reflection, and exceptions through [handlers].
//!
//! Reading a method costs about as much as verifying it, so only those are read that the summaries show to be
//! [of interest](interest).

mod body;
mod calls;
mod demands;
mod fields;
mod handlers;
mod instructions;
mod interest;
mod interpreter;
mod linking;
mod look_ups;
mod members;
mod platform;
mod questions;
mod run;
mod strings;
mod study;
mod value;

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use body::Body;
pub use handlers::Handling;
use hashbrown::HashMap;
pub use questions::{is_question, is_watchful_handler};
pub use run::{Action, Effect, Opacity, Passage, Reason, Refusal};
use run::{Mode, Request, Run, Start};
pub use study::Study;
pub use value::Type;

use super::program::{Method, Program};
use crate::link::{self, Host};

/// How many calls deep arguments are followed.
const MOST_CALLS_DEEP: u8 = 8;
/// How many calls with known arguments one method may set off in all.
const MOST_CALLS: u16 = 400;

pub struct Evaluator<'p, 'a> {
    program: &'p Program<'a>,
    bodies: RefCell<HashMap<Method, Option<Arc<Body<'p>>>>>,
    /// `None` while it is being worked out.
    runs: RefCell<HashMap<Request, Option<Arc<Run>>>>,
    studies: RefCell<HashMap<Method, Option<Arc<Study<'p>>>>>,
    exceptions: RefCell<HashMap<String, Type>>,
    interest: interest::Memory,
    fields: fields::Memory,
    /// What is left of [`MOST_CALLS_DEEP`] and [`MOST_CALLS`].
    allowance: Cell<(u8, u16)>,
}

impl<'p, 'a> Evaluator<'p, 'a> {
    pub fn new(program: &'p Program<'a>) -> Self {
        Self {
            program,
            bodies: RefCell::default(),
            runs: RefCell::default(),
            studies: RefCell::default(),
            exceptions: RefCell::default(),
            interest: interest::Memory::new(program),
            fields: fields::Memory::default(),
            allowance: Cell::new((MOST_CALLS_DEEP, MOST_CALLS)),
        }
    }

    /// `None` for a method without code.
    pub fn body(&self, method: Method) -> Option<Arc<Body<'p>>> {
        let read = || {
            let summary = self.program.outcomes[method.unit()].summary()?;
            let file = self.program.file(method.unit())?;
            Body::new(summary, file, method.index()).map(Arc::new)
        };
        let mut bodies = self.bodies.borrow_mut();
        bodies.entry(method).or_insert_with(read).clone()
    }

    /// A run with an effect for each thing that is done with the object made at `offset`.
    pub fn following(&self, method: Method, offset: u16) -> Option<Arc<Run>> {
        self.run(method, Start::Following(offset), Mode::MENDED)
    }

    /// `None` if the method has no code, if it calls itself this way, or if the allowance is spent.
    fn run(&self, method: Method, start: Start, mode: Mode) -> Option<Arc<Run>> {
        if mode.has_default_settings {
            let any_settings = Mode {
                has_default_settings: false,
                ..mode
            };
            let run = self.run(method, start.clone(), any_settings)?;
            if !run.reads_settings {
                return Some(run);
            }
        }
        let request = Request {
            method,
            start,
            mode,
        };
        if let Some(run) = self.runs.borrow().get(&request) {
            return run.clone();
        }
        let body = self.body(method)?;
        let (depth, calls) = self.allowance.get();
        let has_arguments = matches!(request.start, Start::With(_));
        self.allowance.set(if has_arguments {
            (depth.checked_sub(1)?, calls.checked_sub(1)?)
        } else {
            (MOST_CALLS_DEEP, MOST_CALLS)
        });
        self.runs.borrow_mut().insert(request.clone(), None);
        let run = Arc::new(with_stack(|| interpreter::run(self, &body, &request)));
        self.runs.borrow_mut().insert(request, Some(run.clone()));
        let left = if has_arguments {
            self.allowance.get().1
        } else {
            calls
        };
        self.allowance.set((depth, left));
        Some(run)
    }

    /// A class of the JDK, by its internal or binary name; `Throwable` if this JDK lacks it.
    pub fn exception(&self, name: &str) -> Type {
        let host = self.program.host;
        let find = |name: &str| {
            link::load(host, host.boot_loader(), name.replace('.', "/").as_bytes()).ok()
        };
        let mut known = self.exceptions.borrow_mut();
        let class = known.entry_ref(name).or_insert_with(|| {
            let class = find(name).or_else(|| find("java/lang/Throwable"));
            Type(class.expect("a JDK that verifies code has Throwable"))
        });
        class.clone()
    }
}

/// Chains of calls can be deeper than any one stack.
pub fn with_stack<R>(action: impl FnOnce() -> R) -> R {
    stacker::maybe_grow(256 << 10, 4 << 20, action)
}
