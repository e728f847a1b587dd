//! Judging class files: loading and linking each, as one `URLClassLoader` under the platform loader would.

mod parallel;

use std::path::PathBuf;
use std::sync::Arc;

pub use parallel::{Progress, sweep};
use rayon::prelude::*;

use crate::error::Error;
use crate::fault::Phase;
use crate::finding::explain::Explainer;
use crate::finding::{Finding, Report, Subject};
use crate::jdk::{Jdk, Launch};
use crate::link;
use crate::names::mutf8;
use crate::source::{ClassEntry, ClassPath, ClassPathBuilder, Element, Source};
use crate::static_host::{Class, Loader, LoaderSpec, PredictedError, StaticHost};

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
    subjects: Vec<Input>,
    dependencies: Vec<Input>,
}

#[derive(Clone)]
enum Input {
    Paths(Vec<PathBuf>),
    Source(Arc<dyn Source>),
}

impl Verifier {
    /// A verifier that answers as `jdk` would, with nothing to judge yet.
    pub fn new(jdk: &Jdk) -> Self {
        Self {
            jdk: jdk.clone(),
            launch: Launch::default(),
            subjects: Vec::new(),
            dependencies: Vec::new(),
        }
    }

    /// Judges the classes of a jar, a jmod, a folder or a class file.
    pub fn path(mut self, path: impl Into<PathBuf>) -> Self {
        push_path(&mut self.subjects, path.into());
        self
    }

    /// Judges the classes of any source, such as [`Memory`](crate::Memory).
    pub fn source(mut self, source: impl Source + 'static) -> Self {
        self.subjects.push(Input::Source(Arc::new(source)));
        self
    }

    /// Makes the classes of a jar, a jmod, a folder or a class file available without judging them.
    pub fn dependency(mut self, path: impl Into<PathBuf>) -> Self {
        push_path(&mut self.dependencies, path.into());
        self
    }

    /// Makes the classes of any source available without judging them. It is never listed.
    pub fn dependency_source(mut self, source: impl Source + 'static) -> Self {
        self.dependencies.push(Input::Source(Arc::new(source)));
        self
    }

    /// Sets up the JDK as these options of `java` would, such as `--add-exports` and `--enable-preview`.
    pub fn options(self, launch: Launch) -> Self {
        Self { launch, ..self }
    }

    /// Judges every class, on all cores.
    ///
    /// # Errors
    /// If an input cannot be read, or there is no class to judge. A damaged class is a finding, not an error.
    pub fn run(&self) -> Result<Report, Error> {
        Ok(self.open()?.report(&|_, _| {}))
    }

    /// Opens the inputs, so that their classes can be judged one by one.
    pub(crate) fn open(&self) -> Result<Subjects, Error> {
        let (host, inputs) = rayon::join(
            || StaticHost::new(&self.jdk, &self.launch, Arc::default()),
            || self.open_inputs(),
        );
        let ((class_path, judged), host) = (inputs?, host?);
        let loader = host.add_loader(LoaderSpec {
            name: "app".into(),
            class_path,
            ..LoaderSpec::default()
        });
        Ok(Subjects {
            host,
            loader,
            judged,
        })
    }

    /// Also gives the positions of the elements to judge, in order.
    fn open_inputs(&self) -> Result<(Arc<ClassPath>, Vec<usize>), Error> {
        let mut builder = ClassPathBuilder::new(self.jdk.dialect());
        let mut judged = Vec::new();
        for input in &self.subjects {
            match input {
                Input::Paths(paths) => judged.extend(builder.add_all(paths, true)?),
                Input::Source(source) => judged.push(builder.add(Element::listed(source.clone())?)),
            }
        }
        for input in &self.dependencies {
            match input {
                Input::Paths(paths) => _ = builder.add_all(paths, false)?,
                Input::Source(source) => _ = builder.add(Element::unlisted(source.clone())),
            }
        }
        let class_path = Arc::new(builder.build());
        judged.sort_unstable();
        judged.dedup();
        crate::error::require_classes(
            judged
                .iter()
                .map(|&position| &class_path.elements()[position]),
        )?;
        Ok((class_path, judged))
    }
}

fn push_path(inputs: &mut Vec<Input>, path: PathBuf) {
    match inputs.last_mut() {
        Some(Input::Paths(paths)) => paths.push(path),
        _ => inputs.push(Input::Paths(vec![path])),
    }
}

/// The classes that a [`Verifier`] judges, in their loader.
pub struct Subjects {
    host: StaticHost,
    loader: Loader,
    /// The positions of the elements whose classes are judged, in order.
    judged: Vec<usize>,
}

/// How loading and linking one class ends.
pub enum Verdict {
    Linked(Class),
    NotLoaded(PredictedError),
    NotLinked(Class, PredictedError),
}

impl Subjects {
    /// The inputs and then the dependencies, with what their manifests add.
    pub fn class_path(&self) -> &Arc<ClassPath> {
        self.loader.data.class_path()
    }

    /// The classes to judge, each name once.
    pub fn classes(&self) -> Vec<ClassEntry<'_>> {
        self.listing().0
    }

    /// Also gives how many later copies of them there are.
    fn listing(&self) -> (Vec<ClassEntry<'_>>, usize) {
        let is_judged = |position| self.judged.binary_search(&position).is_ok();
        let list = |&element: &usize| {
            let classes: Vec<_> = self.class_path().classes_of(element, is_judged).collect();
            let copies =
                self.class_path().elements()[element].class_names().count() - classes.len();
            (classes, copies)
        };
        let (classes, copies): (Vec<_>, Vec<_>) = self.judged.par_iter().map(list).unzip();
        (classes.concat(), copies.into_iter().sum())
    }

    /// Loads and links the class with this internal name.
    pub fn judge(&self, name: &str) -> Verdict {
        match link::load(&self.host, &self.loader, &mutf8::encode(name)) {
            Ok(class) => match link::link(&self.host, &class) {
                Ok(()) => Verdict::Linked(class),
                Err(thrown) => Verdict::NotLinked(class, thrown),
            },
            Err(thrown) => Verdict::NotLoaded(thrown),
        }
    }

    pub fn report(&self, progress: Progress<'_>) -> Report {
        let ((classes, duplicates), elements) = (self.listing(), self.class_path().elements());
        let explainer = Explainer::new(&self.host, std::slice::from_ref(&self.loader));
        let outcomes = sweep(
            &classes,
            |entry| &elements[entry.element],
            progress,
            |entry| self.explain(&explainer, entry),
        );
        Report {
            jdk: link::Host::dialect(&self.host).release(),
            classes: classes.len(),
            hidden_by_jdk: outcomes
                .iter()
                .filter(|findings| findings.is_none())
                .count(),
            duplicates,
            findings: Finding::sorted(
                outcomes
                    .into_iter()
                    .flatten()
                    .flatten()
                    .map(Box::new)
                    .collect(),
            ),
            ..Report::default()
        }
    }

    /// The findings for one class, or `None` if the JDK's own class takes its place.
    fn explain(&self, explainer: &Explainer<'_>, entry: &ClassEntry<'_>) -> Option<Vec<Finding>> {
        match self.judge(entry.name) {
            Verdict::Linked(class) => Arc::ptr_eq(class.loader(), &self.loader).then(|| {
                // The verdict on it is kept, so its file is not wanted again.
                if !class.is_trusted() {
                    class.release_file();
                }
                Vec::new()
            }),
            Verdict::NotLinked(class, thrown) => {
                let findings = explainer.link_findings(&class, class.file().as_deref(), &thrown);
                StaticHost::put_away(&class);
                Some(findings)
            }
            Verdict::NotLoaded(thrown) => {
                let source = self.class_path().elements()[entry.element]
                    .location()
                    .to_owned();
                let subject = Subject {
                    class: entry.name.replace('/', "."),
                    loader: "app".to_owned(),
                    source,
                };
                Some(vec![explainer.finding(subject, Phase::Load, &thrown)])
            }
        }
    }
}

impl Drop for Subjects {
    fn drop(&mut self) {
        self.loader.unload(&self.host);
    }
}
