//! The vocabulary of class files: names, descriptors, access flags and modified UTF-8.

mod access;
pub mod descriptor;
pub mod mutf8;
mod name;
mod printable;

pub use access::Access;
pub use name::Name;
pub use printable::printable;
