//! Quarkus, whose build writes the code that starts and wires an application.

use super::{Certainty, Framework, Optional, Rule, Scope};
use crate::error::Error;

pub const FRAMEWORK: Framework = Framework {
    started_by: &[MAIN],
    rules: &[Rule::Once(start)],
};

/// The build leaves out what starts an application from an IDE, and ASM, whose work it has done. It has no JBoss Modules.
pub const OPTIONAL: Optional = Optional {
    sign: MAIN,
    packages: &[
        ("io/quarkus/runtime/", "io/quarkus/launcher/"),
        ("io/smallrye/config/", "org/objectweb/asm/"),
        ("org/jboss/logmanager/", "org/jboss/modules/"),
    ],
};

const MAIN: &str = "io/quarkus/runner/GeneratedMain";

/// What is in the names of the generated classes that Quarkus makes by reflection: the application, the list of its
/// beans, its settings, and what calls its REST methods.
const GENERATED: [&str; 8] = [
    "io/quarkus/runner/ApplicationImpl",
    "_ComponentsProvider",
    "io/quarkus/runtime/generated/RunTimeConfig",
    "io/quarkus/runtime/generated/StaticInitConfig",
    "$$CMImpl",
    "io/quarkus/rest/runtime/__QuarkusInit",
    "ServerRestHandlerDispatcher$Generated",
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
