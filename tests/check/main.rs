//! `classproof check`, held against what `java` does with the same deployment.

#[path = "../common/mod.rs"]
mod common;
#[path = "../sources/project.rs"]
mod project;
#[path = "../sources/zip.rs"]
mod zip;

mod absence;
mod baseline;
mod bundles;
mod configurations;
mod containers;
mod descriptors;
mod guards;
mod hazards;
mod injection;
mod launch_lines;
mod launchers;
mod layouts;
mod linkage;
mod loaders;
mod main_class;
mod modules;
mod servlets;
mod severity;
mod spring;

use project::Project;
use serde_json::Value;

const NONE: [&str; 0] = [];

/// Keeps an annotation for run time.
const KEPT: &str = "@java.lang.annotation.Retention(java.lang.annotation.RetentionPolicy.RUNTIME)";

/// A message without the identity hashes that differ from run to run.
fn without_hashes(message: &str) -> String {
    let mut pieces = message.split(" @");
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |text, piece| {
        text + piece.trim_start_matches(|c: char| c.is_ascii_hexdigit() || c == 'x')
    })
}

impl Project {
    /// Asserts that `java` dies of an error that `check` predicts word for word, and gives that finding.
    #[track_caller]
    fn predicts(&self, arguments: &str) -> Value {
        self.predicts_of(arguments, arguments)
    }

    #[track_caller]
    fn predicts_of(&self, for_check: &str, for_java: &str) -> Value {
        let (ran, report) = (
            self.java(for_java),
            self.report(&format!("check {for_check}")),
        );
        let output = without_hashes(&(ran.stdout + &ran.stderr));
        let is_thrown = |finding: &&Value| {
            let text = |key: &str| finding[key].as_str().unwrap();
            let line = without_hashes(&format!("{}: {}", text("error"), text("message")));
            text("severity") == "error"
                && output.contains(&format!("{}\n", line.trim_end_matches(": ")))
        };
        let finding = report["findings"]
            .as_array()
            .unwrap()
            .iter()
            .find(is_thrown);
        finding
            .unwrap_or_else(|| panic!("java: {output}\ncheck: {report:#}"))
            .clone()
    }

    /// The errors that `check` finds, sorted and without their severity.
    #[track_caller]
    fn errors(&self, arguments: &str) -> Vec<String> {
        let findings = self.findings(&format!("check {arguments}"));
        let errors = findings.iter().filter_map(|it| it.strip_prefix("error "));
        let mut errors: Vec<String> = errors.map(str::to_owned).collect();
        errors.sort();
        errors
    }

    /// Asserts that the program works, and gives the findings of `check`, among which there is no error.
    #[track_caller]
    fn works(&self, arguments: &str) -> Vec<String> {
        let (ran, findings) = (
            self.java(arguments),
            self.findings(&format!("check {arguments}")),
        );
        assert_eq!(ran.status, 0, "{}", ran.stderr);
        assert!(
            !findings.iter().any(|finding| finding.starts_with("error")),
            "{findings:#?}"
        );
        findings
    }
}

/// A class of the package `app` whose main method has this body.
fn main_class(name: &str, body: &str) -> String {
    format!(
        "package app; public class {name} {{ public static void main(String[] args) throws Throwable {{ {body} }} }}"
    )
}
