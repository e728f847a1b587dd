//! Names and descriptors as class files hold them.

use std::borrow::Borrow;
use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use super::mutf8;

/// Modified UTF-8, cheap to clone. It displays as it is stored, so a class name keeps its slashes.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Name(Arc<[u8]>);

impl Name {
    /// The internal name (`java/lang/String`) for a binary name (`java.lang.String`).
    pub fn from_dotted(name: &str) -> Self {
        Self::from(name.replace('.', "/").as_str())
    }

    /// The binary name, with dots.
    pub fn dotted(&self) -> String {
        mutf8::decode(self).replace('/', ".")
    }

    /// The name as `Class.getName` gives it, where a slash comes before the suffix of a hidden class.
    pub fn external(&self, is_hidden: bool) -> Vec<u8> {
        let mut name: Vec<_> = self
            .iter()
            .map(|&byte| if byte == b'/' { b'.' } else { byte })
            .collect();
        if is_hidden && let Some(suffix) = memchr::memrchr(b'+', &name) {
            name[suffix] = b'/';
        }
        name
    }
}

impl From<&[u8]> for Name {
    fn from(bytes: &[u8]) -> Self {
        Self(bytes.into())
    }
}

impl From<Vec<u8>> for Name {
    fn from(bytes: Vec<u8>) -> Self {
        Self(bytes.into())
    }
}

impl From<&str> for Name {
    fn from(text: &str) -> Self {
        Self(mutf8::encode(text).into())
    }
}

impl Deref for Name {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
    }
}

impl Borrow<[u8]> for Name {
    fn borrow(&self) -> &[u8] {
        self
    }
}

impl fmt::Display for Name {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&mutf8::decode(self))
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&mutf8::decode(self), formatter)
    }
}
