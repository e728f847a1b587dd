//! Logback's configuration, which names appenders, encoders and filters by class.

use roxmltree::Node;

use super::reading::files;
use super::rule::{Files, Manner, Place, XmlRule};
use super::{Certainty, Framework, Rule, Scope};
use crate::error::Error;

pub const FRAMEWORK: Framework = Framework {
    started_by: &["ch/qos/logback/classic/LoggerContext"],
    rules: &[Rule::Xml(XmlRule {
        files: CONFIGURATION,
        places: &[
            (Place::Attribute("class"), Manner::Instance),
            (Place::Attribute("converterClass"), Manner::Instance),
        ],
        certainty,
    })],
};

/// With no provider at all, SLF4J drops every message.
pub const FACADE: Framework = Framework {
    started_by: &["org/slf4j/LoggerFactory"],
    rules: &[Rule::Once(find_provider)],
};

const CONFIGURATION: Files = Files::First {
    paths: &["logback-test.xml", "logback.xml", "logback-spring.xml"],
    unless_property: "logback.configurationFile",
};

/// How SLF4J 2 and SLF4J 1 find a provider.
const PROVIDERS: [&str; 2] = [
    "META-INF/services/org.slf4j.spi.SLF4JServiceProvider",
    "org/slf4j/impl/StaticLoggerBinder.class",
];

fn find_provider(scope: &mut Scope<'_>) -> Result<(), Error> {
    if let Some((element, path)) = scope.resources(&CONFIGURATION).pop()
        && scope.holds_application(element)
        && PROVIDERS.iter().all(|it| scope.holder(it).is_none())
    {
        scope.by(&files::location(element, path), Certainty::Sure).lack(
            path.as_bytes(),
            format!("the application has a {path}, and SLF4J finds no provider, so nothing is logged"),
            "add logback-classic, or remove the file",
        );
    }
    Ok(())
}

/// Logback skips what a condition rules out, and an appender that nothing refers to.
fn certainty(element: Node<'_, '_>) -> Certainty {
    let is_referred_to = |name: Option<&str>| {
        let mut references = element
            .document()
            .descendants()
            .filter(|it| it.attribute("ref") == name);
        references.any(|reference| !reference.ancestors().any(is_condition))
    };
    let is_unused =
        |it: Node<'_, '_>| it.has_tag_name("appender") && !is_referred_to(it.attribute("name"));
    if element
        .ancestors()
        .any(|it| is_condition(it) || is_unused(it))
    {
        Certainty::Possible
    } else {
        Certainty::Sure
    }
}

fn is_condition(element: Node<'_, '_>) -> bool {
    matches!(element.tag_name().name(), "if" | "springProfile")
}
