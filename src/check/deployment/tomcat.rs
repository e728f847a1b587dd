//! An installation of Tomcat, whose loaders are as its "Class Loader How-To" and its `Bootstrap` make them.

use std::path::{Path, PathBuf};

use roxmltree::Node;

use super::container::{Container, Unpacker};
use super::placeholders;
use super::topology::listed_class_path;
use crate::check::frameworks::reading::properties;
use crate::check::frameworks::reading::xml::{self, XmlFile};
use crate::check::frameworks::{Certainty, Usage, Use};
use crate::error::Error;
use crate::finding::{Finding, Report, Severity};
use crate::jdk::Launch;
use crate::names::{Name, printable};
use crate::source::services::is_binary_name;
use crate::source::{Element, SourceError};
use crate::static_host::Delegation;

const BOOTSTRAP: &str = "bin/bootstrap.jar";
const LOGGING: &str = "bin/tomcat-juli.jar";
const SETTINGS: &str = "conf/catalina.properties";
/// In `bootstrap.jar`.
const DEFAULT_SETTINGS: &str = "org/apache/catalina/startup/catalina.properties";
const HOST: &str = "conf/Catalina/localhost";
pub const CONTEXT: &str = "META-INF/context.xml";

pub struct Tomcat {
    home: PathBuf,
    base: PathBuf,
    /// System properties. Of two equal keys, the later counts.
    properties: Vec<(String, String)>,
}

/// The positions of the loader of Tomcat's own classes, and of the parent of web applications.
#[derive(Clone, Copy)]
pub struct Loaders {
    server: usize,
    pub shared: usize,
}

impl Tomcat {
    pub fn at(home: &Path, launch: &Launch) -> Result<Self, Error> {
        if !home.join(BOOTSTRAP).is_file() {
            return Err(Error::Usage(format!(
                "--tomcat takes the folder that Tomcat is installed in, and {} has no {BOOTSTRAP}",
                printable(&home.to_string_lossy())
            )));
        }
        let base = launch.property("catalina.base").map_or(home, Path::new);
        base.read_dir()
            .map_err(|cause| SourceError::new(base, cause))?;
        let settings = match Container::open(base)?.read(SETTINGS)? {
            Some(settings) => Some(settings),
            None => Container::open(&home.join(BOOTSTRAP))?.read(DEFAULT_SETTINGS)?,
        };
        let mut properties = launch.properties.clone();
        properties.extend(properties::parse(&settings.unwrap_or_default()));
        for (name, folder) in [("catalina.home", home), ("catalina.base", base)] {
            properties.push((name.to_owned(), folder.display().to_string()));
        }
        Ok(Self {
            home: home.to_owned(),
            base: base.to_owned(),
            properties,
        })
    }

    /// What `catalina.sh` adds to the class path.
    pub fn class_path(&self) -> [PathBuf; 2] {
        let logging = Some(self.base.join(LOGGING)).filter(|it| it.exists());
        [
            self.home.join(BOOTSTRAP),
            logging.unwrap_or_else(|| self.home.join(LOGGING)),
        ]
    }

    fn property(&self, name: &str) -> Option<&str> {
        let found = self.properties.iter().rfind(|(known, _)| known == name);
        found.map(|(_, value)| value.as_str())
    }

    fn expand(&self, text: &str, place: &str) -> Result<String, Error> {
        placeholders::expand(text, place, |name| self.property(name))
    }

    /// Relative paths start where Tomcat usually does.
    fn place(&self, written: &str, expanded: &str) -> PathBuf {
        if written.starts_with("${catalina.") {
            expanded.into()
        } else {
            self.base.join(expanded.trim_start_matches("file:"))
        }
    }

    /// The jars and folders of `NAME.loader` that exist.
    fn repositories(&self, name: &str) -> Result<Vec<PathBuf>, Error> {
        let key = format!("{name}.loader");
        let mut paths = Vec::new();
        for item in unquoted_items(self.property(&key).unwrap_or_default()) {
            let expanded = self.expand(item, &key)?;
            match expanded.strip_suffix("*.jar") {
                Some(folder) => paths.extend(jars_in(&self.place(item, folder))?),
                None => paths.extend(Some(self.place(item, &expanded)).filter(|it| it.exists())),
            }
        }
        Ok(paths)
    }

    /// The files that configure a web application's context. Later ones overrule earlier ones.
    pub fn context_files(&self, war: &Container) -> Result<Vec<XmlFile>, Error> {
        let (base, name) = (Container::open(&self.base)?, war.file_name());
        let name = name.strip_suffix(".war").unwrap_or(&name);
        let own = match base.xml(&format!("{HOST}/{name}.xml"))? {
            Some(file) => Some(file),
            None => war.xml(CONTEXT)?,
        };
        let files = [
            base.xml("conf/context.xml")?,
            base.xml(&format!("{HOST}/context.xml.default"))?,
            own,
        ];
        Ok(files.into_iter().flatten().collect())
    }

    /// What the elements of this name, such as `PreResources`, mount as classes or as libraries.
    pub fn mounted(&self, contexts: &[XmlFile], kind: &str) -> Result<Vec<PathBuf>, Error> {
        let mut paths = Vec::new();
        for file in contexts {
            for set in xml::elements(file.parse()?.root(), kind) {
                let mount = set.attribute("webAppMount").unwrap_or_default();
                let mount = mount.trim_end_matches('/');
                if mount != "/WEB-INF/classes" && !mount.starts_with("/WEB-INF/lib") {
                    continue;
                }
                let written = set.attribute("base").unwrap_or_default();
                let place = self.place(written, &self.expand(written, &file.location)?);
                if mount == "/WEB-INF/lib" && place.is_dir() {
                    paths.extend(jars_in(&place)?);
                } else {
                    paths.push(place);
                }
            }
        }
        Ok(paths)
    }
}

impl Unpacker<'_> {
    /// The common loader, and those for the server and for all applications if they are configured.
    pub fn tomcat(&mut self, tomcat: &Tomcat) -> Result<Loaders, Error> {
        let common = self.tomcat_loader(tomcat, "common", 0)?;
        let loaders = Loaders {
            server: self.tomcat_loader(tomcat, "server", common)?,
            shared: self.tomcat_loader(tomcat, "shared", common)?,
        };
        if let Some(file) = Container::open(&tomcat.base)?.xml("conf/server.xml")? {
            self.load_configured(&file, loaders, loaders.server)?;
        }
        Ok(loaders)
    }

    fn tomcat_loader(
        &mut self,
        tomcat: &Tomcat,
        name: &str,
        parent: usize,
    ) -> Result<usize, Error> {
        let paths = tomcat.repositories(name)?;
        if paths.is_empty() {
            return Ok(parent);
        }
        let class_path = listed_class_path(self.dialect, |it| it.add_all(&paths, true).map(drop))?;
        let elements: Vec<Element> = class_path.elements().to_vec();
        Ok(self.add_loader(name, parent, Delegation::ParentFirst, elements))
    }

    /// The valves, realms and listeners that a file names are the server's. A data source asks `user` for its driver.
    pub fn load_configured(
        &mut self,
        file: &XmlFile,
        loaders: Loaders,
        user: usize,
    ) -> Result<(), Error> {
        for element in file.parse()?.descendants() {
            for (attribute, loader) in [("className", loaders.server), ("driverClassName", user)] {
                if let Some(class) = element.attribute(attribute).filter(|it| is_binary_name(it)) {
                    let (class, origin) = (Name::from_dotted(class), &file.location);
                    let demand = Use::new(loader, &class, Usage::Load, Certainty::Sure, origin);
                    self.topology.demands.push(demand);
                }
            }
        }
        Ok(())
    }
}

/// Whether a context's loader asks its parent first.
pub fn delegates(contexts: &[XmlFile]) -> Result<bool, Error> {
    let mut delegates = false;
    for file in contexts {
        let document = file.parse()?;
        let is_setter = |it: &Node<'_, '_>| matches!(it.tag_name().name(), "Context" | "Loader");
        let setters = document.descendants().filter(is_setter);
        if let Some(value) = setters
            .filter_map(|it| it.attribute("delegate"))
            .next_back()
        {
            delegates = value.eq_ignore_ascii_case("true");
        }
    }
    Ok(delegates)
}

/// Whether the order of some `WEB-INF/lib` may matter.
pub fn has_rival_jars(report: &Report) -> bool {
    let is_rivalry = |it: &Finding| {
        it.rule == "duplicate-class" && it.message.matches("WEB-INF/lib/").nth(1).is_some()
    };
    report.findings.iter().any(is_rivalry)
}

/// Adds the errors that arise only with the jars the other way round.
pub fn add_errors_of_other_order(report: &mut Report, other: Report) {
    let key = |it: &Finding| {
        (
            it.class.clone(),
            it.site.as_ref().map(|site| site.method.clone()),
            it.cause.clone(),
        )
    };
    let is_error = |it: &Finding| it.severity == Severity::Error;
    let errors = report.findings.iter().filter(|it| is_error(it));
    let known: hashbrown::HashSet<_> = errors.map(key).collect();
    let new = other.findings.into_iter();
    let new = new.filter(|it| is_error(it) && !known.contains(&key(it)));
    let explained = new.map(|mut finding| {
        let reason = "Tomcat takes the jars of WEB-INF/lib in the file system's order, so either copy may win";
        finding.explanation.push(reason.to_owned());
        finding
    });
    let all = std::mem::take(&mut report.findings)
        .into_iter()
        .chain(explained);
    report.findings = Finding::sorted(all.map(Box::new).collect());
}

fn jars_in(folder: &Path) -> Result<Vec<PathBuf>, SourceError> {
    let names = Container::Unpacked(folder.to_owned()).archives("", "jar")?;
    let paths = names.iter().map(|name| folder.join(name));
    Ok(paths.filter(|path| path.is_file()).collect())
}

/// Commas separate paths, except within quotes.
fn unquoted_items(value: &str) -> impl Iterator<Item = &str> {
    let pieces = value.split('"').enumerate();
    let items =
        pieces.flat_map(|(position, piece)| piece.split(move |c| c == ',' && position % 2 == 0));
    items.map(str::trim).filter(|item| !item.is_empty())
}
