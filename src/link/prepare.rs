//! The constraints that preparation imposes (JVMS 5.4.2): a method that overrides or implements one of another loader
//! must mean the same by its descriptor.
//!
//! Which two loaders are bound follows HotSpot's tables of methods. Where a type has default methods anywhere above
//! it, each interface method that it inherits with no single implementation gets a stub in that type, which throws.
//! The stub then stands for the interface's method, with the loader of the type that holds it.

use std::sync::Arc;

use hashbrown::HashSet;

use super::select::Inherited;
use super::{ClassRef, Host, Member, constraints};
use crate::fault::{Clash, Derivation};
use crate::names::Access;

/// What fills a slot of a type's table for one name and descriptor.
struct Occupant<'a, H: Host> {
    holder: &'a ClassRef<H>,
    access: Access,
    is_stub: bool,
}

impl<H: Host> Clone for Occupant<'_, H> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<H: Host> Copy for Occupant<'_, H> {}

/// Two types whose loaders must agree on the classes in a method's descriptor.
struct Pairing<'a, H: Host> {
    /// HotSpot takes pairings by rank, and those of one rank in no fixed order.
    rank: usize,
    method: Member<'a>,
    one: &'a ClassRef<H>,
    other: &'a ClassRef<H>,
}

/// Imposes the constraints of linking `class`, up to the first that is broken.
pub(super) fn fault<H: Host>(host: &H, class: &ClassRef<H>) -> Option<Derivation> {
    // Supertypes of the boot loader's classes are its own.
    if class.is_interface() || Arc::ptr_eq(&class.loader, host.boot_loader()) {
        return None;
    }
    let tables: Vec<_> = shared_methods(class)
        .into_iter()
        .map(|method| Table::of(class, method))
        .collect();
    if tables.iter().all(|table| table.selected.is_none()) {
        return None;
    }
    let (overrides, implementations) = (
        overrides(host, &tables),
        implementations(host, class, &tables),
    );
    let overriding = first_broken(
        host,
        &overrides,
        |Pairing { method, one, .. }, clash, others| Derivation::OverrideBreaksConstraint {
            class: class.info(),
            method: one.member_info(*method),
            clash,
            others,
        },
    );
    overriding.or_else(|| {
        first_broken(
            host,
            &implementations,
            |Pairing { method, one, .. }, clash, others| {
                let method = one.member_info(*method);
                Derivation::ImplementationBreaksConstraint {
                    class: class.info(),
                    method,
                    clash,
                    others,
                }
            },
        )
    })
}

/// The methods for which `class` itself gets a stub.
pub(super) fn stubs<H: Host>(class: &ClassRef<H>) -> Vec<Member<'_>> {
    let mut seen = HashSet::new();
    let inherited = class
        .all_interfaces()
        .iter()
        .flat_map(|interface| interface.methods().iter());
    let distinct = inherited
        .filter(|method| method.is_virtual() && seen.insert((method.name, method.descriptor)));
    distinct
        .filter(|&method| Table::of(class, method).own.is_some_and(|own| own.is_stub))
        .collect()
}

fn is_bound<H: Host>(host: &H, occupant: &Occupant<'_, H>) -> bool {
    !occupant.is_stub || host.dialect().constrains_throwing_stubs()
}

/// Each method of the class with each that it displaces, the oldest slots first.
fn overrides<'a, H: Host>(host: &H, tables: &[Table<'a, H>]) -> Vec<Pairing<'a, H>> {
    let mut pairings = Vec::new();
    for &Table {
        method,
        own,
        ref overridden,
        ..
    } in tables
    {
        if let Some(own) = own.filter(|own| is_bound(host, own)) {
            pairings.extend(overridden.iter().map(|&(rank, other)| Pairing {
                rank,
                method,
                one: own.holder,
                other,
            }));
        }
    }
    if host.dialect().binds_overrides_method_by_method() {
        pairings.iter_mut().for_each(|pairing| pairing.rank = 0);
    }
    pairings.sort_by_key(|pairing| pairing.rank);
    pairings
}

/// Each method of each superinterface with the method that a call of it would run.
fn implementations<'a, H: Host>(
    host: &H,
    class: &'a ClassRef<H>,
    tables: &[Table<'a, H>],
) -> Vec<Pairing<'a, H>> {
    let sees_private = host.dialect().interface_tables_see_private_methods();
    let is_callable =
        |selected: &Occupant<'_, H>| selected.access.is_public() && !selected.access.is_abstract();
    let callable = tables
        .iter()
        .filter(|table| !(sees_private && table.is_behind_private))
        .filter_map(|table| {
            Some((
                table.method,
                table
                    .selected
                    .filter(|selected| is_callable(selected) && is_bound(host, selected))?
                    .holder,
            ))
        });
    let callable: Vec<_> = callable.collect();
    let mut pairings = Vec::new();
    for (rank, one) in interfaces_in_table_order(class).into_iter().enumerate() {
        let slots = callable.iter().filter(|&&(method, _)| {
            has_slot(one, method) || (sees_private && declares_private(one, method))
        });
        pairings.extend(slots.map(|&(method, other)| Pairing {
            rank,
            method,
            one,
            other,
        }));
    }
    pairings
}

/// Those of the superclass, then those of each direct superinterface, then the direct ones.
fn interfaces_in_table_order<H: Host>(class: &ClassRef<H>) -> Vec<&ClassRef<H>> {
    let (mut order, mut seen, mut pending) = (Vec::new(), HashSet::new(), vec![(class, false)]);
    while let Some((next, is_due)) = pending.pop() {
        if !seen.insert((Arc::as_ptr(next), is_due)) {
            continue;
        }
        if is_due {
            order.push(next);
        } else {
            pending.extend(next.interfaces.iter().rev().map(|direct| (direct, true)));
            pending.extend(next.supertypes().rev().map(|supertype| (supertype, false)));
        }
    }
    order
}

/// What `find` gives for the first superinterface of `class`, in the order of its table, for which it gives anything.
pub(super) fn first_in_table<'a, H: Host, T>(
    class: &'a ClassRef<H>,
    find: impl Fn(&'a ClassRef<H>) -> Option<T>,
) -> Option<T> {
    // The order is dear to work out, and seldom matters.
    let mut found = class.all_interfaces().iter().filter_map(&find);
    match (found.next(), found.next()) {
        (only, None) => only,
        _ => interfaces_in_table_order(class).into_iter().find_map(&find),
    }
}

/// As [`first_in_table`], for each direct superinterface of `class` and then that one's table.
pub(super) fn first_implemented<'a, H: Host, T>(
    class: &'a ClassRef<H>,
    find: impl Fn(&'a ClassRef<H>) -> Option<T>,
) -> Option<T> {
    class
        .interfaces
        .iter()
        .find_map(|direct| find(direct).or_else(|| first_in_table(direct, &find)))
}

fn first_broken<'a, H: Host>(
    host: &H,
    pairings: &[Pairing<'a, H>],
    describe: impl Fn(&Pairing<'a, H>, Clash, Vec<Derivation>) -> Derivation,
) -> Option<Derivation> {
    let mut pairings = pairings.iter();
    let (first, clash) = pairings.find_map(|pairing| {
        Some((
            pairing,
            constraints::impose(host, pairing.one, pairing.other, pairing.method.descriptor)?,
        ))
    })?;
    let others = pairings
        .take_while(|pairing| pairing.rank == first.rank)
        .filter_map(|pairing| {
            let clash =
                constraints::foresee(host, pairing.one, pairing.other, pairing.method.descriptor)?;
            Some(describe(pairing, clash, Vec::new()))
        });
    Some(describe(first, clash, others.collect()))
}

/// The methods, one for each name and descriptor, that `class` inherits through a type of another loader and whose
/// descriptors name a class on which loaders can disagree.
fn shared_methods<H: Host>(class: &ClassRef<H>) -> Vec<Member<'_>> {
    let (mut methods, mut seen_methods, mut seen_types) =
        (Vec::new(), HashSet::new(), HashSet::new());
    let mut pending: Vec<_> = class
        .supertypes()
        .rev()
        .map(|supertype| (supertype, false))
        .collect();
    while let Some((supertype, is_above_foreign)) = pending.pop() {
        let is_shared = is_above_foreign || !Arc::ptr_eq(&supertype.loader, &class.loader);
        if !seen_types.insert((Arc::as_ptr(supertype), is_shared)) {
            continue;
        }
        pending.extend(supertype.supertypes().rev().map(|above| (above, is_shared)));
        if is_shared {
            methods.extend(supertype.methods().iter().filter(|method| {
                (method.is_virtual() || (supertype.is_interface() && !method.access.is_static()))
                    && constraints::constrainable(method.descriptor)
                        .next()
                        .is_some()
                    && seen_methods.insert((method.name, method.descriptor))
            }));
        }
    }
    methods
}

fn declared<'a, H: Host>(class: &'a ClassRef<H>, method: Member<'_>) -> Option<Occupant<'a, H>> {
    let found = class
        .declared_method(method.name, method.descriptor)
        .filter(|found| found.member.is_virtual())?;
    Some(Occupant {
        holder: class,
        access: found.member.access,
        is_stub: false,
    })
}

fn declares_private<H: Host>(class: &ClassRef<H>, method: Member<'_>) -> bool {
    let found = class.declared_method(method.name, method.descriptor);
    found.is_some_and(|found| found.member.access.is_private() && !found.member.access.is_static())
}

/// The default method or the stub that a type gets for a method that it only inherits from interfaces.
fn supplied<'a, H: Host>(class: &'a ClassRef<H>, method: Member<'_>) -> Option<Occupant<'a, H>> {
    if !class.has_default_methods {
        return None;
    }
    let (holder, is_stub) = match Inherited::by(class, method.name, method.descriptor) {
        Inherited::Nothing => return None,
        Inherited::Default(default) => (default.class, false),
        Inherited::Abstract(_) | Inherited::Conflict(_) => (class, true),
    };
    Some(Occupant {
        holder,
        access: Access(Access::PUBLIC),
        is_stub,
    })
}

/// Whether calls through `interface` have a slot of its own for the method.
fn has_slot<H: Host>(interface: &ClassRef<H>, method: Member<'_>) -> bool {
    declared(interface, method).is_some()
        || supplied(interface, method).is_some_and(|occupant| occupant.is_stub)
}

/// The slots of a class's table for one name and descriptor.
struct Table<'a, H: Host> {
    method: Member<'a>,
    /// Each with the depth of the class that made it, and the occupants that it has had since. A package-private
    /// method that a subclass cannot override keeps a slot of its own.
    slots: Vec<(usize, Vec<Occupant<'a, H>>)>,
    /// What the class itself declares or is supplied with.
    own: Option<Occupant<'a, H>>,
    /// The depth of each slot that `own` took over, and the holder of the method that it displaced.
    overridden: Vec<(usize, &'a ClassRef<H>)>,
    /// What a call through an interface finds.
    selected: Option<Occupant<'a, H>>,
    /// Whether a search that did not skip private methods would find one of those first.
    is_behind_private: bool,
}

impl<'a, H: Host> Table<'a, H> {
    fn of(class: &'a ClassRef<H>, method: Member<'a>) -> Self {
        let mut table = Self {
            method,
            slots: Vec::new(),
            own: None,
            overridden: Vec::new(),
            selected: None,
            is_behind_private: false,
        };
        let (mut nearest_declared, mut was_supplied) = (None, false);
        for (depth, class) in class
            .ancestry()
            .collect::<Vec<_>>()
            .into_iter()
            .rev()
            .enumerate()
        {
            let own = declared(class, method);
            nearest_declared = own.or(nearest_declared);
            let introduced = nearest_declared
                .is_none()
                .then(|| introduction(class, method))
                .flatten();
            let is_vacant = nearest_declared.is_none() && (was_supplied || introduced.is_some());
            table.own = if is_vacant {
                supplied(class, method)
            } else {
                own
            };
            was_supplied |= is_vacant && table.own.is_some();
            table.is_behind_private |= declares_private(class, method);
            table.is_behind_private &= table.own.is_none_or(|own| own.holder != class);
            table.overridden.clear();
            match table.own {
                Some(own) => table.occupy(depth, class, own),
                None if table.slots.is_empty() => table
                    .slots
                    .extend(introduced.map(|first| (depth, vec![first]))),
                None => {}
            }
        }
        table.selected = nearest_declared.or(table.own);
        table
    }

    fn occupy(&mut self, depth: usize, class: &ClassRef<H>, new: Occupant<'a, H>) {
        let is_visible = |old: &Occupant<'a, H>| {
            !old.access.is_package_private()
                || new.holder.is_interface()
                || class.shares_package_with(old.holder)
        };
        // From version 51, a method that cannot override the occupant may still override one that it displaced.
        let reach = if class.version.major >= 51 {
            usize::MAX
        } else {
            1
        };
        let mut needs_slot = true;
        for (made_at, slot) in &mut self.slots {
            if let Some(age) = slot.iter().rev().take(reach).position(is_visible) {
                // HotSpot then binds the class that did the displacing.
                let position = slot.len() - 1 - age;
                self.overridden.push((
                    *made_at,
                    slot.get(position + 1).unwrap_or(&slot[position]).holder,
                ));
                needs_slot &= slot[position].access.is_package_private();
                slot.push(new);
            }
        }
        if needs_slot || new.access.is_package_private() {
            self.slots.push((depth, vec![new]));
        }
    }
}

/// The first declaration of the method in an interface that `class` itself implements, or above that.
fn introduction<'a, H: Host>(
    class: &'a ClassRef<H>,
    method: Member<'_>,
) -> Option<Occupant<'a, H>> {
    first_implemented(class, |interface| {
        declared(interface, method)
            .or_else(|| supplied(interface, method).filter(|occupant| occupant.is_stub))
    })
}
