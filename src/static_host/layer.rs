//! The boot layer: which module holds each package, and what each module reads and exports.

use std::sync::Arc;

use hashbrown::HashMap;

use super::Origin;
use super::library::Library;
use super::loader::Read;
use crate::dialect::Dialect;
use crate::jdk::modules::{FoundModule, ModuleGraph};
use crate::jdk::{Grant, Launch};
use crate::link::{Audience, Module};
use crate::names::Name;
use crate::source::{Element, Image};

/// Empty on JDK 8.
#[derive(Default)]
pub struct Layer {
    image: Option<Arc<Image>>,
    modules: Vec<FoundModule>,
    unresolved: Vec<FoundModule>,
    /// The position of each package's module.
    packages: HashMap<Name, usize>,
}

impl Layer {
    pub(super) fn new(
        image: Arc<Image>,
        modules: Vec<FoundModule>,
        unresolved: Vec<FoundModule>,
    ) -> Self {
        let mut packages =
            HashMap::with_capacity(modules.iter().map(|module| module.packages.len()).sum());
        for (position, module) in modules.iter().enumerate() {
            packages.extend(
                module
                    .packages
                    .iter()
                    .map(|package| (package.clone(), position)),
            );
        }
        Self {
            image: Some(image),
            modules,
            unresolved,
            packages,
        }
    }

    pub fn modules(&self) -> &[FoundModule] {
        &self.modules
    }

    /// The modules that exist but are not in the layer.
    pub fn unresolved(&self) -> &[FoundModule] {
        &self.unresolved
    }

    pub fn position_of(&self, package: &[u8]) -> Option<usize> {
        self.packages.get(package).copied()
    }

    /// The patches of a module, then its jar or folder unless it is in the image.
    pub fn elements(&self, module: usize) -> impl Iterator<Item = &Element> {
        self.modules[module]
            .patches
            .iter()
            .chain(&self.modules[module].content)
    }

    pub(super) fn read(&self, module: usize, name: &[u8]) -> Option<Read> {
        let in_elements = self
            .elements(module)
            .enumerate()
            .find_map(|(element, content)| {
                Some((
                    Origin::Module { module, element },
                    content.source().class(name).transpose()?,
                ))
            });
        let found = &self.modules[module];
        if in_elements.is_some() || found.content.is_some() {
            return in_elements;
        }
        let resource = self.image.as_ref()?.class(&found.name, name)?;
        Some((Origin::Image { module }, resource.bytes()))
    }
}

impl Library {
    /// Gives the linker its modules, with the edges of [`ModuleGraph::reads`] and those that `launch` adds.
    pub(super) fn define_modules(
        &mut self,
        graph: ModuleGraph,
        image: Arc<Image>,
        launch: &Launch,
        dialect: Dialect,
    ) {
        let ModuleGraph {
            modules,
            reads,
            unresolved,
        } = graph;
        let defined: Vec<Arc<Module>> = modules.iter().map(define).collect();
        let by_name = modules
            .iter()
            .zip(&defined)
            .map(|(found, module)| (found.name.as_bytes(), &**module));
        let by_name = ByName(by_name.collect());
        for ((found, module), reads) in modules.iter().zip(&defined).zip(reads) {
            for package in &found.packages {
                self.loader(found.loader)
                    .add_package(package.clone(), module);
            }
            for read in reads {
                module.add_reads(Audience::Module(&defined[read]));
            }
            if found.is_automatic {
                module.add_reads(Audience::AllUnnamed);
            }
            by_name.export_as_declared(found, module);
        }
        by_name.apply_options(launch);
        drop(by_name);
        self.layer = Layer::new(image.clone(), modules, unresolved);
        if dialect.permits_illegal_access()
            && !launch
                .vm_options
                .iter()
                .any(|it| it == "--illegal-access=deny")
        {
            for package in legacy_packages(&image) {
                if let Some(module) = self.layer.position_of(&package) {
                    defined[module].add_exports(&package, Audience::AllUnnamed);
                }
            }
        }
    }
}

/// The modules of the boot layer.
struct ByName<'a>(HashMap<&'a [u8], &'a Module>);

impl ByName<'_> {
    fn audience(&self, name: &[u8]) -> Option<Audience<'_>> {
        match self.0.get(name) {
            Some(module) => Some(Audience::Module(module)),
            None if name == Grant::ALL_UNNAMED.as_bytes() => Some(Audience::AllUnnamed),
            None => None,
        }
    }

    fn export_as_declared(&self, found: &FoundModule, module: &Module) {
        for grant in found
            .declaration
            .exports
            .iter()
            .chain(&found.declaration.opens)
        {
            if grant.to.is_empty() {
                module.add_exports(&grant.package, Audience::Everyone);
            }
            for to in grant.to.iter().filter_map(|name| self.audience(name)) {
                module.add_exports(&grant.package, to);
            }
        }
    }

    /// The JVM only warns of an option that names an unknown module.
    fn apply_options(&self, launch: &Launch) {
        for grant in launch.add_exports.iter().chain(&launch.add_opens) {
            if let Some(module) = self.0.get(grant.module.as_bytes())
                && let Some(to) = self.audience(grant.target.as_bytes())
            {
                module.add_exports(&Name::from_dotted(&grant.package), to);
            }
        }
        for (module, target) in &launch.add_reads {
            if let Some(module) = self.0.get(module.as_bytes())
                && let Some(read) = self.audience(target.as_bytes())
            {
                module.add_reads(read);
            }
        }
    }
}

fn define(found: &FoundModule) -> Arc<Module> {
    // Messages leave out the version of the JDK's own modules.
    let is_jdk = found.name.starts_with("java.") || found.name.starts_with("jdk.");
    let version = match &found.declaration.version {
        Some(version) if !is_jdk => Some(version.to_string()),
        _ => None,
    };
    Module::named(&found.name, version.as_deref(), found.declaration.is_open)
}

/// The packages that JDK 8 had, which the image lists.
fn legacy_packages(image: &Image) -> Vec<Name> {
    let list = image
        .resource("java.base", "jdk/internal/module/jdk8_packages.dat")
        .and_then(|list| list.bytes().ok());
    String::from_utf8_lossy(&list.unwrap_or_default())
        .lines()
        .map(Name::from_dotted)
        .collect()
}
