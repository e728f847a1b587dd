//! The beans for memory. There is one pool, the heap, and one collector.

use std::cell::Cell;

use crate::vm::natives::{Class, native, nothing};
use crate::vm::{Obj, Ref, Throws, Value, Vm};

const HELPER: &str = "sun/management/ManagementFactoryHelper";
const POOL: &str = "java/lang/management/MemoryPoolMXBean";
const MANAGER: &str = "java/lang/management/MemoryManagerMXBean";
/// For a size that is not defined, and a threshold that can't be set.
const NONE: i64 = -1;

pub const CLASSES: &[Class] = &[
    (
        "sun/management/MemoryImpl",
        &[
            native("getMemoryPools0", pools),
            native("getMemoryManagers0", managers),
            native("getMemoryUsage0", |vm: &Vm, _: Obj, is_heap: bool| {
                if is_heap {
                    heap_usage(vm)
                } else {
                    class_usage(vm)
                }
            }),
            native("setVerboseGC", |vm: &Vm, _: Obj, is_on: bool| {
                if is_on {
                    Err(vm.unsupported("-verbose:gc"))
                } else {
                    Ok(())
                }
            }),
        ],
    ),
    (
        "sun/management/MemoryManagerImpl",
        &[native("getMemoryPools0", pools)],
    ),
    (
        "sun/management/MemoryPoolImpl",
        &[
            native("getMemoryManagers0", managers),
            native("getUsage0", heap_usage),
            native("getPeakUsage0", |vm: &Vm| {
                let peak = vm.statistics.peak_heap.get().max(vm.heap.used());
                usage(
                    vm,
                    peak,
                    peak.max(vm.heap.capacity()),
                    vm.heap.maximum as i64,
                )
            }),
            native("resetPeakUsage0", |vm: &Vm| vm.statistics.peak_heap.set(0)),
            // Null says that the pool does not report its use after a collection.
            native("getCollectionUsage0", |_: &Vm| -> Ref { None }),
        ],
    ),
    (
        "sun/management/GarbageCollectorImpl",
        &[
            native("getCollectionCount", |vm: &Vm| {
                vm.statistics.collections.get() as i64
            }),
            native("getCollectionTime", |vm: &Vm| {
                vm.statistics.collection_time.get().as_millis() as i64
            }),
        ],
    ),
    (
        // Null says that the details of the last collection are not available.
        "com/sun/management/internal/GcInfoBuilder",
        &[
            native("getNumGcExtAttributes", |_: &Vm| 0),
            native("fillGcAttributeInfo", nothing),
            native("getLastGcInfo0", |_: &Vm| -> Ref { None }),
        ],
    ),
    (
        "sun/rmi/transport/GC",
        &[native("maxObjectInspectionAge", |vm: &Vm| {
            vm.statistics
                .last_collection
                .get()
                .unwrap_or(vm.statistics.started)
                .elapsed()
                .as_millis() as i64
        })],
    ),
];

#[derive(Default)]
struct Beans {
    pool: Cell<Ref>,
    collector: Cell<Ref>,
}

/// An array of the one bean of its kind.
fn only(vm: &Vm, class: &str, known: &Cell<Ref>, create: &dyn Fn() -> Throws<Ref>) -> Throws<Obj> {
    if known.get().is_none() {
        let created = create()?.map(|bean| vm.keep_for_ever(bean));
        known.update(|first| first.or(created));
    }
    vm.new_references(class, &[known.get()])
}

fn pools(vm: &Vm) -> Throws<Obj> {
    only(vm, POOL, &vm.native_state::<Beans>().pool, &|| {
        let arguments = [
            vm.new_string("Heap")?.into(),
            true.into(),
            NONE.into(),
            NONE.into(),
        ];
        Ok(vm
            .call_static(
                HELPER,
                "createMemoryPool",
                &format!("(Ljava/lang/String;ZJJ)L{POOL};"),
                &arguments,
            )?
            .object())
    })
}

fn managers(vm: &Vm) -> Throws<Obj> {
    only(vm, MANAGER, &vm.native_state::<Beans>().collector, &|| {
        // Programs cast the bean to the type of `jdk.management` where that module is present.
        let extended = "com/sun/management/internal/GarbageCollectorExtImpl";
        let factory = if vm.boot_class(extended).is_ok() {
            extended
        } else {
            HELPER
        };
        let descriptor =
            "(Ljava/lang/String;Ljava/lang/String;)Ljava/lang/management/GarbageCollectorMXBean;";
        let arguments = [vm.new_string("MarkSweep")?.into(), Value::NULL];
        Ok(vm
            .call_static(factory, "createGarbageCollector", descriptor, &arguments)?
            .object())
    })
}

fn usage(vm: &Vm, used: usize, committed: usize, maximum: i64) -> Throws<Obj> {
    // While an OutOfMemoryError is made the heap may exceed its limit, which the constructor would refuse.
    let committed = (committed.max(used) as u64).min(maximum as u64) as i64;
    let sizes = [NONE, committed.min(used as i64), committed, maximum];
    vm.construct(
        "java/lang/management/MemoryUsage",
        "(JJJJ)V",
        &sizes.map(Into::into),
    )
}

fn heap_usage(vm: &Vm) -> Throws<Obj> {
    usage(
        vm,
        vm.heap.used(),
        vm.heap.capacity(),
        vm.heap.maximum as i64,
    )
}

fn class_usage(vm: &Vm) -> Throws<Obj> {
    let size = vm
        .classes()
        .into_iter()
        .map(|klass| klass.footprint())
        .sum();
    usage(vm, size, size, NONE)
}
