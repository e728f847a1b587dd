//! Calling through reflection, and asking who called.

use super::members::reflected_method;
use super::nesting::nest_host;
use super::{Class, ILLEGAL_ARGUMENT, class, native};
use crate::fault::Resolution;
use crate::link::{self, Call, Host};
use crate::names::descriptor;
use crate::vm::{Klass, Method, Obj, Ref, Throws, Type, Value, Vm};

pub const NATIVES: &[Class] = &[
    (
        "jdk/internal/reflect/Reflection",
        &[
            native("getCallerClass", caller_class),
            native("getClassAccessFlags", class::access_flags),
            native("areNestMates", |vm: &Vm, one: Klass, other: Klass| {
                Ok(nest_host(vm, one)? == nest_host(vm, other)?)
            }),
        ],
    ),
    (
        "jdk/internal/reflect/NativeMethodAccessorImpl",
        &[native("invoke0", invoke)],
    ),
    (
        "jdk/internal/reflect/DirectMethodHandleAccessor$NativeAccessor",
        &[native("invoke0", invoke)],
    ),
    (
        "jdk/internal/reflect/NativeConstructorAccessorImpl",
        &[native("newInstance0", new_instance)],
    ),
    (
        "jdk/internal/reflect/DirectConstructorHandleAccessor$NativeAccessor",
        &[native("newInstance0", new_instance)],
    ),
];

/// The first two frames are this native's and the caller-sensitive method's.
fn caller_class(vm: &Vm) -> Ref {
    vm.thread()
        .stack
        .locations()
        .skip(2)
        .find(|at| !at.method.is_plumbing())
        .map(|at| at.method.klass.mirror())
}

fn invoke(vm: &Vm, reflected: Obj, receiver: Ref, arguments: Ref) -> Throws<Ref> {
    let mut method = reflected_method(vm, reflected)?;
    vm.initialise(method.klass)?;
    let mut values = Vec::new();
    if !method.access.is_static() {
        let receiver = receiver.ok_or_else(|| vm.null_pointer())?;
        if !vm.is_subtype(receiver.klass(), method.klass) {
            return Err(vm.throw(
                ILLEGAL_ARGUMENT,
                "object is not an instance of declaring class",
            ));
        }
        let call = if method.klass.is_interface() {
            Call::Interface
        } else {
            Call::Virtual
        };
        method = vm
            .select_declared(method, call, receiver.klass())
            .map_err(|thrown| {
                // Here HotSpot words it as it does for `invokespecial`.
                let klass = receiver.klass();
                if call == Call::Virtual && link::selects_abstract(&klass, method.declared()) {
                    let method = klass.member_info(method.declared().member);
                    return vm.fail(Resolution::AbstractSpecialCall { method }.into());
                }
                thrown
            })
            .map_err(|thrown| vm.wrap(INVOCATION_TARGET, thrown))?;
        values.push(receiver.into());
    }
    let result = call(vm, method, reflected, values, arguments)?;
    vm.boxed(descriptor::return_type(method.descriptor())[0], result)
}

fn new_instance(vm: &Vm, reflected: Obj, arguments: Ref) -> Throws<Obj> {
    let constructor = reflected_method(vm, reflected)?;
    let object = allocate_instance(vm, Type::Class(constructor.klass))?;
    call(vm, constructor, reflected, vec![object.into()], arguments)?;
    Ok(object)
}

/// An instance on which no constructor has run.
pub(super) fn allocate_instance(vm: &Vm, class: Type) -> Throws<Obj> {
    const REFUSAL: &str = "java/lang/InstantiationException";
    let klass = class.klass().ok_or_else(|| vm.throw_bare(REFUSAL))?;
    if klass.access().is_abstract() || klass.is_interface() {
        return Err(vm.throw(REFUSAL, &klass.java_name()));
    }
    if klass.shape == crate::vm::Shape::Mirror {
        return Err(vm.throw("java/lang/IllegalAccessException", &klass.java_name()));
    }
    vm.initialise(klass)?;
    vm.new_object(klass)
}

const INVOCATION_TARGET: &str = "java/lang/reflect/InvocationTargetException";

fn call(
    vm: &Vm,
    method: Method,
    reflected: Obj,
    mut values: Vec<Value>,
    arguments: Ref,
) -> Throws<Value> {
    let elements = |array: Ref| array.map(Obj::elements::<Ref>).unwrap_or_default();
    let (types, arguments) = (
        elements(reflected.field("parameterTypes")),
        elements(arguments),
    );
    if types.len() != arguments.len() {
        return Err(vm.throw(ILLEGAL_ARGUMENT, "wrong number of arguments"));
    }
    for (parameter, argument) in types.iter().flatten().zip(arguments.iter()) {
        let value = match (parameter.mirrored(), argument) {
            (Type::Primitive(_), None) => return Err(vm.throw_bare(ILLEGAL_ARGUMENT)),
            (Type::Primitive(letter), Some(boxed)) => boxed
                .unboxed()
                .and_then(|(from, value)| value.widened(from, letter)),
            (Type::Class(klass), Some(object)) if !vm.is_subtype(object.klass(), klass) => None,
            (Type::Class(_), _) => Some(argument.into()),
        };
        values.push(value.ok_or_else(|| vm.throw(ILLEGAL_ARGUMENT, "argument type mismatch"))?);
    }
    vm.invoke(method, &values)
        .map_err(|thrown| vm.wrap(INVOCATION_TARGET, thrown))
}
