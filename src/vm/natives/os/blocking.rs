//! System calls that may block. All Java threads share one thread of the system, so each waits in the scheduler
//! until its call can return at once.

use std::ffi::CStr;
use std::os::fd::{AsRawFd, OwnedFd};
use std::time::{Duration, Instant};

use rustix::event::PollFlags;
use rustix::fs::{AtFlags, FileType, Mode, OFlags};
use rustix::io::{Errno, retry_on_intr};
use rustix::pipe::{PIPE_BUF, PipeFlags};

use super::errors::errno;
use super::raw::{Fd, checked};
use crate::vm::Vm;

/// Waits for `events`, and gives none if the deadline passed or another thread woke this one first.
pub fn poll(vm: &Vm, fd: Fd, events: PollFlags, deadline: Option<Instant>) -> PollFlags {
    let mut polled = [libc::pollfd {
        fd: fd.0,
        events: events.bits() as i16,
        revents: 0,
    }];
    poll_all(vm, &mut polled, deadline).map_or(PollFlags::empty(), |_| {
        PollFlags::from_bits_retain(polled[0].revents as u16)
    })
}

/// The end of a time-out in milliseconds, of which a negative one has none.
pub fn deadline(milliseconds: i64) -> Option<Instant> {
    Instant::now().checked_add(Duration::from_millis(milliseconds.try_into().ok()?))
}

/// Waits a moment before another try at something that has no descriptor to wait for.
pub fn pause(vm: &Vm) {
    vm.await_descriptors(&[], deadline(10));
}

/// As `poll(2)`, but it also ends when another thread wakes this one.
pub fn poll_all(
    vm: &Vm,
    polled: &mut [libc::pollfd],
    deadline: Option<Instant>,
) -> Result<i32, Errno> {
    let look = |polled: &mut [libc::pollfd]| {
        // SAFETY: the pointer and the length are those of the slice.
        retry_on_intr(|| checked(unsafe { libc::poll(polled.as_mut_ptr(), polled.len() as _, 0) }))
    };
    let count = look(polled)?;
    if count > 0 || is_over(deadline) {
        return Ok(count);
    }
    vm.await_descriptors(polled, deadline);
    look(polled)
}

pub fn is_over(deadline: Option<Instant>) -> bool {
    deadline.is_some_and(|deadline| deadline <= Instant::now())
}

pub fn set_blocking(fd: Fd, is_blocking: bool) -> Result<(), Errno> {
    rustix::io::ioctl_fionbio(fd, !is_blocking)
}

pub fn is_blocking(fd: Fd) -> bool {
    rustix::fs::fcntl_getfl(fd).is_ok_and(|flags| !flags.contains(OFlags::NONBLOCK))
}

/// Returns when a call that needs `events` will not block, or fails as an interrupted call does.
pub fn ready(vm: &Vm, fd: Fd, events: PollFlags) -> Result<(), Errno> {
    let would_block = poll(vm, fd, events, deadline(0)).is_empty() && is_blocking(fd);
    if would_block && poll(vm, fd, events, None).is_empty() {
        Err(Errno::INTR)
    } else {
        Ok(())
    }
}

/// Waits as [`ready`] does, and gives how many of `length` bytes can then be written without blocking.
pub fn room(vm: &Vm, fd: Fd, length: usize) -> Result<usize, Errno> {
    ready(vm, fd, PollFlags::OUT)?;
    let is_limited =
        length > PIPE_BUF && matches!(file_type(fd)?, FileType::Fifo | FileType::Socket);
    Ok(if is_limited { PIPE_BUF } else { length })
}

pub fn file_type(fd: Fd) -> Result<FileType, Errno> {
    Ok(FileType::from_raw_mode(rustix::fs::fstat(fd)?.st_mode))
}

/// Runs a call that has no descriptor to wait for on a thread of its own.
pub fn offload<T: Send + 'static>(
    vm: &Vm,
    call: impl FnOnce() -> T + Send + 'static,
) -> Result<T, Errno> {
    let (done, running) = rustix::pipe::pipe_with(PipeFlags::CLOEXEC)?;
    let worker = std::thread::Builder::new().spawn(move || {
        let _closed_at_the_end = running;
        call()
    });
    let worker = worker.map_err(errno)?;
    while poll(vm, Fd(done.as_raw_fd()), PollFlags::IN, None).is_empty() {}
    worker.join().map_err(|_| Errno::IO)
}

/// Opens a file. A named pipe opens only once its other end does, which another Java thread may be about to do.
pub fn open(vm: &Vm, folder: Fd, path: &CStr, flags: OFlags, mode: Mode) -> Result<OwnedFd, Errno> {
    let flags = flags | OFlags::CLOEXEC;
    match rustix::fs::statat(folder, path, AtFlags::empty())
        .map(|status| FileType::from_raw_mode(status.st_mode))
    {
        Ok(FileType::Fifo) => {
            let path = path.to_owned();
            offload(vm, move || rustix::fs::openat(folder, path, flags, mode))?
        }
        _ => rustix::fs::openat(folder, path, flags, mode),
    }
}
