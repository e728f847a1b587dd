//! The loaders of a deployment and its entry points, as what was shipped and the command line imply them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::container::{Container, Unpacker};
use super::{Checker, Entry, loader_file};
use crate::dialect::Dialect;
use crate::error::Error;
use crate::jdk::{Grant, Jdk, Launch, Main};
use crate::link::Host;
use crate::names::Name;
use crate::source::{
    Archive, ClassPath, ClassPathBuilder, Element, Section, SourceError, expand_class_path,
};
use crate::static_host::{BootError, Delegation, Loader, LoaderSpec, StaticHost};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Parent {
    Boot,
    Platform,
    /// The position of an earlier loader.
    Loader(usize),
}

/// One loader of a deployment.
pub struct LoaderPlan {
    pub name: Arc<str>,
    pub parent: Parent,
    pub delegation: Delegation,
    pub class_path: Arc<ClassPath>,
    /// Packages, each with the position of the loader that supplies it.
    pub imports: Vec<(Name, usize)>,
}

pub struct Topology {
    /// The options that the JVM gets, with those that a manifest adds.
    pub launch: Launch,
    /// The application loader first, and each parent before its children.
    pub loaders: Vec<LoaderPlan>,
    pub entries: Vec<Entry>,
}

/// What a path that is given on its own turns out to be.
enum Shipped {
    War(Container),
    Ear(Container),
    Executable,
    Library,
}

impl Topology {
    pub(super) fn of(checker: &Checker) -> Result<Self, Error> {
        let dialect = checker.jdk.dialect();
        let mut launch = checker.launch.clone();
        let (mut paths, mut containers) = (Vec::new(), Vec::new());
        for path in &checker.applications {
            let stands_alone = launch.main.is_none()
                && launch.class_path.is_none()
                && checker.applications.len() == 1;
            match Shipped::recognise(path, dialect)? {
                Shipped::Executable if stands_alone => launch.main = Some(Main::Jar(path.clone())),
                Shipped::Executable | Shipped::Library => paths.push(path.clone()),
                container => containers.push(container),
            }
        }
        let libraries = paths.len();
        match (&launch.main, &launch.class_path) {
            (Some(Main::Jar(_) | Main::Class(_)), _) if libraries == 0 => {
                paths.extend(launch.effective_class_path()?)
            }
            (_, Some(class_path)) => paths.extend(expand_class_path(class_path)?),
            _ => {}
        }
        let class_path = Arc::new(listed_class_path(dialect, |builder| {
            builder.add_all(&paths, true).map(drop)
        })?);
        let application = LoaderPlan {
            name: "app".into(),
            parent: Parent::Platform,
            delegation: Delegation::ParentFirst,
            class_path,
            imports: vec![],
        };
        let mut topology = Self {
            launch,
            loaders: vec![application],
            entries: Vec::new(),
        };

        topology.add_program(dialect, !checker.entries.is_empty())?;
        for container in &containers {
            let mut unpacker = Unpacker::new(&mut topology, dialect);
            match container {
                Shipped::War(war) => unpacker.war(war, 0)?,
                Shipped::Ear(ear) => unpacker.ear(ear)?,
                Shipped::Executable | Shipped::Library => {}
            }
        }
        if topology.entries.is_empty() && !matches!(topology.launch.main, Some(Main::Module { .. }))
        {
            topology.add_default_entries(&paths[..libraries.max(1).min(paths.len())]);
        }
        if let Some(file) = &checker.loader_file {
            loader_file::read(file, &mut topology, dialect)?;
        }
        if !checker.entries.is_empty() {
            let entry = |pattern: &String| Entry::Pattern {
                loader: None,
                pattern: pattern.clone(),
                named_by: "--entry".to_owned(),
            };
            topology.entries = checker.entries.iter().map(entry).collect();
        }
        Ok(topology)
    }

    /// The entry point of `-jar` or of a main class. That of `-m` is known only once the modules are resolved.
    fn add_program(&mut self, dialect: Dialect, has_entries: bool) -> Result<(), Error> {
        let main = |class: &str, named_by| Entry::Main {
            loader: 0,
            class: Name::from_dotted(class.trim()),
            named_by,
        };
        match self.launch.main.clone() {
            Some(Main::Class(class)) => self
                .entries
                .push(main(&class, "the command line".to_owned())),
            Some(Main::SourceFile(path)) => {
                return Err(Error::Usage(format!(
                    "compile {} first: only class files can be checked",
                    path.display()
                )));
            }
            Some(Main::Jar(jar)) => {
                let manifest = main_section(&self.loaders[0].class_path.elements()[0]);
                self.grant_from_manifest(&manifest, dialect);
                match (manifest.get("Start-Class"), manifest.get("Main-Class")) {
                    (Some(start), _) => Unpacker::new(self, dialect).spring_boot(
                        &Container::open(&jar)?,
                        &manifest,
                        start,
                    )?,
                    (None, Some(class)) => {
                        self.entries.push(main(class, jar.display().to_string()))
                    }
                    (None, None) if has_entries => {}
                    (None, None) => {
                        let jar = jar.display();
                        return Err(Error::Usage(format!(
                            "{jar} has no Main-Class; name it with -cp, or add --entry"
                        )));
                    }
                }
            }
            Some(Main::Module { .. }) | None => {}
        }
        Ok(())
    }

    fn grant_from_manifest(&mut self, manifest: &Section, dialect: Dialect) {
        let lists = ["Add-Exports", "Add-Opens"]
            .into_iter()
            .filter_map(|name| manifest.get(name));
        for (module, package) in lists
            .flat_map(str::split_whitespace)
            .filter_map(|grant| grant.split_once('/'))
        {
            if dialect.has_modules() {
                let target = Grant::ALL_UNNAMED.to_owned();
                self.launch
                    .vm_options
                    .push(format!("--add-exports={module}/{package}={target}"));
                self.launch.add_exports.push(Grant {
                    module: module.to_owned(),
                    package: package.to_owned(),
                    target,
                });
            }
        }
    }

    /// Without a program: the classes of the first paths or, if there is no class path, of the module path.
    fn add_default_entries(&mut self, first_paths: &[PathBuf]) {
        let files: Vec<PathBuf> = first_paths.iter().flat_map(std::fs::canonicalize).collect();
        for (element, content) in self.loaders[0].class_path.elements().iter().enumerate() {
            if content
                .file()
                .is_some_and(|file| files.iter().any(|first| first == file))
            {
                self.entries.push(Entry::Element { loader: 0, element });
            }
        }
        if first_paths.is_empty() && !self.launch.module_path.is_empty() {
            self.entries.push(Entry::ModulePath);
            self.launch.add_modules.push("ALL-MODULE-PATH".to_owned());
            self.launch
                .vm_options
                .push("--add-modules=ALL-MODULE-PATH".to_owned());
        }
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

impl Shipped {
    fn recognise(path: &Path, dialect: Dialect) -> Result<Self, SourceError> {
        let is_named = |extension: &str| {
            path.extension()
                .is_some_and(|found| found.eq_ignore_ascii_case(extension))
        };
        if is_named("class") {
            return Ok(Self::Library);
        }
        let container = Container::open(path)?;
        if is_named("ear") || !container.text("META-INF/application.xml")?.is_empty() {
            return Ok(Self::Ear(container));
        } else if is_named("war") || container.has_folder("WEB-INF/") && !is_named("jar") {
            return Ok(Self::War(container));
        }
        let manifest = main_section(&Element::open(path, Some(dialect), false)?);
        let is_executable = manifest
            .get("Main-Class")
            .or(manifest.get("Start-Class"))
            .is_some();
        Ok(if is_executable {
            Self::Executable
        } else {
            Self::Library
        })
    }
}

fn main_section(jar: &Element) -> Section {
    jar.archive()
        .and_then(Archive::manifest)
        .map(|manifest| manifest.main().clone())
        .unwrap_or_default()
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
