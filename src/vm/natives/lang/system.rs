//! `System`, `Runtime` and `Shutdown`.

use std::num::NonZero;
use std::sync::LazyLock;
use std::time::{Duration, Instant, SystemTime};

use super::{Class, native, nothing};
use crate::names::descriptor;
use crate::vm::heap::ARRAY_DATA;
use crate::vm::launcher::vm_properties;
use crate::vm::{Exception, Klass, Obj, Ref, Throws, Vm};

pub const NATIVES: &[Class] = &[
    (
        "java/lang/System",
        &[
            native("registerNatives", nothing),
            native("arraycopy", array_copy),
            native("identityHashCode", |vm: &Vm, object: Ref| {
                object.map_or(0, |object| vm.identity_hash(object))
            }),
            native("currentTimeMillis", |_: &Vm| {
                since_epoch().as_millis() as i64
            }),
            native("nanoTime", nano_time),
            native("setIn0", |vm: &Vm, stream: Ref| {
                set_stream(vm, "in", stream)
            }),
            native("setOut0", |vm: &Vm, stream: Ref| {
                set_stream(vm, "out", stream)
            }),
            native("setErr0", |vm: &Vm, stream: Ref| {
                set_stream(vm, "err", stream)
            }),
            native("mapLibraryName", library_file_name),
        ],
    ),
    (
        "java/lang/Runtime",
        &[
            native("availableProcessors", |vm: &Vm| {
                let present =
                    || std::thread::available_parallelism().map_or(1, NonZero::get) as i32;
                vm.flags.processors.unwrap_or_else(present)
            }),
            native("freeMemory", |vm: &Vm| {
                (vm.heap.capacity() - vm.heap.used()) as i64
            }),
            native("totalMemory", |vm: &Vm| vm.heap.capacity() as i64),
            native("maxMemory", |vm: &Vm| vm.heap.maximum as i64),
            native("gc", collect),
        ],
    ),
    // `beforeHalt` lets a flight recorder finish.
    (
        "java/lang/Shutdown",
        &[native("beforeHalt", nothing), native("halt0", halt)],
    ),
    (
        "jdk/internal/util/SystemProps$Raw",
        &[native("vmProperties", properties)],
    ),
];

pub(super) fn since_epoch() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}

/// Programs take differences, but some assume that the origin is well in the past.
pub(super) fn nano_time(_: &Vm) -> i64 {
    static ORIGIN: LazyLock<Instant> = LazyLock::new(Instant::now);
    (ORIGIN.elapsed() + Duration::from_secs(1 << 20)).as_nanos() as i64
}

fn set_stream(vm: &Vm, name: &str, stream: Ref) -> Throws<()> {
    vm.set_static_field(vm.boot_class("java/lang/System")?, name, stream.into());
    Ok(())
}

fn library_file_name(vm: &Vm, name: String) -> Throws<Obj> {
    vm.new_string(
        &[
            std::env::consts::DLL_PREFIX,
            &name,
            std::env::consts::DLL_SUFFIX,
        ]
        .concat(),
    )
}

/// Gives the reference handler its turn too, which on HotSpot starts at once.
fn collect(vm: &Vm) {
    if vm.flags.ignores_explicit_collections {
        return;
    }
    vm.collect(false);
    vm.yield_now();
}

fn halt(vm: &Vm, status: i32) {
    vm.halt(status)
}

/// Names and values by turns, then a null.
fn properties(vm: &Vm) -> Throws<Obj> {
    let texts = vm_properties(vm).into_iter().flat_map(<[String; 2]>::from);
    let strings = texts
        .map(|text| vm.new_string(&text).map(Some))
        .chain([Ok(None), Ok(None)]);
    vm.new_references("java/lang/String", &strings.collect::<Throws<Vec<_>>>()?)
}

fn array_copy(vm: &Vm, source: Obj, from: i32, target: Obj, to: i32, count: i32) -> Throws<()> {
    let (source_class, target_class) = (source.klass(), target.klass());
    let is_alike = source_class.element_letter != 0
        && (source_class == target_class
            || source_class.component.and(target_class.component).is_some());
    let fits = |array: Obj, start: i32| start as usize + count as usize <= array.length();
    if !is_alike || from | to | count < 0 || !fits(source, from) || !fits(target, to) {
        return Err(bad_copy(vm, source, from, target, to, count));
    }
    let (from, to, mut count) = (from as usize, to as usize, count as usize);
    let mut misfit_bound = None;
    if let Some(bound) = target_class.component
        && !vm.is_subtype(source_class, target_class)
    {
        let elements = source
            .elements::<Ref>()
            .part(from..from + count)
            .unwrap_or_default();
        if let Some(misfit) = elements.iter().position(|element| {
            element.is_some_and(|element| !vm.is_subtype(element.klass(), bound))
        }) {
            // The elements before it are copied all the same.
            count = misfit;
            misfit_bound = Some(bound);
        }
    }
    let offset = |index: usize| ARRAY_DATA as usize + (index << source_class.element_shift);
    let length = count << source_class.element_shift;
    // SAFETY: both ranges were checked, and the elements are of one kind.
    unsafe {
        target
            .pointer::<u8>(offset(to))
            .copy_from(source.pointer(offset(from)), length)
    };
    match misfit_bound {
        Some(bound) => Err(bad_element(
            vm,
            source_class.component.unwrap_or(bound),
            bound,
        )),
        None => Ok(()),
    }
}

#[cold]
fn bad_copy(vm: &Vm, source: Obj, from: i32, target: Obj, to: i32, count: i32) -> Exception {
    let store = |problem: String| {
        vm.throw(
            "java/lang/ArrayStoreException",
            &format!("arraycopy: {problem}"),
        )
    };
    let kind =
        |array: Obj| descriptor::keyword(array.klass().element_letter).unwrap_or("object array");
    let sides = [("source", source, from), ("destination", target, to)];
    if let Some((side, object, _)) = sides
        .iter()
        .find(|(_, object, _)| !object.klass().is_array())
    {
        return store(format!(
            "{side} type {} is not an array",
            object.klass().java_name()
        ));
    }
    if kind(source) != kind(target) {
        return store(format!(
            "type mismatch: can not copy {}[] into {}[]",
            kind(source),
            kind(target)
        ));
    }
    let outside = |what: String, array: Obj| {
        format!(
            "{what} out of bounds for {}[{}]",
            kind(array),
            array.length()
        )
    };
    let negative = sides
        .iter()
        .find(|side| side.2 < 0)
        .map(|&(side, array, start)| outside(format!("{side} index {start}"), array));
    let past_end = sides.iter().find_map(|&(side, array, start)| {
        let end = i64::from(start) + i64::from(count);
        (end > array.length() as i64).then(|| outside(format!("last {side} index {end}"), array))
    });
    let problem = match (negative, past_end) {
        (Some(problem), _) => problem,
        (None, Some(problem)) if count >= 0 => problem,
        _ => format!("length {count} is negative"),
    };
    vm.throw(
        "java/lang/ArrayIndexOutOfBoundsException",
        &format!("arraycopy: {problem}"),
    )
}

#[cold]
fn bad_element(vm: &Vm, source: Klass, bound: Klass) -> Exception {
    let (from, to) = (source.java_name(), bound.java_name());
    let problem = match vm.is_subtype(bound, source) {
        true => format!(
            "element type mismatch: can not cast one of the elements of {from}[] to the type of the destination array, {to}"
        ),
        false => format!("type mismatch: can not copy {from}[] into {to}[]"),
    };
    vm.throw(
        "java/lang/ArrayStoreException",
        &format!("arraycopy: {problem}"),
    )
}
