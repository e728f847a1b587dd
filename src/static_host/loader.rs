//! Loaders that are described rather than programmed, and how they search.

use std::io;
use std::sync::{Arc, OnceLock, PoisonError, Weak};

use bytes::Bytes;
use crossbeam_utils::sync::ShardedLock;
use hashbrown::HashMap;
use parking_lot::{Mutex, RwLock};

use super::failures::Failures;
use super::{Class, Culprit, Defect, Loader, Origin, PredictedError, StaticHost};
use crate::fault::Derivation;
use crate::link::{self, Definition, LoaderKind};
use crate::names::{Name, descriptor};
use crate::source::ClassPath;

/// The packages that a web loader leaves to its container, as Tomcat's does.
pub const CONTAINER_PACKAGES: &[&str] = &[
    "jakarta/annotation/",
    "jakarta/el/",
    "jakarta/security/auth/message/",
    "jakarta/servlet/",
    "jakarta/websocket/",
    "javax/el/",
    "javax/security/auth/message/",
    "javax/servlet/",
    "javax/websocket/",
    "org/apache/catalina/",
    "org/apache/coyote/",
    "org/apache/el/",
    "org/apache/jasper/",
    "org/apache/juli/",
    "org/apache/naming/",
    "org/apache/tomcat/",
];
/// The exceptions to [`CONTAINER_PACKAGES`].
pub const APPLICATION_PACKAGES: &[&str] = &[
    "jakarta/servlet/jsp/jstl/",
    "javax/servlet/jsp/jstl/",
    "org/apache/tomcat/jdbc/",
];

/// The order in which a loader tries its parent and its own class path.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Delegation {
    #[default]
    ParentFirst,
    /// Its own classes first, whatever their names.
    ChildFirst,
    /// As in a servlet container: the JDK and the container's own packages first, and otherwise child-first.
    Web,
}

/// The classes that the linker has asked loaders for, found or not, with each loader's name.
pub type Requests = Mutex<Vec<(Arc<str>, Name)>>;

/// What to make a loader of.
#[derive(Default)]
pub struct LoaderSpec {
    pub name: Arc<str>,
    /// `None` stands for the platform loader.
    pub parent: Option<Loader>,
    pub delegation: Delegation,
    pub class_path: Arc<ClassPath>,
    /// Where to record requests. Such a loader remembers no failure, so that it repeats the JVM's every request.
    pub requests: Option<Arc<Requests>>,
}

type Imports = HashMap<Name, Vec<Weak<link::Loader<StaticHost>>>>;

pub struct LoaderData {
    spec: LoaderSpec,
    /// Unset in a loader without any, whose searches then take no lock.
    imports: OnceLock<RwLock<Imports>>,
    /// Every search reads it, which with this lock writes nothing that threads share.
    failures: ShardedLock<Failures>,
}

impl LoaderData {
    pub(super) fn new(spec: LoaderSpec) -> Self {
        Self {
            spec,
            imports: OnceLock::new(),
            failures: ShardedLock::default(),
        }
    }

    pub fn name(&self) -> &Arc<str> {
        &self.spec.name
    }

    /// `None` for the boot loader.
    pub fn parent(&self) -> Option<&Loader> {
        self.spec.parent.as_ref()
    }

    pub fn delegation(&self) -> Delegation {
        self.spec.delegation
    }

    pub fn class_path(&self) -> &Arc<ClassPath> {
        &self.spec.class_path
    }

    /// Makes `package`, an internal name, come from the own classes of `from` and from nowhere else, as in OSGi.
    /// Several imports of one package are tried in turn.
    pub fn import(&self, package: Name, from: &Loader) {
        self.imports
            .get_or_init(RwLock::default)
            .write()
            .entry(package)
            .or_default()
            .push(Arc::downgrade(from));
    }

    pub(super) fn is_observed(&self) -> bool {
        self.spec.requests.is_some()
    }

    pub(super) fn note_request(&self, name: &[u8]) {
        if let Some(requests) = &self.spec.requests {
            requests.lock().push((self.spec.name.clone(), name.into()));
        }
    }
}

type Search = Result<Option<Class>, PredictedError>;

impl StaticHost {
    /// What `loadClass` does once `findLoadedClass` has found nothing.
    pub(super) fn search(&self, loader: &Loader, name: &[u8]) -> Search {
        let package = descriptor::package(name);
        if loader.kind() != LoaderKind::Custom
            && let Some(module) = self.library.layer.position_of(package)
            && let owner = self
                .library
                .loader(self.library.layer.modules()[module].loader)
            && (loader.kind() != LoaderKind::Boot || owner.kind() == LoaderKind::Boot)
        {
            // The JDK's loaders take a module's package from that module alone, whichever of them it belongs to.
            let define = || self.remembering(owner, name, || self.library.layer.read(module, name));
            return owner
                .loaded(name)
                .map_or_else(define, |class| Ok(Some(class)));
        }
        let imports = loader.data.imports.get();
        if let Some(exporters) = imports.and_then(|it| it.read().get(package).cloned()) {
            let search = |exporter: Loader| match exporter.loaded(name) {
                None => self.search_own(&exporter, name).transpose(),
                Some(class) => Some(Ok(class)),
            };
            return exporters
                .iter()
                .filter_map(Weak::upgrade)
                .find_map(search)
                .transpose();
        }
        let own_first = match loader.data.delegation() {
            Delegation::ParentFirst => false,
            Delegation::ChildFirst => true,
            Delegation::Web => match self.delegate(&self.library.platform, name)? {
                Some(class) => return Ok(Some(class)),
                None => !belongs_to_container(name),
            },
        };
        let own = || self.search_own(loader, name);
        let parent = || match loader.data.parent() {
            Some(parent) => self.delegate(parent, name),
            None => Ok(None),
        };
        match if own_first { own()? } else { parent()? } {
            None if own_first => parent(),
            None => own(),
            found => Ok(found),
        }
    }

    fn delegate(&self, loader: &Loader, name: &[u8]) -> Search {
        loader.loaded(name).map_or_else(
            || super::with_stack(|| self.search(loader, name)),
            |class| Ok(Some(class)),
        )
    }

    fn search_own(&self, loader: &Loader, name: &[u8]) -> Search {
        if loader.data.class_path().elements().is_empty() {
            return Ok(None);
        }
        self.remembering(loader, name, || read_own(loader, name))
    }

    fn remembering(
        &self,
        loader: &Loader,
        name: &[u8],
        read: impl FnOnce() -> Option<Read>,
    ) -> Search {
        if let Some(thrown) = loader
            .data
            .failures
            .read()
            .unwrap_or_else(PoisonError::into_inner)
            .get(name)
        {
            return Err(thrown.clone());
        }
        let defined = read()
            .map(|read| self.define(loader, name, read, link::define_or_find))
            .transpose();
        if loader.data.is_observed() {
            defined
        } else {
            defined.map_err(|it| {
                loader
                    .data
                    .failures
                    .write()
                    .unwrap_or_else(PoisonError::into_inner)
                    .add(name, it)
            })
        }
    }

    /// Defines a class of a loader's own class path, even if the loader has one of that name already.
    pub fn define_own(&self, loader: &Loader, name: &[u8]) -> Search {
        read_own(loader, name)
            .map(|read| self.define(loader, name, read, link::define))
            .transpose()
    }

    fn define(
        &self,
        loader: &Loader,
        name: &[u8],
        (origin, bytes): Read,
        define: Define,
    ) -> Result<Class, PredictedError> {
        let blame = |thrown: PredictedError, failure| {
            let source = self.location(loader, origin);
            let culprit = || {
                Arc::new(Culprit {
                    class: name.into(),
                    loader: loader.data.name().clone(),
                    source,
                    failure,
                })
            };
            PredictedError {
                culprit: Some(thrown.culprit.unwrap_or_else(culprit)),
                ..thrown
            }
        };
        let absent = || PredictedError::new(Derivation::ClassNotFound { name: name.into() });
        let bytes = bytes.map_err(|cause| blame(absent(), Defect::Unreadable(cause)))?;
        let definition = Definition {
            name: Some(name),
            bytes,
            keeps_file: false,
            data: self.class_data(origin),
        };
        define(self, loader, definition).map_err(|thrown| blame(thrown, Defect::Load))
    }
}

/// Where a class file was found, and what reading it gave.
pub(super) type Read = (Origin, io::Result<Bytes>);
type Define = fn(&StaticHost, &Loader, Definition<'_, StaticHost>) -> Result<Class, PredictedError>;

fn read_own(loader: &Loader, name: &[u8]) -> Option<Read> {
    loader
        .data
        .class_path()
        .find(name)
        .map(|(element, bytes)| (Origin::ClassPath { element }, bytes))
}

fn belongs_to_container(name: &[u8]) -> bool {
    let is_in = |packages: &[&str]| {
        packages
            .iter()
            .any(|package| name.starts_with(package.as_bytes()))
    };
    is_in(CONTAINER_PACKAGES) && !is_in(APPLICATION_PACKAGES)
}
