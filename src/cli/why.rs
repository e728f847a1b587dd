//! `classproof why`.

use std::io::{self, Write};
use std::process::ExitCode;

use super::CommandError;
use super::check::Inputs;
use super::options::{Global, SUBJECT};
use super::verify::with_progress;
use crate::check::why::Answer;
use crate::report::findings;

/// Tell where a class comes from and what leads to it, or who needs a jar
#[derive(clap::Args)]
#[command(override_usage = "classproof why [OPTIONS] CLASS|JAR DEPLOYMENT-ARGS...", after_help = HELP)]
pub struct Args {
    /// A class, or a jar by its path, its file's name or that without the version
    #[arg(id = SUBJECT, value_name = "CLASS|JAR")]
    subject: String,
    /// How to print the answer
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    inputs: Inputs,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
}

const HELP: &str = "\
The deployment is given as for `check`.

Examples:
  classproof why org.core.Strings -jar app.jar
  classproof why core-2.0.jar -cp 'app.jar:lib/*'

Exit status: 0 with an answer, 1 if no loader has the class, 2 if there is no such jar or the input cannot be read.";

pub fn execute(global: &Global, args: Args) -> Result<ExitCode, CommandError> {
    let checker = args.inputs.checker(&global.jdk()?)?;
    let answer = with_progress(|progress| checker.why(&args.subject, progress))?;
    let out = &mut io::stdout().lock();
    match args.format {
        Format::Text => findings::why::write(out, &answer)?,
        Format::Json => writeln!(out, "{}", serde_json::to_string(&answer)?)?,
    }
    let is_missing = matches!(&answer, Answer::Class(class) if class.definitions.is_empty());
    Ok(ExitCode::from(u8::from(is_missing)))
}
