//! Inflating whole entries.

use std::io;

use zlib_rs::{Inflate, InflateFlush, Status};

use super::{damaged, limits};

/// No deflate stream expands more than this.
const GREATEST_RATIO: usize = 1032;
const WINDOW_BITS: u8 = 15;

/// Inflates a zlib stream (RFC 1950) of `size` bytes.
pub fn zlib(compressed: &[u8], size: usize) -> io::Result<Vec<u8>> {
    first_bytes(
        Inflate::new(true, WINDOW_BITS),
        compressed,
        size.min(limits::ENTRY_SIZE),
        compressed.len(),
    )
}

/// The first `size` bytes of a raw deflate stream (RFC 1951), or as many as it has. The JVM's `portion` of input
/// decides whether damage just after the last of them is seen.
pub fn raw(compressed: &[u8], size: usize, portion: usize) -> io::Result<Vec<u8>> {
    #[cfg(feature = "libdeflate")]
    if let Some(bytes) = fast::whole(compressed, at_most(size, compressed)) {
        return Ok(bytes);
    }
    first_bytes(Inflate::new(false, WINDOW_BITS), compressed, size, portion)
}

fn at_most(size: usize, compressed: &[u8]) -> usize {
    size.min((compressed.len() + 1).saturating_mul(GREATEST_RATIO))
}

/// As the JVM does, this stops at `size`, and gives a stream that is cut off one more byte of zero.
fn first_bytes(
    mut stream: Inflate,
    compressed: &[u8],
    size: usize,
    portion: usize,
) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; at_most(size, compressed)];
    let portion = if portion > 1 << 16 {
        1 << 13
    } else {
        portion.max(1)
    };
    for input in compressed.chunks(portion).chain([&[0][..]]) {
        let room = &mut bytes[stream.total_out() as usize..];
        let status = stream.decompress(input, room, InflateFlush::NoFlush);
        let length = stream.total_out() as usize;
        if status.map_err(|_| damaged("its compressed data is damaged"))? == Status::StreamEnd
            || length == size
        {
            bytes.truncate(length);
            return Ok(bytes);
        }
    }
    Err(damaged("its compressed data is cut off"))
}

/// A shortcut for streams with which nothing is wrong.
#[cfg(feature = "libdeflate")]
mod fast {
    use std::cell::RefCell;

    use libdeflater::Decompressor;

    /// libdeflate leaves its fast loop this far from the end of its output.
    const SLACK: usize = 320;

    thread_local! {
        static DECOMPRESSOR: RefCell<Decompressor> = RefCell::new(Decompressor::new());
    }

    /// The content of a stream that ends after exactly `size` bytes.
    pub fn whole(compressed: &[u8], size: usize) -> Option<Vec<u8>> {
        let mut bytes = vec![0; size + SLACK];
        let length = DECOMPRESSOR.with_borrow_mut(|decompressor| {
            decompressor.deflate_decompress(compressed, &mut bytes)
        });
        bytes.truncate(size);
        (length == Ok(size)).then_some(bytes)
    }
}
