//! The heap: objects, the space that they live in, and the collector.

mod allocate;
mod collector;
mod object;
mod space;

pub use collector::{Edge, Root};
pub(super) use object::{ARRAY_DATA, FIELDS_START, LOCK};
pub use object::{Obj, Plain, Ref, Value};
pub(super) use space::Space;
