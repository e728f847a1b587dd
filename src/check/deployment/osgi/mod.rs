//! A folder of OSGi bundles, each of which gets a loader that is wired from the manifests.

mod filter;
mod headers;
mod system;
mod wiring;

use std::path::{Path, PathBuf};

use hashbrown::HashSet;
use headers::{Clause, Version, header};
use system::System;
use wiring::{Bundle, SYSTEM, Wiring};

use super::container::{Container, Unpacker, has_extension};
use super::topology::Definer;
use super::{Entry, Parent};
use crate::check::frameworks::reading::{files, xml};
use crate::check::frameworks::{Certainty, Usage, Use};
use crate::error::Error;
use crate::jdk::Jdk;
use crate::names::{Name, descriptor};
use crate::source::{Element, Section, SourceError};
use crate::static_host::Delegation;

const FRAMEWORK_FACTORY: &str = "META-INF/services/org.osgi.framework.launch.FrameworkFactory";
const SYMBOLIC_NAME: &str = "Bundle-SymbolicName";

/// Where Felix's and Equinox's distributions keep the framework and the bundles.
const FOLDERS: [&str; 5] = ["", "bin/", "bundle/", "bundles/", "plugins/"];

/// The bundles of a folder.
pub struct Bundles {
    /// Unless it is on the class path.
    pub framework: Option<PathBuf>,
    paths: Vec<PathBuf>,
}

pub fn is_framework(path: &Path) -> bool {
    Container::open(path).is_ok_and(|jar| jar.has(FRAMEWORK_FACTORY))
}

impl Bundles {
    /// Most libraries have a bundle's manifest, so only a framework tells bundles from a class path. If that is in the
    /// folder, all else must be bundles, or it may be a library that a program embeds.
    pub fn in_folder(root: &Path, has_framework: bool) -> Result<Option<Self>, SourceError> {
        let folder = Container::Unpacked(root.to_owned());
        if !root.is_dir() || folder.has_folder("WEB-INF/") || folder.has_folder("BOOT-INF/") {
            return Ok(None);
        }
        let (mut framework, mut paths, mut plain) = (None, Vec::new(), 0);
        for name in FOLDERS {
            for path in folder.children(name)?.iter().map(|it| root.join(it)) {
                let is_jar = has_extension(&path, "jar");
                if !is_jar && !path.join("META-INF/MANIFEST.MF").is_file() {
                    continue;
                }
                let jar = Container::open(&path)?;
                if jar.has(FRAMEWORK_FACTORY) {
                    framework.get_or_insert(path);
                } else if name != "bin/" {
                    plain += usize::from(jar.manifest()?.get(SYMBOLIC_NAME).is_none());
                    paths.push(path);
                }
            }
        }
        let framework = framework.filter(|_| !has_framework);
        let is_osgi = plain < paths.len() && (has_framework || framework.is_some() && plain == 0);
        Ok(is_osgi.then_some(Self { framework, paths }))
    }
}

/// A bundle or a fragment, as it is shipped.
struct Installed {
    location: String,
    file_name: String,
    manifest: Section,
    root: Element,
    class_path: Vec<Element>,
}

impl Installed {
    fn bundle(&self) -> Bundle {
        let names = header(&self.manifest, SYMBOLIC_NAME);
        let name = names.first().and_then(|it| it.names.first());
        let version = self.manifest.get("Bundle-Version").and_then(Version::parse);
        let mut bundle = Bundle {
            name: name.unwrap_or(&self.file_name).clone(),
            version: version.unwrap_or_default(),
            ..Bundle::default()
        };
        bundle.capabilities = headers::clauses(&format!(
            "osgi.identity;osgi.identity=\"{}\";type=osgi.bundle;version:Version={}",
            bundle.name, bundle.version
        ));
        self.add_to(&mut bundle);
        bundle
    }

    fn add_to(&self, bundle: &mut Bundle) {
        for (name, clauses) in [
            ("Export-Package", &mut bundle.exports),
            ("Import-Package", &mut bundle.imports),
            ("DynamicImport-Package", &mut bundle.dynamic_imports),
            ("Require-Bundle", &mut bundle.required),
            ("Provide-Capability", &mut bundle.capabilities),
            ("Require-Capability", &mut bundle.requirements),
        ] {
            clauses.extend(header(&self.manifest, name));
        }
        let classes = self.class_path.iter().flat_map(Element::class_names);
        let packages: HashSet<_> = classes
            .map(|it| descriptor::package(it.as_bytes()))
            .collect();
        let dotted = packages.into_iter().map(|it| Name::from(it).dotted());
        bundle.packages.extend(dotted);
    }

    /// Its activator, and its components of Declarative Services and Blueprint, each with what names it.
    fn components(&self) -> Result<Vec<(Name, String)>, Error> {
        let activator = self.manifest.get("Bundle-Activator");
        let activator = activator.map(|it| (Name::from_dotted(it.trim()), self.location.clone()));
        let mut found = Vec::from_iter(activator);
        let declared = header(&self.manifest, "Service-Component");
        let mut patterns: Vec<&str> = declared
            .iter()
            .flat_map(|it| &it.names)
            .map(|it| it.trim_start_matches('/'))
            .collect();
        patterns.push("OSGI-INF/blueprint/*.xml");
        let is_declared = |path: &&str| patterns.iter().any(|it| filter::fits(it, path));
        for path in self.root.paths().filter(is_declared) {
            let Some(file) = files::xml(&self.root, path)? else {
                continue;
            };
            let document = file.parse()?;
            let makers = ["implementation", "bean"].into_iter();
            for element in makers.flat_map(|name| xml::elements(document.root(), name)) {
                let waits = element.ancestors().any(|it| {
                    it.attribute("enabled") == Some("false")
                        || it.attribute("configuration-policy") == Some("require")
                });
                let class = element.attribute("class").filter(|_| !waits);
                found.extend(class.map(|it| (Name::from_dotted(it), file.location.clone())));
            }
        }
        Ok(found)
    }
}

impl Unpacker<'_> {
    /// A loader for each bundle, under the framework that is on the class path.
    pub fn bundles(&mut self, paths: &[Bundles], jdk: &Jdk) -> Result<(), Error> {
        let system = System::of(self.topology, jdk)?;
        let paths = paths.iter().flat_map(|it| &it.paths);
        let installed: Vec<_> = paths.map(|it| self.install(it)).collect::<Result<_, _>>()?;
        let (fragments, hosts): (Vec<_>, Vec<_>) = installed
            .iter()
            .partition(|it| it.manifest.get("Fragment-Host").is_some());
        let mut bundles = vec![system.bundle()];
        bundles.extend(hosts.iter().map(|it| it.bundle()));
        let mut parts = vec![Vec::new()];
        parts.extend(hosts.into_iter().map(|it| vec![it]));
        for fragment in fragments {
            self.attach(fragment, &mut bundles, &mut parts);
        }

        let mut loaders = vec![0];
        for (bundle, parts) in bundles.iter().zip(&parts).skip(1) {
            let elements = parts.iter().flat_map(|it| it.class_path.clone()).collect();
            loaders.push(self.add_loader(&bundle.name, 0, Delegation::ParentFirst, elements));
        }
        let (wiring, mut used) = (Wiring::of(&bundles), HashSet::new());
        let known_entries = self.topology.entries.len();
        for (position, &loader) in loaders.iter().enumerate().skip(1) {
            let sources = wiring.sources(position);
            used.extend(
                sources
                    .values()
                    .flatten()
                    .copied()
                    .filter(|&it| it != position),
            );
            let plan = &mut self.topology.loaders[loader];
            (plan.parent, plan.definer) = (Parent::Platform, Definer::Osgi);
            plan.imports = system.imports(&bundles[position], &sources, loader, &loaders);
            for lack in &wiring.unmet[position] {
                let (bundle, location) = (&bundles[position], &parts[position][0].location);
                self.unresolved(loader, bundle, location, lack, Certainty::Sure);
            }
            for part in &parts[position] {
                let entry = |(class, named_by)| Entry::Component {
                    loader,
                    class,
                    named_by,
                };
                self.topology
                    .entries
                    .extend(part.components()?.into_iter().map(entry));
            }
        }
        // Where nothing starts by itself, the application is what no other bundle uses.
        if self.topology.entries.len() == known_entries {
            for (_, &loader) in loaders
                .iter()
                .enumerate()
                .skip(1)
                .filter(|(it, _)| !used.contains(it))
            {
                let elements = 0..self.topology.loaders[loader].class_path.elements().len();
                let whole = elements.map(|element| Entry::Element { loader, element });
                self.topology.entries.extend(whole);
            }
        }
        Ok(())
    }

    fn install(&mut self, path: &Path) -> Result<Installed, Error> {
        let jar = Container::open(path)?;
        let (manifest, root) = (
            jar.manifest()?,
            Element::open(path, Some(self.dialect), true)?,
        );
        let listed = headers::clauses(manifest.get("Bundle-ClassPath").unwrap_or("."));
        let mut class_path = Vec::new();
        for place in listed.iter().flat_map(|it| &it.names) {
            match place.trim_start_matches("./").trim_matches('/') {
                "" | "." => class_path.push(root.clone()),
                inner if inner.contains("..") || !jar.has(inner) => {}
                inner => class_path.extend(self.jars(&jar, &[inner.to_owned()])?),
            }
        }
        Ok(Installed {
            location: jar.location(),
            file_name: jar.file_name(),
            manifest,
            root,
            class_path,
        })
    }

    fn attach<'i>(
        &mut self,
        fragment: &'i Installed,
        bundles: &mut [Bundle],
        parts: &mut [Vec<&'i Installed>],
    ) {
        let clause: Clause = header(&fragment.manifest, "Fragment-Host")
            .pop()
            .unwrap_or_default();
        let name = clause.names.first().map_or("", String::as_str);
        let mut is_attached = false;
        for (position, (host, parts)) in bundles.iter_mut().zip(parts).enumerate() {
            if host.answers(position, name, &clause) {
                is_attached = true;
                fragment.add_to(host);
                parts.push(fragment);
                if position == SYSTEM {
                    self.topology.extend_class_path(fragment.class_path.clone());
                }
            }
        }
        // Nobody starts a fragment, so the framework says nothing.
        if !is_attached {
            let host = wiring::with_range(name, clause.attribute("bundle-version"));
            let lack = format!("is a fragment of {host}, which is missing");
            self.unresolved(
                0,
                &fragment.bundle(),
                &fragment.location,
                &lack,
                Certainty::Possible,
            );
        }
    }

    fn unresolved(
        &mut self,
        loader: usize,
        bundle: &Bundle,
        location: &str,
        lack: &str,
        certainty: Certainty,
    ) {
        let usage = Usage::Lack {
            cause: format!("bundle {} {lack}", bundle.name),
            hint: "install a bundle that offers it; until then the framework cannot resolve this one",
        };
        let name = Name::from_dotted(&bundle.name);
        self.topology
            .demands
            .push(Use::new(loader, &name, usage, certainty, location));
    }
}
