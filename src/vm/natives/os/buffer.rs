//! Bytes that the class library hands to a native: a part of an array, or native memory.

use rustix::io::Errno;

use super::raw::{Fd, last_error};
use crate::vm::natives::binding::{Arguments, Parameter};
use crate::vm::{Elements, Obj, Plain, Throws, Vm};

/// The `length` values at `address`.
///
/// # Safety
/// The class library has allocated them, aligned, and keeps them while the view is in use.
pub unsafe fn memory<T: Plain>(address: i64, length: i32) -> Elements<T> {
    if length <= 0 || address == 0 {
        return Elements::default();
    }
    let start = std::ptr::with_exposed_provenance_mut(address as usize);
    // SAFETY: the caller's promise.
    unsafe { Elements::from_raw(start, length as usize) }
}

/// A part of a `byte[]`, if it is within its bounds.
pub fn region(array: Obj, offset: i32, length: i32) -> Option<Elements<u8>> {
    let (offset, length) = (usize::try_from(offset).ok()?, usize::try_from(length).ok()?);
    array.elements().part(offset..offset + length)
}

/// As a native's parameter, a `byte[]`, an offset and a length.
pub struct Region(pub Elements<u8>);

impl Parameter for Region {
    const KINDS: &'static [u8] = b"LII";

    fn take(vm: &Vm, arguments: &mut Arguments) -> Throws<Self> {
        let array = Obj::take(vm, arguments)?;
        region(array, arguments.next().int(), arguments.next().int())
            .map(Self)
            .ok_or_else(|| vm.throw_bare("java/lang/IndexOutOfBoundsException"))
    }
}

/// As a native's parameter, the address and the length of a native buffer.
pub struct Buffer(pub Elements<u8>);

impl Parameter for Buffer {
    const KINDS: &'static [u8] = b"JI";

    fn take(_: &Vm, arguments: &mut Arguments) -> Throws<Self> {
        // SAFETY: the class library passes only a buffer that it keeps until the native returns.
        Ok(Self(unsafe {
            memory(arguments.next().long(), arguments.next().int())
        }))
    }
}

/// As a native's parameter, the address of a native buffer, and the offset and the length of a part of it.
pub struct BufferPart(pub Elements<u8>);

impl Parameter for BufferPart {
    const KINDS: &'static [u8] = b"JII";

    fn take(_: &Vm, arguments: &mut Arguments) -> Throws<Self> {
        let address = arguments.next().long() + i64::from(arguments.next().int());
        // SAFETY: as for a whole buffer.
        Ok(Self(unsafe { memory(address, arguments.next().int()) }))
    }
}

/// Buffers for one system call. They may overlap, so they are never slices. As a native's parameter, the address and
/// the length of an array of `iovec`.
pub struct Buffers(Vec<Elements<u8>>);

impl Parameter for Buffers {
    const KINDS: &'static [u8] = b"JI";

    fn take(_: &Vm, arguments: &mut Arguments) -> Throws<Self> {
        let (address, count) = (arguments.next().long(), arguments.next().int());
        // SAFETY: the class library keeps the array and its buffers until the native returns.
        let buffers = unsafe {
            let words = memory::<i64>(address, 2 * count).to_vec();
            let pairs = words.as_chunks().0.iter();
            pairs
                .map(|&[start, length]| memory(start, length as i32))
                .collect()
        };
        Ok(Self(buffers))
    }
}

impl From<Buffer> for Buffers {
    fn from(Buffer(bytes): Buffer) -> Self {
        Self(vec![bytes])
    }
}

impl Buffers {
    pub fn first(&self) -> Option<Elements<u8>> {
        self.0.first().copied()
    }

    /// Drops the first `count` bytes, and the empty buffers after them.
    pub fn advance(&mut self, mut count: usize) {
        let mut finished = 0;
        for buffer in &mut self.0 {
            if count < buffer.len() {
                *buffer = buffer.part(count..buffer.len()).unwrap_or_default();
                break;
            }
            count -= buffer.len();
            finished += 1;
        }
        self.0.drain(..finished);
    }

    fn call(&self, call: impl FnOnce(&mut [libc::iovec]) -> isize) -> Result<usize, Errno> {
        let vector = |buffer: &Elements<u8>| libc::iovec {
            iov_base: buffer.as_ptr().cast(),
            iov_len: buffer.len(),
        };
        let mut vectors: Vec<_> = self.0.iter().map(vector).collect();
        usize::try_from(call(&mut vectors)).map_err(|_| last_error())
    }

    pub fn read_from(&self, fd: Fd) -> Result<usize, Errno> {
        // SAFETY: each vector is a live buffer.
        self.call(|vectors| unsafe { libc::readv(fd.0, vectors.as_ptr(), vectors.len() as i32) })
    }

    pub fn write_to(&self, fd: Fd) -> Result<usize, Errno> {
        // SAFETY: each vector is a live buffer.
        self.call(|vectors| unsafe { libc::writev(fd.0, vectors.as_ptr(), vectors.len() as i32) })
    }

    /// Sends as much as the socket takes without blocking.
    pub fn send_to(&self, fd: Fd) -> Result<usize, Errno> {
        // SAFETY: each vector is a live buffer, and the message's other fields may be zero.
        self.call(|vectors| unsafe {
            let mut message: libc::msghdr = std::mem::zeroed();
            (message.msg_iov, message.msg_iovlen) = (vectors.as_mut_ptr(), vectors.len() as _);
            libc::sendmsg(fd.0, &message, libc::MSG_DONTWAIT)
        })
    }
}
