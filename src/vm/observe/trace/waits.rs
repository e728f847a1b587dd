//! Finding threads that wait for each other through an initialiser or a loader's lock.

use std::rc::Rc;

use super::{Cause, Waiting};
use crate::link::InitState;
use crate::vm::{Klass, Obj, Thread, Vm, Wait};

const CLASS_LOADER: &str = "java/lang/ClassLoader";

/// Each cycle of waiting threads in which at least one waits for a class or a loader.
pub(super) fn cycles(
    vm: &Vm,
    cause: impl Fn(&Thread) -> Option<Cause>,
    loader_name: impl Fn(Obj) -> String,
) -> Vec<Vec<Waiting>> {
    let threads = vm.threads();
    let needs = |thread: &Thread| {
        if let Wait::Class(klass) = thread.waits_for() {
            Some(klass)
        } else {
            None
        }
    };
    let loader = |thread: &Thread| {
        let Wait::Monitor(lock) = thread.waits_for() else {
            return None;
        };
        if lock.klass().extends(CLASS_LOADER) {
            return Some(format!("loader {}", loader_name(lock)));
        }
        // A parallel-capable loader has a plain object for each name.
        let method = thread.stack.locations().next()?.method;
        if !method.klass.extends(CLASS_LOADER) {
            return None;
        }
        Some(format!("a name in {}", method.klass.java_name()))
    };
    let cycle_from = |first: &Rc<Thread>| {
        let chain = std::iter::successors(Some(first.clone()), |thread| awaited(vm, thread));
        let chain: Vec<_> = chain.take(threads.len() + 1).collect();
        let cycle = &chain[..=chain[1..].iter().position(|thread| thread.id == first.id)?];
        // Each cycle is reported from its first thread only.
        let is_new = cycle.iter().all(|thread| thread.id >= first.id);
        let before = cycle.iter().cycle().skip(cycle.len() - 1);
        let waits = cycle.iter().zip(before).map(|(thread, before)| Waiting {
            thread: thread.name(),
            initialising: needs(before).map(Klass::java_name),
            needs: needs(thread).map(Klass::java_name),
            loader: loader(thread),
            cause: cause(thread),
        });
        if !is_new
            || cycle
                .iter()
                .all(|thread| needs(thread).is_none() && loader(thread).is_none())
        {
            return None;
        }
        Some(waits.collect())
    };
    threads.iter().filter_map(cycle_from).collect()
}

/// The one thread that can end this one's wait.
fn awaited(vm: &Vm, thread: &Thread) -> Option<Rc<Thread>> {
    let id = match thread.waits_for() {
        Wait::Class(klass) => match klass.init_state() {
            InitState::Running(id) => id as u32,
            _ => return None,
        },
        Wait::Monitor(object) => object.monitor_owner()?,
        Wait::Notification(object) if object.klass().extends("java/lang/Thread") => {
            return vm.thread_of(object);
        }
        _ => return None,
    };
    vm.threads().into_iter().find(|thread| thread.id == id)
}
