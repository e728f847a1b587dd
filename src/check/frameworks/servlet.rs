//! What a servlet container instantiates: Jakarta Servlet, chapters 8 and 14, and Jakarta Pages, "Tag Library
//! Descriptors".

use roxmltree::Node;

use super::reading::xml::{self, XmlFile};
use super::reading::{annotations, files};
use crate::dialect::Dialect;
use crate::error::Error;
use crate::names::Name;
use crate::source::Element;

/// The elements of `web.xml`, of a fragment and of a tag library that name a class to instantiate.
const ELEMENTS: [&str; 3] = ["servlet-class", "filter-class", "listener-class"];

/// Each follows `javax/` or `jakarta/`.
const ANNOTATIONS: [&str; 4] = [
    "servlet/annotation/WebServlet",
    "servlet/annotation/WebFilter",
    "servlet/annotation/WebListener",
    "websocket/server/ServerEndpoint",
];

const FRAGMENT: &str = "META-INF/web-fragment.xml";

/// The packages of servlets, filters and listeners that only hand requests on to an application that is elsewhere.
const DISPATCHERS: [&str; 14] = [
    "ch/qos/logback/",
    "com/google/inject/",
    "com/sun/",
    "com/vaadin/",
    "jakarta/",
    "javax/",
    "org/apache/cxf/",
    "org/apache/logging/",
    "org/apache/myfaces/",
    "org/apache/struts",
    "org/apache/wicket/",
    "org/glassfish/",
    "org/jboss/",
    "org/springframework/",
];

/// A class that the container instantiates.
pub struct Component {
    pub class: Name,
    pub named_by: String,
}

impl Component {
    /// Whether it belongs to a web framework, and so says nothing of where the application is.
    pub fn is_dispatcher(&self) -> bool {
        DISPATCHERS
            .iter()
            .any(|package| self.class.starts_with(package.as_bytes()))
    }
}

/// The components of a web application whose class path is `WEB-INF/classes` and then its jars.
pub fn components(
    web_xml: Option<&XmlFile>,
    elements: &[Element],
    dialect: Dialect,
) -> Result<Vec<Component>, Error> {
    let mut found = Vec::new();
    let document = web_xml.map(XmlFile::parse).transpose()?;
    let web_app = document.as_ref().map(|document| document.root_element());
    if let (Some(file), Some(web_app)) = (web_xml, web_app) {
        found.extend(declared(file, web_app));
    }
    for jar in elements.iter().skip(1) {
        if !web_app.is_some_and(is_complete) {
            found.extend(of_fragment(jar, web_app, dialect)?);
        }
        let is_tag_library = |path: &&str| path.starts_with("META-INF/") && path.ends_with(".tld");
        for path in jar.paths().filter(is_tag_library) {
            if let Some(file) = files::xml(jar, path)? {
                found.extend(declared(&file, file.parse()?.root_element()));
            }
        }
    }
    Ok(found)
}

/// What a jar adds by its descriptor and by annotations.
fn of_fragment(
    jar: &Element,
    web_app: Option<Node<'_, '_>>,
    dialect: Dialect,
) -> Result<Vec<Component>, Error> {
    let file = files::xml(jar, FRAGMENT)?;
    let document = file.as_ref().map(XmlFile::parse).transpose()?;
    let fragment = document.as_ref().map(|document| document.root_element());
    let mut found = Vec::new();
    if web_app.is_some_and(|web_app| leaves_out(web_app, fragment)) {
        return Ok(found);
    }
    if let (Some(file), Some(fragment)) = (&file, fragment) {
        found.extend(declared(file, fragment));
    }
    if !fragment.is_some_and(is_complete) {
        found.extend(annotated(jar, dialect));
    }
    Ok(found)
}

fn declared(file: &XmlFile, root: Node<'_, '_>) -> Vec<Component> {
    let classes = ELEMENTS.iter().flat_map(|name| xml::texts(root, name));
    classes
        .map(|class| Component {
            class: Name::from_dotted(&class),
            named_by: file.location.clone(),
        })
        .collect()
}

fn annotated(jar: &Element, dialect: Dialect) -> Vec<Component> {
    files::scan(jar, dialect, |file| {
        annotations::has_enterprise(file, &ANNOTATIONS).then(|| Component {
            class: file.name().into(),
            named_by: format!("annotations in {}", jar.location()),
        })
    })
}

/// Whether a descriptor says that there is nothing more to look for.
fn is_complete(root: Node<'_, '_>) -> bool {
    root.attribute("metadata-complete")
        .is_some_and(|value| matches!(value.trim(), "true" | "1"))
}

/// Whether an `absolute-ordering` has no place for a jar.
fn leaves_out(web_app: Node<'_, '_>, fragment: Option<Node<'_, '_>>) -> bool {
    let Some(ordering) = xml::elements(web_app, "absolute-ordering").next() else {
        return false;
    };
    let name = fragment.and_then(|root| root.children().find(|it| it.tag_name().name() == "name"));
    let is_named = name.is_some_and(|name| xml::texts(ordering, "name").contains(&xml::text(name)));
    !is_named && xml::elements(ordering, "others").next().is_none()
}
