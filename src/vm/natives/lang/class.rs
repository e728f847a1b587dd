//! `Class`: what a type is, and finding one by name.

use super::{Class, native, nothing};
use crate::fault::MESSAGE_LIMIT;
use crate::link::{self, LoaderKind};
use crate::names::{Access, descriptor, mutf8};
use crate::vm::{Klass, Obj, Ref, Throws, Type, Vm};

pub const NATIVES: &[Class] = &[(
    "java/lang/Class",
    &[
        native("registerNatives", nothing),
        native("forName0", for_name),
        native("getPrimitiveClass", primitive_class),
        native("initClassName", init_class_name),
        native("isInstance", is_instance),
        native("isAssignableFrom", is_assignable_from),
        native("isInterface", |_: &Vm, this: Type| {
            this.klass().is_some_and(|klass| klass.is_interface())
        }),
        native("isArray", |_: &Vm, this: Type| {
            this.klass().is_some_and(|klass| klass.is_array())
        }),
        native("isHidden", |_: &Vm, this: Type| {
            this.klass().is_some_and(|klass| klass.is_hidden())
        }),
        native("isPrimitive", |_: &Vm, this: Type| this.klass().is_none()),
        native("getSuperclass", superclass),
        native("getInterfaces0", interfaces),
        native("getModifiers", |_: &Vm, this: Type| this.modifiers()),
        native("getClassAccessFlagsRaw0", access_flags),
        native("getClassFileVersion0", class_file_version),
        native("getSigners", signers),
        native("setSigners", set_signers),
        native("getProtectionDomain0", |_: &Vm, this: Obj| {
            this.field::<Ref>("protectionDomain")
        }),
        native("getGenericSignature0", generic_signature),
        native("getRawAnnotations", |vm: &Vm, this: Type| {
            attribute(vm, this, "RuntimeVisibleAnnotations")
        }),
        native("getRawTypeAnnotations", |vm: &Vm, this: Type| {
            attribute(vm, this, "RuntimeVisibleTypeAnnotations")
        }),
        native("desiredAssertionStatus0", desired_assertion_status),
    ],
)];

fn for_name(vm: &Vm, name: Obj, initialise: bool, loader: Ref) -> Throws<Obj> {
    let not_found =
        |name: &[u8]| vm.throw("java/lang/ClassNotFoundException", &mutf8::decode(name));
    if name.mutf8().contains(&b'/') {
        return Err(not_found(&name.mutf8()));
    }
    let name = name.internal_name();
    let element = if name.starts_with(b"[") {
        descriptor::element_class(&name)
    } else {
        Some(&name[..])
    };
    // This check lets a name end in a dot.
    let is_malformed =
        |part: &[u8]| part.is_empty() || part.contains(&b';') || part.contains(&b'[');
    let parts = element.map(|element| {
        element
            .strip_suffix(b"/")
            .unwrap_or(element)
            .split(|&byte| byte == b'/')
    });
    if parts.is_some_and(|mut parts| parts.any(is_malformed)) {
        return Err(not_found(&name));
    }
    require_short_name(vm, &name, "java/lang/ClassNotFoundException")?;
    vm.thread().not_found.set(None);
    let Some(class) = link::find(vm, &vm.loader(loader), &name)? else {
        return Err(vm
            .thread()
            .not_found
            .take()
            .unwrap_or_else(|| not_found(&name)));
    };
    let klass = Klass::of(&class);
    if initialise {
        vm.initialise(klass)?;
    }
    Ok(klass.mirror())
}

/// Throws an `error` for a name that no class file could hold.
pub(super) fn require_short_name(vm: &Vm, name: &[u8], error: &str) -> Throws<()> {
    const SHOWN: usize = 128;
    if name.len() <= u16::MAX.into() {
        return Ok(());
    }
    let mut message = b"Class name exceeds maximum length of 65535: ".to_vec();
    if vm.dialect.abbreviates_overlong_names() {
        let gap = format!(" ... ({} characters omitted) ... ", name.len() - 2 * SHOWN);
        message.extend([&name[..SHOWN], gap.as_bytes(), &name[name.len() - SHOWN..]].concat());
    } else {
        message.extend(&name[..MESSAGE_LIMIT - message.len()]);
    }
    Err(vm.throw(error, &mutf8::decode(&message)))
}

fn primitive_class(vm: &Vm, name: String) -> Throws<Obj> {
    let letter = b"ZBCSIJFDV"
        .iter()
        .find(|&&letter| descriptor::keyword(letter) == Some(&name));
    vm.primitive_mirror(*letter.ok_or_else(|| vm.throw("java/lang/ClassNotFoundException", &name))?)
}

pub(super) fn init_class_name(vm: &Vm, this: Obj) -> Throws<Obj> {
    if let Some(name) = this.field("name") {
        return Ok(name);
    }
    let name = match this.mirrored() {
        Type::Class(klass) => klass.external_name(),
        Type::Primitive(letter) => descriptor::keyword(letter).unwrap_or_default().into(),
    };
    let name = vm.intern_text(&name)?;
    this.set_field("name", Some(name));
    Ok(name)
}

fn is_instance(vm: &Vm, this: Type, object: Ref) -> bool {
    this.klass()
        .zip(object)
        .is_some_and(|(klass, object)| vm.is_subtype(object.klass(), klass))
}

fn is_assignable_from(vm: &Vm, this: Type, other: Type) -> bool {
    this.klass()
        .zip(other.klass())
        .map_or(this == other, |(this, other)| vm.is_subtype(other, this))
}

fn superclass(_: &Vm, this: Type) -> Ref {
    this.klass()
        .filter(|klass| !klass.is_interface())?
        .superclass()
        .map(|above| Klass::of(above).mirror())
}

fn interfaces(vm: &Vm, this: Type) -> Throws<Obj> {
    vm.new_classes(
        this.klass()
            .iter()
            .flat_map(|klass| klass.interfaces())
            .map(|interface| Ok(Klass::of(interface))),
    )
}

pub(super) fn access_flags(_: &Vm, this: Type) -> u16 {
    this.klass()
        .map_or(Access::PUBLIC | Access::ABSTRACT | Access::FINAL, |klass| {
            klass.access().0
        })
}

fn class_file_version(vm: &Vm, this: Type) -> i32 {
    let version = this
        .klass()
        .filter(|klass| !klass.is_array())
        .map(|klass| klass.version());
    version.map_or(vm.dialect.newest_class_version().into(), |version| {
        i32::from(version.minor) << 16 | i32::from(version.major)
    })
}

fn signers(vm: &Vm, this: Obj) -> Throws<Ref> {
    this.field::<Ref>("signers")
        .map(|signers| vm.shallow_copy(signers))
        .transpose()
}

fn set_signers(_: &Vm, this: Obj, signers: Ref) {
    if this
        .mirrored()
        .klass()
        .is_some_and(|klass| !klass.is_array())
    {
        this.set_field("signers", signers);
    }
}

fn generic_signature(vm: &Vm, this: Type) -> Throws<Ref> {
    vm.optional_text(this.klass().as_ref().and_then(|klass| {
        klass
            .file
            .text_attribute(klass.modern(klass.file.attributes), "Signature")
    }))
}

fn attribute(vm: &Vm, this: Type, name: &str) -> Throws<Ref> {
    vm.optional_bytes(this.klass().as_ref().and_then(|klass| {
        klass
            .file
            .attribute(klass.modern(klass.file.attributes), name)
    }))
}

/// The last option that names the class decides, else the last that names its nearest package.
fn desired_assertion_status(vm: &Vm, class: Type) -> bool {
    let (Some(klass), assertions) = (class.klass(), &vm.launch.assertions) else {
        return false;
    };
    let default = if klass.loader().kind() == LoaderKind::Boot {
        assertions.system
    } else {
        assertions.default
    };
    if assertions.classes.is_empty() && assertions.packages.is_empty() {
        return default;
    }
    let last = |rules: &[(String, bool)], name: &str| {
        rules.iter().rfind(|rule| rule.0 == name).map(|rule| rule.1)
    };
    let name = klass.java_name();
    let package = name.rsplit_once('.').map_or("", |(package, _)| package);
    let mut packages = std::iter::successors(Some(package), |package| {
        package.rsplit_once('.').map(|(outer, _)| outer)
    });
    last(&assertions.classes, &name)
        .or_else(|| packages.find_map(|package| last(&assertions.packages, package)))
        .unwrap_or(default)
}
