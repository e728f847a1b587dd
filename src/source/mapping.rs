//! Files mapped into memory.

use std::fs::File;
use std::io;
use std::path::Path;

use bytes::Bytes;
use memmap2::Mmap;

/// The contents of a file, read from disk only where they are touched.
pub fn map(path: &Path) -> io::Result<Bytes> {
    let file = File::open(path)?;
    // SAFETY: the mapping is read-only, and sound unless another process rewrites the file in place while we run.
    // The JVM, which maps the same files, makes the same assumption.
    Ok(Bytes::from_owner(unsafe { Mmap::map(&file) }?))
}
