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

// The linker and the hosts have parts that only the features call. The full build still finds what nothing does.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

pub mod bytecode;
mod check;
pub mod classfile;
#[cfg(feature = "cli")]
mod cli;
pub mod dialect;
#[cfg(feature = "harness")]
pub mod diff;
mod error;
pub mod fault;
mod finding;
#[cfg(feature = "harness")]
pub mod generate;
pub mod jdk;
#[cfg(any(feature = "harness", feature = "vm"))]
mod journal;
mod launcher;
mod link;
pub mod names;
#[cfg(feature = "harness")]
pub mod oracle;
mod output;
#[cfg(feature = "cli")]
mod report;
pub mod source;
mod static_host;
mod sweep;
pub mod verify;
#[cfg(feature = "vm")]
mod vm;

pub use bytes::Bytes;
pub use check::{Baseline, Checker, Ignore};
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::main as run_command;
pub use error::Error;
pub use fault::Phase;
pub use finding::{
    Call, Finding, Frame, ListedInstruction, LoaderOutline, Need, Report, Severity, Site, Unchanged,
};
pub use jdk::{Jdk, JdkError, Launch, LaunchError};
pub use source::{Memory, Source, SourceError};
pub use sweep::Verifier;
