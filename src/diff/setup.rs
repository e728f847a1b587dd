//! Making the engines of a comparison.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;

use super::{Engine, Jvm, Own, Pair};
use crate::generate::Case;
use crate::jdk::{Jdk, Launch};
use crate::names::Name;
use crate::oracle::{OracleError, Script, Setup, Transcript, loading_options};
use crate::source::{ClassPath, Element};
use crate::static_host::BootError;

#[derive(Debug, thiserror::Error)]
pub enum SetupError {
    #[error(transparent)]
    Oracle(#[from] OracleError),
    #[error(transparent)]
    Boot(#[from] BootError),
    #[error(transparent)]
    Check(#[from] crate::error::Error),
}

/// Who is compared with whom, and how.
#[derive(Clone)]
pub struct Contest {
    /// The JDK whose JVM is the reference, and which our loader imitates.
    pub jdk: Jdk,
    /// A JDK whose JVM takes the place of our loader.
    pub versus: Option<Jdk>,
    /// How long a JVM may take over one step.
    pub patience: Duration,
    /// The `classproof` command, whose VM runs the cases that are programs.
    pub executable: PathBuf,
}

impl Contest {
    /// The subject's name, then the reference's.
    pub(super) fn names(&self) -> [String; 2] {
        [
            self.versus
                .as_ref()
                .map_or_else(|| Own::NAME.to_owned(), Jvm::name_of),
            Jvm::name_of(&self.jdk),
        ]
    }

    /// Engines for self-contained cases.
    pub fn pair(&self) -> Result<Pair, SetupError> {
        self.pair_over(&Launch::default(), &Arc::default())
    }

    /// Engines whose first loader also reads `library`.
    pub fn pair_over(&self, launch: &Launch, library: &Arc<ClassPath>) -> Result<Pair, SetupError> {
        let (classes, paths) = for_a_jvm(library);
        let classes: Vec<_> = classes
            .iter()
            .map(|(name, bytes)| (&**name, &**bytes))
            .collect();
        let prelude = Arc::new(Script::library(&classes, &paths));
        let jvm = |jdk: &Jdk, stand_in: Option<&PathBuf>| {
            let mut setup = self.setup(jdk, launch)?;
            setup.prelude = prelude.clone();
            setup.stand_in = stand_in.cloned();
            Ok::<_, SetupError>(Jvm::of(setup))
        };
        let own = Own::new(&self.jdk, launch)?.with_library(library.clone());
        let reference = jvm(&self.jdk, None)?;
        Ok(match &self.versus {
            Some(versus) => Pair::new(jvm(versus, None)?, reference).with_referee(own),
            None => Pair::new(
                Ours {
                    own,
                    vm: Box::new(jvm(&self.jdk, Some(&self.executable))?),
                },
                reference,
            ),
        })
    }

    /// A JVM of `jdk` with those options of `launch` that bear on loading and linking. Agents and the like, which
    /// would run code, are left out.
    pub(super) fn setup(&self, jdk: &Jdk, launch: &Launch) -> Result<Setup, SetupError> {
        let mut setup = Setup::new(jdk)?;
        setup.patience = self.patience;
        setup.options = loading_options(launch);
        Ok(setup)
    }
}

/// The jars and folders that a JVM can read for itself, and the classes that it must be handed because they win
/// from somewhere else, such as a single class file, a jmod or a nested jar.
pub(super) fn for_a_jvm(class_path: &ClassPath) -> (Vec<(Name, Bytes)>, Vec<PathBuf>) {
    let (mut classes, mut paths) = (Vec::new(), Vec::new());
    for (position, element) in class_path.elements().iter().enumerate() {
        match element.file() {
            Some(file) if is_plain(element) => {
                if !element.is_from_manifest() {
                    paths.push(file.to_owned());
                }
            }
            _ => classes.extend(element.class_names().map(Name::from).filter_map(|name| {
                let (_, bytes) = class_path
                    .find(&name)
                    .filter(|(winner, _)| *winner == position)?;
                Some((name, bytes.ok()?))
            })),
        }
    }
    (classes, paths)
}

fn is_plain(element: &Element) -> bool {
    !element.is_single_class()
        && element
            .file()
            .and_then(Path::extension)
            .is_none_or(|extension| extension != "jmod")
}

/// Our side: the VM for programs, and for all else the far quicker host that runs nothing.
struct Ours {
    own: Own,
    vm: Box<dyn Engine>,
}

impl Engine for Ours {
    fn name(&self) -> String {
        self.own.name()
    }

    fn judge(&mut self, cases: &[Case]) -> Result<Vec<Transcript>, OracleError> {
        let programs: Vec<_> = cases
            .iter()
            .filter(|case| case.is_program())
            .cloned()
            .collect();
        let mut runs = self.vm.judge(&programs)?.into_iter();
        let transcribe = |case: &Case| {
            if case.is_program() {
                runs.next()
            } else {
                Some(self.own.transcribe(case))
            }
        };
        Ok(cases.iter().filter_map(transcribe).collect())
    }

    fn fresh(&self) -> Box<dyn Engine> {
        Box::new(Self {
            own: self.own.clone(),
            vm: self.vm.fresh(),
        })
    }
}
