//! The `Field`, `Method`, `Constructor`, `Parameter` and `RecordComponent` objects of reflection.

use super::{Class, ILLEGAL_ARGUMENT, native};
use crate::classfile::{Span, counted_rows, rows};
use crate::link;
use crate::names::descriptor;
use crate::vm::{Klass, Method, Obj, Ref, Throws, Type, Vm};

pub const NATIVES: &[Class] = &[
    (
        "java/lang/Class",
        &[
            native("getDeclaredFields0", declared_fields),
            native(
                "getDeclaredMethods0",
                |vm: &Vm, this: Type, public: bool| executables(vm, this, public, METHOD),
            ),
            native(
                "getDeclaredConstructors0",
                |vm: &Vm, this: Type, public: bool| executables(vm, this, public, CONSTRUCTOR),
            ),
            native("isRecord0", |_: &Vm, this: Type| {
                this.klass().is_some_and(is_record)
            }),
            native("getRecordComponents0", record_components),
        ],
    ),
    (
        "java/lang/reflect/Executable",
        &[
            native("getParameters0", parameters),
            native("getTypeAnnotationBytes0", executable_type_annotations),
        ],
    ),
    (
        "java/lang/reflect/Field",
        &[native("getTypeAnnotationBytes0", field_type_annotations)],
    ),
];

const FIELD: &str = "java/lang/reflect/Field";
const METHOD: &str = "java/lang/reflect/Method";
const CONSTRUCTOR: &str = "java/lang/reflect/Constructor";
const TYPE_ANNOTATIONS: &str = "RuntimeVisibleTypeAnnotations";

/// The declaring class and the index of the member that a `Field`, a `Method` or a `Constructor` stands for.
pub(super) fn reflected(vm: &Vm, member: Obj) -> Throws<(Klass, usize)> {
    let klass = member
        .field::<Ref>("clazz")
        .and_then(|mirror| mirror.mirrored().klass());
    Ok((
        klass.ok_or_else(|| vm.null_pointer())?,
        member.field::<i32>("slot") as usize,
    ))
}

pub(super) fn reflected_method(vm: &Vm, executable: Obj) -> Throws<Method> {
    reflected(vm, executable).map(|(klass, index)| klass.method(index))
}

/// A reflective object with its class, and the signature and annotations in `attributes`.
fn new_member(vm: &Vm, class: &str, klass: Klass, attributes: Span) -> Throws<Obj> {
    let member = vm.new_object(vm.initialised_class(class)?)?;
    let (file, attributes) = (&klass.file, klass.modern(attributes));
    member.set_field("clazz", Some(klass.mirror()));
    member.set_field(
        "signature",
        vm.optional_text(file.text_attribute(attributes, "Signature"))?,
    );
    member.set_field(
        "annotations",
        vm.optional_bytes(file.attribute(attributes, "RuntimeVisibleAnnotations"))?,
    );
    Ok(member)
}

fn set_name_and_type(vm: &Vm, member: Obj, klass: Klass, name: u16, descriptor: u16) -> Throws<()> {
    member.set_field("name", Some(vm.intern_text(klass.file.utf8(name))?));
    member.set_field(
        "type",
        Some(vm.mirror_of_descriptor(klass.loader(), klass.file.utf8(descriptor))?),
    );
    Ok(())
}

/// Whether not even reflection may change a field.
pub(super) fn is_trusted_final(klass: Klass, index: usize) -> bool {
    let access = klass.fields().at(index).access;
    access.is_final() && (access.is_static() || klass.is_hidden() || is_record(klass))
}

/// An array of `class` with an element for each index.
fn collect(
    vm: &Vm,
    class: &str,
    indices: Vec<usize>,
    make: impl Fn(usize) -> Throws<Obj>,
) -> Throws<Obj> {
    vm.new_references(
        class,
        &indices
            .into_iter()
            .map(|index| make(index).map(Some))
            .collect::<Throws<Vec<_>>>()?,
    )
}

fn declared_fields(vm: &Vm, this: Type, public_only: bool) -> Throws<Obj> {
    let Some(klass) = this.klass() else {
        return vm.new_references(FIELD, &[]);
    };
    link::link(vm, &klass)?;
    let fields = &klass.file.fields;
    let indices =
        (0..fields.len()).filter(|&index| !public_only || fields[index].access.is_public());
    collect(vm, FIELD, indices.collect(), |index| {
        let field = &fields[index];
        let object = new_member(vm, FIELD, klass, field.attributes)?;
        set_name_and_type(vm, object, klass, field.name, field.descriptor)?;
        object.set_field("slot", index as i32);
        object.set_field("modifiers", i32::from(field.access.0));
        object.set_field("trustedFinal", u8::from(is_trusted_final(klass, index)));
        Ok(object)
    })
}

fn executables(vm: &Vm, this: Type, public_only: bool, class: &str) -> Throws<Obj> {
    let Some(klass) = this.klass() else {
        return vm.new_references(class, &[]);
    };
    link::link(vm, &klass)?;
    let wanted = klass.methods().iter().enumerate().filter(|(_, method)| {
        let is_of_kind = if class == METHOD {
            !method.name.starts_with(b"<")
        } else {
            method.name == b"<init>"
        };
        is_of_kind && (!public_only || method.access.is_public())
    });
    collect(
        vm,
        class,
        wanted.map(|(index, _)| index).collect(),
        |index| new_executable(vm, klass, index),
    )
}

fn new_executable(vm: &Vm, klass: Klass, index: usize) -> Throws<Obj> {
    let (file, method) = (&klass.file, &klass.file.methods[index]);
    let (name, signature) = (file.utf8(method.name), file.utf8(method.descriptor));
    let is_method = name != b"<init>";
    let object = new_member(
        vm,
        if is_method { METHOD } else { CONSTRUCTOR },
        klass,
        method.attributes,
    )?;
    let bytes = |name| vm.optional_bytes(file.attribute(klass.modern(method.attributes), name));
    let mirror = |field_type| {
        vm.mirror_of_descriptor(klass.loader(), field_type)
            .map(Some)
    };

    let parameters = descriptor::parameters(signature)
        .map(mirror)
        .collect::<Throws<Vec<_>>>()?;
    object.set_field(
        "parameterTypes",
        Some(vm.new_references("java/lang/Class", &parameters)?),
    );
    if is_method {
        object.set_field("returnType", mirror(descriptor::return_type(signature))?);
        object.set_field("name", Some(vm.intern_text(name)?));
        object.set_field("annotationDefault", bytes("AnnotationDefault")?);
    }
    let thrown = counted_rows(
        file.attribute(method.attributes, "Exceptions")
            .unwrap_or_default(),
    );
    let thrown = thrown.map(|[class]| {
        Ok(Klass::of(&link::load(
            vm,
            klass.loader(),
            file.class_name(class),
        )?))
    });
    object.set_field("exceptionTypes", Some(vm.new_classes(thrown)?));
    object.set_field(
        "parameterAnnotations",
        bytes("RuntimeVisibleParameterAnnotations")?,
    );
    object.set_field("slot", index as i32);
    object.set_field("modifiers", i32::from(method.access.0));
    Ok(object)
}

fn parameters(vm: &Vm, this: Obj) -> Throws<Ref> {
    const PARAMETER: &str = "java/lang/reflect/Parameter";
    let method = reflected_method(vm, this)?;
    let file = &method.klass.file;
    let Some(body) = file.attribute(method.definition().attributes, "MethodParameters") else {
        return Ok(None);
    };
    let entries: Vec<[u16; 2]> = rows(body.get(1..).unwrap_or_default()).collect();
    let make = |index: usize| {
        let [name, flags] = entries[index];
        if name != 0 && file.pool().utf8(name).is_none() {
            let problem = if name < file.pool().count() {
                "Wrong type at constant pool index"
            } else {
                "Constant pool index out of bounds"
            };
            return Err(vm.throw(ILLEGAL_ARGUMENT, problem));
        }
        let parameter = vm.new_object(vm.initialised_class(PARAMETER)?)?;
        parameter.set_field("name", vm.optional_text(file.pool().utf8(name))?);
        parameter.set_field("modifiers", i32::from(flags));
        parameter.set_field("executable", Some(this));
        parameter.set_field("index", index as i32);
        Ok(parameter)
    };
    collect(vm, PARAMETER, (0..entries.len()).collect(), make).map(Some)
}

fn executable_type_annotations(vm: &Vm, this: Obj) -> Throws<Ref> {
    let method = reflected_method(vm, this)?;
    vm.optional_bytes(
        method
            .klass
            .file
            .attribute(method.definition().attributes, TYPE_ANNOTATIONS),
    )
}

fn field_type_annotations(vm: &Vm, this: Obj) -> Throws<Ref> {
    let (klass, index) = reflected(vm, this)?;
    vm.optional_bytes(
        klass
            .file
            .attribute(klass.file.fields[index].attributes, TYPE_ANNOTATIONS),
    )
}

fn record_attribute(klass: &Klass) -> Option<&[u8]> {
    if klass.version().major < 60 {
        return None;
    }
    klass.file.attribute(klass.file.attributes, "Record")
}

fn is_record(klass: Klass) -> bool {
    let extends_record = klass
        .superclass()
        .is_some_and(|above| Klass::of(above).is_boot_class("java/lang/Record"));
    extends_record && klass.access().is_final() && record_attribute(&klass).is_some()
}

/// The name, the descriptor and the attributes of each component (JVMS 4.7.30), which the parser has checked.
fn components(klass: Klass, body: &[u8]) -> Vec<(u16, u16, Span)> {
    let offset_of = |rest: &[u8]| (rest.as_ptr().addr() - klass.file.bytes.as_ptr().addr()) as u32;
    let mut rest = body.get(2..).unwrap_or_default();
    let mut next = || {
        let [name, descriptor, count] = rows(rest.split_off(..6)?).next()?;
        let start = offset_of(rest);
        for _ in 0..count {
            let length = u32::from_be_bytes(*rest.split_off(..6)?.last_chunk()?);
            rest.split_off(..length as usize)?;
        }
        Some((
            name,
            descriptor,
            Span {
                start,
                length: offset_of(rest) - start,
            },
        ))
    };
    std::iter::from_fn(&mut next).collect()
}

fn record_components(vm: &Vm, klass: Klass) -> Throws<Ref> {
    const COMPONENT: &str = "java/lang/reflect/RecordComponent";
    let Some(components) = record_attribute(&klass).map(|body| components(klass, body)) else {
        return Ok(None);
    };
    let make = |index: usize| {
        let (name, descriptor, attributes) = components[index];
        let component = new_member(vm, COMPONENT, klass, attributes)?;
        set_name_and_type(vm, component, klass, name, descriptor)?;
        component.set_field(
            "typeAnnotations",
            vm.optional_bytes(klass.file.attribute(attributes, TYPE_ANNOTATIONS))?,
        );
        let accessor = klass.methods().position(
            klass.file.utf8(name),
            &[b"()", klass.file.utf8(descriptor)].concat(),
        );
        component.set_field(
            "accessor",
            accessor
                .map(|index| new_executable(vm, klass, index))
                .transpose()?,
        );
        Ok(component)
    };
    collect(vm, COMPONENT, (0..components.len()).collect(), make).map(Some)
}
