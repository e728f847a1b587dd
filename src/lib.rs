//! JVM class loading in Rust, proved against OpenJDK.
//!
//! [`Verifier`] tells what a JVM would throw while it loads and links classes, without starting one. It reads
//! jars, folders, class files, bytes in [`Memory`], or a [`Source`] of your own, and imitates the release of an
//! installed [`Jdk`], whose class library it reads.
//!
//! ```
//! use classproof::{Jdk, Memory, Phase, Verifier};
//!
//! let jdk = Jdk::find(None)?;
//! let classes = Memory::new("generated").with_class("demo.Cut", vec![0xCA, 0xFE, 0xBA, 0xBE, 0, 0]);
//! let report = Verifier::new(&jdk).source(classes).run()?;
//!
//! let finding = &report.findings[0];
//! assert_eq!((finding.phase, finding.error.as_str()), (Phase::Load, "java.lang.ClassFormatError"));
//! assert_eq!(finding.message, "Truncated class file");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The items on this page are the library's whole interface. Its modules serve the command, the tests and the fuzz
//! targets, and may change in any release.

pub use bytes::Bytes;
pub use check::{Baseline, Call, Checker, Error, Finding, Frame, ListedInstruction, Report, Severity, Site, Verifier};
pub use outcome::Phase;
pub use source::{Jdk, JdkError, Launch, LaunchError, Memory, Source, SourceError};

#[doc(hidden)]
pub mod check;
#[doc(hidden)]
pub mod classfile;
#[doc(hidden)]
pub mod cli;
#[doc(hidden)]
pub mod diff;
#[doc(hidden)]
pub mod generate;
#[doc(hidden)]
pub mod link;
#[doc(hidden)]
pub mod oracle;
#[doc(hidden)]
pub mod outcome;
#[doc(hidden)]
pub mod report;
#[doc(hidden)]
pub mod source;
#[doc(hidden)]
pub mod verify;
#[doc(hidden)]
pub mod vm;
