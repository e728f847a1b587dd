//! Why `verify` or `check` could not judge its input.

use crate::source::{Element, SourceError};
use crate::static_host::BootError;

/// Why classes could not be judged.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An input is missing, empty, cut off or not what it should be.
    #[error(transparent)]
    Unreadable(#[from] SourceError),
    /// The JVM would not start with these options.
    #[error(transparent)]
    Boot(#[from] BootError),
    /// A loader file or a baseline is not as its format requires.
    #[error("{place}: {}", problem.replace(char::is_control, " "))]
    Malformed {
        /// The file and the line.
        place: String,
        /// What is wrong there.
        problem: String,
    },
    /// What was asked for makes no sense for these inputs.
    #[error("{0}")]
    Usage(String),
    /// `check` does not know where execution starts.
    #[error("{}. Name the main class, or use --entry", crate::names::printable(.0))]
    NoEntryPoint(String),
    /// The deployment to compare with cannot be judged.
    #[error("in the old deployment")]
    OldDeployment(#[source] Box<Error>),
    /// There is nothing to judge.
    #[error("there are no classes in {}{advice}", inputs.replace(char::is_control, " "))]
    NoClasses {
        /// The locations of the first few inputs.
        inputs: String,
        /// What the user may have meant.
        advice: &'static str,
    },
}

pub(crate) fn require_classes<'a>(
    elements: impl Iterator<Item = &'a Element> + Clone,
) -> Result<(), Error> {
    if elements
        .clone()
        .any(|element| element.class_names().next().is_some())
    {
        return Ok(());
    }
    let holds_jars = elements
        .clone()
        .any(|it| it.archive().is_none() && it.paths().any(|path| path.ends_with(".jar")));
    let advice = if holds_jars {
        "; for the jars in a folder, write 'FOLDER/*'"
    } else {
        ""
    };
    let inputs = elements
        .take(5)
        .map(Element::location)
        .collect::<Vec<_>>()
        .join(", ");
    Err(Error::NoClasses {
        inputs: if inputs.is_empty() {
            "the input".to_owned()
        } else {
            inputs
        },
        advice,
    })
}
