//! Jakarta Persistence, chapter 8: `persistence.xml`.

use roxmltree::Node;

use super::reading::{files, xml};
use super::rule::{Files, Manner, Place, XmlRule};
use super::servlet::APIS;
use super::{Certainty, Framework, Rule, Scope};
use crate::error::Error;

pub const FRAMEWORK: Framework = Framework {
    started_by: &[
        "jakarta/persistence/EntityManagerFactory",
        "javax/persistence/EntityManagerFactory",
        "jakarta/persistence/Persistence",
        "javax/persistence/Persistence",
    ],
    rules: &[Rule::Xml(XmlRule {
        files: Files::Every(UNITS),
        places: &[
            (Place::Text("provider"), Manner::Instance),
            (Place::Text("class"), Manner::Component),
            (Place::Property(&DRIVERS), Manner::Instance),
        ],
        certainty,
    })],
};

/// Outside a container, `Persistence` looks for a provider as a service.
pub const BOOTSTRAP: Framework = Framework {
    started_by: &[
        "jakarta/persistence/Persistence",
        "javax/persistence/Persistence",
    ],
    rules: &[Rule::Once(find_provider)],
};

/// EclipseLink makes its parser of queries by name.
pub const ECLIPSELINK: Framework = Framework {
    started_by: &["org/eclipse/persistence/internal/jpa/EJBQueryImpl"],
    rules: &[Rule::Runs(
        "EclipseLink",
        &[(
            "org/eclipse/persistence/internal/jpa/jpql/HermesParser",
            "buildQuery",
        )],
    )],
};

const UNITS: &str = "META-INF/persistence.xml";

fn find_provider(scope: &mut Scope<'_>) -> Result<(), Error> {
    let is_offered = |api| {
        scope
            .holder(&format!(
                "META-INF/services/{api}.persistence.spi.PersistenceProvider"
            ))
            .is_some()
    };
    if let Some((element, path)) = scope.resources(&Files::Every(UNITS)).pop()
        && !APIS.into_iter().any(is_offered)
        && !scope.is_web()
    {
        scope.by(&files::location(element, path), Certainty::Sure).lack(
            b"persistence.xml",
            "there is a persistence unit, and no jar registers a provider".to_owned(),
            "add Hibernate, EclipseLink or another provider; if jars were shaded, their META-INF/services must be merged",
        );
    }
    Ok(())
}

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
