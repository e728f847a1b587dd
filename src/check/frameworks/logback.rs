//! Logback's configuration, which names appenders, encoders and filters by class.

use roxmltree::Node;

use super::rule::{Files, Manner, Place, XmlRule};
use super::{Certainty, Framework, Rule};

pub const FRAMEWORK: Framework = Framework {
    started_by: &["ch/qos/logback/classic/LoggerContext"],
    rules: &[Rule::Xml(XmlRule {
        files: Files::First {
            paths: &["logback-test.xml", "logback.xml", "logback-spring.xml"],
            unless_property: "logback.configurationFile",
        },
        places: &[
            (Place::Attribute("class"), Manner::Instance),
            (Place::Attribute("converterClass"), Manner::Instance),
        ],
        certainty,
    })],
};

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
