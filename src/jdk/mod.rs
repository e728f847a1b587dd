//! The JDK that is imitated: finding it, its launcher's command line, and its modules.

mod home;
mod launch;
pub mod modules;

pub use home::{Jdk, JdkError};
pub use launch::{
    ClassPathEntry, Errand, Grant, Launch, LaunchError, Main, OptionKind, Stream, Verification,
    expand_argument, is_absent_folder,
};
