//! `ClassLoader` and `BootLoader`.

use std::cell::Cell;
use std::sync::Arc;

use bytes::Bytes;

use super::class::require_short_name;
use super::nesting::nest_host;
use super::{Class, native, nothing};
use crate::classfile;
use crate::link::{self, Definition, Hidden, LoaderKind};
use crate::names::Name;
use crate::vm::natives::os::{buffer, truncation};
use crate::vm::{ClassData, Klass, Obj, Ref, Throws, Vm};

pub const NATIVES: &[Class] = &[
    (
        "java/lang/ClassLoader",
        &[
            native("registerNatives", nothing),
            native("defineClass0", define_for_lookup),
            native("defineClass1", define_from_array),
            native("defineClass2", define_from_buffer),
            native("findBootstrapClass", find_bootstrap_class),
            native("findLoadedClass0", find_loaded_class),
            native("retrieveDirectives", assertion_directives),
        ],
    ),
    (
        "jdk/internal/misc/Unsafe",
        &[native("defineClass0", define_unsafely)],
    ),
    (
        "jdk/internal/loader/BootLoader",
        &[
            native("setBootLoaderUnnamedModule0", set_unnamed_module),
            native("getSystemPackageNames", system_package_names),
            native("getSystemPackageLocation", system_package_location),
        ],
    ),
];

/// The flags of `defineClass0`.
const NESTMATE: i32 = 1;
const HIDDEN: i32 = 2;
const STRONG: i32 = 4;

fn copy(vm: &Vm, array: Obj, offset: i32, length: i32) -> Throws<Bytes> {
    match buffer::region(array, offset, length) {
        Some(bytes) => Ok(bytes.to_vec().into()),
        None if length < 0 => Err(vm.throw_bare("java/lang/ArrayIndexOutOfBoundsException")),
        None => {
            let message = format!(
                "Array region {offset}..{} out of bounds for length {}",
                i64::from(offset) + i64::from(length),
                array.length()
            );
            Err(vm.throw("java/lang/ArrayIndexOutOfBoundsException", &message))
        }
    }
}

fn define(vm: &Vm, loader: Ref, name: Ref, bytes: Bytes, data: ClassData) -> Throws<Klass> {
    let name = name.map(Obj::internal_name);
    require_short_name(
        vm,
        name.as_deref().unwrap_or_default(),
        "java/lang/NoClassDefFoundError",
    )?;
    let definition = Definition {
        name: name.as_deref(),
        bytes,
        keeps_file: true,
        data,
    };
    let class = vm.with_loader_lock(loader, || link::define(vm, &vm.loader(loader), definition))?;
    Ok(vm.defined(&class))
}

fn origin(domain: Ref, source: Ref) -> ClassData {
    ClassData::new(domain, source.map(|source| source.text().into()))
}

#[allow(clippy::too_many_arguments, reason = "they are the JDK's")]
fn define_from_array(
    vm: &Vm,
    loader: Ref,
    name: Ref,
    array: Obj,
    offset: i32,
    length: i32,
    domain: Ref,
    source: Ref,
) -> Throws<Obj> {
    define(
        vm,
        loader,
        name,
        copy(vm, array, offset, length)?,
        origin(domain, source),
    )
    .map(Klass::mirror)
}

#[allow(clippy::too_many_arguments, reason = "they are the JDK's")]
fn define_from_buffer(
    vm: &Vm,
    loader: Ref,
    name: Ref,
    buffer: Obj,
    offset: i32,
    length: i32,
    domain: Ref,
    source: Ref,
) -> Throws<Obj> {
    let address = buffer.field::<i64>("address") + i64::from(offset);
    // SAFETY: the class library passes a direct buffer, and its position and what remains of it.
    let bytes = unsafe { buffer::memory(address, length) }.to_vec();
    truncation::check(vm)?;
    define(vm, loader, name, bytes.into(), origin(domain, source)).map(Klass::mirror)
}

#[allow(clippy::too_many_arguments, reason = "they are the JDK's")]
fn define_unsafely(
    vm: &Vm,
    _: Obj,
    name: Ref,
    array: Obj,
    offset: i32,
    length: i32,
    loader: Ref,
    domain: Ref,
) -> Throws<Obj> {
    define_from_array(vm, loader, name, array, offset, length, domain, None)
}

/// Numbers hidden classes.
#[derive(Default)]
struct HiddenCount(Cell<u64>);

#[allow(clippy::too_many_arguments, reason = "they are the JDK's")]
fn define_for_lookup(
    vm: &Vm,
    loader: Ref,
    lookup: Klass,
    name: Ref,
    array: Obj,
    offset: i32,
    length: i32,
    domain: Ref,
    initialise: bool,
    flags: i32,
    class_data: Ref,
) -> Throws<Obj> {
    let bytes = copy(vm, array, offset, length)?;
    let data = ClassData::new(domain, Some(Arc::from(lookup.java_name())));
    let klass = if flags & HIDDEN == 0 {
        define(vm, loader, name, bytes, data)?
    } else {
        let count = &vm.native_state::<HiddenCount>().0;
        count.set(count.get() + 1);
        let stem = name
            .map(Obj::internal_name)
            .or_else(|| Some(classfile::name_of(&bytes)?.to_vec()))
            .unwrap_or_default();
        let name = Name::from([stem, format!("+{:#018x}", count.get() << 10).into()].concat());
        let host = if flags & NESTMATE != 0 {
            Some(nest_host(vm, lookup)?)
        } else {
            None
        };
        let (loader, hidden) = (
            vm.loader(loader),
            Hidden {
                name,
                nest_host: host.as_ref().map(|host| &host.class),
            },
        );
        let klass = vm.defined(&link::define_hidden(
            vm,
            &loader,
            Definition {
                name: None,
                bytes,
                keeps_file: true,
                data,
            },
            hidden,
        )?);
        klass.held.borrow_mut().extend(host.map(Klass::mirror));
        if flags & STRONG != 0 {
            loader.data.held.borrow_mut().push(klass.mirror());
        }
        klass
    };
    klass.mirror().set_field("classData", class_data);
    if initialise {
        vm.initialise(klass)
    } else {
        link::link(vm, &klass)
    }?;
    Ok(klass.mirror())
}

fn find_bootstrap_class(vm: &Vm, name: Ref) -> Throws<Ref> {
    let Some(name) = name
        .map(Obj::internal_name)
        .filter(|name| !name.ends_with(b";") || name.starts_with(b"["))
    else {
        return Ok(None);
    };
    Ok(link::find(vm, &vm.boot_loader, &name)?.map(|class| Klass::of(&class).mirror()))
}

fn find_loaded_class(vm: &Vm, this: Obj, name: Ref) -> Ref {
    vm.loader(Some(this))
        .loaded(&name?.internal_name())
        .map(|class| Klass::of(&class).mirror())
}

fn assertion_directives(vm: &Vm) -> Throws<Obj> {
    let assertions = &vm.launch.assertions;
    let directives = vm.construct("java/lang/AssertionStatusDirectives", "()V", &[])?;
    for (names, flags, rules) in [
        ("classes", "classEnabled", &assertions.classes),
        ("packages", "packageEnabled", &assertions.packages),
    ] {
        directives.set_field(
            names,
            Some(vm.new_strings(rules.iter().map(|rule| &rule.0))?),
        );
        directives.set_field(
            flags,
            Some(
                vm.new_primitives(
                    b'Z',
                    &rules
                        .iter()
                        .map(|rule| u8::from(rule.1))
                        .collect::<Vec<_>>(),
                )?,
            ),
        );
    }
    directives.set_field("deflt", u8::from(assertions.default));
    Ok(directives)
}

fn set_unnamed_module(vm: &Vm, module: Obj) {
    vm.boot_loader
        .data
        .add_module(vm.boot_loader.unnamed_module(), module);
}

fn system_package_names(vm: &Vm) -> Throws<Obj> {
    let classes = vm.boot_loader.defined_classes();
    let packages = classes
        .iter()
        .filter(|class| !class.is_array())
        .map(|class| Name::from(class.package()).to_string());
    vm.new_strings(
        packages
            .filter(|package| !package.is_empty())
            .collect::<std::collections::BTreeSet<_>>(),
    )
}

fn system_package_location(vm: &Vm, package: Obj) -> Throws<Ref> {
    let package = package.internal_name();
    let is_in_package = |klass: &Klass| {
        klass.class.loader().kind() == LoaderKind::Boot && klass.class.package() == package
    };
    let first = vm
        .classes
        .borrow()
        .iter()
        .map(|owned| owned.klass())
        .find(is_in_package);
    let source = first.and_then(|klass| klass.class.data.source.clone());
    source.map(|source| vm.new_string(&source)).transpose()
}
