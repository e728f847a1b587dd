//! Every way in which each thing is reached, so that a failure can be followed back to the entry points.

use crate::check::analysis::errors::Errors;
use crate::check::analysis::program::Method;
use crate::check::analysis::summary::Use;

/// Something that can be reached. The first three have the position of a unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Vertex {
    Loaded(u32),
    Initialised(u32),
    Instantiated(u32),
    Method(Method),
    /// The calls of one method through one class or interface.
    Dispatch(u32),
    /// The requests for the providers of one service.
    Service(u32),
}

/// One way to a vertex or a failure.
#[derive(Clone, Copy, Debug)]
pub enum Link {
    /// It is entered from outside, in this state.
    Root(Errors),
    /// With a position among the method's edges.
    Edge(Method, u32),
    /// A reference that fails.
    Use(Method, Use),
    /// With a position among the effects of the method's study.
    Effect(Method, u32),
    /// It is part of this.
    Within(Vertex),
    /// It is the initialiser of this unit.
    Initialiser(u32),
    /// `ServiceLoader` does it for this service, and wraps whatever is thrown.
    Provider(u32),
    /// A dispatch selects it for an instance of a unit.
    Selected { dispatch: u32, receiver: u32 },
    /// The JDK may call it on an instance of this unit.
    Callback(u32),
    /// This may lead to it by reflection.
    Guess(Vertex),
}

/// The links of one vertex, in the order in which they were found. Positions count from 1.
#[derive(Clone, Copy, Default)]
pub struct Chain {
    first: u32,
    last: u32,
}

#[derive(Default)]
pub struct Links {
    /// Each with the position of the next in its chain.
    links: Vec<(Link, u32)>,
}

impl Links {
    pub fn add(&mut self, chain: &mut Chain, link: Link) {
        self.links.push((link, 0));
        let position = self.links.len() as u32;
        match chain.last {
            0 => chain.first = position,
            last => self.links[last as usize - 1].1 = position,
        }
        chain.last = position;
    }

    /// Takes the first link off a chain.
    pub fn take(&self, chain: &mut Chain) -> Option<Link> {
        let (link, next) = self.links[chain.first.checked_sub(1)? as usize];
        chain.first = next;
        Some(link)
    }

    pub fn of(&self, mut chain: Chain) -> impl Iterator<Item = Link> {
        std::iter::from_fn(move || self.take(&mut chain))
    }
}
