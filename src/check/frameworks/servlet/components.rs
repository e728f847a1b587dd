//! The servlets, filters and listeners of a web application: Jakarta Servlet, chapters 8 and 14.

use roxmltree::Node;

use super::pages::is_tag_library;
use crate::check::frameworks::reading::xml::{self, XmlFile};
use crate::check::frameworks::reading::{annotations, files};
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
    /// If only an annotation names it: the position of its element, and the API of the annotation.
    pub annotated: Option<(usize, &'static str)>,
}

impl Component {
    /// Whether it belongs to a web framework, and so says nothing of where the application is.
    pub fn is_dispatcher(&self) -> bool {
        DISPATCHERS
            .iter()
            .any(|package| self.class.starts_with(package.as_bytes()))
    }
}

/// What a container finds in a web application.
#[derive(Default)]
pub struct Scan {
    pub components: Vec<Component>,
    /// The positions of the elements that an `absolute-ordering` does not leave out.
    pub elements: Vec<usize>,
    /// Whether `web.xml` says that annotations and fragments do not count.
    pub is_complete: bool,
}

impl Scan {
    /// `elements` are `WEB-INF/classes` and then the jars.
    pub fn of(
        web_xml: Option<&XmlFile>,
        elements: &[Element],
        dialect: Dialect,
    ) -> Result<Self, Error> {
        let mut scan = Self::default();
        let document = web_xml.map(XmlFile::parse).transpose()?;
        let web_app = document.as_ref().map(|document| document.root_element());
        if let (Some(file), Some(web_app)) = (web_xml, web_app) {
            scan.components.extend(declared(file, web_app));
            scan.is_complete = is_complete(web_app);
        }
        for (position, element) in elements.iter().enumerate() {
            scan.add_fragment(position, element, web_app, dialect)?;
            for path in element.paths().filter(|it| is_tag_library(it)) {
                if let Some(file) = files::xml(element, path)? {
                    scan.components
                        .extend(declared(&file, file.parse()?.root_element()));
                }
            }
        }
        Ok(scan)
    }

    /// What an element adds by its descriptor and by annotations.
    fn add_fragment(
        &mut self,
        position: usize,
        element: &Element,
        web_app: Option<Node<'_, '_>>,
        dialect: Dialect,
    ) -> Result<(), Error> {
        let is_jar = position > 0;
        let file = files::xml(element, FRAGMENT)?.filter(|_| is_jar);
        let document = file.as_ref().map(XmlFile::parse).transpose()?;
        let fragment = document.as_ref().map(|document| document.root_element());
        if is_jar && web_app.is_some_and(|web_app| leaves_out(web_app, fragment)) {
            return Ok(());
        }
        self.elements.push(position);
        if self.is_complete {
            return Ok(());
        }
        if let (Some(file), Some(fragment)) = (&file, fragment) {
            self.components.extend(declared(file, fragment));
        }
        if !fragment.is_some_and(is_complete) {
            self.components
                .extend(annotated(position, element, dialect));
        }
        Ok(())
    }
}

fn declared(file: &XmlFile, root: Node<'_, '_>) -> Vec<Component> {
    let classes = ELEMENTS.iter().flat_map(|name| xml::texts(root, name));
    classes
        .map(|class| Component {
            class: Name::from_dotted(&class),
            named_by: file.location.clone(),
            annotated: None,
        })
        .collect()
}

fn annotated(position: usize, element: &Element, dialect: Dialect) -> Vec<Component> {
    files::scan(element, dialect, |file| {
        annotations::enterprise_api(file, &ANNOTATIONS).map(|api| Component {
            class: file.name().into(),
            named_by: format!("annotations in {}", element.location()),
            annotated: Some((position, api)),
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
