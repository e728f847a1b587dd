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
//! The items on this page are the library's whole interface.

pub use bytes::Bytes;
pub use check::{
    Baseline, Call, Checker, Error, Finding, Frame, ListedInstruction, Report, Severity, Site,
    Verifier,
};
#[doc(hidden)]
pub use cli::main as run_command;
pub use outcome::Phase;
pub use source::{Jdk, JdkError, Launch, LaunchError, Memory, Source, SourceError};

// The tests and the fuzz targets see the modules. Nobody else does.
#[cfg(feature = "internals")]
pub mod check;
#[cfg(not(feature = "internals"))]
mod check;
#[cfg(feature = "internals")]
pub mod classfile;
#[cfg(not(feature = "internals"))]
mod classfile;
#[cfg(feature = "internals")]
pub mod cli;
#[cfg(not(feature = "internals"))]
mod cli;
#[cfg(feature = "internals")]
pub mod diff;
#[cfg(not(feature = "internals"))]
mod diff;
#[cfg(feature = "internals")]
pub mod generate;
#[cfg(not(feature = "internals"))]
mod generate;
#[cfg(feature = "internals")]
pub mod link;
#[cfg(not(feature = "internals"))]
mod link;
#[cfg(feature = "internals")]
pub mod oracle;
#[cfg(not(feature = "internals"))]
mod oracle;
#[cfg(feature = "internals")]
pub mod outcome;
#[cfg(not(feature = "internals"))]
mod outcome;
#[cfg(feature = "internals")]
pub mod report;
#[cfg(not(feature = "internals"))]
mod report;
#[cfg(feature = "internals")]
pub mod source;
#[cfg(not(feature = "internals"))]
mod source;
#[cfg(feature = "internals")]
pub mod verify;
#[cfg(not(feature = "internals"))]
mod verify;
#[cfg(feature = "internals")]
pub mod vm;
#[cfg(not(feature = "internals"))]
mod vm;
