//! Programs, and libraries in two versions: the one that the program was compiled against, and the one deployed.
//!
//! A [`Plan`] nests each use of a library in calls, handlers and tests. It takes no input, and skips code only by a
//! guard, so one run shows all that can happen to it. With the libraries that it was compiled against, it works.

mod choose;
mod conditions;
mod handlers;
mod library;
mod plan;
mod routes;
mod uses;
mod writer;

use plan::{Home, Shadow, Step};
pub use plan::{Plan, Version};
use writer::{MAIN_METHOD, Program, Writer};

use crate::classfile::model;

/// The internal name of the main class.
pub const MAIN: &str = "app/Main";

/// One jar of a class path.
#[derive(Clone, Debug)]
pub struct Jar {
    pub file_name: String,
    /// With their internal names.
    pub classes: Vec<(String, model::Class)>,
    /// The names of its other entries, with their text.
    pub resources: Vec<(String, String)>,
}

impl Plan {
    /// The class path.
    pub fn jars(&self, version: Version) -> Vec<Jar> {
        let mut program = Program::default();
        let main = program.add_class(Home::Application, MAIN, writer::OBJECT);
        program.add_method(main, MAIN_METHOD, |code| match self.catch_all {
            Some(caught) => code.report_failure(caught, |code| code.steps(&self.steps)),
            None => code.steps(&self.steps),
        });

        let mut jars = vec![program.jar(Home::Application, "app.jar")];
        let mut framework = program.jar(Home::Framework, "framework.jar");
        if !framework.classes.is_empty() {
            if self.has_pom {
                framework.resources.push(library::framework_pom(self));
            }
            jars.push(framework);
        }
        for library in &self.libraries {
            let versions: &[Version] = match (version, library.shadow) {
                (Version::Compiled, _) | (_, Shadow::None) => &[version],
                (_, Shadow::CompiledFirst) => &[Version::Compiled, Version::Deployed],
                (_, Shadow::DeployedFirst) => &[Version::Deployed, Version::Compiled],
            };
            jars.extend(versions.iter().filter_map(|&version| library.jar(version)));
        }
        jars
    }
}

impl Writer<'_> {
    fn steps(&mut self, steps: &[Step]) {
        for step in steps {
            self.step(step);
        }
    }

    /// Writes at least one instruction, and leaves the stack empty.
    fn step(&mut self, step: &Step) {
        match step {
            Step::Use(library, usage) => self.use_library(*library, *usage),
            Step::Via(route, home, body) => self.go_via(*route, *home, body),
            Step::Try(body, handler) => self.handle(handler, |code| code.step(body)),
            Step::Callback(handler, body) => self.call_back(handler, body),
            Step::MadeInTry(caught, body) => self.make_lambda_in_try(*caught, body),
            Step::Twice(first, second, body) => self.call_twice(*first, *second, body),
            Step::If(condition, then, otherwise) => {
                self.branch(condition, then, otherwise.as_deref());
            }
            Step::AfterLoading(library, body) => {
                self.for_name(&library.api());
                self.pop();
                self.step(body);
            }
        }
    }
}
