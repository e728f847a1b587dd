//! The lines of a journal.

use std::fmt;

/// A class or a loader, by the number that the journal gave it. The boot loader is 0.
pub type Id = u64;

/// One thing that a thread did. No text in it holds a control character.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event<'a> {
    /// The thread's number stands for a thread of this name from now on.
    Thread {
        name: &'a str,
    },
    /// A loader is about to be mentioned for the first time.
    Loader {
        id: Id,
        parent: Id,
        class: &'a str,
        name: &'a str,
    },
    Load {
        id: Id,
        loader: Id,
        name: &'a str,
    },
    /// The verifier starts on a class.
    Verify {
        name: &'a str,
    },
    Verified {
        passed: bool,
    },
    /// A class is linked. Its prepared statics follow.
    Link {
        id: Id,
    },
    /// A class's own initialiser starts, or would if it had one.
    Init {
        id: Id,
    },
    /// A LinkageError is thrown in the class `thrower`, under a call from the application's class `within`.
    Error {
        within: Id,
        thrower: &'a str,
        class: &'a str,
        message: &'a str,
    },
    /// How far a class has come at exit. Its statics follow.
    State {
        id: Id,
        state: &'a str,
    },
    Static {
        id: Id,
        name: &'a str,
        value: &'a str,
    },
    /// The class outlived a full collection at exit.
    Survivor {
        id: Id,
    },
    /// Everything about the exit has been written.
    Exit,
    /// No thread can ever go on.
    Deadlock,
}

impl<'a> Event<'a> {
    /// The thread's number and the event of a line.
    pub fn parse(line: &'a str) -> Option<(u64, Self)> {
        let fields: Vec<_> = line.split('\t').collect();
        let (thread, fields) = fields.split_first()?;
        let number = |text: &str| text.parse().ok();
        let event = match *fields {
            ["thread", name] => Self::Thread { name },
            ["loader", id, parent, class, name] => Self::Loader {
                id: number(id)?,
                parent: number(parent)?,
                class,
                name,
            },
            ["load", id, loader, name] => Self::Load {
                id: number(id)?,
                loader: number(loader)?,
                name,
            },
            ["verify", name] => Self::Verify { name },
            ["verified", passed] => Self::Verified {
                passed: passed.parse().ok()?,
            },
            ["link", id] => Self::Link { id: number(id)? },
            ["init", id] => Self::Init { id: number(id)? },
            ["error", within, thrower, class, message] => Self::Error {
                within: number(within)?,
                thrower,
                class,
                message,
            },
            ["state", id, state] => Self::State {
                id: number(id)?,
                state,
            },
            ["static", id, name, value] => Self::Static {
                id: number(id)?,
                name,
                value,
            },
            ["survivor", id] => Self::Survivor { id: number(id)? },
            ["exit"] => Self::Exit,
            ["deadlock"] => Self::Deadlock,
            _ => return None,
        };
        Some((number(thread)?, event))
    }
}

impl fmt::Display for Event<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Thread { name } => write!(out, "thread\t{name}"),
            Self::Loader {
                id,
                parent,
                class,
                name,
            } => write!(out, "loader\t{id}\t{parent}\t{class}\t{name}"),
            Self::Load { id, loader, name } => write!(out, "load\t{id}\t{loader}\t{name}"),
            Self::Verify { name } => write!(out, "verify\t{name}"),
            Self::Verified { passed } => write!(out, "verified\t{passed}"),
            Self::Link { id } => write!(out, "link\t{id}"),
            Self::Init { id } => write!(out, "init\t{id}"),
            Self::Error {
                within,
                thrower,
                class,
                message,
            } => {
                write!(out, "error\t{within}\t{thrower}\t{class}\t{message}")
            }
            Self::State { id, state } => write!(out, "state\t{id}\t{state}"),
            Self::Static { id, name, value } => write!(out, "static\t{id}\t{name}\t{value}"),
            Self::Survivor { id } => write!(out, "survivor\t{id}"),
            Self::Exit => out.write_str("exit"),
            Self::Deadlock => out.write_str("deadlock"),
        }
    }
}
