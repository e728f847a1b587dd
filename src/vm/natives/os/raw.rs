//! The file descriptors and the native memory that the JDK's classes own, and pass to natives as numbers.
//!
//! Like the accessors of objects, these functions are safe only because their arguments come from the class library.

use std::ffi::CStr;
use std::mem::ManuallyDrop;
use std::os::fd::{AsFd, BorrowedFd, FromRawFd, IntoRawFd, OwnedFd};

use rustix::fs::{Mode, OFlags};
use rustix::io::{DupFlags, Errno};

use crate::vm::natives::binding::Parameter;
use crate::vm::{Obj, Throws, Value, Vm};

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
    const KIND: u8 = b'L';

    fn convert(vm: &Vm, value: Value) -> Throws<Self> {
        Obj::convert(vm, value).map(Self::of)
    }
}

/// The `length` values at `address`.
pub fn memory<'a, T>(address: i64, length: i32) -> &'a mut [T] {
    if length <= 0 || address == 0 {
        return &mut [];
    }
    // SAFETY: the class library passes only memory that it has allocated, and keeps it until the native returns.
    unsafe {
        std::slice::from_raw_parts_mut(
            std::ptr::with_exposed_provenance_mut(address as usize),
            length as usize,
        )
    }
}

/// A part of a `byte[]`, or the exception for one that is out of its bounds.
pub fn region<'a>(vm: &Vm, array: Obj, offset: i32, length: i32) -> Throws<&'a mut [u8]> {
    let range = usize::try_from(offset)
        .ok()
        .zip(usize::try_from(length).ok());
    range
        .and_then(|(offset, length)| array.elements_mut().get_mut(offset..offset + length))
        .ok_or_else(|| vm.throw_bare("java/lang/IndexOutOfBoundsException"))
}

/// As a native's parameter, the address of a C string.
#[derive(Clone, Copy)]
pub struct CText(pub &'static CStr);

impl Parameter for CText {
    const KIND: u8 = b'J';

    fn convert(_: &Vm, value: Value) -> Throws<Self> {
        // SAFETY: the class library passes a buffer that it has ended with a zero, and keeps it for the call.
        Ok(Self(unsafe {
            CStr::from_ptr(std::ptr::with_exposed_provenance(value.long() as usize))
        }))
    }
}

/// For a call of the C library that gives -1 when it fails.
pub fn checked(result: i32) -> Result<i32, Errno> {
    if result == -1 {
        Err(Errno::from_raw_os_error(nix::errno::Errno::last_raw()))
    } else {
        Ok(result)
    }
}
