//! What the linker needs from whoever embeds it.

use std::sync::Arc;

use super::{ClassRef, Constraints, InProgress, LoaderRef};
use crate::classfile::ClassFile;
use crate::dialect::Dialect;
use crate::fault::Fault;

pub trait Host: Sized {
    /// What the host keeps with each class. Array classes get the default.
    type ClassData: Default;
    type LoaderData;
    /// A thrown error: one of the linker's, or anything that a loader throws.
    type Error;

    fn dialect(&self) -> Dialect;

    fn boot_loader(&self) -> &LoaderRef<Self>;

    /// Asks a loader for a class that is no array, as `loadClass` does. `None` is ClassNotFoundException.
    /// The linker recurses through here, once for each level of a hierarchy.
    fn load_class(
        &self,
        loader: &LoaderRef<Self>,
        name: &[u8],
    ) -> Result<Option<ClassRef<Self>>, Self::Error>;

    fn fail(&self, fault: Fault) -> Self::Error;

    /// `Throwable.toString` of an error, unless it is one that nothing may swallow, such as a full heap.
    fn summarise(&self, error: &Self::Error) -> Option<String>;

    /// Gives access to the current thread's derivations. `action` does not call the host.
    fn in_progress<R>(&self, action: impl FnOnce(&mut InProgress) -> R) -> R;

    /// `None` spares all work on constraints, which is exact for a single chain of parent-first loaders.
    fn constraints(&self) -> Option<&Constraints<Self>>;

    /// Verifies a class that is not trusted, through [`super::verify_class`] or [`super::Surroundings`]. It is called
    /// again after a failure, and may be called by several threads at once.
    fn verify(&self, class: &ClassRef<Self>) -> Result<(), Self::Error>;

    /// The file of a class that is no array. A host that calls [`super::Class::release_file`] must read it again, or fail.
    fn class_file(&self, class: &ClassRef<Self>) -> Result<Arc<ClassFile>, Self::Error>;

    /// Called for each new class, arrays included, before anyone else can find it.
    fn created(&self, _class: &ClassRef<Self>) -> Result<(), Self::Error> {
        Ok(())
    }

    /// Called once for each class, when it has been linked.
    fn linked(&self, _class: &ClassRef<Self>) {}

    /// Whether two classes of the application loader have one protection domain, so come from one jar or folder.
    fn same_protection_domain(&self, one: &ClassRef<Self>, other: &ClassRef<Self>) -> bool;
}
