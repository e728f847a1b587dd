//! Calls whose receivers decide what runs.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use hashbrown::HashMap;
use rayon::prelude::*;

use super::{Chain, Link, Reach, Step, Target, Vertex, Way};
use crate::check::analysis::Program;
use crate::check::analysis::errors::Errors;
use crate::check::analysis::program::Method;
use crate::check::analysis::summary::{Edge, EdgeKind, Fate, is_library};
use crate::link::{self, Call, Declared};
use crate::static_host::{Class, StaticHost};

/// The calls of one method through one class or interface.
pub(super) struct Dispatch {
    edge: Edge,
    pub open: Errors,
    pub chain: Chain,
    pub at: Option<Step>,
    /// The first method that it leads to where no test has ruled out a library.
    target: Option<Method>,
    /// Whether there is a second.
    pub has_choice: bool,
}

/// What is known under one class or interface.
#[derive(Default)]
pub(super) struct Family {
    /// The units that are instantiated.
    pub instances: Vec<usize>,
    pub dispatches: Vec<u32>,
    /// The position of each dispatch, by the class and the index of its method.
    positions: HashMap<(u32, u16), u32>,
}

impl Family {
    /// By number, an empty one for each class or interface that some call names.
    pub fn of_all(program: &Program<'_>) -> Vec<Option<Box<Self>>> {
        let is_named: Vec<_> = program
            .classes
            .iter()
            .map(|_| AtomicBool::new(false))
            .collect();
        let summaries = program
            .outcomes
            .par_iter()
            .with_min_len(1024)
            .filter_map(Fate::summary);
        summaries.for_each(|summary| {
            let calls = summary
                .edges
                .iter()
                .filter(|edge| matches!(edge.kind, EdgeKind::Dispatch(_)));
            let flags = calls.map(|edge| &is_named[edge.named as usize]);
            flags
                .filter(|flag| !flag.load(Relaxed))
                .for_each(|flag| flag.store(true, Relaxed));
        });
        is_named
            .into_iter()
            .map(|is_named| is_named.into_inner().then(Box::default))
            .collect()
    }
}

impl Reach<'_, '_> {
    pub(super) fn instantiate(&mut self, unit: usize, gained: Errors, at: Option<Step>) {
        let Some(summary) = self.program.outcomes[unit].summary() else {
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
                for position in family.dispatches.clone() {
                    let Dispatch { open, at, .. } = self.dispatches[position as usize];
                    self.dispatch(position, unit, open & gained, at);
                }
            }
            if is_library(supertype) {
                self.call_all(
                    supertype,
                    unit,
                    Way::new(gained, at, Link::Callback(unit as u32)),
                );
            }
        }
    }

    /// Calls every method of `supertype` on an instance of a unit, as code that we do not see may do. That it will is
    /// not known, so a failure to select is no more than a warning.
    pub(super) fn call_all(&mut self, supertype: &Class, unit: usize, way: Way) {
        let call = if supertype.is_interface() {
            Call::Interface
        } else {
            Call::Virtual
        };
        let doubted = Way { link: None, ..way };
        for method in (0..supertype.methods().len()).map(|index| supertype.method_at(index)) {
            if method.member.is_virtual()
                && !method.member.access.is_final()
                && let Some(selected) = self.select(call, supertype, method, unit, doubted)
            {
                self.arrive(Vertex::Method(selected), way);
            }
        }
    }

    pub(super) fn add_dispatch(&mut self, edge: &Edge, way: Way) {
        let family = self.families[edge.named as usize].get_or_insert_default();
        let position = *family
            .positions
            .entry((edge.class, edge.member))
            .or_insert_with(|| {
                let position = self.dispatches.len() as u32;
                family.dispatches.push(position);
                self.dispatches.push(Dispatch {
                    edge: *edge,
                    open: Errors::NONE,
                    chain: Chain::default(),
                    at: way.at,
                    target: None,
                    has_choice: false,
                });
                position
            });
        self.arrive(Vertex::Dispatch(position), way);
    }

    pub(super) fn dispatch_to_all(&mut self, position: u32, gained: Errors, at: Option<Step>) {
        let dispatch = &mut self.dispatches[position as usize];
        dispatch.at = at;
        let family = self.families[dispatch.edge.named as usize].as_ref();
        for unit in family.map(|it| it.instances.clone()).unwrap_or_default() {
            self.dispatch(position, unit, gained & self.units[unit].instantiated, at);
        }
    }

    fn dispatch(&mut self, position: u32, receiver: usize, open: Errors, at: Option<Step>) {
        let (edge, program) = (self.dispatches[position as usize].edge, self.program);
        let EdgeKind::Dispatch(call) = edge.kind else {
            return;
        };
        // What overrides a method of the JDK was entered along with its instance, which makes the better call path.
        let is_entered = program.unit_numbered(edge.class).is_none();
        let can_fail = || {
            program.outcomes[receiver]
                .summary()
                .is_some_and(|it| !it.selections.is_empty())
        };
        if open.is_empty() || is_entered && !can_fail() {
            return;
        }
        let method = program.class(edge.class).method_at(edge.member.into());
        let way = Way::new(
            open,
            at,
            Link::Selected {
                dispatch: position,
                receiver: receiver as u32,
            },
        );
        if let Some(selected) = self.select(call, program.class(edge.named), method, receiver, way)
            && !is_entered
        {
            let dispatch = &mut self.dispatches[position as usize];
            if open.meets(Errors::ABSENT) {
                dispatch.has_choice |= *dispatch.target.get_or_insert(selected) != selected;
            }
            self.arrive(Vertex::Method(selected), way);
        }
    }

    /// The method of the deployment that a call runs on an instance of a unit. A failure is marked with `way`.
    fn select(
        &mut self,
        call: Call,
        named: &Class,
        method: Declared<'_, StaticHost>,
        unit: usize,
        way: Way,
    ) -> Option<Method> {
        let program = self.program;
        let receiver = program.outcomes[unit].summary()?;
        match link::select(program.host, call, named, method, &receiver.class) {
            Ok(selected) => program.method(selected),
            Err(thrown) => {
                let position = receiver.selection(method.member.name, method.member.descriptor)?;
                let link = way.link.filter(|_| !receiver.may_omit_methods);
                self.mark(
                    Target::Selection(unit, position),
                    &thrown,
                    Way { link, ..way },
                );
                None
            }
        }
    }

    /// The links from the calls of a method, by its name and descriptor, that an instance of `interface` may get.
    pub fn calls_of(&self, interface: &Class, name: &[u8], descriptor: &[u8]) -> Vec<Link> {
        let holders = std::iter::once(interface).chain(interface.all_interfaces());
        let families =
            holders.filter_map(|it| self.families.get(it.data.number as usize)?.as_ref());
        let positions = families.flat_map(|it| &it.dispatches).filter(|&&position| {
            let edge = self.dispatches[position as usize].edge;
            let called = self
                .program
                .class(edge.class)
                .methods()
                .at(edge.member.into());
            (called.name, called.descriptor) == (name, descriptor)
        });
        positions
            .map(|&position| Link::Within(Vertex::Dispatch(position)))
            .collect()
    }
}
