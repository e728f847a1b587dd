//! Class files (JVMS 4): one parsing walk, an editable model built from it, the writer and the text form.

mod attribute_kind;
mod cursor;
pub mod model;
pub mod module_info;
mod parse;
mod pool;
mod scan;
pub mod tag;
pub mod text;
mod view;

pub use attribute_kind::AttributeKind;
pub use parse::{ParseOptions, Section, name_of, parse, parse_with};
pub use pool::{Constant, MemberRef, Pool, PoolEntry};
pub use scan::Padded;
pub use view::*;

/// The first four bytes of a class file.
pub const MAGIC: u32 = 0xCAFE_BABE;
