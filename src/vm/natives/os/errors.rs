//! The system's errors as Java exceptions.

use rustix::io::Errno;

use crate::vm::{Exception, Throws, Vm};

pub const IO_EXCEPTION: &str = "java/io/IOException";

/// What `strerror` says.
pub fn describe(error: Errno) -> String {
    let text = error.to_string();
    text.rsplit_once(" (os error")
        .map_or(&*text, |(description, _)| description)
        .to_owned()
}

#[cold]
pub fn exception(vm: &Vm, class: &str, error: Errno) -> Exception {
    vm.throw(class, &describe(error))
}

pub trait OrThrow<T>: Sized {
    /// Throws `class` with the error's description.
    fn or_throw(self, vm: &Vm, class: &str) -> Throws<T>;

    fn or_io(self, vm: &Vm) -> Throws<T> {
        self.or_throw(vm, IO_EXCEPTION)
    }
}

impl<T> OrThrow<T> for Result<T, Errno> {
    fn or_throw(self, vm: &Vm, class: &str) -> Throws<T> {
        self.map_err(|error| exception(vm, class, error))
    }
}

/// The number of an error of the standard library.
pub fn errno(error: std::io::Error) -> Errno {
    Errno::from_io_error(&error).unwrap_or(Errno::INVAL)
}

/// Zero, or the error's number.
pub fn status(outcome: Result<(), Errno>) -> i32 {
    outcome.map_or_else(Errno::raw_os_error, |()| 0)
}
