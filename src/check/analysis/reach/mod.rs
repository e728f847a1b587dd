//! What can run, and which kinds of failure no test rules out there.
//!
//! This is rapid type analysis: a virtual call leads to the methods of the classes that reachable code instantiates.
//! Each vertex holds the kinds that some path to it leaves unguarded, and passes on what it gains. Handlers play no
//! part until a failure is followed back along the [links], to see whether it [escapes](escape).

mod code;
mod dispatch;
mod escape;
mod guesses;
mod links;
mod providers;

use std::collections::VecDeque;

use dispatch::{Dispatch, Family};
pub use escape::{Inquiry, Tracer};
use hashbrown::{HashMap, HashSet};
use links::Links;
pub use links::{Chain, Link, Vertex};
use parking_lot::ReentrantMutex;
pub use providers::Provider;
use providers::Service;

use super::Program;
use super::errors::Errors;
use super::evaluation::{Evaluator, Refusal};
use super::program::{Method, Site};
use super::summary::Fate;
use crate::finding::Severity;
use crate::static_host::PredictedError;

/// Something that can be entered. Each number is the position of a unit.
#[derive(Clone, Copy, Debug)]
pub enum Node {
    Loaded(usize),
    Initialised(usize),
    Instantiated(usize),
    /// With the method's index.
    Method(usize, usize),
}

impl From<Node> for Vertex {
    fn from(node: Node) -> Self {
        match node {
            Node::Loaded(unit) => Self::Loaded(unit as u32),
            Node::Initialised(unit) => Self::Initialised(unit as u32),
            Node::Instantiated(unit) => Self::Instantiated(unit as u32),
            Node::Method(unit, index) => Self::Method(Method::new(unit, index)),
        }
    }
}

/// A failure that can be run into. Each is a unit's position, then a position in its summary.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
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
    /// A warning, until the verdict is given.
    pub severity: Severity,
    pub at: Option<Step>,
    /// What is thrown there, which for a selection depends on the call.
    pub thrown: PredictedError,
    pub chain: Chain,
}

/// A call of the JDK that is reached, and that its arguments doom.
pub struct Refused {
    pub site: Site,
    pub refusal: std::sync::Arc<Refusal>,
    pub link: Link,
}

#[derive(Clone, Copy, Default)]
pub struct UnitState {
    pub loaded: Errors,
    pub initialised: Errors,
    instantiated: Errors,
    /// How it is first loaded.
    pub loaded_at: Option<Step>,
    /// For each of the three states.
    chains: [Chain; 3],
}

/// How something is reached.
#[derive(Clone, Copy)]
struct Way {
    open: Errors,
    at: Option<Step>,
    /// Only the first time that it is taken.
    link: Option<Link>,
}

impl Way {
    /// The way along which a vertex passes on what it has gained.
    fn new(gained: Errors, at: Option<Step>, link: Link) -> Self {
        let link = gained.meets(Errors::REACHED).then_some(link);
        Self {
            open: gained,
            at,
            link,
        }
    }

    fn by(self, link: Link) -> Self {
        Self::new(self.open, self.at, link)
    }
}

pub struct Reach<'p, 'a> {
    program: &'p Program<'a>,
    /// A [`Tracer`] holds it for long, and others may ask meanwhile.
    evaluator: ReentrantMutex<Evaluator<'p, 'a>>,
    pub units: Vec<UnitState>,
    methods: Vec<(Errors, Chain)>,
    /// By the number of the class or interface. Only those that some call names have one.
    families: Vec<Option<Box<Family>>>,
    dispatches: Vec<Dispatch>,
    services: Vec<Service>,
    /// The position of each service, by the number of its class.
    service_positions: HashMap<u32, u32>,
    links: Links,
    pending: VecDeque<(Vertex, Errors, Option<Step>)>,
    steps: Vec<Step>,
    /// The classes that reached code has a literal or the name of, and that no guess has been made about yet.
    mentions: Vec<(usize, Method, Way)>,
    /// By unit, its constant strings.
    strings: HashMap<usize, HashSet<Vec<u8>>>,
    /// Whether reached code loads or instantiates classes that we cannot name.
    has_opaque_reflection: bool,
    pub marks: HashMap<Target, Mark>,
    pub refusals: Vec<Refused>,
    /// The units that are loaded, each after its supertypes, in roughly the order of a run.
    pub load_order: Vec<usize>,
    /// The units whose initialisation has gained something since this was last emptied.
    pub newly_initialised: Vec<usize>,
}

impl<'p, 'a> Reach<'p, 'a> {
    pub fn new(program: &'p Program<'a>) -> Self {
        Self {
            program,
            evaluator: ReentrantMutex::new(Evaluator::new(program)),
            units: vec![UnitState::default(); program.units.len()],
            methods: vec![Default::default(); program.method_count()],
            families: Family::of_all(program),
            dispatches: Vec::new(),
            services: Vec::new(),
            service_positions: HashMap::new(),
            links: Links::default(),
            pending: VecDeque::new(),
            steps: Vec::new(),
            mentions: Vec::new(),
            strings: HashMap::new(),
            has_opaque_reflection: false,
            marks: HashMap::new(),
            refusals: Vec::new(),
            load_order: Vec::new(),
            newly_initialised: Vec::new(),
        }
    }

    /// The failures that no test rules out in a method of a linked unit; none at all if it cannot run.
    pub fn method_state(&self, unit: usize, method: usize) -> Errors {
        self.state(Vertex::Method(Method::new(unit, method))).0
    }

    fn state(&self, vertex: Vertex) -> (Errors, Chain) {
        let unit = |unit: u32| &self.units[unit as usize];
        match vertex {
            Vertex::Loaded(it) => (unit(it).loaded, unit(it).chains[0]),
            Vertex::Initialised(it) => (unit(it).initialised, unit(it).chains[1]),
            Vertex::Instantiated(it) => (unit(it).instantiated, unit(it).chains[2]),
            Vertex::Method(method) => self.methods[self.program.number_of(method)],
            Vertex::Dispatch(it) => (
                self.dispatches[it as usize].open,
                self.dispatches[it as usize].chain,
            ),
            Vertex::Service(it) => (
                self.services[it as usize].open,
                self.services[it as usize].chain,
            ),
        }
    }

    /// Adds a way to a vertex, and gives what that gains by it.
    fn gain(&mut self, vertex: Vertex, way: Way) -> Errors {
        let (open, chain) = match vertex {
            Vertex::Loaded(unit) | Vertex::Initialised(unit) | Vertex::Instantiated(unit) => {
                let unit = &mut self.units[unit as usize];
                match vertex {
                    Vertex::Loaded(_) => (&mut unit.loaded, &mut unit.chains[0]),
                    Vertex::Initialised(_) => (&mut unit.initialised, &mut unit.chains[1]),
                    _ => (&mut unit.instantiated, &mut unit.chains[2]),
                }
            }
            Vertex::Method(method) => {
                let (open, chain) = &mut self.methods[self.program.number_of(method)];
                (open, chain)
            }
            Vertex::Dispatch(position) => {
                let Dispatch { open, chain, .. } = &mut self.dispatches[position as usize];
                (open, chain)
            }
            Vertex::Service(position) => {
                let Service { open, chain, .. } = &mut self.services[position as usize];
                (open, chain)
            }
        };
        if let Some(link) = way.link {
            self.links.add(chain, link);
        }
        open.gain(way.open)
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

    /// Makes a path of instructions, the innermost first, and gives its last step.
    pub fn add_path(&mut self, sites: &[Site]) -> Option<Step> {
        let mut last = None;
        for &site in sites.iter().rev() {
            let caller = self.keep_step(last);
            last = Some(step(site, caller));
        }
        last
    }

    fn keep_step(&mut self, step: Option<Step>) -> Option<u32> {
        self.steps.push(step?);
        Some(self.steps.len() as u32 - 1)
    }

    /// Says that `node` is entered from outside with `open` unguarded. [`Reach::settle`] works out what follows.
    pub fn enter(&mut self, node: Node, open: Errors, at: Option<Step>) {
        let link = Some(Link::Root(open));
        self.arrive(node.into(), Way { open, at, link });
    }

    /// Says that `node` is reached as part of `whole`, with `open` unguarded.
    pub fn enter_within(&mut self, node: Node, whole: Node, open: Errors) {
        let link = Some(Link::Within(whole.into()));
        self.arrive(
            node.into(),
            Way {
                open,
                at: None,
                link,
            },
        );
    }

    fn arrive(&mut self, vertex: Vertex, mut way: Way) {
        match vertex {
            _ if way.open.is_empty() => return,
            // Making the object that it wraps has failed first.
            Vertex::Instantiated(unit) if self.program.wraps_absent_library(unit as usize) => {
                self.arrive(Vertex::Initialised(unit), way);
                way.open = way.open - Errors::ABSENT;
            }
            Vertex::Loaded(unit) => return self.load(unit as usize, way),
            Vertex::Method(method) if self.program.outcomes[method.unit()].summary().is_none() => {
                return;
            }
            _ => {}
        }
        let gained = self.gain(vertex, way);
        if gained.is_empty() {
            return;
        }
        let onward = Way::new(gained, way.at, Link::Within(vertex));
        match vertex {
            Vertex::Initialised(unit) => self.load(unit as usize, onward),
            Vertex::Instantiated(unit) => self.arrive(Vertex::Initialised(unit), onward),
            Vertex::Dispatch(position) => return self.dispatch_to_all(position, gained, way.at),
            _ => {}
        }
        self.pending.push_back((vertex, gained, way.at));
    }

    pub fn settle(&mut self) {
        while let Some((vertex, gained, at)) = self.pending.pop_front() {
            let way = Way::new(gained, at, Link::Within(vertex));
            match vertex {
                Vertex::Loaded(_) | Vertex::Dispatch(_) => {}
                Vertex::Initialised(unit) => self.initialise(unit as usize, way),
                Vertex::Instantiated(unit) => self.instantiate(unit as usize, gained, at),
                Vertex::Method(method) => self.run(method, gained, at),
                Vertex::Service(position) => self.provide(position, way),
            }
        }
    }

    fn load(&mut self, unit: usize, way: Way) {
        // A unit without a way has had all its supertypes loaded.
        let mut pending = smallvec::SmallVec::<_, 4>::from([(unit, Some(way))]);
        while let Some((unit, way)) = pending.pop() {
            let Some(way) = way else {
                self.load_order.push(unit);
                continue;
            };
            let vertex = Vertex::Loaded(unit as u32);
            let gained = self.gain(vertex, way);
            if gained.meets(Errors::REACHED) {
                self.units[unit].loaded_at = way.at;
                pending.push((unit, None));
            }
            let onward = Way::new(gained, way.at, Link::Within(vertex));
            match &self.program.outcomes[unit] {
                _ if gained.is_empty() => {}
                Fate::NotLoaded(thrown) => self.mark_class(unit, thrown, onward),
                outcome => {
                    let supertypes = outcome
                        .class()
                        .into_iter()
                        .flat_map(|class| class.supertypes());
                    let units = supertypes.filter_map(|it| self.program.unit_of(it));
                    pending.extend(units.map(|unit| (unit, Some(onward))));
                }
            }
        }
    }

    /// JVMS 5.5.
    fn initialise(&mut self, unit: usize, way: Way) {
        self.newly_initialised.push(unit);
        let program = self.program;
        match &program.outcomes[unit] {
            Fate::NotLinked(_, thrown) => self.mark_class(unit, thrown, way),
            Fate::Linked(summary) => {
                for earlier in program.initialised_first(&summary.class) {
                    self.arrive(Vertex::Initialised(earlier as u32), way);
                }
                if let Some(initialiser) = program.initialiser(unit) {
                    self.arrive(
                        Vertex::Method(initialiser),
                        way.by(Link::Initialiser(unit as u32)),
                    );
                }
            }
            Fate::Hidden(_) | Fate::NotLoaded(_) => {}
        }
    }

    /// Marks a class that fails, and the one that it fails for.
    fn mark_class(&mut self, unit: usize, thrown: &PredictedError, way: Way) {
        let culprit = self.program.culprit_unit(thrown).filter(|&it| it != unit);
        for unit in std::iter::once(unit).chain(culprit) {
            self.mark(Target::Class(unit), thrown, way);
        }
    }

    /// Says that code outside the deployment runs into a failure as far as it gets to `whole`, with `open` unguarded.
    pub fn mark_within(
        &mut self,
        target: Target,
        thrown: &PredictedError,
        whole: Node,
        open: Errors,
    ) {
        let link = open.meets(Errors::ALL).then(|| Link::Within(whole.into()));
        self.mark(
            target,
            thrown,
            Way {
                open,
                at: None,
                link,
            },
        );
    }

    fn mark(&mut self, target: Target, thrown: &PredictedError, way: Way) {
        if way.open.is_empty() {
            return;
        }
        let mark = self.marks.entry(target).or_insert_with(|| Mark {
            severity: Severity::Warning,
            at: way.at,
            thrown: thrown.clone(),
            chain: Chain::default(),
        });
        if let Some(link) = way.link {
            if self.links.of(mark.chain).next().is_none() {
                mark.thrown = thrown.clone();
            }
            self.links.add(&mut mark.chain, link);
        }
    }

    pub fn links_of(&self, chain: Chain) -> Vec<Link> {
        self.links.of(chain).collect()
    }
}

fn step(site: Site, caller: Option<u32>) -> Step {
    Step {
        unit: site.method.unit() as u32,
        method: site.method.index() as u16,
        offset: site.offset,
        caller,
    }
}
