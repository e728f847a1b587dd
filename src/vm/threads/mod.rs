//! Java threads, as coroutines on one thread of the operating system.
//!
//! A thread runs until it blocks or has taken a number of jumps, so a seed replays a schedule, and the scheduler
//! sees at once when nothing can ever run again.

mod deadlock;
mod lifecycle;
mod monitors;
mod scheduler;
mod stopping;

use std::cell::{Cell, RefCell};
use std::time::Instant;

pub use deadlock::Deadlock;
pub use lifecycle::Status;
pub(super) use monitors::Monitors;
pub(super) use scheduler::Scheduler;

use crate::link::InProgress;
use crate::names::Name;
use crate::vm::interpreter::Stack;
use crate::vm::{Exception, Klass, Obj, Ref};

/// What a thread that is not running waits for. Whoever wakes it, it checks its own condition again.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wait {
    /// Only its turn.
    Turn,
    Monitor(Obj),
    Notification(Obj),
    Sleep,
    Permit,
    /// Another thread's initialisation of the class.
    Class(Klass),
    /// The collector's next cleared references.
    References,
    /// File descriptors, or anything else outside the VM.
    Outside,
    /// The end of all threads that are not daemons.
    OtherThreads,
    /// `Thread.resume`.
    Resumption,
}

pub struct Thread {
    /// Not zero, and reused after the thread ends.
    pub id: u32,
    /// The `java.lang.Thread`.
    pub object: Cell<Ref>,
    pub stack: Stack,
    pub scoped_value_cache: Cell<Ref>,
    pub(super) roots: RefCell<Vec<Obj>>,
    pub(super) in_progress: RefCell<InProgress>,
    /// The calls of `loadClass` that the VM has made and that have not returned: the loader's id, and the name.
    pub(super) requests: RefCell<Vec<(u64, Name)>>,
    /// What a loader threw for the class that the linker is about to report missing.
    pub(super) not_found: Cell<Option<Exception>>,
    /// For `LockSupport.park`.
    pub(super) permit: Cell<bool>,
    /// What `Thread.stop` wants it to throw.
    pub(super) stop_request: Cell<Ref>,
    /// Between `Thread.suspend` and `resume`.
    is_suspended: Cell<bool>,
    wait: Cell<Wait>,
    deadline: Cell<Option<Instant>>,
    context: scheduler::Context,
}

impl Thread {
    pub fn name(&self) -> String {
        self.object
            .get()
            .and_then(|thread| thread.field::<Ref>("name"))
            .map(Obj::text)
            .unwrap_or_default()
    }

    pub fn waits_for(&self) -> Wait {
        self.wait.get()
    }
}
