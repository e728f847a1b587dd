//! Enterprise archives, as chapter 8 of the Jakarta EE platform specification lays them out.

use super::Entry;
use super::container::{Container, Unpacker};
use super::war::Host;
use crate::check::frameworks::reading::{annotations, files, xml};
use crate::error::Error;
use crate::names::Name;
use crate::source::{Element, SourceError};
use crate::static_host::Delegation;

pub const DESCRIPTOR: &str = "META-INF/application.xml";

/// The annotations that make a jar an EJB module where there is no descriptor.
const BEANS: [&str; 4] = [
    "ejb/Stateless",
    "ejb/Stateful",
    "ejb/Singleton",
    "ejb/MessageDriven",
];

/// What names the classes of a resource adapter, in `ra.xml` and in its jars.
const ADAPTER_ELEMENTS: [&str; 4] = [
    "resourceadapter-class",
    "managedconnectionfactory-class",
    "activationspec-class",
    "adminobject-class",
];
const ADAPTER_ANNOTATIONS: [&str; 4] = [
    "resource/spi/Connector",
    "resource/spi/ConnectionDefinition",
    "resource/spi/Activation",
    "resource/spi/AdministeredObject",
];

/// The paths of an EAR's modules.
struct Modules {
    /// EJB modules and application clients.
    jars: Vec<String>,
    wars: Vec<String>,
    adapters: Vec<String>,
    /// With its final slash.
    library_folder: Option<String>,
}

/// The class path that an EAR's modules share.
#[derive(Default)]
struct Shared {
    paths: Vec<String>,
    elements: Vec<Element>,
}

impl Unpacker<'_> {
    /// One loader for the EAR's jars, and under it a web loader for each WAR.
    pub fn ear(&mut self, ear: &Container, parent: usize) -> Result<(), Error> {
        let modules = match ear.xml(DESCRIPTOR)? {
            Some(descriptor) => declared_modules(&descriptor)?,
            None => self.implied_modules(ear)?,
        };
        let mut shared = Shared::default();
        let mut own = Vec::new();
        for path in &modules.jars {
            own.push(self.share(ear, path, &mut shared)?);
        }
        if let Some(folder) = &modules.library_folder {
            for path in ear.archives(folder, "jar")? {
                self.share(ear, &path, &mut shared)?;
            }
        }
        let wars = self.open_modules(ear, &modules.wars, &mut shared)?;
        let mut named = Vec::new();
        for adapter in self.open_modules(ear, &modules.adapters, &mut shared)? {
            let jars = self.jars(&adapter, &adapter.archives("", "jar")?)?;
            named.extend(self.adapter_classes(&adapter, &jars)?);
            shared.elements.extend(jars);
        }
        let loader = self.add_loader(
            &ear.file_name(),
            parent,
            Delegation::ParentFirst,
            shared.elements,
        );
        let entries = &mut self.topology.entries;
        entries.extend(
            own.into_iter()
                .map(|element| Entry::Element { loader, element }),
        );
        entries.extend(named.into_iter().map(|(class, named_by)| Entry::Component {
            loader,
            class,
            named_by,
        }));
        wars.iter()
            .try_for_each(|war| self.war(war, Host::Loader(loader)))
    }

    /// Without a descriptor, modules are known by their extensions and contents.
    fn implied_modules(&mut self, ear: &Container) -> Result<Modules, Error> {
        let mut jars = Vec::new();
        for path in ear.archives("", "jar")? {
            let jar = self.nested(ear, &path)?;
            let is_declared = jar.has("META-INF/ejb-jar.xml")
                || jar.has("META-INF/application-client.xml")
                || jar.manifest()?.get("Main-Class").is_some();
            if is_declared || !self.annotated(&self.jar(jar)?, &BEANS).is_empty() {
                jars.push(path);
            }
        }
        Ok(Modules {
            jars,
            wars: ear.archives("", "war")?,
            adapters: ear.archives("", "rar")?,
            library_folder: Some("lib/".to_owned()),
        })
    }

    fn annotated(&self, jar: &Element, kinds: &[&str]) -> Vec<Name> {
        files::scan(jar, self.dialect, |file| {
            annotations::enterprise_api(file, kinds).map(|_| file.name().into())
        })
    }

    /// Opens WARs or resource adapters, and shares the jars that their manifests name.
    fn open_modules(
        &mut self,
        ear: &Container,
        paths: &[String],
        shared: &mut Shared,
    ) -> Result<Vec<Container>, SourceError> {
        let mut modules = Vec::new();
        for path in paths {
            let module = self.nested(ear, path)?;
            for referenced in references(ear, path, &module)? {
                self.share(ear, &referenced, shared)?;
            }
            modules.push(module);
        }
        Ok(modules)
    }

    /// Adds a jar and those that its manifest leads to, and gives its position.
    fn share(
        &mut self,
        ear: &Container,
        path: &str,
        shared: &mut Shared,
    ) -> Result<usize, SourceError> {
        let position = shared.paths.iter().position(|known| known == path);
        let position = position.unwrap_or(shared.paths.len());
        let mut pending = vec![path.to_owned()];
        while let Some(path) = pending.pop() {
            if !shared.paths.contains(&path) {
                let jar = self.nested(ear, &path)?;
                pending.extend(references(ear, &path, &jar)?.into_iter().rev());
                shared.elements.push(self.jar(jar)?);
                shared.paths.push(path);
            }
        }
        Ok(position)
    }

    /// The classes of a resource adapter that the server instantiates, each with what names it.
    fn adapter_classes(
        &self,
        adapter: &Container,
        jars: &[Element],
    ) -> Result<Vec<(Name, String)>, Error> {
        let mut classes = Vec::new();
        if let Some(file) = adapter.xml("META-INF/ra.xml")? {
            let document = file.parse()?;
            for element in ADAPTER_ELEMENTS {
                let names = xml::texts(document.root(), element);
                classes.extend(
                    names
                        .iter()
                        .map(|it| (Name::from_dotted(it), file.location.clone())),
                );
            }
        }
        for jar in jars {
            let named_by = format!("annotations in {}", jar.location());
            let annotated = self.annotated(jar, &ADAPTER_ANNOTATIONS);
            classes.extend(annotated.into_iter().map(|class| (class, named_by.clone())));
        }
        Ok(classes)
    }
}

fn declared_modules(descriptor: &xml::XmlFile) -> Result<Modules, Error> {
    let document = descriptor.parse()?;
    let root = document.root();
    let paths = |element| {
        xml::texts(root, element)
            .iter()
            .filter_map(|path| resolve("", path))
            .collect::<Vec<_>>()
    };
    let library_folder = match xml::elements(root, "library-directory")
        .next()
        .map(xml::text)
    {
        None => Some("lib/".to_owned()),
        Some(folder) if folder.is_empty() => None,
        Some(folder) => Some(resolve("", &folder).map_or_else(String::new, |path| path + "/")),
    };
    Ok(Modules {
        jars: [paths("ejb"), paths("java")].concat(),
        wars: paths("web-uri"),
        adapters: paths("connector"),
        library_folder,
    })
}

/// What the `Class-Path` of the module at `path` names and the EAR holds.
fn references(ear: &Container, path: &str, module: &Container) -> Result<Vec<String>, SourceError> {
    let manifest = module.manifest()?;
    let folder = path.rsplit_once('/').map_or("", |(folder, _)| folder);
    let urls = manifest
        .get("Class-Path")
        .unwrap_or_default()
        .split_whitespace();
    Ok(urls
        .filter_map(|url| resolve(folder, url))
        .filter(|path| ear.has(path))
        .collect())
}

/// The path within the EAR that `url` names from `folder`, unless that is its root or outside it.
fn resolve(folder: &str, url: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in folder.split('/').chain(url.split('/')) {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop()?,
            part => parts.push(part),
        }
    }
    (!parts.is_empty()).then(|| parts.join("/"))
}
