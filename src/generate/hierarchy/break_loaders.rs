//! Changing which loader has which class, how loaders delegate, and the steps.

use arbitrary::{Error, Result, Unstructured};

use super::break_types::choose_edge;
use super::emit::{empty_class, shuffle};
use crate::generate::{Action, Case, Class, Delegation, Import, Loader, Mutator, Step};
use crate::names::{Name, descriptor};

type Change = fn(&mut Unstructured<'_>, &mut Case) -> Result<()>;

const CHANGES: &[(&str, Change)] = &[
    ("missing-class", |u, case| take_class(u, case).map(drop)),
    ("move-class", |u, case| {
        take_class(u, case).and_then(|class| place(u, case, class))
    }),
    ("copy-class", |u, case| {
        choose_class(u, case).and_then(|(_, class)| place(u, case, class))
    }),
    ("split-hierarchy", split_hierarchy),
    ("other-delegation", |u, case| {
        let loader = u.choose_index(case.loaders.len())?;
        let delegation = &mut case.loaders[loader].delegation;
        *delegation = if *delegation == Delegation::ChildFirst {
            Delegation::ParentFirst
        } else {
            Delegation::ChildFirst
        };
        Ok(())
    }),
    ("other-parent", |u, case| {
        let loader = u.choose_index(case.loaders.len())?;
        case.loaders[loader].parent = u.int_in_range(0..=loader)?.checked_sub(1);
        Ok(())
    }),
    ("stray-import", |u, case| {
        let ((from, class), loader) = (choose_class(u, case)?, u.choose_index(case.loaders.len())?);
        case.loaders[loader].imports.push(Import {
            package: descriptor::package(&class.name).into(),
            from,
        });
        Ok(())
    }),
    ("define-again", |u, case| {
        let (loader, class) = choose_class(u, case)?;
        insert_step(
            u,
            case,
            Step {
                action: Action::Define,
                loader,
                class: class.name,
            },
        )
    }),
    ("load-everywhere", load_everywhere),
    ("load-shared", load_shared),
    ("retry", |u, case| {
        let mut again = case.steps.clone();
        shuffle(u, &mut again).map(|()| case.steps.extend(again))
    }),
    ("array-class", array_class),
    ("jdk-name", jdk_name),
];

pub fn mutators() -> impl Iterator<Item = Mutator> {
    CHANGES
        .iter()
        .map(|&(name, change)| Mutator::new(name, move |u, case, _| change(u, case).map(|()| true)))
}

/// A class with its loader.
fn choose_class(u: &mut Unstructured<'_>, case: &Case) -> Result<(usize, Class)> {
    let classes = case
        .loaders
        .iter()
        .enumerate()
        .flat_map(|(index, loader)| loader.classes.iter().map(move |class| (index, class)));
    u.choose(&classes.collect::<Vec<_>>())
        .map(|&(loader, class)| (loader, class.clone()))
}

fn take_class(u: &mut Unstructured<'_>, case: &mut Case) -> Result<Class> {
    let (loader, class) = choose_class(u, case)?;
    case.loaders[loader]
        .classes
        .retain(|other| other.name != class.name);
    case.steps.retain(|step| {
        (step.action, step.loader, &step.class) != (Action::Define, loader, &class.name)
    });
    Ok(class)
}

/// Gives the class to any loader, and links it there.
fn place(u: &mut Unstructured<'_>, case: &mut Case, class: Class) -> Result<()> {
    let loader = u.choose_index(case.loaders.len())?;
    let step = Step {
        action: Action::Link,
        loader,
        class: class.name.clone(),
    };
    if case.loaders[loader]
        .classes
        .iter()
        .all(|other| other.name != class.name)
    {
        case.loaders[loader].classes.push(class);
    }
    insert_step(u, case, step)
}

fn insert_step(u: &mut Unstructured<'_>, case: &mut Case, step: Step) -> Result<()> {
    u.int_in_range(0..=case.steps.len())
        .map(|position| case.steps.insert(position, step))
}

/// Defines a subtype again in a new child-first loader, apart from its supertype and its package.
fn split_hierarchy(u: &mut Unstructured<'_>, case: &mut Case) -> Result<()> {
    let (subtype, _) = choose_edge(u, case)?;
    let holds = |loader: &Loader| {
        loader
            .classes
            .iter()
            .find(|class| class.name == subtype)
            .cloned()
    };
    let found = case
        .loaders
        .iter()
        .enumerate()
        .find_map(|(index, loader)| Some((index, holds(loader)?)));
    let (parent, class) = found.ok_or(Error::EmptyChoose)?;
    let loader = case.loaders.len();
    let child = Loader::new(&format!("child{loader}"), vec![class]);
    case.loaders.push(Loader {
        parent: Some(parent),
        delegation: Delegation::ChildFirst,
        ..child
    });
    insert_step(
        u,
        case,
        Step {
            action: Action::Link,
            loader,
            class: subtype,
        },
    )
}

fn load_in_each_loader(u: &mut Unstructured<'_>, case: &mut Case, class: &Name) -> Result<()> {
    for loader in 0..case.loaders.len() {
        let step = Step {
            action: Action::Load,
            loader,
            class: class.clone(),
        };
        match u.int_in_range(0..=3)? {
            0 => insert_step(u, case, step)?,
            1 => case.steps.push(step),
            _ => case.steps.insert(0, step),
        }
    }
    Ok(())
}

fn load_everywhere(u: &mut Unstructured<'_>, case: &mut Case) -> Result<()> {
    let (_, class) = choose_class(u, case)?;
    load_in_each_loader(u, case, &class.name)
}

/// Makes the loaders show which class they mean by a name that several of them define.
fn load_shared(u: &mut Unstructured<'_>, case: &mut Case) -> Result<()> {
    let is_shared = |class: &&Class| {
        case.classes()
            .filter(|other| other.name == class.name)
            .count()
            > 1
    };
    let name = case
        .classes()
        .find(is_shared)
        .ok_or(Error::EmptyChoose)?
        .name
        .clone();
    load_in_each_loader(u, case, &name)
}

fn array_class(u: &mut Unstructured<'_>, case: &mut Case) -> Result<()> {
    let (loader, class) = choose_class(u, case)?;
    let element = [b"L", &*class.name, b";"].concat();
    let element: &[u8] = u.choose(&[
        &*element,
        &element,
        b"I",
        b"V",
        b"LMissing;",
        b"Ljava/lang/String;",
    ])?;
    let class = [&[b'['; 256][..*u.choose(&[1, 2, 255, 256])?], element]
        .concat()
        .into();
    insert_step(
        u,
        case,
        Step {
            action: Action::Load,
            loader,
            class,
        },
    )
}

/// Gives a loader a class in a package of the JDK.
fn jdk_name(u: &mut Unstructured<'_>, case: &mut Case) -> Result<()> {
    let names = [
        "java/lang/Extra",
        "java/extra/Extra",
        "java/Extra",
        "java/lang/Number",
        "javax/sql/Extra",
        "javax/sql/RowSetEvent",
    ];
    let name = *u.choose(&names)?;
    place(u, case, Class::new(name, empty_class(name.as_bytes())?))
}
