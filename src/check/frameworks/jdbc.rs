//! JDBC, where a URL selects a driver that only a service file names.

use super::reading::constants;
use super::{Certainty, Framework, Rule, Scope};
use crate::classfile::ClassFile;
use crate::error::Error;
use crate::names::Name;

pub const FRAMEWORK: Framework = Framework {
    started_by: &[],
    rules: &[Rule::Loaded {
        is_examined: |scope, name| scope.is_applications(name),
        apply: find_urls,
    }],
};

const DRIVERS: &str = "META-INF/services/java.sql.Driver";

/// Whether `DriverManager` would find any driver.
pub fn has_driver(scope: &Scope<'_>) -> bool {
    let modules = scope.deployment.booted.host.layer().modules().iter();
    let mut services = modules.flat_map(|module| &module.declaration.provides);
    scope.holder(DRIVERS).is_some() || services.any(|it| *it.service == *b"java/sql/Driver")
}

/// An application with a whole URL in its code means to connect. A library may only tell databases apart by them.
fn find_urls(scope: &mut Scope<'_>, files: &[ClassFile]) -> Result<(), Error> {
    for file in files {
        let Some(url) = constants::strings(file).find(|it| is_url(it)) else {
            continue;
        };
        // A driver from before JDBC 4 has no service file, and is loaded by name.
        let names_driver =
            |text: &str| text.ends_with("Driver") && scope.has_class(&Name::from_dotted(text));
        if !has_driver(scope) && !constants::strings(file).any(|it| names_driver(&it)) {
            let class = Name::from(file.name()).dotted();
            let scheme = url.split(':').nth(1).unwrap_or_default();
            scope
                .by(&class, Certainty::Sure)
                .once_loaded(file.name())
                .lack(
                    file.name(),
                    format!("there is no JDBC driver for the jdbc:{scheme}: URL in {class}"),
                    HINT,
                );
        }
    }
    Ok(())
}

pub const HINT: &str =
    "add the driver's jar; if jars were shaded, their META-INF/services must be merged";

fn is_url(text: &str) -> bool {
    let rest = text
        .strip_prefix("jdbc:")
        .and_then(|rest| rest.split_once(':'));
    rest.is_some_and(|(_, database)| database.chars().any(char::is_alphanumeric))
}
