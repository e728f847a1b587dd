//! The loaders of a deployment and its entry points.

use std::sync::Arc;

use hashbrown::HashMap;

use super::Entry;
use super::application::Unnamed;
use crate::check::frameworks::Use;
use crate::check::frameworks::servlet::WebApplication;
use crate::dialect::Dialect;
use crate::error::Error;
use crate::jdk::{Jdk, Launch};
use crate::link::Host;
use crate::names::Name;
use crate::source::{ClassPath, ClassPathBuilder, Element, SourceError, class_file_path};
use crate::static_host::{BootError, Delegation, Loader, LoaderSpec, StaticHost};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Parent {
    Boot,
    Platform,
    /// The position of an earlier loader.
    Loader(usize),
}

/// Whose code defines a loader's classes, which decides what it checks about their packages.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Definer {
    /// The application loader, or a `URLClassLoader`.
    Jdk,
    Tomcat,
    SpringBoot,
    Quarkus,
    Osgi,
}

impl Definer {
    /// Whether a package that has been sealed refuses the classes of other jars.
    pub fn keeps_seals(self) -> bool {
        matches!(self, Self::Jdk | Self::SpringBoot)
    }

    /// Whether it refuses a jar that would seal a package which is in use. `URLClassLoader` gets neither the manifest
    /// nor the signers of a nested jar.
    pub fn refuses_late_seal(self, element: &Element) -> bool {
        self == Self::Jdk || self == Self::SpringBoot && !element.location().contains("!/")
    }

    pub fn reads_signatures(self, element: &Element) -> bool {
        self == Self::Tomcat || self.refuses_late_seal(element)
    }

    /// Whether the classes of `element` are meant to hide others.
    pub fn is_patch(self, element: &Element) -> bool {
        self == Self::Quarkus && element.location().ends_with(super::quarkus::REWRITTEN)
    }
}

/// One loader of a deployment.
pub struct LoaderPlan {
    pub name: Arc<str>,
    pub parent: Parent,
    pub delegation: Delegation,
    pub class_path: Arc<ClassPath>,
    pub definer: Definer,
    /// Packages, each with the position of a loader that supplies it. Several for one package are tried in turn.
    pub imports: Vec<(Name, usize)>,
}

pub struct Topology {
    /// The options that the JVM gets, with those that a manifest adds.
    pub launch: Launch,
    /// The application loader first, and each parent before its children.
    pub loaders: Vec<LoaderPlan>,
    pub entries: Vec<Entry>,
    /// What the containers will do, or fail to, whatever the entry points lead to.
    pub demands: Vec<Use>,
    pub web_applications: Vec<WebApplication>,
    /// What may be entry points too.
    pub(super) guesses: Vec<Entry>,
    pub(super) unnamed: Vec<Unnamed>,
    /// Those of the loaders, by name.
    positions: HashMap<Arc<str>, usize>,
}

impl Topology {
    /// With only the application loader.
    pub(super) fn new(launch: Launch, class_path: ClassPath) -> Self {
        let mut topology = Self {
            launch,
            loaders: Vec::new(),
            entries: Vec::new(),
            demands: Vec::new(),
            web_applications: Vec::new(),
            guesses: Vec::new(),
            unnamed: Vec::new(),
            positions: HashMap::new(),
        };
        topology.add(LoaderPlan {
            name: "app".into(),
            parent: Parent::Platform,
            delegation: Delegation::ParentFirst,
            class_path: Arc::new(class_path),
            definer: Definer::Jdk,
            imports: Vec::new(),
        });
        topology
    }

    /// Adds a loader whose name is new, and gives its position.
    pub(super) fn add(&mut self, plan: LoaderPlan) -> usize {
        self.positions.insert(plan.name.clone(), self.loaders.len());
        self.loaders.push(plan);
        self.loaders.len() - 1
    }

    /// Adds to the application loader's.
    pub(super) fn extend_class_path(&mut self, elements: Vec<Element>) {
        let all = [self.loaders[0].class_path.elements(), &elements].concat();
        self.loaders[0].class_path = Arc::new(ClassPath::new(all));
    }

    /// Whether a loader or one of its ancestors has a file of this class.
    pub(super) fn offers(&self, loader: usize, class: &[u8]) -> bool {
        let parent = |&loader: &usize| match self.loaders[loader].parent {
            Parent::Loader(parent) => Some(parent),
            Parent::Boot | Parent::Platform => None,
        };
        let path = class_file_path(class);
        std::iter::successors(Some(loader), parent)
            .any(|it| self.loaders[it].class_path.holders(&path).next().is_some())
    }

    /// Whether only loaders that `loader` does not ask have a file of this class.
    pub fn is_out_of_sight(&self, loader: usize, class: &[u8]) -> bool {
        let path = class_file_path(class);
        !self.offers(loader, class)
            && self
                .loaders
                .iter()
                .any(|it| it.class_path.holders(&path).next().is_some())
    }

    pub(super) fn position(&self, name: &str) -> Option<usize> {
        self.positions.get(name).copied()
    }

    /// Finds the entry points of the loaders for which nobody has named any.
    pub(super) fn find_applications(&mut self, dialect: Dialect) -> Result<(), Error> {
        for unnamed in std::mem::take(&mut self.unnamed) {
            let choice = unnamed.find(&self.loaders[unnamed.loader].class_path, dialect)?;
            self.entries.extend(choice.entries);
            self.guesses.extend(choice.guesses);
        }
        Ok(())
    }

    /// A host with these loaders, in their order.
    pub fn boot(&self, jdk: &Jdk, with_constraints: bool) -> Result<Booted, BootError> {
        let host = StaticHost::new(jdk, &self.launch, self.loaders[0].class_path.clone())?;
        let host = if with_constraints {
            host.with_constraints()
        } else {
            host
        };
        let mut loaders = vec![host.application_loader().clone()];
        for plan in &self.loaders[1..] {
            let parent = match plan.parent {
                Parent::Boot => host.boot_loader(),
                Parent::Platform => host.platform_loader(),
                Parent::Loader(position) => &loaders[position],
            };
            let (name, parent, class_path) = (
                plan.name.clone(),
                Some(parent.clone()),
                plan.class_path.clone(),
            );
            loaders.push(host.add_loader(LoaderSpec {
                name,
                parent,
                delegation: plan.delegation,
                class_path,
                requests: None,
            }));
        }
        for (plan, loader) in self.loaders.iter().zip(&loaders) {
            plan.imports
                .iter()
                .for_each(|(package, from)| loader.data.import(package.clone(), &loaders[*from]));
        }
        Ok(Booted { host, loaders })
    }
}

/// A topology's loaders, in a host.
pub struct Booted {
    pub host: StaticHost,
    pub loaders: Vec<Loader>,
}

impl Drop for Booted {
    fn drop(&mut self) {
        self.loaders
            .iter()
            .rev()
            .for_each(|loader| loader.unload(&self.host));
    }
}

/// A class path all of whose classes can be enumerated. The JVM passes over a jar that a manifest names and that it
/// cannot read, but we cannot call it clean.
pub(super) fn listed_class_path(
    dialect: Dialect,
    fill: impl FnOnce(&mut ClassPathBuilder) -> Result<(), SourceError>,
) -> Result<ClassPath, Error> {
    let mut builder = ClassPathBuilder::new(dialect).listing_referenced_folders();
    fill(&mut builder)?;
    Ok(builder.build_checked()?)
}
