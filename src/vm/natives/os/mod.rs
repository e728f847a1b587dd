//! Natives that stand for the JDK's C libraries: files, sockets, processes, compression and the platform's settings.

use super::Class;

pub const TABLES: &[&[Class]] = &[];
