//! The kinds of rule that a framework is described by.

use roxmltree::Node;

use super::reading::{files, xml};
use super::{Certainty, Scope};
use crate::classfile::ClassFile;
use crate::error::Error;
use crate::names::Name;
use crate::source::services::is_binary_name;

pub enum Rule {
    Xml(XmlRule),
    /// An origin, and classes with a method that runs at every start, though reflection or many branches lead to it.
    /// A release that has no such method is left alone.
    Runs(&'static str, &'static [(&'static str, &'static str)]),
    /// Applied when the framework starts.
    Once(fn(&mut Scope<'_>) -> Result<(), Error>),
    /// Applied to the classes that are loaded, a batch at a time.
    Loaded {
        /// Whether a class of this name is worth reading.
        is_examined: fn(&Scope<'_>, &str) -> bool,
        apply: fn(&mut Scope<'_>, &[ClassFile]) -> Result<(), Error>,
    },
}

/// A file in XML that names classes.
pub struct XmlRule {
    pub files: Files,
    pub places: &'static [(Place, Manner)],
    /// Whether the framework surely reads an element.
    pub certainty: fn(Node<'_, '_>) -> Certainty,
}

pub enum Files {
    /// Every resource with this path.
    Every(&'static str),
    /// The first of these paths that there is, unless a system property names another file.
    First {
        paths: &'static [&'static str],
        unless_property: &'static str,
    },
}

/// Where an element has the name of a class.
pub enum Place {
    /// The text of the elements of this name.
    Text(&'static str),
    /// This attribute of any element.
    Attribute(&'static str),
    /// `<property name=… value=…>` with one of these names.
    Property(&'static [&'static str]),
}

#[derive(Clone, Copy)]
pub enum Manner {
    /// The framework makes an instance, and calls it through the types that it knows.
    Instance,
    /// It lists the members too, and may call any.
    Component,
}

impl Place {
    fn value(&self, element: Node<'_, '_>) -> Option<String> {
        let name = element.tag_name().name();
        match *self {
            Self::Text(tag) if name == tag => Some(xml::text(element)),
            Self::Attribute(attribute) => Some(element.attribute(attribute)?.trim().to_owned()),
            Self::Property(names)
                if name == "property" && names.contains(&element.attribute("name")?) =>
            {
                element
                    .attribute("value")
                    .map(str::to_owned)
                    .or_else(|| Some(xml::text(element)))
            }
            Self::Text(_) | Self::Property(_) => None,
        }
    }
}

impl XmlRule {
    pub fn apply(&self, scope: &mut Scope<'_>) -> Result<(), Error> {
        for (element, path) in scope.resources(&self.files) {
            let Some(file) = files::xml(element, path)? else {
                continue;
            };
            for node in file.parse()?.descendants() {
                for (place, manner) in self.places {
                    // A placeholder or a framework's own short name is no class.
                    let Some(class) = place
                        .value(node)
                        .filter(|it| is_binary_name(it) && it.contains('.'))
                    else {
                        continue;
                    };
                    let class = Name::from_dotted(&class);
                    let mut by = scope.by(&file.location, (self.certainty)(node));
                    match manner {
                        Manner::Instance => by.instantiate(&class),
                        Manner::Component => by.component(&class),
                    }
                }
            }
        }
        Ok(())
    }
}
