//! Descriptors and configuration files in XML.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use roxmltree::{Document, Node, ParsingOptions};

use crate::error::Error;

/// The text of an XML file.
pub struct XmlFile {
    pub location: String,
    text: String,
}

impl XmlFile {
    pub fn decode(location: String, bytes: &[u8]) -> Result<Self, Error> {
        let Some(encoding) = declared_encoding(bytes) else {
            return Err(malformed(&location, "it declares an unknown encoding"));
        };
        // A byte-order mark overrules the declaration.
        let (text, encoding, has_errors) = encoding.decode(bytes);
        if has_errors {
            let problem = format!("it is not valid {}", encoding.name());
            return Err(malformed(&location, problem));
        }
        let text = text.into_owned();
        Ok(Self { location, text })
    }

    /// Nothing that a DOCTYPE names is fetched.
    pub fn parse(&self) -> Result<Document<'_>, Error> {
        let options = ParsingOptions {
            allow_dtd: true,
            ..ParsingOptions::default()
        };
        Document::parse_with_options(&self.text, options)
            .map_err(|error| malformed(&self.location, format!("it is not valid XML: {error}")))
    }
}

fn malformed(location: &str, problem: impl Into<String>) -> Error {
    Error::Malformed {
        place: location.to_owned(),
        problem: problem.into(),
    }
}

/// XML 1.0, appendix F.
fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    match bytes {
        [b'<', 0, ..] => Some(UTF_16LE),
        [0, b'<', ..] => Some(UTF_16BE),
        [b'<', b'?', b'x', b'm', b'l', rest @ ..] => {
            let declaration = rest.split(|&byte| byte == b'>').next()?;
            match memchr::memmem::find(declaration, b"encoding") {
                Some(start) => {
                    let mut pieces = declaration[start..].split(|byte| b"\"'".contains(byte));
                    Encoding::for_label(pieces.nth(1)?)
                }
                None => Some(UTF_8),
            }
        }
        _ => Some(UTF_8),
    }
}

/// The elements of this name under `node`, at any depth and in any namespace.
pub fn elements<'a, 'text>(
    node: Node<'a, 'text>,
    name: &str,
) -> impl Iterator<Item = Node<'a, 'text>> {
    node.descendants()
        .filter(move |it| it.tag_name().name() == name)
}

/// The text of an element, without comments or the white space around it.
pub fn text(element: Node<'_, '_>) -> String {
    let pieces = element.children().filter(Node::is_text);
    let text: String = pieces.filter_map(|piece| piece.text()).collect();
    text.trim().to_owned()
}

/// The text of each element of this name under `node` that has any.
pub fn texts(node: Node<'_, '_>, name: &str) -> Vec<String> {
    elements(node, name)
        .map(text)
        .filter(|text| !text.is_empty())
        .collect()
}
