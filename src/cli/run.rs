//! `classproof run`.

use std::io::{self, Write};
use std::process::ExitCode;
use std::rc::Rc;
use std::time::Instant;

use super::Failure;
use super::options::{Global, Program};
use crate::vm::observe::{Observer, VerboseClasses};
use crate::vm::{self, Exit, Options};

/// Run a program as `java` does, on classproof's loader
///
/// This is no sandbox: the program has your rights.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  classproof run -cp app.jar:'lib/*' demo.Main first second
  classproof run --seed 7 -jar app.jar
  classproof run Hello.java")]
pub struct Args {
    /// Switch threads at random moments, the same ones for the same seed
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Collect garbage at every allocation, to test classproof itself
    #[arg(long, hide = true)]
    collect_always: bool,
    #[command(flatten)]
    program: Program,
}

pub fn execute(global: &Global, args: Args) -> Result<ExitCode, Failure> {
    let launch = args.program.launch()?;
    let observer = launch.verbose_class.then(|| Rc::new(VerboseClasses(Instant::now())) as Rc<dyn Observer>);
    let options = Options { seed: args.seed, collects_always: args.collect_always, ends_process: true, observer };
    match vm::run(&global.jdk()?, launch, &options)? {
        Exit::Status(status) => Ok(ExitCode::from(status as u8)),
        Exit::Deadlock(deadlock) => {
            writeln!(io::stderr(), "classproof: {deadlock}")?;
            Ok(ExitCode::FAILURE)
        }
        Exit::Abandoned(reason) => Err(reason.into()),
    }
}
