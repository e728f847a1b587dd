//! A system to which the harness has not been ported. Generators, cases and classproof's own engine work there.

use std::io;
use std::path::Path;
use std::process::{ChildStdin, Command, ExitStatus, Stdio};

pub type Channel = std::net::TcpStream;

fn unsupported<T>() -> io::Result<T> {
    let reason = "classproof can drive a JVM only on Linux";
    Err(io::Error::new(io::ErrorKind::Unsupported, reason))
}

pub fn agent() -> io::Result<&'static [u8]> {
    unsupported()
}

pub fn channel() -> io::Result<(Channel, Stdio)> {
    unsupported()
}

pub fn shield_from_terminal(_: &mut Command) {}

pub fn die_with_parent(_: &mut Command) {}

pub fn symlink(_target: &Path, _link: &Path) -> io::Result<()> {
    unsupported()
}

pub fn remove_tree(folder: &Path) -> io::Result<()> {
    std::fs::remove_dir_all(folder)
}

pub enum ProcessTree {}

impl ProcessTree {
    pub fn spawn(_: Command) -> io::Result<Self> {
        unsupported()
    }

    pub fn take_input(&mut self) -> Option<ChildStdin> {
        match *self {}
    }

    pub fn try_wait(&mut self) -> io::Result<Option<ExitStatus>> {
        match *self {}
    }
}

pub enum Layers {}

impl Layers {
    pub fn new(_folder: &Path, _stage: &Path) -> io::Result<Self> {
        unsupported()
    }

    pub fn enclose(&self, _: &mut Command) -> io::Result<()> {
        match *self {}
    }
}
