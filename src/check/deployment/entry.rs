//! Where execution starts.

use std::ops::Range;

use super::Topology;
use crate::error::Error;
use crate::finding::{EntryPoint, Report, Severity};
use crate::names::Name;

/// Where execution starts. Each `loader` is a position among the topology's.
#[derive(Clone, Debug)]
pub enum Entry {
    /// The class that is launched.
    Main {
        loader: usize,
        class: Name,
        named_by: String,
    },
    /// The class of a Java agent, and the name of the method that starts it.
    Agent {
        class: Name,
        method: &'static str,
        named_by: String,
    },
    /// A class that a container instantiates.
    Component {
        loader: usize,
        class: Name,
        named_by: String,
    },
    /// Every class of one element of a class path.
    Element { loader: usize, element: usize },
    /// Every class of the module path.
    ModulePath,
    /// What a user wrote: a class, a method or `package.*`, in one loader or in any.
    Pattern {
        loader: Option<usize>,
        pattern: String,
        named_by: String,
    },
}

impl Entry {
    /// The position of its loader, unless it may be in any.
    pub fn loader(&self) -> Option<usize> {
        match *self {
            Self::Main { loader, .. }
            | Self::Component { loader, .. }
            | Self::Element { loader, .. } => Some(loader),
            Self::Agent { .. } | Self::ModulePath => Some(0),
            Self::Pattern { loader, .. } => loader,
        }
    }

    /// How a report speaks of it.
    pub fn describe(&self, topology: &Topology) -> EntryPoint {
        let all_of = |loader: usize, element: usize| {
            let element = topology.loaders[loader].class_path.elements().get(element);
            format!("all of {}", element.map_or("nothing", |it| it.location()))
        };
        let (name, origin) = match self {
            Self::Main {
                class, named_by, ..
            }
            | Self::Agent {
                class, named_by, ..
            }
            | Self::Component {
                class, named_by, ..
            } => (class.dotted(), named_by.as_str()),
            &Self::Element { loader, element } => (all_of(loader, element), "the layout"),
            Self::ModulePath => ("all of the module path".to_owned(), "the layout"),
            Self::Pattern {
                pattern, named_by, ..
            } => (pattern.clone(), named_by.as_str()),
        };
        EntryPoint {
            name,
            origin: origin.to_owned(),
        }
    }
}

/// The error for a report that has errors only because of the entry points at `guesses`.
pub fn doubt(report: &Report, guesses: Range<usize>) -> Error {
    const MOST_NAMES: usize = 5;
    let shown = report.entry_points[guesses.clone()].iter().take(MOST_NAMES);
    let mut names = shown
        .map(|entry| entry.name.as_str())
        .collect::<Vec<_>>()
        .join(", ");
    if guesses.len() > MOST_NAMES {
        names += &format!(" and {} more", guesses.len() - MOST_NAMES);
    }
    let error = report
        .findings
        .iter()
        .find(|it| it.severity == Severity::Error);
    let example = error.map(|it| format!(", such as in {}: {}", it.source, it.cause));
    Error::NoEntryPoint(format!(
        "it is not clear where the application starts. From {names} there are errors{}",
        example.unwrap_or_default()
    ))
}
