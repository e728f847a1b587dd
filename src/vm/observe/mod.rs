//! Watching a program's classes live and die.

mod inspect;
mod journal;
pub mod trace;
mod verbose;

pub use journal::JournalKeeper;
pub use verbose::VerboseClasses;

use crate::vm::{Deadlock, Exception, Klass, Obj, Vm};

/// Each method is called on the thread concerned, so `vm.thread()` has its stack, except where it says otherwise.
#[allow(unused_variables, reason = "the names document the defaults")]
pub trait Observer {
    /// A loader has defined a class, and its constant statics are set.
    fn defined(&self, vm: &Vm, klass: Klass) {}

    fn verifying(&self, vm: &Vm, klass: Klass) {}

    fn verified(&self, vm: &Vm, klass: Klass, passed: bool) {}

    fn linked(&self, vm: &Vm, klass: Klass) {}

    /// A Java frame is looking for a handler. One throwable may come here many times.
    fn thrown(&self, vm: &Vm, thrown: Exception) {}

    fn thread_started(&self, vm: &Vm, thread: Obj) {}

    /// A thread has taken on a class, and will first initialise its supertypes.
    fn initialising(&self, vm: &Vm, klass: Klass) {}

    /// Its supertypes are done, and its `<clinit>` is next if it has one.
    fn running_initialiser(&self, vm: &Vm, klass: Klass) {}

    fn initialised(&self, vm: &Vm, klass: Klass, failure: Option<Exception>) {}

    /// `error` is about to be thrown because `klass` failed earlier.
    fn used_failed_class(&self, vm: &Vm, klass: Klass, error: Exception) {}

    /// Whether [`Observer::early_static_access`] is wanted for this class, which slows its initialisation.
    fn watches_statics(&self, klass: Klass) -> bool {
        false
    }

    /// An instruction is about to read or write the static field at `index` while its class is being initialised.
    fn early_static_access(&self, vm: &Vm, klass: Klass, index: usize, is_write: bool) {}

    /// Called within a collection, so it must not allocate. `klass` is invalid afterwards.
    fn unloading(&self, vm: &Vm, klass: Klass) {}

    /// Called within a collection, for an observer that knows objects without holding them.
    fn collected(&self, is_dead: &dyn Fn(Obj) -> bool) {}

    /// The program is about to end by `Runtime.halt`, or after its last thread and its shutdown hooks.
    fn exiting(&self, vm: &Vm, status: i32) {}

    /// Called outside any thread, so it must neither allocate nor call Java.
    fn deadlocked(&self, vm: &Vm, deadlock: &Deadlock) {}
}
