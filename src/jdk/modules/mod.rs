//! Finding modules and resolving them into the boot layer, as the JDK does before it starts a program.

mod finder;
mod graph;
mod system;

pub use graph::ModuleGraph;

use crate::classfile::module_info::ModuleInfo;
use crate::names::Name;
use crate::source::{Element, SourceError};

/// One of the JDK's own loaders.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BuiltinLoader {
    Boot,
    Platform,
    Application,
}

/// A module of the JDK's image or of the module path.
#[derive(Clone)]
pub struct FoundModule {
    pub name: String,
    /// An automatic module's has only what its jar implies.
    pub declaration: ModuleInfo,
    pub is_automatic: bool,
    /// Internal names.
    pub packages: Vec<Name>,
    pub loader: BuiltinLoader,
    /// `None` for one of the image.
    pub content: Option<Element>,
    /// From `--patch-module`. They come before the content.
    pub patches: Vec<Element>,
}

impl FoundModule {
    /// Where it was found, for reports.
    pub fn location(&self) -> String {
        self.content.as_ref().map_or_else(
            || format!("jrt:/{}", self.name),
            |content| content.location().to_owned(),
        )
    }
}

/// Why the JVM would not start, or we cannot tell.
#[derive(Debug, thiserror::Error)]
pub enum ModuleError {
    #[error(transparent)]
    Unreadable(#[from] SourceError),
    #[error(transparent)]
    Refused(#[from] LayerFault),
}

/// The error with which the JVM gives up its boot layer.
#[derive(Clone, Debug, thiserror::Error)]
#[error("the JVM would not start: {error}: {message}")]
pub struct LayerFault {
    /// The exception's binary name.
    pub error: &'static str,
    pub message: String,
    /// The message of the exception's cause.
    pub detail: Option<String>,
    /// The location of the module at fault, if there is one.
    pub location: String,
}

impl LayerFault {
    fn find(message: String, location: &str) -> Self {
        Self {
            error: "java.lang.module.FindException",
            message,
            detail: None,
            location: location.to_owned(),
        }
    }

    fn resolution(message: String, location: &str) -> Self {
        Self {
            error: "java.lang.module.ResolutionException",
            ..Self::find(message, location)
        }
    }

    fn instantiation(message: String, location: &str) -> Self {
        Self {
            error: "java.lang.LayerInstantiationException",
            ..Self::find(message, location)
        }
    }
}
