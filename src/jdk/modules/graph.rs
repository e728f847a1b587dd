//! Resolution and readability, as the package `java.lang.module` specifies them.

use std::collections::BTreeSet;

use hashbrown::HashMap;

use super::{BuiltinLoader, FoundModule, LayerFault, ModuleError, finder, system};
use crate::dialect::Dialect;
use crate::jdk::{Launch, Main, is_absent_folder};
use crate::names::Name;
use crate::source::{Element, Image, SourceError};

/// What `--add-modules` takes besides names.
const GROUPS: [&str; 3] = ["ALL-DEFAULT", "ALL-SYSTEM", "ALL-MODULE-PATH"];

/// The modules of the boot layer.
pub struct ModuleGraph {
    pub modules: Vec<FoundModule>,
    /// For each module, the positions of those that it reads.
    pub reads: Vec<BTreeSet<usize>>,
    /// Those that were found but that nothing asked for.
    pub unresolved: Vec<FoundModule>,
}

impl ModuleGraph {
    pub fn resolve(image: &Image, dialect: Dialect, launch: &Launch) -> Result<Self, ModuleError> {
        let mut found = system::modules(image, dialect)
            .map_err(|cause| SourceError::new(image.path(), cause))?;
        let mut bad_entry = None;
        for entry in &launch.module_path {
            match finder::modules_at(entry, dialect) {
                Ok(modules) => found.extend(modules),
                Err(error) => {
                    bad_entry = Some(error);
                    break;
                }
            }
        }
        let resolution = Observable::new(&found).resolve(launch);
        if let Some(error) = bad_entry
            && resolution.as_ref().map_or(true, |resolved| {
                searches_whole_path(launch, &found, resolved)
            })
        {
            return Err(error);
        }
        let is_resolved = resolution?;
        let (mut modules, mut unresolved) = (Vec::new(), Vec::new());
        for (module, is_resolved) in found.into_iter().zip(is_resolved) {
            if is_resolved {
                modules.push(module);
            } else {
                unresolved.push(module);
            }
        }
        for (name, paths) in &launch.patch_module {
            if let Some(module) = modules.iter_mut().find(|module| module.name == *name) {
                for path in paths.iter().filter(|path| !is_absent_folder(path)) {
                    patch(module, Element::open(path, Some(dialect), true)?);
                }
            }
        }
        let reads = Observable::new(&modules).readability()?;
        let graph = Self {
            modules,
            reads,
            unresolved,
        };
        graph.check_packages()?;
        Ok(graph)
    }

    /// Only the JDK's own modules are known to keep their packages apart.
    fn check_packages(&self) -> Result<(), LayerFault> {
        if self.modules.iter().all(|module| module.content.is_none()) {
            return Ok(());
        }
        for (module, reads) in self
            .modules
            .iter()
            .zip(&self.reads)
            .filter(|(module, _)| module.content.is_some())
        {
            check_suppliers(module, reads.iter().map(|&read| &self.modules[read]))?;
        }
        let mut holders: HashMap<&Name, &str> = HashMap::new();
        for module in &self.modules {
            let name = &module.name;
            for package in &module.packages {
                let is_reserved =
                    module.loader == BuiltinLoader::Application && package.starts_with(b"java/");
                let message = match holders.insert(package, name) {
                    Some(other) => format!(
                        "Package {} in both module {other} and module {name}",
                        package.dotted()
                    ),
                    None if is_reserved => format!("Prohibited package name: {}", package.dotted()),
                    None => continue,
                };
                return Err(LayerFault::instantiation(message, &module.location()));
            }
        }
        Ok(())
    }
}

/// Under `--limit-modules` the JDK reads the module path only as far as it must.
fn searches_whole_path(launch: &Launch, found: &[FoundModule], is_resolved: &[bool]) -> bool {
    let mut resolved = found.iter().zip(is_resolved).filter(|(_, is)| **is);
    launch.limit_modules.is_empty()
        || launch
            .add_modules
            .iter()
            .any(|name| name == "ALL-MODULE-PATH")
        || resolved.any(|(module, _)| module.is_automatic)
}

fn patch(module: &mut FoundModule, patch: Element) {
    let added =
        finder::packages(patch.paths().filter(|path| path.contains('/'))).unwrap_or_default();
    module.packages.extend(added);
    module.packages.sort_unstable();
    module.packages.dedup();
    module.patches.push(patch);
}

/// No module may get one package from two places.
fn check_suppliers<'a>(
    module: &'a FoundModule,
    reads: impl Iterator<Item = &'a FoundModule>,
) -> Result<(), LayerFault> {
    let name = &module.name;
    let mut suppliers: HashMap<&Name, &str> = module
        .packages
        .iter()
        .map(|package| (package, name.as_str()))
        .collect();
    for read in reads.filter(|read| read.name != *name) {
        let exports = read.declaration.exports.iter();
        let granted = exports
            .filter(|grant| grant.to.is_empty() || grant.to.contains(&module.declaration.name));
        for package in granted
            .map(|grant| &grant.package)
            .chain(read.packages.iter().filter(|_| read.is_automatic))
        {
            let Some(other) = suppliers.insert(package, &read.name) else {
                continue;
            };
            let (package, read) = (package.dotted(), &read.name);
            let message = if other == name {
                format!(
                    "Module {name} contains package {package}, module {read} exports package {package} to {name}"
                )
            } else {
                format!("Modules {other} and {read} export package {package} to module {name}")
            };
            return Err(LayerFault::resolution(message, &module.location()));
        }
    }
    Ok(())
}

/// Modules by name. Of two with one name, the first counts.
struct Observable<'a> {
    modules: &'a [FoundModule],
    positions: HashMap<&'a [u8], usize>,
}

impl<'a> Observable<'a> {
    fn new(modules: &'a [FoundModule]) -> Self {
        let positions = modules
            .iter()
            .enumerate()
            .rev()
            .map(|(position, module)| (module.name.as_bytes(), position));
        Self {
            modules,
            positions: positions.collect(),
        }
    }

    fn all(&self) -> impl Iterator<Item = (usize, &'a FoundModule)> {
        self.modules
            .iter()
            .enumerate()
            .filter(|(at, module)| self.positions.get(module.name.as_bytes()) == Some(at))
    }

    fn named(&self, name: &str) -> Result<usize, LayerFault> {
        let position = self.positions.get(name.as_bytes()).copied();
        position.ok_or_else(|| LayerFault::find(format!("Module {name} not found"), ""))
    }

    /// Whether each module is in the boot layer.
    fn resolve(mut self, launch: &Launch) -> Result<Vec<bool>, LayerFault> {
        let main = if let Some(Main::Module { module, .. }) = &launch.main {
            Some(module)
        } else {
            None
        };
        let requested = launch
            .add_modules
            .iter()
            .filter(|name| !GROUPS.contains(&name.as_str()))
            .chain(main);
        let mut roots: Vec<usize> = requested
            .map(|name| self.named(name))
            .collect::<Result<_, _>>()?;
        if !launch.limit_modules.is_empty() {
            let mut within = vec![false; self.modules.len()];
            let limits = launch
                .limit_modules
                .iter()
                .map(|name| self.named(name))
                .collect::<Result<_, _>>()?;
            self.add_with_requirements(limits, &mut within)?;
            self.positions
                .retain(|_, position| within[*position] || roots.contains(position));
        }
        let adds = |group: &str| launch.add_modules.iter().any(|name| name == group);
        let is_root = |module: &FoundModule| match module.content {
            Some(_) => adds("ALL-MODULE-PATH"),
            None if module.declaration.is_resolved_on_request_only => adds("ALL-SYSTEM"),
            None => {
                let has_api = module
                    .declaration
                    .exports
                    .iter()
                    .any(|grant| grant.to.is_empty());
                adds("ALL-SYSTEM") || has_api && (main.is_none() || adds("ALL-DEFAULT"))
            }
        };
        roots.extend(
            self.all()
                .filter(|(_, module)| is_root(module))
                .map(|(position, _)| position),
        );
        roots.push(self.named("java.base")?);
        let mut is_resolved = vec![false; self.modules.len()];
        while !roots.is_empty() {
            self.add_with_requirements(roots, &mut is_resolved)?;
            roots = self.wanted_providers(&is_resolved);
        }
        Ok(is_resolved)
    }

    fn add_with_requirements(
        &self,
        mut pending: Vec<usize>,
        is_resolved: &mut [bool],
    ) -> Result<(), LayerFault> {
        while let Some(position) = pending.pop() {
            if std::mem::replace(&mut is_resolved[position], true) {
                continue;
            }
            let module = &self.modules[position];
            for requires in module
                .declaration
                .requires
                .iter()
                .filter(|requires| !requires.is_static)
            {
                pending.push(*self.positions.get(&*requires.module).ok_or_else(|| {
                    let message = format!(
                        "Module {} not found, required by {}",
                        requires.module, module.name
                    );
                    LayerFault::find(message, &module.location())
                })?);
            }
            if module.is_automatic {
                pending.extend(self.automatic().filter(|&other| !is_resolved[other]));
            }
        }
        Ok(())
    }

    fn automatic(&self) -> impl Iterator<Item = usize> {
        self.all()
            .filter(|(_, module)| module.is_automatic)
            .map(|(position, _)| position)
    }

    /// The modules not yet resolved that provide a service which a resolved one uses.
    fn wanted_providers(&self, is_resolved: &[bool]) -> Vec<usize> {
        let (resolved, others): (Vec<_>, Vec<_>) =
            self.all().partition(|&(position, _)| is_resolved[position]);
        let is_used = |service| {
            resolved
                .iter()
                .any(|(_, module)| module.declaration.uses.contains(service))
        };
        let is_wanted = |module: &'a FoundModule| {
            module
                .declaration
                .provides
                .iter()
                .any(|it| is_used(&it.service))
        };
        others
            .into_iter()
            .filter(|(_, module)| is_wanted(module))
            .map(|(position, _)| position)
            .collect()
    }

    /// What each module reads, all of them being resolved.
    fn readability(&self) -> Result<Vec<BTreeSet<usize>>, LayerFault> {
        let required = |position: usize, only_transitive: bool| {
            let all = self.modules[position].declaration.requires.iter();
            let chosen = all.filter(move |requires| requires.is_transitive || !only_transitive);
            chosen.filter_map(|requires| self.positions.get(&*requires.module).copied())
        };
        let closure = |position: usize, only_transitive: bool| {
            let (mut reached, mut pending) =
                (BTreeSet::new(), Vec::from_iter(required(position, false)));
            while let Some(next) = pending.pop() {
                if reached.insert(next) {
                    pending.extend(required(next, only_transitive));
                }
            }
            reached
        };
        let reads_of = |(position, module): (usize, &FoundModule)| {
            if module.is_automatic {
                return Ok((0..self.modules.len()).collect());
            } else if module.content.is_some() && closure(position, false).contains(&position) {
                return Err(LayerFault::resolution(
                    format!("Cycle detected: {}", module.name),
                    &module.location(),
                ));
            }
            let mut reads = closure(position, true);
            if reads.iter().any(|&read| self.modules[read].is_automatic) {
                reads.extend(self.automatic());
            }
            Ok(reads)
        };
        self.modules.iter().enumerate().map(reads_of).collect()
    }
}
