//! All that the harness needs of the operating system beyond the standard library's portable part.
//!
//! Only Linux has all of it. Elsewhere the harness compiles, and what is missing fails as unsupported.

#[cfg(target_os = "linux")]
mod linux;
#[cfg(not(target_os = "linux"))]
mod other;

#[cfg(target_os = "linux")]
pub use linux::*;
#[cfg(not(target_os = "linux"))]
pub use other::*;

/// What stands between the elements of a class path.
pub const PATH_SEPARATOR: &str = if cfg!(windows) { ";" } else { ":" };
