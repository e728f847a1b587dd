//! What we refuse to read. Each limit is far above anything that a build tool produces.

/// The most bytes that a class file, or any other resource that we read whole, may hold once inflated.
pub const ENTRY_SIZE: usize = 64 << 20;

/// The most bytes that the archives inside one archive may hold together once inflated.
pub const NESTED_ARCHIVES_SIZE: usize = 2 << 30;

/// How many archives may enclose one another. A jar in a WAR in an EAR is three.
pub const ARCHIVE_DEPTH: usize = 4;

/// How many applications, and archives that hold archives, `verify` judges in one run. Each has a class path of its own.
pub const NESTS: usize = 1000;

/// The most bytes in an argument file.
pub const ARGUMENT_FILE_SIZE: usize = 16 << 20;
