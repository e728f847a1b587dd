//! Micronaut, whose compiler writes a definition for each bean. A bean is made when something asks for its type.

mod definition;
mod requirements;

use definition::Definition;
use hashbrown::HashMap;
use requirements::Outcome;

use super::reading::{annotations, constants, files};
use super::settings::Settings;
use super::{Certainty, Framework, Optional, Rule, Scope};
use crate::classfile::ClassFile;
use crate::error::Error;
use crate::names::Name;

pub const FRAMEWORK: Framework = Framework {
    started_by: &["io/micronaut/context/ApplicationContext"],
    rules: &[Rule::Once(start)],
};

/// HTTP/3 is for those who add its library and configure a listener.
pub const OPTIONAL: Optional = Optional {
    sign: "io/micronaut/context/ApplicationContext",
    packages: &[
        ("io/micronaut/http/", "io/netty/handler/codec/http3/"),
        ("io/micronaut/http/", "io/netty/handler/codec/quic/"),
    ],
};

const ORIGIN: &str = "Micronaut's bean definitions";
/// An empty file in it is named after each definition.
const INDEX: &str = "META-INF/micronaut/io.micronaut.inject.BeanDefinitionReference/";
const EAGER: &[u8] = b"io/micronaut/context/annotation/Context";
const CONTROLLER: &[u8] = b"io/micronaut/http/annotation/Controller";
const SERVER: &[u8] = b"io/micronaut/runtime/EmbeddedApplication";

/// A class that calls one of these asks for the beans of its class literals.
const LOCATORS: [&[u8]; 4] = [
    b"io/micronaut/context/ApplicationContext",
    b"io/micronaut/context/BeanContext",
    b"io/micronaut/context/BeanLocator",
    b"io/micronaut/context/DefaultBeanContext",
];
/// The packages of what the context injects without a definition.
const BUILT_IN: [&str; 6] = [
    "io/micronaut/aop/",
    "io/micronaut/context/",
    "io/micronaut/core/",
    "io/micronaut/inject/",
    "jakarta/inject/",
    "javax/inject/",
];

struct Beans {
    all: Vec<Definition>,
    /// One for each.
    outcomes: Vec<Outcome>,
    /// The positions of the beans of each type that is not the JDK's.
    by_type: HashMap<Name, Vec<usize>>,
}

fn start(scope: &mut Scope<'_>) -> Result<(), Error> {
    let (mut all, mut askers) = (Vec::new(), Vec::new());
    for element in scope.own_elements() {
        let mut names: Vec<_> = element
            .paths()
            .filter_map(|it| it.strip_prefix(INDEX))
            .collect();
        names.sort_unstable();
        let is_own = scope.holds_application(element);
        all.extend(
            names
                .iter()
                .filter_map(|it| Definition::read(scope, it, is_own)),
        );
        let is_candidate = |name: &str| {
            (!names.is_empty() || name.starts_with("io/micronaut/"))
                && !name.contains("$Definition")
        };
        askers.extend(files::scan_where(
            element,
            scope.dialect(),
            is_candidate,
            asked_for,
        ));
    }
    let beans = Beans::of(scope, all)?;
    for (position, bean) in beans.all.iter().enumerate() {
        if bean.is_own || bean.has(EAGER) {
            beans.make(scope, position, None);
        }
        if beans.outcomes[position] >= Outcome::Unknown {
            beans.provide(scope, &bean.name, &bean.dependencies);
            beans.check_needs(scope, position);
        }
    }
    for (asker, types) in askers {
        beans.provide(scope, &asker, &types);
    }
    Ok(())
}

fn asked_for(file: &ClassFile) -> Option<(Name, Vec<Name>)> {
    let locates = constants::classes(file).any(|it| LOCATORS.contains(&it));
    locates.then(|| {
        (
            file.name().into(),
            constants::class_literals(file).map(Name::from).collect(),
        )
    })
}

impl Beans {
    fn of(scope: &Scope<'_>, all: Vec<Definition>) -> Result<Self, Error> {
        let mut by_type: HashMap<Name, Vec<usize>> = HashMap::new();
        for (position, bean) in all.iter().enumerate() {
            let Some(class) = scope.class(&bean.bean_type) else {
                continue;
            };
            let types = class.ancestry().chain(class.all_interfaces());
            for supertype in types.filter(|it| !it.name().starts_with(b"java/")) {
                by_type
                    .entry(supertype.name().clone())
                    .or_default()
                    .push(position);
            }
        }
        let outcomes = requirements::evaluate(scope, &Settings::read(scope)?, &all, &by_type);
        Ok(Self {
            all,
            outcomes,
            by_type,
        })
    }

    fn of_type(&self, class: &[u8]) -> impl Iterator<Item = usize> {
        let positions = self.by_type.get(class).into_iter().flatten().copied();
        positions.filter(|&it| self.outcomes[it] != Outcome::Fails)
    }

    /// Makes the beans of these types, wherever `asker` is loaded.
    fn provide(&self, scope: &mut Scope<'_>, asker: &Name, types: &[Name]) {
        for position in types.iter().flat_map(|it| self.of_type(it)) {
            self.make(scope, position, Some(asker));
        }
    }

    fn certainty(&self, position: usize) -> Option<Certainty> {
        match self.outcomes[position] {
            Outcome::Holds => Some(Certainty::Sure),
            Outcome::Unknown => Some(Certainty::Possible),
            Outcome::SwitchedOff if self.all[position].is_own => Some(Certainty::Possible),
            Outcome::SwitchedOff | Outcome::Fails => None,
        }
    }

    fn make(&self, scope: &mut Scope<'_>, position: usize, asker: Option<&Name>) {
        let (bean, Some(certainty)) = (&self.all[position], self.certainty(position)) else {
            return;
        };
        let mut by = scope.by(ORIGIN, certainty);
        if let Some(asker) = asker {
            by = by.once_loaded(asker);
        }
        by.instantiate(&bean.name);
        let Some(file) = &bean.declaring else {
            return;
        };
        if let Some(maker) = bean.maker {
            by.call(file, &file.methods[maker]);
            if file.utf8(file.methods[maker].name) != b"<init>" {
                return;
            }
            by.instantiate(file.name());
        }
        // Requests, events and other beans may call any method of the application's own. Those of a factory are beans
        // with conditions of their own.
        for method in file.methods.iter().filter(|it| !it.access.is_private()) {
            let is_annotated = !annotations::read(file, method.attributes).is_empty();
            if bean.is_own && !(is_annotated && bean.is_factory()) {
                by.call(file, method);
            }
        }
    }

    /// A library's bean whose own library is absent steps back in silence, and what needs it then fails.
    fn check_needs(&self, scope: &mut Scope<'_>, position: usize) {
        let (bean, Some(certainty)) = (&self.all[position], self.certainty(position)) else {
            return;
        };
        let server = bean
            .has(CONTROLLER)
            .then_some(SERVER)
            .filter(|_| bean.is_own && !scope.is_web());
        for need in bean.needs.iter().map(|it| &**it).chain(server) {
            let is_given = need.starts_with(b"java")
                || BUILT_IN.iter().any(|it| need.starts_with(it.as_bytes()));
            if !is_given && self.of_type(need).next().is_none() {
                let (user, need) = (bean.bean_type.dotted(), Name::from(need).dotted());
                scope.by(ORIGIN, certainty).once_loaded(&bean.name).lack(
                    &bean.bean_type,
                    format!("{user} needs a bean of type {need}, and Micronaut finds none"),
                    "add the module that defines it, with all that the module depends on",
                );
            }
        }
    }
}
