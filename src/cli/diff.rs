//! `classproof diff`.

use std::io::{BufWriter, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;
use std::{env, fs, thread};

use super::options::{Global, jdk_at};
use super::{CommandError, check, diff_run, verify};
use crate::diff::{
    Contest, Report, Subject, Tally, compare_case, compare_classes, compare_deployment,
};
use crate::generate::Case;
use crate::jdk::Jdk;
use crate::report::comparison::write_report;
use crate::report::findings::progress_bar;
use crate::source::ClassEntry;

/// Each job has a JVM of a few hundred megabytes, so more than this many must be asked for.
const MOST_DEFAULT_JOBS: usize = 8;

/// Do a command here and on the real JVM, and compare
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  classproof diff verify -cp 'lib/*' app.jar
  classproof diff check -jar app.jar
  classproof diff run Main.java
  classproof diff --jdk /opt/jdk21 --versus /opt/jdk8 verify app.jar

Exit status: 0 for no discrepancy, 1 for some, 2 if the job could not be done.")]
pub struct Args {
    /// Put this JDK's JVM in our place, and so compare two JVMs
    #[arg(long, global = true, value_name = "JDK")]
    versus: Option<PathBuf>,
    /// How to print the comparison
    #[arg(long, global = true, value_enum, default_value_t)]
    format: Format,
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Load and link every class in jars, folders and class files; nothing is run
    #[command(
        override_usage = "classproof diff verify [OPTIONS] [-cp DEPS] <PATH>...",
        after_help = "It takes the options of `classproof verify`.\n\nExample:\n  classproof diff verify -cp 'lib/*' app.jar"
    )]
    Verify {
        #[command(flatten)]
        limits: Limits,
        #[command(flatten)]
        inputs: verify::Inputs,
    },
    /// Resolve every reference of a deployment; nothing is run
    #[command(
        override_usage = "classproof diff check [OPTIONS] <-cp PATH | -jar APP | -p MODULES | APP.war | --loaders FILE>",
        after_help = "It takes the inputs of `classproof check`.\n\nExample:\n  classproof diff check -cp 'app.jar:lib/*'"
    )]
    Check {
        #[command(flatten)]
        limits: Limits,
        #[command(flatten)]
        inputs: check::Inputs,
    },
    Run(diff_run::Args),
    /// Take the steps of a case in the text form, such as a finding of `fuzz`; nothing is run without --run
    #[command(
        after_help = "Example:\n  classproof diff case classproof-findings/accepts-verifyerror-1a2b3c4d"
    )]
    Case {
        #[command(flatten)]
        limits: Limits,
        /// Take its `run` steps too, which run the case's code with your rights
        #[arg(long)]
        run: bool,
        /// A case file, or a folder with `case.txt`
        path: PathBuf,
    },
}

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// For people
    #[default]
    Text,
    /// One JSON object
    Json,
}

// What the commands that keep JVMs as workers share.
#[derive(clap::Args)]
pub struct Limits {
    /// How many JVMs work at once [default: the number of cores, up to 8]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// How long a JVM may take over one class before it counts as hung
    #[arg(long, value_name = "DURATION", default_value = "30s", value_parser = duration)]
    timeout: Duration,
}

impl Limits {
    pub fn jobs(&self) -> usize {
        let cores = || {
            thread::available_parallelism()
                .map_or(1, NonZeroUsize::get)
                .min(MOST_DEFAULT_JOBS)
        };
        self.jobs.map_or_else(cores, NonZeroUsize::get)
    }

    pub fn contest(&self, global: &Global, versus: Option<Jdk>) -> Result<Contest, CommandError> {
        Ok(Contest {
            jdk: global.jdk()?,
            versus,
            patience: self.timeout,
            executable: env::current_exe()?,
        })
    }
}

/// Reads `90`, `1.5s`, `10m` or `2h`.
pub fn duration(text: &str) -> Result<Duration, &'static str> {
    let units = [("s", 1.0), ("m", 60.0), ("h", 3600.0), ("", 1.0)];
    let seconds = units
        .iter()
        .find_map(|(unit, seconds)| Some(text.strip_suffix(unit)?.parse::<f64>().ok()? * seconds));
    let duration = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration
        .filter(|duration| !duration.is_zero())
        .ok_or("expected a time above zero, such as 90, 45s, 10m or 2h")
}

pub fn versus(home: Option<&Path>) -> Result<Option<Jdk>, CommandError> {
    home.map(|home| jdk_at(Some(home))).transpose()
}

pub fn execute(global: &Global, args: Args) -> Result<ExitCode, CommandError> {
    let versus = versus(args.versus.as_deref())?;
    let report = match args.command {
        Command::Run(run) => return diff_run::execute(global, run, versus, args.format),
        Command::Verify { limits, inputs } => {
            verify(&limits.contest(global, versus)?, &inputs, limits.jobs())?
        }
        Command::Check { limits, inputs } => {
            let contest = limits.contest(global, versus)?;
            let checker = inputs.checker(&contest.jdk)?;
            verify::with_progress(|progress| {
                compare_deployment(&contest, &checker, limits.jobs(), progress)
            })?
        }
        Command::Case { limits, run, path } => {
            let case = read_case(&path)?;
            if case.runs_code() && !run {
                let path = path.display();
                return Err(format!("{path} has a `run` step, which would run its code with your rights; allow that with --run").into());
            }
            compare_case(&mut limits.contest(global, versus)?.pair()?, &case)?
        }
    };
    let mut out = BufWriter::new(anstream::stdout().lock());
    match args.format {
        Format::Text => write_report(&mut out, &report)?,
        Format::Json => writeln!(out, "{}", serde_json::to_string(&report)?)?,
    }
    out.flush()?;
    exit_status(&report.tally)
}

pub fn exit_status(tally: &Tally) -> Result<ExitCode, CommandError> {
    if tally.agree + tally.differ == 0 {
        return Err("nothing could be compared".into());
    }
    Ok(ExitCode::from(u8::from(tally.differ > 0)))
}

fn verify(contest: &Contest, inputs: &verify::Inputs, jobs: usize) -> Result<Report, CommandError> {
    let opened = inputs.open(&contest.jdk)?;
    let bar = progress_bar("classes");
    bar.set_length(0);
    let mut reports = Vec::new();
    for scope in opened.scopes() {
        let elements = scope.class_path.elements();
        let subject = |class: &ClassEntry<'_>| Subject {
            name: class.name.into(),
            source: elements[class.element].location().to_owned(),
        };
        let subjects: Vec<_> = scope.classes().0.iter().map(subject).collect();
        let pair = contest.pair_over(&inputs.launch()?, &scope.class_path)?;
        bar.inc_length(subjects.len() as u64);
        reports.push(compare_classes(&pair, &subjects, jobs, |done| {
            bar.inc(done)
        })?);
    }
    opened.confirm_unchanged()?;
    let mut whole = reports.remove(0);
    reports.into_iter().for_each(|part| whole.absorb(part));
    whole.sort();
    Ok(whole)
}

fn read_case(path: &Path) -> Result<Case, CommandError> {
    let file = if path.is_dir() {
        path.join("case.txt")
    } else {
        path.to_owned()
    };
    let text = fs::read_to_string(&file)
        .map_err(|error| format!("cannot read {}: {error}", file.display()))?;
    let case = Case::from_text(&text).map_err(|error| format!("{}: {error}", file.display()))?;
    if case.steps.is_empty() {
        Err(format!("there are no classes in {}", file.display()).into())
    } else {
        Ok(case)
    }
}
