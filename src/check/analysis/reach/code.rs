//! What the code of a method leads to.

use super::{Link, Reach, Refused, Step, Target, Vertex, Way, step};
use crate::bytecode::op;
use crate::check::analysis::errors::Errors;
use crate::check::analysis::evaluation::{Action, Opacity, Study};
use crate::check::analysis::program::Method;
use crate::check::analysis::summary::{Edge, EdgeKind, Use};

impl Reach<'_, '_> {
    pub(super) fn run(&mut self, method: Method, gained: Errors, from: Option<Step>) {
        let (program, caller) = (self.program, self.keep_step(from));
        let summary = program.summary_of(method);
        let study = self.evaluator.get_mut().study(method);
        let way = |used: Use, link| {
            let guards = study.as_ref().map_or(Errors::NONE, |it| it.guards_of(used));
            Way::new(
                gained - guards,
                Some(step(method.at(used.offset), caller)),
                link,
            )
        };
        for (position, edge) in (0..).zip(summary.edges_of(method.index())) {
            self.follow(method, edge, way(edge.used, Link::Edge(method, position)));
        }
        for (position, reference) in summary.references_of(method.index()) {
            let way = way(reference.used(), Link::Use(method, reference.used()));
            match program.broken_unit(reference) {
                Some(broken) => self.load(broken, way),
                None => self.mark(
                    Target::Reference(method.unit(), position),
                    &reference.thrown,
                    way,
                ),
            }
        }
        if let Some(study) = &study {
            self.follow_effects(method, study, gained, caller);
        }
    }

    fn follow(&mut self, user: Method, edge: &Edge, way: Way) {
        match (edge.kind, self.program.unit_numbered(edge.class)) {
            (EdgeKind::Dispatch(_), _) => self.add_dispatch(edge, way),
            (EdgeKind::Ask, _) | (_, None) => {}
            (EdgeKind::Mention, Some(unit)) => self.mentions.push((unit, user, way)),
            (kind, Some(unit)) => {
                if kind == EdgeKind::Load && matches!(edge.used.opcode, op::LDC | op::LDC_W) {
                    self.mentions.push((unit, user, way));
                    self.call_by_name(user, unit, way);
                }
                // A class is initialised before its methods run, so they can't be where that fails.
                let kind = match kind {
                    EdgeKind::CallStatic if unit == user.unit() => EdgeKind::Call,
                    EdgeKind::GetStatic | EdgeKind::PutStatic if unit == user.unit() => return,
                    kind => kind,
                };
                self.touch(kind, unit, edge.member.into(), way);
            }
        }
    }

    /// Does what an edge of this kind does to a unit and its member.
    fn touch(&mut self, kind: EdgeKind, unit: usize, member: usize, way: Way) {
        let class = self.program.outcomes[unit].class();
        let is_static = || class.is_some_and(|it| it.methods().at(member).access.is_static());
        let vertex = match kind {
            EdgeKind::Instantiate => Vertex::Instantiated(unit as u32),
            _ if kind.initialises() || kind == EdgeKind::Refer && is_static() => {
                Vertex::Initialised(unit as u32)
            }
            _ => Vertex::Loaded(unit as u32),
        };
        self.arrive(vertex, way);
        if kind.is_direct_call() {
            self.arrive(Vertex::Method(Method::new(unit, member)), way);
        }
    }

    fn follow_effects(
        &mut self,
        method: Method,
        study: &Study<'_>,
        gained: Errors,
        caller: Option<u32>,
    ) {
        self.has_opaque_reflection |=
            study.run.opacity == Opacity::Opaque && gained.meets(Errors::SKEW);
        for (position, effect) in (0..).zip(&study.effects) {
            let (site, link) = (method.at(effect.offset), Link::Effect(method, position));
            let way = Way::new(
                gained - study.guards_at(effect.offset),
                Some(step(site, caller)),
                link,
            );
            match &effect.action {
                &Action::Reaches(kind, unit, member) => self.touch(kind, unit, member, way),
                Action::Provides(service) => self.request(service, way),
                Action::Fails(refusal) if way.link.is_some() => {
                    self.refusals.push(Refused {
                        site,
                        refusal: refusal.clone(),
                        link,
                    });
                }
                _ => {}
            }
        }
    }

    /// The failures that no test rules out at a use.
    pub fn open_at(&self, method: Method, used: Use) -> Errors {
        let guards = self
            .evaluator
            .lock()
            .study(method)
            .map(|it| it.guards_of(used));
        self.state(Vertex::Method(method)).0 - guards.unwrap_or_default()
    }

    /// Whether a test or a handler of `method` keeps a missing library from mattering to this use.
    pub fn is_guarded(&self, method: Method, used: Use) -> bool {
        self.evaluator.lock().is_guarded(method, used)
    }
}
