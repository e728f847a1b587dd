//! From what a user names to loaders and entry points.

use std::path::{Path, PathBuf};

use super::application::{Order, Unnamed};
use super::container::{Container, Unpacker};
use super::distribution::Distribution;
use super::osgi::{self, Bundles};
use super::shipped::Shipped;
use super::tomcat::Tomcat;
use super::topology::{Topology, listed_class_path};
use super::war::Host;
use super::{Checker, Entry, agents, loader_file, misplaced, nested, quarkus, spring_boot};
use crate::check::frameworks::servlet::WebApplication;
use crate::dialect::Dialect;
use crate::error::Error;
use crate::jdk::{Grant, Launch, Main};
use crate::names::Name;
use crate::source::{Section, SourceError, jar_dialect};

/// The files and folders that were named without an option, by their kinds.
#[derive(Default)]
struct Inputs {
    libraries: Vec<PathBuf>,
    distributions: Vec<Distribution>,
    wars: Vec<PathBuf>,
    ears: Vec<PathBuf>,
    bundles: Vec<Bundles>,
}

impl Inputs {
    /// An executable that stands alone becomes the program of `launch`.
    fn sort(checker: &Checker, launch: &mut Launch) -> Result<Self, Error> {
        let has_framework = launch.class_path.is_some()
            && checker.applications.iter().any(|path| path.is_dir())
            && launch
                .effective_class_path()?
                .iter()
                .any(|it| osgi::is_framework(it));
        let (mut inputs, mut shipped) = (Self::default(), Vec::new());
        for path in &checker.applications {
            match Bundles::in_folder(path, has_framework)?.filter(|_| launch.main.is_none()) {
                Some(bundles) => inputs.bundles.push(bundles),
                None => shipped.extend(Shipped::recognise(path)?),
            }
        }
        let stands_alone = launch.main.is_none()
            && launch.class_path.is_none()
            && checker.tomcat.is_none()
            && checker.applications.len() == 1
            && shipped.len() == 1;
        for shipped in shipped {
            match shipped {
                Shipped::Executable(path) | Shipped::War(path, true) if stands_alone => {
                    launch.main = Some(Main::Jar(path));
                }
                Shipped::Executable(path) | Shipped::Library(path) => inputs.libraries.push(path),
                Shipped::Distribution(distribution) => inputs.distributions.push(distribution),
                Shipped::War(path, _) => inputs.wars.push(path),
                Shipped::Ear(path) => inputs.ears.push(path),
            }
        }
        Ok(inputs)
    }

    fn class_path(&self, launch: &Launch) -> Result<Vec<PathBuf>, SourceError> {
        let mut paths = self.libraries.clone();
        paths.extend(self.distributions.iter().flat_map(|it| it.jars.clone()));
        paths.extend(self.bundles.iter().find_map(|it| it.framework.clone()));
        match (&launch.main, &launch.class_path) {
            (Some(Main::Jar(_)), _) => {
                paths.splice(..0, launch.effective_class_path()?);
            }
            (Some(Main::Class(_) | Main::Module { .. }), _) if paths.is_empty() => {
                paths = launch.effective_class_path()?
            }
            (_, Some(_)) => paths.extend(launch.effective_class_path()?),
            _ => {}
        }
        Ok(paths)
    }
}

pub fn topology(checker: &Checker) -> Result<Topology, Error> {
    let dialect = jar_dialect(checker.jdk.dialect(), |name| checker.launch.property(name))?;
    let mut launch = checker.launch.clone();
    let inputs = Inputs::sort(checker, &mut launch)?;
    let mut paths = inputs.class_path(&launch)?;
    let home = checker.tomcat.as_deref();
    let tomcat = home.map(|home| Tomcat::at(home, &launch)).transpose()?;
    paths.extend(tomcat.iter().flat_map(Tomcat::class_path));
    let has_class_path = !paths.is_empty();
    let before_program = agents::add(&mut launch, &mut paths, dialect)?;
    let class_path = listed_class_path(dialect, |builder| builder.add_all(&paths, true).map(drop))?;
    let mut topology = Topology::new(launch, class_path);

    let has_program = add_program(&mut topology, dialect, !checker.entries.is_empty())?;
    let is_contained = add_contained(&mut topology, &inputs, checker, tomcat.as_ref(), dialect)?;
    // Under WARs, EARs and bundles, the class path is the container's.
    if !has_program && !is_contained {
        if !has_class_path && !topology.launch.module_path.is_empty() {
            add_module_path(&mut topology);
        } else if checker.entries.is_empty() {
            add_default_entries(&mut topology, &inputs, dialect)?;
        }
    }
    topology.entries.extend(before_program);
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
        topology.unnamed.clear();
        topology
            .web_applications
            .iter_mut()
            .for_each(WebApplication::clear);
    }
    Ok(topology)
}

/// Adds the loaders of what runs in a container, and tells whether anything does.
fn add_contained(
    topology: &mut Topology,
    inputs: &Inputs,
    checker: &Checker,
    tomcat: Option<&Tomcat>,
    dialect: Dialect,
) -> Result<bool, Error> {
    let host = match tomcat {
        Some(_) if inputs.wars.is_empty() || !inputs.ears.is_empty() => {
            let problem = "Tomcat runs only WARs; name one, or a folder of them such as webapps";
            return Err(Error::Usage(problem.to_owned()));
        }
        Some(tomcat) => Host::Tomcat {
            tomcat,
            loaders: Unpacker::new(topology, dialect).tomcat(tomcat)?,
            reverses_jars: checker.reverses_jars,
        },
        None => Host::Loader(0),
    };
    for ear in &inputs.ears {
        Unpacker::new(topology, dialect).ear(&Container::open(ear)?, 0)?;
    }
    for war in &inputs.wars {
        Unpacker::new(topology, dialect).war(&Container::open(war)?, host)?;
    }
    if !inputs.bundles.is_empty() {
        Unpacker::new(topology, dialect).bundles(&inputs.bundles, &checker.jdk)?;
    }
    Ok(!(inputs.wars.is_empty() && inputs.ears.is_empty() && inputs.bundles.is_empty()))
}

/// Adds the entry point of `-jar` or of a main class, and tells whether there is a program. The entry point of `-m`
/// is known only once the modules are resolved.
fn add_program(
    topology: &mut Topology,
    dialect: Dialect,
    has_entries: bool,
) -> Result<bool, Error> {
    match topology.launch.main.clone() {
        Some(Main::Jar(jar)) => add_jar(topology, &jar, dialect, has_entries)?,
        Some(Main::Class(class)) => {
            let is_launched =
                class.starts_with(spring_boot::LAUNCHERS) && add_launched(topology, dialect)?;
            if !is_launched {
                topology
                    .entries
                    .push(main(&class, "the command line".to_owned()));
            }
        }
        Some(Main::SourceFile(path)) => {
            return Err(Error::Usage(format!(
                "compile {} first: only class files can be checked",
                path.display()
            )));
        }
        Some(Main::Module { .. }) => {}
        None => return Ok(false),
    }
    Ok(true)
}

fn main(class: &str, named_by: String) -> Entry {
    Entry::Main {
        loader: 0,
        class: Name::from_dotted(class.trim()),
        named_by,
    }
}

fn add_jar(
    topology: &mut Topology,
    path: &Path,
    dialect: Dialect,
    has_entries: bool,
) -> Result<(), Error> {
    let jar = Container::open(path)?;
    let manifest = jar.manifest()?;
    if dialect.has_modules() {
        grant_from_manifest(&mut topology.launch, &manifest);
    }
    if nested::is_launcher(&manifest) || path.is_dir() && jar.has_folder("BOOT-INF/") {
        return Unpacker::new(topology, dialect).launched(&jar, &manifest);
    }
    match manifest.get("Main-Class") {
        Some(class) => topology.entries.push(main(class, jar.location())),
        None if has_entries => {}
        None => {
            return Err(Error::Usage(format!(
                "{} has no Main-Class; name it with -cp, or add --entry",
                jar.location()
            )));
        }
    }
    if manifest.get("Main-Class").map(str::trim) == Some(quarkus::LAUNCHER) {
        // The launcher finds the index from where `java` found the launcher.
        let real = path
            .canonicalize()
            .map_err(|cause| SourceError::new(path, cause))?;
        let jar = if path.is_symlink() { &real } else { path };
        Unpacker::new(topology, dialect).fast_jar(jar.parent().unwrap_or(jar), &manifest)?;
    }
    // The main class of an executable WAR only starts a container.
    if jar.has_folder("WEB-INF/classes/") || jar.has_folder("WEB-INF/lib/") {
        Unpacker::new(topology, dialect).war(&jar, Host::Loader(0))?;
    }
    Ok(())
}

/// Adds what a launcher on the class path starts, and tells whether there is one.
fn add_launched(topology: &mut Topology, dialect: Dialect) -> Result<bool, Error> {
    let class_path = topology.loaders[0].class_path.clone();
    for element in class_path
        .elements()
        .iter()
        .filter(|it| !it.is_single_class())
    {
        let jar = Container::open(Path::new(element.location()))?;
        let manifest = jar.manifest()?;
        if manifest.get("Start-Class").is_some() {
            Unpacker::new(topology, dialect).launched(&jar, &manifest)?;
            return Ok(true);
        }
    }
    Ok(false)
}

fn grant_from_manifest(launch: &mut Launch, manifest: &Section) {
    let lists = ["Add-Exports", "Add-Opens"]
        .into_iter()
        .filter_map(|name| manifest.get(name));
    for (module, package) in lists
        .flat_map(str::split_whitespace)
        .filter_map(|grant| grant.split_once('/'))
    {
        let target = Grant::ALL_UNNAMED.to_owned();
        launch
            .vm_options
            .push(format!("--add-exports={module}/{package}={target}"));
        launch.add_exports.push(Grant {
            module: module.to_owned(),
            package: package.to_owned(),
            target,
        });
    }
}

/// Without a program: what was named on its own, or else the application on the class path.
fn add_default_entries(
    topology: &mut Topology,
    inputs: &Inputs,
    dialect: Dialect,
) -> Result<(), Error> {
    let class_path = topology.loaders[0].class_path.clone();
    for distribution in &inputs.distributions {
        let found = distribution.main_classes(&class_path, dialect);
        let entry = |(class, named_by)| Entry::Main {
            loader: 0,
            class,
            named_by,
        };
        topology.entries.extend(found.into_iter().map(entry));
    }
    if inputs.libraries.len() > 1 || !inputs.distributions.is_empty() {
        let files: Vec<PathBuf> = inputs
            .libraries
            .iter()
            .flat_map(std::fs::canonicalize)
            .collect();
        for (element, content) in class_path.elements().iter().enumerate() {
            let is_named = files.iter().any(|file| content.file() == Some(file));
            if is_named && content.class_names().next().is_some() {
                misplaced::refuse_wrong_level(content)?;
                topology.entries.push(Entry::Element { loader: 0, element });
            }
        }
    }
    if !topology.entries.is_empty() {
        return misplaced::refuse_applications(class_path.elements());
    }
    let launch = &topology.launch;
    if !launch.module_path.is_empty() {
        if launch.add_modules.is_empty() {
            let problem = "nothing says which modules to resolve; add -m MODULE or --add-modules";
            return Err(Error::Usage(problem.to_owned()));
        }
        topology.guesses.push(Entry::ModulePath);
    }
    let written = launch.class_path.as_deref().unwrap_or_default();
    let order = match std::env::split_paths(written).next() {
        _ if !inputs.libraries.is_empty() => Order::Written,
        Some(first) if inputs.distributions.is_empty() => Order::starting_with(&first),
        _ => Order::Arbitrary,
    };
    topology.unnamed.push(Unnamed { loader: 0, order });
    Ok(())
}

/// Makes every module of the module path a root, and all their classes entry points.
fn add_module_path(topology: &mut Topology) {
    let launch = &mut topology.launch;
    launch.add_modules.push("ALL-MODULE-PATH".to_owned());
    launch
        .vm_options
        .push("--add-modules=ALL-MODULE-PATH".to_owned());
    topology.entries.push(Entry::ModulePath);
}
