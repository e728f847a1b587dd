//! Classes and files that have gone, and that no instruction needs but something else does.

use std::collections::{BTreeMap, BTreeSet};

use hashbrown::{HashMap, HashSet};

use super::{internal, missing_class};
use crate::check::contents::{Contents, is_resource, package_of};
use crate::check::mentions::{Mention, Search, Way};
use crate::fault::Phase;
use crate::finding::{Finding, Library, Need, Report, Severity, Subject};
use crate::source::{Element, SourceError};

/// Services that only a compiler loads.
const COMPILE_TIME: [&str; 2] = [
    "javax.annotation.processing.Processor",
    "com.sun.source.util.Plugin",
];

/// The classes that a good deployment or a good run had, and this deployment lacks.
pub struct Losses<'l> {
    pub new: &'l Contents<'l>,
    old: Option<&'l Contents<'l>>,
    /// By internal name, each with the jar or folder that had it.
    pub classes: BTreeMap<&'l str, &'l str>,
    /// The jars of which neither a class nor another version is left.
    pub jars: BTreeSet<&'l str>,
}

impl<'l> Losses<'l> {
    pub fn between(old: &'l Contents<'l>, new: &'l Contents<'l>) -> Self {
        let classes = old.units().map(|it| (it.name, it.element.location()));
        let jars = old.elements.iter().map(|(_, it)| it.location());
        Self {
            old: Some(old),
            ..Self::of(classes, jars, new)
        }
    }

    /// Of these classes and their jars, those that `new` lacks.
    pub fn of(
        classes: impl Iterator<Item = (&'l str, &'l str)>,
        jars: impl Iterator<Item = &'l str>,
        new: &'l Contents<'l>,
    ) -> Self {
        let is_replaced = |jar: &str| new.library(Library::of(jar, None).name).is_some();
        let mut jars: BTreeSet<_> = jars
            .filter(|jar| jar.ends_with(".jar") && !is_replaced(jar))
            .collect();
        let mut lost = BTreeMap::new();
        for (class, jar) in classes {
            if new.has_class(class) {
                jars.remove(jar);
            } else {
                lost.insert(class, jar);
            }
        }
        // What the very same release of a library lacks was generated, or is for another JDK.
        lost.retain(|class, jar| !(new.has_release(jar) && new.has_package(package_of(class))));
        Self {
            new,
            old: None,
            classes: lost,
            jars,
        }
    }

    /// Tells each finding that misses one of the classes where that used to be.
    pub fn explain(&self, findings: &mut [Finding]) {
        for finding in findings {
            if let Some(class) = missing_class(finding) {
                self.explain_one(finding, &class);
            }
        }
    }

    fn explain_one(&self, finding: &mut Finding, class: &str) {
        let Some(&jar) = self.classes.get(class) else {
            return;
        };
        let (library, fact) = (
            Library::of(jar, None),
            format!("{} was in {jar}", class.replace('/', ".")),
        );
        finding.explanation.insert(0, fact);
        let package = package_of(class).replace('/', ".");
        let need = finding
            .need
            .get_or_insert_with(|| Box::new(Need::of(package)));
        let wanted = library.version.map(str::to_owned);
        if self.jars.contains(jar) {
            (need.source, need.deployed, need.wanted) = (None, None, wanted);
            (need.library, need.is_declared) = (Some(library.name.to_owned()), true);
            finding.hint = Some(format!("put {library} back"));
        } else if let Some(successor) = self.new.library(library.name)
            && let Some(deployed) = Library::of(successor.location(), None).version
            && library.version.is_some_and(|version| version != deployed)
        {
            need.source = Some(successor.location().to_owned());
            need.library = Some(library.name.to_owned());
            need.deployed = Some(deployed.to_owned());
            need.wanted = need.wanted.take().or(wanted);
            finding.hint = Some(format!(
                "go back to {library}, or update what uses it for {deployed}"
            ));
        }
    }

    /// A finding about a lost class, which `subject` needs.
    pub fn finding(
        &self,
        subject: Subject,
        class: &str,
        rule: &'static str,
        cause: String,
    ) -> Finding {
        let mut finding = Finding::new(subject, Phase::Load, rule, cause);
        finding.reference = Some(class.replace('/', "."));
        self.explain_one(&mut finding, class);
        finding
    }

    /// The subject for a lost class itself.
    pub fn subject(&self, class: &str) -> Subject {
        Subject {
            class: class.replace('/', "."),
            loader: "app".to_owned(),
            source: self.classes.get(class).copied().unwrap_or_default().into(),
        }
    }

    /// One finding for each lost class that a string, a signature or a resource names, unless it has an error.
    pub fn still_named(&self, findings: &[Finding]) -> Result<Vec<Finding>, SourceError> {
        let errors = findings.iter().filter(|it| it.severity == Severity::Error);
        let mut reported: HashSet<String> = errors
            .map(|it| missing_class(it).unwrap_or_else(|| internal(&it.class)))
            .collect();
        let search = Search::for_classes(self.classes.keys().copied());
        let mentions = search.among(self.new)?;
        let mut weighed: Vec<_> = mentions
            .iter()
            .filter_map(|it| Some((self.weigh(it)?, it)))
            .collect();
        weighed.sort_by_key(|&(severity, mention)| (severity, mention.way));
        weighed.retain(|(_, mention)| reported.insert(mention.target.to_owned()));
        let finding = |(severity, mention): (Severity, &Mention<'_>)| {
            let class = mention.target.replace('/', ".");
            let cause = format!("class {class} has gone, but is still named");
            let subject = self.new.subject(mention, &class);
            let mut finding = self.finding(subject, mention.target, "class-gone", cause);
            finding.message = format!("{} names {class}, which has gone", mention.namer());
            Finding {
                severity,
                ..finding
            }
        };
        Ok(weighed.into_iter().map(finding).collect())
    }

    fn weigh(&self, mention: &Mention<'_>) -> Option<Severity> {
        // The JVM passes over an annotation whose class is missing.
        let is_annotation = || self.old.is_none_or(|old| old.is_annotation(mention.target));
        match mention.way {
            // The analysis has judged these.
            Way::Reference => None,
            Way::Signature if self.old.is_some() && is_annotation() => None,
            way if self.is_own_business(mention, self.classes[mention.target]) => {
                (way == Way::Resource).then_some(Severity::Warning)
            }
            _ => Some(Severity::Error),
        }
    }

    /// Whether a library has dropped something of its own from `jar`, and names it in a file that is new too.
    fn is_own_business(&self, mention: &Mention<'_>, jar: &str) -> bool {
        let (before, now) = (
            Library::of(jar, None),
            Library::of(mention.element.location(), None),
        );
        before.name == now.name
            && match self.old {
                Some(old) => !self.new.has_same_file(old, mention.path),
                None => before.version != now.version,
            }
    }
}

/// The classes that were registered in a file under `META-INF`, such as service providers, and have gone together
/// with their registration, though what reads that file is still there.
pub fn registrations(losses: &Losses<'_>, old: &Contents<'_>) -> Result<Vec<Finding>, SourceError> {
    let new = losses.new;
    let is_registry = |path: &str| path.starts_with("META-INF/") && is_resource(path);
    let lost = Search::for_classes(losses.classes.keys().copied());
    let mut registered = lost.among_files(old, is_registry)?;
    if registered.is_empty() {
        return Ok(Vec::new());
    }
    let paths: HashSet<&str> = registered.iter().map(|it| it.path).collect();
    let in_new = |search: &Search<'_>| -> Result<Vec<(String, String)>, SourceError> {
        let mentions = search.among_files(new, |path| paths.contains(path))?;
        let pair = |it: &Mention<'_>| (it.path.to_owned(), it.target.to_owned());
        Ok(mentions.iter().map(pair).collect())
    };
    let kept: HashSet<_> = in_new(&lost)?.into_iter().collect();
    let gained = new.units().map(|it| it.name);
    let gained = Search::for_classes(gained.filter(|it| !old.has_class(it)));
    let renewed: HashMap<_, _> = in_new(&gained)?.into_iter().collect();
    let readers = Search::for_resources(paths.iter().copied());
    let read: HashSet<&str> = readers.among(new)?.iter().map(|it| it.target).collect();
    registered.retain(|it| {
        !kept.contains(&(it.path.to_owned(), it.target.to_owned()))
            && (read.contains(it.path) || is_named_after_class(new, it.path))
    });

    let finding = |mention: &Mention<'_>| {
        let Mention { path, target, .. } = *mention;
        let cause = format!("{path} no longer registers {}", target.replace('/', "."));
        let mut finding = losses.finding(losses.subject(target), target, "provider-gone", cause);
        let jar = mention.element.location();
        let is_upgraded = Library::of(jar, None).version.is_some() && !losses.jars.contains(jar);
        let is_dropped = is_upgraded || new.has_package(package_of(target));
        if let Some(successor) = renewed.get(path) {
            finding.severity = Severity::Warning;
            let fact = format!("{} is new there", successor.replace('/', "."));
            finding.explanation.push(fact);
        } else if is_dropped && !losses.jars.contains(jar) {
            finding.severity = Severity::Warning;
        }
        finding
    };
    Ok(registered.iter().map(finding).collect())
}

/// Whether a file's name starts with that of a class of the deployment or the JDK, as a service file's does.
fn is_named_after_class(contents: &Contents<'_>, path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    !COMPILE_TIME.contains(&name)
        && [name, stem].into_iter().any(|class| {
            let class = internal(class);
            contents.has_class(&class) || contents.jdk_has(&class)
        })
}

/// The files that have gone, and whose paths are constants of code that has not changed.
pub fn resources(losses: &Losses<'_>, old: &Contents<'_>) -> Result<Vec<Finding>, SourceError> {
    let new = losses.new;
    let mut lost: HashMap<&str, &Element> = old.resources().collect();
    for (path, _) in new.resources() {
        lost.remove(path);
    }
    let mut mentions = Search::for_resources(lost.keys().copied()).among(new)?;
    mentions.retain(|it| new.has_same_file(old, it.path));
    let finding = |mention: &Mention<'_>| {
        let (path, jar) = (mention.target, lost.remove(mention.target)?.location());
        let cause = format!("resource {path} has gone, but is still named");
        let subject = new.subject(mention, path);
        let library = Library::of(jar, None);
        let is_upgraded = library.version.is_some() && new.library(library.name).is_some();
        Some(Finding {
            severity: if is_upgraded {
                Severity::Warning
            } else {
                Severity::Error
            },
            message: format!("{} names {path}, which has gone", mention.namer()),
            reference: Some(path.to_owned()),
            explanation: vec![format!("it was in {jar}")],
            hint: Some("put the file back".to_owned()),
            ..Finding::new(subject, Phase::Load, "resource-gone", cause)
        })
    };
    Ok(mentions.iter().filter_map(finding).collect())
}

/// The jars that have gone and that no error speaks of. It is one if execution started in such a jar.
pub fn libraries(
    losses: &Losses<'_>,
    old: &Contents<'_>,
    before: &Report,
    findings: &[Finding],
) -> Vec<Finding> {
    let started: HashMap<&str, &str> = (before.entry_points.iter())
        .filter_map(|it| Some((old.source_of(&internal(&it.name))?, it.name.as_str())))
        .collect();
    let finding = |jar: &str| {
        let (severity, fact) = match started.get(jar) {
            Some(class) => (Severity::Error, format!("its {class} was an entry point")),
            None => (Severity::Warning, "nothing was seen to need it".to_owned()),
        };
        Finding {
            severity,
            explanation: vec![fact],
            ..library_finding(jar)
        }
    };
    unexplained(losses, findings).map(finding).collect()
}

/// The jars that have gone without an error that says so.
pub fn unexplained<'l>(
    losses: &Losses<'l>,
    findings: &[Finding],
) -> impl Iterator<Item = &'l str> + use<'l> {
    let errors = findings.iter().filter(|it| it.severity == Severity::Error);
    let explained: HashSet<&str> = errors
        .filter_map(|it| it.need.as_ref()?.library.as_deref())
        .collect();
    let mut jars = losses.jars.clone();
    jars.retain(|jar| !explained.contains(Library::of(jar, None).name));
    jars.into_iter()
}

pub fn library_finding(jar: &str) -> Finding {
    let library = Library::of(jar, None);
    let subject = Subject {
        class: library.name.to_owned(),
        loader: "app".to_owned(),
        source: jar.to_owned(),
    };
    let cause = format!("{library} has gone");
    Finding {
        hint: Some(format!("put {library} back")),
        ..Finding::new(subject, Phase::Load, "library-gone", cause)
    }
}
