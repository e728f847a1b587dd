//! Jar manifests and signature files, read as strictly as the JVM reads them.

use std::borrow::Cow;

use bytes::Bytes;
use hashbrown::HashMap;

/// The longest line that the JVM accepts, without its ending.
const LONGEST_LINE: usize = 511;
const LONGEST_NAME: usize = 70;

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

    fn add(&mut self, header: &Header<'_>) {
        self.0.push((
            String::from_utf8_lossy(header.name).into(),
            String::from_utf8_lossy(&header.value).into(),
        ));
    }
}

/// `META-INF/MANIFEST.MF`, as far as it is well formed.
#[derive(Clone, Debug, Default)]
pub struct Manifest {
    text: Bytes,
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
    pub fn parse(text: Bytes) -> Self {
        let (mut main, mut fault) = (Section::default(), None);
        for header in Headers::of(&text) {
            match header {
                Ok(header) if header.place == Place::Main => main.add(&header),
                Ok(_) => {}
                Err(malformed) => fault = Some(malformed),
            }
        }
        Self { text, main, fault }
    }

    pub fn main(&self) -> &Section {
        &self.main
    }

    /// The other sections, by their `Name`. A signed jar has one for each entry, so they are read on demand.
    pub fn sections(&self) -> HashMap<String, Section> {
        let mut sections: HashMap<String, Section> = HashMap::new();
        let mut current = None;
        for header in Headers::of(&self.text).flatten() {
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

    /// The text of the main section, with the empty line that ends it.
    pub(super) fn main_text(&self) -> &[u8] {
        let mut lines = Headers::of(&self.text);
        while let Ok(Some([_, ..])) = lines.line() {}
        &self.text[..self.text.len() - lines.rest.len()]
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
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Main,
    StartOfSection,
    WithinSection,
}

struct Header<'a> {
    place: Place,
    name: &'a [u8],
    value: Cow<'a, [u8]>,
}

/// The headers of a manifest, up to and including its first fault.
struct Headers<'a> {
    rest: &'a [u8],
    line: usize,
    place: Place,
}

impl<'a> Headers<'a> {
    fn of(text: &'a [u8]) -> Self {
        Self {
            rest: text,
            line: 0,
            place: Place::Main,
        }
    }

    /// The next line. The JVM ignores a last line that has no ending.
    fn line(&mut self) -> Result<Option<&'a [u8]>, &'static str> {
        self.line += 1;
        let end = memchr::memchr2(b'\n', b'\r', self.rest);
        if end.unwrap_or(self.rest.len()) > LONGEST_LINE {
            return Err("is longer than 511 bytes");
        }
        let Some((line, rest)) = end.map(|end| self.rest.split_at(end)) else {
            return Ok(None);
        };
        self.rest = rest.strip_prefix(b"\r\n").unwrap_or(&rest[1..]);
        Ok(Some(line))
    }

    fn header(&mut self) -> Result<Option<Header<'a>>, &'static str> {
        let line = loop {
            match self.line()? {
                None => return Ok(None),
                Some([]) => self.place = Place::StartOfSection,
                Some(line) => break line,
            }
        };
        if line.starts_with("\u{FEFF}".as_bytes()) {
            return Err("starts with a byte-order mark");
        }
        let (name, rest) = line.split_at(memchr::memchr(b':', line).unwrap_or(line.len()));
        let is_name = (1..=LONGEST_NAME).contains(&name.len())
            && name
                .iter()
                .all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_'));
        let mut value = Cow::Borrowed(
            rest.strip_prefix(b": ")
                .filter(|_| is_name)
                .ok_or("is not `Name: value`")?,
        );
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
        Ok(Some(Header { place, name, value }))
    }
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
