//! Following a failure back along the links, through each handler on the way, to see whether it gets out.

use hashbrown::{HashMap, HashSet};
use parking_lot::ReentrantMutexGuard;
use smallvec::SmallVec;

use super::{Chain, Link, Reach, Vertex};
use crate::bytecode::op;
use crate::check::analysis::errors::Errors;
use crate::check::analysis::evaluation::{Action, Effect, Evaluator, Handling, Passage, Type};
use crate::check::analysis::program::{Method, Site};
use crate::check::analysis::summary::{EdgeKind, Use};

const SERVICE_ERROR: &str = "java/util/ServiceConfigurationError";

/// What a path must be like.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Inquiry {
    /// What no test on it may rule out. With [`Errors::SURE`], it has no guess.
    pub kind: Errors,
    /// How often at most the libraries on it may have a choice to go another way; `None` for no limit.
    pub choices: Option<u8>,
    /// Whether the application's own code is taken to mean all that it does.
    pub trusts_application: bool,
}

/// An exception on its way out.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Flight {
    /// `None` once no handler can undo it: it has ended a thread, failed a future or stopped the process.
    exception: Option<Type>,
    inquiry: Inquiry,
    /// Whether the receivers of calls are taken on trust.
    is_nested: bool,
    /// Whether it has come through the application's own code.
    is_applications: bool,
}

type State = (Vertex, Flight);

/// One step back, past an instruction or not, to a vertex or out of the deployment.
#[derive(Clone)]
struct Move {
    site: Option<Site>,
    to: Option<State>,
}

type Moves = SmallVec<Move, 2>;
type Flights = SmallVec<Flight, 2>;

pub struct Tracer<'r, 'p, 'a> {
    reach: &'r Reach<'p, 'a>,
    evaluator: ReentrantMutexGuard<'r, Evaluator<'p, 'a>>,
    /// The way out of each state that has been settled, if it has one.
    known: HashMap<State, Option<Move>>,
}

impl<'r, 'p, 'a> Tracer<'r, 'p, 'a> {
    pub fn new(reach: &'r Reach<'p, 'a>) -> Self {
        Self {
            reach,
            evaluator: reach.evaluator.lock(),
            known: HashMap::new(),
        }
    }

    /// A path by which an exception of this class gets out from one of `links`, the innermost instruction first.
    pub fn escape(
        &mut self,
        links: &[Link],
        exception: &str,
        inquiry: Inquiry,
    ) -> Option<Vec<Site>> {
        let exception = Some(self.evaluator.exception(exception));
        let flight = Flight {
            exception,
            inquiry,
            is_nested: false,
            is_applications: false,
        };
        for &link in links {
            for first in self.moves(link, None, &flight) {
                if first.to.as_ref().is_none_or(|state| self.gets_out(state)) {
                    let moves = std::iter::successors(Some(&first), |it| {
                        self.known.get(it.to.as_ref()?)?.as_ref()
                    });
                    return Some(moves.filter_map(|it| it.site).collect());
                }
            }
        }
        None
    }

    /// Searches depth first. The first link of each vertex is on a shortest path, so that mostly ends at once.
    fn gets_out(&mut self, start: &State) -> bool {
        if let Some(known) = self.known.get(start) {
            return known.is_some();
        }
        // Each state on the path has its links and moves that are left. The last move is the one being tried.
        let chain_of = |reach: &Reach<'_, '_>, state: &State| reach.state(state.0).1;
        let mut path: Vec<(State, Chain, Moves)> =
            vec![(start.clone(), chain_of(self.reach, start), Moves::new())];
        let mut seen: HashSet<State> = HashSet::from_iter([start.clone()]);
        while let Some((state, chain, moves)) = path.last_mut() {
            let Some(next) = moves.last() else {
                match self.reach.links.take(chain) {
                    Some(link) => *moves = self.moves(link, Some(state.0), &state.1),
                    None => _ = path.pop(),
                }
                continue;
            };
            match next.to.as_ref().map(|to| (to, self.known.get(to))) {
                None | Some((_, Some(Some(_)))) => {
                    self.known.extend(
                        path.into_iter()
                            .map(|(state, _, mut moves)| (state, moves.pop())),
                    );
                    return true;
                }
                Some((to, None)) if seen.insert(to.clone()) => {
                    let entry = (to.clone(), chain_of(self.reach, to), Moves::new());
                    path.push(entry);
                }
                Some(_) => _ = moves.pop(),
            }
        }
        self.known
            .extend(seen.into_iter().map(|state| (state, None)));
        false
    }

    /// The steps back along a link of `vertex`, or of a failure.
    fn moves(&mut self, link: Link, vertex: Option<Vertex>, flight: &Flight) -> Moves {
        let program = self.reach.program;
        let is_sure = flight.inquiry.kind.meets(Errors::SURE);
        match link {
            Link::Root(open) if open.contains(flight.inquiry.kind) => SmallVec::from([Move {
                site: None,
                to: None,
            }]),
            Link::Guess(from) if !is_sure => self.go(None, from, flight.clone()),
            Link::Root(_) | Link::Guess(_) => Moves::new(),
            Link::Within(whole) => self.go(None, whole, flight.clone()),
            Link::Initialiser(unit) => {
                let exception = flight
                    .exception
                    .as_ref()
                    .map(|it| self.evaluator.out_of_initialiser(it));
                self.go(
                    None,
                    Vertex::Initialised(unit),
                    Flight {
                        exception,
                        ..flight.clone()
                    },
                )
            }
            Link::Provider(service) => self.go(
                None,
                Vertex::Service(service),
                self.wrap(flight, SERVICE_ERROR),
            ),
            Link::Use(method, used) => self.leave_use(method, used, flight),
            Link::Edge(method, position) => match program.edges_of(method)[position as usize] {
                edge if edge.kind == EdgeKind::Refer => {
                    self.leave_object(method, edge.used, None, flight)
                }
                edge => self.leave_use(method, edge.used, flight),
            },
            Link::Effect(method, position) => match self.evaluator.study(method) {
                Some(study) => self.leave_effect(method, &study.effects[position as usize], flight),
                None => Moves::new(),
            },
            Link::Selected { dispatch, receiver } => {
                let has_choice = self.reach.dispatches[dispatch as usize].has_choice;
                match choose(flight, has_choice).filter(|_| self.may_exist(receiver, flight)) {
                    Some(flight) => self.go(None, Vertex::Dispatch(dispatch), flight),
                    None => Moves::new(),
                }
            }
            Link::Callback(unit) => match vertex {
                Some(Vertex::Method(called)) => self.call_back(unit, called, flight),
                _ => Moves::new(),
            },
        }
    }

    fn go(&self, site: Option<Site>, vertex: Vertex, mut flight: Flight) -> Moves {
        if !self.reach.state(vertex).0.contains(flight.inquiry.kind) {
            return Moves::new();
        }
        if let Vertex::Method(method) = vertex {
            flight = self.inside(method, &flight);
        }
        SmallVec::from([Move {
            site,
            to: Some((vertex, flight)),
        }])
    }

    /// Once the path is in the application's own code, choices no longer count.
    fn inside(&self, method: Method, flight: &Flight) -> Flight {
        let mut flight = flight.clone();
        if self.reach.program.is_own(method.unit()) {
            flight.is_applications = true;
            flight
                .inquiry
                .choices
                .take_if(|_| flight.inquiry.trusts_application);
        }
        flight
    }

    fn wrap(&self, flight: &Flight, wrapper: &str) -> Flight {
        let exception = flight
            .exception
            .as_ref()
            .map(|_| self.evaluator.exception(wrapper));
        Flight {
            exception,
            ..flight.clone()
        }
    }

    /// Whether an instance of a unit can be there to fail. An adapter that is only ever made under a handler for the
    /// failure is being tried out, and is dropped if its library is missing.
    fn may_exist(&mut self, unit: u32, flight: &Flight) -> bool {
        let (vertex, kind) = (Vertex::Instantiated(unit), flight.inquiry.kind);
        if !self.reach.state(vertex).0.contains(kind) {
            return false;
        }
        let inquiry = Inquiry {
            choices: None,
            ..flight.inquiry
        };
        let nested = Flight {
            exception: flight.exception.clone(),
            inquiry,
            is_nested: true,
            is_applications: false,
        };
        flight.is_nested || !kind.meets(Errors::PLATFORM) || self.gets_out(&(vertex, nested))
    }

    /// What comes out of a method if its instruction at `site` throws.
    fn handle(&self, site: Site, flight: &Flight) -> Flights {
        let with = |exception| Flight {
            exception,
            ..flight.clone()
        };
        match flight
            .exception
            .as_ref()
            .map(|it| self.evaluator.handle(site.method, site.offset, it))
        {
            None | Some(Handling::GivesUp) => SmallVec::from([with(None)]),
            Some(Handling::Recovers) if self.is_only_reported(site, flight) => {
                SmallVec::from([with(None)])
            }
            Some(Handling::Recovers) => Flights::new(),
            Some(Handling::Throws(exceptions)) => {
                exceptions.into_iter().map(Some).map(with).collect()
            }
        }
    }

    /// A library that calls the application knows no way around its failures. Its catch-all can only report them.
    fn is_only_reported(&self, site: Site, flight: &Flight) -> bool {
        let reports = |exception| self.evaluator.reports(site.method, site.offset, exception);
        flight.is_applications
            && !self.reach.program.is_own(site.method.unit())
            && flight.exception.as_ref().is_some_and(reports)
    }

    /// The flight once it is in `method` at one of `offsets`, if the inquiry allows for that.
    fn enter(&self, method: Method, offsets: &[u16], flight: &Flight) -> Option<Flight> {
        let flight = self.inside(method, flight);
        let has_limit = flight.inquiry.choices.is_some();
        choose(
            &flight,
            has_limit && self.evaluator.can_avoid(method, offsets),
        )
    }

    fn leave(&self, site: Site, flight: &Flight) -> Moves {
        let flights = self.handle(site, flight).into_iter();
        flights
            .flat_map(|it| self.go(Some(site), Vertex::Method(site.method), it))
            .collect()
    }

    /// The offsets of a use that no test rules out, if the method is reached at all.
    fn open_offsets(&self, method: Method, used: Use, flight: &Flight) -> SmallVec<u16, 4> {
        let Inquiry { kind, choices, .. } = flight.inquiry;
        if !self.reach.state(Vertex::Method(method)).0.contains(kind) {
            SmallVec::new()
        } else if let Some(study) = self.evaluator.study(method) {
            study
                .offsets_of(used)
                .into_iter()
                .filter(|&it| !study.guards_at(it).meets(kind))
                .collect()
        } else if (choices.is_some()
            || self
                .reach
                .program
                .summary_of(method)
                .catches(method.index()))
            && let Some(body) = self.evaluator.body(method)
        {
            body.offsets_of(used)
        } else {
            SmallVec::from([used.offset])
        }
    }

    fn leave_use(&self, method: Method, used: Use, flight: &Flight) -> Moves {
        let offsets = self.open_offsets(method, used, flight);
        match offsets
            .first()
            .and_then(|_| self.enter(method, &offsets, flight))
        {
            Some(flight) => offsets
                .iter()
                .rev()
                .flat_map(|&it| self.leave(method.at(it), &flight))
                .collect(),
            None => Moves::new(),
        }
    }

    fn leave_effect(&self, method: Method, effect: &Effect, flight: &Flight) -> Moves {
        let study = self.evaluator.study(method);
        if study.is_some_and(|it| it.guards_at(effect.offset).meets(flight.inquiry.kind)) {
            return Moves::new();
        }
        let mut flights: Flights = SmallVec::from([flight.clone()]);
        for passage in &effect.passages {
            flights = match *passage {
                Passage::Wrapper(wrapper) => {
                    flights.iter().map(|it| self.wrap(it, wrapper)).collect()
                }
                Passage::Step(site) => flights
                    .iter()
                    .flat_map(|it| self.handle(site, it))
                    .collect(),
            };
            flights.dedup();
        }
        let entered = flights
            .iter()
            .filter_map(|it| self.enter(method, &[effect.offset], it));
        entered
            .flat_map(|it| self.leave(method.at(effect.offset), &it))
            .collect()
    }

    /// Out of a method of an object that `method` makes, by way of what is done with that object. `called` is the
    /// method's name, which a lambda needs none of.
    fn leave_object(
        &self,
        method: Method,
        made: Use,
        called: Option<&[u8]>,
        flight: &Flight,
    ) -> Moves {
        let mut moves = Moves::new();
        for offset in self.open_offsets(method, made, flight) {
            let (site, run) = (method.at(offset), self.evaluator.following(method, offset));
            let out = |flight: &Flight| {
                let entered = self.enter(method, &[offset], flight);
                entered
                    .map(|it| self.go(Some(site), Vertex::Method(method), it))
                    .unwrap_or_default()
            };
            let (mut is_seen_through, mut is_kept) = (false, false);
            for effect in run.iter().flat_map(|it| &it.effects) {
                match &effect.action {
                    Action::Calls(name) if called.is_some_and(|called| called != &**name) => {
                        continue;
                    }
                    Action::Calls(_) => moves.extend(self.leave_effect(method, effect, flight)),
                    Action::Lends => moves.extend(
                        choose(flight, called.is_some())
                            .into_iter()
                            .flat_map(|it| self.leave_effect(method, effect, &it)),
                    ),
                    Action::Spawns => moves.extend(out(&Flight {
                        exception: None,
                        ..flight.clone()
                    })),
                    Action::Returns if called.is_none() => moves.extend(out(flight)),
                    Action::Returns | Action::Keeps => is_kept = true,
                    _ => continue,
                }
                is_seen_through = true;
            }
            if let Some(flight) = choose(flight, true).filter(|_| is_kept || !is_seen_through) {
                // Making an object can be a test of its library. Making a lambda runs none of it.
                match called.and_then(|_| self.enter(method, &[offset], &flight)) {
                    Some(flight) => moves.extend(self.leave(site, &flight)),
                    None => moves.extend(out(&flight)),
                }
            }
        }
        moves
    }

    /// Out of a method that overrides one of the JDK's, by way of the places where its class is instantiated.
    fn call_back(&mut self, unit: u32, called: Method, flight: &Flight) -> Moves {
        let (reach, mut moves) = (self.reach, Moves::new());
        let (program, name) = (reach.program, reach.program.member(called).name);
        for link in reach.links.of(reach.state(Vertex::Instantiated(unit)).1) {
            match link {
                Link::Edge(method, position) => {
                    match program.edges_of(method)[position as usize].used {
                        made if made.opcode == op::NEW => {
                            moves.extend(self.leave_object(method, made, Some(name), flight))
                        }
                        made => moves.extend(
                            choose(flight, true)
                                .into_iter()
                                .flat_map(|it| self.leave_use(method, made, &it)),
                        ),
                    }
                }
                // The call is made where the instance arrives, not inside the helper that makes it.
                Link::Effect(method, position) => {
                    if let Some(study) = self.evaluator.study(method) {
                        let effect = Effect {
                            passages: Vec::new(),
                            ..study.effects[position as usize].clone()
                        };
                        moves.extend(self.leave_effect(method, &effect, flight));
                    }
                }
                _ => {
                    if let Some(flight) = choose(flight, matches!(link, Link::Root(_))) {
                        moves.extend(self.moves(link, None, &flight));
                    }
                }
            }
        }
        moves.reverse();
        moves
    }
}

/// The flight past a place that may have a choice, unless that is one too many.
fn choose(flight: &Flight, has_choice: bool) -> Option<Flight> {
    let mut flight = flight.clone();
    if let Some(left) = &mut flight.inquiry.choices {
        *left = left.checked_sub(has_choice.into())?;
    }
    Some(flight)
}
