//! Generators and mutators, written once against `arbitrary`.

mod case;
mod case_text;
pub mod code;
mod family;
pub mod format;
pub mod hierarchy;
mod mutator;
pub mod program;

pub use case::{Action, Case, Class, Delegation, Import, Loader, Step};
pub use family::Family;
pub use mutator::Mutator;
