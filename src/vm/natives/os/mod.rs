//! Natives that stand for the JDK's C libraries: files, sockets, processes and the platform's settings.

mod accounts;
mod blocking;
pub(super) mod buffer;
mod channels;
mod errors;
mod fs;
pub(super) mod handles;
mod io;
mod locale;
mod net;
pub(super) mod process;
mod properties;
pub(super) mod raw;
mod signal;
mod text;
mod time_zone;
pub(super) mod truncation;

use super::Class;

pub const TABLES: &[&[Class]] = &[
    channels::files::CLASSES,
    channels::locks::CLASSES,
    channels::mapping::CLASSES,
    channels::selectors::CLASSES,
    channels::transfer::CLASSES,
    fs::attributes::CLASSES,
    fs::files::CLASSES,
    fs::mounts::CLASSES,
    fs::users::CLASSES,
    fs::watch::CLASSES,
    io::console::CLASSES,
    io::descriptor::CLASSES,
    io::file_system::CLASSES,
    io::serialization::CLASSES,
    io::streams::CLASSES,
    net::datagrams::CLASSES,
    net::inherited::CLASSES,
    net::interfaces::CLASSES,
    net::names::CLASSES,
    net::options::CLASSES,
    net::sockets::CLASSES,
    net::unix::CLASSES,
    process::environment::CLASSES,
    process::handle::CLASSES,
    process::spawn::CLASSES,
    properties::CLASSES,
    signal::CLASSES,
    time_zone::CLASSES,
];
