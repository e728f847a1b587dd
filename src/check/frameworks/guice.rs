//! Guice, which makes and injects what its modules bind and what those depend on.

use super::reading::annotations::{self, Value};
use super::reading::constants;
use super::{Certainty, Framework, Rule, Scope, Usage};
use crate::classfile::{ClassFile, Member};
use crate::error::Error;
use crate::names::Name;

pub const FRAMEWORK: Framework = Framework {
    started_by: &["com/google/inject/Guice"],
    rules: &[Rule::Loaded {
        is_examined: |_, name| {
            !name.starts_with("com/google/inject/") && !name.starts_with("com/google/common/")
        },
        apply,
    }],
};

const ORIGIN: &str = "Guice";
const INJECT: [&[u8]; 3] = [
    b"com/google/inject/Inject",
    b"jakarta/inject/Inject",
    b"javax/inject/Inject",
];
const PROVIDES: [&[u8]; 4] = [
    b"com/google/inject/Provides",
    b"com/google/inject/multibindings/ProvidesIntoSet",
    b"com/google/inject/multibindings/ProvidesIntoMap",
    b"com/google/inject/multibindings/ProvidesIntoOptional",
];
const DEFAULT_BINDINGS: [&[u8]; 2] = [
    b"com/google/inject/ImplementedBy",
    b"com/google/inject/ProvidedBy",
];
/// A class that calls one of these hands Guice its class literals.
const CONSUMERS: [&[u8]; 2] = [b"com/google/inject/Injector", b"com/google/inject/binder/"];
const MODULE: &[u8] = b"com/google/inject/Module";

fn apply(scope: &mut Scope<'_>, files: &[ClassFile]) -> Result<(), Error> {
    let module = scope.class(MODULE);
    for file in files {
        let is_module = scope
            .class(file.name())
            .zip(module.as_ref())
            .is_some_and(|(it, module)| it.is_subtype_of(module));
        let mut wanted: Vec<Name> = Vec::new();
        if is_module
            || constants::classes(file)
                .any(|it| CONSUMERS.iter().any(|consumer| it.starts_with(consumer)))
        {
            wanted.extend(constants::class_literals(file).map(Name::from));
        }
        let mut by = scope.by(ORIGIN, Certainty::Sure).once_loaded(file.name());
        if is_module {
            by.add(file.name(), Usage::Introspect);
            for method in file
                .methods
                .iter()
                .filter(|it| is_annotated(file, it, &PROVIDES))
            {
                by.call(file, method);
                wanted.extend(constants::taken_types(file, method));
            }
        }
        inject(scope, wanted, ORIGIN, file.name());
    }
    Ok(())
}

/// Makes instances of classes and of all that they depend on, wherever `trigger` is loaded.
pub fn inject(scope: &mut Scope<'_>, mut wanted: Vec<Name>, origin: &str, trigger: &[u8]) {
    while let Some(class) = wanted.pop() {
        if !scope.is_new(ORIGIN, &class) {
            continue;
        }
        let ancestry = scope.ancestry(&class);
        let Some(file) = ancestry.first() else {
            continue;
        };
        for annotation in annotations::read(file, file.attributes) {
            if DEFAULT_BINDINGS.contains(&&*annotation.kind) {
                wanted.extend(annotation.items("value").filter_map(Value::class).cloned());
            }
        }
        let Some(constructor) = constructor(file) else {
            // Asking for a type is what makes Sisu offer its components.
            if scope.has_class(&class) {
                scope
                    .by(origin, Certainty::Sure)
                    .once_loaded(trigger)
                    .add(&class, Usage::Load);
            }
            continue;
        };
        let mut by = scope.by(origin, Certainty::Sure).once_loaded(trigger);
        by.instantiate(&class);
        by.call(file, constructor);
        by.add(&class, Usage::Introspect);
        for file in &ancestry {
            for method in file
                .methods
                .iter()
                .filter(|it| is_annotated(file, it, &INJECT))
            {
                by.call(file, method);
                wanted.extend(constants::taken_types(file, method));
            }
            for field in file
                .fields
                .iter()
                .filter(|it| is_annotated(file, it, &INJECT))
            {
                wanted.extend(constants::taken_types(file, field));
            }
        }
    }
}

/// The one with `@Inject`, or else the one without parameters if that is not private.
fn constructor(file: &ClassFile) -> Option<&Member> {
    if file.access.is_abstract() {
        return None;
    }
    let mut constructors = file
        .methods
        .iter()
        .filter(|it| file.utf8(it.name) == b"<init>");
    let injected = constructors
        .clone()
        .find(|it| is_annotated(file, it, &INJECT));
    injected.or_else(|| {
        constructors.find(|it| file.utf8(it.descriptor) == b"()V" && !it.access.is_private())
    })
}

fn is_annotated(file: &ClassFile, member: &Member, kinds: &[&[u8]]) -> bool {
    annotations::read(file, member.attributes)
        .iter()
        .any(|it| kinds.contains(&&*it.kind))
}
