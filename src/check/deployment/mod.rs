//! A deployment: what people ship, and the loaders that it runs in.

mod agents;
mod application;
mod container;
mod distribution;
mod ear;
mod entry;
mod inputs;
mod loader_file;
mod misplaced;
mod nested;
mod osgi;
mod placeholders;
mod quarkus;
mod shipped;
mod spring_boot;
mod tomcat;
mod topology;
mod usage;
mod war;

use std::path::PathBuf;

pub use entry::Entry;
use rayon::prelude::*;
pub use topology::{Booted, Definer, Parent, Topology};

use super::analysis;
use super::gate::Gate;
use crate::error::Error;
use crate::fault::Phase;
use crate::finding::explain::Explainer;
use crate::finding::{Finding, Report, Subject};
use crate::jdk::modules::LayerFault;
use crate::jdk::{Jdk, Launch, Main};
use crate::names::Name;
use crate::source::{Element, SourceError, jar_dialect};
use crate::static_host::{BootError, Origin};
use crate::sweep::{Progress, confirm_library_unchanged};

/// Predicts the linkage errors of a deployment, without running any of it.
///
/// ```no_run
/// use classproof::{Checker, Jdk, Launch};
///
/// let launch = Launch::parse(["-cp", "app.jar:lib/*", "com.example.Main"])?;
/// let report = Checker::new(&Jdk::find(None)?).options(launch).run()?;
/// for finding in &report.findings {
///     println!("{}: {}", finding.class, finding.cause);
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Checker {
    pub(super) jdk: Jdk,
    pub(super) launch: Launch,
    pub(super) applications: Vec<PathBuf>,
    loader_file: Option<PathBuf>,
    tomcat: Option<PathBuf>,
    /// Whether Tomcat meets the jars of `WEB-INF/lib` the other way round.
    reverses_jars: bool,
    entries: Vec<String>,
    pub(super) lists_notes: bool,
    pub(super) gate: Gate,
}

impl Checker {
    /// A checker that answers as `jdk` would, with nothing to check yet.
    pub fn new(jdk: &Jdk) -> Self {
        let (applications, entries) = (Vec::new(), Vec::new());
        Self {
            jdk: jdk.clone(),
            launch: Launch::default(),
            applications,
            loader_file: None,
            tomcat: None,
            reverses_jars: false,
            entries,
            lists_notes: false,
            gate: Gate::default(),
        }
    }

    /// Takes the class path, the module path, the program and the other options of a `java` command line.
    pub fn options(self, launch: Launch) -> Self {
        Self { launch, ..self }
    }

    /// Adds a WAR or an EAR over the class path, or in front of it a jar, a folder of classes or of jars, or a
    /// distribution with `bin` and `lib`.
    pub fn application(mut self, path: impl Into<PathBuf>) -> Self {
        self.applications.push(path.into());
        self
    }

    /// Adds the loaders that a TOML file describes.
    pub fn loaders(self, file: impl Into<PathBuf>) -> Self {
        Self {
            loader_file: Some(file.into()),
            ..self
        }
    }

    /// Deploys the WARs in the Tomcat that is installed in `home`, with the loaders that its configuration gives.
    /// The system property `catalina.base` says where that is, if not in `home`.
    pub fn tomcat(self, home: impl Into<PathBuf>) -> Self {
        Self {
            tomcat: Some(home.into()),
            ..self
        }
    }

    /// Adds an entry point in place of the default ones: `a.Class`, `a.Class.method` or `a.package.*`.
    pub fn entry(mut self, pattern: impl Into<String>) -> Self {
        self.entries.push(pattern.into());
        self
    }

    /// Whether to list the failures that no entry point leads to, which are otherwise only counted.
    pub fn list_notes(self, lists_notes: bool) -> Self {
        Self {
            lists_notes,
            ..self
        }
    }

    /// Analyses the deployment, on all cores.
    ///
    /// # Errors
    /// If an input cannot be read, there is no class to check, or it is not clear where the application starts.
    pub fn run(&self) -> Result<Report, Error> {
        self.run_with(&|_, _| {}, false)
    }

    /// The report before the [`Gate`] has had its say.
    pub(super) fn run_alone(
        &self,
        progress: Progress<'_>,
        ends_process: bool,
    ) -> Result<Report, Error> {
        let report = match self.judge_in_any_order(progress, ends_process) {
            Ok(report) => report,
            Err(Error::Boot(BootError::Layer(fault))) => Report {
                findings: vec![layer_finding(fault)],
                ..Report::default()
            },
            Err(error) => return Err(error),
        };
        Ok(Report {
            jdk: self.jdk.release(),
            ..report
        })
    }

    /// Tomcat does not sort `WEB-INF/lib`, so a class that is in two of its jars must do from either.
    fn judge_in_any_order(
        &self,
        progress: Progress<'_>,
        ends_process: bool,
    ) -> Result<Report, Error> {
        let mut report = self.judge(progress, ends_process)?;
        if self.tomcat.is_some() && tomcat::has_rival_jars(&report) {
            let reversed = Self {
                reverses_jars: true,
                ..self.clone()
            };
            tomcat::add_errors_of_other_order(&mut report, reversed.judge(progress, ends_process)?);
        }
        Ok(report)
    }

    /// Guessed entry points can confirm a pass. But their errors may be those of code that never runs, so if only
    /// they lead to any, there is no verdict.
    fn judge(&self, progress: Progress<'_>, ends_process: bool) -> Result<Report, Error> {
        let mut deployment = self.open()?;
        let topology = &mut deployment.topology;
        let dialect = jar_dialect(self.jdk.dialect(), |name| self.launch.property(name))?;
        topology.find_applications(dialect)?;
        let (certain, guesses) = (
            topology.entries.clone(),
            std::mem::take(&mut topology.guesses),
        );
        topology.entries.extend(guesses.iter().cloned());
        if guesses.is_empty() || self.gate.trusts_guesses {
            return self.analyse(deployment, progress, ends_process);
        }
        let report = self.analyse(deployment, progress, false)?;
        if !report.has_errors() {
            return Ok(report);
        }
        let doubt = entry::doubt(&report, certain.len()..certain.len() + guesses.len());
        if certain.is_empty() {
            return Err(doubt);
        }
        let mut deployment = self.open()?;
        deployment.topology.entries = certain;
        let report = self.analyse(deployment, progress, ends_process)?;
        if report.has_errors() {
            Ok(report)
        } else {
            Err(doubt)
        }
    }

    fn analyse(
        &self,
        deployment: Deployment,
        progress: Progress<'_>,
        ends_process: bool,
    ) -> Result<Report, Error> {
        let topology = &deployment.topology;
        if topology.entries.is_empty() {
            return Err(Error::NoEntryPoint("there is no entry point".to_owned()));
        }
        let report = analysis::report(&deployment, self.lists_notes, ends_process, progress);
        deployment.confirm_unchanged()?;
        let mut report = report?;
        report
            .entry_points
            .splice(..0, topology.entries.iter().map(|it| it.describe(topology)));
        let Booted { host, loaders, .. } = &deployment.booted;
        report.loaders = Explainer::new(host, loaders).outline();
        if ends_process {
            std::mem::forget(deployment);
        }
        Ok(report)
    }

    /// Reads the inputs and sets up their loaders.
    pub(crate) fn open(&self) -> Result<Deployment, Error> {
        let mut topology = inputs::topology(self)?;
        let booted = topology.boot(&self.jdk, false)?;
        if let Some(Main::Module { module, class }) = topology
            .launch
            .main
            .clone()
            .filter(|_| self.entries.is_empty())
        {
            let found = booted
                .host
                .layer()
                .modules()
                .iter()
                .find(|found| found.name == module);
            let declared = found.and_then(|found| found.declaration.main_class.clone());
            let class = class.as_deref().map(Name::from_dotted).or(declared);
            let class = class.ok_or_else(|| {
                Error::Usage(format!(
                    "module {module} has no main class; write -m {module}/CLASS"
                ))
            })?;
            topology.entries.push(Entry::Main {
                loader: 0,
                class,
                named_by: format!("module {module}"),
            });
        }
        let deployment = Deployment {
            jdk: self.jdk.clone(),
            traces_loading: self.gate.traces_loading,
            topology,
            booted,
        };
        crate::error::require_classes(
            deployment
                .elements()
                .into_iter()
                .map(|(_, _, element)| element),
        )?;
        Ok(deployment)
    }
}

fn layer_finding(
    LayerFault {
        error,
        message,
        detail,
        location,
    }: LayerFault,
) -> Finding {
    let subject = Subject {
        class: "module-info".to_owned(),
        loader: "app".to_owned(),
        source: location,
    };
    let finding = Finding::new(
        subject,
        Phase::Load,
        "boot-layer",
        "the JVM cannot resolve the modules".to_owned(),
    );
    Finding {
        error: error.to_owned(),
        reference: Some(message.clone()),
        message,
        explanation: Vec::from_iter(detail),
        ..finding
    }
}

/// A deployment's loaders, with nothing loaded yet.
pub struct Deployment {
    pub jdk: Jdk,
    pub topology: Topology,
    pub booted: Booted,
    pub(super) traces_loading: bool,
}

/// One class file of a deployment.
#[derive(Clone, Copy)]
pub struct Unit<'a> {
    /// The internal name.
    pub name: &'a str,
    /// The position of its loader.
    pub loader: usize,
    pub origin: Origin,
    pub element: &'a Element,
}

impl Deployment {
    /// Every jar and folder that is not the JDK's, with the position of its loader.
    pub fn elements(&self) -> Vec<(usize, Origin, &Element)> {
        let layer = self.booted.host.layer();
        let in_modules = (0..layer.modules().len()).flat_map(|module| {
            layer
                .elements(module)
                .enumerate()
                .map(move |(element, content)| (0, Origin::Module { module, element }, content))
        });
        let on_class_paths = self
            .topology
            .loaders
            .iter()
            .enumerate()
            .flat_map(|(loader, plan)| {
                let elements = plan.class_path.elements().iter().enumerate();
                elements
                    .map(move |(element, content)| (loader, Origin::ClassPath { element }, content))
            });
        in_modules.chain(on_class_paths).collect()
    }

    /// Fails if a file that was read has changed since it was opened.
    pub fn confirm_unchanged(&self) -> Result<(), SourceError> {
        for plan in &self.topology.loaders {
            plan.class_path.confirm_unchanged()?;
        }
        confirm_library_unchanged(&self.jdk, &self.booted.host)
    }

    /// The classes to analyse: of each name, the first on each loader's class path.
    pub fn units<'a>(&'a self) -> Vec<Unit<'a>> {
        // The launcher of a Spring Boot jar sees the application's classes too, but under their folder's name.
        let is_unpacked_elsewhere = |unit: &Unit<'_>| {
            self.topology.loaders.len() > 1
                && (unit.name.starts_with("BOOT-INF/") || unit.name.starts_with("WEB-INF/"))
        };
        let units_of = |&(loader, origin, element): &(usize, Origin, &'a Element)| -> Vec<_> {
            let unit = |name| Unit {
                name,
                loader,
                origin,
                element,
            };
            let Origin::ClassPath { element: position } = origin else {
                return element.class_names().map(unit).collect();
            };
            let classes = self.topology.loaders[loader]
                .class_path
                .classes_of(position, |_| true);
            classes
                .map(|class| unit(class.name))
                .filter(|unit| !is_unpacked_elsewhere(unit))
                .collect()
        };
        self.elements()
            .par_iter()
            .with_min_len(4)
            .flat_map_iter(units_of)
            .collect()
    }
}
