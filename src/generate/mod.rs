//! Generators and mutators, written once against `arbitrary`.

mod case;
pub mod code;
pub mod format;
pub mod hierarchy;
mod mutator;
pub mod program;

pub use case::{Action, Case, Class, Delegation, Import, Loader, Step};
pub use mutator::{Generator, Mutator};
