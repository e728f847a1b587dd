//! Telling from the summaries alone which methods are worth reading.

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use hashbrown::HashMap;

use super::linking::ATTEMPT_DEPTH;
use super::questions::can_be_asked_about;
use super::run::{Mode, Start};
use super::value::{Known, Value};
use super::{Evaluator, with_stack};
use crate::check::analysis::program::{Method, Program};
use crate::check::analysis::summary::{Edge, EdgeKind, Fate, could_hold_answer};
use crate::link;
use crate::names::descriptor;

/// How many subtypes a call may have for us to look at each.
const MOST_SUBTYPES: usize = 24;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Interest {
    #[default]
    Unknown,
    BeingFound,
    Found(bool),
}

/// What is known of the number of calls between a method and a failure, counting the method itself.
#[derive(Clone, Copy, Default)]
struct Distance {
    /// Zero if none was found.
    at_most: u8,
    more_than: u8,
}

/// The methods that a dispatched call can run, going by the classes that exist.
#[derive(Default)]
pub(super) struct Targets {
    pub methods: Vec<Method>,
    /// Whether some class has no method for it.
    pub can_fail: bool,
    /// Whether there may be others: a lambda's, a proxy's, or more than we look at.
    is_open: bool,
}

impl Targets {
    pub fn only(&self) -> Option<Method> {
        match self.methods[..] {
            [only] if !self.is_open && !self.can_fail => Some(only),
            _ => None,
        }
    }
}

pub(super) struct Memory {
    /// By the methods' numbers.
    interest: Vec<Cell<Interest>>,
    distances: Vec<Cell<Distance>>,
    targets: RefCell<HashMap<(u32, u32, u16), Arc<Targets>>>,
}

impl Memory {
    pub fn new(program: &Program<'_>) -> Self {
        Self {
            interest: vec![Cell::default(); program.method_count()],
            distances: vec![Cell::default(); program.method_count()],
            targets: RefCell::default(),
        }
    }
}

impl Evaluator<'_, '_> {
    /// Whether a method puts a question, or uses the answer of one.
    pub fn is_of_interest(&self, method: Method) -> bool {
        self.interest_if_settled(method) == Some(true)
    }

    /// `None` while that is being found out.
    pub(super) fn interest_if_settled(&self, method: Method) -> Option<bool> {
        let edges = self.program.edges_of(method);
        if edges.is_empty() {
            return Some(false);
        }
        let interest = &self.interest.interest[self.program.number_of(method)];
        match interest.get() {
            Interest::Found(found) => return Some(found),
            Interest::BeingFound => return None,
            Interest::Unknown => interest.set(Interest::BeingFound),
        }
        let found = edges.iter().any(|edge| edge.kind == EdgeKind::Ask)
            || with_stack(|| edges.iter().any(|edge| self.brings_answer(edge)));
        interest.set(Interest::Found(found));
        Some(found)
    }

    fn brings_answer(&self, edge: &Edge) -> bool {
        match edge.kind {
            EdgeKind::GetStatic | EdgeKind::GetField => {
                let content = self.content(edge, false);
                content.value.tells() || content.depends_on_settings
            }
            EdgeKind::Call | EdgeKind::CallStatic | EdgeKind::Dispatch(_) => self
                .program
                .method_of(edge)
                .is_some_and(|callee| self.tells(callee)),
            _ => false,
        }
    }

    /// Whether a method gives its caller an answer, or puts a question about what its caller gives it.
    pub(super) fn tells(&self, method: Method) -> bool {
        let signature = self.program.member(method).descriptor;
        let result = descriptor::return_type(signature);
        let gives_answer = could_hold_answer(result) || result == b"Ljava/lang/Object;";
        if !gives_answer && !descriptor::parameters(signature).any(can_be_asked_about)
            || !self.is_of_interest(method)
        {
            return false;
        }
        self.run(method, Start::Anyhow, Mode::default())
            .is_some_and(|run| {
                run.asks_about_parameter
                    || gives_answer
                        && run
                            .returns
                            .as_ref()
                            .is_some_and(|it| it.tells() || run.reads_settings)
            })
    }

    /// Whether what a method does with these very arguments can matter.
    pub(super) fn needs_arguments(&self, method: Method, arguments: &[Value]) -> bool {
        let signature = self.program.member(method).descriptor;
        let gives_answer = could_hold_answer(descriptor::return_type(signature));
        let asks = || {
            let run = self.run(method, Start::Anyhow, Mode::default());
            run.is_some_and(|run| run.asks_about_parameter)
        };
        arguments.iter().any(|argument| match argument.known {
            _ if argument.origins.followed || argument.origins.caught => true,
            Known::Lambda(_) => self.is_of_interest(method),
            Known::Text(_) | Known::Int(_) | Known::List(_) | Known::Real(_) => {
                gives_answer && argument.tells()
            }
            _ => false,
        }) || self.tells(method) && asks()
    }

    /// Whether a failure lies within `depth` calls of a method, counting the method itself.
    pub(super) fn is_near_failure(&self, method: Method, depth: u8) -> bool {
        let Some(summary) = self.program.outcomes[method.unit()].summary() else {
            return false;
        };
        let distance = &self.interest.distances[self.program.number_of(method)];
        let Distance { at_most, more_than } = distance.get();
        if (1..=depth).contains(&at_most) || depth <= more_than {
            return depth > more_than;
        }
        let is_near = summary.references_of(method.index()).next().is_some()
            || summary
                .edges_of(method.index())
                .iter()
                .any(|edge| self.leads_to_failure(method, edge, depth - 1));
        distance.set(if is_near {
            Distance {
                at_most: depth,
                ..distance.get()
            }
        } else {
            Distance {
                more_than: depth,
                ..distance.get()
            }
        });
        is_near
    }

    fn leads_to_failure(&self, method: Method, edge: &Edge, depth: u8) -> bool {
        if edge.kind == EdgeKind::Ask {
            let run = self.run(method, Start::Anyhow, Mode::default());
            return run.is_some_and(|run| run.returns.is_none() && !run.failed_probes.is_empty());
        }
        let Some(unit) = self.program.unit_numbered(edge.class) else {
            return false;
        };
        let is_near = |callee: Method| self.is_near_failure(callee, depth);
        let initialises = edge.kind.initialises() && unit != method.unit();
        initialises
            && (matches!(self.program.outcomes[unit], Fate::NotLinked(..))
                || self.program.initialiser(unit).is_some_and(is_near))
            || (edge.kind.is_call() || edge.kind == EdgeKind::Refer)
                && self.program.method_of(edge).is_some_and(is_near)
    }

    /// Whether a callback that a method runs may fail. That is worked out only where its handlers can fail too.
    pub(super) fn may_be_given_failure(&self, method: Method) -> bool {
        let (program, member) = (self.program, self.program.member(method));
        let is_helper =
            member.access.is_static() && program.summary_of(method).catches(method.index());
        if !is_helper || !self.is_near_failure(method, ATTEMPT_DEPTH) {
            return true;
        }
        let callers = program.callers_of_catcher(method);
        callers.is_empty()
            || callers.iter().any(|&caller| {
                let edges = program.edges_of(caller).iter();
                let mut lambdas = edges.filter(|it| it.kind == EdgeKind::Refer).peekable();
                let fails = |edge| {
                    program
                        .method_of(edge)
                        .is_none_or(|it| self.is_near_failure(it, ATTEMPT_DEPTH))
                };
                lambdas.peek().is_none() || lambdas.any(fails)
            })
    }

    pub(super) fn targets(&self, edge: &Edge) -> Arc<Targets> {
        let mut known = self.interest.targets.borrow_mut();
        let targets = known.entry((edge.named, edge.class, edge.member));
        targets
            .or_insert_with(|| Arc::new(self.find_targets(edge)))
            .clone()
    }

    fn find_targets(&self, edge: &Edge) -> Targets {
        let (program, mut targets) = (self.program, Targets::default());
        let named = program.class(edge.named);
        let resolved = program.class(edge.class).method_at(edge.member.into());
        let (EdgeKind::Dispatch(call), Some(receivers)) =
            (edge.kind, program.concrete_subtypes(named, MOST_SUBTYPES))
        else {
            return Targets {
                is_open: true,
                ..targets
            };
        };
        targets.is_open = named.is_interface();
        for receiver in receivers
            .into_iter()
            .filter_map(|unit| program.outcomes[unit].class())
        {
            match link::select(program.host, call, named, resolved, receiver)
                .map(|it| program.method(it))
            {
                Ok(Some(method)) if targets.methods.contains(&method) => {}
                Ok(Some(method)) => targets.methods.push(method),
                Ok(None) => targets.is_open = true,
                Err(_) => targets.can_fail = true,
            }
        }
        targets
    }
}
