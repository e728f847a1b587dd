//! Classes and methods as the VM runs them, and the services that the interpreter and the natives share.

mod backtrace;
mod boot_path;
mod boxing;
mod calls;
mod constants;
mod dispatch;
mod executor;
mod klass;
mod layout;
mod loaders;
mod method;
mod mirror;
mod remembered;
mod strings;
mod throw;

pub use backtrace::Location;
pub(super) use boot_path::BootPath;
pub(super) use constants::{Adapter, constant_letter};
pub(super) use dispatch::Dispatch;
pub(super) use klass::OwnedKlass;
pub use klass::{Klass, Shape, Strength};
pub(super) use layout::{KEY_FIELD, Key, size_of_type};
pub use loaders::{ClassData, LoaderData};
pub use method::Method;
pub use mirror::Type;
pub(super) use mirror::number;
pub use throw::{Exception, Throws};
