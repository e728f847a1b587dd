//! The properties of a Spring or Micronaut application that its deployment and its command line give.

use hashbrown::HashMap;
use saphyr_parser::{Event, Parser, ScanError};

use crate::check::frameworks::Scope;
use crate::check::frameworks::reading::{files, properties};
use crate::error::Error;

const FOLDERS: [&str; 2] = ["", "config/"];
const YAML: [&str; 2] = ["yaml", "yml"];

/// One file, or one document of it.
type Document = Vec<(String, String)>;

#[derive(Default)]
pub struct Settings {
    values: HashMap<String, String>,
    /// The location of a file in YAML, if there is one.
    pub yaml_file: Option<String>,
}

impl Settings {
    /// Later sources overrule earlier ones, and the profiles that are active add files of their own.
    pub fn read(scope: &Scope<'_>) -> Result<Self, Error> {
        let launch = scope.launch();
        let options = launch
            .arguments
            .iter()
            .filter_map(|it| it.strip_prefix("--")?.split_once('='));
        let mut given = launch.properties.clone();
        given.extend(options.map(|(key, value)| (key.to_owned(), value.to_owned())));

        let mut settings = Self::default();
        let mut documents = settings.documents(scope, "application")?;
        documents
            .iter()
            .filter(|it| profile_of(it).is_none())
            .for_each(|it| settings.add(it));
        settings.add(&given);
        let profiles = settings.profiles();
        for profile in &profiles {
            documents.extend(settings.documents(scope, &format!("application-{profile}"))?);
        }
        let is_active = |wanted: &str| {
            properties::items(wanted).any(|it| profiles.iter().any(|active| active == it))
        };
        documents
            .iter()
            .filter(|it| profile_of(it).is_none_or(is_active))
            .for_each(|it| settings.add(it));
        settings.add(&given);
        Ok(settings)
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.values.get(&relaxed(key)).map(String::as_str)
    }

    /// Whether there is this key, or any below it.
    pub fn has_under(&self, key: &str) -> bool {
        let key = relaxed(key);
        let mut rests = self.values.keys().filter_map(|it| it.strip_prefix(&key));
        rests.any(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
    }

    pub fn profiles(&self) -> Vec<String> {
        let keys = ["spring.profiles.active", "spring.profiles.include"];
        let listed = keys
            .into_iter()
            .filter_map(|key| self.get(key))
            .flat_map(properties::items);
        let mut profiles: Vec<String> = listed.map(str::to_owned).collect();
        if profiles.is_empty() {
            profiles.push(
                self.get("spring.profiles.default")
                    .unwrap_or("default")
                    .to_owned(),
            );
        }
        profiles
    }

    fn add(&mut self, document: &Document) {
        self.values.extend(
            document
                .iter()
                .map(|(key, value)| (relaxed(key), value.trim().to_owned())),
        );
    }

    fn documents(&mut self, scope: &Scope<'_>, name: &str) -> Result<Vec<Document>, Error> {
        let mut documents = Vec::new();
        for (folder, extension) in FOLDERS.iter().flat_map(|folder| {
            YAML.iter()
                .chain(&["properties"])
                .map(move |it| (folder, it))
        }) {
            let path = format!("{folder}{name}.{extension}");
            let Some(element) = scope.holder(&path) else {
                continue;
            };
            let bytes = files::resource(element, &path)?.unwrap_or_default();
            let text = String::from_utf8_lossy(&bytes);
            if !YAML.contains(extension) {
                documents.extend(
                    text.split("\n#---")
                        .map(|it| properties::parse(it.as_bytes())),
                );
                continue;
            }
            let place = files::location(element, &path);
            self.yaml_file = Some(place.clone());
            documents.extend(
                flatten(text.trim_start_matches('\u{FEFF}')).map_err(|error| Error::Malformed {
                    place,
                    problem: format!("it is not valid YAML: {error}"),
                })?,
            );
        }
        Ok(documents)
    }
}

/// Spring takes `max-size`, `maxSize` and `max_size` for one name.
fn relaxed(key: &str) -> String {
    key.replace(['-', '_'], "").to_lowercase()
}

fn profile_of(document: &Document) -> Option<&str> {
    let mut pairs = document.iter();
    pairs
        .find(|(key, _)| relaxed(key) == "spring.config.activate.onprofile")
        .map(|(_, value)| value.as_str())
}

/// A mapping or a sequence that has been begun.
enum Open {
    /// With the key whose value comes next.
    Mapping(Option<String>),
    Sequence,
}

/// Each document's scalars under their dotted paths. Commas join the items of a sequence.
fn flatten(yaml: &str) -> Result<Vec<Document>, ScanError> {
    /// Anything deeper is no setting that a condition asks for.
    const DEEPEST: usize = 32;
    let (mut documents, mut document, mut open) = (Vec::new(), Document::new(), Vec::new());
    for event in Parser::new_from_str(yaml) {
        match (event?.0, open.last_mut()) {
            (Event::DocumentEnd, _) => documents.push(std::mem::take(&mut document)),
            (Event::Scalar(key, ..), Some(Open::Mapping(next @ None))) => {
                *next = Some(key.into_owned());
                continue;
            }
            (Event::MappingStart(..), _) => open.push(Open::Mapping(None)),
            (Event::SequenceStart(..), _) => open.push(Open::Sequence),
            (Event::MappingEnd | Event::SequenceEnd, _) => _ = open.pop(),
            (Event::Scalar(value, ..), _) => {
                let keys = open.iter().take(DEEPEST).filter_map(|it| match it {
                    Open::Mapping(key) => key.as_deref(),
                    Open::Sequence => None,
                });
                let path = keys.collect::<Vec<_>>().join(".");
                match document.last_mut() {
                    Some((last, items)) if *last == path => *items += &format!(",{value}"),
                    _ => document.push((path, value.into_owned())),
                }
            }
            _ => {}
        }
        if let Some(Open::Mapping(key)) = open.last_mut() {
            *key = None;
        }
    }
    Ok(documents)
}

#[cfg(test)]
mod tests {
    #[test]
    fn yaml_is_flattened() {
        let documents = super::flatten("a:\n  b: [x, y]\n  c: {d: 1}\ne: 2\n---\nf: 3").unwrap();
        let pairs = documents.iter().map(|it| {
            it.iter()
                .map(|(key, value)| format!("{key}={value}"))
                .collect()
        });
        assert_eq!(
            pairs.collect::<Vec<Vec<_>>>(),
            [vec!["a.b=x,y", "a.c.d=1", "e=2"], vec!["f=3"]]
        );
    }
}
