//! Natives that stand for the JDK's C libraries: files, sockets, processes, compression and the platform's settings.

mod blocking;
mod channels;
mod errors;
mod fs;
mod handles;
mod io;
mod locale;
mod management;
mod net;
mod null_pointer;
mod process;
mod properties;
mod raw;
mod signal;
mod text;
mod time_zone;
mod zip;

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
    management::memory::CLASSES,
    management::runtime::CLASSES,
    management::system::CLASSES,
    management::threads::CLASSES,
    net::datagrams::CLASSES,
    net::inherited::CLASSES,
    net::interfaces::CLASSES,
    net::names::CLASSES,
    net::options::CLASSES,
    net::sockets::CLASSES,
    net::unix::CLASSES,
    null_pointer::CLASSES,
    process::environment::CLASSES,
    process::handle::CLASSES,
    process::spawn::CLASSES,
    properties::CLASSES,
    signal::CLASSES,
    time_zone::CLASSES,
    zip::checksums::CLASSES,
    zip::compression::CLASSES,
];
