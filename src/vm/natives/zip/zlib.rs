//! A stream of zlib. Its faster relatives compress to other bytes than the JDK does, which programs can see.

use std::ffi::CStr;
use std::mem::MaybeUninit;

use libz_sys as z;

use crate::vm::Elements;

const WINDOW_BITS: i32 = 15;
const MEMORY_LEVEL: i32 = 8;
const STREAM_SIZE: i32 = size_of::<z::z_stream>() as i32;

pub struct Stream {
    /// Boxed, since zlib keeps its address. Zeroed, it asks for zlib's own allocator.
    state: Box<MaybeUninit<z::z_stream>>,
    deflates: bool,
}

#[derive(Clone, Copy)]
pub enum Step {
    Inflate,
    Deflate { flush: i32 },
    Configure { level: i32, strategy: i32 },
}

pub struct Progress {
    /// One of zlib's codes, as every `i32` that this module gives is.
    pub status: i32,
    pub read: usize,
    pub written: usize,
}

impl Stream {
    /// A stream that deflates with a level and a strategy, or without them inflates.
    pub fn new(settings: Option<(i32, i32)>, is_raw: bool) -> Result<Self, i32> {
        let mut stream = Self {
            state: Box::new(MaybeUninit::zeroed()),
            deflates: settings.is_some(),
        };
        let (state, bits) = (
            stream.state.as_mut_ptr(),
            if is_raw { -WINDOW_BITS } else { WINDOW_BITS },
        );
        // SAFETY: the state is zeroed and has the size given.
        let status = unsafe {
            let version = z::zlibVersion();
            match settings {
                Some((level, strategy)) => z::deflateInit2_(
                    state,
                    level,
                    z::Z_DEFLATED,
                    bits,
                    MEMORY_LEVEL,
                    strategy,
                    version,
                    STREAM_SIZE,
                ),
                None => z::inflateInit2_(state, bits, version, STREAM_SIZE),
            }
        };
        if status == z::Z_OK {
            Ok(stream)
        } else {
            Err(status)
        }
    }

    fn fields(&mut self) -> &mut z::z_stream {
        // SAFETY: zlib has filled in the function pointers, and any bits do for the other fields.
        unsafe { self.state.assume_init_mut() }
    }

    /// The buffers may overlap, so zlib gets only their addresses.
    pub fn advance(&mut self, step: Step, input: Elements<u8>, output: Elements<u8>) -> Progress {
        let state = self.fields();
        (state.next_in, state.avail_in) = (input.as_ptr(), input.len() as u32);
        (state.next_out, state.avail_out) = (output.as_ptr(), output.len() as u32);
        // SAFETY: both buffers outlive the call, and zlib refuses a step for the other direction.
        let status = unsafe {
            match step {
                Step::Inflate => z::inflate(state, z::Z_SYNC_FLUSH),
                Step::Deflate { flush } => z::deflate(state, flush),
                Step::Configure { level, strategy } => z::deflateParams(state, level, strategy),
            }
        };
        Progress {
            status,
            read: input.len() - state.avail_in as usize,
            written: output.len() - state.avail_out as usize,
        }
    }

    pub fn set_dictionary(&mut self, dictionary: Elements<u8>) -> i32 {
        let set = if self.deflates {
            z::deflateSetDictionary
        } else {
            z::inflateSetDictionary
        };
        // SAFETY: zlib copies the dictionary.
        unsafe { set(self.fields(), dictionary.as_ptr(), dictionary.len() as u32) }
    }

    pub fn reset(&mut self) {
        let reset = if self.deflates {
            z::deflateReset
        } else {
            z::inflateReset
        };
        // SAFETY: the stream is initialised, so this cannot fail either.
        unsafe { reset(self.fields()) };
    }

    pub fn adler(&mut self) -> u32 {
        self.fields().adler as u32
    }

    /// Why the last call failed.
    pub fn message(&mut self) -> Option<String> {
        let message = self.fields().msg;
        if message.is_null() {
            return None;
        }
        // SAFETY: zlib's messages are static strings.
        Some(unsafe { CStr::from_ptr(message) }.to_string_lossy().into())
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        let end = if self.deflates {
            z::deflateEnd
        } else {
            z::inflateEnd
        };
        // SAFETY: zlib frees what it allocated, and refuses a stream that it did not initialise.
        unsafe { end(self.state.as_mut_ptr()) };
    }
}
