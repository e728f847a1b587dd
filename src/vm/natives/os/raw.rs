//! The file descriptors, addresses and C strings that the JDK's classes own, and pass to natives as numbers.

use std::ffi::{CStr, CString, c_void};
use std::mem::ManuallyDrop;
use std::os::fd::{AsFd, BorrowedFd, FromRawFd, IntoRawFd, OwnedFd};

use rustix::fs::{Mode, OFlags};
use rustix::io::{DupFlags, Errno};

use crate::vm::natives::binding::{Arguments, Parameter};
use crate::vm::{Obj, Throws, Vm};

/// A file descriptor. As a native's parameter, it is a `FileDescriptor` object.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Fd(pub i32);

impl Fd {
    pub const CLOSED: Self = Self(-1);

    pub fn of(descriptor: Obj) -> Self {
        Self(descriptor.field("fd"))
    }

    pub fn store_in(self, descriptor: Obj) {
        descriptor.set_field("fd", self.0);
    }

    pub fn is_standard(self) -> bool {
        (0..=2).contains(&self.0)
    }

    pub fn close(self) -> Result<(), Errno> {
        // SAFETY: the Java object that owned the descriptor has given it up.
        checked(unsafe { libc::close(self.0) }).map(drop)
    }

    /// Takes the descriptor over from the Java object that has given it up.
    pub fn into_owned(self) -> Result<OwnedFd, Errno> {
        rustix::io::fcntl_getfd(self)?;
        // SAFETY: it is open, and has no other owner.
        Ok(unsafe { OwnedFd::from_raw_fd(self.0) })
    }

    pub fn duplicate(self) -> Result<OwnedFd, Errno> {
        rustix::io::fcntl_dupfd_cloexec(self, 0)
    }

    /// Makes this number refer to the file of `other`.
    pub fn replace_with(self, other: impl AsFd) -> Result<(), Errno> {
        let flags = if self.is_standard() {
            DupFlags::empty()
        } else {
            DupFlags::CLOEXEC
        };
        rustix::io::dup3(other, &mut ManuallyDrop::new(self.into_owned()?), flags)
    }

    /// Closes the file but keeps the number taken.
    pub fn replace_with_null(self) -> Result<(), Errno> {
        self.replace_with(rustix::fs::open(
            "/dev/null",
            OFlags::RDWR | OFlags::CLOEXEC,
            Mode::empty(),
        )?)
    }
}

impl From<OwnedFd> for Fd {
    fn from(owned: OwnedFd) -> Self {
        Self(owned.into_raw_fd())
    }
}

impl AsFd for Fd {
    fn as_fd(&self) -> BorrowedFd<'_> {
        // No descriptor can have the highest number, so a closed one fails as it would in C.
        let number = if self.0 >= 0 || self.0 == libc::AT_FDCWD {
            self.0
        } else {
            i32::MAX
        };
        // SAFETY: the number is not -1, and system calls refuse one that is not open.
        unsafe { BorrowedFd::borrow_raw(number) }
    }
}

impl Parameter for Fd {
    const KINDS: &'static [u8] = b"L";

    fn take(vm: &Vm, arguments: &mut Arguments) -> Throws<Self> {
        Obj::take(vm, arguments).map(Self::of)
    }
}

/// As a native's parameter, an address for which the class library vouches. Rust code can't make one from a number.
#[derive(Clone, Copy)]
pub struct Address(*mut c_void);

impl Address {
    pub fn pointer<T>(self) -> *mut T {
        self.0.cast()
    }
}

impl Parameter for Address {
    const KINDS: &'static [u8] = b"J";

    fn take(_: &Vm, arguments: &mut Arguments) -> Throws<Self> {
        let address = arguments.next().long() as usize;
        Ok(Self(std::ptr::with_exposed_provenance_mut(address)))
    }
}

/// As a native's parameter, a copy of the C string at an address.
pub struct CText(pub CString);

impl Parameter for CText {
    const KINDS: &'static [u8] = b"J";

    fn take(vm: &Vm, arguments: &mut Arguments) -> Throws<Self> {
        let address = Address::take(vm, arguments)?;
        // SAFETY: the class library passes a buffer that it has ended with a zero.
        Ok(Self(unsafe { CStr::from_ptr(address.pointer()) }.into()))
    }
}

/// Why the last call of the C library failed.
pub fn last_error() -> Errno {
    super::errors::errno(std::io::Error::last_os_error())
}

/// For a call of the C library that gives -1 when it fails.
pub fn checked(result: i32) -> Result<i32, Errno> {
    if result == -1 {
        Err(last_error())
    } else {
        Ok(result)
    }
}
