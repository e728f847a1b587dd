//! Changing the class around the code, and the classes that its verification asks about.

use arbitrary::{Result, Unstructured};

use super::super::world;
use super::operands::other_method_descriptor;
use super::{edit, on_subject};
use crate::classfile::model::Class;
use crate::classfile::{Constant, Version};
use crate::dialect::Dialect;
use crate::generate::{Case, Delegation, Loader, Mutator};
use crate::names::Access;

pub(super) fn mutators() -> Vec<Mutator> {
    vec![
        on_subject("version-without-stack-maps", |u, class| {
            set_old_version(class, *u.choose(&[49, 49, 49, 48, 45])?)
        }),
        on_subject("version-with-fallback", |_, class| {
            set_old_version(class, 50)
        }),
        Mutator::new("version-with-stack-maps", |u, case, dialect| {
            let major = *u.choose(&[51, 52, dialect.newest_class_version()])?;
            edit(case.choose_subject(u)?, |class| {
                class.version = Version { major, minor: 0 };
                Ok(())
            })
        }),
        on_subject("other-method-header", other_method_header),
        on_subject("odd-name-in-descriptors", odd_name_in_descriptors),
        on_subject("subject-as-interface", |_, class| {
            make_interface(class);
            Ok(())
        }),
        Mutator::new("missing-helper", |u, case, _| {
            let (loader, class) = any_helper(u, case)?;
            case.loaders[loader].classes.remove(class);
            Ok(true)
        }),
        Mutator::new("other-helper", |u, case, _| {
            let (loader, class) = any_helper(u, case)?;
            edit(&mut case.loaders[loader].classes[class], |class| {
                change_helper(u, class)
            })
        }),
        Mutator::new("helpers-in-parent-loader", split_loader),
    ]
}

fn set_old_version(class: &mut Class, major: u16) -> Result<()> {
    let is_too_new = |constant: Constant<'_>| {
        constant.tag()
            > Constant::NameAndType {
                name: 0,
                descriptor: 0,
            }
            .tag()
    };
    if class.pool.iter().any(|(_, constant)| is_too_new(constant)) {
        return Err(arbitrary::Error::IncorrectFormat);
    }
    class.version = Version { major, minor: 3 };
    Ok(())
}

fn other_method_header(u: &mut Unstructured<'_>, class: &mut Class) -> Result<()> {
    let position = u.choose_index(class.methods.len())?;
    let (method, pool) = (&mut class.methods[position], &mut class.pool);
    match u.int_in_range(0..=4)? {
        0 => method.access ^= Access::STATIC,
        1 => method.name = pool.utf8(u.choose(&["<init>", "<clinit>", "renamed"])?),
        _ => {
            let descriptor = other_method_descriptor(
                u,
                pool.view().utf8(method.descriptor).unwrap_or_default(),
            )?;
            method.descriptor = pool.utf8(descriptor);
        }
    }
    Ok(())
}

/// Renames a class, in descriptors and array types alone, to something that only some parsers let through.
fn odd_name_in_descriptors(u: &mut Unstructured<'_>, class: &mut Class) -> Result<()> {
    let old = format!("L{};", world::any_class(u)?);
    let new = *u.choose(&[
        "L;", "L;", "La[b;", "L[I;", "La//b;", "La/;", "L/a;", "La)b;",
    ])?;
    let renamed = class
        .pool
        .iter()
        .filter_map(|(index, constant)| match constant {
            Constant::Utf8(text) => Some((
                index,
                str::from_utf8(text)
                    .ok()
                    .filter(|text| text.contains(&old))?
                    .replace(&old, new),
            )),
            _ => None,
        });
    for (index, text) in renamed.collect::<Vec<_>>() {
        class.pool.set(index, Constant::Utf8(text.as_bytes()));
    }
    Ok(())
}

fn make_interface(class: &mut Class) {
    class.access = Access::PUBLIC | Access::INTERFACE | Access::ABSTRACT;
    class.super_class = class.pool.class(world::OBJECT);
    class.fields.clear();
    let (pool, has_default_methods) = (class.pool.view(), class.version.major >= 52);
    class.methods.retain(|method| {
        has_default_methods && pool.utf8(method.name) != Some(b"<init>") && method.code().is_some()
    });
    class
        .methods
        .iter_mut()
        .for_each(|method| method.access = Access::PUBLIC | method.access & Access::STATIC);
}

/// The places of the loader and of a class that no step names.
fn any_helper(u: &mut Unstructured<'_>, case: &Case) -> Result<(usize, usize)> {
    let loader = u.choose_index(case.loaders.len())?;
    let classes = &case.loaders[loader].classes;
    let is_helper = |&class: &usize| {
        case.steps
            .iter()
            .all(|step| step.class != classes[class].name)
    };
    Ok((
        loader,
        world::pick(u, (0..classes.len()).filter(is_helper))?,
    ))
}

fn change_helper(u: &mut Unstructured<'_>, class: &mut Class) -> Result<()> {
    let is_interface = Access(class.access).is_interface();
    match u.int_in_range(0..=5)? {
        0 if is_interface => class.access = Access::PUBLIC | Access::ABSTRACT,
        0 => make_interface(class),
        1 => class.access ^= Access::FINAL,
        2 => class.super_class = class.pool.class(world::any_class(u)?),
        3 => {
            // It hides the protected field, or takes its place.
            let access = if is_interface {
                Access::PUBLIC | Access::STATIC | Access::FINAL
            } else {
                any_visibility(u)?
            };
            class.add_field(access, world::PROTECTED_FIELD.0, world::PROTECTED_FIELD.1);
            class.add_interface(u.choose(&[world::ROOT, "java/lang/Cloneable"])?);
        }
        _ => {
            let visibility = any_visibility(u)?;
            for member in class.fields.iter_mut().chain(&mut class.methods) {
                member.access = member.access
                    & !(Access::PUBLIC | Access::PRIVATE | Access::PROTECTED)
                    | visibility;
            }
        }
    }
    Ok(())
}

fn any_visibility(u: &mut Unstructured<'_>) -> Result<u16> {
    u.choose(&[
        Access::PROTECTED,
        Access::PROTECTED,
        Access::PUBLIC,
        Access::PRIVATE,
        0,
    ])
    .copied()
}

/// Moves the helpers to a new parent loader. The child keeps its own copy of one, so that a name means two classes.
fn split_loader(u: &mut Unstructured<'_>, case: &mut Case, _: Dialect) -> Result<bool> {
    if case.loaders.len() != 1 {
        return Ok(false);
    }
    let (_, twice) = any_helper(u, case)?;
    let child = &mut case.loaders[0];
    let twice = child.classes[twice].clone();
    let is_helper =
        |class: &mut crate::generate::Class| case.steps.iter().all(|step| step.class != class.name);
    let helpers = child.classes.extract_if(.., is_helper).collect();
    child.classes.push(twice);
    (child.parent, child.delegation) = (Some(0), Delegation::ChildFirst);
    let name = format!("{}-parent", child.name);
    case.loaders.insert(0, Loader::new(&name, helpers));
    case.loaders[1].imports.clear();
    case.steps.iter_mut().for_each(|step| step.loader = 1);
    Ok(true)
}
