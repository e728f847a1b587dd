//! Where a class comes from, and who needs it or a jar.

use std::cmp::Reverse;
use std::path::Path;

use hashbrown::HashSet;
use serde::Serialize;

use super::contents::Contents;
use super::mentions::{Mention, Search};
use super::{Checker, Fate};
use crate::error::Error;
use crate::fault::Phase;
use crate::finding::explain::Explainer;
use crate::finding::{Arrival, EntryPoint, Finding, Library, Report, Subject};
use crate::link;
use crate::names::{Name, mutf8, printable};
use crate::source::{Element, SourceError, class_file_path, class_name_at};
use crate::sweep::Progress;

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Answer {
    Class(Box<OfClass>),
    /// Several may have one name.
    Jars(Vec<OfJar>),
}

#[derive(Serialize)]
pub struct OfClass {
    pub name: String,
    /// One for each loader that defines a class of this name.
    pub definitions: Vec<Definition>,
    /// The copies that no loader takes.
    pub hidden: Vec<HiddenCopy>,
    /// Why it cannot be loaded, or the worst place that misses it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub finding: Option<Finding>,
    pub users: Vec<User>,
}

#[derive(Serialize)]
pub struct OfJar {
    #[serde(flatten)]
    pub place: Place,
    /// Those that no earlier jar of its loader has.
    pub classes: usize,
    pub hidden: usize,
    pub reached: usize,
    /// The shortest way into it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub way: Option<Way>,
    /// The services that it registers providers of.
    pub provides: Vec<String>,
    pub users: Vec<User>,
}

/// A jar, a folder or a module of the JDK.
#[derive(PartialEq, Eq, Serialize)]
pub struct Place {
    pub source: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub artifact: Option<String>,
    pub loader: String,
}

#[derive(Serialize)]
pub struct Definition {
    #[serde(flatten)]
    pub place: Place,
    /// What the JDK's classes use of each other is not followed.
    pub is_jdks: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub way: Option<Way>,
}

#[derive(Serialize)]
pub struct HiddenCopy {
    #[serde(flatten)]
    pub place: Place,
    /// Whether a copy that is taken has the same bytes.
    pub is_identical: bool,
}

/// How execution gets to a class.
#[derive(Serialize)]
pub struct Way {
    #[serde(flatten)]
    pub arrival: Arrival,
    /// What makes the first class of the way an entry point, if it is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub entry_point: Option<EntryPoint>,
}

/// A jar or folder that names the class, or classes of the jar.
#[derive(Serialize)]
pub struct User {
    #[serde(flatten)]
    pub place: Place,
    /// How many of its classes and resources do, and how many of those classes are reached.
    pub files: usize,
    pub reached: usize,
    /// One of those files, and a class that it names.
    pub example: String,
    pub names: String,
}

impl Checker {
    /// `subject` is a class, or a jar by its path, its file's name or that without the version.
    pub(crate) fn why(&self, subject: &str, progress: Progress<'_>) -> Result<Answer, Error> {
        let mut checker = self.clone().list_notes(true);
        (checker.gate.trusts_guesses, checker.gate.traces_loading) = (true, true);
        let deployment = checker.open()?;
        let contents = Contents::of(&deployment);
        let class = class_name_at(subject).unwrap_or(subject).replace('.', "/");
        let mut jars = contents.elements.clone();
        jars.retain(|(_, element)| is_called(element, subject) && !contents.has_class(&class));
        if jars.is_empty()
            && (subject.ends_with(".jar") || subject.contains('-'))
            && !contents.has_class(&class)
        {
            let subject = printable(subject);
            return Err(Error::Usage(format!("the deployment has no jar {subject}")));
        }
        let report = checker.run_alone(progress, false)?;
        let inquiry = Inquiry {
            explainer: Explainer::new(&deployment.booted.host, &deployment.booted.loaders),
            reached: (report.arrivals.iter())
                .map(|it| (it.source.as_str(), it.class.as_str()))
                .collect(),
            contents: &contents,
            report: &report,
        };
        let answer = if jars.is_empty() {
            Answer::Class(Box::new(inquiry.of_class(&class)?))
        } else {
            let answers = jars.iter().map(|&(loader, it)| inquiry.of_jar(loader, it));
            Answer::Jars(answers.collect::<Result<_, _>>()?)
        };
        deployment.confirm_unchanged()?;
        Ok(answer)
    }
}

fn is_called(element: &Element, name: &str) -> bool {
    let location = element.location();
    let is_same_file = || {
        let file = std::fs::canonicalize(name);
        file.is_ok_and(|file| std::fs::canonicalize(location).is_ok_and(|it| it == file))
    };
    Path::new(location).ends_with(name) && !name.is_empty()
        || Library::of(location, None).name == name
        || is_same_file()
}

struct Inquiry<'i> {
    contents: &'i Contents<'i>,
    report: &'i Report,
    explainer: Explainer<'i>,
    /// The source and the name of each class that is reached.
    reached: HashSet<(&'i str, &'i str)>,
}

impl<'i> Inquiry<'i> {
    fn of_class(&self, class: &'i str) -> Result<OfClass, SourceError> {
        let (name, path) = (class.replace('/', "."), class_file_path(class.as_bytes()));
        let definitions = self.definitions(class);
        let mut copies = self.contents.elements.clone();
        copies.retain(|(_, element)| element.holds(&path));
        let copies = copies
            .iter()
            .map(|&(loader, it)| (self.place(loader, it), it.checksum(&path)));
        let (taken, hidden): (Vec<_>, Vec<_>) =
            copies.partition(|(place, _)| definitions.iter().any(|it| it.place == *place));
        let hidden = hidden.into_iter().map(|(place, checksum)| HiddenCopy {
            place,
            is_identical: taken.iter().any(|(_, other)| *other == checksum),
        });
        let is_about_it = |it: &&Finding| {
            !it.error.is_empty()
                && (it.class == name && it.phase <= Phase::Link
                    || it.reference.as_ref() == Some(&name))
        };
        let findings = self.report.findings.iter().filter(is_about_it);
        let finding = findings.min_by_key(|it| (it.severity, it.call_path.len()));
        let mut mentions = Search::for_classes([class].into_iter()).among(self.contents)?;
        mentions.retain(|it| it.path != path);
        Ok(OfClass {
            hidden: hidden.collect(),
            finding: finding.cloned(),
            users: self.users(&mentions),
            definitions,
            name,
        })
    }

    fn definitions(&self, class: &str) -> Vec<Definition> {
        let deployment = self.contents.deployment;
        let host = &deployment.booted.host;
        let mut definitions = Vec::new();
        for unit in self.contents.units().filter(|it| it.name == class) {
            if !matches!(deployment.examine(unit), Fate::Hidden(_)) {
                let (place, name) = (
                    self.place(unit.loader, unit.element),
                    class.replace('/', "."),
                );
                let is_it = |it: &&Arrival| (&it.class, &it.loader) == (&name, &place.loader);
                let arrival = self.report.arrivals.iter().find(is_it);
                definitions.push(Definition {
                    way: arrival.map(|it| self.way(it)),
                    is_jdks: false,
                    place,
                });
            }
        }
        let name = Name::from(&*mutf8::encode(class));
        if let Ok(Some(class)) = link::find(host, host.application_loader(), &name)
            && let Subject { source, loader, .. } = self.explainer.subject(&class)
            && definitions.iter().all(|it| it.place.loader != loader)
        {
            let artifact = None;
            definitions.push(Definition {
                place: Place {
                    source,
                    artifact,
                    loader,
                },
                is_jdks: true,
                way: None,
            });
        }
        definitions
    }

    fn of_jar(&self, loader: usize, element: &'i Element) -> Result<OfJar, SourceError> {
        let place = self.place(loader, element);
        let units = self.contents.units();
        let units = units.filter(|it| it.loader == loader && std::ptr::eq(it.element, element));
        let classes: Vec<_> = units.map(|it| it.name).collect();
        let mut mentions = Search::for_classes(classes.iter().copied()).among(self.contents)?;
        mentions.retain(|it| it.element.location() != place.source);
        let arrivals = (self.report.arrivals.iter())
            .filter(|it| (&it.source, &it.loader) == (&place.source, &place.loader));
        let ways = arrivals.clone().map(|it| self.way(it));
        let services = element
            .paths()
            .filter_map(|it| it.strip_prefix("META-INF/services/"));
        Ok(OfJar {
            classes: classes.len(),
            hidden: element.class_names().count().saturating_sub(classes.len()),
            reached: arrivals.count(),
            way: ways.min_by_key(|it| {
                let length = it.arrival.call_path.len();
                (
                    it.entry_point.is_none(),
                    it.entry_point.is_none() && length == 0,
                    length,
                )
            }),
            provides: services
                .filter(|it| !it.is_empty())
                .map(str::to_owned)
                .collect(),
            users: self.users(&mentions),
            place,
        })
    }

    fn way(&self, arrival: &Arrival) -> Way {
        let first = arrival
            .call_path
            .first()
            .map_or(&arrival.class, |it| &it.class);
        let mut entry_points = self.report.entry_points.iter();
        Way {
            entry_point: entry_points.find(|it| it.name == *first).cloned(),
            arrival: arrival.clone(),
        }
    }

    /// Those with the most reached classes first.
    fn users(&self, mentions: &[Mention<'_>]) -> Vec<User> {
        let is_reached = |it: &Mention<'_>| {
            self.reached
                .contains(&(it.element.location(), &*it.namer()))
        };
        let of_elements = mentions.chunk_by(|one, other| std::ptr::eq(one.element, other.element));
        let users = of_elements.filter_map(|mentions| {
            let files = mentions.chunk_by(|one, other| one.path == other.path);
            let example = mentions.iter().min_by_key(|it| (!is_reached(it), it.way))?;
            Some(User {
                place: self.place(example.loader, example.element),
                files: files.clone().count(),
                reached: files.filter(|it| is_reached(&it[0])).count(),
                example: example.namer(),
                names: example.target.replace('/', "."),
            })
        });
        let mut users: Vec<_> = users.collect();
        users.sort_by_cached_key(|it| (Reverse((it.reached, it.files)), it.place.source.clone()));
        users
    }

    fn place(&self, loader: usize, element: &Element) -> Place {
        Place {
            source: element.location().to_owned(),
            artifact: self.explainer.artifact(element),
            loader: self.contents.loader_name(loader),
        }
    }
}
