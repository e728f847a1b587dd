//! `java.util.zip`.

pub mod checksums;
pub mod compression;
mod zlib;
