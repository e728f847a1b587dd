//! `classproof diff run`.

use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::process::ExitCode;
use std::sync::atomic::Ordering;
use std::time::Duration;

use super::diff::{Format, duration};
use super::options::{Global, Program};
use super::{CommandError, INTERRUPTED};
use crate::diff::run::{Experiment, INTERRUPT, Input, Isolation, Runner};
use crate::jdk::{Jdk, Main};
use crate::names::printable;
use crate::{report, vm};

/// Run a program here and on the real JVM, and compare the life cycle of its classes
///
/// Compared are the order in which each thread loads, links and initialises the application's classes, linkage
/// errors, static values after preparation and at exit, the loaders, what is unloaded, standard output and the exit
/// status.
///
/// THE PROGRAM RUNS MORE THAN ONCE: once on each engine, and up to five more times on each if they differ, to learn
/// what varies by itself. Every run gets the same standard input and the same files, and what it writes to them is
/// thrown away. What it does over the network, it does each time.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  classproof diff run Main.java
  classproof diff run -cp 'app.jar:lib/*' com.example.Main --port 0
  classproof diff --jdk /opt/jdk17 --versus /opt/jdk25 run -jar app.jar")]
pub struct Args {
    /// Stop a run after this long
    #[arg(long, value_name = "DURATION", default_value = "2m", value_parser = duration)]
    timeout: Duration,
    /// Print the JVM's whole record, however long it is
    #[arg(long)]
    record: bool,
    /// How your files are protected: overlay, copy, none, or auto for an overlay where the system allows one
    #[arg(long, value_name = "HOW", default_value_t)]
    isolation: Isolation,
    #[command(flatten)]
    program: Program,
}

pub fn execute(
    global: &Global,
    args: Args,
    versus: Option<Jdk>,
    format: Format,
) -> Result<ExitCode, CommandError> {
    let jdk = global.jdk()?;
    let oldest = match &versus {
        Some(other) if other.release() < jdk.release() => other,
        _ => &jdk,
    };
    if !oldest.dialect().can_be_run() {
        return Err(format!(
            "`diff run` needs JDK 17 or later, and this is JDK {}",
            oldest.release()
        )
        .into());
    }
    let (mut launch, mut arguments) = (args.program.launch()?, args.program.arguments);
    if launch.verbose_class {
        return Err(
            "`diff run` compares what is loaded by itself, so leave out -verbose:class".into(),
        );
    }
    ctrlc::set_handler(|| INTERRUPT.store(true, Ordering::Relaxed))?;
    let mut _classes = None;
    if let Some(Main::SourceFile(file)) = launch.main.clone() {
        _classes = Some(
            vm::compile_source_file(oldest, &file, &mut launch)?
                .ok_or("javac refuses the program")?,
        );
        if let (Some(class_path), Some(Main::Class(main))) = (launch.class_path, launch.main) {
            arguments = [
                launch.vm_options,
                vec!["-cp".to_owned(), class_path, main],
                launch.arguments,
            ]
            .concat();
        }
    }
    // Nobody sees the program's prompts, so nobody would answer them.
    let input = if io::stdin().is_terminal() {
        Input::new(io::empty())
    } else {
        Input::new(io::stdin())
    };
    let subject = match versus {
        Some(other) => Runner::Jvm(other),
        None => Runner::Classproof {
            executable: std::env::current_exe()?,
            jdk: jdk.clone(),
        },
    };
    let experiment = Experiment::with_isolation(
        Path::new("."),
        arguments,
        input,
        args.timeout,
        args.isolation,
    )?;
    for folder in experiment.left_out() {
        let folder = printable(&folder.to_string_lossy());
        writeln!(
            io::stderr(),
            "classproof: the program runs in a copy of this folder, without {folder}"
        )?;
    }
    let trial = experiment.compare(&subject, &Runner::Jvm(jdk));
    if INTERRUPT.load(Ordering::Relaxed) {
        return Ok(ExitCode::from(INTERRUPTED));
    }
    let trial = trial?;

    let mut out = anstream::stdout().lock();
    match format {
        Format::Text => report::run::write_trial(&mut out, &trial, args.record)?,
        Format::Json => report::run::write_json(&mut out, &trial)?,
    }
    out.flush()?;
    Ok(ExitCode::from(u8::from(trial.comparison.differ > 0)))
}
