//! Verifies classes from a store that is neither a jar nor a tree of packages: one flat folder of files such as
//! `com.example.Main.class`, which is how many agents dump what they have instrumented.
//!
//! `cargo run --example custom_source DUMP_FOLDER [DEPENDENCY]...`

use std::path::PathBuf;
use std::process::ExitCode;
use std::{env, fs, io};

use classproof::{Bytes, Jdk, Source, Verifier};

struct Dump {
    folder: PathBuf,
}

impl Source for Dump {
    fn location(&self) -> &str {
        "the dump"
    }

    fn read(&self, path: &str) -> io::Result<Option<Bytes>> {
        match fs::read(self.folder.join(path.replace('/', "."))) {
            Ok(bytes) => Ok(Some(bytes.into())),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            Err(error) => Err(error),
        }
    }

    fn list(&self) -> io::Result<Vec<String>> {
        let mut paths = Vec::new();
        for entry in fs::read_dir(&self.folder)? {
            if let Some(name) = entry?.file_name().to_string_lossy().strip_suffix(".class") {
                paths.push(name.replace('.', "/") + ".class");
            }
        }
        Ok(paths)
    }
}

fn main() -> Result<ExitCode, Box<dyn std::error::Error>> {
    let mut arguments = env::args_os().skip(1);
    let folder = arguments
        .next()
        .ok_or("usage: custom_source DUMP_FOLDER [DEPENDENCY]...")?
        .into();
    let verifier = Verifier::new(&Jdk::find(None)?).source(Dump { folder });
    let report = arguments.fold(verifier, Verifier::dependency).run()?;

    for finding in &report.findings {
        println!("{}: {} ({})", finding.class, finding.error, finding.cause);
    }
    println!(
        "{} classes, {} findings",
        report.classes,
        report.findings.len()
    );
    Ok(if report.has_errors() {
        ExitCode::FAILURE
    } else {
        ExitCode::SUCCESS
    })
}
