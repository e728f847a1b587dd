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
use crate::classfile::Access;
use crate::outcome::{Clash, Derivation};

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
    let (mut overrides, mut implementations) = (Vec::new(), Vec::new());
    for method in shared_methods(class) {
        let table = Table::of(class, method);
        let binds = |occupant: &Occupant<'_, H>| !occupant.is_stub || host.dialect().constrains_throwing_stubs();
        if let Some(own) = table.own.filter(binds) {
            overrides.extend(table.overridden.iter().map(|&other| Pairing { method, one: own.holder, other }));
        }
        let is_callable = |selected: &Occupant<'_, H>| selected.access.is_public() && !selected.access.is_abstract();
        if let Some(selected) = table.selected.filter(is_callable).filter(binds) {
            let interfaces = class.all_interfaces().iter().filter(|interface| has_slot(interface, method));
            implementations.extend(interfaces.map(|one| Pairing { method, one, other: selected.holder }));
        }
    }
    let overriding = first_broken(host, &overrides, |Pairing { method, one, .. }, clash, others| {
        Derivation::OverrideBreaksConstraint { class: class.info(), method: one.member_info(*method), clash, others }
    });
    overriding.or_else(|| {
        first_broken(host, &implementations, |Pairing { method, one, .. }, clash, others| {
            let method = one.member_info(*method);
            Derivation::ImplementationBreaksConstraint { class: class.info(), method, clash, others }
        })
    })
}

fn first_broken<'a, H: Host>(
    host: &H,
    pairings: &[Pairing<'a, H>],
    describe: impl Fn(&Pairing<'a, H>, Clash, Vec<Derivation>) -> Derivation,
) -> Option<Derivation> {
    let mut pairings = pairings.iter();
    let (first, clash) = pairings.find_map(|pairing| {
        Some((pairing, constraints::impose(host, pairing.one, pairing.other, pairing.method.descriptor)?))
    })?;
    let others = pairings.filter_map(|pairing| {
        let clash = constraints::foresee(host, pairing.one, pairing.other, pairing.method.descriptor)?;
        Some(describe(pairing, clash, Vec::new()))
    });
    Some(describe(first, clash, others.collect()))
}

/// The methods, one for each name and descriptor, that `class` inherits through a type of another loader and whose
/// descriptors name a class on which loaders can disagree.
fn shared_methods<H: Host>(class: &ClassRef<H>) -> Vec<Member<'_>> {
    let (mut methods, mut seen_methods, mut seen_types) = (Vec::new(), HashSet::new(), HashSet::new());
    let mut pending: Vec<_> = class.supertypes().rev().map(|supertype| (supertype, false)).collect();
    while let Some((supertype, is_above_foreign)) = pending.pop() {
        let is_shared = is_above_foreign || !Arc::ptr_eq(&supertype.loader, &class.loader);
        if !seen_types.insert((Arc::as_ptr(supertype), is_shared)) {
            continue;
        }
        pending.extend(supertype.supertypes().rev().map(|above| (above, is_shared)));
        if is_shared {
            methods.extend(supertype.methods.iter().filter(|method| {
                method.is_virtual()
                    && constraints::constrainable(method.descriptor).next().is_some()
                    && seen_methods.insert((method.name, method.descriptor))
            }));
        }
    }
    methods
}

fn declared<'a, H: Host>(class: &'a ClassRef<H>, method: Member<'_>) -> Option<Occupant<'a, H>> {
    let found = class.declared_method(method.name, method.descriptor).filter(|found| found.member.is_virtual())?;
    Some(Occupant { holder: class, access: found.member.access, is_stub: false })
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
    Some(Occupant { holder, access: Access(Access::PUBLIC), is_stub })
}

/// Whether calls through `interface` have a slot of its own for the method.
fn has_slot<H: Host>(interface: &ClassRef<H>, method: Member<'_>) -> bool {
    declared(interface, method).is_some() || supplied(interface, method).is_some_and(|occupant| occupant.is_stub)
}

/// The slots of a class's table for one name and descriptor.
struct Table<'a, H: Host> {
    /// The occupants that each slot has had, from the topmost class down. A package-private method that a subclass
    /// cannot override keeps a slot of its own.
    slots: Vec<Vec<Occupant<'a, H>>>,
    /// What the class itself declares or is supplied with.
    own: Option<Occupant<'a, H>>,
    /// The holders of the occupants that `own` displaced.
    overridden: Vec<&'a ClassRef<H>>,
    /// What a call through an interface finds.
    selected: Option<Occupant<'a, H>>,
}

impl<'a, H: Host> Table<'a, H> {
    fn of(class: &'a ClassRef<H>, method: Member<'_>) -> Self {
        let mut table = Self { slots: Vec::new(), own: None, overridden: Vec::new(), selected: None };
        let (mut nearest_declared, mut was_supplied) = (None, false);
        for class in class.ancestry().collect::<Vec<_>>().into_iter().rev() {
            let own = declared(class, method);
            nearest_declared = own.or(nearest_declared);
            let introduced = nearest_declared.is_none().then(|| introduction(class, method)).flatten();
            let is_vacant = nearest_declared.is_none() && (was_supplied || introduced.is_some());
            table.own = if is_vacant { supplied(class, method) } else { own };
            was_supplied |= is_vacant && table.own.is_some();
            table.overridden.clear();
            match table.own {
                Some(own) => table.occupy(class, own),
                None if table.slots.is_empty() => table.slots.extend(introduced.map(|occupant| vec![occupant])),
                None => {}
            }
        }
        table.selected = nearest_declared.or(table.own);
        table
    }

    fn occupy(&mut self, class: &ClassRef<H>, new: Occupant<'a, H>) {
        let is_visible = |old: &&Occupant<'a, H>| {
            !old.access.is_package_private() || new.holder.is_interface() || class.shares_package_with(old.holder)
        };
        // From version 51, a method also overrides what any method that it could override has been overridden by.
        let reach = if class.version.major >= 51 { usize::MAX } else { 1 };
        let mut needs_slot = true;
        for slot in &mut self.slots {
            if let Some(&old) = slot.iter().rev().take(reach).find(is_visible) {
                self.overridden.push(old.holder);
                slot.push(new);
                needs_slot &= old.access.is_package_private();
            }
        }
        if needs_slot || new.access.is_package_private() {
            self.slots.push(vec![new]);
        }
    }
}

/// The first declaration of the method in an interface that `class` itself implements, or above that.
fn introduction<'a, H: Host>(class: &'a ClassRef<H>, method: Member<'_>) -> Option<Occupant<'a, H>> {
    let mut interfaces =
        class.interfaces.iter().flat_map(|direct| std::iter::once(direct).chain(direct.all_interfaces()));
    interfaces.find_map(|interface| {
        declared(interface, method).or_else(|| supplied(interface, method).filter(|occupant| occupant.is_stub))
    })
}
