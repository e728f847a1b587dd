//! What reflection may well run, where we cannot tell which class it is given.

use hashbrown::HashMap;

use super::{Link, Reach, Vertex, Way};
use crate::check::analysis::errors::Errors;
use crate::check::analysis::program::Method;

impl Reach<'_, '_> {
    /// Guesses until nothing new follows. `sole` has the unit of the only concrete class of each supertype.
    pub fn guess(&mut self, sole: &HashMap<u32, Option<usize>>) {
        loop {
            self.guess_mentioned_classes();
            self.guess_services();
            self.guess_sole_implementations(sole);
            if self.pending.is_empty() {
                return;
            }
            self.settle();
        }
    }

    /// What is left of a state by a guess. Without reflection that we cannot follow, a guess only makes for warnings.
    fn guessed(&self, open: Errors) -> Errors {
        open & if self.has_opaque_reflection {
            Errors::GUESSED
        } else {
            Errors::REACHED
        }
    }

    /// A class whose name or literal is handed about may be instantiated by whatever gets it.
    fn guess_mentioned_classes(&mut self) {
        if !self.has_opaque_reflection {
            return;
        }
        for (unit, user, way) in std::mem::take(&mut self.mentions) {
            if unit != user.unit() {
                self.guess_instance(
                    unit,
                    Way::new(
                        self.guessed(way.open),
                        way.at,
                        Link::Guess(Vertex::Method(user)),
                    ),
                );
            }
        }
    }

    /// The application has the literal of a class and the name of one of its methods. That is all that a call in a
    /// dynamic language leaves behind.
    pub(super) fn call_by_name(&mut self, user: Method, unit: usize, way: Way) {
        let program = self.program;
        if !program.is_own(user.unit()) || program.is_own(unit) || !program.is_dynamic(user.unit())
        {
            return;
        }
        let Some(class) = program.outcomes[unit].class() else {
            return;
        };
        let names = self
            .strings
            .entry(user.unit())
            .or_insert_with(|| program.strings_of(user.unit()).into_iter().collect());
        let methods = class.methods().iter().enumerate();
        let named = methods.filter(|(_, it)| it.access.is_public() && names.contains(it.name));
        for (index, method) in named.collect::<Vec<_>>() {
            if method.access.is_static() {
                self.arrive(Vertex::Initialised(unit as u32), way);
            } else if program.is_concrete(unit) {
                self.arrive(Vertex::Instantiated(unit as u32), way);
            } else {
                continue;
            }
            self.arrive(Vertex::Method(Method::new(unit, index)), way);
        }
    }

    /// A service that is in use may be looked up by a helper, or by a reader of service files that is not the JDK's.
    fn guess_services(&mut self) {
        for position in 0..self.services.len() as u32 {
            let service = &self.services[position as usize];
            let (open, from) = match self.program.unit_of(&service.class) {
                Some(unit) => (
                    self.units[unit].loaded,
                    Link::Guess(Vertex::Loaded(unit as u32)),
                ),
                None => (Errors::UNGUARDED, Link::Root(Errors::GUESSED)),
            };
            let open = self.guessed(open);
            if !service.open.contains(open) && !service.open.meets(Errors::SURE) {
                self.arrive(Vertex::Service(position), Way::new(open, None, from));
            }
        }
    }

    /// A call on a type that nothing visibly instantiates gets its receiver by reflection, if it happens at all.
    fn guess_sole_implementations(&mut self, sole: &HashMap<u32, Option<usize>>) {
        let mut guesses = Vec::new();
        for (named, family) in (0..).zip(&self.families) {
            if let Some(family) = family
                .as_ref()
                .filter(|it| it.instances.is_empty() && !it.dispatches.is_empty())
                && let Some(&Some(unit)) = sole.get(&named)
            {
                guesses.extend(family.dispatches.iter().map(|&position| (unit, position)));
            }
        }
        // Classes are numbered in no fixed order.
        guesses.sort_unstable();
        for (unit, position) in guesses {
            let dispatch = &self.dispatches[position as usize];
            let way = Way::new(
                self.guessed(dispatch.open),
                dispatch.at,
                Link::Guess(Vertex::Dispatch(position)),
            );
            self.guess_instance(unit, way);
        }
    }

    fn guess_instance(&mut self, unit: usize, way: Way) {
        let program = self.program;
        match program.outcomes[unit].class() {
            Some(class) if program.is_concrete(unit) => {
                self.arrive(Vertex::Instantiated(unit as u32), way);
                for (index, _) in class.methods().named(b"<init>") {
                    self.arrive(Vertex::Method(Method::new(unit, index)), way);
                }
            }
            Some(_) => {}
            None => self.load(unit, way),
        }
    }
}
