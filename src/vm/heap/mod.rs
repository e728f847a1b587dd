//! The heap: objects, the space that they live in, and the collector.

mod allocate;
mod collector;
mod elements;
mod object;
mod place;
mod reservation;
mod space;
mod stress;
mod value;

pub use collector::{Edge, Root};
pub use elements::Elements;
pub(super) use object::{ARRAY_DATA, FIELDS_START};
pub use object::{Obj, Ref};
pub use place::Place;
pub(super) use reservation::default_maximum;
pub(super) use space::Space;
pub(super) use stress::Stress;
pub(super) use value::is_reference;
pub use value::{Plain, Value, Word};
