//! What can run, and which errors would go unhandled there.
//!
//! This is rapid type analysis: a virtual call leads to the methods of the classes that reachable code instantiates.
//! Each node holds the set of errors that some path to it leaves unguarded, and passes on what it gains.

use std::collections::VecDeque;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use hashbrown::HashMap;
use rayon::prelude::*;

use super::Program;
use super::errors::Errors;
use super::summary::{Edge, EdgeKind, Fate, is_library};
use crate::finding::Severity;
use crate::link::{self, Call, Declared};
use crate::static_host::{Class, PredictedError, StaticHost};

/// Something that can be reached. Each number is the position of a unit.
#[derive(Clone, Copy, Debug)]
pub enum Node {
    Loaded(usize),
    Initialised(usize),
    Instantiated(usize),
    /// With the method's index.
    Method(usize, usize),
}

/// A failure that can be run into. Each is a unit's position, then a position in its summary.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    Class(usize),
    Reference(usize, usize),
    Selection(usize, usize),
}

/// An instruction on a path from an entry point.
#[derive(Clone, Copy, Debug)]
pub struct Step {
    pub unit: u32,
    pub method: u16,
    pub offset: u16,
    /// The position among [`Reach::steps`] of the one that led to this method.
    caller: Option<u32>,
}

/// How a failure is run into.
pub struct Mark {
    pub severity: Severity,
    pub at: Option<Step>,
    /// What is thrown there, which for a selection depends on the call.
    pub thrown: PredictedError,
}

#[derive(Clone, Copy, Default)]
pub struct UnitState {
    pub loaded: Errors,
    pub initialised: Errors,
    instantiated: Errors,
    /// How it is first loaded.
    pub loaded_at: Option<Step>,
    first_method: usize,
}

/// The calls of one method through one class or interface.
struct Dispatch {
    edge: Edge,
    open: Errors,
    at: Option<Step>,
}

/// What is known under one class or interface.
#[derive(Default)]
struct Family {
    /// The units that are instantiated.
    instances: Vec<usize>,
    dispatches: Vec<Dispatch>,
    /// The position of each dispatch, by the class and the index of its method.
    positions: HashMap<(u32, u16), usize>,
}

pub struct Reach<'p, 'a> {
    program: &'p Program<'a>,
    pub units: Vec<UnitState>,
    methods: Vec<Errors>,
    /// By the number of the class or interface. Only those that some call names have one.
    families: Vec<Option<Box<Family>>>,
    pending: VecDeque<(Node, Errors, Option<Step>)>,
    steps: Vec<Step>,
    pub marks: HashMap<Target, Mark>,
    /// The units that are loaded, each after its supertypes, in roughly the order of a run.
    pub load_order: Vec<usize>,
    /// The units whose initialisation has gained something since this was last emptied.
    pub newly_initialised: Vec<usize>,
}

impl<'p, 'a> Reach<'p, 'a> {
    pub fn new(program: &'p Program<'a>) -> Self {
        let mut count = 0;
        let units = program.outcomes.iter().map(|outcome| {
            let first_method = count;
            count += outcome
                .summary()
                .map_or(0, |summary| summary.starts.len() - 1);
            UnitState {
                first_method,
                ..UnitState::default()
            }
        });
        let units = units.collect();
        let is_named: Vec<_> = program
            .classes
            .iter()
            .map(|_| AtomicBool::new(false))
            .collect();
        program
            .outcomes
            .par_iter()
            .with_min_len(1024)
            .filter_map(Fate::summary)
            .for_each(|summary| {
                let calls = summary
                    .edges
                    .iter()
                    .filter(|edge| matches!(edge.kind, EdgeKind::Dispatch(_)));
                let flags = calls.map(|edge| &is_named[edge.named as usize]);
                flags
                    .filter(|flag| !flag.load(Relaxed))
                    .for_each(|flag| flag.store(true, Relaxed));
            });
        let families = is_named
            .into_iter()
            .map(|is_named| is_named.into_inner().then(Box::default))
            .collect();
        let (pending, steps, marks, load_order, newly_initialised) = Default::default();
        Self {
            program,
            units,
            methods: vec![Errors::NONE; count],
            families,
            pending,
            steps,
            marks,
            load_order,
            newly_initialised,
        }
    }

    /// The errors that would go unhandled in a method of a linked unit; none at all if it cannot run.
    pub fn method_state(&self, unit: usize, method: usize) -> Errors {
        self.methods[self.units[unit].first_method + method]
    }

    /// The step that led to the method of `step`.
    pub fn caller_of(&self, step: Step) -> Option<Step> {
        Some(self.steps[step.caller? as usize])
    }

    /// The steps from an entry point up to and including `last`.
    pub fn path(&self, last: Option<Step>) -> Vec<Step> {
        let mut path: Vec<Step> =
            std::iter::successors(last, |&step| self.caller_of(step)).collect();
        path.reverse();
        path
    }

    /// Says that `node` can be reached with `open` unguarded. [`Reach::settle`] works out what follows.
    pub fn enter(&mut self, node: Node, open: Errors, at: Option<Step>) {
        let gained = match node {
            Node::Loaded(unit) => return self.load(unit, open, at),
            Node::Initialised(unit) => {
                self.load(unit, open, at);
                self.units[unit].initialised.gain(open)
            }
            Node::Instantiated(unit) => {
                self.enter(Node::Initialised(unit), open, at);
                self.units[unit].instantiated.gain(open)
            }
            Node::Method(unit, _) if self.program.outcomes[unit].summary().is_none() => return,
            Node::Method(unit, method) => {
                self.methods[self.units[unit].first_method + method].gain(open)
            }
        };
        if !gained.is_empty() {
            self.pending.push_back((node, gained, at));
        }
    }

    pub fn settle(&mut self) {
        while let Some((node, gained, at)) = self.pending.pop_front() {
            match node {
                Node::Loaded(_) => {}
                Node::Initialised(unit) => self.initialise(unit, gained, at),
                Node::Instantiated(unit) => self.instantiate(unit, gained, at),
                Node::Method(unit, method) => self.run(unit, method, gained, at),
            }
        }
    }

    /// A call on a type that nothing visibly instantiates gets its receiver by reflection, if it happens at all. Where
    /// only one class could be that receiver, this takes it as reached, though never as unguarded.
    pub fn assume_sole_implementations(&mut self, sole: &HashMap<u32, Option<usize>>) {
        let program = self.program;
        loop {
            let families = (0..)
                .zip(&self.families)
                .filter_map(|(named, family)| Some((named, family.as_deref()?)));
            let wanting = families.filter(|(_, family)| family.instances.is_empty());
            let assumed = wanting.filter_map(|(named, family)| {
                Some((
                    family.dispatches.first()?.at,
                    sole.get(&named).copied()??,
                    program.unit_numbered(named),
                ))
            });
            let mut assumed: Vec<_> = assumed.collect();
            if assumed.is_empty() {
                return;
            }
            assumed.sort_unstable_by_key(|&(_, unit, named)| (unit, named));
            assumed.into_iter().for_each(|(at, unit, _)| {
                self.enter(Node::Instantiated(unit), Errors::REACHED, at)
            });
            self.settle();
        }
    }

    fn load(&mut self, unit: usize, open: Errors, at: Option<Step>) {
        if (open - self.units[unit].loaded).is_empty() {
            return;
        }
        let mut pending = vec![(unit, false)];
        while let Some((unit, is_complete)) = pending.pop() {
            if is_complete {
                self.load_order.push(unit);
                continue;
            }
            let gained = self.units[unit].loaded.gain(open);
            if gained.meets(Errors::REACHED) {
                self.units[unit].loaded_at = at;
                pending.push((unit, true));
            }
            match &self.program.outcomes[unit] {
                _ if gained.is_empty() => {}
                Fate::NotLoaded(thrown) => self.mark_class(unit, thrown, gained, at),
                outcome => {
                    let supertypes = outcome
                        .class()
                        .into_iter()
                        .flat_map(|class| class.supertypes());
                    pending.extend(
                        supertypes
                            .filter_map(|it| self.program.unit_of(it))
                            .map(|unit| (unit, false)),
                    );
                }
            }
        }
    }

    /// JVMS 5.5.
    fn initialise(&mut self, unit: usize, open: Errors, at: Option<Step>) {
        self.newly_initialised.push(unit);
        let program = self.program;
        match &program.outcomes[unit] {
            Fate::NotLinked(_, thrown) => self.mark_class(unit, thrown, open, at),
            Fate::Linked(summary) => {
                program
                    .initialised_first(&summary.class)
                    .for_each(|it| self.enter(Node::Initialised(it), open, at));
                summary
                    .initialiser()
                    .into_iter()
                    .for_each(|it| self.enter(Node::Method(unit, it), open, at));
            }
            Fate::Hidden(_) | Fate::NotLoaded(_) => {}
        }
    }

    fn instantiate(&mut self, unit: usize, gained: Errors, at: Option<Step>) {
        let program = self.program;
        let Some(summary) = program.outcomes[unit].summary() else {
            return;
        };
        for supertype in summary
            .class
            .ancestry()
            .chain(summary.class.all_interfaces())
        {
            if let Some(family) = &mut self.families[supertype.data.number as usize] {
                family
                    .instances
                    .extend(gained.meets(Errors::REACHED).then_some(unit));
                let dispatches: Vec<_> = family
                    .dispatches
                    .iter()
                    .map(|it| (it.edge, it.open & gained, it.at))
                    .collect();
                dispatches
                    .into_iter()
                    .for_each(|(edge, open, at)| self.dispatch(edge, unit, open, at));
            }
            if is_library(supertype) {
                self.call_all(supertype, unit, gained, at);
            }
        }
    }

    /// Calls every method of `supertype` on an instance of a unit, as code that we do not see may do. That it will is
    /// not known, so a failure to select is no more than a warning.
    pub fn call_all(&mut self, supertype: &Class, unit: usize, open: Errors, at: Option<Step>) {
        let call = if supertype.is_interface() {
            Call::Interface
        } else {
            Call::Virtual
        };
        for method in (0..supertype.methods().len()).map(|index| supertype.method_at(index)) {
            if method.member.is_virtual() && !method.member.access.is_final() {
                self.select(
                    call,
                    supertype,
                    method,
                    unit,
                    [open, open & Errors::REACHED],
                    at,
                );
            }
        }
    }

    fn run(&mut self, unit: usize, method: usize, gained: Errors, from: Option<Step>) {
        let program = self.program;
        let Some(summary) = program.outcomes[unit].summary() else {
            return;
        };
        self.steps.extend(from);
        let caller = from.map(|_| self.steps.len() as u32 - 1);
        let step = |offset| {
            Some(Step {
                unit: unit as u32,
                method: method as u16,
                offset,
                caller,
            })
        };
        for edge in summary.edges_of(method) {
            self.follow(*edge, gained - edge.guards, step(edge.offset));
        }
        for (position, reference) in summary.references_of(method) {
            let (open, at) = (gained - reference.guards, step(reference.offset));
            match program.broken_unit(reference) {
                Some(broken) => self.load(broken, open, at),
                None => self.mark(
                    Target::Reference(unit, position),
                    &reference.thrown,
                    open,
                    at,
                ),
            }
        }
    }

    fn follow(&mut self, edge: Edge, open: Errors, at: Option<Step>) {
        if let EdgeKind::Dispatch(_) = edge.kind {
            return self.add_dispatch(edge, open, at);
        }
        let Some(unit) = self.program.unit_numbered(edge.class) else {
            return;
        };
        let is_static = || {
            self.program
                .class(edge.class)
                .methods()
                .at(edge.member.into())
                .access
                .is_static()
        };
        let node = match edge.kind {
            EdgeKind::Instantiate => Node::Instantiated(unit),
            kind if kind.initialises() || kind == EdgeKind::Refer && is_static() => {
                Node::Initialised(unit)
            }
            _ => Node::Loaded(unit),
        };
        self.enter(node, open, at);
        if edge.kind.is_direct_call() {
            self.enter(Node::Method(unit, edge.member.into()), open, at);
        }
    }

    fn add_dispatch(&mut self, edge: Edge, open: Errors, at: Option<Step>) {
        let Family {
            instances,
            dispatches,
            positions,
        } = &mut **self.families[edge.named as usize].get_or_insert_default();
        let position = *positions
            .entry((edge.class, edge.member))
            .or_insert_with(|| {
                dispatches.push(Dispatch {
                    edge,
                    open: Errors::NONE,
                    at,
                });
                dispatches.len() - 1
            });
        let gained = dispatches[position].open.gain(open);
        if gained.is_empty() {
            return;
        }
        dispatches[position].at = at;
        for unit in instances.clone() {
            self.dispatch(edge, unit, gained & self.units[unit].instantiated, at);
        }
    }

    fn dispatch(&mut self, edge: Edge, receiver: usize, open: Errors, at: Option<Step>) {
        let (EdgeKind::Dispatch(call), program) = (edge.kind, self.program) else {
            return;
        };
        // What overrides a method of the JDK was entered along with its instance, which makes the better call path.
        let is_entered = program.unit_numbered(edge.class).is_none();
        let can_fail = || {
            program.outcomes[receiver]
                .summary()
                .is_some_and(|it| !it.selections.is_empty())
        };
        if !open.is_empty() && (!is_entered || can_fail()) {
            let method = program.class(edge.class).method_at(edge.member.into());
            let open = [if is_entered { Errors::NONE } else { open }, open];
            self.select(call, program.class(edge.named), method, receiver, open, at);
        }
    }

    /// `open` has what is unguarded in the selected method, and what is if there is none.
    fn select(
        &mut self,
        call: Call,
        named: &Class,
        method: Declared<'_, StaticHost>,
        unit: usize,
        open: [Errors; 2],
        at: Option<Step>,
    ) {
        let program = self.program;
        let Some(receiver) = program.outcomes[unit].summary() else {
            return;
        };
        match link::select(program.host, call, named, method, &receiver.class) {
            Ok(selected) => {
                program
                    .unit_of(selected.class)
                    .into_iter()
                    .for_each(|it| self.enter(Node::Method(it, selected.index), open[0], at));
            }
            Err(thrown) => {
                let member = method.member;
                let mut known = receiver.selections.iter();
                if let Some(position) = known
                    .position(|it| *it.name == *member.name && *it.descriptor == *member.descriptor)
                {
                    self.mark(Target::Selection(unit, position), &thrown, open[1], at);
                }
            }
        }
    }

    /// Marks a class that fails, and the one that it fails for.
    fn mark_class(&mut self, unit: usize, thrown: &PredictedError, open: Errors, at: Option<Step>) {
        for unit in std::iter::once(unit).chain(self.program.culprit_unit(thrown)) {
            self.mark(Target::Class(unit), thrown, open, at);
        }
    }

    pub fn mark(
        &mut self,
        target: Target,
        thrown: &PredictedError,
        open: Errors,
        at: Option<Step>,
    ) {
        let severity = if open.meets(self.program.errors(thrown)) {
            Severity::Error
        } else {
            Severity::Warning
        };
        if !open.is_empty()
            && self
                .marks
                .get(&target)
                .is_none_or(|mark| severity < mark.severity)
        {
            self.marks.insert(
                target,
                Mark {
                    severity,
                    at,
                    thrown: thrown.clone(),
                },
            );
        }
    }
}
