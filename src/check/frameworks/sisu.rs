//! Sisu, which hands Guice the components that an index in each jar lists.

use super::reading::{files, properties};
use super::{Framework, Rule, Scope, guice};
use crate::error::Error;
use crate::names::Name;

pub const FRAMEWORK: Framework = Framework {
    started_by: &["org/eclipse/sisu/space/SpaceModule"],
    rules: &[Rule::Once(read_indexes)],
};

const INDEX: &str = "META-INF/sisu/javax.inject.Named";

/// Sisu passes over a component that it cannot load, and makes the others only when one of their types is asked for.
fn read_indexes(scope: &mut Scope<'_>) -> Result<(), Error> {
    for element in scope.own_elements() {
        let index = files::resource(element, INDEX)?.unwrap_or_default();
        for name in properties::lines(&index) {
            let Some(class) = scope.class(&Name::from_dotted(&name)) else {
                continue;
            };
            let mut types = class
                .all_interfaces()
                .iter()
                .chain(class.ancestry().skip(1));
            let role = types
                .find(|it| scope.file(it.name()).is_some())
                .unwrap_or(&class);
            guice::inject(
                scope,
                vec![class.name().clone()],
                &files::location(element, INDEX),
                role.name(),
            );
        }
    }
    Ok(())
}
