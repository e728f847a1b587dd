//! Classes and files that have gone, and that no instruction needs but something else does.

use std::collections::{BTreeMap, BTreeSet};

use hashbrown::{HashMap, HashSet};

use super::{internal, missing_class};
use crate::check::contents::{Contents, is_resource, package_of};
use crate::check::mentions::{Mention, Search, Way};
use crate::fault::Phase;
use crate::finding::{EntryPoint, Finding, Library, Need, Report, Severity, Subject};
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
        let mut losses = Self::of(classes, old.locations(), new);
        if old.deployment.jdk.release() != new.deployment.jdk.release() {
            losses.forgive_same_releases();
        }
        Self {
            old: Some(old),
            ..losses
        }
    }

    /// What the very same release of a library lacks was generated, or is for another JDK.
    pub fn forgive_same_releases(&mut self) {
        let new = self.new;
        (self.classes)
            .retain(|class, jar| !(new.has_release(jar) && new.has_package(package_of(class))));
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
        } else if let Some((_, successor)) = self.new.library(library.name)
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

    /// One finding for each lost class that a string, a signature or a resource names, unless an error says that the
    /// class or its jar is missed.
    pub fn still_named(&self, findings: &[Finding]) -> Result<Vec<Finding>, SourceError> {
        let (mut reported, mut pairs) = (HashSet::new(), HashSet::new());
        for finding in findings.iter().filter(|it| it.severity == Severity::Error) {
            let class = missing_class(finding).unwrap_or_else(|| internal(&finding.class));
            let jar = self
                .classes
                .get(&*class)
                .filter(|&it| self.jars.contains(it));
            pairs.extend(jar.map(|&jar| (finding.source.as_str(), jar)));
            reported.insert(class);
        }
        let search = Search::for_classes(self.classes.keys().copied());
        let mut mentions = search.among(self.new)?;
        mentions.retain(|it| !pairs.contains(&(it.element.location(), self.classes[it.target])));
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

    /// The lost classes that a generator made for a class that is still there. Such a class is found by adding to the
    /// other's name, so nothing names it.
    pub fn companions(&self, findings: &[Finding]) -> Vec<Finding> {
        let errors = findings.iter().filter(|it| it.severity == Severity::Error);
        let reported: HashSet<_> = errors.filter_map(|it| it.reference.as_deref()).collect();
        let finding = |(&class, &jar): (&&str, &&str)| {
            let simple = class.rfind('/').map_or(0, |slash| slash + 1);
            let suffixes = class.match_indices('_').chain(class.match_indices("$$"));
            let mut owners = suffixes
                .filter(|&(at, _)| at > simple)
                .map(|(at, _)| &class[..at]);
            // People write such names too, so it counts only if a run used it and nothing has taken its place.
            let implemented = || {
                let owner = class.strip_suffix("Impl").filter(|_| self.old.is_none())?;
                (self.new.has_class(owner) && !self.new.has_subtype(owner)).then_some(owner)
            };
            let owner = owners
                .find(|owner| self.new.has_class(owner))
                .or_else(implemented)?;
            let library = Library::of(jar, None);
            let is_same = match self.old {
                Some(old) => self.new.has_same_file(old, &format!("{owner}.class")),
                // A compiler numbers the closures that it makes.
                None => !class.contains(|it: char| it.is_ascii_digit()) && jar.ends_with(".jar"),
            };
            let name = class.replace('/', ".");
            let is_upgraded = library.version.is_some()
                && !self.new.has_jar_named(jar)
                && !self.jars.contains(jar);
            (is_same && !is_upgraded && !reported.contains(&*name)).then(|| {
                let owner = owner.replace('/', ".");
                let cause =
                    format!("class {name}, which is found by the name of {owner}, has gone");
                self.finding(self.subject(class), class, "class-gone", cause)
            })
        };
        self.classes.iter().filter_map(finding).collect()
    }

    fn weigh(&self, mention: &Mention<'_>) -> Option<Severity> {
        match mention.way {
            // The analysis has judged these.
            Way::Reference => None,
            // The JVM passes over an annotation whose class is missing.
            Way::Signature if self.old.is_some_and(|old| old.may_annotate(mention.target)) => None,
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

/// The jars that have gone and that no error speaks of. It is one if they served in a way that needs no reference.
pub fn libraries(
    losses: &Losses<'_>,
    old: &Contents<'_>,
    before: &Report,
    findings: &[Finding],
) -> Result<Vec<Finding>, SourceError> {
    let jars: BTreeSet<_> = unexplained(losses, findings).collect();
    let mut resources: Vec<_> = old.resources().collect();
    resources.retain(|(_, element)| jars.contains(element.location()));
    let readers =
        Search::for_resources(resources.iter().map(|&(path, _)| path)).among(losses.new)?;
    let readers: HashMap<_, _> = readers.iter().rev().map(|it| (it.target, it)).collect();

    let mut uses = HashMap::new();
    for &(path, element) in &resources {
        let jar = element.location();
        if let Some(reader) = readers.get(path) {
            uses.insert(
                jar,
                format!("it had a {path}, which {} names", reader.namer()),
            );
        } else if element.class_names().all(|it| it.ends_with("module-info")) {
            let fact = || format!("it had no classes, but resources such as {path}");
            uses.entry(jar).or_insert_with(fact);
        }
    }
    for EntryPoint { name, .. } in &before.entry_points {
        let jar = old.source_of(&internal(name));
        uses.extend(jar.map(|jar| (jar, format!("its {name} was an entry point"))));
    }
    let finding = |jar: &str| {
        let (severity, fact) = match uses.remove(jar) {
            Some(fact) => (Severity::Error, fact),
            None => (Severity::Warning, "nothing was seen to need it".to_owned()),
        };
        Finding {
            severity,
            explanation: vec![fact],
            ..library_finding(jar)
        }
    };
    Ok(jars.into_iter().map(finding).collect())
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
