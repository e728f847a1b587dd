//! The command line.

mod check;
mod diff;
mod diff_run;
mod fuzz;
mod options;
mod run;
mod show;
mod split;
mod verify;
mod why;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

/// As a shell reports a process that SIGINT ended.
const INTERRUPTED: u8 = 130;

/// Why a job could not be done. It is printed with its causes, and the exit status is 2.
type CommandError = Box<dyn std::error::Error + Send + Sync>;

/// Tells what the JVM will do with your classes, and proves it against the real one.
#[derive(Parser)]
#[command(name = "classproof", version)]
struct Cli {
    #[command(flatten)]
    global: options::Global,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Verify(verify::Args),
    Check(check::Args),
    Why(why::Args),
    Run(run::Args),
    Diff(diff::Args),
    Fuzz(fuzz::Args),
    Show(show::Args),
    /// Print a completion script for a shell
    Completions {
        shell: clap_complete::Shell,
    },
}

pub fn main() -> ExitCode {
    dispatch().unwrap_or_else(|failure| {
        // A reader that has seen enough, such as `head`, needs no message.
        if failure
            .downcast_ref::<io::Error>()
            .is_none_or(|error| error.kind() != io::ErrorKind::BrokenPipe)
        {
            let _ = writeln!(io::stderr(), "classproof: {}", options::describe(&*failure));
        }
        ExitCode::from(2)
    })
}

fn dispatch() -> Result<ExitCode, CommandError> {
    let Cli { global, command } = Cli::parse_from(split::arguments()?);
    match command {
        Command::Verify(args) => verify::execute(&global, args),
        Command::Check(args) => check::execute(&global, args),
        Command::Why(args) => why::execute(&global, args),
        Command::Run(args) => run::execute(&global, args),
        Command::Diff(args) => diff::execute(&global, args),
        Command::Fuzz(args) => fuzz::execute(&global, args),
        Command::Show(args) => show::execute(&global, args),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "classproof", &mut script);
            io::stdout().write_all(&script)?;
            Ok(ExitCode::SUCCESS)
        }
    }
}
