//! The syntax of a bundle's manifest: OSGi Core, 3.2.4 to 3.2.6.

use crate::source::Section;

/// `name;name;attribute=value;directive:=value`.
#[derive(Clone, Default)]
pub struct Clause {
    pub names: Vec<String>,
    pub attributes: Vec<Attribute>,
    directives: Vec<(String, String)>,
}

#[derive(Clone)]
pub struct Attribute {
    pub name: String,
    /// Such as `Version` or `List<String>`; empty for a string.
    pub kind: String,
    pub value: String,
}

impl Clause {
    pub fn attribute(&self, name: &str) -> Option<&str> {
        let found = self.attributes.iter().find(|it| it.name == name);
        found.map(|it| it.value.as_str())
    }

    pub fn directive(&self, name: &str) -> Option<&str> {
        let found = self.directives.iter().find(|(known, _)| known == name);
        found.map(|(_, value)| value.as_str())
    }

    pub fn is_optional(&self) -> bool {
        self.directive("resolution") == Some("optional")
    }

    /// That of a package, under either of its names.
    pub fn version(&self) -> Option<&str> {
        self.attribute("version")
            .or_else(|| self.attribute("specification-version"))
    }
}

pub fn header(manifest: &Section, name: &str) -> Vec<Clause> {
    clauses(manifest.get(name).unwrap_or_default())
}

pub fn clauses(text: &str) -> Vec<Clause> {
    let clause = |text| {
        let mut clause = Clause::default();
        for part in split(text, ';') {
            let Some((key, value)) = part.split_once('=') else {
                clause.names.push(unquoted(part));
                continue;
            };
            let value = unquoted(value);
            match key
                .split_once(':')
                .map(|(name, kind)| (name.trim(), kind.trim()))
            {
                Some((name, "")) => clause.directives.push((name.to_owned(), value)),
                typed => {
                    let (name, kind) = typed.unwrap_or((key.trim(), ""));
                    let (name, kind) = (name.to_owned(), kind.to_owned());
                    clause.attributes.push(Attribute { name, kind, value });
                }
            }
        }
        clause
    };
    split(text, ',').map(clause).collect()
}

/// The pieces between the separators that are outside quotes.
fn split(text: &str, separator: char) -> impl Iterator<Item = &str> {
    let (mut is_quoted, mut is_escaped) = (false, false);
    let pieces = text.split(move |c| {
        is_quoted ^= c == '"' && !is_escaped;
        is_escaped = c == '\\' && !is_escaped;
        c == separator && !is_quoted
    });
    pieces.map(str::trim).filter(|piece| !piece.is_empty())
}

fn unquoted(text: &str) -> String {
    text.trim().trim_matches('"').to_owned()
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version([u32; 3], String);

impl Version {
    pub fn parse(text: &str) -> Option<Self> {
        let (mut version, mut parts) = (Self::default(), text.trim().splitn(4, '.'));
        for (number, part) in version.0.iter_mut().zip(&mut parts) {
            *number = if text.trim().is_empty() {
                0
            } else {
                part.parse().ok()?
            };
        }
        version.1 = parts.next().unwrap_or_default().to_owned();
        Some(version)
    }

    /// Whether it is in a range such as `[1.2,2)`, or is at least a single version. `None` if that is malformed.
    pub fn is_in(&self, range: &str) -> Option<bool> {
        let Some((low, high)) = range.trim().split_once(',') else {
            return Some(*self >= Self::parse(range)?);
        };
        let is_above = match low.split_at_checked(1)? {
            ("[", low) => *self >= Self::parse(low)?,
            ("(", low) => *self > Self::parse(low)?,
            _ => return None,
        };
        let is_below = match high.strip_suffix(']') {
            Some(high) => *self <= Self::parse(high)?,
            None => *self < Self::parse(high.strip_suffix(')')?)?,
        };
        Some(is_above && is_below)
    }
}

impl std::fmt::Display for Version {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self([major, minor, micro], qualifier) = self;
        let dot = if qualifier.is_empty() { "" } else { "." };
        write!(formatter, "{major}.{minor}.{micro}{dot}{qualifier}")
    }
}

#[cfg(test)]
mod tests {
    use super::{Version, clauses};

    #[test]
    fn quotes_protect_separators() {
        let parsed = clauses(r#"a;b;version="[1,2)";resolution:=optional, c;n:List<Long>="1;2""#);
        assert_eq!(parsed[0].names, ["a", "b"]);
        assert_eq!(parsed[0].version(), Some("[1,2)"));
        assert!(parsed[0].is_optional());
        assert_eq!(parsed[1].attribute("n"), Some("1;2"));
        assert_eq!(parsed.len(), 2);
    }

    #[test]
    fn ranges() {
        let version = Version::parse("1.10.0.final").unwrap();
        for (range, expected) in [
            ("1.9", Some(true)),
            ("[1.10, 2)", Some(true)),
            ("(1,1.10]", Some(false)),
            ("1.11", Some(false)),
            ("[1,", None),
            (",é", None),
            ("one", None),
        ] {
            assert_eq!(version.is_in(range), expected, "{range}");
        }
    }
}
