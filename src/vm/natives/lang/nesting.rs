//! `Class`: inner classes, nests and sealed classes.

use super::{Class, native};
use crate::classfile::{Span, rows};
use crate::link;
use crate::vm::{Klass, Obj, Ref, Throws, Type, Vm};

pub const NATIVES: &[Class] = &[(
    "java/lang/Class",
    &[
        native("getDeclaringClass0", declaring_class),
        native("getDeclaredClasses0", declared_classes),
        native("getSimpleBinaryName0", simple_binary_name),
        native("getEnclosingMethod0", enclosing_method),
        native("getNestHost0", |vm: &Vm, this: Klass| {
            nest_host(vm, this).map(Klass::mirror)
        }),
        native("getNestMembers0", nest_members),
        native("getPermittedSubclasses0", permitted_subclasses),
    ],
)];

pub(super) fn nest_host(vm: &Vm, klass: Klass) -> Throws<Klass> {
    Ok(Klass::of(&link::nest_host(vm, &klass)?))
}

/// The outer class must list the pair too, and its loader must take the names for these very classes.
fn check_agreement(vm: &Vm, outer: Klass, inner: Klass, is_member: bool) -> Throws<()> {
    let names = |index: u16, klass: Klass| outer.file.class_name(index) == &**klass.name();
    let is = |index: u16, klass: Klass| Ok(vm.class_at(outer, index)? == klass);
    for [listed, owner, ..] in outer.file.inner_classes() {
        let has_owner = || {
            Ok(if is_member {
                names(owner, outer) && is(owner, outer)?
            } else {
                owner == 0
            })
        };
        if names(listed, inner) && has_owner()? && is(listed, inner)? {
            return Ok(());
        }
    }
    let message = format!(
        "{} and {} disagree on InnerClasses attribute",
        outer.java_name(),
        inner.java_name()
    );
    Err(vm.throw("java/lang/IncompatibleClassChangeError", &message))
}

/// The class and the name-and-type of `EnclosingMethod`.
fn enclosure(klass: Klass) -> Option<[u16; 2]> {
    rows(
        klass
            .file
            .attribute(klass.modern(klass.file.attributes), "EnclosingMethod")?,
    )
    .next()
}

fn declaring_class(vm: &Vm, this: Type) -> Throws<Ref> {
    let Some((klass, [_, outer, ..])) = this
        .klass()
        .and_then(|klass| Some((klass, klass.inner_class_row()?)))
    else {
        return Ok(None);
    };
    let is_member = outer != 0;
    let index = match enclosure(klass) {
        _ if is_member => outer,
        Some([class, _]) => class,
        None => return Ok(None),
    };
    let outer = vm.class_at(klass, index)?;
    check_agreement(vm, outer, klass, is_member)?;
    Ok(if is_member {
        Some(outer.mirror())
    } else {
        None
    })
}

fn declared_classes(vm: &Vm, this: Type) -> Throws<Obj> {
    let Some(klass) = this.klass() else {
        return vm.new_classes([]);
    };
    let members = klass
        .file
        .inner_classes()
        .into_iter()
        .filter(|&[_, outer, ..]| klass.file.class_name(outer) == &**klass.name());
    vm.new_classes(members.map(|[inner, ..]| vm.class_at(klass, inner)))
}

fn simple_binary_name(vm: &Vm, this: Type) -> Throws<Ref> {
    vm.optional_text(
        this.klass()
            .as_ref()
            .and_then(|klass| klass.file.pool().utf8(klass.inner_class_row()?[2])),
    )
}

fn enclosing_method(vm: &Vm, this: Type) -> Throws<Ref> {
    let Some((klass, [class, method])) = this
        .klass()
        .and_then(|klass| Some((klass, enclosure(klass)?)))
    else {
        return Ok(None);
    };
    let (name, descriptor) = klass.file.pool().name_and_type(method).unzip();
    let parts = [
        Some(vm.class_at(klass, class)?.mirror()),
        vm.optional_text(name)?,
        vm.optional_text(descriptor)?,
    ];
    vm.new_references("java/lang/Object", &parts).map(Some)
}

/// The classes that a list names, without those that fail to load.
fn loadable(vm: &Vm, klass: Klass, list: Span) -> Throws<Vec<Klass>> {
    let loaded = klass
        .file
        .indices(list)
        .map(|index| vm.class_at(klass, index));
    loaded
        .filter(|outcome| {
            outcome
                .err()
                .is_none_or(|thrown| thrown.is("java/lang/VirtualMachineError"))
        })
        .collect()
}

fn nest_members(vm: &Vm, this: Klass) -> Throws<Obj> {
    let host = nest_host(vm, this)?;
    let mut members = vec![host];
    let listed = if host.is_hidden() {
        Span::default()
    } else {
        host.file.nest_members
    };
    for member in loadable(vm, host, listed)? {
        if nest_host(vm, member)? == host {
            members.push(member);
        }
    }
    vm.new_classes(members.into_iter().map(Ok))
}

fn permitted_subclasses(vm: &Vm, this: Klass) -> Throws<Ref> {
    this.file
        .permitted_subclasses
        .map(|list| vm.new_classes(loadable(vm, this, list)?.into_iter().map(Ok)))
        .transpose()
}
