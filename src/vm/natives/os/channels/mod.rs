//! `sun.nio.ch`, apart from what is particular to sockets.

pub mod files;
pub mod locks;
pub mod mapping;
pub mod selectors;
pub mod transfer;

use rustix::io::Errno;

use super::errors::{IO_EXCEPTION, exception};
use crate::vm::{Throws, Vm};

/// The natives of files are in the first class up to JDK 17, and later in the second.
const FILE_DISPATCHER: &str = "sun/nio/ch/FileDispatcherImpl";
const UNIX_FILE_DISPATCHER: &str = "sun/nio/ch/UnixFileDispatcherImpl";
const FILE_CHANNEL: &str = "sun/nio/ch/FileChannelImpl";

/// The codes of `IOStatus`.
pub const END: i32 = -1;
pub const UNAVAILABLE: i32 = -2;
pub const INTERRUPTED: i32 = -3;
const UNSUPPORTED_CASE: i32 = -6;

/// A count, or a code for a call that the JDK will repeat.
pub fn io_status(vm: &Vm, outcome: Result<usize, Errno>) -> Throws<i64> {
    match outcome {
        Ok(count) => Ok(count as i64),
        Err(Errno::AGAIN) => Ok(UNAVAILABLE.into()),
        Err(Errno::INTR) => Ok(INTERRUPTED.into()),
        Err(error) => Err(exception(vm, IO_EXCEPTION, error)),
    }
}

pub fn int_status(vm: &Vm, outcome: Result<usize, Errno>) -> Throws<i32> {
    io_status(vm, outcome).map(|status| status as i32)
}
