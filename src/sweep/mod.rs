//! Judging class files: loading and linking each, as one `URLClassLoader` under the platform loader would.

mod contents;
mod parallel;
mod scope;
mod unchanged;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use parallel::{Progress, sweep};
use rayon::prelude::*;
use scope::{Scope, Scopes, ScopesBuilder};
pub use unchanged::confirm_library_unchanged;

use crate::dialect::Dialect;
use crate::error::Error;
use crate::fault::Phase;
use crate::finding::explain::Explainer;
use crate::finding::{Finding, Report, Subject};
use crate::jdk::{Jdk, Launch};
use crate::link;
use crate::names::mutf8;
use crate::source::{
    ClassEntry, Element, Source, SourceError, check_references, expand_class_path, jar_dialect,
};
use crate::static_host::{Loader, LoaderSpec, StaticHost};

/// Loads and links classes without running them, and reports what the JVM would throw.
///
/// ```
/// use classproof::{Jdk, Memory, Verifier};
///
/// let jdk = Jdk::find(None)?;
/// let classes = Memory::new("generated").with_class("demo.Cut", vec![0xCA, 0xFE, 0xBA, 0xBE, 0, 0]);
/// let report = Verifier::new(&jdk).source(classes).run()?;
///
/// assert_eq!(report.findings[0].error, "java.lang.ClassFormatError");
/// assert_eq!(report.findings[0].message, "Truncated class file");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Verifier {
    jdk: Jdk,
    launch: Launch,
    inputs: Vec<Input>,
    dependencies: Vec<Dependency>,
}

/// What is judged. Each must hold a class.
#[derive(Clone)]
enum Input {
    /// With what the user wrote, which may be a wildcard.
    Paths(String, Vec<PathBuf>),
    Source(Arc<dyn Source>),
}

#[derive(Clone)]
enum Dependency {
    Paths(Vec<PathBuf>),
    Source(Arc<dyn Source>),
}

impl Verifier {
    /// A verifier that answers as `jdk` would, with nothing to judge yet.
    pub fn new(jdk: &Jdk) -> Self {
        Self {
            jdk: jdk.clone(),
            launch: Launch::default(),
            inputs: Vec::new(),
            dependencies: Vec::new(),
        }
    }

    /// Judges the classes of a jar, a WAR, an EAR, a jmod, a folder or a class file, and of the archives in it.
    pub fn path(self, path: impl Into<PathBuf>) -> Self {
        let path = path.into();
        self.paths_as_one(&path.display().to_string(), vec![path])
    }

    /// Judges all that a wildcard stands for, of which only some need have classes.
    pub(crate) fn paths_as_one(mut self, wildcard: &str, paths: Vec<PathBuf>) -> Self {
        self.inputs.push(Input::Paths(wildcard.to_owned(), paths));
        self
    }

    /// Judges the classes of any source, such as [`Memory`](crate::Memory).
    pub fn source(mut self, source: impl Source + 'static) -> Self {
        self.inputs.push(Input::Source(Arc::new(source)));
        self
    }

    /// Makes the classes of a jar, a jmod, a folder or a class file available without judging them.
    pub fn dependency(mut self, path: impl Into<PathBuf>) -> Self {
        match self.dependencies.last_mut() {
            Some(Dependency::Paths(paths)) => paths.push(path.into()),
            _ => self.dependencies.push(Dependency::Paths(vec![path.into()])),
        }
        self
    }

    /// Makes the classes of any source available without judging them. It is never listed.
    pub fn dependency_source(mut self, source: impl Source + 'static) -> Self {
        self.dependencies.push(Dependency::Source(Arc::new(source)));
        self
    }

    /// Sets up the JDK as these options of `java` would, such as `--add-exports` and `--enable-preview`.
    pub fn options(self, launch: Launch) -> Self {
        Self { launch, ..self }
    }

    /// Judges every class, on all cores.
    ///
    /// # Errors
    /// If an input cannot be read, changes meanwhile, or has no class. A damaged class is a finding, not an error.
    pub fn run(&self) -> Result<Report, Error> {
        self.open()?.report(&|_, _| {})
    }

    /// Opens the inputs, so that their classes can be judged one by one.
    pub(crate) fn open(&self) -> Result<Subjects, Error> {
        let (host, inputs) = rayon::join(
            || StaticHost::new(&self.jdk, &self.launch, Arc::default()),
            || self.open_inputs(),
        );
        let (scopes, host) = (inputs?, host?);
        let loader = loader_of(&host, &scopes.top);
        Ok(Subjects {
            jdk: self.jdk.clone(),
            host,
            scopes,
            loader,
        })
    }

    fn open_inputs(&self) -> Result<Scopes, Error> {
        let dialect = jar_dialect(self.jdk.dialect(), |name| self.launch.property(name))?;
        let opened: Vec<_> = self
            .inputs
            .par_iter()
            .with_min_len(4)
            .map(|input| input.open(dialect))
            .collect();
        let mut builder = ScopesBuilder::new(dialect);
        let (mut with_classes, mut without_classes) = (Vec::new(), Vec::new());
        for (input, elements) in self.inputs.iter().zip(opened) {
            let mut has_classes = false;
            for element in elements? {
                has_classes |= builder.add_input(element)?;
            }
            if has_classes {
                with_classes.push(input.name());
            } else {
                without_classes.push(input.name());
            }
        }
        let without_classes = outside_whole_folders(without_classes, &with_classes);
        for dependency in &self.dependencies {
            match dependency {
                Dependency::Paths(paths) => _ = builder.top.add_all(paths, false)?,
                Dependency::Source(source) => {
                    _ = builder.top.add(Element::unlisted(source.clone()))
                }
            }
        }
        if self.inputs.is_empty() {
            Err(Error::NoClasses {
                inputs: "the input".to_owned(),
                advice: "",
            })
        } else if without_classes.is_empty() {
            Ok(builder.build())
        } else {
            Err(Error::NoClasses {
                inputs: without_classes.join(", "),
                advice: "; give only inputs that have some, or all the jars of a folder, as in 'lib/*'",
            })
        }
    }
}

/// A shell turns `lib/*.jar` into many inputs, and many a `lib` has a jar of resources. So all the jars of one folder
/// count as one input. This gives those inputs `without_classes` that are not part of such an input with classes.
fn outside_whole_folders<'a>(
    mut without_classes: Vec<&'a str>,
    with_classes: &[&str],
) -> Vec<&'a str> {
    let folders: HashSet<&Path> = without_classes
        .iter()
        .filter_map(|&name| Path::new(name).parent())
        .collect();
    let file = |name: &Path| std::path::absolute(name).ok();
    let mut excused = HashSet::new();
    for folder in folders {
        let jars = expand_class_path(folder.join("*")).unwrap_or_default();
        let jars: HashSet<PathBuf> = jars.iter().filter_map(|jar| file(jar)).collect();
        let among = |names: &[&str]| -> HashSet<PathBuf> {
            names
                .iter()
                .filter_map(|name| file(Path::new(name)))
                .filter(|it| jars.contains(it))
                .collect()
        };
        let (full, empty) = (among(with_classes), among(&without_classes));
        if !full.is_empty() && full.union(&empty).count() == jars.len() {
            excused.extend(empty);
        }
    }
    without_classes.retain(|name| !file(Path::new(name)).is_some_and(|it| excused.contains(&it)));
    without_classes
}

impl Input {
    fn name(&self) -> &str {
        match self {
            Self::Paths(name, _) => name,
            Self::Source(source) => source.location(),
        }
    }

    fn open(&self, dialect: Dialect) -> Result<Vec<Element>, SourceError> {
        let open = |path: &PathBuf| {
            let element = Element::open(path, Some(dialect), true)?;
            check_references(&element, dialect)?;
            Ok(element)
        };
        match self {
            Self::Paths(_, paths) => {
                let elements: Vec<_> = paths.par_iter().with_min_len(4).map(open).collect();
                elements.into_iter().collect()
            }
            Self::Source(source) => Ok(vec![Element::listed(source.clone())?]),
        }
    }
}

/// The classes that a [`Verifier`] judges.
pub struct Subjects {
    jdk: Jdk,
    host: StaticHost,
    scopes: Scopes,
    /// Of the top scope. It lives as long as this, so that a process that is about to end need not free it.
    loader: Loader,
}

fn loader_of(host: &StaticHost, scope: &Scope) -> Loader {
    host.add_loader(LoaderSpec {
        name: "app".into(),
        class_path: scope.class_path.clone(),
        ..LoaderSpec::default()
    })
}

impl Subjects {
    /// The scope of the inputs themselves, and then those of what is nested in them.
    #[cfg(feature = "cli")]
    pub fn scopes(&self) -> impl Iterator<Item = Scope> {
        std::iter::once(self.scopes.top.clone()).chain(self.scopes.nested())
    }

    /// Fails if a file that was read has changed since it was opened.
    pub fn confirm_unchanged(&self) -> Result<(), SourceError> {
        self.scopes.confirm_unchanged()?;
        confirm_library_unchanged(&self.jdk, &self.host)?;
        self.host.confirm_files()
    }

    pub fn report(&self, progress: Progress<'_>) -> Result<Report, Error> {
        let mut report = Report {
            jdk: self.jdk.release(),
            ..Report::default()
        };
        self.judge_scope(&self.scopes.top, &self.loader, progress, &mut report);
        for scope in self.scopes.nested() {
            let loader = loader_of(&self.host, &scope);
            self.judge_scope(&scope, &loader, progress, &mut report);
            loader.unload(&self.host);
        }
        self.confirm_unchanged()?;
        report.findings = Finding::sorted(report.findings.into_iter().map(Box::new).collect());
        Ok(report)
    }

    fn judge_scope(
        &self,
        scope: &Scope,
        loader: &Loader,
        progress: Progress<'_>,
        report: &mut Report,
    ) {
        let (classes, duplicates) = scope.classes();
        let explainer = Explainer::new(&self.host, std::slice::from_ref(loader));
        let earlier = report.classes;
        let outcomes = sweep(
            &classes,
            &|done, total| progress(earlier + done, earlier + total),
            |entry| self.judge(loader, &explainer, entry),
        );
        report.classes += classes.len();
        report.duplicates += duplicates;
        if report.loaders.is_empty() {
            report.loaders = explainer.outline();
        }
        report.hidden_by_jdk += outcomes
            .iter()
            .filter(|findings| findings.is_none())
            .count();
        report
            .findings
            .extend(outcomes.into_iter().flatten().flatten());
    }

    /// Loads and links one class. It gives the findings, or `None` if the JDK's own class takes its place.
    fn judge(
        &self,
        loader: &Loader,
        explainer: &Explainer<'_>,
        entry: &ClassEntry<'_>,
    ) -> Option<Vec<Finding>> {
        let class = match link::load(&self.host, loader, &mutf8::encode(entry.name)) {
            Ok(class) => class,
            Err(thrown) => {
                let subject = Subject {
                    class: entry.name.replace('/', "."),
                    loader: "app".to_owned(),
                    source: loader.data.class_path().elements()[entry.element]
                        .location()
                        .to_owned(),
                };
                return Some(vec![explainer.finding(subject, Phase::Load, &thrown)]);
            }
        };
        if let Err(thrown) = link::link(&self.host, &class) {
            let findings = explainer.link_findings(&class, class.file().as_deref(), &thrown);
            StaticHost::put_away(&class);
            return Some(findings);
        } else if !Arc::ptr_eq(class.loader(), loader) {
            return None;
        }
        // The verdict on it is kept, so its file is not wanted again.
        if !class.is_trusted() {
            class.release_file();
        }
        Some(Vec::new())
    }
}

impl Drop for Subjects {
    fn drop(&mut self) {
        self.loader.unload(&self.host);
    }
}
