//! What is kept of a class once its file has been read and released.

use crate::bytecode::op::{self, Operands};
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
    /// In the order of the methods and their code, with one for all of a method's uses of a constant by an opcode.
    pub references: Vec<BadReference>,
    /// In the order of their names and descriptors.
    pub selections: Vec<BadSelection>,
    /// By the pool index of each call site that `LambdaMetafactory` refuses, its message.
    pub unfit_lambdas: Vec<(u16, String)>,
    pub lambda_gaps: Vec<LambdaGap>,
    pub(super) edges: Box<[Edge]>,
    /// Where each method's edges start, and then where the last ones end.
    pub(super) starts: Box<[u32]>,
    /// The indices of the methods that have a handler for some class, in order.
    pub(super) catchers: Box<[u16]>,
    /// The classes that its strings name, and that are not there.
    pub(super) missing_names: Vec<Name>,
    /// Whether its compiler lets it leave out methods that nothing is meant to call.
    pub(super) may_omit_methods: bool,
    /// Whether it calls `System.setProperty`.
    pub(super) sets_properties: bool,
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

    pub(super) fn catches(&self, method: usize) -> bool {
        self.catchers.binary_search(&(method as u16)).is_ok()
    }

    /// The position of a bad selection.
    pub(super) fn selection(&self, name: &[u8], descriptor: &[u8]) -> Option<usize> {
        let order = |it: &BadSelection| (&*it.name, &*it.descriptor).cmp(&(name, descriptor));
        self.selections.binary_search_by(order).ok()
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
}

impl BadReference {
    pub(super) fn used(&self) -> Use {
        Use {
            opcode: self.opcode.unwrap_or(Use::CATCH),
            constant: self.pool_index,
            offset: self.offset,
        }
    }
}

/// All the instructions of a method that have one opcode and one constant.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Use {
    pub opcode: u8,
    pub constant: u16,
    /// That of the first.
    pub offset: u16,
}

impl Use {
    /// Stands for the opcode of a catch type.
    pub(super) const CATCH: u8 = op::NOP;
}

/// An abstract method of a lambda's interface that is not the lambda's own.
pub struct LambdaGap {
    /// The index of the method that makes the lambda.
    pub method: usize,
    pub used: Use,
    pub interface: Class,
    pub name: Name,
    pub descriptor: Name,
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
    pub used: Use,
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
    /// As [`EdgeKind::GetField`].
    PutField,
    CallStatic,
    /// Of an instance method that needs no selection.
    Call,
    /// A method handle, which may be called at any later time.
    Refer,
    Dispatch(Call),
    /// A string that is the name of this class.
    Mention,
    /// A question about the deployment, or a handler that may be one. The class is the user's own.
    Ask,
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

    pub fn is_call(self) -> bool {
        matches!(self, Self::CallStatic | Self::Call | Self::Dispatch(_))
    }

    /// Whether its member is a method that it leads to without selection.
    pub fn is_direct_call(self) -> bool {
        matches!(self, Self::CallStatic | Self::Call | Self::Refer)
    }
}

pub(super) const fn names_constant(opcode: u8) -> bool {
    use Operands::{DynamicCall, InterfaceCall, MultiArray, NarrowPool, Pool};
    matches!(
        op::operands(opcode),
        Some(NarrowPool | Pool | InterfaceCall | DynamicCall | MultiArray)
    )
}

/// Whether a field or a result of this type could be the answer to a question about the deployment.
pub(super) fn could_hold_answer(field_type: &[u8]) -> bool {
    is_answer_of_probe(field_type)
        || matches!(field_type, b"I" | b"F" | b"D" | b"Ljava/lang/String;")
}

/// Whether it could say that a class or a member is there.
pub(super) fn is_answer_of_probe(field_type: &[u8]) -> bool {
    matches!(
        field_type,
        b"Z" | b"Ljava/lang/Boolean;" | b"Ljava/lang/Class;"
    ) || field_type.starts_with(b"Ljava/lang/reflect/")
}

/// The internal name of a class, if `text` looks like the binary name of one in a package.
pub(super) fn class_named_by(text: &[u8]) -> Option<Name> {
    let is_plain = |it: &u8| it.is_ascii_alphanumeric() || b"._$".contains(it);
    let simple_name = &text[memchr::memrchr(b'.', text)? + 1..];
    let is_name = text[0].is_ascii_lowercase()
        && simple_name.first()?.is_ascii_uppercase()
        && text.iter().all(is_plain);
    let internal = text.iter().map(|&it| if it == b'.' { b'/' } else { it });
    is_name.then(|| internal.collect::<Vec<u8>>().into())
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
