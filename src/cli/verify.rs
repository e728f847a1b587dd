//! `classproof verify`.

use std::path::Path;
use std::process::ExitCode;

use super::CommandError;
use super::options::{Global, INPUTS};
use crate::finding::Report;
use crate::jdk::{Jdk, Launch};
use crate::report::findings::{self, Presentation};
use crate::source::expand_class_path;
use crate::sweep::{Progress, Subjects, Verifier};

/// Load and link every class in jars, folders and class files, and report what the JVM would throw
#[derive(clap::Args)]
#[command(override_usage = "classproof verify [OPTIONS] [-cp DEPS] <PATH>...", after_help = HELP)]
pub struct Args {
    #[command(flatten)]
    presentation: Presentation,
    #[command(flatten)]
    inputs: Inputs,
}

const HELP: &str = "\
Options spelled as for java:
  -cp, -classpath, --class-path DEPS  Classes that the PATHs need, which are not judged themselves
  --enable-preview, --add-exports, --add-opens, --add-modules, -p, -Xbootclasspath/a, -D, @FILE

Examples:
  classproof verify app.jar
  classproof verify -cp 'lib/*' build/classes
  classproof verify --jdk /opt/jdk-25 --format json Generated.class

Exit status: 0 if every class links, 1 if some do not, 2 if an input cannot be read or has no classes.";

#[derive(clap::Args)]
pub struct Inputs {
    /// Jars, WARs, EARs, jmods, folders and class files; 'lib/*' is every jar in lib
    #[arg(id = INPUTS, value_name = "PATH", required = true)]
    arguments: Vec<String>,
}

impl Inputs {
    /// The options in `java`'s syntax. Its `arguments` are the PATHs.
    pub fn launch(&self) -> Result<Launch, CommandError> {
        let launch = Launch::parse_unordered(&self.arguments)?;
        if launch.main.is_some() {
            return Err(
                "`verify` takes neither -jar nor -m: give it the jar itself, or use `check`".into(),
            );
        } else if launch.arguments.is_empty() {
            return Err("name the jars, folders or class files to verify; -cp only gives their dependencies".into());
        }
        Ok(launch)
    }

    pub fn open(&self, jdk: &Jdk) -> Result<Subjects, CommandError> {
        let launch = self.launch()?;
        let mut verifier = Verifier::new(jdk);
        for path in &launch.arguments {
            verifier = if Path::new(path).exists() {
                verifier.path(path)
            } else {
                verifier.paths_as_one(path, expand_class_path(path)?)
            };
        }
        if let Some(dependencies) = &launch.class_path {
            verifier = expand_class_path(dependencies)?
                .into_iter()
                .fold(verifier, Verifier::dependency);
        }
        Ok(verifier.options(launch).open()?)
    }
}

pub fn execute(global: &Global, args: Args) -> Result<ExitCode, CommandError> {
    let subjects = args.inputs.open(&global.jdk()?)?;
    let report = with_progress(|progress| subjects.report(progress))?;
    // The process is about to end, which frees the classes much faster.
    std::mem::forget(subjects);
    conclude(report, args.presentation)
}

/// Runs a sweep over classes with a progress bar.
pub fn with_progress<R>(sweep: impl FnOnce(Progress<'_>) -> R) -> R {
    let bar = findings::progress_bar("classes");
    sweep(&|done, total| {
        bar.update(|state| {
            state.set_len(total as u64);
            state.set_pos(done as u64);
        });
    })
}

/// Prints a report, and gives the exit status that it calls for.
pub fn conclude(report: Report, presentation: Presentation) -> Result<ExitCode, CommandError> {
    findings::print(&report, presentation)?;
    let status = ExitCode::from(u8::from(report.fails()));
    std::mem::forget(report);
    Ok(status)
}
