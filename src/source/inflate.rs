//! Inflating whole entries.

use std::cell::RefCell;
use std::io;

use libdeflater::Decompressor;

use super::{damaged, limits};

/// No deflate stream expands more than this.
const GREATEST_RATIO: usize = 1032;
/// libdeflate leaves its fast loop this far from the end of its output.
const SLACK: usize = 320;
const WINDOW_BITS: u8 = 15;
const DAMAGED: &str = "its compressed data is damaged";

thread_local! {
    static DECOMPRESSOR: RefCell<Decompressor> = RefCell::new(Decompressor::new());
}

/// Inflates a zlib stream (RFC 1950) of `size` bytes.
pub fn zlib(compressed: &[u8], size: usize) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; size.min(limits::ENTRY_SIZE)];
    let length = DECOMPRESSOR
        .with_borrow_mut(|decompressor| decompressor.zlib_decompress(compressed, &mut bytes))
        .map_err(|_| damaged(DAMAGED))?;
    bytes.truncate(length);
    Ok(bytes)
}

/// The first `size` bytes of a raw deflate stream (RFC 1951), or as many as it has.
pub fn raw(compressed: &[u8], size: usize) -> io::Result<Vec<u8>> {
    let size = size.min(compressed.len().saturating_mul(GREATEST_RATIO));
    let mut bytes = vec![0; size + SLACK];
    let whole = DECOMPRESSOR
        .with_borrow_mut(|decompressor| decompressor.deflate_decompress(compressed, &mut bytes));
    let length = match whole {
        Ok(length) => length.min(size),
        // The JVM stops reading at the declared size, so whatever is wrong beyond it does no harm.
        Err(_) => {
            let mut stream = zlib_rs::Inflate::new(false, WINDOW_BITS);
            let outcome = stream.decompress(
                compressed,
                &mut bytes[..size],
                zlib_rs::InflateFlush::NoFlush,
            );
            if outcome.is_err() && stream.total_out() < size as u64 {
                return Err(damaged(DAMAGED));
            }
            stream.total_out() as usize
        }
    };
    bytes.truncate(length);
    Ok(bytes)
}
