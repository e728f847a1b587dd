//! The versioned TOML files that users write or keep: loader files and baselines.

use std::ops::Range;
use std::path::Path;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use toml::Spanned;

use crate::error::Error;
use crate::source::{SourceError, limits, read_text};

/// The only version of either format so far.
pub const VERSION: u32 = 1;

pub struct SettingsFile {
    location: String,
    text: String,
}

#[derive(Deserialize)]
struct Header {
    version: Spanned<u32>,
}

impl SettingsFile {
    pub fn read(path: &Path) -> Result<Self, Error> {
        let text =
            read_text(path, limits::ENTRY_SIZE).map_err(|cause| SourceError::new(path, cause))?;
        let file = Self {
            location: path.display().to_string(),
            text,
        };
        let Header { version } = file.parse()?;
        if *version.get_ref() != VERSION {
            return Err(file.fault(
                version.span(),
                format!("this classproof reads only `version = {VERSION}`"),
            ));
        }
        Ok(file)
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, Error> {
        toml::from_str(&self.text)
            .map_err(|error| self.fault(error.span().unwrap_or_default(), error.message()))
    }

    /// The file and the line of `span`.
    pub fn place(&self, span: Range<usize>) -> String {
        let line = 1 + self
            .text
            .bytes()
            .take(span.start)
            .filter(|&byte| byte == b'\n')
            .count();
        format!("{}, line {line}", self.location)
    }

    /// The error for what is at `span`.
    pub fn fault(&self, span: Range<usize>, problem: impl Into<String>) -> Error {
        Error::Malformed {
            place: self.place(span),
            problem: problem.into(),
        }
    }
}
