//! `MethodHandleNatives`: resolving the `MemberName`s from which the JDK builds method handles.

use super::members::{is_trusted_final, reflected};
use super::{Class, ILLEGAL_ARGUMENT, native, nothing};
use crate::link::{self, Call, FieldUse, Reference};
use crate::names::mutf8;
use crate::vm::runtime::Key;
use crate::vm::{Klass, Method, Obj, Ref, Shape, Throws, Vm};

pub const NATIVES: &[Class] = &[(
    "java/lang/invoke/MethodHandleNatives",
    &[
        native("registerNatives", nothing),
        native("init", init),
        native("expand", expand),
        native("resolve", resolve),
        native("objectFieldOffset", field_offset),
        native("staticFieldOffset", field_offset),
        native("staticFieldBase", |_: &Vm, member: Obj| {
            member.field::<Ref>("clazz")
        }),
        native("setCallSiteTargetNormal", set_target),
        native("setCallSiteTargetVolatile", set_target),
        // It drops compiled code.
        native("clearCallSiteContext", nothing),
        // Under `-esa` the JDK compares its constants with those that the VM names. Only debug builds of HotSpot name any.
        native("getNamedCon", |_: &Vm, _which: i32, _name: Ref| 0),
        native("getMemberVMInfo", member_info),
    ],
)];

/// The bits of `MemberName.flags`, above the modifiers.
const IS_METHOD: i32 = 1 << 16;
const IS_CONSTRUCTOR: i32 = 1 << 17;
const IS_FIELD: i32 = 1 << 18;
const CALLER_SENSITIVE: i32 = 1 << 20;
const TRUSTED_FINAL: i32 = 1 << 21;
pub(super) const HIDDEN_MEMBER: i32 = 1 << 22;
const KIND_SHIFT: i32 = 24;

/// The lookup mode of `publicLookup`, whose class is only nominal.
const UNCONDITIONAL: i32 = 32;

fn field_offset(_: &Vm, member: Obj) -> i64 {
    member.field("vm.offset")
}

/// What `-esa` holds against a member's kind: a field's offset and class, or else a method's number and name. The number
/// is negative unless a call selects by receiver.
fn member_info(vm: &Vm, member: Obj) -> Throws<Obj> {
    let is_dispatched = matches!(member.field::<i32>("flags") >> KIND_SHIFT & 0xF, 5 | 9);
    let (number, target) = match Method::of_member_name(member) {
        Some(method) if is_dispatched => (method.index as i64, Some(member)),
        Some(_) => (-1, Some(member)),
        None => (field_offset(vm, member), member.field("clazz")),
    };
    let number = vm.boxed(b'J', number.into())?;
    vm.new_references("java/lang/Object", &[number, target])
}

fn set_target(_: &Vm, site: Obj, target: Ref) {
    site.set_field("target", target);
}

/// A method's modifiers and the bits that describe it, without a reference kind.
pub(super) fn method_flags(method: Method) -> i32 {
    let category = if method.name() == b"<init>" {
        IS_CONSTRUCTOR
    } else {
        IS_METHOD
    };
    i32::from(method.access.0)
        | category
        | if method.is_caller_sensitive() {
            CALLER_SENSITIVE
        } else {
            0
        }
}

/// Fills in a `MemberName` for a method that was found through `named`. The kind says how it is dispatched.
pub(super) fn describe_method(
    vm: &Vm,
    member: Obj,
    method: Method,
    named: Klass,
    is_special: bool,
) -> Throws<()> {
    let (kind, holder) = match method.klass {
        holder if method.access.is_static() => (6, holder),
        holder if is_special || method.is_final() || method.name() == b"<init>" => (7, holder),
        holder if !holder.is_interface() => (5, holder),
        _ if named.is_interface() && link::is_stub(&named, method.declared()) => (9, named),
        holder if named.is_interface() => (9, holder),
        _ => (5, named),
    };
    member
        .key(Key::ResolvedName)
        .set(Some(method.resolved_name(vm)?));
    member.set_field("flags", method_flags(method) | kind << KIND_SHIFT);
    member.set_field("clazz", Some(holder.mirror()));
    Ok(())
}

fn describe_field(member: Obj, holder: Klass, index: usize, is_setter: bool) {
    let access = holder.fields().at(index).access;
    let kind = 1 + i32::from(access.is_static()) + 2 * i32::from(is_setter);
    let trust = if is_trusted_final(holder, index) {
        TRUSTED_FINAL
    } else {
        0
    };
    member.set_field(
        "flags",
        i32::from(access.0) | IS_FIELD | trust | kind << KIND_SHIFT,
    );
    member.set_field("clazz", Some(holder.mirror()));
    member.set_field("vm.offset", i64::from(holder.offsets[index]));
}

/// From a `Field`, a `Method` or a `Constructor`.
fn init(vm: &Vm, member: Obj, source: Obj) -> Throws<()> {
    let (klass, index) = reflected(vm, source)?;
    if source.klass().is_boot_class("java/lang/reflect/Field") {
        describe_field(member, klass, index, false);
        return Ok(());
    }
    let method = klass.method(index);
    // These have no single meaning, so the JDK makes invokers for them.
    if method.is_signature_polymorphic() {
        Ok(())
    } else {
        describe_method(vm, member, method, klass, false)
    }
}

/// Fills in the name and the type, which the JDK asks for only of a stack frame's method.
fn expand(vm: &Vm, member: Obj) -> Throws<()> {
    let Some(method) = Method::of_member_name(member) else {
        return Ok(());
    };
    fill_name_and_type(vm, member, method)
}

pub(super) fn fill_name_and_type(vm: &Vm, member: Obj, method: Method) -> Throws<()> {
    for (field, text) in [("name", method.name()), ("type", method.descriptor())] {
        if member.field::<Ref>(field).is_none() {
            member.set_field(field, Some(vm.intern_text(text)?));
        }
    }
    Ok(())
}

/// The descriptor for a `Class`, a `MethodType` or a `String`.
fn descriptor_of(member_type: Obj) -> Vec<u8> {
    if member_type.klass().shape == Shape::Mirror {
        return member_type.mirrored().descriptor();
    }
    if member_type.klass().is_boot_class("java/lang/String") {
        return member_type.mutf8();
    }
    let mut text = vec![b'('];
    let parameters = member_type
        .field::<Ref>("ptypes")
        .map(Obj::elements::<Ref>)
        .unwrap_or_default();
    parameters
        .iter()
        .flatten()
        .for_each(|parameter| text.extend(descriptor_of(parameter)));
    text.push(b')');
    text.extend(
        member_type
            .field::<Ref>("rtype")
            .into_iter()
            .flat_map(descriptor_of),
    );
    text
}

fn resolve(
    vm: &Vm,
    member: Obj,
    caller: Ref,
    lookup_mode: i32,
    is_speculative: bool,
) -> Throws<Ref> {
    if Method::of_member_name(member).is_some() {
        return Ok(Some(member));
    }
    let [Some(class), Some(name), Some(member_type)] =
        ["clazz", "name", "type"].map(|field| member.field::<Ref>(field))
    else {
        return Err(vm.throw(ILLEGAL_ARGUMENT, "nothing to resolve"));
    };
    let flags = member.field::<i32>("flags");
    let kind = (flags >> KIND_SHIFT & 0xF) as u8;
    let (name, descriptor) = (name.mutf8(), descriptor_of(member_type));
    let missing = || match flags & IS_FIELD {
        0 => vm.throw("java/lang/NoSuchMethodError", &mutf8::decode(&name)),
        _ => vm.throw("java/lang/NoSuchFieldError", &mutf8::decode(&name)),
    };
    let mut named = match class.mirrored().klass() {
        Some(named) if name != b"<clinit>" => named,
        _ if is_speculative => return Ok(None),
        _ => return Err(missing()),
    };
    if named.is_array() {
        named = vm.boot_class("java/lang/Object")?;
    }
    link::link(vm, &named)?;
    let caller = caller.and_then(|caller| caller.mirrored().klass());
    let accessor = caller.as_ref().map(|caller| &caller.class);
    let reference = Reference {
        accessor,
        class: &named,
        name: &name,
        descriptor: &descriptor,
        is_interface: named.is_interface(),
    };
    let is_public_lookup = lookup_mode >= 0 && lookup_mode & UNCONDITIONAL != 0;
    let reference = if is_public_lookup {
        for_public_lookup(vm, reference, kind)
    } else {
        reference
    };

    let outcome = match Call::of_handle(kind) {
        // The JDK probes for many methods that it has not generated ahead of time, and an error is dear.
        Some(Call::Static) if is_speculative && !has_method_named(named, &name) => return Ok(None),
        Some(call) => resolve_method(vm, member, &reference, call),
        None => resolve_field(vm, member, &reference, kind > 2),
    };
    match outcome {
        Ok(()) => Ok(Some(member)),
        Err(_) if is_speculative => Ok(None),
        Err(thrown) => Err(thrown),
    }
}

/// The class of `publicLookup` imposes no loading constraints, so it matters only where it is refused access.
fn for_public_lookup<'a>(
    vm: &Vm,
    reference: Reference<'a, 'a, Vm>,
    kind: u8,
) -> Reference<'a, 'a, Vm> {
    let anonymous = Reference {
        accessor: None,
        ..reference
    };
    let is_public = |call| {
        link::resolve_call(vm, &anonymous, call).is_ok_and(|it| it.member.access.is_public())
    };
    if Call::of_handle(kind).is_none_or(is_public) {
        anonymous
    } else {
        reference
    }
}

fn has_method_named(klass: Klass, name: &[u8]) -> bool {
    klass
        .ancestry()
        .any(|class| class.methods().iter().any(|method| method.name == name))
}

fn resolve_method<'a>(
    vm: &Vm,
    member: Obj,
    reference: &Reference<'a, 'a, Vm>,
    call: Call,
) -> Throws<()> {
    let method = link::resolve_handle_call(vm, reference, call)?;
    describe_method(
        vm,
        member,
        method.into(),
        Klass::of(reference.class),
        call == Call::Special,
    )
}

fn resolve_field(
    vm: &Vm,
    member: Obj,
    reference: &Reference<'_, '_, Vm>,
    is_setter: bool,
) -> Throws<()> {
    let field = link::resolve_field(vm, reference, FieldUse::Lookup)?;
    describe_field(member, Klass::of(field.class), field.index, is_setter);
    Ok(())
}
