//! Our loader as an engine.

use std::io;
use std::sync::Arc;

use bytes::Bytes;

use super::{Engine, panics};
use crate::check::host::{self, BootError, LoaderSpec, Requests, StaticHost};
use crate::generate::{Action, Case, Class, Delegation, Step};
use crate::link::{self, Host};
use crate::oracle::{Extent, Observation, OracleError, Request, Thrown, Transcript};
use crate::outcome::{Derivation, ErrorClass, Phase, Rule, mutf8};
use crate::source::{ClassPath, Element, Jdk, Launch, Source, class_file_path, class_name_at};

/// It runs no code, so it takes [`Action::Run`] only as far as linking. It is cheap to clone: clones share the JDK's loaded classes.
#[derive(Clone)]
pub struct Own {
    host: Arc<StaticHost>,
    library: Arc<ClassPath>,
}

impl Own {
    /// Our loader in the dialect of `jdk`, on that JDK's class library.
    pub fn new(jdk: &Jdk, launch: &Launch) -> Result<Self, BootError> {
        let host = StaticHost::new(jdk, launch, Arc::default())?.with_constraints();
        Ok(Self { host: Arc::new(host), library: Arc::default() })
    }

    /// Makes the first loader of each case read `library` after its own classes.
    #[must_use]
    pub fn with_library(self, library: Arc<ClassPath>) -> Self {
        Self { library, ..self }
    }

    pub fn transcribe(&self, case: &Case) -> Transcript {
        let requests = Arc::new(Requests::default());
        let loaders = self.loaders(case, &requests);
        let mut transcript = Transcript::default();
        let index_of = |name: &str| case.loaders.iter().position(|loader| loader.name == name).unwrap_or_default();
        let steps = panics::catch(|| {
            for step in &case.steps {
                let failure = self.take(step, &loaders[step.loader]).err();
                let asked = std::mem::take(&mut *requests.lock()).into_iter();
                let requests = asked.map(|(loader, class)| Request { loader: index_of(&loader), class }).collect();
                let Some((phase, thrown)) = failure else {
                    transcript.steps.push(Observation { requests, ..Observation::default() });
                    continue;
                };
                let culprit = thrown.culprit.as_ref().filter(|_| !thrown.bad_methods().is_empty());
                let unverified = culprit.and_then(|culprit| loaders[index_of(&culprit.loader)].loaded(&culprit.class));
                let has_choice = unverified.is_some_and(|class| class.methods().len() > 1);
                let extent = if has_choice { Extent::Union } else { Extent::Exact };
                let thrown = alternatives(&self.host, phase, &thrown);
                transcript.steps.push(Observation { thrown, requests, extent, ..Observation::default() });
            }
        });
        loaders.iter().rev().for_each(|loader| loader.unload(&self.host));
        Transcript { loss: steps.err(), ..transcript }
    }

    fn loaders(&self, case: &Case, requests: &Arc<Requests>) -> Vec<host::Loader> {
        let mut loaders = Vec::<host::Loader>::with_capacity(case.loaders.len());
        for loader in &case.loaders {
            let library = loaders.is_empty().then(|| self.library.clone());
            let source = Arc::new(CaseSource { classes: loader.classes.clone(), library });
            loaders.push(self.host.add_loader(LoaderSpec {
                name: loader.name.as_str().into(),
                parent: loader.parent.map(|parent| loaders[parent].clone()),
                delegation: match loader.delegation {
                    Delegation::ParentFirst => host::Delegation::ParentFirst,
                    Delegation::ChildFirst => host::Delegation::ChildFirst,
                },
                class_path: Arc::new(ClassPath::new(vec![Element::unlisted(source)])),
                requests: Some(requests.clone()),
            }));
        }
        for (described, loader) in case.loaders.iter().zip(&loaders) {
            for import in &described.imports {
                loader.data.import(import.package.clone(), &loaders[import.from]);
            }
        }
        loaders
    }

    fn take(&self, step: &Step, loader: &host::Loader) -> Result<(), (Phase, host::Thrown)> {
        let host = &*self.host;
        let absent = || host::Thrown::new(Derivation::ClassNotFound { name: step.class.clone() });
        let class = match step.action {
            Action::Define => host.define_own(loader, &step.class).and_then(|class| class.ok_or_else(absent)),
            _ => link::load(host, loader, &step.class),
        };
        let class = class.map_err(|thrown| (Phase::Load, thrown))?;
        match step.action {
            Action::Define | Action::Load => Ok(()),
            Action::Link | Action::Run => link::link(host, &class).map_err(|thrown| (Phase::Link, thrown)),
        }
    }
}

/// All that a JVM may throw for `thrown`, each once. A limit of ours stands as an `OutOfMemoryError`.
pub(super) fn alternatives(host: &StaticHost, phase: Phase, thrown: &host::Thrown) -> Vec<Thrown> {
    let mut all = Vec::new();
    for thrown in thrown.alternatives() {
        let error = if thrown.is_limit() { ErrorClass::OutOfMemoryError } else { thrown.error_class(host.dialect()) };
        let message = thrown.message(host.dialect());
        let thrown = Thrown { phase, error: error.name().to_owned(), message, rule: Some(thrown.rule()) };
        if !all.contains(&thrown) {
            all.push(thrown);
        }
    }
    all
}

impl Engine for Own {
    fn name(&self) -> String {
        "classproof".to_owned()
    }

    fn judge(&mut self, cases: &[Case]) -> Result<Vec<Transcript>, OracleError> {
        Ok(cases.iter().map(|case| self.transcribe(case)).collect())
    }

    fn fresh(&self) -> Box<dyn Engine> {
        Box::new(self.clone())
    }
}

/// The classes of one loader of a case.
struct CaseSource {
    classes: Vec<Class>,
    library: Option<Arc<ClassPath>>,
}

impl Source for CaseSource {
    fn location(&self) -> &str {
        "the case"
    }

    fn read(&self, path: &str) -> io::Result<Option<Bytes>> {
        class_name_at(path).map_or(Ok(None), |name| self.class(&mutf8::encode(name)))
    }

    fn list(&self) -> io::Result<Vec<String>> {
        Ok(self.classes.iter().map(|class| class_file_path(&class.name)).collect())
    }

    fn class(&self, name: &[u8]) -> io::Result<Option<Bytes>> {
        let own = self.classes.iter().find(|class| *class.name == *name).map(|class| Ok(class.bytes.clone()));
        own.or_else(|| Some(self.library.as_ref()?.find(name)?.1)).transpose()
    }
}
