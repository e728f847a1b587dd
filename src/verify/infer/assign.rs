//! How type inference merges two types, and which classes it loads to do so (JVMS 4.10.2.2).

use crate::bytecode::types::Type;
use crate::verify::names::Names;
use crate::verify::refusal::Checked;

/// A value can stand for `target` if merging it in leaves `target` as it is.
#[inline]
pub fn is_assignable(names: &mut Names<'_>, value: Type, target: Type) -> Checked<bool> {
    Ok(value == target || join(names, value, target, is_class_assignable)? == target)
}

/// The type of a slot that holds `value` on one path and `known` on another.
#[inline]
pub fn merge(names: &mut Names<'_>, value: Type, known: Type) -> Checked<Type> {
    if value == known {
        Ok(known)
    } else {
        join(names, value, known, common_class)
    }
}

/// Joins two different classes, of which the second is not `Object`.
type JoinClasses = fn(&mut Names<'_>, Type, Type) -> Checked<Type>;

fn join(
    names: &mut Names<'_>,
    value: Type,
    known: Type,
    join_classes: JoinClasses,
) -> Checked<Type> {
    if !value.is_reference() || !known.is_reference() {
        return Ok(Type::TOP);
    }
    if value == Type::NULL
        || known == Type::OBJECT
        || (value.is_array() && known.is_array_interface())
    {
        return Ok(known);
    }
    if known == Type::NULL || (known.is_array() && value.is_array_interface()) {
        return Ok(value);
    }
    let (value, known) = (as_objects(value), as_objects(known));
    let element = if value.dimensions() != known.dimensions() {
        let shallower = value.min(known).element();
        if shallower.is_array_interface() {
            shallower
        } else {
            Type::OBJECT
        }
    } else if value == known || known.element() == Type::OBJECT {
        known.element()
    } else {
        join_classes(names, value.element(), known.element())?
    };
    Ok(element.array(value.dimensions().min(known.dimensions())))
}

/// An array of primitives counts as an `Object`, so an `int[][]` as an `Object[]`.
fn as_objects(reference: Type) -> Type {
    if reference.element().is_class() {
        reference
    } else {
        Type::OBJECT.array(reference.dimensions() - 1)
    }
}

/// Gives `target` if the class `value` can stand for it, and otherwise `Object`.
fn is_class_assignable(names: &mut Names<'_>, value: Type, target: Type) -> Checked<Type> {
    let target_class = names.class(target)?;
    if names.classes.is_interface(target_class) {
        return Ok(target);
    }
    if value == Type::OBJECT {
        return Ok(value);
    }
    let value_class = names.class(value)?;
    Ok(if names.classes.descends_from(value_class, target_class) {
        target
    } else {
        Type::OBJECT
    })
}

/// The nearest common superclass, where an interface counts as `Object`.
fn common_class(names: &mut Names<'_>, value: Type, known: Type) -> Checked<Type> {
    if value == Type::OBJECT {
        return Ok(value);
    }
    let known_class = names.class(known)?;
    if names.classes.is_interface(known_class) {
        return Ok(Type::OBJECT);
    }
    let value_class = names.class(value)?;
    if names.classes.is_interface(value_class) {
        return Ok(Type::OBJECT);
    }
    let common = names.classes.common_superclass(value_class, known_class);
    names.type_of(common)
}
