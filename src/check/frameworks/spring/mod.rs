//! Spring and Spring Boot: `spring.factories`, and the beans that configuration classes and scans define.

mod boot;
mod conditions;
mod context;
mod metadata;

use context::Context;

use super::reading::{files, properties};
use super::{Certainty, Framework, Rule, Scope};
use crate::classfile::ClassFile;
use crate::error::Error;
use crate::names::Name;
use crate::source::Element;

pub const FRAMEWORK: Framework = Framework {
    started_by: &[
        "org/springframework/context/annotation/ConfigurationClassPostProcessor",
        "org/springframework/boot/SpringApplication",
        "org/springframework/context/annotation/AnnotationConfigUtils",
        "org/springframework/context/annotation/AnnotationConfigApplicationContext",
        "org/springframework/web/context/support/AnnotationConfigWebApplicationContext",
    ],
    rules: &[
        Rule::Runs("Spring's context", &REFRESH),
        Rule::Loaded {
            is_examined: |_, name| {
                !name.starts_with("org/springframework/") && !name.starts_with("org/apache/")
            },
            apply: configure,
        },
    ],
};

/// What every context runs, and what makes it need spring-expression, spring-aop and JSpecify.
const REFRESH: [(&str, &str); 3] = [
    ("org/springframework/core/Nullness", "forParameter"),
    (
        "org/springframework/context/support/AbstractApplicationContext",
        "prepareBeanFactory",
    ),
    (
        "org/springframework/context/event/AbstractApplicationEventMulticaster",
        "addApplicationListener",
    ),
];

/// `spring.factories` maps types to their implementations, which whoever loads the type asks for.
pub const FACTORIES: Framework = Framework {
    started_by: &[],
    rules: &[Rule::Once(instantiate_factories)],
};

const FACTORIES_FILE: &str = "META-INF/spring.factories";

/// The types whose implementations Spring passes over if it cannot make them.
const TOLERATED: [&str; 1] = ["org.springframework.boot.diagnostics.FailureAnalyzer"];

/// A configuration class that the program loads is taken to be given to a context.
fn configure(scope: &mut Scope<'_>, files: &[ClassFile]) -> Result<(), Error> {
    let annotated = files.iter().filter(|file| {
        file.attribute(file.attributes, "RuntimeVisibleAnnotations")
            .is_some()
    });
    let mut context = Context::new(scope);
    let roots: Vec<Name> = annotated
        .map(|file| Name::from(file.name()))
        .filter(|it| context.is_root(it))
        .collect();
    if roots.is_empty() {
        return Ok(());
    }
    context.refresh(&roots)
}

/// Each line of the files that `elements` have: the file's location, the type, and one class for it.
fn factories(elements: &[&Element]) -> Result<Vec<(String, String, Name)>, Error> {
    let mut found = Vec::new();
    for element in elements.iter().filter(|it| it.holds(FACTORIES_FILE)) {
        let bytes = files::resource(element, FACTORIES_FILE)?.unwrap_or_default();
        let location = files::location(element, FACTORIES_FILE);
        for (key, value) in properties::parse(&bytes) {
            let classes = properties::items(&value).map(Name::from_dotted);
            found.extend(classes.map(|class| (location.clone(), key.clone(), class)));
        }
    }
    Ok(found)
}

fn instantiate_factories(scope: &mut Scope<'_>) -> Result<(), Error> {
    for (location, key, class) in factories(&scope.own_elements())? {
        let (factory, class) = (Name::from_dotted(&key), scope.binary_name(&class));
        // Under an annotation's name are configuration classes, which have conditions.
        let is_type = scope
            .file(&factory)
            .is_some_and(|file| !metadata::is_annotation(&file));
        if is_type && !TOLERATED.contains(&key.as_str()) {
            scope
                .by(&location, Certainty::Sure)
                .once_loaded(&factory)
                .instantiate(&class);
        }
    }
    Ok(())
}
