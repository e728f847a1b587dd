//! Changing what classes extend, and what their supertypes allow.

use arbitrary::{Error, Result, Unstructured};

use super::emit::add_method;
use super::plan::METHODS;
use crate::classfile::model::{self, Value};
use crate::classfile::{AttributeKind, Version};
use crate::dialect::Dialect;
use crate::generate::format::Draft;
use crate::generate::{Case, Mutator};
use crate::names::{Access, Name};

/// Types of the JDK that in some release are final, sealed, hidden in their package or module, or missing.
const GUARDED_CLASSES: &[&str] = &[
    "java/lang/String",
    "java/lang/Enum",
    "java/lang/Record",
    "java/lang/Thread",
    "java/lang/ClassLoader",
    "java/lang/AbstractStringBuilder",
    "java/lang/ref/FinalReference",
    "java/lang/reflect/Executable",
    "java/nio/Buffer",
    "java/util/ArrayList$Itr",
    "java/sql/DriverInfo",
    "sun/misc/Unsafe",
    "sun/nio/ch/FileChannelImpl",
    "sun/security/util/DerValue",
    "sun/reflect/MagicAccessorImpl",
    "jdk/internal/reflect/MagicAccessorImpl",
    "jdk/internal/reflect/Reflection",
    "jdk/internal/loader/URLClassPath",
    "com/sun/rowset/CachedRowSetImpl",
    "com/sun/tools/javac/util/Context",
];
const GUARDED_INTERFACES: &[&str] = &[
    "java/lang/constant/ConstantDesc",
    "java/lang/constant/Constable",
    "java/util/stream/Sink",
    "java/util/Map$Entry",
    "sun/nio/ch/DirectBuffer",
    "jdk/internal/access/JavaLangAccess",
    "jdk/internal/reflect/MethodAccessor",
    "javax/sql/DataSource",
    "com/sun/source/tree/Tree",
];

/// Final methods of `Object`.
const FINAL_METHODS: &[(&str, &str)] = &[
    ("notify", "()V"),
    ("wait", "(J)V"),
    ("getClass", "()Ljava/lang/Class;"),
];

/// A change to one class, given the name of a class that is related to it.
type Change = fn(&mut Draft<'_, '_>, &Name) -> Result<()>;

/// Each gets a class and any class of the case, itself included.
const ON_ANY_CLASS: &[(&str, Change)] = &[
    ("extend-other", |draft, other| extend(draft, other)),
    ("implement-other", |draft, other| implement(draft, other)),
    ("extend-guarded", |draft, _| {
        guarded(draft, GUARDED_CLASSES).and_then(|name| extend(draft, name))
    }),
    ("implement-guarded", |draft, _| {
        guarded(draft, GUARDED_INTERFACES).and_then(|name| implement(draft, name))
    }),
    ("reorder-interfaces", |draft, _| {
        super::emit::shuffle(draft.u, &mut draft.class.interfaces)
    }),
    ("override-object", |draft, _| {
        draft
            .pick(FINAL_METHODS)
            .and_then(|signature| redeclare(draft, signature, 0))
    }),
    ("redeclare-method", |draft, _| {
        draft
            .pick(METHODS)
            .and_then(|signature| redeclare(draft, signature, 0))
    }),
];

/// Each gets a supertype and one of its direct subtypes.
const ON_SUPERTYPE: &[(&str, Change)] = &[
    ("final-supertype", |draft, _| {
        set_flags(draft, Access::FINAL, Access::ABSTRACT)
    }),
    ("hidden-supertype", |draft, _| {
        set_flags(draft, 0, Access::PUBLIC)
    }),
    ("sealed-supertype", seal),
    ("cycle", |draft, subtype| {
        if draft.is_interface() {
            implement(draft, subtype)
        } else {
            extend(draft, subtype)
        }
    }),
    ("final-method", |draft, _| {
        draft
            .pick(METHODS)
            .and_then(|signature| redeclare(draft, signature, Access::FINAL))
    }),
    ("unverifiable-supertype", |draft, _| {
        let method = draft.add_method_with_code()?;
        draft.code_of(method).map(|code| code.max_stack = 0)
    }),
];

pub fn mutators() -> impl Iterator<Item = Mutator> {
    let on_any_class = ON_ANY_CLASS.iter().map(|&(name, change)| {
        Mutator::new(name, move |u, case, dialect| {
            let names = names(case);
            let (target, other) = (case.choose_subject(u)?.name.clone(), u.choose(&names)?);
            apply(u, case, dialect, &target, |draft| change(draft, other))
        })
    });
    let on_supertype = ON_SUPERTYPE.iter().map(|&(name, change)| {
        Mutator::new(name, move |u, case, dialect| {
            let (subtype, supertype) = choose_edge(u, case)?;
            apply(u, case, dialect, &supertype, |draft| {
                change(draft, &subtype)
            })
        })
    });
    on_any_class.chain(on_supertype).chain([
        Mutator::new("override-final", override_final),
        Mutator::new("hidden-subtype", hidden_subtype),
    ])
}

fn names(case: &Case) -> Vec<Name> {
    case.classes().map(|class| class.name.clone()).collect()
}

/// A class of the case and a direct supertype of it that is in the case too.
pub fn choose_edge(u: &mut Unstructured<'_>, case: &Case) -> Result<(Name, Name)> {
    let classes: Vec<_> = case.classes().collect();
    let (before, after) = classes.split_at(u.choose_index(classes.len())?);
    for subtype in after.iter().chain(before) {
        let model = model::Class::read(&subtype.bytes);
        let supertypes = model.interfaces.iter().chain([&model.super_class]);
        let supertypes = supertypes.filter_map(|&index| model.pool.view().class_name(index));
        let present: Vec<_> = supertypes
            .filter(|&name| classes.iter().any(|class| *class.name == *name))
            .collect();
        if !present.is_empty() {
            return Ok((subtype.name.clone(), Name::from(*u.choose(&present)?)));
        }
    }
    Err(Error::EmptyChoose)
}

/// Changes the first class of this name.
fn apply(
    u: &mut Unstructured<'_>,
    case: &mut Case,
    dialect: Dialect,
    name: &Name,
    change: impl FnOnce(&mut Draft<'_, '_>) -> Result<()>,
) -> Result<bool> {
    let mut classes = case
        .loaders
        .iter_mut()
        .flat_map(|loader| &mut loader.classes);
    let class = classes
        .find(|class| class.name == *name)
        .ok_or(Error::EmptyChoose)?;
    let mut draft = Draft::read(u, dialect, &class.bytes)?;
    change(&mut draft)?;
    class.bytes = draft.write()?.into();
    Ok(true)
}

/// Usually one of `names`, and sometimes a guarded type of either kind.
fn guarded(draft: &mut Draft<'_, '_>, names: &[&'static str]) -> Result<&'static [u8]> {
    let names = draft.pick(&[
        names,
        names,
        names,
        names,
        GUARDED_CLASSES,
        GUARDED_INTERFACES,
    ])?;
    draft.pick(names).map(str::as_bytes)
}

fn extend(draft: &mut Draft<'_, '_>, name: &[u8]) -> Result<()> {
    draft.class.super_class = draft.class.pool.class(name);
    Ok(())
}

fn implement(draft: &mut Draft<'_, '_>, name: &[u8]) -> Result<()> {
    let position = draft.u.int_in_range(0..=draft.class.interfaces.len())?;
    draft
        .class
        .interfaces
        .insert(position, draft.class.pool.class(name));
    Ok(())
}

fn set_flags(draft: &mut Draft<'_, '_>, set: u16, clear: u16) -> Result<()> {
    draft.class.access = draft.class.access & !clear | set;
    Ok(())
}

fn seal(draft: &mut Draft<'_, '_>, subtype: &Name) -> Result<()> {
    let kind = AttributeKind::PermittedSubclasses;
    let major = draft
        .major()
        .max(kind.since())
        .min(draft.dialect.newest_class_version());
    draft.class.version = Version { major, minor: 0 };
    let listed = draft.pick(&[&**subtype, b"Stranger"])?;
    let class = &mut draft.class;
    class
        .attributes
        .retain(|attribute| attribute.kind(&class.pool) != Some(kind));
    let listed = class.pool.class(listed);
    class.add_attribute(kind, vec![Value::indices(&[listed])]);
    Ok(())
}

/// Gives the class this method anew, with any visibility.
fn redeclare(
    draft: &mut Draft<'_, '_>,
    (name, descriptor): (&str, &str),
    flags: u16,
) -> Result<()> {
    let access = if draft.is_interface() {
        Access::PUBLIC | draft.pick(&[Access::ABSTRACT, Access::ABSTRACT, 0, Access::STATIC])?
    } else {
        let visibility = draft.pick(&[
            Access::PUBLIC,
            Access::PUBLIC,
            Access::PROTECTED,
            0,
            0,
            Access::PRIVATE,
        ])?;
        visibility | flags | draft.pick(&[0, 0, 0, 0, Access::STATIC])?
    };
    let class = &mut draft.class;
    let signature = (class.pool.utf8(name), class.pool.utf8(descriptor));
    class
        .methods
        .retain(|method| (method.name, method.descriptor) != signature);
    add_method(
        class,
        Access(access),
        name.as_bytes(),
        descriptor.as_bytes(),
    );
    Ok(())
}

fn override_final(u: &mut Unstructured<'_>, case: &mut Case, dialect: Dialect) -> Result<bool> {
    let ((subtype, supertype), signature) = (choose_edge(u, case)?, *u.choose(METHODS)?);
    apply(u, case, dialect, &supertype, |draft| {
        redeclare(draft, signature, Access::FINAL)
    })?;
    apply(u, case, dialect, &subtype, |draft| {
        redeclare(draft, signature, 0)
    })
}

/// A sealed type lists a subtype that is not public, which only its own package may do.
fn hidden_subtype(u: &mut Unstructured<'_>, case: &mut Case, dialect: Dialect) -> Result<bool> {
    let (subtype, supertype) = choose_edge(u, case)?;
    apply(u, case, dialect, &supertype, |draft| seal(draft, &subtype))?;
    apply(u, case, dialect, &subtype, |draft| {
        set_flags(draft, 0, Access::PUBLIC)
    })
}
