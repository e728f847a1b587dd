//! What is kept of a class once its file has been read and released.

use super::errors::Errors;
use crate::link::Call;
use crate::names::Name;
use crate::static_host::{Class, PredictedError};

/// What became of one class file of a deployment.
pub enum Fate {
    /// Its loader finds this other class under its name.
    Hidden(Class),
    NotLoaded(PredictedError),
    NotLinked(Class, PredictedError),
    Linked(Box<Summary>),
}

impl Fate {
    /// The class that was made of the file.
    pub fn class(&self) -> Option<&Class> {
        match self {
            Self::Linked(summary) => Some(&summary.class),
            Self::NotLinked(class, _) => Some(class),
            Self::Hidden(_) | Self::NotLoaded(_) => None,
        }
    }

    pub fn summary(&self) -> Option<&Summary> {
        if let Self::Linked(summary) = self {
            Some(summary)
        } else {
            None
        }
    }
}

pub struct Summary {
    pub class: Class,
    /// In the order of the methods and their code. Of a method's uses of one constant by one opcode, a later one is
    /// here only if it is less guarded.
    pub references: Vec<BadReference>,
    pub selections: Vec<BadSelection>,
    pub(super) edges: Box<[Edge]>,
    /// Where each method's edges start, and then where the last ones end.
    pub(super) starts: Box<[u32]>,
    /// Whether some method may test for a class or a member.
    pub(super) may_probe: bool,
    /// Whether it is a private, local or anonymous class, which only the class around it uses.
    pub(super) is_enclosed: bool,
}

impl Summary {
    pub(super) fn edges_of(&self, method: usize) -> &[Edge] {
        &self.edges[self.starts[method] as usize..self.starts[method + 1] as usize]
    }

    /// The bad references of a method, with their positions.
    pub(super) fn references_of(
        &self,
        method: usize,
    ) -> impl Iterator<Item = (usize, &BadReference)> {
        let first = self
            .references
            .partition_point(|reference| reference.method < method);
        (first..)
            .zip(&self.references[first..])
            .take_while(move |(_, reference)| reference.method == method)
    }

    pub(super) fn initialiser(&self) -> Option<usize> {
        self.class.methods().position(b"<clinit>", b"()V")
    }
}

/// A reference that cannot be resolved.
pub struct BadReference {
    /// The index of the method that uses it.
    pub method: usize,
    /// That of the instruction or, for a catch type, of the handler.
    pub offset: u16,
    /// `None` for a catch type.
    pub opcode: Option<u8>,
    pub pool_index: u16,
    pub thrown: PredictedError,
    /// The class that exists but cannot be loaded, if that is why.
    pub(super) broken_class: Option<Name>,
    pub(super) guards: Errors,
    /// Whether it is no reference but a constant name, as for `Class.forName`.
    pub is_reflective: bool,
}

/// A method that an instance of a concrete class cannot answer.
pub struct BadSelection {
    pub name: Name,
    pub descriptor: Name,
    pub thrown: PredictedError,
}

/// Something that an instruction sets in motion. Classes are known by their numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Edge {
    pub kind: EdgeKind,
    /// The class, or the one that declares the member.
    pub class: u32,
    /// The class that a dispatched call names, which its receiver is a subtype of.
    pub named: u32,
    pub member: u16,
    pub offset: u16,
    pub guards: Errors,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum EdgeKind {
    Load,
    Initialise,
    /// For an interface, a lambda that implements it.
    Instantiate,
    GetStatic,
    PutStatic,
    /// Only for a field that could hold the answer of a probe.
    GetField,
    CallStatic,
    /// Of an instance method that needs no selection.
    Call,
    /// A method handle, which may be called at any later time.
    Refer,
    Dispatch(Call),
}

impl EdgeKind {
    pub fn initialises(self) -> bool {
        matches!(
            self,
            Self::Initialise
                | Self::Instantiate
                | Self::GetStatic
                | Self::PutStatic
                | Self::CallStatic
        )
    }

    /// Whether its member is a method that it leads to without selection.
    pub fn is_direct_call(self) -> bool {
        matches!(self, Self::CallStatic | Self::Call | Self::Refer)
    }
}

/// Whether a class is the JDK's, or one that its boot or extension loader was given. Those are not analysed.
pub(super) fn is_library(class: &Class) -> bool {
    use crate::link::LoaderKind;
    use crate::static_host::Origin;
    match class.data.origin {
        Origin::Nowhere | Origin::Image { .. } => true,
        Origin::Module { .. } => false,
        Origin::ClassPath { .. } => matches!(
            class.loader().kind(),
            LoaderKind::Boot | LoaderKind::Platform
        ),
    }
}
