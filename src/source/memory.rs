//! Class files held in memory.

use std::collections::BTreeMap;
use std::io;

use bytes::Bytes;

use super::Source;

/// A [`Source`] of bytes that you already have.
#[derive(Clone, Debug)]
pub struct Memory {
    location: String,
    contents: BTreeMap<String, Bytes>,
}

impl Memory {
    /// An empty source, which reports call `location`.
    pub fn new(location: impl Into<String>) -> Self {
        Self {
            location: location.into(),
            contents: BTreeMap::new(),
        }
    }

    /// This source with a class file under a name such as `com.example.Main` or `com/example/Main`.
    #[must_use]
    pub fn with_class(self, name: &str, bytes: impl Into<Bytes>) -> Self {
        self.with_resource(name.replace('.', "/") + ".class", bytes)
    }

    /// This source with any content at `path`.
    #[must_use]
    pub fn with_resource(mut self, path: impl Into<String>, bytes: impl Into<Bytes>) -> Self {
        self.contents.insert(path.into(), bytes.into());
        self
    }
}

impl Source for Memory {
    fn location(&self) -> &str {
        &self.location
    }

    fn read(&self, path: &str) -> io::Result<Option<Bytes>> {
        Ok(self.contents.get(path).cloned())
    }

    fn list(&self) -> io::Result<Vec<String>> {
        Ok(self.contents.keys().cloned().collect())
    }
}
