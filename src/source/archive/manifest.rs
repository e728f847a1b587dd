//! Jar manifests and signature files, read as strictly as the JVM reads them.

use std::borrow::Cow;

use bytes::Bytes;
use hashbrown::HashMap;

use crate::dialect::Dialect;

/// The longest line that the JVM accepts, without its ending.
const LONGEST_LINE: usize = 511;
const LONGEST_NAME: usize = 70;
/// The JVM reads a manifest in blocks of this size.
const BLOCK_SIZE: usize = 8192;

/// The attributes of the whole jar, or of one entry or package.
#[derive(Clone, Debug, Default)]
pub struct Section(Vec<(String, String)>);

impl Section {
    /// The value of an attribute, whose name may be in any case. Of several, the last counts.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.0
            .iter()
            .rfind(|(found, _)| found.eq_ignore_ascii_case(name))
            .map(|(_, value)| value.as_str())
    }

    /// Whether the attribute is `true`, if it is there.
    pub fn flag(&self, name: &str) -> Option<bool> {
        self.get(name)
            .map(|value| value.eq_ignore_ascii_case("true"))
    }

    /// Each name with its value, in the order of the file.
    pub fn attributes(&self) -> &[(String, String)] {
        &self.0
    }

    fn add(&mut self, header: &Header<'_>) {
        self.0.push((
            String::from_utf8_lossy(header.name).into(),
            String::from_utf8_lossy(&header.value).into(),
        ));
    }
}

/// `META-INF/MANIFEST.MF`, as far as it is well formed.
#[derive(Clone, Debug)]
pub struct Manifest {
    text: Bytes,
    dialect: Dialect,
    main: Section,
    fault: Option<Malformed>,
}

/// Why the JVM cannot read a manifest.
#[derive(Clone, Debug, thiserror::Error)]
#[error("line {line} of the jar's manifest {problem}")]
pub struct Malformed {
    line: usize,
    problem: &'static str,
    pub in_main_section: bool,
}

impl Manifest {
    pub fn parse(text: Bytes, dialect: Dialect) -> Self {
        let (mut main, mut fault) = (Section::default(), None);
        for header in Headers::of(&text, dialect) {
            match header {
                Ok(header) if header.place == Place::Main => main.add(&header),
                Ok(_) => {}
                Err(malformed) => fault = Some(malformed),
            }
        }
        Self {
            text,
            dialect,
            main,
            fault,
        }
    }

    /// A manifest whose data cannot be read to its end.
    pub(super) fn damaged(dialect: Dialect) -> Self {
        let fault = Malformed {
            line: 1,
            problem: "starts data that is damaged",
            in_main_section: true,
        };
        Self {
            fault: Some(fault),
            ..Self::parse(Bytes::new(), dialect)
        }
    }

    /// A signature file of the same jar.
    pub(super) fn parse_alike(&self, text: Bytes) -> Self {
        Self::parse(text, self.dialect)
    }

    pub fn main(&self) -> &Section {
        &self.main
    }

    /// The other sections, by their `Name`. A signed jar has one for each entry, so they are read on demand.
    pub fn sections(&self) -> HashMap<String, Section> {
        let mut sections: HashMap<String, Section> = HashMap::new();
        let mut current = None;
        for header in Headers::of(&self.text, self.dialect).flatten() {
            if header.place == Place::StartOfSection {
                current = Some(
                    sections
                        .entry(String::from_utf8_lossy(&header.value).into())
                        .or_default(),
                );
            } else if let Some(section) = &mut current {
                section.add(&header);
            }
        }
        sections
    }

    pub(super) fn text(&self) -> &[u8] {
        &self.text
    }

    pub(super) fn main_text(&self) -> &[u8] {
        self.section_text_at(0)
    }

    /// The name and the text of each other section, in order.
    pub(super) fn section_texts(&self) -> impl Iterator<Item = (String, &[u8])> {
        let headers = Headers::of(&self.text, self.dialect).flatten();
        headers
            .filter(|header| header.place == Place::StartOfSection)
            .map(|header| {
                (
                    String::from_utf8_lossy(&header.value).into(),
                    self.section_text_at(header.start),
                )
            })
    }

    /// With the empty line that ends it.
    fn section_text_at(&self, start: usize) -> &[u8] {
        let mut lines = Headers::of(&self.text[start..], self.dialect);
        while let Ok(Some([_, ..])) = lines.line() {}
        &self.text[start..start + lines.offset()]
    }

    pub fn fault(&self) -> Option<&Malformed> {
        self.fault.as_ref()
    }

    /// Whether `phrase` occurs anywhere, in any case. The JVM looks so before it bothers to parse.
    pub fn mentions(&self, phrase: &str) -> bool {
        self.text
            .windows(phrase.len())
            .any(|window| window.eq_ignore_ascii_case(phrase.as_bytes()))
    }

    pub(super) fn mentions_class_path(&self) -> bool {
        self.mentions(if self.dialect.reads_multi_release_jars() {
            "Class-Path: "
        } else {
            "Class-Path"
        })
    }
}

/// Which packages a manifest seals.
#[derive(Default)]
pub struct Seals {
    by_default: bool,
    /// By the name of the section, which is a package with a final slash.
    exceptions: HashMap<String, bool>,
}

impl Seals {
    pub fn of(manifest: &Manifest) -> Self {
        if !manifest.mentions("Sealed: ") {
            return Self::default();
        }
        let flag = |(name, section): (String, Section)| Some((name, section.flag("Sealed")?));
        Self {
            by_default: manifest.main().flag("Sealed") == Some(true),
            exceptions: manifest.sections().into_iter().filter_map(flag).collect(),
        }
    }

    pub fn is_empty(&self) -> bool {
        !self.by_default && self.exceptions.is_empty()
    }

    /// Whether a package, given with slashes, is sealed. The unnamed one never is.
    pub fn cover(&self, package: &str) -> bool {
        !package.is_empty()
            && *self
                .exceptions
                .get(&format!("{package}/"))
                .unwrap_or(&self.by_default)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Main,
    StartOfSection,
    WithinSection,
}

struct Header<'a> {
    /// Its offset in the text.
    start: usize,
    place: Place,
    name: &'a [u8],
    value: Cow<'a, [u8]>,
}

/// The headers of a manifest, up to and including its first fault.
struct Headers<'a> {
    length: usize,
    rest: &'a [u8],
    dialect: Dialect,
    line: usize,
    place: Place,
}

impl<'a> Headers<'a> {
    fn of(text: &'a [u8], dialect: Dialect) -> Self {
        Self {
            length: text.len(),
            rest: text,
            dialect,
            line: 0,
            place: Place::Main,
        }
    }

    fn offset(&self) -> usize {
        self.length - self.rest.len()
    }

    /// The next line. The JVM ignores a last line that has no ending.
    fn line(&mut self) -> Result<Option<&'a [u8]>, &'static str> {
        self.line += 1;
        let end = if self.dialect.ends_manifest_lines_at_carriage_returns() {
            memchr::memchr2(b'\n', b'\r', self.rest)
        } else {
            memchr::memchr(b'\n', self.rest)
        };
        if end.unwrap_or(self.rest.len()) > LONGEST_LINE {
            return Err("is longer than 511 bytes");
        }
        let Some((line, rest)) = end.map(|end| self.rest.split_at(end)) else {
            return Ok(None);
        };
        self.rest = &rest[1..];
        // The JVM has no room for the line feed of the longest line, and takes it for an empty line.
        let has_room = line.len() < LONGEST_LINE || self.offset().is_multiple_of(BLOCK_SIZE);
        if rest.starts_with(b"\r\n") && has_room {
            self.rest = &rest[2..];
        }
        Ok(Some(line.strip_suffix(b"\r").unwrap_or(line)))
    }

    fn header(&mut self) -> Result<Option<Header<'a>>, &'static str> {
        const NO_HEADER: &str = "is not `Name: value`";
        let (start, line) = loop {
            let start = self.offset();
            match self.line()? {
                None => return Ok(None),
                Some([]) => self.place = Place::StartOfSection,
                Some(line) => break (start, line),
            }
        };
        let (name, rest) = line.split_at(memchr::memchr(b':', line).unwrap_or(line.len()));
        if line.starts_with(b" ") {
            return Err("continues nothing");
        }
        let mut value = Cow::Borrowed(rest.strip_prefix(b": ").ok_or(NO_HEADER)?);
        let place = self.place;
        if place == Place::StartOfSection {
            if !name.eq_ignore_ascii_case(b"Name") {
                return Err("follows an empty line, but does not start with `Name: `");
            }
            self.place = Place::WithinSection;
        }
        while self.rest.starts_with(b" ") {
            let Some(continuation) = self.line()? else {
                return Ok(None);
            };
            value.to_mut().extend(&continuation[1..]);
        }
        if name.starts_with("\u{FEFF}".as_bytes()) {
            return Err("starts with a byte-order mark");
        } else if !is_name(name) {
            return Err(NO_HEADER);
        }
        Ok(Some(Header {
            start,
            place,
            name,
            value,
        }))
    }
}

fn is_name(name: &[u8]) -> bool {
    (1..=LONGEST_NAME).contains(&name.len())
        && name
            .iter()
            .all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_'))
}

impl<'a> Iterator for Headers<'a> {
    type Item = Result<Header<'a>, Malformed>;

    fn next(&mut self) -> Option<Self::Item> {
        let header = self.header().map_err(|problem| {
            self.rest = &[];
            Malformed {
                line: self.line,
                problem,
                in_main_section: self.place == Place::Main,
            }
        });
        header.transpose()
    }
}
