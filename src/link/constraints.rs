//! Loading constraints (JVMS 5.3.4): which loaders must give the same class for a name.

use std::sync::{Arc, Weak};

use hashbrown::HashMap;
use parking_lot::Mutex;

use super::{Class, ClassRef, Host, Loader, LoaderRef};
use crate::fault::{Clash, Derivation};
use crate::names::{Name, descriptor};

/// Loaders that must agree on one name, and the class that one of them has given for it.
struct Group<H: Host> {
    loaders: Vec<u64>,
    class: Weak<Class<H>>,
}

struct Table<H: Host> {
    groups: Vec<Group<H>>,
    vacant: Vec<usize>,
    /// By loader id and name.
    membership: HashMap<u64, HashMap<Name, usize>>,
}

pub struct Constraints<H: Host>(Mutex<Table<H>>);

impl<H: Host> Default for Constraints<H> {
    fn default() -> Self {
        Self(Mutex::new(Table {
            groups: Vec::new(),
            vacant: Vec::new(),
            membership: HashMap::new(),
        }))
    }
}

impl<H: Host> Table<H> {
    fn group_of(&self, loader: u64, name: &[u8]) -> Option<usize> {
        self.membership.get(&loader)?.get(name).copied()
    }

    /// The class that `loader` has given for `name`, or is bound to give.
    fn binding(&self, loader: &Loader<H>, name: &[u8]) -> Option<ClassRef<H>> {
        loader.loaded(name).or_else(|| {
            self.groups[self.group_of(loader.id(), name)?]
                .class
                .upgrade()
        })
    }

    fn join(&mut self, group: usize, loader: u64, name: &Name) {
        self.groups[group].loaders.push(loader);
        self.membership
            .entry(loader)
            .or_default()
            .insert(name.clone(), group);
    }

    fn group_or_new(&mut self, loader: u64, name: &Name) -> usize {
        self.group_of(loader, name).unwrap_or_else(|| {
            let group = self.vacant.pop().unwrap_or_else(|| {
                self.groups.push(Group {
                    loaders: Vec::new(),
                    class: Weak::new(),
                });
                self.groups.len() - 1
            });
            self.join(group, loader, name);
            group
        })
    }

    fn vacate(&mut self, group: usize) -> Vec<u64> {
        self.vacant.push(group);
        self.groups[group].class = Weak::new();
        std::mem::take(&mut self.groups[group].loaders)
    }

    /// Binds two loaders to agree on `name`, unless they already disagree.
    fn impose(&mut self, one: &Loader<H>, other: &Loader<H>, name: &[u8]) -> bool {
        let class = match (self.binding(one, name), self.binding(other, name)) {
            // Neither can change its answer now, so there is nothing to remember.
            (Some(first), Some(second)) => return first == second,
            (first, second) => first.or(second),
        };
        let name = Name::from(name);
        let (mut kept, mut merged) = (
            self.group_or_new(one.id(), &name),
            self.group_or_new(other.id(), &name),
        );
        if kept != merged {
            if self.groups[kept].loaders.len() < self.groups[merged].loaders.len() {
                (kept, merged) = (merged, kept);
            }
            self.vacate(merged)
                .into_iter()
                .for_each(|loader| self.join(kept, loader, &name));
        }
        self.groups[kept].class = class.as_ref().map(Arc::downgrade).unwrap_or_default();
        true
    }
}

impl<H: Host> Constraints<H> {
    pub(super) fn forget(&self, loader: u64) {
        let mut table = self.0.lock();
        for group in table
            .membership
            .remove(&loader)
            .unwrap_or_default()
            .into_values()
        {
            table.groups[group].loaders.retain(|&other| other != loader);
            if table.groups[group].loaders.is_empty() {
                table.vacate(group);
            }
        }
    }
}

/// The types in a descriptor on whose class loaders can disagree, each with that class's name.
pub(super) fn constrainable(descriptor: &[u8]) -> impl Iterator<Item = (&[u8], &[u8])> {
    // Only the JDK's own loaders can define a class in `java.*`, so all loaders agree on those.
    super::resolve::types(descriptor).filter_map(|field_type| {
        Some((
            field_type,
            descriptor::element_class(field_type).filter(|name| !name.starts_with(b"java/"))?,
        ))
    })
}

/// Binds the loaders of two classes to agree on each class in a field or method descriptor that they share.
pub(super) fn impose<H: Host>(
    host: &H,
    one: &Class<H>,
    other: &Class<H>,
    shared: &[u8],
) -> Option<Clash> {
    first_clash(host, one, other, shared, |table, name| {
        table.impose(&one.loader, &other.loader, name)
    })
}

/// What [`impose`] would give, without binding anyone.
pub(super) fn foresee<H: Host>(
    host: &H,
    one: &Class<H>,
    other: &Class<H>,
    shared: &[u8],
) -> Option<Clash> {
    first_clash(host, one, other, shared, |table, name| {
        let bindings = table
            .binding(&one.loader, name)
            .zip(table.binding(&other.loader, name));
        bindings.is_none_or(|(first, second)| first == second)
    })
}

fn first_clash<H: Host>(
    host: &H,
    one: &Class<H>,
    other: &Class<H>,
    shared: &[u8],
    agree: impl Fn(&mut Table<H>, &[u8]) -> bool,
) -> Option<Clash> {
    if Arc::ptr_eq(&one.loader, &other.loader) {
        return None;
    }
    let mut table = host.constraints()?.0.lock();
    let (field_type, _) = constrainable(shared).find(|(_, name)| !agree(&mut table, name))?;
    Some(Clash {
        name: descriptor::class_name(field_type)?.into(),
        one: one.info(),
        other: other.info(),
    })
}

/// Records `loader` as an initiating loader of `class`, unless a constraint forbids it. Gives the class that is
/// recorded under that name, which may be an earlier one.
pub(super) fn record<H: Host>(
    host: &H,
    loader: &LoaderRef<H>,
    class: &ClassRef<H>,
) -> Result<ClassRef<H>, H::Error> {
    let Some(constraints) = host.constraints() else {
        return Ok(loader.record(class));
    };
    let mut table = constraints.0.lock();
    if let Some(group) = table.group_of(loader.id(), &class.name)
        && loader.loaded(&class.name).is_none()
    {
        if let Some(existing) = table.groups[group]
            .class
            .upgrade()
            .filter(|existing| existing != class)
        {
            drop(table);
            let (loader, class, existing) = (loader.label().clone(), class.info(), existing.info());
            return Err(host.fail(
                Derivation::LoadBreaksConstraint {
                    loader,
                    class,
                    existing,
                }
                .into(),
            ));
        }
        table.groups[group].class = Arc::downgrade(class);
    }
    Ok(loader.record(class))
}
