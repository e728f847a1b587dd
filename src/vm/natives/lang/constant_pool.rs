//! `ConstantPool`, through which the JDK reads the constants of annotations.

use super::{Class, ILLEGAL_ARGUMENT, native};
use crate::classfile::Constant;
use crate::vm::runtime::number;
use crate::vm::{Klass, Obj, Ref, Throws, Type, Value, Vm};

const CONSTANT_POOL: &str = "jdk/internal/reflect/ConstantPool";

/// The first argument of each is the `Class` that [`of_class`] stored.
pub const NATIVES: &[Class] = &[
    ("java/lang/Class", &[native("getConstantPool", of_class)]),
    (
        CONSTANT_POOL,
        &[
            native("getSize0", |_: &Vm, _: Obj, klass: Klass| {
                klass.file.pool().count()
            }),
            native("getUTF8At0", utf8),
            native("getStringAt0", string),
            native("getClassAt0", class),
            native("getIntAt0", |vm: &Vm, _: Obj, klass: Klass, index: i32| {
                numeric(vm, klass, index, b'I').map(Value::int)
            }),
            native("getLongAt0", |vm: &Vm, _: Obj, klass: Klass, index: i32| {
                numeric(vm, klass, index, b'J').map(Value::long)
            }),
            native(
                "getFloatAt0",
                |vm: &Vm, _: Obj, klass: Klass, index: i32| {
                    numeric(vm, klass, index, b'F').map(Value::float)
                },
            ),
            native(
                "getDoubleAt0",
                |vm: &Vm, _: Obj, klass: Klass, index: i32| {
                    numeric(vm, klass, index, b'D').map(Value::double)
                },
            ),
        ],
    ),
];

fn of_class(vm: &Vm, this: Type) -> Throws<Ref> {
    let Some(klass) = this.klass().filter(|klass| !klass.is_array()) else {
        return Ok(None);
    };
    let pool = vm.new_object(vm.initialised_class(CONSTANT_POOL)?)?;
    pool.set_field("constantPoolOop", Some(klass.mirror()));
    Ok(Some(pool))
}

fn entry<'a, T>(
    vm: &Vm,
    klass: &'a Klass,
    index: i32,
    read: impl FnOnce(Constant<'a>) -> Option<T>,
) -> Throws<T> {
    let pool = klass.file.pool();
    let index = u16::try_from(index)
        .ok()
        .filter(|index| (1..pool.count()).contains(index));
    let index =
        index.ok_or_else(|| vm.throw(ILLEGAL_ARGUMENT, "Constant pool index out of bounds"))?;
    pool.get(index)
        .and_then(read)
        .ok_or_else(|| vm.throw(ILLEGAL_ARGUMENT, "Wrong type at constant pool index"))
}

fn utf8(vm: &Vm, _: Obj, klass: Klass, index: i32) -> Throws<Obj> {
    vm.intern_text(entry(vm, &klass, index, |constant| {
        if let Constant::Utf8(text) = constant {
            Some(text)
        } else {
            None
        }
    })?)
}

fn string(vm: &Vm, _: Obj, klass: Klass, index: i32) -> Throws<Ref> {
    entry(vm, &klass, index, |constant| match constant {
        Constant::String { .. } => Some(()),
        _ => None,
    })?;
    Ok(vm.constant_at(klass, index as u16)?.0.object())
}

fn class(vm: &Vm, _: Obj, klass: Klass, index: i32) -> Throws<Obj> {
    entry(vm, &klass, index, |constant| match constant {
        Constant::Class { .. } => Some(()),
        _ => None,
    })?;
    Ok(vm.class_at(klass, index as u16)?.mirror())
}

fn numeric(vm: &Vm, klass: Klass, index: i32, letter: u8) -> Throws<Value> {
    let has_type = crate::vm::runtime::constant_letter(&klass.file, index as u16) == letter;
    entry(vm, &klass, index, |constant| {
        if has_type { number(constant) } else { None }
    })
}
