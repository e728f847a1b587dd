//! `sun.nio.fs`, whose natives are thin covers of system calls that throw `UnixException` with the error's number.

pub mod attributes;
pub mod files;
pub mod mounts;
pub mod users;
pub mod watch;

use rustix::io::Errno;

use crate::vm::{Exception, Throws, Vm};

const DISPATCHER: &str = "sun/nio/fs/UnixNativeDispatcher";
const LINUX_DISPATCHER: &str = "sun/nio/fs/LinuxNativeDispatcher";

fn unix<T>(vm: &Vm, outcome: Result<T, Errno>) -> Throws<T> {
    outcome.map_err(|error| unix_exception(vm, error))
}

fn unix_exception(vm: &Vm, error: Errno) -> Exception {
    vm.construct(
        "sun/nio/fs/UnixException",
        "(I)V",
        &[error.raw_os_error().into()],
    )
    .map_or_else(|other| other, Exception)
}
