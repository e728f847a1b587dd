//! What Maven leaves in the jars that it builds: their coordinates and their POMs.

use roxmltree::{Document, Node};

use super::Element;

/// A library that a POM names, other than for tests.
pub struct Dependency {
    pub group: String,
    pub artifact: String,
    /// Unknown if a parent POM or a BOM decides it.
    pub version: Option<String>,
    /// Neither optional nor provided.
    pub is_required: bool,
}

/// `group:artifact:version`.
pub fn coordinates(element: &Element) -> Option<String> {
    let text = own_file(element, "/pom.properties")?;
    let value = |key: &str| {
        text.lines()
            .find_map(|line| Some(line.strip_prefix(key)?.strip_prefix('=')?.trim()))
    };
    Some([value("groupId")?, value("artifactId")?, value("version")?].join(":"))
}

/// Those of the element's own POM. They only serve explanations, so there are none if it cannot be read.
pub fn dependencies(element: &Element) -> Vec<Dependency> {
    let text = own_file(element, "/pom.xml").unwrap_or_default();
    let Ok(document) = Document::parse(&text) else {
        return Vec::new();
    };
    let project = document.root_element();
    let listed = child(project, "dependencies")
        .into_iter()
        .flat_map(|list| list.children());
    listed
        .filter_map(|node| dependency(project, node))
        .collect()
}

fn dependency(project: Node<'_, '_>, node: Node<'_, '_>) -> Option<Dependency> {
    let value = |name| resolved(project, text(node, name)?);
    let scope = text(node, "scope");
    if scope == Some("test") {
        return None;
    }
    Some(Dependency {
        group: value("groupId")?,
        artifact: value("artifactId")?,
        version: value("version"),
        is_required: scope != Some("provided") && text(node, "optional") != Some("true"),
    })
}

/// A value, or that of the property which it names, if this POM defines that.
fn resolved(project: Node<'_, '_>, value: &str) -> Option<String> {
    let value = match value.strip_prefix("${").and_then(|it| it.strip_suffix('}')) {
        None => value,
        Some(name) => match name.strip_prefix("project.") {
            Some(own) => text(project, own).or_else(|| text(child(project, "parent")?, own))?,
            None => text(child(project, "properties")?, name)?,
        },
    };
    Some(value.to_owned()).filter(|value| !value.contains("${"))
}

fn child<'a, 'text>(parent: Node<'a, 'text>, name: &str) -> Option<Node<'a, 'text>> {
    parent
        .children()
        .find(|node| node.tag_name().name() == name)
}

fn text<'a>(parent: Node<'a, '_>, name: &str) -> Option<&'a str> {
    child(parent, name)?.text().map(str::trim)
}

/// A shaded jar describes several artifacts, of which only the one in its name counts.
fn own_file(element: &Element, ending: &str) -> Option<String> {
    let is_descriptor = |path: &&str| path.starts_with("META-INF/maven/") && path.ends_with(ending);
    let descriptors: Vec<&str> = element.paths().filter(is_descriptor).collect();
    let file_name = element.location().rsplit('/').next()?;
    let is_own = |path: &&str| {
        path.rsplit('/')
            .nth(1)
            .is_some_and(|artifact| file_name.starts_with(artifact))
    };
    let path = match descriptors[..] {
        [only] => only,
        _ => descriptors
            .into_iter()
            .filter(is_own)
            .max_by_key(|path| path.len())?,
    };
    let bytes = element.source().read(path).ok()??;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}
