//! What frameworks and containers load by name, by annotation or from a file, where no call leads.
//!
//! Each framework is one file with a [`Framework`]: the classes whose loading starts it, and its rules. The rules
//! give [`Use`]s, which the analysis follows, and may so start further frameworks.

mod clojure;
mod guice;
mod jdbc;
mod jpa;
mod log4j;
mod logback;
mod micronaut;
mod quarkus;
pub(super) mod reading;
mod rule;
mod scope;
pub(super) mod servlet;
mod settings;
mod sisu;
mod spring;

use std::sync::Arc;

use rayon::prelude::*;
use reading::files;
use rule::Rule;
use scope::Scope;

use super::{Deployment, Unit};
use crate::error::Error;
use crate::names::Name;

const FRAMEWORKS: &[Framework] = &[
    clojure::FRAMEWORK,
    guice::FRAMEWORK,
    jdbc::FRAMEWORK,
    jpa::FRAMEWORK,
    jpa::BOOTSTRAP,
    jpa::ECLIPSELINK,
    log4j::FRAMEWORK,
    logback::FRAMEWORK,
    logback::FACADE,
    micronaut::FRAMEWORK,
    quarkus::FRAMEWORK,
    servlet::FRAMEWORK,
    servlet::EMBEDDED_TOMCAT,
    sisu::FRAMEWORK,
    spring::FACTORIES,
    spring::FRAMEWORK,
];

/// The libraries that a framework is meant to run without, though the jars do not say so.
struct Optional {
    /// A class that shows that the framework is deployed.
    sign: &'static str,
    /// Each package that uses such a library, with the library's.
    packages: &'static [(&'static str, &'static str)],
}

const OPTIONAL: &[Optional] = &[micronaut::OPTIONAL, quarkus::OPTIONAL];

/// Whether some framework of the deployment lets `user` do without the class `missing`.
pub fn does_without(deployment: &Deployment, user: &str, missing: &[u8]) -> bool {
    let fits = |(own, library): &(&str, &str)| {
        user.starts_with(own) && missing.starts_with(library.as_bytes())
    };
    let is_deployed = |class: &str| {
        deployment
            .topology
            .loaders
            .iter()
            .any(|it| it.class_path.find(class.as_bytes()).is_some())
    };
    OPTIONAL
        .iter()
        .any(|it| it.packages.iter().any(fits) && is_deployed(it.sign))
}

struct Framework {
    /// It is at work in each loader that sees one of these classes, once that is loaded. With none, it always is.
    started_by: &'static [&'static str],
    rules: &'static [Rule],
}

/// Something that a framework does with a class.
#[derive(Clone)]
pub struct Use {
    /// The position of the loader that is asked for it.
    pub loader: usize,
    pub class: Name,
    pub usage: Usage,
    pub certainty: Certainty,
    /// What makes the framework do it, in a report's words.
    pub origin: Arc<str>,
    /// Unless this is empty, it happens only where one of these classes is loaded, and so behind the same guards.
    pub once_loaded: Arc<[Name]>,
}

impl Use {
    /// One that waits for no class.
    pub fn new(
        loader: usize,
        class: &Name,
        usage: Usage,
        certainty: Certainty,
        origin: &str,
    ) -> Self {
        Self {
            loader,
            class: class.clone(),
            usage,
            certainty,
            origin: origin.into(),
            once_loaded: Arc::default(),
        }
    }
}

#[derive(Clone)]
pub enum Usage {
    Load,
    Initialise,
    /// With the constructor that takes nothing, or else with any.
    Instantiate,
    /// The method that it declares with this name and descriptor.
    Call(Name, Name),
    /// Listing its members and those of its superclasses, which loads every type in their signatures.
    Introspect,
    /// The framework stops for want of something that is no single class. The class is only where to report that.
    Lack {
        cause: String,
        hint: &'static str,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    /// A setting or a condition that we cannot evaluate decides.
    Possible,
    Sure,
}

/// The frameworks of a deployment, as far as they have been started.
pub struct Frameworks<'a> {
    /// One for each loader.
    scopes: Vec<Scope<'a>>,
    /// For each loader, its classes that have been loaded, in order.
    loaded: Vec<Vec<Unit<'a>>>,
    /// For each loader and framework, how many of those it has seen, once it is started.
    progress: Vec<[Option<usize>; FRAMEWORKS.len()]>,
    /// The classes that start a framework and have been loaded.
    starters: Vec<&'a str>,
}

impl<'a> Frameworks<'a> {
    pub fn new(deployment: &'a Deployment) -> Self {
        let scopes = Scope::all(deployment);
        Self {
            loaded: vec![Vec::new(); scopes.len()],
            progress: vec![Default::default(); scopes.len()],
            starters: Vec::new(),
            scopes,
        }
    }

    /// What frameworks do, now that these classes are loaded too.
    pub fn advance(
        &mut self,
        newly_loaded: impl Iterator<Item = Unit<'a>>,
    ) -> Result<Vec<Use>, Error> {
        for unit in newly_loaded {
            if FRAMEWORKS
                .iter()
                .any(|it| it.started_by.contains(&unit.name))
            {
                self.starters.push(unit.name);
            }
            self.loaded[unit.loader].push(unit);
        }
        let mut uses = Vec::new();
        for (loader, scope) in self.scopes.iter_mut().enumerate() {
            for (framework, seen) in FRAMEWORKS.iter().zip(&mut self.progress[loader]) {
                let starts =
                    |name: &&str| self.starters.contains(name) && scope.has_class(name.as_bytes());
                if !framework.started_by.is_empty() && !framework.started_by.iter().any(starts) {
                    continue;
                }
                scope.starters = framework
                    .started_by
                    .iter()
                    .map(|&name| name.into())
                    .collect();
                framework.apply(scope, &self.loaded[loader], *seen)?;
                *seen = Some(self.loaded[loader].len());
            }
            uses.append(&mut scope.uses);
        }
        Ok(uses)
    }
}

impl Framework {
    fn apply(
        &self,
        scope: &mut Scope<'_>,
        loaded: &[Unit<'_>],
        seen: Option<usize>,
    ) -> Result<(), Error> {
        for rule in self.rules {
            match rule {
                Rule::Loaded { is_examined, apply } => {
                    let mut units = loaded[seen.unwrap_or(0)..].to_vec();
                    units.retain(|unit| is_examined(scope, unit.name));
                    let dialect = scope.dialect();
                    let read =
                        |unit: &Unit<'_>| files::class(unit.element, unit.name.as_bytes(), dialect);
                    let files: Vec<_> =
                        units.par_iter().with_min_len(64).filter_map(read).collect();
                    apply(scope, &files)?;
                }
                Rule::Once(apply) if seen.is_none() => apply(scope)?,
                Rule::Xml(rule) if seen.is_none() => rule.apply(scope)?,
                Rule::Runs(origin, methods) if seen.is_none() => {
                    for (class, method) in *methods {
                        scope
                            .by(origin, Certainty::Sure)
                            .run(class.as_bytes(), method.as_bytes());
                    }
                }
                Rule::Once(_) | Rule::Xml(_) | Rule::Runs(..) => {}
            }
        }
        Ok(())
    }
}
