//! The JDK's own three loaders, set up as a `java` command line would have them.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{env, fs};

use super::{Layer, Loader, LoaderData, LoaderSpec};
use crate::jdk::modules::{BuiltinLoader, LayerFault, ModuleError, ModuleGraph};
use crate::jdk::{Jdk, Launch, is_absent_folder};
use crate::link::{self, LoaderKind};
use crate::source::{ClassPath, ClassPathBuilder, Element, SourceError, jar_dialect};

/// The boot class path of JDK 8, within `java.home`.
const CLASSIC_BOOT_PATH: &[&str] = &[
    "lib/resources.jar",
    "lib/rt.jar",
    "lib/sunrsasign.jar",
    "lib/jsse.jar",
    "lib/jce.jar",
    "lib/charsets.jar",
    "lib/jfr.jar",
    "classes",
];
const SHARED_EXTENSIONS: &str = "/usr/java/packages/lib/ext";

/// Why there are no loaders to judge with.
#[derive(Debug, thiserror::Error)]
pub enum BootError {
    #[error(transparent)]
    Unreadable(#[from] SourceError),
    #[error(transparent)]
    Layer(#[from] LayerFault),
    #[error("JDK {release} does not start with {option}")]
    Option { option: &'static str, release: u16 },
}

impl From<ModuleError> for BootError {
    fn from(error: ModuleError) -> Self {
        match error {
            ModuleError::Unreadable(error) => error.into(),
            ModuleError::Refused(fault) => fault.into(),
        }
    }
}

pub(super) struct Library {
    pub boot: Loader,
    pub platform: Loader,
    pub application: Loader,
    pub layer: Layer,
}

impl Library {
    pub fn new(jdk: &Jdk, launch: &Launch, class_path: Arc<ClassPath>) -> Result<Self, BootError> {
        let dialect = jar_dialect(jdk.dialect(), |name| launch.property(name))?;
        let foreign = launch.foreign_option(dialect);
        if let Some(option) = foreign.or(launch.refused_security_manager(dialect)) {
            return Err(BootError::Option {
                option,
                release: jdk.release(),
            });
        }
        let builtin = |kind, label: &str, name: &str, parent: Option<&Loader>, class_path| {
            let spec = LoaderSpec {
                name: name.into(),
                parent: parent.cloned(),
                class_path,
                ..LoaderSpec::default()
            };
            link::Loader::new(
                kind,
                label,
                parent.map(|parent| &**parent),
                LoaderData::new(spec),
            )
        };
        let boot = builtin(
            LoaderKind::Boot,
            "'bootstrap'",
            "bootstrap",
            None,
            boot_path(jdk, launch)?.into(),
        );
        let (name, extensions) = if dialect.has_modules() {
            ("platform", ClassPath::default())
        } else {
            ("extension", extensions(jdk, launch))
        };
        let platform = builtin(
            LoaderKind::Platform,
            "'platform'",
            name,
            Some(&boot),
            extensions.into(),
        );
        let application = builtin(
            LoaderKind::Application,
            "'app'",
            "app",
            Some(&platform),
            class_path,
        );
        let mut library = Self {
            boot,
            platform,
            application,
            layer: Layer::default(),
        };
        if let Some(image) = jdk.image() {
            library.define_modules(
                ModuleGraph::resolve(image, dialect, launch)?,
                image.clone(),
                launch,
                dialect,
            );
        }
        Ok(library)
    }

    pub fn loader(&self, which: BuiltinLoader) -> &Loader {
        match which {
            BuiltinLoader::Boot => &self.boot,
            BuiltinLoader::Platform => &self.platform,
            BuiltinLoader::Application => &self.application,
        }
    }
}

fn boot_path(jdk: &Jdk, launch: &Launch) -> Result<ClassPath, SourceError> {
    let open = |path: &PathBuf| Element::open(path, None, false);
    let mut elements = Vec::new();
    if !jdk.dialect().has_modules() {
        let home = jdk.runtime_home();
        let endorsed = folder_contents(
            launch.property("java.endorsed.dirs"),
            &[&home.join("lib/endorsed")],
        );
        let standard = CLASSIC_BOOT_PATH
            .iter()
            .map(|path| home.join(path))
            .filter(|path| path.exists());
        let main = launch
            .boot_path
            .clone()
            .unwrap_or_else(|| standard.collect());
        elements = launch
            .boot_prepend
            .iter()
            .map(open)
            .collect::<Result<_, _>>()?;
        elements.extend(endorsed.iter().filter(|path| path.is_file()).flat_map(open));
        elements.extend(main.iter().map(open).collect::<Result<Vec<_>, _>>()?);
    }
    elements.extend(
        launch
            .boot_append
            .iter()
            .filter(|path| !is_absent_folder(path))
            .map(open)
            .collect::<Result<Vec<_>, _>>()?,
    );
    Ok(ClassPath::new(elements))
}

/// The extension loader takes whatever is in its folders, and passes over what is no jar.
fn extensions(jdk: &Jdk, launch: &Launch) -> ClassPath {
    let standard = [
        &jdk.runtime_home().join("lib/ext"),
        Path::new(SHARED_EXTENSIONS),
    ];
    let mut builder = ClassPathBuilder::new(jdk.dialect());
    for path in folder_contents(launch.property("java.ext.dirs"), &standard) {
        if let Ok(element) = Element::open(&path, Some(jdk.dialect()), false)
            && !element.is_single_class()
        {
            builder.add(element);
        }
    }
    builder.build()
}

/// What is in the folders that a property lists or, without it, in the standard ones.
fn folder_contents(property: Option<&str>, standard: &[&Path]) -> Vec<PathBuf> {
    let folders: Vec<PathBuf> = match property {
        Some(list) => env::split_paths(list).collect(),
        None => standard.iter().map(PathBuf::from).collect(),
    };
    folders
        .iter()
        .flat_map(fs::read_dir)
        .flatten()
        .flatten()
        .map(|entry| entry.path())
        .collect()
}
