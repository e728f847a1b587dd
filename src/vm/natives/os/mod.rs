//! Natives that stand for the JDK's C libraries: files, sockets, processes, compression and the platform's settings.

mod blocking;
mod errors;
mod io;
mod locale;
mod process;
mod properties;
mod raw;
mod signal;
mod text;
mod zip;

use super::Class;

pub const TABLES: &[&[Class]] = &[
    io::console::CLASSES,
    io::descriptor::CLASSES,
    io::file_system::CLASSES,
    io::streams::CLASSES,
    process::environment::CLASSES,
    properties::CLASSES,
    signal::CLASSES,
    zip::checksums::CLASSES,
    zip::compression::CLASSES,
];
