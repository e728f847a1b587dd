//! The text form of class files, which docs/text-form.md describes.
//!
//! ```
//! use classproof::classfile::text;
//!
//! let bytes = text::assemble("version 52\nclass public Demo\nmethod static run ()V stack 0 locals 0 { return }")?;
//! assert_eq!(text::assemble(&text::print(&bytes))?, bytes);
//! # Ok::<(), text::AssembleError>(())
//! ```

mod assemble;
mod assemble_code;
mod assemble_constant;
mod print;
mod print_code;
mod print_constant;
mod tokens;
mod words;

pub use assemble::assemble;
pub use print::print;

/// The version of the text form, which its first line gives.
const FORMAT_VERSION: u32 = 1;

/// Why a text describes no class file.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {message}")]
pub struct AssembleError {
    /// Counted from one.
    pub line: usize,
    pub message: String,
}

type Result<T = ()> = std::result::Result<T, AssembleError>;

/// The lines of a text, which end in LF, CRLF or CR.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().flat_map(|line| line.split('\r'))
}
