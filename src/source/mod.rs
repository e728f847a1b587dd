//! Bytes by name: folders, archives, the JDK image and memory; class paths; finding the JDK and its modules.

mod image;
mod inflate;
mod jdk;
pub mod limits;
mod mapping;

use std::io;

pub use image::{Image, Resource};
pub use jdk::{Jdk, JdkError};

/// The error for bytes that are not what their format promises.
fn damaged(cause: impl Into<String>) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, cause.into())
}
