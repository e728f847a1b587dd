//! Web applications, and plug-ins that are packed like them.

use std::path::Path;

use super::Entry;
use super::application::{Order, Unnamed};
use super::container::{Container, Unpacker, file_name};
use super::tomcat::{self, Tomcat};
use super::topology::Definer;
use crate::check::frameworks::reading::xml::{self, XmlFile};
use crate::check::frameworks::servlet::{APIS, Component, Pages, Scan, WebApplication};
use crate::error::Error;
use crate::source::{Element, SourceError};
use crate::static_host::Delegation;

const MAVEN: &str = "META-INF/maven/";

/// What a web application is deployed in.
#[derive(Clone, Copy)]
pub enum Host<'a> {
    /// The position of its loader's parent.
    Loader(usize),
    Tomcat {
        tomcat: &'a Tomcat,
        loaders: tomcat::Loaders,
        /// Whether the file system lists `WEB-INF/lib` the other way round.
        reverses_jars: bool,
    },
}

impl Unpacker<'_> {
    pub fn war(&mut self, war: &Container, host: Host<'_>) -> Result<(), Error> {
        let (parent, contexts) = match host {
            Host::Loader(parent) => (parent, Vec::from_iter(war.xml(tomcat::CONTEXT)?)),
            Host::Tomcat {
                tomcat, loaders, ..
            } => (loaders.shared, tomcat.context_files(war)?),
        };
        let elements = self.web_class_path(war, host, &contexts)?;
        let own = own_elements(war, &elements)?;
        let is_offered = |api: &&str| {
            self.topology
                .offers(parent, format!("{api}/servlet/Servlet").as_bytes())
        };
        let api = match APIS.into_iter().filter(is_offered).collect::<Vec<_>>()[..] {
            [only] => Some(only),
            _ => None,
        };
        let descriptor = war.xml("WEB-INF/web.xml")?;
        let mut scan = Scan::of(descriptor.as_ref(), &elements, self.dialect)?;
        // A library may have components for both APIs, and the container sees those of its own.
        scan.components.retain(|it| {
            let annotated = it.annotated.zip(api);
            annotated
                .is_none_or(|((element, its_api), api)| its_api == api || own.contains(&element))
        });
        let delegation = if tomcat::delegates(&contexts)? {
            Delegation::ParentFirst
        } else {
            Delegation::Web
        };
        let loader = self.add_loader(&war.file_name(), parent, delegation, elements);
        self.topology.loaders[loader].definer = Definer::Tomcat;
        if let Host::Tomcat { loaders, .. } = host {
            for file in &contexts {
                self.load_configured(file, loaders, loader)?;
            }
        }

        if own.is_empty() && scan.components.iter().all(Component::is_dispatcher) {
            let order = Order::Arbitrary;
            self.topology.unnamed.push(Unnamed { loader, order });
        }
        let entries = &mut self.topology.entries;
        entries.extend(
            own.iter()
                .map(|&element| Entry::Element { loader, element }),
        );
        // Beside the application's own code, a component in a jar is a library's, whose other classes may never run.
        if own.is_empty() {
            entries.extend(scan.components.iter().map(|component| Entry::Component {
                loader,
                class: component.class.clone(),
                named_by: component.named_by.clone(),
            }));
        }
        self.topology.web_applications.push(WebApplication {
            loader,
            api,
            has_own_code: !own.is_empty(),
            scan,
            pages: pages(war, descriptor.as_ref())?,
        });
        Ok(())
    }

    /// `WEB-INF/classes`, and then the jars.
    fn web_class_path(
        &mut self,
        war: &Container,
        host: Host<'_>,
        contexts: &[XmlFile],
    ) -> Result<Vec<Element>, Error> {
        let mut paths = war.children("WEB-INF/lib/")?;
        // Tomcat passes over `A.JAR`.
        paths.retain(|path| path.ends_with(".jar"));
        let mut jars = self.jars(war, &paths)?;
        if let Host::Tomcat {
            tomcat,
            reverses_jars,
            ..
        } = host
        {
            if reverses_jars {
                jars.reverse();
            }
            let mounted = |kind| -> Result<Vec<Element>, Error> {
                let paths = tomcat.mounted(contexts, kind)?.into_iter();
                paths
                    .map(|it| Ok(Element::open(&it, Some(self.dialect), true)?))
                    .collect()
            };
            jars = [
                mounted("PreResources")?,
                jars,
                mounted("JarResources")?,
                mounted("PostResources")?,
            ]
            .concat();
        }
        jars.insert(0, war.classes("WEB-INF/classes/")?);
        Ok(jars)
    }
}

fn pages(war: &Container, descriptor: Option<&XmlFile>) -> Result<Pages, Error> {
    let mut pages = Pages::default();
    if let Some(file) = descriptor {
        pages.mapped = xml::texts(file.parse()?.root(), "taglib-uri");
    }
    for path in war
        .files()?
        .iter()
        .filter(|it| !it.starts_with("WEB-INF/classes/"))
    {
        if Pages::is_page(path) {
            pages.add(war.location_of(path), &war.read(path)?.unwrap_or_default());
        } else if path.starts_with("WEB-INF/") && path.ends_with(".tld") {
            pages.tag_libraries.extend(war.xml(path)?);
        }
    }
    Ok(pages)
}

/// Where the application's own code is: in `WEB-INF/classes`, or else in the jars that share the WAR's name or its
/// Maven group.
fn own_elements(war: &Container, elements: &[Element]) -> Result<Vec<usize>, SourceError> {
    let has_classes = |element: &Element| element.class_names().next().is_some();
    if has_classes(&elements[0]) {
        return Ok(vec![0]);
    }
    // A Jenkins plug-in has its name in its manifest.
    let name = match war.manifest()?.get("Short-Name") {
        Some(name) => name.to_owned(),
        None => artifact(&war.location()),
    };
    let groups: Vec<String> = war
        .children(MAVEN)?
        .into_iter()
        .map(|it| it + "/")
        .collect();
    let is_in_group = |path: &str| groups.iter().any(|group| path.starts_with(group));
    let is_own = |jar: &Element| artifact(jar.location()) == name || jar.paths().any(is_in_group);
    let positions = 1..elements.len();
    Ok(positions
        .filter(|&jar| has_classes(&elements[jar]) && is_own(&elements[jar]))
        .collect())
}

/// `shop` for `lib/shop-1.2.jar`.
fn artifact(location: &str) -> String {
    let stem = Path::new(file_name(location))
        .file_stem()
        .unwrap_or_default()
        .to_string_lossy();
    let words = stem
        .split('-')
        .take_while(|word| !word.starts_with(|c: char| c.is_ascii_digit()));
    words.collect::<Vec<_>>().join("-")
}
