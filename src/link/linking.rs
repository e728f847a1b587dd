//! Linking a class (JVMS 5.4): verification, and the constraints that preparation imposes.

use std::sync::atomic::Ordering;

use super::{ClassRef, Host, LoaderKind, load, prepare};
use crate::classfile::ClassFile;
use crate::fault::Fault;
use crate::names::Access;
use crate::verify::{self, Hierarchy, Rejection};

/// Links a class after its superclass and its superinterfaces. A failed link can be tried again.
pub fn link<H: Host>(host: &H, class: &ClassRef<H>) -> Result<(), H::Error> {
    if class.is_linked() {
        return Ok(());
    }
    let mut pending = smallvec::SmallVec::<_, 8>::from([class]);
    while let Some(&next) = pending.last() {
        if let Some(supertype) = next.supertypes().find(|supertype| !supertype.is_linked()) {
            pending.push(supertype);
            continue;
        }
        pending.pop();
        if next.is_linked() {
            continue;
        } else if !next.is_trusted {
            host.verify(next)?;
        } else if next.loader.kind() == LoaderKind::Custom {
            let file = host.class_file(next)?;
            verify::check_subroutines(&file, &Surroundings { host, class: next }, host.dialect())
                .map_err(|fault| host.fail(Fault::Verify(fault)))?;
        }
        if let Some(fault) = host.constraints().and_then(|_| prepare::fault(host, next)) {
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
    let file = host.class_file(class)?;
    verify::verify(&file, &Surroundings { host, class }, host.dialect()).map_err(|rejection| {
        match rejection {
            Rejection::Fault(fault) => host.fail(Fault::Verify(fault)),
            Rejection::Load { error, .. } => error,
        }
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

    fn with_added_constants(&self, file: &ClassFile) -> Option<ClassFile> {
        super::stub_constants::extend(self.host, self.class, file)
    }

    fn declared_field(
        &self,
        class: &ClassRef<H>,
        name: &[u8],
        descriptor: &[u8],
    ) -> Option<Access> {
        Some(class.declared_field(name, descriptor)?.member.access)
    }

    fn declared_method(
        &self,
        class: &ClassRef<H>,
        name: &[u8],
        descriptor: &[u8],
    ) -> Option<Access> {
        Some(class.declared_method(name, descriptor)?.member.access)
    }
}
