//! Files mapped into memory.

use std::fs::File;
use std::io;
use std::path::Path;
use std::sync::Arc;

use bytes::Bytes;
use memmap2::Mmap;

/// The contents of a file, read from disk only where they are touched.
#[derive(Clone, Debug)]
pub struct Mapping(Arc<Mmap>);

impl Mapping {
    pub fn of(path: &Path) -> io::Result<Self> {
        let file = File::open(path)?;
        // SAFETY: the mapping is read-only, and sound unless another process rewrites the file in place while we
        // run. The JVM, which maps such files too, makes the same assumption.
        Ok(Self(Arc::new(unsafe { Mmap::map(&file) }?)))
    }

    pub fn bytes(&self) -> Bytes {
        Bytes::from_owner(self.clone())
    }

    /// Stops the pages of `part` from counting as our memory, until they are touched again.
    pub fn release(&self, part: &[u8]) {
        let offset = part.as_ptr().addr().wrapping_sub(self.0.as_ptr().addr());
        if cfg!(unix)
            && self
                .0
                .get(offset..)
                .is_some_and(|rest| part.len() <= rest.len())
        {
            // SAFETY: the range lies in a shared, read-only mapping of a file, whose pages come back unchanged.
            // The call is only advice, so its failure loses nothing.
            #[cfg(unix)]
            let _ = unsafe {
                self.0.unchecked_advise_range(
                    memmap2::UncheckedAdvice::DontNeed,
                    offset,
                    part.len(),
                )
            };
        }
    }
}

impl AsRef<[u8]> for Mapping {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}
