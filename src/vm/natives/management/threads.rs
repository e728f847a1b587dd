//! The bean for threads, with their locks and deadlocks.

use std::rc::Rc;

use hashbrown::HashSet;

use super::VM_MANAGEMENT;
use crate::vm::natives::{Class, native};
use crate::vm::{Obj, Ref, Thread, Throws, Value, Vm, Wait};

const THREAD: &str = "java/lang/Thread";
const INFO: &str = "java/lang/management/ThreadInfo";
const OBJECT: &str = "java/lang/Object";
/// For what is not counted: how often and how long a thread has waited, and the frame that took a monitor.
const UNKNOWN: i32 = -1;

pub const CLASSES: &[Class] = &[
    (
        VM_MANAGEMENT,
        &[
            native("getLiveThreadCount", |vm: &Vm| live(vm).len() as i32),
            native("getDaemonThreadCount", |vm: &Vm| {
                live(vm)
                    .iter()
                    .filter(|thread| vm.is_daemon(thread))
                    .count() as i32
            }),
            native("getPeakThreadCount", |vm: &Vm| {
                vm.statistics.peak_threads.get().max(live(vm).len()) as i32
            }),
            native("getTotalThreadCount", |vm: &Vm| {
                vm.statistics.threads_started.get() as i64
            }),
        ],
    ),
    (
        "sun/management/ThreadImpl",
        &[
            native("getThreads", |vm: &Vm| {
                vm.new_references(THREAD, &objects(&live(vm)))
            }),
            native("resetPeakThreadCount0", |vm: &Vm| {
                vm.statistics.peak_threads.set(live(vm).len())
            }),
            native("getThreadInfo1", |vm: &Vm, ids, depth, into: Obj| {
                dump(vm, Some(ids), false, false, depth).map(|infos| {
                    into.elements::<Ref>()
                        .copy_from_slice(&infos.elements().to_vec())
                })
            }),
            native("dumpThreads0", dump),
            native("findMonitorDeadlockedThreads0", |vm: &Vm| {
                deadlocked(vm, false)
            }),
            native("findDeadlockedThreads0", |vm: &Vm| deadlocked(vm, true)),
        ],
    ),
];

fn live(vm: &Vm) -> Vec<Rc<Thread>> {
    vm.threads()
        .into_iter()
        .filter(|thread| thread.object.get().is_some())
        .collect()
}

fn objects(threads: &[Rc<Thread>]) -> Vec<Ref> {
    threads.iter().map(|thread| thread.object.get()).collect()
}

/// The object that a thread waits for, and the `Thread` that holds it.
fn awaited(vm: &Vm, thread: &Thread) -> (Ref, Ref) {
    match thread.waits_for() {
        Wait::Monitor(lock) | Wait::Notification(lock) => (
            Some(lock),
            lock.monitor_owner()
                .and_then(|owner| vm.scheduler.thread(owner)?.object.get()),
        ),
        Wait::Permit => {
            let lock = thread
                .object
                .get()
                .and_then(|object| object.field::<Ref>("parkBlocker"));
            (lock, lock.and_then(Obj::synchronizer_owner))
        }
        _ => (None, None),
    }
}

/// The threads on a cycle of waiting, or null for none.
fn deadlocked(vm: &Vm, counts_synchronizers: bool) -> Throws<Ref> {
    let blocker = |thread: &Rc<Thread>| {
        let counts = matches!(thread.waits_for(), Wait::Monitor(_))
            || (counts_synchronizers && thread.waits_for() == Wait::Permit);
        if !counts {
            return None;
        }
        vm.thread_of(awaited(vm, thread).1?)
    };
    let mut threads = live(vm);
    let longest = threads.len();
    threads.retain(|thread| {
        std::iter::successors(blocker(thread), blocker)
            .take(longest)
            .any(|other| other.id == thread.id)
    });
    if threads.is_empty() {
        return Ok(None);
    }
    vm.new_references(THREAD, &objects(&threads)).map(Some)
}

/// The reachable objects that are locked, as monitors or as synchronizers. They are kept for the current call.
fn locks(vm: &Vm) -> Vec<Obj> {
    let (mut seen, mut pending, mut found) = (HashSet::new(), Vec::new(), Vec::new());
    vm.for_each_root(|_, root| pending.push(root));
    while let Some(object) = pending.pop() {
        if seen.insert(object) {
            vm.for_each_edge(object, |_, target| pending.push(target));
            if object.monitor_owner().is_some() || object.synchronizer_owner().is_some() {
                found.push(vm.keep(object));
            }
        }
    }
    found
}

/// Describes the threads with these ids, or all, with null for one that is not running.
fn dump(
    vm: &Vm,
    ids: Ref,
    with_monitors: bool,
    with_synchronizers: bool,
    depth: i32,
) -> Throws<Obj> {
    let all = live(vm);
    let with_id = |id: i64| {
        all.iter().find(|thread| {
            thread
                .object
                .get()
                .is_some_and(|object| object.field::<i64>("tid") == id)
        })
    };
    let threads: Vec<_> = ids.map_or_else(
        || all.iter().map(Some).collect(),
        |ids| ids.elements().iter().map(with_id).collect(),
    );
    objects(&all)
        .into_iter()
        .flatten()
        .for_each(|object| _ = vm.keep(object));
    let locks = if with_monitors || with_synchronizers {
        locks(vm)
    } else {
        Vec::new()
    };
    let describe_one = |thread: &Rc<Thread>| {
        let those = |is_held: &dyn Fn(Obj) -> bool| {
            locks
                .iter()
                .copied()
                .filter(|&lock| is_held(lock))
                .map(Some)
                .collect::<Vec<_>>()
        };
        let monitors = those(&|lock| with_monitors && lock.monitor_owner() == Some(thread.id));
        let synchronizers =
            those(&|lock| with_synchronizers && lock.synchronizer_owner() == thread.object.get());
        describe(vm, thread, &monitors, &synchronizers, depth)
    };
    let infos = threads
        .into_iter()
        .map(|thread| thread.map_or(Ok(None), describe_one));
    vm.new_references(INFO, &infos.collect::<Throws<Vec<_>>>()?)
}

fn describe(
    vm: &Vm,
    thread: &Thread,
    monitors: &[Ref],
    synchronizers: &[Ref],
    depth: i32,
) -> Throws<Ref> {
    let Some(object) = thread.object.get() else {
        return Ok(None);
    };
    let status = vm
        .thread_fields(object)
        .map_or(0, |fields| fields.field::<i32>("threadStatus"));
    let [lock, owner] =
        <[Ref; 2]>::from(awaited(vm, thread)).map(|object| object.map(|object| vm.keep(object)));
    let mut frames = Vec::new();
    if depth != 0 {
        let trace = vm
            .call_virtual(
                object,
                "getStackTrace",
                "()[Ljava/lang/StackTraceElement;",
                &[],
            )?
            .object();
        // The current thread's trace starts with that very call.
        let own = usize::from(thread.id == vm.thread().id);
        frames.extend(
            trace
                .iter()
                .flat_map(|trace| trace.elements::<Ref>().iter())
                .skip(own)
                .take(depth as usize),
        );
    }
    let unknown = Value::from(i64::from(UNKNOWN));
    let arguments = [
        object.into(),
        status.into(),
        lock.into(),
        owner.into(),
        unknown,
        unknown,
        unknown,
        unknown,
        vm.new_references("java/lang/StackTraceElement", &frames)?
            .into(),
        vm.new_references(OBJECT, monitors)?.into(),
        vm.new_primitives(b'I', &vec![UNKNOWN; monitors.len()])?
            .into(),
        vm.new_references(OBJECT, synchronizers)?.into(),
    ];
    let descriptor = format!(
        "(L{THREAD};IL{OBJECT};L{THREAD};JJJJ[Ljava/lang/StackTraceElement;[L{OBJECT};[I[L{OBJECT};)V"
    );
    vm.construct(INFO, &descriptor, &arguments).map(Some)
}
