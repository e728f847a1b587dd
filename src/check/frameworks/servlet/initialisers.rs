//! `ServletContainerInitializer`s, and the classes that the container finds for them: Jakarta Servlet, 8.2.4.

use super::{APIS, WebApplication};
use crate::check::frameworks::reading::{annotations, files, properties};
use crate::check::frameworks::{Certainty, Scope};
use crate::error::Error;
use crate::names::Name;
use crate::source::Element;

/// The types of which an initialiser makes and starts every implementation. Of others, it may use any or none.
const ALWAYS_STARTED: [&[u8]; 3] = [
    b"org/springframework/web/WebApplicationInitializer",
    b"jakarta/websocket/server/ServerApplicationConfig",
    b"javax/websocket/server/ServerApplicationConfig",
];

pub fn start(scope: &mut Scope<'_>, application: &WebApplication) -> Result<(), Error> {
    let own = scope.own_elements();
    let scanned: Vec<&Element> = application
        .scan
        .elements
        .iter()
        .map(|&it| own[it])
        .collect();
    for api in APIS
        .into_iter()
        .filter(|&it| application.api.is_none_or(|api| api == it))
    {
        let path = format!("META-INF/services/{api}.servlet.ServletContainerInitializer");
        if !scope.has_class(format!("{api}/servlet/ServletContainerInitializer").as_bytes()) {
            continue;
        }
        for element in scope.visible_elements() {
            let is_among = |all: &[&Element]| all.iter().any(|&it| std::ptr::eq(it, element));
            if is_among(&own) && !is_among(&scanned) {
                continue;
            }
            for name in properties::lines(&files::resource(element, &path)?.unwrap_or_default()) {
                let (class, origin) = (Name::from_dotted(&name), files::location(element, &path));
                scope
                    .by(&origin, Certainty::Sure)
                    .start(&class, b"onStartup");
                for handled in handled_types(scope, &class) {
                    hand_over(scope, &scanned, &handled, &name);
                }
            }
        }
    }
    Ok(())
}

fn handled_types(scope: &Scope<'_>, initialiser: &Name) -> Vec<Name> {
    let Some(file) = scope.file(initialiser) else {
        return Vec::new();
    };
    let all = annotations::read(&file, file.attributes).into_iter();
    all.filter(|it| it.kind.ends_with(b"/servlet/annotation/HandlesTypes"))
        .flat_map(|it| it.classes("value"))
        .collect()
}

/// The container passes over a class that it cannot load.
fn hand_over(scope: &mut Scope<'_>, scanned: &[&Element], handled: &Name, initialiser: &str) {
    let Some(handled) = scope.class(handled) else {
        return;
    };
    let certainty = if ALWAYS_STARTED.contains(&&**handled.name()) {
        Certainty::Sure
    } else {
        Certainty::Possible
    };
    let mut found: Vec<Name> = Vec::new();
    for element in scanned {
        if handled.access().is_annotation() {
            found.extend(files::scan(element, scope.dialect(), |file| {
                let all = annotations::read(file, file.attributes);
                all.iter()
                    .any(|it| it.kind == *handled.name())
                    .then(|| file.name().into())
            }));
        } else {
            let classes = element
                .class_names()
                .filter_map(|it| scope.class(it.as_bytes()));
            found.extend(
                classes
                    .filter(|it| it.is_subtype_of(&handled))
                    .map(|it| it.name().clone()),
            );
        }
    }
    found.retain(|it| {
        scope
            .class(it)
            .is_some_and(|class| !class.access().is_abstract())
    });
    for class in found {
        let mut by = scope.by(initialiser, certainty);
        match certainty {
            Certainty::Sure => by.start(&class, b"onStartup"),
            Certainty::Possible => by.instantiate(&class),
        }
    }
}
