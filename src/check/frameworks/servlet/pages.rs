//! What a page needs in order to compile: Jakarta Pages, 1.10 "Directives" and 7.3 "The Tag Library Descriptor".

use std::collections::BTreeMap;

use crate::check::frameworks::reading::xml::{self, XmlFile};
use crate::check::frameworks::reading::{files, properties};
use crate::check::frameworks::{Certainty, Scope, Usage};
use crate::error::Error;
use crate::names::Name;
use crate::source::services::is_binary_name;

/// The pages and tag files of a web application.
#[derive(Default)]
pub struct Pages {
    /// The location and the text of each.
    texts: Vec<(String, String)>,
    /// Those outside its jars.
    pub tag_libraries: Vec<XmlFile>,
    /// The URIs that `web.xml` maps.
    pub mapped: Vec<String>,
}

/// The class of each tag and function, by name.
type TagLibrary = BTreeMap<String, Vec<Name>>;

impl Pages {
    pub fn is_page(path: &str) -> bool {
        [".jsp", ".jspf", ".tag", ".tagf"]
            .iter()
            .any(|it| path.ends_with(it))
    }

    /// Directives are in ASCII, whatever else the page is in.
    pub fn add(&mut self, location: String, bytes: &[u8]) {
        let text = String::from_utf8_lossy(bytes);
        let mut pieces = text.split("<%--");
        let first = pieces.next().unwrap_or_default().to_owned();
        let after_comments = pieces.filter_map(|piece| Some(piece.split_once("--%>")?.1));
        self.texts
            .push((location, after_comments.fold(first, |text, it| text + it)));
    }

    pub(super) fn compile(&self, scope: &mut Scope<'_>) -> Result<(), Error> {
        if self.texts.is_empty() {
            return Ok(());
        }
        let libraries = self.libraries(scope)?;
        // A page may have its prefixes from another that it includes.
        let all = self.texts.iter().flat_map(|(_, text)| prefixes(text));
        let shared: BTreeMap<&str, &str> = all.collect();
        for (location, text) in &self.texts {
            let mut known = shared.clone();
            for (prefix, uri) in prefixes(text) {
                known.insert(prefix, uri);
                // One that is not a library's own name is the path of its file.
                let is_path = uri.ends_with(".tld") || uri.ends_with(".jar");
                if !libraries.contains_key(uri)
                    && !is_path
                    && !self.mapped.iter().any(|it| it == uri)
                {
                    scope.by(location, Certainty::Sure).lack(
                        location.rsplit('/').next().unwrap_or_default().as_bytes(),
                        format!("no jar has the tag library {uri}"),
                        "add the library's jar; Tomcat has no JSTL of its own",
                    );
                }
            }
            for (prefix, library) in known
                .iter()
                .filter_map(|(it, uri)| Some((it, libraries.get(*uri)?)))
            {
                for class in names_after(text, prefix)
                    .filter_map(|it| library.get(it))
                    .flatten()
                {
                    if scope.is_new("pages", class) {
                        scope.by(location, Certainty::Sure).instantiate(class);
                    }
                }
            }
            let imports = directives(text).filter_map(|it| attribute(it, "import"));
            for import in imports
                .flat_map(properties::items)
                .filter(|it| is_binary_name(it))
            {
                let class = scope.binary_name(&Name::from_dotted(import));
                scope.by(location, Certainty::Sure).add(&class, Usage::Load);
            }
        }
        Ok(())
    }

    /// By URI.
    fn libraries(&self, scope: &Scope<'_>) -> Result<BTreeMap<String, TagLibrary>, Error> {
        let mut in_jars = Vec::new();
        for element in scope.visible_elements() {
            for path in element.paths().filter(|it| is_tag_library(it)) {
                in_jars.extend(files::xml(element, path)?);
            }
        }
        let mut libraries = BTreeMap::new();
        for file in self.tag_libraries.iter().chain(&in_jars) {
            let document = file.parse()?;
            let mut library = TagLibrary::new();
            for item in document.root_element().children() {
                let places = ["tag-class", "tagclass", "tei-class", "function-class"];
                let classes = places.iter().flat_map(|it| xml::texts(item, it));
                if let Some(name) = item.children().find(|it| it.tag_name().name() == "name") {
                    let known = library.entry(xml::text(name)).or_default();
                    known.extend(classes.map(|it| Name::from_dotted(&it)));
                }
            }
            if let Some(uri) = xml::texts(document.root(), "uri").into_iter().next() {
                libraries.entry(uri).or_insert(library);
            }
        }
        Ok(libraries)
    }
}

/// Whether a container reads this entry of a jar as one.
pub fn is_tag_library(path: &str) -> bool {
    path.starts_with("META-INF/") && path.ends_with(".tld")
}

/// What is inside each `<%@ … %>`.
fn directives(text: &str) -> impl Iterator<Item = &str> {
    let pieces = text.split("<%@").skip(1);
    pieces.filter_map(|piece| Some(piece.split_once("%>")?.0))
}

fn attribute<'t>(directive: &'t str, name: &str) -> Option<&'t str> {
    let mut pieces = directive.split(['"', '\'']);
    while let (Some(key), Some(value)) = (pieces.next(), pieces.next()) {
        if key.replace('=', " ").split_whitespace().next_back() == Some(name) {
            return Some(value.trim());
        }
    }
    None
}

/// Each with its URI.
fn prefixes(text: &str) -> impl Iterator<Item = (&str, &str)> {
    directives(text).filter_map(|it| attribute(it, "prefix").zip(attribute(it, "uri")))
}

/// Each `name` of a `prefix:name`.
fn names_after<'t>(text: &'t str, prefix: &'t str) -> impl Iterator<Item = &'t str> {
    let words = text.split(|c: char| !c.is_alphanumeric() && !":_-".contains(c));
    words.filter_map(move |word| word.strip_prefix(prefix)?.strip_prefix(':'))
}
