//! Jakarta Persistence, chapter 8: `persistence.xml`.

use roxmltree::Node;

use super::reading::xml;
use super::rule::{Files, Manner, Place, XmlRule};
use super::{Certainty, Framework, Rule};

pub const FRAMEWORK: Framework = Framework {
    started_by: &[
        "jakarta/persistence/EntityManagerFactory",
        "javax/persistence/EntityManagerFactory",
    ],
    rules: &[Rule::Xml(XmlRule {
        files: Files::Every("META-INF/persistence.xml"),
        places: &[
            (Place::Text("provider"), Manner::Instance),
            (Place::Text("class"), Manner::Component),
            (Place::Property(&DRIVERS), Manner::Instance),
        ],
        certainty,
    })],
};

const DRIVERS: [&str; 3] = [
    "jakarta.persistence.jdbc.driver",
    "javax.persistence.jdbc.driver",
    "hibernate.connection.driver_class",
];

/// Of several units, the program may open only one, and leave the others to its tests.
fn certainty(element: Node<'_, '_>) -> Certainty {
    match xml::elements(element.document().root(), "persistence-unit").nth(1) {
        Some(_) => Certainty::Possible,
        None => Certainty::Sure,
    }
}
