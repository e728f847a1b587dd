//! `classproof check`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::CommandError;
use super::options::{DEPLOYMENT, Global, deployment, jdk_at};
use super::verify::{conclude, with_progress};
use crate::check::{Baseline, Checker, Ignore};
use crate::finding::Severity;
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
    gate: Gate,
    #[command(flatten)]
    inputs: Inputs,
}

#[derive(clap::Args)]
struct Gate {
    /// Report what has broken since the last good deployment: its class path, jar or WAR
    #[arg(long, value_name = "OLD")]
    against: Option<OsString>,
    /// Report what the move from this JDK breaks
    #[arg(long, value_name = "HOME")]
    against_jdk: Option<PathBuf>,
    /// Take what a good run loaded as needed, from its output of -Xlog:class+load or -verbose:class
    #[arg(long, value_name = "LOG")]
    seen: Vec<PathBuf>,
    /// Leave out the findings of jar:PATTERN, package:NAME or rule:NAME; with commas, those that meet them all
    #[arg(long, value_name = "WHAT")]
    ignore: Vec<Ignore>,
    /// A TOML file that lists what to ignore
    #[arg(long, value_name = "FILE")]
    ignore_file: Vec<PathBuf>,
    /// The mildest severity that gives exit status 1
    #[arg(long, value_enum, value_name = "SEVERITY", default_value_t)]
    fail_on: FailOn,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum FailOn {
    #[default]
    Error,
    Warning,
}

impl Gate {
    fn add_to(self, checker: Checker) -> Result<Checker, CommandError> {
        let mut checker = self.against.into_iter().fold(checker, Checker::against);
        if let Some(home) = &self.against_jdk {
            checker = checker.against_jdk(&jdk_at(Some(home))?);
        }
        let mut ignores = self.ignore;
        for file in &self.ignore_file {
            ignores.extend(Ignore::read(file)?);
        }
        let checker = ignores.into_iter().fold(checker, Checker::ignore);
        let checker = self.seen.into_iter().fold(checker, Checker::seen);
        Ok(checker.fail_on(match self.fail_on {
            FailOn::Error => Severity::Error,
            FailOn::Warning => Severity::Warning,
        }))
    }
}

const USAGE: &str = "\
classproof check [OPTIONS] -cp PATH [MAIN-CLASS]
       classproof check [OPTIONS] -jar APP.jar
       classproof check [OPTIONS] -p MODULES [-m MODULE[/CLASS]]
       classproof check [OPTIONS] java JAVA-ARGS...
       classproof check [OPTIONS] --tomcat HOME APP.war
       classproof check [OPTIONS] [-cp CONTAINER] APP.war|APP.ear
       classproof check [OPTIONS] [-cp PATH] --loaders FILE";

const HELP: &str = "\
Options spelled as for java, such as -cp, -jar, -p, -m, --add-opens, -javaagent, -D and @FILE, mean what they
mean there. To check a line of a start script, paste all of it after classproof's own options.

Examples:
  classproof check -cp 'app.jar:lib/*'
  classproof check -jar app.jar --format sarif > classproof.sarif
  classproof check --tomcat /opt/tomcat shop.war
  classproof check -jar app.jar --against released/app.jar
  classproof check -jar app.jar --jdk /opt/jdk-25 --against-jdk /opt/jdk-17
  classproof check -jar app.jar --seen classes.log --ignore package:org.osgi

Exit status: 0 if there is no error, 1 if there is one, 2 if the input cannot be read.";

#[derive(clap::Args)]
pub struct Inputs {
    /// Start from a.Class, a.Class.method or 'a.package.*' [default: the main class, else the first path's classes]
    #[arg(long, value_name = "CLASS")]
    entry: Vec<String>,
    /// A TOML file that describes further loaders
    #[arg(long, value_name = "FILE")]
    loaders: Option<PathBuf>,
    /// Deploy the WARs in this Tomcat; add -Dcatalina.base=FOLDER if its configuration is elsewhere
    #[arg(long, value_name = "HOME")]
    tomcat: Option<PathBuf>,
    /// WARs, EARs, jars and folders of bundles, or a main class
    #[arg(id = DEPLOYMENT, value_name = "APP", required_unless_present = "loaders")]
    arguments: Vec<String>,
}

impl Inputs {
    pub fn checker(&self, jdk: &Jdk) -> Result<Checker, CommandError> {
        let (inputs, launch) = deployment(jdk, &self.arguments)?;
        let mut checker = self.entry.iter().fold(Checker::new(jdk), Checker::entry);
        checker = self.tomcat.iter().fold(checker, Checker::tomcat);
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
    let checker = args.gate.add_to(checker)?;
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
