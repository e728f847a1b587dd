//! Inflating whole entries.

use std::cell::RefCell;
use std::io;

use libdeflater::Decompressor;

use super::{damaged, limits};

thread_local! {
    static DECOMPRESSOR: RefCell<Decompressor> = RefCell::new(Decompressor::new());
}

/// Inflates a zlib stream (RFC 1950) of `size` bytes.
pub fn zlib(compressed: &[u8], size: usize) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; size.min(limits::ENTRY_SIZE)];
    let length = DECOMPRESSOR
        .with_borrow_mut(|decompressor| decompressor.zlib_decompress(compressed, &mut bytes))
        .map_err(|_| damaged("its compressed data is damaged"))?;
    bytes.truncate(length);
    Ok(bytes)
}
