//! The parts of a class that may go.

use super::{Keep, Pass};
use crate::classfile::model::{Attribute, Body, Class, Code, Item, Member, Value};

/// The largest parts come first.
pub const PASSES: [Pass<Class>; 9] = [
    members,
    supertypes,
    attributes,
    handlers,
    instructions,
    rows,
    descriptors,
    constants,
    damage,
];

fn members(class: &mut Class, keep: Keep<'_>) {
    class.methods.retain(|_| keep());
    class.fields.retain(|_| keep());
}

fn supertypes(class: &mut Class, keep: Keep<'_>) {
    const OBJECT: &[u8] = b"java/lang/Object";
    class.interfaces.retain(|_| keep());
    if class
        .pool
        .view()
        .class_name(class.super_class)
        .is_some_and(|name| name != OBJECT)
        && !keep()
    {
        class.super_class = class.pool.class(OBJECT);
    }
}

/// Every table of attributes, each after those that it holds.
fn each_table(class: &mut Class, visit: &mut dyn FnMut(&mut Vec<Attribute>)) {
    for member in class.fields.iter_mut().chain(&mut class.methods) {
        member
            .code_mut()
            .into_iter()
            .for_each(|code| visit(&mut code.attributes));
        visit(&mut member.attributes);
    }
    visit(&mut class.attributes);
}

fn attributes(class: &mut Class, keep: Keep<'_>) {
    each_table(class, &mut |table| table.retain(|_| keep()));
}

fn codes(class: &mut Class) -> impl Iterator<Item = &mut Code> {
    class.methods.iter_mut().filter_map(Member::code_mut)
}

fn handlers(class: &mut Class, keep: Keep<'_>) {
    codes(class).for_each(|code| code.handlers.retain(|_| keep()));
}

fn instructions(class: &mut Class, keep: Keep<'_>) {
    codes(class).for_each(|code| {
        code.items
            .retain(|item| matches!(item, Item::Label(_) | Item::Astray(..)) || keep())
    });
}

fn rows(class: &mut Class, keep: Keep<'_>) {
    each_table(class, &mut |table| {
        for attribute in table {
            if let Body::Values(values) = &mut attribute.body {
                thin_values(values, keep);
            }
        }
    });
}

fn thin_values(values: &mut [Value], keep: Keep<'_>) {
    for value in values {
        match value {
            Value::Rows(rows) | Value::FewRows(rows) => {
                rows.iter_mut().for_each(|row| thin_values(row, keep));
                rows.retain(|_| keep());
            }
            Value::Attributes(attributes) => attributes.retain(|_| keep()),
            _ => {}
        }
    }
}

fn descriptors(class: &mut Class, keep: Keep<'_>) {
    for (members, simplest) in [(&mut class.methods, &b"()V"[..]), (&mut class.fields, b"I")] {
        for member in members {
            if class
                .pool
                .view()
                .utf8(member.descriptor)
                .is_some_and(|descriptor| descriptor != simplest)
                && !keep()
            {
                member.descriptor = class.pool.utf8(simplest);
            }
        }
    }
}

/// The pool's own order counts as a part too, since the text form has to spell it out.
fn constants(class: &mut Class, keep: Keep<'_>) {
    let unused = class.unused_constants();
    let kept: Vec<_> = unused.iter().copied().filter(|_| keep()).collect();
    if !keep() || kept.len() < unused.len() {
        class.compact_pool(&kept);
    }
}

/// Only the end of what cannot be parsed goes, since dropping its middle would give the rest a new meaning.
fn damage(class: &mut Class, keep: Keep<'_>) {
    if let Some(damage) = &mut class.damage {
        let answers: Vec<_> = damage.rest.iter().map(|_| keep()).collect();
        damage.rest.truncate(
            answers
                .iter()
                .rposition(|&stays| stays)
                .map_or(0, |last| last + 1),
        );
    }
}
