//! `Thread`. A virtual thread is bound to a thread of its own, as the JDK arranges where there are no continuations.

use std::cell::Cell;
use std::time::{Duration, Instant};

use super::{Class, ILLEGAL_ARGUMENT, native, no, nothing, stack_trace};
use crate::vm::{Obj, Ref, Throws, Vm};

pub const NATIVES: &[Class] = &[
    (
        "java/lang/Thread",
        &[
            native("registerNatives", nothing),
            native("currentThread", current),
            native("currentCarrierThread", current),
            native("start0", |vm: &Vm, this: Obj| vm.start_thread(this)),
            native("yield", |vm: &Vm| vm.give_way()),
            native("yield0", |vm: &Vm| vm.give_way()),
            native("sleep", |vm: &Vm, milliseconds: i64| {
                sleep(vm, milliseconds, Duration::from_millis)
            }),
            native("sleep0", |vm: &Vm, nanoseconds: i64| {
                sleep(vm, nanoseconds, Duration::from_nanos)
            }),
            native("sleepNanos0", |vm: &Vm, nanoseconds: i64| {
                sleep(vm, nanoseconds, Duration::from_nanos)
            }),
            native("holdsLock", |vm: &Vm, object: Obj| vm.holds_lock(object)),
            native("interrupt0", |vm: &Vm, this: Obj| {
                vm.thread_of(this)
                    .into_iter()
                    .for_each(|thread| vm.interrupt(&thread))
            }),
            native("stop0", |vm: &Vm, this: Obj, throwable: Obj| {
                vm.stop(this, throwable)
            }),
            native("suspend0", set_suspended::<true>),
            native("resume0", set_suspended::<false>),
            native("getThreads", all_threads),
            native("getAllThreads", all_threads),
            native("dumpThreads", dump),
            native("getStackTrace0", trace),
            native("getNextThreadIdOffset", next_id_address),
            native("scopedValueCache", |vm: &Vm| {
                vm.thread().scoped_value_cache.get()
            }),
            native("setScopedValueCache", |vm: &Vm, cache: Ref| {
                vm.thread().scoped_value_cache.set(cache)
            }),
            // It recovers bindings that HotSpot drops when the stack overflows. Here they stay in their field.
            native("findScopedValueBindings", |_: &Vm| Ref::None),
            native("ensureMaterializedForStackWalk", nothing),
            // These concern the operating system's thread.
            native("setPriority0", nothing),
            native("setNativeName", nothing),
            native("clearInterruptEvent", nothing),
        ],
    ),
    (
        "jdk/internal/vm/ContinuationSupport",
        &[native("isSupported0", no)],
    ),
    // A thread that is not a continuation is always pinned.
    (
        "jdk/internal/vm/Continuation",
        &[
            native("registerNatives", nothing),
            native("pin", nothing),
            native("unpin", nothing),
        ],
    ),
];

fn current(vm: &Vm) -> Ref {
    vm.thread().object.get()
}

fn set_suspended<const IS_SUSPENDED: bool>(vm: &Vm, this: Obj) {
    if let Some(thread) = vm.thread_of(this) {
        vm.set_suspended(&thread, IS_SUSPENDED);
    }
}

fn sleep(vm: &Vm, amount: i64, unit: fn(u64) -> Duration) -> Throws<()> {
    let amount = u64::try_from(amount)
        .map_err(|_| vm.throw(ILLEGAL_ARGUMENT, "timeout value is negative"))?;
    vm.sleep(Instant::now().checked_add(unit(amount)))
}

fn all_threads(vm: &Vm) -> Throws<Obj> {
    let objects = vm
        .threads()
        .into_iter()
        .filter_map(|thread| thread.object.get());
    let platform = objects.filter(|object| {
        vm.thread_of(*object).is_some() && !object.klass().extends("java/lang/BaseVirtualThread")
    });
    vm.new_references("java/lang/Thread", &platform.map(Some).collect::<Vec<_>>())
}

fn trace(vm: &Vm, object: Obj) -> Throws<Ref> {
    vm.thread_of(object)
        .map(|thread| stack_trace::of_thread(vm, &thread))
        .transpose()
}

fn dump(vm: &Vm, threads: Obj) -> Throws<Obj> {
    let threads = threads.elements::<Ref>().to_vec();
    let traces = threads
        .into_iter()
        .map(|thread| thread.map_or(Ok(None), |thread| trace(vm, thread)));
    vm.new_references(
        "[Ljava/lang/StackTraceElement;",
        &traces.collect::<Throws<Vec<_>>>()?,
    )
}

/// The JDK increments it through `Unsafe`.
struct NextId(Cell<i64>);

impl Default for NextId {
    /// Past the id that any release gives its first thread.
    fn default() -> Self {
        Self(Cell::new(4))
    }
}

fn next_id_address(vm: &Vm) -> i64 {
    vm.native_state::<NextId>().0.as_ptr().expose_provenance() as i64
}
