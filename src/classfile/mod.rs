//! Reading, editing and writing class files (JVMS 4).
//!
//! | To | Use |
//! |---|---|
//! | Check the format as a JVM does, and look at the result without copying it | [`parse`], which gives a [`ClassFile`] |
//! | Change a class, or build one, valid or not | [`model::Class`] |
//! | Print a class as text, or assemble one | [`text`] |
//!
//! ```
//! use classproof::classfile::{self, ParseOptions, model};
//! use classproof::dialect::Dialect;
//! use classproof::names::Access;
//!
//! let mut class = model::Class::new(52, Access::PUBLIC, "demo/Counter", "java/lang/Object");
//! class.add_field(Access::PRIVATE, "count", "I");
//!
//! let options = ParseOptions { dialect: Dialect::of(17)?, expected_name: None, trusted: false };
//! let file = classfile::parse(class.write()?.into(), options)?;
//! assert_eq!(file.name(), b"demo/Counter");
//! assert_eq!(file.utf8(file.fields[0].name), b"count");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod attribute_kind;
mod cursor;
pub mod model;
pub mod module_info;
mod nesting;
mod parse;
mod pool;
mod scan;
pub mod tag;
pub mod text;
mod view;

pub use attribute_kind::AttributeKind;
pub use parse::{ParseOptions, Section, name_of, parse, parse_with};
pub use pool::{Constant, MemberRef, Pool, PoolEntry};
pub(crate) use scan::Padded;
pub use view::*;

/// The first four bytes of a class file.
pub const MAGIC: u32 = 0xCAFE_BABE;
