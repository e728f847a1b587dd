//! `java.lang.ref`.

use super::{Class, native, nothing, yes};
use crate::vm::runtime::Key;
use crate::vm::{Obj, Ref, Vm, Wait};

pub const NATIVES: &[Class] = &[
    (
        "java/lang/ref/Reference",
        &[
            native("getAndClearReferencePendingList", |vm: &Vm| {
                vm.pending_references.take()
            }),
            native("hasReferencePendingList", |vm: &Vm| {
                vm.pending_references.get().is_some()
            }),
            native("waitForReferencePendingList", await_pending),
            native("refersTo0", refers_to),
            native("clear0", clear),
        ],
    ),
    (
        "java/lang/ref/PhantomReference",
        &[native("refersTo0", refers_to), native("clear0", clear)],
    ),
    // Completion is reported only for a flight recorder's statistics.
    (
        "java/lang/ref/Finalizer",
        &[
            native("isFinalizationEnabled", yes),
            native("reportComplete", nothing),
        ],
    ),
];

fn await_pending(vm: &Vm) {
    while vm.pending_references.get().is_none() {
        vm.block(Wait::References, None);
    }
}

fn refers_to(_: &Vm, this: Obj, object: Ref) -> bool {
    this.key(Key::Referent).get::<Ref>() == object
}

fn clear(_: &Vm, this: Obj) {
    this.key(Key::Referent).set::<Ref>(None);
}
