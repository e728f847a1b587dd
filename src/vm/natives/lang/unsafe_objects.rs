//! `Unsafe`: the layout of objects, initialisation and parking.

use std::time::{Duration, Instant};

use super::members::reflected;
use super::reflection::allocate_instance;
use super::system::since_epoch;
use super::{Class, native, nothing};
use crate::vm::heap::ARRAY_DATA;
use crate::vm::{Exception, Klass, Obj, Ref, Throws, Type, Vm};

pub const NATIVES: &[Class] = &[(
    "jdk/internal/misc/Unsafe",
    &[
        native("registerNatives", nothing),
        native("arrayBaseOffset0", |vm: &Vm, _: Obj, class: Type| {
            array_class(vm, class).map(|_| ARRAY_DATA as i32)
        }),
        native("arrayIndexScale0", |vm: &Vm, _: Obj, class: Type| {
            array_class(vm, class).map(|klass| 1i32 << klass.element_shift)
        }),
        native("objectFieldOffset0", |vm: &Vm, _: Obj, field: Obj| {
            field_offset(vm, field, false)
        }),
        native("staticFieldOffset0", |vm: &Vm, _: Obj, field: Obj| {
            field_offset(vm, field, true)
        }),
        native("staticFieldBase0", |vm: &Vm, _: Obj, field: Obj| {
            field_offset(vm, field, true).map(|_| field.field::<Ref>("clazz"))
        }),
        native("objectFieldOffset1", named_field_offset),
        native("shouldBeInitialized0", |_: &Vm, _: Obj, class: Type| {
            class
                .klass()
                .is_some_and(|klass| !klass.is_initialised.get())
        }),
        native("ensureClassInitialized0", |vm: &Vm, _: Obj, class: Type| {
            class.klass().map_or(Ok(()), |klass| vm.initialise(klass))
        }),
        native("allocateInstance", |vm: &Vm, _: Obj, class: Type| {
            allocate_instance(vm, class)
        }),
        native("throwException", |_: &Vm, _: Obj, throwable: Obj| {
            Throws::<()>::Err(Exception(throwable))
        }),
        native("park", park),
        native("unpark", |vm: &Vm, _: Obj, thread: Ref| {
            thread
                .and_then(|thread| vm.thread_of(thread))
                .into_iter()
                .for_each(|thread| vm.unpark(&thread))
        }),
        native("getLoadAverage0", load_average),
    ],
)];

fn array_class(vm: &Vm, class: Type) -> Throws<Klass> {
    class
        .klass()
        .filter(|klass| klass.is_array())
        .ok_or_else(|| vm.throw_bare("java/io/InvalidClassException"))
}

fn field_offset(vm: &Vm, field: Obj, is_static: bool) -> Throws<i64> {
    let (klass, index) = reflected(vm, field)?;
    if klass.fields().at(index).access.is_static() != is_static {
        return Err(vm.throw_bare(super::ILLEGAL_ARGUMENT));
    }
    Ok(klass.offsets[index].into())
}

fn named_field_offset(vm: &Vm, _: Obj, klass: Klass, name: Obj) -> Throws<i64> {
    let name = name.mutf8();
    let index = klass.fields().iter().position(|field| field.name == name);
    index
        .map(|index| klass.offsets[index].into())
        .ok_or_else(|| vm.throw_bare("java/lang/InternalError"))
}

/// `time` is in milliseconds since the epoch if it is absolute, and otherwise in nanoseconds, where 0 is for ever.
fn park(vm: &Vm, _: Obj, is_absolute: bool, time: i64) -> Throws<()> {
    let amount = u64::try_from(time).unwrap_or(0);
    let timeout = if is_absolute {
        Duration::from_millis(amount).saturating_sub(since_epoch())
    } else {
        Duration::from_nanos(amount)
    };
    if is_absolute || time != 0 {
        vm.park(Instant::now().checked_add(timeout));
    } else {
        vm.park(None);
    }
    vm.check_stop_request()
}

fn load_average(_: &Vm, _: Obj, samples: Obj, count: i32) -> i32 {
    let samples = samples.elements::<f64>();
    // SAFETY: it writes at most the given number of samples.
    unsafe { libc::getloadavg(samples.as_ptr(), count.min(samples.len() as i32)) }
}
