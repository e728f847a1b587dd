//! Loading, linking and initialisation (JVMS 5), written once for every [`Host`].
//!
//! A loader written in Java re-enters these functions, so none of them holds a lock across a call to the host.

mod access;
mod appender;
mod class;
mod constraints;
mod derive;
mod host;
mod initialise;
mod linking;
mod load;
mod loader;
mod members;
mod module;
mod prepare;
mod resolve;
mod select;
mod stub_constants;

pub use access::nest_host;
pub use class::{Class, ClassRef, Declared};
pub use constraints::Constraints;
pub use derive::{
    Definition, Hidden, InProgress, define, define_hidden, define_or_find, load_supertype,
};
pub use host::Host;
pub use initialise::{Executor, InitState, initialise, initialised_before, sticky};
pub use linking::{Surroundings, link, verify_class};
pub use load::{array_of, find, load};
pub use loader::{Loader, LoaderKind, LoaderRef};
pub use members::{Member, Members};
pub use module::{Audience, Module};
pub use resolve::{
    Call, FieldUse, Reference, check_handle_kind, check_instantiable, resolve_call, resolve_class,
    resolve_field, resolve_field_for_use, resolve_handle_call, types,
};
pub use select::{is_stub, select, select_again, select_special, selects_abstract};
