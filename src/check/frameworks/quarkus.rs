//! Quarkus, whose build writes the code that starts and wires an application.

use super::{Certainty, Framework, Rule, Scope};
use crate::error::Error;

pub const FRAMEWORK: Framework = Framework {
    started_by: &["io/quarkus/runner/GeneratedMain"],
    rules: &[Rule::Once(start)],
};

/// What is in the names of the generated classes that Quarkus makes by reflection: the application, the list of its
/// beans, and the callers of its REST methods.
const GENERATED: [&str; 3] = [
    "io/quarkus/runner/ApplicationImpl",
    "_ComponentsProvider",
    "$quarkusrestinvoker$",
];

fn start(scope: &mut Scope<'_>) -> Result<(), Error> {
    for element in scope.own_elements() {
        let is_generated = |name: &&str| GENERATED.iter().any(|part| name.contains(part));
        for class in element.class_names().filter(is_generated) {
            scope
                .by("Quarkus", Certainty::Sure)
                .call_all(class.as_bytes());
        }
    }
    Ok(())
}
