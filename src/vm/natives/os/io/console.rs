//! `java.io.Console`.

use rustix::termios::{self, LocalModes, OptionalActions};

use crate::vm::natives::os::errors::OrThrow;
use crate::vm::natives::os::raw::Fd;
use crate::vm::natives::{Class, native};
use crate::vm::{Ref, Throws, Vm};

pub const CLASSES: &[Class] = &[
    (
        "java/io/Console",
        &[
            native("echo", echo),
            // The console has no encoding apart from the locale's.
            native("encoding", |_: &Vm| -> Ref { None }),
            native("istty", |vm: &Vm| terminals(vm) & 0b11 == 0b11),
            native("ttyStatus", terminals),
        ],
    ),
    ("jdk/internal/io/JdkConsoleImpl", &[native("echo", echo)]),
];

/// A bit for each standard stream that is a terminal.
fn terminals(_: &Vm) -> i32 {
    (0..3)
        .map(|number| i32::from(termios::isatty(Fd(number))) << number)
        .sum()
}

/// Gives the old setting.
fn echo(vm: &Vm, is_on: bool) -> Throws<bool> {
    let mut settings = termios::tcgetattr(Fd(0)).or_io(vm)?;
    let was_on = settings.local_modes.contains(LocalModes::ECHO);
    settings.local_modes.set(LocalModes::ECHO, is_on);
    termios::tcsetattr(Fd(0), OptionalActions::Now, &settings).or_io(vm)?;
    Ok(was_on)
}
