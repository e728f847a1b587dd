//! What `Class.getMethod` and its kin find, and what they load on the way.
//!
//! HotSpot gives reflection all of a class's methods at once, or all the public ones. It links the class, and loads
//! each type that those methods take, return or declare to throw. So a method that nobody calls can stop a program.

use std::sync::Arc;

use hashbrown::HashSet;

use crate::classfile::{ClassFile, counted_rows};
use crate::link::{self, ClassRef, Declared, Host, Member};
use crate::names::descriptor;

pub struct Reflection<'h, H: Host> {
    pub host: &'h H,
    /// A class's file, which the linker may have let go of. Array classes have none.
    pub file_of: &'h dyn Fn(&ClassRef<H>) -> Option<Arc<ClassFile>>,
}

/// Why the members of a class cannot be listed.
pub enum ReflectionError<'a, H: Host> {
    NotLinked(H::Error),
    /// A type in this method's signature cannot be loaded.
    Signature(Declared<'a, H>, H::Error),
}

/// Which members are listed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Visibility {
    Public,
    Any,
}

type Listed<'a, H> = Result<Vec<Declared<'a, H>>, ReflectionError<'a, H>>;

impl<H: Host> Reflection<'_, H> {
    /// `getMethod`. `parameters` is a descriptor without its return type.
    pub(super) fn method<'a>(
        &self,
        class: &'a ClassRef<H>,
        name: &[u8],
        parameters: &[u8],
        visibility: Visibility,
    ) -> Result<Option<Declared<'a, H>>, ReflectionError<'a, H>> {
        let mut best: Option<Declared<'a, H>> = None;
        let (mut pending, mut seen) = (vec![class], HashSet::new());
        while let Some(holder) = pending.pop() {
            if !seen.insert(Arc::as_ptr(holder)) {
                continue;
            }
            // An interface's static methods are not inherited.
            let offers_statics = holder == class || !holder.is_interface();
            let is_sought = |method: &Declared<'_, H>| {
                method.member.name == name
                    && method.member.descriptor.starts_with(parameters)
                    && (offers_statics || !method.member.access.is_static())
            };
            let declared = self.declared_methods(holder, visibility)?;
            let Some(found) = declared.into_iter().find(is_sought) else {
                pending.extend(holder.interfaces().iter().rev().chain(holder.superclass()));
                continue;
            };
            if best.is_none_or(|best| best.class.is_interface() && holder.is_subtype_of(best.class))
            {
                best = Some(found);
            }
            if self.host.dialect().reflection_stops_at_first_method() {
                break;
            }
        }
        Ok(best)
    }

    /// `getDeclaredMethods`, or its public part.
    pub(super) fn declared_methods<'a>(
        &self,
        class: &'a ClassRef<H>,
        visibility: Visibility,
    ) -> Listed<'a, H> {
        self.list(class, |method| {
            !method.name.starts_with(b"<")
                && (visibility == Visibility::Any || method.access.is_public())
        })
    }

    /// `getDeclaredConstructors`.
    pub(super) fn constructors<'a>(&self, class: &'a ClassRef<H>) -> Listed<'a, H> {
        self.list(class, |method| method.name == b"<init>")
    }

    /// The chosen methods and constructors.
    pub fn list<'a>(
        &self,
        class: &'a ClassRef<H>,
        is_listed: impl Fn(Member<'_>) -> bool,
    ) -> Listed<'a, H> {
        link::link(self.host, class).map_err(ReflectionError::NotLinked)?;
        let file = (self.file_of)(class);
        let mut listed = Vec::new();
        for method in (0..class.methods().len()).map(|index| class.method_at(index)) {
            if is_listed(method.member) {
                self.load_signature(method, file.as_deref())
                    .map_err(|error| ReflectionError::Signature(method, error))?;
                listed.push(method);
            }
        }
        Ok(listed)
    }

    fn load_signature(
        &self,
        method: Declared<'_, H>,
        file: Option<&ClassFile>,
    ) -> Result<(), H::Error> {
        let signature = method.member.descriptor;
        let types = descriptor::parameters(signature).chain([descriptor::return_type(signature)]);
        for name in types.filter_map(descriptor::class_name) {
            link::load(self.host, method.class.loader(), name)?;
        }
        let Some(file) = file else {
            return Ok(());
        };
        // These are constants of the pool, so they must be accessible too.
        let thrown = file.attribute(file.methods[method.index].attributes, "Exceptions");
        for [index] in thrown.into_iter().flat_map(counted_rows) {
            link::resolve_class(self.host, method.class, file.class_name(index))?;
        }
        Ok(())
    }
}
