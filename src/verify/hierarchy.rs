//! What the verifier asks about other classes.

use crate::classfile::ClassFile;
use crate::names::Access;

/// The classes around the one being verified. Only [`Hierarchy::load`] loads anything.
pub trait Hierarchy {
    /// A loaded class, equal only to itself.
    type Class: Clone + PartialEq;
    type Error;

    /// The class being verified.
    fn current(&self) -> &Self::Class;

    /// Loads a class or an array class through the current class's defining loader.
    fn load(&self, name: &[u8]) -> Result<Self::Class, Self::Error>;

    fn name<'c>(&self, class: &'c Self::Class) -> &'c [u8];

    fn access(&self, class: &Self::Class) -> Access;

    fn superclass<'c>(&self, class: &'c Self::Class) -> Option<&'c Self::Class>;

    /// The direct superinterfaces.
    fn interfaces<'c>(&self, class: &'c Self::Class) -> &'c [Self::Class];

    /// Whether two classes have the same package and the same defining loader.
    fn same_runtime_package(&self, one: &Self::Class, other: &Self::Class) -> bool;

    /// The current class's file with the constants that the JVM appends to its pool while loading it, if any.
    fn with_added_constants(&self, _file: &ClassFile) -> Option<ClassFile> {
        None
    }

    /// The flags of a field that `class` itself declares.
    fn declared_field(&self, class: &Self::Class, name: &[u8], descriptor: &[u8])
    -> Option<Access>;

    /// The flags of a method that `class` itself declares.
    fn declared_method(
        &self,
        class: &Self::Class,
        name: &[u8],
        descriptor: &[u8],
    ) -> Option<Access>;
}
