//! What we refuse to read. Each limit is far above anything that a build tool produces.

/// The most bytes that one entry or class file may hold once inflated.
pub const ENTRY_SIZE: usize = 64 << 20;
