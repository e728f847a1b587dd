//! Generators and mutators of class files, for property tests and fuzz targets.
//!
//! Each takes its choices from an [`Unstructured`], so any bytes will do as input: those of libFuzzer, or a
//! `Vec<u8>` from proptest. A [`Family`] generates a [`Case`] that the JVM accepts, and a [`Mutator`] breaks one rule.
//!
//! ```
//! use classproof::dialect::Dialect;
//! use classproof::generate::{Family, Unstructured};
//!
//! let choices = [7; 512];
//! let case = Family::Code.generate(&mut Unstructured::new(&choices), Dialect::of(17)?)?;
//! for class in case.classes() {
//!     assert!(class.bytes.starts_with(&[0xCA, 0xFE, 0xBA, 0xBE]));
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod archive;
mod case;
mod case_text;
pub mod code;
pub mod deployment;
mod family;
pub mod format;
pub mod hierarchy;
pub(crate) mod launch;
mod mutator;
pub mod program;
mod zip;

pub use arbitrary::Unstructured;
pub use case::{Action, Case, Class, Delegation, Import, Loader, Step};
pub use family::{Family, any_case, mutate};
pub use mutator::Mutator;
