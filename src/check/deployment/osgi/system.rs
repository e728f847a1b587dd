//! The system bundle: the framework, which also stands for the JDK.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::headers::{Version, clauses, header};
use super::wiring::{Bundle, SYSTEM};
use super::{FRAMEWORK_FACTORY, SYMBOLIC_NAME, filter};
use crate::check::deployment::Topology;
use crate::check::deployment::container::Container;
use crate::check::frameworks::reading::{files, properties};
use crate::error::Error;
use crate::jdk::{Jdk, Launch};
use crate::names::Name;
use crate::source::Section;

const EQUINOX: &str = "org.eclipse.osgi";

pub struct System {
    manifest: Section,
    launch: Launch,
    release: u16,
    /// Those that the JDK exports, with dotted names.
    jdk_packages: BTreeSet<String>,
}

impl System {
    pub fn of(topology: &Topology, jdk: &Jdk) -> Result<Self, Error> {
        let elements = topology.loaders[0].class_path.elements();
        let manifest = match elements.iter().find(|it| it.holds(FRAMEWORK_FACTORY)) {
            Some(framework) => Container::open(Path::new(framework.location()))?.manifest()?,
            None => Section::default(),
        };
        let booted = topology.boot(jdk, false)?;
        let modules = booted.host.layer().modules().iter();
        let exports = modules.flat_map(|module| &module.declaration.exports);
        let exports = exports.filter(|it| it.to.is_empty());
        let mut jdk_packages: BTreeSet<_> = exports.map(|it| it.package.dotted()).collect();
        // A JDK without modules does not say what it exports, but the frameworks list that for each release.
        if jdk_packages.is_empty() {
            jdk_packages = listed_for_java_8(topology)?;
        }
        Ok(Self {
            manifest,
            launch: topology.launch.clone(),
            release: jdk.release(),
            jdk_packages,
        })
    }

    fn setting(&self, name: &str) -> &str {
        let value = self.launch.property(&format!("org.osgi.framework.{name}"));
        value.unwrap_or_default()
    }

    fn name(&self) -> String {
        let clause = header(&self.manifest, SYMBOLIC_NAME).pop();
        clause.and_then(|mut it| it.names.pop()).unwrap_or_default()
    }

    pub fn bundle(&self) -> Bundle {
        let mut exports = header(&self.manifest, "Export-Package");
        exports.extend(clauses(self.setting("system.packages.extra")));
        exports.extend(self.jdk_packages.iter().flat_map(|it| clauses(it)));
        let mut capabilities = header(&self.manifest, "Provide-Capability");
        capabilities.extend(clauses(self.setting("system.capabilities.extra")));
        let old = (0..=8).map(|minor| format!("1.{minor}"));
        let versions: Vec<_> = old
            .chain((9..=self.release).map(|it| it.to_string()))
            .collect();
        let names = "JavaSE,JavaSE/compact1,JavaSE/compact2,JavaSE/compact3,OSGi/Minimum";
        capabilities.extend(clauses(&format!(
            "osgi.ee;osgi.ee:List<String>=\"{names}\";version:List<Version>=\"{}\"",
            versions.join(",")
        )));
        let version = self.manifest.get("Bundle-Version").and_then(Version::parse);
        Bundle {
            name: self.name(),
            version: version.unwrap_or_default(),
            exports,
            capabilities,
            ..Bundle::default()
        }
    }

    /// The imports of a bundle's loader, whose parent has the whole JDK. A package of the JDK that the bundle may not
    /// see is imported from the bundle itself.
    pub fn imports(
        &self,
        bundle: &Bundle,
        sources: &BTreeMap<&str, Vec<usize>>,
        loader: usize,
        loaders: &[usize],
    ) -> Vec<(Name, usize)> {
        let delegated: Vec<&str> = properties::items(self.setting("bootdelegation")).collect();
        let is_delegated = |package: &str| {
            package.starts_with("java.") || delegated.iter().any(|it| filter::fits(it, package))
        };
        let mut imports = Vec::new();
        for (&package, holders) in sources {
            let is_from_jdk = self.jdk_packages.contains(package)
                && (holders.contains(&SYSTEM) || is_delegated(package));
            let holders = holders.iter().filter(|_| !is_from_jdk);
            imports.extend(holders.map(|&it| (Name::from_dotted(package), loaders[it])));
        }
        // Equinox's launcher has it ask the JDK for what a bundle finds nowhere else.
        let is_lenient = self.name() == EQUINOX
            && self.launch.property("osgi.compatibility.bootdelegation") != Some("false");
        let hidden = self.jdk_packages.iter().filter(|&package| {
            !sources.contains_key(package.as_str())
                && !is_delegated(package)
                && (!is_lenient || bundle.packages.contains(package))
        });
        imports.extend(hidden.map(|package| (Name::from_dotted(package), loader)));
        imports
    }
}

fn listed_for_java_8(topology: &Topology) -> Result<BTreeSet<String>, Error> {
    let mut packages = BTreeSet::new();
    for element in topology.loaders[0].class_path.elements() {
        for (path, key) in [
            ("default.properties", "jre-"),
            ("JavaSE-1.8.profile", "org.osgi.framework.system.packages"),
        ] {
            let bytes = files::resource(element, path)?;
            let lists = properties::parse(&bytes.unwrap_or_default());
            let lists = lists.iter().filter(|(known, _)| known.starts_with(key));
            packages.extend(
                lists
                    .flat_map(|(_, list)| clauses(list))
                    .flat_map(|it| it.names),
            );
        }
    }
    Ok(packages)
}
