//! Web applications, and plug-ins that are packed like them.

use std::path::Path;

use super::Entry;
use super::application::{Order, Unnamed};
use super::container::{Container, Unpacker, file_name};
use crate::check::frameworks::servlet;
use crate::error::Error;
use crate::source::{Element, SourceError};
use crate::static_host::Delegation;

const MAVEN: &str = "META-INF/maven/";

impl Unpacker<'_> {
    /// A web loader under the loader at `parent`.
    pub fn war(&mut self, war: &Container, parent: usize) -> Result<(), Error> {
        let mut elements = vec![war.classes("WEB-INF/classes/")?];
        elements.extend(self.jars(war, &war.archives("WEB-INF/lib/", "jar")?)?);
        let descriptor = war.xml("WEB-INF/web.xml")?;
        let components = servlet::components(descriptor.as_ref(), &elements, self.dialect)?;
        let own = own_elements(war, &elements)?;
        let loader = self.add_loader(&war.file_name(), parent, Delegation::Web, elements);

        if own.is_empty() && components.iter().all(servlet::Component::is_dispatcher) {
            let order = Order::Arbitrary;
            self.topology.unnamed.push(Unnamed { loader, order });
        }
        let entries = &mut self.topology.entries;
        entries.extend(
            own.into_iter()
                .map(|element| Entry::Element { loader, element }),
        );
        entries.extend(components.into_iter().map(|component| Entry::Component {
            loader,
            class: component.class,
            named_by: component.named_by,
        }));
        Ok(())
    }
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
