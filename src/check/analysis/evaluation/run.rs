//! What the interpreter is asked about a method, and what it finds.

use std::ops::Range;
use std::sync::Arc;

use hashbrown::HashMap;

use super::value::{Type, Value};
use crate::bytecode::instruction::Instruction;
use crate::check::analysis::errors::Errors;
use crate::check::analysis::program::{Method, Site};
use crate::check::analysis::summary::EdgeKind;
use crate::names::Name;
use crate::static_host::PredictedError;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Request {
    pub method: Method,
    pub start: Start,
    pub mode: Mode,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Start {
    /// At the top, with any arguments.
    Anyhow,
    /// At the top, with these arguments, the receiver among them.
    With(Vec<Value>),
    /// At the top, following the object that the instruction at this offset makes.
    Following(u16),
    /// In the handler of this row of the exception table, which has caught an instance of this class.
    Handling(usize, Type),
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Mode {
    /// Whether a setting that the command line leaves out is taken to be unset, and not unknown.
    pub has_default_settings: bool,
    /// Whether to go on past a reference that fails, unless a handler of the method recovers from that.
    pub goes_on: bool,
    /// How many calls deep to look for a failure that stops a callee.
    pub depth: u8,
    /// Whether such a search is what led here, so that a handler starts no new one.
    pub is_searching: bool,
}

impl Mode {
    pub const MENDED: Self = Self {
        has_default_settings: false,
        goes_on: true,
        depth: 0,
        is_searching: false,
    };
}

/// An exception of a known class.
#[derive(Clone, PartialEq, Eq)]
pub struct Thrown {
    pub class: Type,
    /// The kind of failure that it stands for, if any.
    pub kind: Errors,
    /// Whether it is, or wraps, the exception whose handler is being followed.
    pub is_caught: bool,
}

/// What an exception passes through on its way out of a call.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Passage {
    /// An instruction of a helper.
    Step(Site),
    /// The JDK, which wraps it in an exception of this class.
    Wrapper(&'static str),
}

/// Something that an instruction does through the JDK, by itself or in a helper that it passes constants to.
#[derive(Clone, PartialEq)]
pub struct Effect {
    pub offset: u16,
    /// From the inside out.
    pub passages: Vec<Passage>,
    /// Whether the method's arguments decide it, so that it counts as the caller's.
    pub is_callers: bool,
    pub action: Action,
}

impl Effect {
    /// The refusal, if this is a look-up of a class whose name the method was given, and that is not there.
    pub fn failed_look_up(&self) -> Option<&Refusal> {
        match &self.action {
            Action::Fails(refusal)
                if self.is_callers && matches!(refusal.reason, Reason::NotFound(_)) =>
            {
                Some(refusal)
            }
            _ => None,
        }
    }
}

#[derive(Clone, PartialEq)]
pub enum Action {
    /// As an edge of this kind does, with the unit and the member.
    Reaches(EdgeKind, usize, usize),
    /// Gets the providers of this service.
    Provides(Type),
    Fails(Arc<Refusal>),
    /// Calls a method of this name on the object that is followed.
    Calls(Name),
    /// Gives that object to the JDK, which calls it back.
    Lends,
    /// Gives that object to another thread.
    Spawns,
    /// Puts that object where we lose sight of it.
    Keeps,
    /// Gives that object to a caller.
    Returns,
}

/// A call of the JDK that its constant arguments doom.
#[derive(PartialEq)]
pub struct Refusal {
    /// An internal name.
    pub exception: &'static str,
    pub kind: Errors,
    /// Whether the call may be meant for a loader that we do not know.
    pub is_doubtful: bool,
    pub reason: Reason,
}

pub enum Reason {
    /// No class has this name.
    NotFound(Name),
    /// Reflection makes the JVM load a type that a class or, with its index, one of its methods names.
    Listing {
        class: Type,
        method: Option<usize>,
        thrown: PredictedError,
    },
    Other {
        rule: &'static str,
        message: String,
        cause: String,
        reference: String,
        hint: String,
    },
}

impl PartialEq for Reason {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::NotFound(one), Self::NotFound(other)) => one == other,
            (Self::Listing { class: one, .. }, Self::Listing { class: other, .. }) => one == other,
            (Self::Other { cause: one, .. }, Self::Other { cause: other, .. }) => one == other,
            _ => false,
        }
    }
}

/// Whether reflection is used on a class that we cannot name.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Opacity {
    #[default]
    None,
    /// Only if the caller's arguments do not name it.
    UpToCaller,
    Opaque,
}

#[derive(Default)]
pub struct Run {
    /// By offset, whether an instruction can run.
    pub live: Vec<bool>,
    /// For each conditional branch that can run, whether it can go on, and whether it can jump.
    pub ways: HashMap<usize, (bool, bool)>,
    /// The casts and `instanceof` tests that name a class which fails, where they are not just given `null`.
    /// `None` if that is not known.
    pub failing_casts: Option<Vec<u16>>,
    /// The stretches that only one way of a test leads to, where we cannot tell which way that is.
    pub gates: Vec<(Range<usize>, Errors)>,
    /// `None` if it never does.
    pub returns: Option<Value>,
    pub throws: Vec<Thrown>,
    /// Whether it throws something of a class that we do not know.
    pub throws_unknown: bool,
    /// Whether it may end the process, or fail a future with the exception that is followed.
    pub gives_up: bool,
    /// Whether it gives that exception to other code of the deployment, such as a logger or a listener.
    pub hands_on: bool,
    /// The instructions that are sure to fail, with what they throw.
    pub blockers: Vec<(u16, Thrown)>,
    /// The values that it leaves in its class's fields, by index.
    pub stores: Vec<(usize, Value)>,
    pub effects: Vec<Effect>,
    pub opacity: Opacity,
    /// Whether it asks about a name or a class that it is given.
    pub asks_about_parameter: bool,
    pub reads_settings: bool,
    /// What the probes that failed in it can rule out.
    pub failed_probes: Errors,
}

impl Run {
    /// That of a method which we cannot follow: all of it may run.
    pub fn unknown(length: usize) -> Self {
        Self {
            live: vec![true; length],
            returns: Some(Value::default()),
            throws_unknown: true,
            ..Self::default()
        }
    }

    pub fn is_live(&self, offset: usize) -> bool {
        self.live.get(offset) == Some(&true)
    }

    /// Whether `instruction` can lead to `next`, which is one of its successors.
    pub fn can_go(&self, instruction: Instruction<'_>, next: usize) -> bool {
        self.ways
            .get(&instruction.offset)
            .is_none_or(|&(goes_on, jumps)| {
                goes_on && next == instruction.end()
                    || jumps && next == instruction.target() as usize
            })
    }

    /// The failures that cannot happen at `offset`.
    pub fn guards_at(&self, offset: usize) -> Errors {
        if !self.is_live(offset) {
            return Errors::ALL;
        }
        let around = self.gates.iter().filter(|it| it.0.contains(&offset));
        around.fold(Errors::NONE, |guards, gate| guards | gate.1)
    }
}
