//! Archives that hold other archives: WARs, EARs and Spring Boot jars, packed or unpacked.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Entry;
use super::topology::{LoaderPlan, Parent, Topology};
use crate::dialect::Dialect;
use crate::names::Name;
use crate::source::{Archive, ClassPath, Element, Folder, Section, Source, SourceError, limits};
use crate::static_host::Delegation;

/// The elements of `web.xml` that name a class for the container to instantiate.
const WEB_COMPONENTS: [&str; 3] = ["servlet-class", "filter-class", "listener-class"];

pub enum Container {
    Packed(Archive),
    Unpacked(PathBuf),
}

impl Container {
    pub fn open(path: &Path) -> Result<Self, SourceError> {
        Ok(if path.is_dir() {
            Self::Unpacked(path.to_owned())
        } else {
            Self::Packed(Archive::open(path)?)
        })
    }

    fn location(&self) -> String {
        match self {
            Self::Packed(archive) => archive.location().to_owned(),
            Self::Unpacked(root) => root.display().to_string(),
        }
    }

    /// Whether there is anything under a folder, given with its final slash.
    pub fn has_folder(&self, folder: &str) -> bool {
        match self {
            Self::Packed(archive) => archive.paths().any(|path| path.starts_with(folder)),
            Self::Unpacked(root) => root.join(folder).is_dir(),
        }
    }

    /// The text at `path`, which is empty if there is none.
    pub fn text(&self, path: &str) -> Result<String, SourceError> {
        let content = match self {
            Self::Packed(archive) => archive.read(path),
            Self::Unpacked(root) => Folder::new(root).read(path),
        };
        let bytes = content
            .map_err(|cause| SourceError::new(format!("{}!/{path}", self.location()), cause))?;
        Ok(String::from_utf8_lossy(&bytes.unwrap_or_default()).into_owned())
    }

    /// The paths directly in `folder` that end in `extension`, in the archive's order or else sorted.
    fn children(&self, folder: &str, extension: &str) -> Result<Vec<String>, SourceError> {
        let mut paths: Vec<String> = match self {
            Self::Packed(archive) => {
                let is_child = |path: &&str| {
                    path.strip_prefix(folder)
                        .is_some_and(|name| !name.contains('/'))
                };
                archive
                    .paths()
                    .filter(is_child)
                    .map(str::to_owned)
                    .collect()
            }
            Self::Unpacked(_) if !self.has_folder(folder) => Vec::new(),
            Self::Unpacked(root) => {
                let path_of =
                    |entry: std::fs::DirEntry| format!("{folder}{}", entry.file_name().display());
                let listing = root
                    .join(folder)
                    .read_dir()
                    .and_then(|it| it.map(|entry| entry.map(path_of)).collect());
                let mut paths: Vec<String> =
                    listing.map_err(|cause| SourceError::new(root.join(folder), cause))?;
                paths.sort_unstable();
                paths
            }
        };
        paths.retain(|path| path.to_ascii_lowercase().ends_with(extension));
        Ok(paths)
    }

    fn classes(&self, folder: &str) -> Result<Element, SourceError> {
        match self {
            Self::Packed(archive) => Ok(archive.folder(folder).into()),
            Self::Unpacked(root) if self.has_folder(folder) => {
                Element::open(&root.join(folder.trim_end_matches('/')), None, true)
            }
            Self::Unpacked(root) => Ok(Element::unlisted(Arc::new(Folder::new(root.join(folder))))),
        }
    }
}

/// Adds the loaders of containers to a topology.
pub struct Unpacker<'a> {
    topology: &'a mut Topology,
    dialect: Dialect,
    /// What nested archives may still take.
    allowance: usize,
}

impl<'a> Unpacker<'a> {
    pub fn new(topology: &'a mut Topology, dialect: Dialect) -> Self {
        Self {
            topology,
            dialect,
            allowance: limits::NESTED_ARCHIVES_SIZE,
        }
    }

    fn nested(&mut self, container: &Container, path: &str) -> Result<Container, SourceError> {
        match container {
            Container::Packed(archive) => Ok(Container::Packed(
                archive.nested(path, &mut self.allowance)?,
            )),
            Container::Unpacked(root) => Container::open(&root.join(path)),
        }
    }

    fn jars(
        &mut self,
        container: &Container,
        paths: &[String],
    ) -> Result<Vec<Element>, SourceError> {
        let jar = |path: &String| match self.nested(container, path)? {
            Container::Packed(archive) => Ok(archive.into_jar(self.dialect)?.into()),
            Container::Unpacked(folder) => Element::open(&folder, None, true),
        };
        paths.iter().map(jar).collect()
    }

    fn add_loader(
        &mut self,
        name: &str,
        parent: usize,
        delegation: Delegation,
        elements: Vec<Element>,
    ) -> usize {
        let is_taken = |name: &str| {
            self.topology
                .loaders
                .iter()
                .any(|loader| *loader.name == *name)
        };
        let mut names =
            std::iter::once(name.to_owned()).chain((2..).map(|number| format!("{name}#{number}")));
        let name = names
            .find(|name| !is_taken(name))
            .unwrap_or_default()
            .into();
        let class_path = Arc::new(ClassPath::new(elements));
        self.topology.loaders.push(LoaderPlan {
            name,
            parent: Parent::Loader(parent),
            delegation,
            class_path,
            imports: vec![],
        });
        self.topology.loaders.len() - 1
    }

    /// A web loader under the loader at `parent`. Its own classes and those that `web.xml` names are entry points.
    pub fn war(&mut self, war: &Container, parent: usize) -> Result<(), SourceError> {
        let mut elements = vec![war.classes("WEB-INF/classes/")?];
        elements.extend(self.jars(war, &war.children("WEB-INF/lib/", ".jar")?)?);
        let loader = self.add_loader(&file_name(war), parent, Delegation::Web, elements);
        self.topology
            .entries
            .push(Entry::Element { loader, element: 0 });
        let descriptor = war.text("WEB-INF/web.xml")?;
        let named_by = format!("{}!/WEB-INF/web.xml", war.location());
        for class in WEB_COMPONENTS
            .iter()
            .flat_map(|tag| tag_texts(&descriptor, tag))
        {
            self.topology.entries.push(Entry::Component {
                loader,
                class: Name::from_dotted(&class),
                named_by: named_by.clone(),
            });
        }
        Ok(())
    }

    /// One loader for the EAR's jars, and under it a web loader for each WAR.
    pub fn ear(&mut self, ear: &Container) -> Result<(), SourceError> {
        let descriptor = ear.text("META-INF/application.xml")?;
        let declared = |tag| {
            tag_texts(&descriptor, tag)
                .into_iter()
                .map(|path| path.trim_matches('/').to_owned())
        };
        let (mut modules, mut wars): (Vec<_>, Vec<_>) =
            (declared("ejb").collect(), declared("web-uri").collect());
        let at_root = ear.children("", ".jar")?;
        if descriptor.is_empty() {
            (modules, wars) = (at_root.clone(), ear.children("", ".war")?);
        }
        let library_folder = declared("library-directory")
            .next()
            .unwrap_or_else(|| "lib".to_owned());
        let mut paths = modules.clone();
        paths.extend(ear.children(&format!("{library_folder}/"), ".jar")?);
        // Modules reach the other jars through their manifests.
        paths.extend(at_root.into_iter().filter(|path| !modules.contains(path)));
        let elements = self.jars(ear, &paths)?;
        let loader = self.add_loader(&file_name(ear), 0, Delegation::ParentFirst, elements);
        self.topology
            .entries
            .extend((0..modules.len()).map(|element| Entry::Element { loader, element }));
        wars.iter().try_for_each(|path| {
            self.nested(ear, path)
                .and_then(|war| self.war(&war, loader))
        })
    }

    /// The loader that Spring Boot's launcher makes. `manifest` is the main section of the jar's.
    pub fn spring_boot(
        &mut self,
        jar: &Container,
        manifest: &Section,
        start: &str,
    ) -> Result<(), SourceError> {
        let root = if jar.has_folder("WEB-INF/") {
            "WEB-INF"
        } else {
            "BOOT-INF"
        };
        let setting = |name, default: &str| {
            manifest
                .get(name)
                .map_or_else(|| format!("{root}/{default}"), str::to_owned)
        };
        let folder = |name, default| format!("{}/", setting(name, default).trim_end_matches('/'));
        let mut paths = jar.children(&folder("Spring-Boot-Lib", "lib"), ".jar")?;
        paths.extend(jar.children("WEB-INF/lib-provided/", ".jar")?);
        let mut elements = vec![jar.classes(&folder("Spring-Boot-Classes", "classes"))?];
        elements.extend(self.jars(jar, &paths)?);
        let loader = self.add_loader("spring-boot", 0, Delegation::ParentFirst, elements);
        self.topology
            .entries
            .push(Entry::SpringComponents { loader });
        self.topology.entries.push(Entry::Main {
            loader,
            class: Name::from_dotted(start),
            named_by: jar.location(),
        });
        Ok(())
    }
}

fn file_name(container: &Container) -> String {
    let location = container.location();
    Path::new(&location)
        .file_name()
        .map_or_else(|| location.clone(), |name| name.display().to_string())
}

/// The text of each element called `tag` in a deployment descriptor, outside comments.
fn tag_texts(xml: &str, tag: &str) -> Vec<String> {
    let mut pieces = xml.split("<!--");
    let first = pieces.next().unwrap_or_default().to_owned();
    let live = pieces.fold(first, |live, piece| {
        live + piece.split_once("-->").map_or("", |(_, after)| after)
    });
    let opening = format!("<{tag}>");
    let texts = live
        .split(&opening)
        .skip(1)
        .map(|rest| rest.split('<').next().unwrap_or_default().trim());
    texts
        .filter(|text| !text.is_empty())
        .map(str::to_owned)
        .collect()
}
