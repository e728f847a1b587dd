//! `Object` and `String`.

use std::time::{Duration, Instant};

use super::{Class, ILLEGAL_ARGUMENT, native};
use crate::vm::{Obj, Shape, Throws, Vm};

pub const NATIVES: &[Class] = &[
    (
        "java/lang/Object",
        &[
            native("getClass", |_: &Vm, this: Obj| this.klass().mirror()),
            native("hashCode", |vm: &Vm, this: Obj| vm.identity_hash(this)),
            native("clone", clone),
            native("notify", |vm: &Vm, this: Obj| vm.notify(this, false)),
            native("notifyAll", |vm: &Vm, this: Obj| vm.notify(this, true)),
            native("wait", wait),
            native("wait0", wait),
        ],
    ),
    (
        "java/lang/String",
        &[native("intern", |vm: &Vm, this: Obj| vm.intern(this))],
    ),
    (
        "java/lang/StringUTF16",
        &[native("isBigEndian", |_: &Vm| cfg!(target_endian = "big"))],
    ),
];

fn clone(vm: &Vm, this: Obj) -> Throws<Obj> {
    let klass = this.klass();
    let is_cloneable = match klass.shape {
        Shape::Primitives | Shape::References => true,
        Shape::Reference(_) => false,
        _ => vm.is_subtype(klass, vm.boot_class("java/lang/Cloneable")?),
    };
    if is_cloneable {
        vm.shallow_copy(this)
    } else {
        Err(vm.throw("java/lang/CloneNotSupportedException", &klass.java_name()))
    }
}

fn wait(vm: &Vm, this: Obj, milliseconds: i64) -> Throws<()> {
    let milliseconds = u64::try_from(milliseconds)
        .map_err(|_| vm.throw(ILLEGAL_ARGUMENT, "timeout value is negative"))?;
    match milliseconds {
        0 => vm.wait(this, None),
        _ => vm.wait(
            this,
            Instant::now().checked_add(Duration::from_millis(milliseconds)),
        ),
    }
}

impl Vm {
    pub(super) fn identity_hash(&self, object: Obj) -> i32 {
        if self.has_equal_hashes {
            1
        } else {
            self.heap.identity_hash(object)
        }
    }
}
