//! `classproof check`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::CommandError;
use super::options::{DEPLOYMENT, Global, deployment};
use super::verify::{conclude, with_progress};
use crate::check::{Baseline, Checker};
use crate::jdk::Jdk;
use crate::report::findings::Presentation;
use crate::source::expand_class_path;

/// Predict the linkage errors of a deployment, without running it
#[derive(clap::Args)]
#[command(override_usage = USAGE, after_help = HELP)]
pub struct Args {
    #[command(flatten)]
    presentation: Presentation,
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
       classproof check [OPTIONS] java JAVA-ARGS...
       classproof check [OPTIONS] [-cp CONTAINER] APP.war|APP.ear
       classproof check [OPTIONS] [-cp PATH] --loaders FILE";

const HELP: &str = "\
Options spelled as for java, such as -cp, -jar, -p, -m, --add-opens, -javaagent, -D and @FILE, mean what they
mean there. To check a line of a start script, paste all of it after classproof's own options.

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
    #[arg(id = DEPLOYMENT, value_name = "APP", required_unless_present = "loaders")]
    arguments: Vec<String>,
}

impl Inputs {
    pub fn checker(&self, jdk: &Jdk) -> Result<Checker, CommandError> {
        let (inputs, launch) = deployment(jdk, &self.arguments)?;
        let mut checker = self.entry.iter().fold(Checker::new(jdk), Checker::entry);
        for argument in inputs {
            if Path::new(argument).exists() {
                checker = checker.application(argument);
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
    let details = args.presentation.details || args.all;
    conclude(
        report,
        Presentation {
            details,
            ..args.presentation
        },
    )
}
