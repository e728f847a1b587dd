//! What a good run loaded: it counts as reached, and must still be there.

use std::collections::BTreeMap;

use hashbrown::{HashMap, HashSet};

use super::callers::Callers;
use super::gone::{self, Losses};
use super::log::{Log, Provenance};
use super::versions::Versions;
use super::{internal, is_required, missing_class, raise};
use crate::check::contents::{Contents, package_of};
use crate::check::deployment::Entry;
use crate::check::{Checker, analysis};
use crate::error::Error;
use crate::fault::Phase;
use crate::finding::{EntryPoint, Finding, Library, Report, Severity};
use crate::names::{Name, printable};
use crate::sweep::Progress;

const WAS_LOADED: &str = "the run in the log loaded this class";
const WAS_NEEDED: &str = "the run in the log loaded the class that is missing";
const IS_REACHED: &str = "a class that the run in the log loaded leads here";

/// `report` is that of `checker`, with its notes.
pub fn apply(
    log: &Log,
    checker: &Checker,
    contents: &Contents<'_>,
    report: &mut Report,
    progress: Progress<'_>,
) -> Result<(), Error> {
    let (count, reached) = from_loaded_classes(log, checker, progress)?;
    report.entry_points.push(EntryPoint {
        name: format!("the {count} classes that it loaded"),
        origin: format!("the run in {}", log.location),
    });
    report.reached = report.reached.max(reached.reached);
    let run = Run::new(log, contents);
    let reached: HashMap<_, _> = reached.findings.iter().map(|it| (key(it), it)).collect();
    let callers = Callers::of(contents, &report.findings);
    let findings = report.findings.iter_mut();
    for finding in findings.filter(|it| !it.error.is_empty() && !callers.is_uncalled(it)) {
        let from_run = reached.get(&key(finding));
        if let Some((severity, reason)) = run.weigh(finding, from_run.map(|it| it.severity)) {
            if finding.severity == Severity::Note
                && let Some(from_run) = from_run
            {
                finding.call_path.clone_from(&from_run.call_path);
            }
            raise(finding, severity, reason);
        }
    }
    run.losses.explain(&mut report.findings);
    let named = run.losses.still_named(&report.findings)?;
    report.findings.extend(named);
    report
        .findings
        .extend(run.losses.companions(&report.findings));
    let gone = run.gone(&report.findings);
    report.findings.extend(gone);
    if report.unchanged.is_none() {
        report
            .findings
            .extend(run.versions.downgrades(contents, &report.findings));
    }
    Ok(())
}

/// How many classes of the deployment the run loaded, and the report with all of their methods as entry points.
fn from_loaded_classes(
    log: &Log,
    checker: &Checker,
    progress: Progress<'_>,
) -> Result<(usize, Report), Error> {
    let mut deployment = checker.open()?;
    let mut units = deployment.units();
    units.retain(|unit| {
        log.classes
            .get(unit.name)
            .is_some_and(|it| *it != Provenance::Jdk)
    });
    let entries: Vec<_> = (units.iter())
        .map(|unit| Entry::Component {
            loader: unit.loader,
            class: Name::from_dotted(unit.name),
            named_by: log.location.clone(),
        })
        .collect();
    let count = entries.len();
    if count == 0 {
        return Err(Error::Usage(format!(
            "the run in {} loaded no class of this deployment",
            printable(&log.location)
        )));
    }
    deployment.topology.entries.extend(entries);
    let report = analysis::report(&deployment, false, false, progress)?;
    deployment.confirm_unchanged()?;
    Ok((count, report))
}

/// What tells a finding from the others of the same deployment.
fn key(finding: &Finding) -> (String, String, Option<String>) {
    let descriptor = finding.site.as_ref().map(|it| it.descriptor.clone());
    let class = format!("{} {}", finding.loader, finding.class);
    (finding.identity(), class, descriptor)
}

/// How a deployed jar compares with those of the run, by their names.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Age {
    Same,
    Changed,
    Unknown,
}

struct Run<'r> {
    log: &'r Log,
    losses: Losses<'r>,
    /// The versions of each library that it used.
    versions: Versions<'r>,
    has_other_jdk: bool,
}

impl<'r> Run<'r> {
    fn new(log: &'r Log, contents: &'r Contents<'r>) -> Self {
        // Proxies claim the jar of the class that they stand for.
        let from_files = || {
            log.classes.iter().filter_map(|(class, from)| match from {
                Provenance::File(jar) if !class.contains("$$") || contents.has_class(class) => {
                    Some((class.as_str(), jar.as_str()))
                }
                _ => None,
            })
        };
        let jars: HashSet<&str> = from_files().map(|(_, jar)| jar).collect();
        let mut losses = Losses::of(from_files(), jars.iter().copied(), contents);
        losses.forgive_same_releases();
        let mut of_jdk = log.classes.iter().filter(|(_, it)| **it == Provenance::Jdk);
        Self {
            log,
            losses,
            versions: Versions::of(jars.into_iter()),
            has_other_jdk: of_jdk.any(|(class, _)| !contents.jdk_has(class)),
        }
    }

    fn age(&self, location: &str) -> Age {
        let library = Library::of(location, None);
        match (self.versions.get(library.name), library.version) {
            (Some(used), Some(version)) if used.contains(version) => Age::Same,
            (Some(used), Some(_)) if !used.is_empty() => Age::Changed,
            _ => Age::Unknown,
        }
    }

    /// `reached` is the severity that the finding has if every method of the loaded classes is called.
    fn weigh(
        &self,
        finding: &Finding,
        reached: Option<Severity>,
    ) -> Option<(Severity, &'static str)> {
        let was_loaded = self.log.classes.contains_key(&internal(&finding.class));
        let missing = missing_class(finding);
        let was_needed = missing.is_some_and(|it| self.losses.classes.contains_key(&*it));
        let age = self.age(&finding.source);
        if was_needed && (was_loaded || reached.is_some()) {
            return Some((Severity::Error, WAS_NEEDED));
        } else if was_loaded && finding.phase == Phase::Load && finding.site.is_none() {
            return Some((Severity::Error, WAS_LOADED));
        } else if reached? != Severity::Error {
            return None;
        }
        // Between jars that the run had too, it has shown no more than that it did without this.
        let is_new = match finding.need.as_ref().map(|it| it.source.as_deref()) {
            Some(Some(supplier)) => {
                let was_used = self
                    .versions
                    .get(Library::of(supplier, None).name)
                    .is_some();
                match (age, self.age(supplier)) {
                    (Age::Same, Age::Same) => false,
                    (Age::Same, Age::Unknown) => was_used,
                    _ => true,
                }
            }
            Some(None) => {
                // The log lists a class even if a probe found that it does not link.
                let is_unavoidable = was_loaded
                    && finding.severity != Severity::Warning
                    && (finding.phase == Phase::Link
                        || (finding.site.as_ref()).is_some_and(|it| it.method == "<clinit>"));
                age == Age::Changed && (is_required(finding) || is_unavoidable)
            }
            None => self.has_other_jdk || age == Age::Changed && finding.phase <= Phase::Link,
        };
        let is_absent = finding.need.as_ref().is_some_and(|it| it.source.is_none());
        let reason = if was_loaded { WAS_LOADED } else { IS_REACHED };
        if is_new {
            Some((Severity::Error, reason))
        } else {
            (!is_absent || age != Age::Same).then_some((Severity::Warning, reason))
        }
    }

    /// The jars that the run used and that have gone, and the same for parts of a jar whose versions cannot be told
    /// apart, such as a shaded one. What has an error already is left out.
    fn gone(&self, findings: &[Finding]) -> Vec<Finding> {
        let Losses { new, classes, .. } = &self.losses;
        let mut gone: Vec<_> = gone::unexplained(&self.losses, findings)
            .map(|jar| {
                let example = classes.iter().find(|&(_, &from)| from == jar);
                let example = example.map_or("", |(class, _)| class).replace('/', ".");
                Finding {
                    explanation: vec![format!("the run in the log loaded {example} from it")],
                    ..gone::library_finding(jar)
                }
            })
            .collect();
        let errors = findings.iter().filter(|it| it.severity == Severity::Error);
        let explained: HashSet<_> = errors
            .filter_map(|it| Some(internal(&it.need.as_ref()?.package)))
            .collect();
        let mut packages = BTreeMap::new();
        for (&class, &jar) in classes {
            let library = Library::of(jar, None);
            let is_upgraded = library.version.is_some() && new.library(library.name).is_some();
            if !is_upgraded && !self.losses.jars.contains(jar) {
                packages.entry(package_of(class)).or_insert((class, jar));
            }
        }
        packages.retain(|package, _| !explained.contains(*package));
        gone.extend(packages.into_iter().map(|(package, (class, jar))| {
            let name = class.replace('/', ".");
            let cause = format!("class {name}, which the run in the log loaded, has gone");
            let subject = self.losses.subject(class);
            // Scripts claim a folder as their source, and a new version may drop a class of its own.
            let is_sure = !new.has_package(package) && !package.is_empty() && jar.ends_with(".jar");
            Finding {
                severity: if is_sure {
                    Severity::Error
                } else {
                    Severity::Warning
                },
                ..self.losses.finding(subject, class, "class-gone", cause)
            }
        }));
        gone
    }
}
