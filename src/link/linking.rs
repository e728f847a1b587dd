//! Linking a class (JVMS 5.4): verification, and the constraints that preparation imposes.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::select::{overrides, select_for_table};
use super::{ClassRef, Host, constraints, load};
use crate::classfile::Access;
use crate::outcome::{Derivation, Fault};
use crate::verify::{self, Hierarchy, Rejection};

/// Links a class after its superclass and its superinterfaces. A failed link can be tried again.
pub fn link<H: Host>(host: &H, class: &ClassRef<H>) -> Result<(), H::Error> {
    if class.is_linked() {
        return Ok(());
    }
    let mut pending = smallvec::SmallVec::<[_; 8]>::from_elem(class, 1);
    while let Some(&next) = pending.last() {
        if let Some(supertype) = next.supertypes().find(|supertype| !supertype.is_linked()) {
            pending.push(supertype);
            continue;
        }
        pending.pop();
        if !next.is_trusted && !next.is_linked() {
            host.verify(next)?;
        }
        if let Some(fault) = host.constraints().and_then(|_| preparation_fault(host, next)) {
            return Err(host.fail(fault.into()));
        }
        if !next.state.is_linked.swap(true, Ordering::AcqRel) {
            host.linked(next);
        }
    }
    Ok(())
}

/// Verifies one class as the JVM does, without its supertypes.
pub fn verify_class<H: Host>(host: &H, class: &ClassRef<H>) -> Result<(), H::Error> {
    let Some(file) = class.file() else { return Ok(()) };
    verify::verify(&file, &Surroundings { host, class }, host.dialect()).map_err(|rejection| match rejection {
        Rejection::Fault(fault) => host.fail(Fault::Verify(fault)),
        Rejection::Load { error, .. } => error,
    })
}

/// The verifier's view of the classes around `class`.
pub struct Surroundings<'a, H: Host> {
    pub host: &'a H,
    pub class: &'a ClassRef<H>,
}

impl<H: Host> Hierarchy for Surroundings<'_, H> {
    type Class = ClassRef<H>;
    type Error = H::Error;

    fn current(&self) -> &ClassRef<H> {
        self.class
    }

    fn load(&self, name: &[u8]) -> Result<ClassRef<H>, H::Error> {
        // No loader knows a hidden class by the name in its file.
        if self.class.is_hidden && self.class.file().is_some_and(|file| file.name() == name) {
            return Ok(self.class.clone());
        }
        load(self.host, &self.class.loader, name)
    }

    fn name<'c>(&self, class: &'c ClassRef<H>) -> &'c [u8] {
        &class.name
    }

    fn access(&self, class: &ClassRef<H>) -> Access {
        class.access
    }

    fn superclass<'c>(&self, class: &'c ClassRef<H>) -> Option<&'c ClassRef<H>> {
        class.superclass()
    }

    fn interfaces<'c>(&self, class: &'c ClassRef<H>) -> &'c [ClassRef<H>] {
        &class.interfaces
    }

    fn same_runtime_package(&self, one: &ClassRef<H>, other: &ClassRef<H>) -> bool {
        one.shares_package_with(other)
    }

    fn declared_field(&self, class: &ClassRef<H>, name: &[u8], descriptor: &[u8]) -> Option<Access> {
        Some(class.declared_field(name, descriptor)?.member.access)
    }

    fn declared_method(&self, class: &ClassRef<H>, name: &[u8], descriptor: &[u8]) -> Option<Access> {
        Some(class.declared_method(name, descriptor)?.member.access)
    }
}

/// A method that overrides or implements one of another loader must mean the same by its descriptor (JVMS 5.4.2).
fn preparation_fault<H: Host>(host: &H, class: &ClassRef<H>) -> Option<Derivation> {
    // Supertypes of the boot loader's classes are its own.
    if class.is_interface() || Arc::ptr_eq(&class.loader, host.boot_loader()) {
        return None;
    }
    override_fault(host, class).or_else(|| implementation_fault(host, class))
}

fn override_fault<H: Host>(host: &H, class: &ClassRef<H>) -> Option<Derivation> {
    let own = (0..class.methods.len()).map(|index| class.method_at(index));
    own.filter(|method| method.member.is_virtual() && method.member.descriptor.contains(&b';')).find_map(|method| {
        let mut inherited = class
            .ancestry()
            .skip(1)
            .filter_map(|holder| Some(holder.method_at(holder.methods.position_of(&class.methods, method.index)?)));
        let overridden = inherited.find(|&other| overrides(method, other)).or_else(|| {
            // A superclass stands for the interface methods that it inherits.
            select_for_table(class.superclass()?, method.member).filter(|other| other.class.is_interface())
        })?;
        let clash = constraints::impose(host, class, overridden.class, method.member.descriptor)?;
        Some(Derivation::OverrideBreaksConstraint { class: class.info(), method: method.info(), clash })
    })
}

fn implementation_fault<H: Host>(host: &H, class: &ClassRef<H>) -> Option<Derivation> {
    let declared = class
        .all_interfaces()
        .iter()
        .flat_map(|interface| (0..interface.methods.len()).map(|index| interface.method_at(index)));
    declared.filter(|method| method.member.is_virtual() && method.member.descriptor.contains(&b';')).find_map(
        |method| {
            let selected = select_for_table(class, method.member)?;
            if !selected.member.access.is_public() || selected.member.access.is_abstract() {
                return None;
            }
            let clash = constraints::impose(host, method.class, selected.class, method.member.descriptor)?;
            Some(Derivation::ImplementationBreaksConstraint { class: class.info(), method: method.info(), clash })
        },
    )
}
