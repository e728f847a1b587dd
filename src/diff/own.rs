//! Our loader as an engine.

use std::io;
use std::sync::Arc;

use bytes::Bytes;
use foldhash::HashSet;

use super::{Engine, panics};
use crate::fault::{Derivation, ErrorClass, Phase, Rule};
use crate::generate::{Action, Case, Class, Delegation, Step};
use crate::jdk::{Jdk, Launch};
use crate::link::{self, Host, LoaderKind, Surroundings};
use crate::names::mutf8;
use crate::oracle::{Extent, Observation, OracleError, Request, Thrown, Transcript};
use crate::source::{ClassPath, Element, Source, class_file_path, class_name_at};
use crate::static_host::{self, BootError, LoaderSpec, Requests, StaticHost};
use crate::verify::{OrderDependence, order_dependence};

/// It runs no code, so it takes [`Action::Run`] only as far as linking. It is cheap to clone: clones share the JDK's loaded classes.
#[derive(Clone)]
pub struct Own {
    host: Arc<StaticHost>,
    library: Arc<ClassPath>,
}

impl Own {
    pub(super) const NAME: &str = "classproof";

    /// Our loader in the dialect of `jdk`, on that JDK's class library.
    pub fn new(jdk: &Jdk, launch: &Launch) -> Result<Self, BootError> {
        let host = StaticHost::new(jdk, launch, Arc::default())?.with_constraints();
        Ok(Self {
            host: Arc::new(host),
            library: Arc::default(),
        })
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
        let index_of = |name: &str| {
            case.loaders
                .iter()
                .position(|loader| loader.name == name)
                .unwrap_or_default()
        };
        let steps = panics::catch(|| {
            for step in &case.steps {
                let observation = self.take(step, &loaders[step.loader]);
                let asked = std::mem::take(&mut *requests.lock()).into_iter();
                let requests = asked
                    .map(|(loader, class)| Request {
                        loader: index_of(&loader),
                        class,
                    })
                    .collect();
                transcript.steps.push(Observation {
                    requests,
                    ..observation
                });
            }
        });
        loaders
            .iter()
            .rev()
            .for_each(|loader| loader.unload(&self.host));
        Transcript {
            loss: steps.err(),
            ..transcript
        }
    }

    fn loaders(&self, case: &Case, requests: &Arc<Requests>) -> Vec<static_host::Loader> {
        let mut loaders = Vec::<static_host::Loader>::with_capacity(case.loaders.len());
        for loader in &case.loaders {
            let library = loaders.is_empty().then(|| self.library.clone());
            let source = Arc::new(CaseSource {
                classes: loader.classes.clone(),
                library,
            });
            loaders.push(self.host.add_loader(LoaderSpec {
                name: loader.name.as_str().into(),
                parent: loader.parent.map(|parent| loaders[parent].clone()),
                delegation: match loader.delegation {
                    Delegation::ParentFirst => static_host::Delegation::ParentFirst,
                    Delegation::ChildFirst => static_host::Delegation::ChildFirst,
                },
                class_path: Arc::new(ClassPath::new(vec![Element::unlisted(source)])),
                requests: Some(requests.clone()),
            }));
        }
        for (described, loader) in case.loaders.iter().zip(&loaders) {
            for import in &described.imports {
                loader
                    .data
                    .import(import.package.clone(), &loaders[import.from]);
            }
        }
        loaders
    }

    fn take(&self, step: &Step, loader: &static_host::Loader) -> Observation {
        let host = &*self.host;
        let absent = || {
            static_host::PredictedError::new(Derivation::ClassNotFound {
                name: step.class.clone(),
            })
        };
        let class = match step.action {
            Action::Define => host
                .define_own(loader, &step.class)
                .and_then(|class| class.ok_or_else(absent)),
            _ => link::load(host, loader, &step.class),
        };
        let loaded = Observation {
            extent: Extent::Ordered,
            ..Observation::default()
        };
        match (class, step.action) {
            (Err(thrown), _) => Observation {
                thrown: alternatives(host, Phase::Load, &thrown),
                ..loaded
            },
            (Ok(_), Action::Define | Action::Load) => loaded,
            (Ok(class), Action::Link | Action::Run) => self.link(&class, loaded),
        }
    }

    /// Links a class, and notes how far the order in which a JVM takes methods could change the outcome.
    fn link(&self, class: &static_host::Class, mut observation: Observation) -> Observation {
        let host = &*self.host;
        let unlinked = unlinked_supertypes(class);
        let failure = link::link(host, class).err();
        let culprit = failure
            .as_ref()
            .and_then(|thrown| thrown.culprit.as_deref());
        for class in &unlinked {
            let is_culprit = culprit.is_some_and(|it| {
                it.class == *class.name() && it.loader == *class.loader().data.name()
            });
            // A class that breaks a loader constraint has been verified too, though no culprit is named.
            let may_be_verified =
                class.is_linked() || is_culprit || failure.is_some() && culprit.is_none();
            if !may_be_verified || class.is_trusted() {
                continue;
            }
            let Some(file) = class.file() else {
                continue;
            };
            if file
                .methods
                .iter()
                .filter(|method| method.code.is_some())
                .count()
                > 1
            {
                let dependence = match class.is_linked() || is_culprit {
                    true => order_dependence(&file, &Surroundings { host, class }, host.dialect()),
                    false => OrderDependence::Rejection,
                };
                let varies = is_culprit || !matches!(dependence, OrderDependence::Rejection);
                observation.extent =
                    observation
                        .extent
                        .max(if varies { Extent::Union } else { Extent::Exact });
                observation.may_pass |= matches!(dependence, OrderDependence::Verdict);
            }
        }
        observation.thrown = failure
            .map(|thrown| alternatives(host, Phase::Link, &thrown))
            .unwrap_or_default();
        observation
    }
}

/// The classes of a case that linking `class` would link, itself included.
fn unlinked_supertypes(class: &static_host::Class) -> Vec<static_host::Class> {
    let (mut found, mut seen, mut pending) = (Vec::new(), HashSet::default(), vec![class]);
    while let Some(class) = pending.pop() {
        if !class.is_linked()
            && class.loader().kind() == LoaderKind::Custom
            && seen.insert(Arc::as_ptr(class))
        {
            found.push(class.clone());
            pending.extend(class.supertypes());
        }
    }
    found
}

/// All that a JVM may throw for `thrown`, each once. A limit of ours stands as an `OutOfMemoryError`.
pub(super) fn alternatives(
    host: &StaticHost,
    phase: Phase,
    thrown: &static_host::PredictedError,
) -> Vec<Thrown> {
    let describe = |rule: &dyn Rule, is_limit: bool| {
        let error = if is_limit {
            ErrorClass::OutOfMemoryError
        } else {
            rule.error_class(host.dialect())
        };
        Thrown {
            phase,
            error: error.name().to_owned(),
            message: rule.whole_message(host.dialect()),
            rule: Some(rule.rule()),
        }
    };
    let mut all = Vec::new();
    for thrown in thrown.alternatives() {
        all.push(describe(thrown, thrown.is_limit()));
        let others = thrown
            .derivation()
            .into_iter()
            .flat_map(Derivation::alternatives);
        all.extend(others.map(|other| describe(other, false)));
    }
    let mut seen = HashSet::default();
    all.retain(|thrown| seen.insert(thrown.clone()));
    all
}

impl Engine for Own {
    fn name(&self) -> String {
        Self::NAME.to_owned()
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
        Ok(self
            .classes
            .iter()
            .map(|class| class_file_path(&class.name))
            .collect())
    }

    fn class(&self, name: &[u8]) -> io::Result<Option<Bytes>> {
        let own = self
            .classes
            .iter()
            .find(|class| *class.name == *name)
            .map(|class| Ok(class.bytes.clone()));
        own.or_else(|| Some(self.library.as_ref()?.find(name)?.1))
            .transpose()
    }
}
