//! The real JVM as an engine.

use std::time::Duration;

use super::Engine;
use crate::generate::{Action, Case, Delegation};
use crate::jdk::Jdk;
use crate::oracle::{LoaderSpec, Oracle, OracleError, Parent, Script, Setup, Transcript};

/// One process of a JDK's `java`, started when first needed and again if it dies or hangs.
pub struct Jvm {
    oracle: Oracle,
}

impl Jvm {
    /// The JVM of `jdk`, which needs its `javac` the first time.
    pub fn new(jdk: &Jdk) -> Result<Self, OracleError> {
        Ok(Self::of(Setup::new(jdk)?))
    }

    /// Sets how long a step may take before the JVM counts as hung. The default is 30 seconds.
    #[must_use]
    pub fn with_patience(self, patience: Duration) -> Self {
        let mut setup = self.oracle.setup().clone();
        setup.patience = patience;
        Self::of(setup)
    }

    /// If `setup` gives a library, the first loader of each case reads it after its own classes.
    pub(super) fn of(setup: Setup) -> Self {
        Self {
            oracle: Oracle::new(setup),
        }
    }

    pub(super) fn name_of(jdk: &Jdk) -> String {
        format!("JDK {}", jdk.release())
    }
}

impl Engine for Jvm {
    fn name(&self) -> String {
        Self::name_of(self.oracle.setup().jdk())
    }

    fn judge(&mut self, cases: &[Case]) -> Result<Vec<Transcript>, OracleError> {
        self.oracle
            .follow(&cases.iter().map(script).collect::<Vec<_>>())
    }

    fn fresh(&self) -> Box<dyn Engine> {
        Box::new(Self::of(self.oracle.setup().clone()))
    }
}

fn script(case: &Case) -> Script {
    let mut script = Script::new_scene();
    for (index, loader) in case.loaders.iter().enumerate() {
        script.add_loader(&LoaderSpec {
            name: &loader.name,
            parent: loader.parent.map_or(Parent::Platform, Parent::Loader),
            child_first: loader.delegation == Delegation::ChildFirst,
            reads_library: index == 0,
            imports: loader
                .imports
                .iter()
                .map(|import| (&*import.package, import.from))
                .collect(),
            classes: loader
                .classes
                .iter()
                .map(|class| (&*class.name, &*class.bytes))
                .collect(),
            ..LoaderSpec::default()
        });
    }
    for step in &case.steps {
        match step.action {
            Action::Define => script.define(step.loader, &step.class),
            Action::Load => script.load(step.loader, &step.class),
            Action::Link => script.link(step.loader, &step.class),
            Action::Run => script.run(step.loader, &step.class),
        }
    }
    script
}
