//! Indexes that build tools write with Java's `DataOutputStream`.

use crate::names::mutf8;

/// What is left to read. Each read gives `None` past the end.
pub struct DataInput<'a>(pub &'a [u8]);

impl DataInput<'_> {
    fn array<const N: usize>(&mut self) -> Option<[u8; N]> {
        self.0.split_off(..N)?.try_into().ok()
    }

    pub fn boolean(&mut self) -> Option<bool> {
        self.array().map(|[byte]| byte != 0)
    }

    pub fn short(&mut self) -> Option<u16> {
        self.array().map(u16::from_be_bytes)
    }

    pub fn int(&mut self) -> Option<u32> {
        self.array().map(u32::from_be_bytes)
    }

    pub fn text(&mut self) -> Option<String> {
        let length = usize::from(self.short()?);
        Some(mutf8::decode(self.0.split_off(..length)?).into_owned())
    }
}
