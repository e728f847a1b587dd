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
        let in_image = || {
            self.image
                .as_ref()
                .filter(|_| found.content.is_none())?
                .class(&found.name, name)
        };
        in_elements.or_else(|| Some((Origin::Image { module }, in_image()?.bytes())))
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
        let by_name: HashMap<&[u8], &Module> = modules
            .iter()
            .zip(&defined)
            .map(|(found, module)| (found.name.as_bytes(), &**module))
            .collect();
        let audience = |name: &[u8]| match by_name.get(name) {
            Some(module) => Some(Audience::Module(module)),
            None => (name == Grant::ALL_UNNAMED.as_bytes()).then_some(Audience::AllUnnamed),
        };
        for ((found, module), reads) in modules.iter().zip(&defined).zip(reads) {
            found.packages.iter().for_each(|package| {
                self.loader(found.loader)
                    .add_package(package.clone(), module)
            });
            reads
                .into_iter()
                .for_each(|read| module.add_reads(Audience::Module(&defined[read])));
            if found.is_automatic {
                module.add_reads(Audience::AllUnnamed);
            }
            for grant in found
                .declaration
                .exports
                .iter()
                .chain(&found.declaration.opens)
            {
                let everyone = grant.to.is_empty().then_some(Audience::Everyone);
                for to in grant
                    .to
                    .iter()
                    .filter_map(|name| audience(name))
                    .chain(everyone)
                {
                    module.add_exports(&grant.package, to);
                }
            }
        }
        // The JVM only warns of an option that names an unknown module.
        for Grant {
            module,
            package,
            target,
        } in launch.add_exports.iter().chain(&launch.add_opens)
        {
            if let Some((module, to)) = by_name
                .get(module.as_bytes())
                .zip(audience(target.as_bytes()))
            {
                module.add_exports(&Name::from_dotted(package), to);
            }
        }
        for (module, target) in &launch.add_reads {
            if let Some((module, read)) = by_name
                .get(module.as_bytes())
                .zip(audience(target.as_bytes()))
            {
                module.add_reads(read);
            }
        }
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

fn define(found: &FoundModule) -> Arc<Module> {
    // Messages leave out the version of the JDK's own modules.
    let is_jdk = found.name.starts_with("java.") || found.name.starts_with("jdk.");
    let version = found
        .declaration
        .version
        .as_ref()
        .filter(|_| !is_jdk)
        .map(Name::to_string);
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
