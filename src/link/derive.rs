//! Deriving a class from its class file (JVMS 5.3.5).

use std::sync::Arc;

use bytes::Bytes;
use hashbrown::HashMap;
use smallvec::SmallVec;

use super::access::{Nest, class_denial, is_magic_accessor, may_override};
use super::appender::Appender;
use super::class::{Relatives, State};
use super::members::{Sought, Tables};
use super::{Class, ClassRef, Host, LoaderKind, LoaderRef, constraints, load};
use crate::classfile::{self, ClassFile, ParseOptions, Span};
use crate::fault::{Derivation, Fault, SealingBreach};
use crate::names::{Access, Name, descriptor};

/// The classes whose supertypes one thread is loading, each with its loader's id, and the supertype.
#[derive(Default)]
pub struct InProgress(HashMap<(u64, Name), Name>);

impl InProgress {
    pub fn awaited_by(&self, class: &(u64, Name)) -> Option<&Name> {
        self.0.get(class)
    }
}

/// What a loader hands over to define a class.
pub struct Definition<'a, H: Host> {
    /// The name that the class must have, if the loader gave one.
    pub name: Option<&'a [u8]>,
    pub bytes: Bytes,
    /// False if the host will call [`Class::release_file`] and wants the bytes freed then.
    pub keeps_file: bool,
    pub data: H::ClassData,
}

/// What makes a class hidden: no loader records it, and no name finds it.
pub struct Hidden<'a, H: Host> {
    /// Replaces the name in the class file. It ends in a suffix that makes it unique.
    pub name: Name,
    /// The host of the nest that it joins; without one it is its own.
    pub nest_host: Option<&'a ClassRef<H>>,
}

/// Defines a class in `loader`, as `defineClass` does.
pub fn define<H: Host>(
    host: &H,
    loader: &LoaderRef<H>,
    definition: Definition<'_, H>,
) -> Result<ClassRef<H>, H::Error> {
    let class = derive(host, loader, definition, None)?;
    let recorded = constraints::record(host, loader, &class)?;
    if recorded != class {
        let fault = Derivation::DuplicateDefinition {
            class: class.info(),
            loader: loader.label().clone(),
        };
        return Err(host.fail(fault.into()));
    }
    Ok(class)
}

/// As [`define`], but a thread that loses the race to define a name gets the winner's class.
pub fn define_or_find<H: Host>(
    host: &H,
    loader: &LoaderRef<H>,
    definition: Definition<'_, H>,
) -> Result<ClassRef<H>, H::Error> {
    constraints::record(host, loader, &derive(host, loader, definition, None)?)
}

/// Defines a hidden class. The caller owns it, and calls [`Class::drop_arrays`] to unload it.
pub fn define_hidden<H: Host>(
    host: &H,
    loader: &LoaderRef<H>,
    definition: Definition<'_, H>,
    hidden: Hidden<'_, H>,
) -> Result<ClassRef<H>, H::Error> {
    derive(host, loader, definition, Some(hidden))
}

fn derive<H: Host>(
    host: &H,
    loader: &LoaderRef<H>,
    definition: Definition<'_, H>,
    hidden: Option<Hidden<'_, H>>,
) -> Result<ClassRef<H>, H::Error> {
    let Definition {
        name,
        bytes,
        keeps_file,
        data,
    } = definition;
    if let Some(name) = name {
        check_package(host, loader, name)?;
    }
    let (file, interfaces) = parse(host, loader, name, bytes)?;
    let (name, file) = match &hidden {
        Some(hidden) => (hidden.name.clone(), renamed(file, &hidden.name)),
        None => (file.name().into(), file),
    };
    let superclass = file
        .super_name()
        .map(|wanted| load_supertype(host, loader, &name, wanted))
        .transpose()?;

    let file = Arc::new(file);
    let has_method =
        |is_wanted: fn(Access) -> bool| file.methods.iter().any(|method| is_wanted(method.access));
    let is_hidden = hidden.is_some();
    let class = Arc::new(Class {
        access: file.access,
        version: file.version,
        loader: loader.clone(),
        named_module: loader.module_of(descriptor::package(&name)),
        component: None,
        members: Tables::new(&file, keeps_file),
        relatives: relatives(&file, is_hidden),
        is_hidden,
        is_trusted: matches!(loader.kind(), LoaderKind::Boot | LoaderKind::Reflection)
            || superclass.as_ref().is_some_and(|superclass| {
                superclass.is_trusted && is_magic_accessor(host, superclass)
            }),
        has_default_methods: superclass
            .iter()
            .chain(&interfaces)
            .any(|supertype| supertype.has_default_methods)
            || (file.access.is_interface()
                && has_method(|flags| !flags.is_abstract() && !flags.is_static())),
        has_final_methods: has_method(|flags| flags.is_final() && takes_part_in_overriding(flags)),
        finals_further_up: superclass
            .as_ref()
            .filter(|it| !it.has_final_methods)
            .and_then(|it| it.finals_above().cloned()),
        depth: superclass
            .iter()
            .chain(&interfaces)
            .map(|supertype| supertype.depth + 1)
            .max()
            .unwrap_or(0),
        name,
        superclass,
        interfaces: interfaces.into_boxed_slice(),
        state: State::new(Some(file.clone())),
        data,
    });
    if let Some(nest_host) = hidden.and_then(|hidden| hidden.nest_host) {
        class
            .state
            .nest
            .get_or_init(|| Nest::HostedBy(Arc::downgrade(nest_host)));
    }

    check_supertypes(host, &class, &file)?;
    host.created(&class)?;
    Ok(class)
}

/// The classes that a file's attributes name, if there are any. A hidden class is host to none.
fn relatives(file: &ClassFile, is_hidden: bool) -> Option<Box<Relatives>> {
    let names = |span: Span| {
        file.indices(span)
            .map(|index| Name::from(file.class_name(index)))
            .collect()
    };
    let relatives = Relatives {
        permitted_subclasses: file.permitted_subclasses.map(names),
        nest_host: file.pool().class_name(file.nest_host).map(Name::from),
        nest_members: if is_hidden {
            Box::default()
        } else {
            names(file.nest_members)
        },
    };
    if relatives == Relatives::default() {
        None
    } else {
        Some(relatives.into())
    }
}

/// Steps 3 and 4 of JVMS 5.3.5 in HotSpot's order: the superclass, the interfaces from the last, then final methods.
fn check_supertypes<H: Host>(
    host: &H,
    class: &ClassRef<H>,
    file: &ClassFile,
) -> Result<(), H::Error> {
    let fail = |fault: Derivation| Err(host.fail(fault.into()));
    if let Some(superclass) = class.superclass()
        && superclass.is_interface()
    {
        return fail(Derivation::SuperclassIsInterface {
            class: class.info(),
            superclass: superclass.info(),
        });
    }
    check_package(host, &class.loader, &class.name)?;
    if let Some(fault) = superclass_fault(host, class) {
        return fail(fault);
    }
    for interface in class.interfaces.iter().rev() {
        if let Some(fault) = superinterface_fault(host, class, interface) {
            return fail(fault);
        }
    }
    final_override(host, class, file).map_or(Ok(()), fail)
}

/// Only the constant `this_class` stands for a hidden class. In descriptors, its old name is that of another class.
fn renamed(file: ClassFile, name: &[u8]) -> ClassFile {
    let mut pool = Appender::to(&file);
    if pool.rename_class(file.this_class, name).is_some() {
        pool.finish(file)
    } else {
        file
    }
}

type Interfaces<H> = SmallVec<ClassRef<H>, 4>;

/// Parses a class file, and loads its direct superinterfaces on the way as HotSpot does.
fn parse<H: Host>(
    host: &H,
    loader: &LoaderRef<H>,
    expected_name: Option<&[u8]>,
    bytes: Bytes,
) -> Result<(ClassFile, Interfaces<H>), H::Error> {
    let options = ParseOptions {
        dialect: host.dialect(),
        expected_name,
        trusted: loader.kind() == LoaderKind::Boot,
    };
    let mut interfaces = Interfaces::new();
    let mut failure = None;
    let parsed = classfile::parse_with(bytes, options, &mut |class, wanted| {
        match load_supertype(host, loader, class, wanted) {
            Ok(interface) if interface.is_interface() => interfaces.push(interface),
            Ok(other) => {
                let fault = Derivation::SuperinterfaceIsClass {
                    class: class.into(),
                    supertype: other.info(),
                };
                failure = Some(host.fail(fault.into()));
            }
            Err(error) => failure = Some(error),
        }
        failure.is_none()
    });
    match (parsed, failure) {
        (_, Some(error)) => Err(error),
        (Ok(file), None) => Ok((file, interfaces)),
        (Err(fault), None) => Err(host.fail(Fault::Format(
            fault.expect("only a failed interface stops the walk"),
        ))),
    }
}

/// Loads `wanted` as a supertype of `class`, unless that would never end.
pub fn load_supertype<H: Host>(
    host: &H,
    loader: &LoaderRef<H>,
    class: &[u8],
    wanted: &[u8],
) -> Result<ClassRef<H>, H::Error> {
    if let Some(supertype) = loader.loaded(wanted) {
        return Ok(supertype);
    }
    let key = (loader.id(), Name::from(class));
    let circular = host.in_progress(|InProgress(waiting)| {
        // HotSpot sees that the supertype is itself waiting for one before it asks the loader again.
        let wanted = (loader.id(), Name::from(wanted));
        let circular = [&key, &wanted]
            .into_iter()
            .find(|&class| waiting.contains_key(class) || key == wanted)
            .cloned();
        if circular.is_none() {
            waiting.insert(key.clone(), wanted.1);
        }
        circular
    });
    if let Some((_, name)) = circular {
        return Err(host.fail(Derivation::Circularity { name }.into()));
    }
    let supertype = load(host, loader, wanted);
    host.in_progress(|classes| classes.0.remove(&key));
    supertype
}

fn check_package<H: Host>(host: &H, loader: &LoaderRef<H>, name: &[u8]) -> Result<(), H::Error> {
    let is_privileged = match loader.kind() {
        LoaderKind::Boot => true,
        LoaderKind::Platform => host.dialect().platform_loader_defines_java_packages(),
        _ => false,
    };
    if name.starts_with(b"java/") && !is_privileged {
        return Err(host.fail(
            Derivation::ProhibitedPackage {
                package: descriptor::package(name).into(),
            }
            .into(),
        ));
    }
    Ok(())
}

fn superclass_fault<H: Host>(host: &H, class: &ClassRef<H>) -> Option<Derivation> {
    let parent = class.superclass()?;
    if parent.access.is_final() {
        return Some(Derivation::FinalSuperclass {
            class: class.info(),
            superclass: parent.info(),
        });
    }
    if let Some(breach) = sealing_breach(class, parent) {
        return Some(Derivation::SealedSuperclass {
            class: class.info(),
            superclass: parent.info(),
            breach,
        });
    }
    if host.dialect().guards_reflection_superclasses()
        && !matches!(
            class.loader.kind(),
            LoaderKind::Boot | LoaderKind::Reflection
        )
        && parent.package() == b"jdk/internal/reflect"
    {
        return Some(Derivation::ReflectionSuperclass {
            class: class.info(),
            superclass: parent.info(),
        });
    }
    let denial = class_denial(host, class, parent)?;
    Some(Derivation::InaccessibleSuperclass {
        class: class.info(),
        superclass: parent.info(),
        denial,
    })
}

fn superinterface_fault<H: Host>(
    host: &H,
    class: &ClassRef<H>,
    interface: &ClassRef<H>,
) -> Option<Derivation> {
    if let Some(breach) = sealing_breach(class, interface) {
        return Some(Derivation::SealedSuperinterface {
            class: class.info(),
            interface: interface.info(),
            breach,
        });
    }
    let denial = class_denial(host, class, interface)?;
    Some(Derivation::InaccessibleSuperinterface {
        class: class.info(),
        interface: interface.info(),
        denial,
    })
}

fn sealing_breach<H: Host>(class: &Class<H>, supertype: &Class<H>) -> Option<SealingBreach> {
    let permitted = supertype
        .relatives
        .as_ref()?
        .permitted_subclasses
        .as_ref()?;
    if !Arc::ptr_eq(class.module(), supertype.module()) {
        Some(SealingBreach::OtherModule)
    } else if !class.access.is_public() && !class.shares_package_with(supertype) {
        Some(SealingBreach::OtherPackage)
    } else if !permitted.contains(&class.name) {
        Some(SealingBreach::NotListed)
    } else {
        None
    }
}

fn takes_part_in_overriding(method: Access) -> bool {
    !method.is_static() && !method.is_private()
}

/// JVMS 4.10 makes this part of verification, but HotSpot checks it while loading.
fn final_override<H: Host>(host: &H, class: &ClassRef<H>, file: &ClassFile) -> Option<Derivation> {
    let holders = || std::iter::successors(class.finals_above(), |holder| holder.finals_above());
    let candidates = file
        .methods
        .iter()
        .filter(|method| takes_part_in_overriding(method.access));
    let overridden = candidates.flat_map(|method| {
        let sought = Sought::new(file.utf8(method.name), file.utf8(method.descriptor));
        holders().filter_map(move |holder| {
            Some(holder.method_at(holder.methods().position_of_final(sought)?))
        })
    });
    let finals = overridden.filter(|method| method.member.is_virtual());
    let mut finals = finals
        .filter(|&method| may_override(host, class, method))
        .map(|method| method.info());
    let fault = |method, others| Derivation::OverridesFinalMethod {
        class: class.info(),
        method,
        others,
    };
    Some(fault(
        finals.next()?,
        finals.map(|method| fault(method, Vec::new())).collect(),
    ))
}
