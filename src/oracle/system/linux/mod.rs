//! Linux.

mod layers;
mod process_tree;

use std::fs::{self, Permissions};
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::{CommandExt, parent_id};
use std::path::Path;
use std::process::{self, Command, Stdio};

pub use layers::Layers;
pub use process_tree::ProcessTree;

/// A stream in both directions, whose reads can time out.
pub type Channel = std::os::unix::net::UnixStream;

/// The library that watches a run from inside the JVM, which `build.rs` compiles.
pub fn agent() -> io::Result<&'static [u8]> {
    Ok(include_bytes!(concat!(env!("OUT_DIR"), "/agent")))
}

/// Our end of a new channel, and the other as a process's standard input.
pub fn channel() -> io::Result<(Channel, Stdio)> {
    let (ours, theirs) = Channel::pair()?;
    Ok((ours, OwnedFd::from(theirs).into()))
}

/// Keeps Ctrl-C from reaching the command's process.
pub fn shield_from_terminal(command: &mut Command) {
    command.process_group(0);
}

/// Has the command's process killed when the *thread* that spawned it ends, even by SIGKILL.
pub fn die_with_parent(command: &mut Command) {
    let parent = process::id();
    // SAFETY: between fork and exec, this makes two system calls, and neither allocates nor locks.
    unsafe { command.pre_exec(move || signal_at_death_of(parent, libc::SIGKILL)) };
}

fn signal_at_death_of(parent: u32, signal: libc::c_int) -> io::Result<()> {
    // SAFETY: this request takes one signal number and touches no memory.
    unsafe { libc::prctl(libc::PR_SET_PDEATHSIG, signal as libc::c_ulong) };
    // The parent may have died just before.
    if parent_id() == parent {
        Ok(())
    } else {
        Err(io::ErrorKind::Interrupted.into())
    }
}

pub fn symlink(target: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

/// Removes a folder, though a program took away the permissions of folders in it. No link is followed.
pub fn remove_tree(folder: &Path) -> io::Result<()> {
    let mut locked = vec![folder.to_owned()];
    while let Some(folder) = locked.pop() {
        fs::set_permissions(&folder, Permissions::from_mode(0o700))?;
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            if entry.file_type()?.is_dir() {
                locked.push(entry.path());
            }
        }
    }
    fs::remove_dir_all(folder)
}

/// The result of a system call that returns -1 when it fails.
fn checked<T: From<i8> + PartialEq>(result: T) -> io::Result<T> {
    if result == T::from(-1) {
        Err(io::Error::last_os_error())
    } else {
        Ok(result)
    }
}
