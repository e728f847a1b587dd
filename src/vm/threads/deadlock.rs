//! Saying who waits for whom when no thread can ever go on.

use std::fmt;

use super::{Thread, Wait};
use crate::link::{InitState, LoaderKind};
use crate::names::Name;
use crate::vm::runtime::Location;
use crate::vm::{Exit, Obj, Ref, Vm};

/// A thread that will never run again.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stuck {
    pub thread: String,
    /// Such as `to finish initialising demo.A`.
    pub reason: String,
    /// The thread that would have to act, where there is just one.
    pub waits_for: Option<String>,
    /// Its innermost frame outside the JDK.
    pub at: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Deadlock(pub Vec<Stuck>);

impl fmt::Display for Deadlock {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("deadlock: no thread can ever go on")?;
        for Stuck {
            thread,
            reason,
            waits_for,
            at,
        } in &self.0
        {
            let whom = waits_for
                .as_ref()
                .map_or_else(|| "another thread".to_owned(), |other| format!("{other:?}"));
            write!(
                formatter,
                "\n  {thread:?} waits for {whom} {}",
                reason.escape_debug()
            )?;
            at.iter()
                .try_for_each(|at| write!(formatter, "\n      at {}", at.escape_debug()))?;
        }
        Ok(())
    }
}

impl fmt::Display for Location {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            formatter,
            "{}.{}(",
            self.method.klass.java_name(),
            Name::from(self.method.name())
        )?;
        match (self.source_file().map(Name::from), self.line()) {
            (Some(file), Some(line)) => write!(formatter, "{file}:{line})"),
            (Some(file), None) => write!(formatter, "{file})"),
            (None, _) => write!(formatter, "Unknown Source)"),
        }
    }
}

impl Vm {
    pub(super) fn deadlock(&self) -> Exit {
        let deadlock = Deadlock(
            self.threads()
                .iter()
                .filter_map(|thread| self.describe_wait(thread))
                .collect(),
        );
        if let Some(observer) = &self.observer {
            observer.deadlocked(self, &deadlock);
        }
        Exit::Deadlock(deadlock)
    }

    /// `None` for a thread that is only idle.
    fn describe_wait(&self, thread: &Thread) -> Option<Stuck> {
        let by_id = |id: u32| self.scheduler.thread(id);
        let name_of = |object: Obj| object.klass().java_name();
        let (reason, other) = match thread.waits_for() {
            Wait::Monitor(object) => (
                format!("to release a {}", name_of(object)),
                object.monitor_owner().and_then(by_id),
            ),
            Wait::Class(klass) => {
                let InitState::Running(id) = klass.init_state() else {
                    return None;
                };
                (
                    format!("to finish initialising {}", klass.java_name()),
                    by_id(id as u32),
                )
            }
            Wait::Notification(object) if object.klass().extends("java/lang/Thread") => {
                ("to end".to_owned(), self.thread_of(object))
            }
            Wait::Notification(object) => (format!("to notify a {}", name_of(object)), None),
            Wait::Permit => match thread.object.get()?.field::<Ref>("parkBlocker") {
                Some(blocker) => {
                    let owner = blocker.synchronizer_owner();
                    (
                        format!("to release a {}", name_of(blocker)),
                        owner.and_then(|owner| self.thread_of(owner)),
                    )
                }
                None => ("to unpark it".to_owned(), None),
            },
            Wait::Resumption => ("to resume it".to_owned(), None),
            Wait::Sleep => ("to interrupt its endless sleep".to_owned(), None),
            Wait::Turn | Wait::References | Wait::Outside | Wait::OtherThreads => return None,
        };
        let at = thread.stack.locations().find(|at| {
            !at.method.is_hidden() && at.method.klass.loader().kind() != LoaderKind::Boot
        });
        if at.is_none() && other.is_none() && self.is_daemon(thread) {
            return None;
        }
        Some(Stuck {
            thread: thread.name(),
            reason,
            waits_for: other.map(|other| other.name()),
            at: at.map(|at| at.to_string()),
        })
    }
}
