//! Class files (JVMS 4): one parsing walk, an editable model built from it, the writer and the text form.

mod access;
pub mod descriptor;
pub mod instruction;
pub mod op;
mod parse;
mod pool;
mod view;

pub use access::Access;
pub use parse::{ParseOptions, parse, parse_with};
pub use pool::{Constant, MemberRef, Pool};
pub use view::*;
