//! `java.lang.reflect.Array`.

use super::{Class, ILLEGAL_ARGUMENT, native};
use crate::vm::{Klass, Obj, Place, Ref, Throws, Type, Value, Vm};

pub const NATIVES: &[Class] = &[(
    "java/lang/reflect/Array",
    &[
        native("newArray", |vm: &Vm, component: Type, length: i32| {
            new_arrays(vm, component, &[length])
        }),
        native("multiNewArray", |vm: &Vm, component: Type, lengths: Obj| {
            new_arrays(vm, component, &lengths.elements().to_vec())
        }),
        native("getLength", |vm: &Vm, array: Obj| {
            checked(vm, array).map(|_| array.length() as i32)
        }),
        native("get", get),
        native("getBoolean", |vm: &Vm, array: Obj, index: i32| {
            get_as(vm, array, index, b'Z').map(Value::int)
        }),
        native("getByte", |vm: &Vm, array: Obj, index: i32| {
            get_as(vm, array, index, b'B').map(Value::int)
        }),
        native("getChar", |vm: &Vm, array: Obj, index: i32| {
            get_as(vm, array, index, b'C').map(Value::int)
        }),
        native("getShort", |vm: &Vm, array: Obj, index: i32| {
            get_as(vm, array, index, b'S').map(Value::int)
        }),
        native("getInt", |vm: &Vm, array: Obj, index: i32| {
            get_as(vm, array, index, b'I').map(Value::int)
        }),
        native("getLong", |vm: &Vm, array: Obj, index: i32| {
            get_as(vm, array, index, b'J').map(Value::long)
        }),
        native("getFloat", |vm: &Vm, array: Obj, index: i32| {
            get_as(vm, array, index, b'F').map(Value::float)
        }),
        native("getDouble", |vm: &Vm, array: Obj, index: i32| {
            get_as(vm, array, index, b'D').map(Value::double)
        }),
        native("set", set),
        native("setBoolean", set_from::<b'Z', i32>),
        native("setByte", set_from::<b'B', i32>),
        native("setChar", set_from::<b'C', i32>),
        native("setShort", set_from::<b'S', i32>),
        native("setInt", set_from::<b'I', i32>),
        native("setLong", set_from::<b'J', i64>),
        native("setFloat", set_from::<b'F', f32>),
        native("setDouble", set_from::<b'D', f64>),
    ],
)];

fn new_arrays(vm: &Vm, component: Type, lengths: &[i32]) -> Throws<Obj> {
    let existing = component.klass().map_or(0, |klass| {
        klass
            .name()
            .iter()
            .take_while(|&&byte| byte == b'[')
            .count()
    });
    if lengths.is_empty() || lengths.len() > 255 {
        return Err(vm.throw_bare(ILLEGAL_ARGUMENT));
    }
    if lengths.iter().all(|&length| length >= 0)
        && (existing + lengths.len() > 255 || component == Type::Primitive(b'V'))
    {
        return Err(vm.throw_bare(ILLEGAL_ARGUMENT));
    }
    let innermost = match component {
        Type::Class(klass) => vm.array_of(klass)?,
        Type::Primitive(b'V') => vm.primitive_array(b'I')?,
        Type::Primitive(letter) => vm.primitive_array(letter)?,
    };
    vm.new_arrays(
        (1..lengths.len()).try_fold(innermost, |klass, _| vm.array_of(klass))?,
        lengths,
    )
}

fn checked(vm: &Vm, array: Obj) -> Throws<Klass> {
    Some(array.klass())
        .filter(|klass| klass.is_array())
        .ok_or_else(|| vm.throw(ILLEGAL_ARGUMENT, "Argument is not an array"))
}

fn element(vm: &Vm, array: Obj, index: i32) -> Throws<Place> {
    checked(vm, array)?;
    array
        .element(index)
        .ok_or_else(|| vm.throw_bare("java/lang/ArrayIndexOutOfBoundsException"))
}

fn primitive_element(vm: &Vm, array: Obj, index: i32) -> Throws<Place> {
    if checked(vm, array)?.component.is_some() {
        return Err(vm.throw(
            ILLEGAL_ARGUMENT,
            "Argument is not an array of primitive type",
        ));
    }
    element(vm, array, index)
}

fn widen(vm: &Vm, value: Value, from: u8, to: u8) -> Throws<Value> {
    value
        .widened(from, to)
        .ok_or_else(|| vm.throw(ILLEGAL_ARGUMENT, "argument type mismatch"))
}

fn get(vm: &Vm, array: Obj, index: i32) -> Throws<Ref> {
    let element = element(vm, array, index)?;
    vm.boxed(element.letter(), element.read())
}

fn get_as(vm: &Vm, array: Obj, index: i32, wanted: u8) -> Throws<Value> {
    let element = primitive_element(vm, array, index)?;
    widen(vm, element.read(), element.letter(), wanted)
}

fn set(vm: &Vm, array: Obj, index: i32, value: Ref) -> Throws<()> {
    let Some(component) = checked(vm, array)?.component else {
        let unboxed = value
            .ok_or_else(|| vm.throw_bare(ILLEGAL_ARGUMENT))?
            .unboxed();
        let (from, value) = unboxed.unwrap_or((b'L', Value::NULL));
        return store(vm, array, index, value, from);
    };
    let element = element(vm, array, index)?;
    if value.is_some_and(|value| !vm.is_subtype(value.klass(), component)) {
        return Err(vm.throw(ILLEGAL_ARGUMENT, "array element type mismatch"));
    }
    element.set(value);
    Ok(())
}

fn set_from<const LETTER: u8, T: Into<Value>>(
    vm: &Vm,
    array: Obj,
    index: i32,
    value: T,
) -> Throws<()> {
    store(vm, array, index, value.into(), LETTER)
}

fn store(vm: &Vm, array: Obj, index: i32, value: Value, from: u8) -> Throws<()> {
    let element = primitive_element(vm, array, index)?;
    element.write(widen(vm, value, from, element.letter())?);
    Ok(())
}
