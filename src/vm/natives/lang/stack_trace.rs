//! `Throwable` and `StackTraceElement`.

use super::class::init_class_name;
use super::{Class, native, stack_walker};
use crate::vm::{Location, Obj, Ref, Thread, Throws, Vm};

const ELEMENT: &str = "java/lang/StackTraceElement";
/// `StackTraceElement.lineNumber` without a line.
const UNKNOWN_LINE: i32 = -1;
const NATIVE_LINE: i32 = -2;

pub const NATIVES: &[Class] = &[
    (
        "java/lang/Throwable",
        &[native("fillInStackTrace", |vm: &Vm, this: Obj| {
            vm.fill_in_backtrace(this).map(|()| this)
        })],
    ),
    (
        ELEMENT,
        &[
            native(
                "initStackTraceElements([Ljava/lang/StackTraceElement;Ljava/lang/Throwable;",
                from_throwable,
            ),
            native("initStackTraceElements", from_backtrace),
            native(
                "initStackTraceElement",
                |vm: &Vm, element: Obj, frame: Obj| {
                    describe(vm, element, stack_walker::location(vm, frame)?)
                },
            ),
        ],
    ),
];

fn from_throwable(vm: &Vm, elements: Obj, throwable: Obj) -> Throws<()> {
    from_backtrace(vm, elements, throwable.field("backtrace"))
}

fn from_backtrace(vm: &Vm, elements: Obj, backtrace: Ref) -> Throws<()> {
    // SAFETY: the class library passes the field of a `Throwable`.
    let locations = unsafe { Location::all_in(backtrace) };
    elements
        .elements::<Ref>()
        .iter()
        .flatten()
        .zip(locations)
        .try_for_each(|(element, at)| vm.scoped(|| describe(vm, element, at)))
}

fn describe(vm: &Vm, element: Obj, at: Location) -> Throws<()> {
    let klass = at.method.klass;
    let module = klass.mirror().field::<Ref>("module");
    let fields = [
        ("declaringClassObject", Some(klass.mirror())),
        ("declaringClass", Some(init_class_name(vm, klass.mirror())?)),
        ("methodName", Some(vm.intern_text(at.method.name())?)),
        ("fileName", vm.optional_text(at.source_file())?),
        (
            "classLoaderName",
            klass
                .loader()
                .data
                .object
                .and_then(|loader| loader.field("name")),
        ),
        ("moduleName", module.and_then(|module| module.field("name"))),
        (
            "moduleVersion",
            module.and_then(|module| module.field("vm.version")),
        ),
    ];
    fields
        .into_iter()
        .for_each(|(name, value)| element.set_field(name, value));
    element.set_field(
        "lineNumber",
        if at.method.access.is_native() {
            NATIVE_LINE
        } else {
            at.line().map_or(UNKNOWN_LINE, i32::from)
        },
    );
    Ok(())
}

/// A `StackTraceElement[]` of where a thread is now.
pub fn of_thread(vm: &Vm, thread: &Thread) -> Throws<Obj> {
    let locations: Vec<_> = thread
        .stack
        .locations()
        .filter(|at| !at.method.is_hidden())
        .collect();
    // The thread may move on while this one initialises a class.
    locations
        .iter()
        .for_each(|at| _ = vm.keep(at.method.klass.mirror()));
    let elements = locations.into_iter().map(|at| {
        let element = vm.new_object(vm.initialised_class(ELEMENT)?)?;
        describe(vm, element, at).map(|()| Some(element))
    });
    vm.new_references(ELEMENT, &elements.collect::<Throws<Vec<_>>>()?)
}
