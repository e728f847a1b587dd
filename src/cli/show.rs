//! `classproof show`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use bytes::Bytes;

use super::CommandError;
use super::options::Global;
use crate::classfile::{self, ParseOptions, text};
use crate::dialect::Dialect;
use crate::fault::{FormatRule, Rule};
use crate::names::{Name, descriptor};
use crate::output;
use crate::source::{self, Element, SourceError, limits};

/// Print a class file as text, damaged ones too, or assemble that text
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  classproof show Main.class
  classproof show app.jar com.example.Main
  classproof show java.lang.Boolean
  classproof show Main.txt --assemble Main.class")]
pub struct Args {
    /// A class file, a class of the JDK, or the jar or folder that holds CLASS
    input: PathBuf,
    /// The class to find in INPUT
    class: Option<String>,
    /// Read INPUT as text and write the class file that it describes
    #[arg(long, value_name = "CLASS-FILE", conflicts_with = "class")]
    assemble: Option<PathBuf>,
}

pub fn execute(
    global: &Global,
    Args {
        input,
        class,
        assemble,
    }: Args,
) -> Result<ExitCode, CommandError> {
    if let Some(output) = assemble {
        return write_class(&input, &output).map(|()| ExitCode::SUCCESS);
    }
    let dialect = if global.jdk.is_some() {
        global.jdk()?.dialect()
    } else {
        Dialect::NEWEST
    };
    let bytes = match class {
        Some(class) => class_in(&input, &class, dialect)?,
        None => class_at(global, &input)?,
    };
    let mut out = io::stdout().lock();
    let options = ParseOptions {
        dialect: dialect.with_preview(true),
        expected_name: None,
        trusted: false,
    };
    if let Err(fault) = classfile::parse(bytes.clone(), options)
        && fault.kind() != FormatRule::ModuleIsNotClass
    {
        let (error, message) = (fault.error_class(dialect).name(), fault.message(dialect));
        let message = message
            .split('"')
            .map(|part| part.escape_debug().to_string())
            .collect::<Vec<_>>()
            .join("\"");
        writeln!(out, "// At byte {}: {error}: {message}", fault.offset())?;
    }
    out.write_all(text::print(&bytes).as_bytes())?;
    Ok(ExitCode::SUCCESS)
}

fn read(path: &Path) -> Result<Vec<u8>, SourceError> {
    source::read_file(path, limits::ENTRY_SIZE).map_err(|cause| SourceError::new(path, cause))
}

/// The internal name for a class as people write it: with dots or slashes, and perhaps as a file.
fn internal_name(class: &str) -> Name {
    Name::from_dotted(class.strip_suffix(".class").unwrap_or(class))
}

fn class_at(global: &Global, input: &Path) -> Result<Bytes, CommandError> {
    if !input.exists()
        && let Some(bytes) = input
            .to_str()
            .and_then(|class| jdk_class(global, &internal_name(class)))
    {
        return Ok(bytes?);
    }
    if !input.is_dir() {
        let bytes = read(input)?;
        let is_archive = bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"JM\x01\x00");
        if !is_archive {
            return Ok(bytes.into());
        }
    }
    Err(format!("name the class to show after {}", input.display()).into())
}

fn jdk_class(global: &Global, name: &Name) -> Option<io::Result<Bytes>> {
    let jdk = global.jdk().ok()?;
    let image = jdk.image()?;
    Some(
        image
            .class(image.module_of(descriptor::package(name))?, name)?
            .bytes(),
    )
}

fn class_in(input: &Path, class: &str, dialect: Dialect) -> Result<Bytes, CommandError> {
    let found = Element::open(input, Some(dialect), false)?
        .source()
        .class(&internal_name(class));
    let found = found.map_err(|cause| SourceError::new(input, cause))?;
    found.ok_or_else(|| {
        format!(
            "there is no class {} in {}",
            class.escape_debug(),
            input.display()
        )
        .into()
    })
}

fn write_class(input: &Path, output: &Path) -> Result<(), CommandError> {
    let text = String::from_utf8(read(input)?)
        .map_err(|_| format!("{} is not text in UTF-8", input.display()))?;
    let bytes = text::assemble(&text).map_err(|error| format!("{}, {error}", input.display()))?;
    // Assembling is the last step of editing a class file, so the class may replace itself. Nothing else is replaced.
    let name = classfile::name_of(&bytes);
    let is_same_class = |path: &Path| match read(path) {
        Ok(old) => old == bytes || name.is_some() && classfile::name_of(&old) == name,
        Err(_) => false,
    };
    match output::write(output, &bytes, "a file of this class", is_same_class) {
        Ok(_) => Ok(()),
        Err(cause) => Err(format!("cannot write {}: {cause}", output.display()).into()),
    }
}
