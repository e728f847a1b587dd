//! `classproof run`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::rc::Rc;
use std::time::Instant;

use super::CommandError;
use super::options::{Global, Program};
use crate::names::printable;
use crate::output;
use crate::report::trace::{Timeline, Tree};
use crate::vm::observe::trace::{Sink, Tracer};
use crate::vm::observe::{JournalKeeper, Observer, VerboseClasses};
use crate::vm::{self, Exit, Options};

/// Run a program as `java` does, on classproof's loader
///
/// This is no sandbox: the program has your rights.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  classproof run -cp app.jar:'lib/*' demo.Main first second
  classproof run --seed 7 -jar app.jar
  classproof run --trace Hello.java
  classproof run --trace-file startup.json -jar app.jar")]
pub struct Args {
    /// Switch threads at random moments, the same ones for the same seed
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Explain on standard error what loads and initialises each class, and what goes wrong
    #[arg(long, value_name = "CLASSES", num_args = 0..=1, require_equals = true, default_missing_value = "app")]
    trace: Option<Traced>,
    /// Write the trace as a timeline in the Chrome trace format, which Perfetto opens
    #[arg(long, value_name = "FILE")]
    trace_file: Option<PathBuf>,
    /// Write the journal that `diff run` reads
    #[arg(long, hide = true, conflicts_with_all = ["trace", "trace_file"])]
    journal: Option<PathBuf>,
    /// Collect garbage at every allocation, to test classproof itself
    #[arg(long, hide = true)]
    collect_always: bool,
    /// Make every identity hash 1, as `diff run` also has the JVM do
    #[arg(long, hide = true)]
    equal_hashes: bool,
    #[command(flatten)]
    program: Program,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Traced {
    /// The application's classes
    App,
    /// The JDK's too
    All,
}

fn cannot_write(path: &Path, error: io::Error) -> String {
    format!("cannot write {}: {error}", path.display())
}

pub fn execute(global: &Global, args: Args) -> Result<ExitCode, CommandError> {
    let jdk = global.jdk()?;
    let launch = args.program.launch_on(&jdk)?;
    // Under `diff run` this would count as the program's output.
    if args.journal.is_none() {
        for option in vm::unreported(&launch) {
            writeln!(
                io::stderr(),
                "classproof: {} has no effect",
                printable(option)
            )?;
        }
    }
    let is_traced = args.trace.is_some() || args.trace_file.is_some();
    if is_traced && launch.verbose_class {
        return Err("choose between a trace and -verbose:class".into());
    }
    let timeline_error = Rc::default();
    let mut sinks: Vec<Box<dyn Sink>> = Vec::new();
    if args.trace.is_some() {
        sinks.push(Box::new(Tree::new(anstream::stderr())));
    }
    if let Some(path) = &args.trace_file {
        let timeline = Timeline::create(path, Rc::clone(&timeline_error));
        sinks.push(Box::new(
            timeline.map_err(|error| cannot_write(path, error))?,
        ));
    }
    let tracer = Rc::new(Tracer::new(sinks, args.trace == Some(Traced::All)));
    let observer: Option<Rc<dyn Observer>> = if is_traced {
        Some(tracer.clone())
    } else if let Some(path) = &args.journal {
        let keeper =
            output::write(path, b"", "empty", |_| false).and_then(|_| JournalKeeper::new(path));
        Some(Rc::new(keeper.map_err(|error| cannot_write(path, error))?))
    } else if launch.verbose_class {
        Some(Rc::new(VerboseClasses(Instant::now())))
    } else {
        None
    };

    let options = Options {
        seed: args.seed,
        collects_always: args.collect_always,
        has_equal_hashes: args.equal_hashes,
        ends_process: true,
        observer,
    };
    let exit = vm::run(&jdk, launch, &options);
    tracer.finish();
    if let Some((path, error)) = args.trace_file.zip(timeline_error.take()) {
        return Err(cannot_write(&path, error).into());
    }
    match exit? {
        Exit::Status(status) => Ok(ExitCode::from(status as u8)),
        Exit::Deadlock(deadlock) => {
            writeln!(io::stderr(), "classproof: {deadlock}")?;
            Ok(ExitCode::FAILURE)
        }
        Exit::Abandoned(reason) => Err(reason.into()),
    }
}
