//! `classproof check`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::CommandError;
use super::options::{Global, INPUTS};
use super::verify::{conclude, with_progress};
use crate::check::{Baseline, Checker};
use crate::jdk::{Jdk, Launch, Main};
use crate::report::findings::Format;
use crate::source::expand_class_path;
use crate::source::services::is_binary_name;

/// Predict the linkage errors of a deployment, without running it
#[derive(clap::Args)]
#[command(override_usage = USAGE, after_help = HELP)]
pub struct Args {
    /// How to print the findings
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// List the notes too: failures that no entry point leads to
    #[arg(long)]
    all: bool,
    /// Accept the findings in this file, and report its stale entries
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Write the errors and warnings to this file, and accept them
    #[arg(long, value_name = "FILE", conflicts_with = "baseline")]
    write_baseline: Option<PathBuf>,
    #[command(flatten)]
    inputs: Inputs,
}

const USAGE: &str = "\
classproof check [OPTIONS] -cp PATH [MAIN-CLASS]
       classproof check [OPTIONS] -jar APP.jar
       classproof check [OPTIONS] -p MODULES [-m MODULE[/CLASS]]
       classproof check [OPTIONS] [-cp CONTAINER] APP.war|APP.ear
       classproof check [OPTIONS] [-cp PATH] --loaders FILE";

const HELP: &str = "\
Options spelled as for java:
  -cp, -jar, -p, -m, --add-modules, --add-exports, --add-opens, --add-reads, --patch-module,
  --enable-preview, -Xbootclasspath/a, -D, @FILE

Examples:
  classproof check -cp 'app.jar:lib/*'
  classproof check -jar app.jar --format sarif > classproof.sarif
  classproof check -cp '/opt/tomcat/lib/*' shop.war
  classproof check --jdk /opt/jdk-25 -cp 'app.jar:lib/*' --baseline classproof-baseline.toml

Exit status: 0 if there is no error, 1 if there is one, 2 if the input cannot be read.";

#[derive(clap::Args)]
pub struct Inputs {
    /// Start from a.Class, a.Class.method or 'a.package.*' [default: the main class, else the first path's classes]
    #[arg(long, value_name = "CLASS")]
    entry: Vec<String>,
    /// A TOML file that describes further loaders
    #[arg(long, value_name = "FILE")]
    loaders: Option<PathBuf>,
    /// WARs, EARs and jars, or a main class
    #[arg(id = INPUTS, value_name = "APP", required_unless_present = "loaders")]
    arguments: Vec<String>,
}

impl Inputs {
    pub fn checker(&self, jdk: &Jdk) -> Result<Checker, CommandError> {
        let mut launch = Launch::parse_unordered(&self.arguments)?;
        let mut checker = self.entry.iter().fold(Checker::new(jdk), Checker::entry);
        for argument in std::mem::take(&mut launch.arguments) {
            if Path::new(&argument).exists() {
                checker = checker.application(argument);
            } else if launch.main.is_none() && names_class(&argument) {
                launch.main = Some(Main::Class(argument));
            } else {
                checker = expand_class_path(argument)?
                    .into_iter()
                    .fold(checker, Checker::application);
            }
        }
        Ok(self
            .loaders
            .iter()
            .fold(checker, Checker::loaders)
            .options(launch))
    }
}

/// Whether an argument that is no file is meant as a main class, rather than as a file that is missing.
fn names_class(argument: &str) -> bool {
    let last = argument
        .rsplit('.')
        .next()
        .unwrap_or_default()
        .to_ascii_lowercase();
    is_binary_name(argument)
        && !["jar", "war", "ear", "zip", "jmod", "class", "java"].contains(&last.as_str())
}

pub fn execute(global: &Global, args: Args) -> Result<ExitCode, CommandError> {
    let mut baseline = args.baseline.as_deref().map(Baseline::read).transpose()?;
    let checker = args.inputs.checker(&global.jdk()?)?.list_notes(args.all);
    // The process is about to end, which frees the classes much faster.
    let mut report = with_progress(|progress| checker.run_with(progress, true))?;
    if let Some(path) = &args.write_baseline {
        let written = baseline.insert(Baseline::of(&report)).write(path);
        written.map_err(|cause| format!("cannot write {}: {cause}", path.display()))?;
    }
    if let Some(baseline) = baseline {
        baseline.apply(&mut report);
    }
    conclude(report, args.format)
}
