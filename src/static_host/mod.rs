//! The linker's host that runs nothing: loaders are described, and classes are only loaded and linked.

mod failures;
mod layer;
mod library;
mod loader;
mod predicted;
mod release;

use std::cell::RefCell;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, OnceLock};

pub use layer::Layer;
pub use library::BootError;
use library::Library;
pub use loader::{
    APPLICATION_PACKAGES, CONTAINER_PACKAGES, Delegation, LoaderData, LoaderSpec, Requests,
};
pub use predicted::{BadMethod, Culprit, Defect, PredictedError};

use parking_lot::Mutex;

use crate::classfile::ClassFile;
use crate::dialect::Dialect;
use crate::fault::{Fault, Rule};
use crate::jdk::{Jdk, Launch, Verification};
use crate::link::{self, Constraints, Host, InProgress, LoaderKind, Surroundings};
use crate::source::{ClassPath, Element, SourceError};
use crate::verify::{self, Rejection};

pub type Class = link::ClassRef<StaticHost>;
pub type Loader = link::LoaderRef<StaticHost>;

/// A JDK's loaders and any further ones, to be used with the functions of [`link`] from any number of threads.
pub struct StaticHost {
    dialect: Dialect,
    library: Library,
    verification: Verification,
    constraints: Option<Constraints<Self>>,
    /// How many classes have been given a number.
    numbered: AtomicU32,
    /// The first class file that could not be read again.
    lost_file: Mutex<Option<SourceError>>,
}

/// Where a class's bytes came from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Origin {
    /// It is an array class.
    #[default]
    Nowhere,
    /// An element of its defining loader's class path.
    ClassPath {
        element: usize,
    },
    /// One of the [`Layer::elements`] of a module.
    Module {
        module: usize,
        element: usize,
    },
    Image {
        module: usize,
    },
}

#[derive(Default)]
pub struct ClassData {
    pub origin: Origin,
    /// Small, and unique in its host, but different from run to run. Array classes have 0.
    pub number: u32,
    /// The checksum of its file, once that has been freed and may be wanted again.
    checksum: OnceLock<u32>,
    verdict: OnceLock<Result<(), PredictedError>>,
}

impl StaticHost {
    /// The boot, platform and application loaders that `launch` gives, the last over `class_path`.
    pub fn new(jdk: &Jdk, launch: &Launch, class_path: Arc<ClassPath>) -> Result<Self, BootError> {
        Ok(Self {
            dialect: jdk.dialect().with_preview(launch.enable_preview),
            library: Library::new(jdk, launch, class_path)?,
            verification: launch.verification,
            constraints: None,
            numbered: AtomicU32::new(0),
            lost_file: Mutex::default(),
        })
    }

    /// This host with loading constraints, which matter unless its loaders are one parent-first chain.
    #[must_use]
    pub fn with_constraints(mut self) -> Self {
        self.constraints = Some(Constraints::default());
        self
    }

    /// A new loader. [`link::Loader::unload`] frees it.
    pub fn add_loader(&self, mut spec: LoaderSpec) -> Loader {
        let parent = spec
            .parent
            .get_or_insert_with(|| self.library.platform.clone())
            .clone();
        // Loaders got names along with modules.
        let label = if self.dialect.has_modules() {
            format!("'{}'", spec.name)
        } else {
            "java.net.URLClassLoader".into()
        };
        link::Loader::new(
            LoaderKind::Custom,
            &label,
            Some(&parent),
            LoaderData::new(spec),
        )
    }

    /// The extension loader on JDK 8.
    pub fn platform_loader(&self) -> &Loader {
        &self.library.platform
    }

    pub fn application_loader(&self) -> &Loader {
        &self.library.application
    }

    pub fn layer(&self) -> &Layer {
        &self.library.layer
    }

    /// The jar or folder behind an origin, for a class that `loader` defines.
    pub fn element<'a>(&'a self, loader: &'a Loader, origin: Origin) -> Option<&'a Element> {
        match origin {
            Origin::ClassPath { element } => loader.data.class_path().elements().get(element),
            Origin::Module { module, element } => self.layer().elements(module).nth(element),
            Origin::Image { .. } | Origin::Nowhere => None,
        }
    }

    /// What reports call an origin.
    pub fn location(&self, loader: &Loader, origin: Origin) -> String {
        match origin {
            Origin::Image { module } => self.layer().modules()[module].location(),
            _ => self
                .element(loader, origin)
                .map(Element::location)
                .unwrap_or_default()
                .to_owned(),
        }
    }

    /// More than the number of any class so far.
    pub fn class_numbers(&self) -> usize {
        self.numbered.load(Ordering::Relaxed) as usize + 1
    }

    fn class_data(&self, origin: Origin) -> ClassData {
        ClassData {
            origin,
            number: self.numbered.fetch_add(1, Ordering::Relaxed) + 1,
            checksum: OnceLock::new(),
            verdict: OnceLock::new(),
        }
    }

    fn verify_methods(&self, class: &Class) -> Result<(), PredictedError> {
        let file = self.class_file(class)?;
        let rejections =
            verify::verify_all(&file, &Surroundings { host: self, class }, self.dialect);
        let methods: Vec<BadMethod> = rejections.into_iter().map(bad_method).collect();
        let Some(fault) = methods.first().map(|method| method.thrown.fault.clone()) else {
            return Ok(());
        };
        let culprit = Culprit {
            class: class.name().clone(),
            loader: class.loader().data.name().clone(),
            source: self.location(class.loader(), class.data.origin),
            failure: Defect::Verify(methods),
        };
        Err(PredictedError {
            fault,
            culprit: Some(Arc::new(culprit)),
        })
    }
}

fn bad_method(rejection: Rejection<PredictedError>) -> BadMethod {
    match rejection {
        Rejection::Fault(fault) => BadMethod {
            index: fault.method,
            offset: fault.offset,
            loading: None,
            thrown: PredictedError::new(Fault::Verify(fault)),
        },
        Rejection::Load {
            method,
            offset,
            class,
            error,
        } => BadMethod {
            index: method,
            offset,
            loading: Some(class),
            thrown: error,
        },
    }
}

impl Drop for StaticHost {
    fn drop(&mut self) {
        let Library {
            boot,
            platform,
            application,
            ..
        } = &self.library;
        [application, platform, boot]
            .into_iter()
            .for_each(|loader| loader.unload(self));
    }
}

/// Hierarchies and chains of loaders can be deeper than any one stack.
fn with_stack<R>(action: impl FnOnce() -> R) -> R {
    stacker::maybe_grow(128 << 10, 4 << 20, action)
}

thread_local! {
    static IN_PROGRESS: RefCell<InProgress> = RefCell::default();
}

impl Host for StaticHost {
    type ClassData = ClassData;
    type LoaderData = LoaderData;
    type Error = PredictedError;

    fn dialect(&self) -> Dialect {
        self.dialect
    }

    fn boot_loader(&self) -> &Loader {
        &self.library.boot
    }

    fn load_class(&self, loader: &Loader, name: &[u8]) -> Result<Option<Class>, PredictedError> {
        loader.data.note_request(name);
        with_stack(|| self.search(loader, name))
    }

    fn fail(&self, fault: Fault) -> PredictedError {
        PredictedError::new(fault)
    }

    fn summarise(&self, error: &PredictedError) -> Option<String> {
        Some(format!(
            "{}: {}",
            error.error_class(self.dialect).name(),
            error.message(self.dialect)
        ))
    }

    fn in_progress<R>(&self, action: impl FnOnce(&mut InProgress) -> R) -> R {
        IN_PROGRESS.with_borrow_mut(action)
    }

    fn constraints(&self) -> Option<&Constraints<Self>> {
        self.constraints.as_ref()
    }

    fn verify(&self, class: &Class) -> Result<(), PredictedError> {
        // The JDK's own classes pass, and need only each other to do so.
        if self.verification == Verification::None
            || matches!(class.data.origin, Origin::Image { .. })
        {
            Ok(())
        } else if class.loader().data.is_observed() {
            self.verify_methods(class)
        } else {
            class
                .data
                .verdict
                .get_or_init(|| self.verify_methods(class))
                .clone()
        }
    }

    fn class_file(&self, class: &Class) -> Result<Arc<ClassFile>, PredictedError> {
        class.file().map_or_else(|| self.read_again(class), Ok)
    }

    fn same_protection_domain(&self, one: &Class, other: &Class) -> bool {
        one.data.origin == other.data.origin
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::names::Access;

    #[test]
    fn an_array_has_the_visibility_of_its_element() {
        let jdk = Jdk::find(None).unwrap();
        let host = StaticHost::new(&jdk, &Launch::default(), Arc::default()).unwrap();
        for (name, is_public) in [
            ("[I", true),
            ("[[Ljava/lang/String;", true),
            ("[Ljava/lang/AbstractStringBuilder;", false),
        ] {
            let array = link::load(&host, host.boot_loader(), name.as_bytes()).unwrap();
            assert_eq!(
                array.access().0,
                Access::ABSTRACT | Access::FINAL | u16::from(is_public)
            );
            assert_eq!(array.module().name(), Some("java.base"));
        }
    }
}
