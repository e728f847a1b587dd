//! Running a program to its end, or until patience does, on one engine after another.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};
use std::{env, io, thread};

use tempfile::TempDir;

use super::RunError;
use super::input::Input;
use super::isolation::{Enclosure, Isolation};
use crate::oracle::run::unfolded;
use crate::oracle::system::{ProcessTree, remove_tree};

/// Once set, the program is stopped and the comparison fails, so that its temporary files are removed.
pub static INTERRUPT: AtomicBool = AtomicBool::new(false);

/// A program that has written this much to its output, its error stream or its journal is stopped.
const LARGEST_FILE: u64 = 256 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Ending {
    Exited(ExitStatus),
    Stopped,
}

/// What one run left behind.
pub(super) struct Performance {
    pub journal: String,
    pub output: Vec<u8>,
    pub errors: String,
    pub ending: Ending,
}

/// A program, and the temporary folder in which its runs leave their traces.
pub(super) struct Stage {
    root: Root,
    enclosure: Enclosure,
    arguments: Vec<String>,
    input: Input,
}

/// A temporary folder that is removed whatever a program did to the permissions in it.
struct Root(PathBuf);

impl Drop for Root {
    fn drop(&mut self) {
        let _ = remove_tree(&self.0);
    }
}

impl Stage {
    pub(super) fn new(
        folder: &Path,
        arguments: Vec<String>,
        input: Input,
        isolation: Isolation,
    ) -> Result<Self, RunError> {
        let temporary = env::temp_dir().canonicalize()?;
        let root = Root(TempDir::with_prefix_in("classproof-", temporary)?.keep());
        Ok(Self {
            enclosure: Enclosure::new(isolation, folder, &arguments, &root.0)?,
            root,
            arguments,
            input,
        })
    }

    pub(super) fn left_out(&self) -> &[PathBuf] {
        self.enclosure.left_out()
    }

    /// Where the program's engine is to write its journal.
    pub(super) fn journal(&self) -> PathBuf {
        self.root.0.join("journal")
    }

    /// Runs the program with `command`, which starts an engine.
    pub(super) fn perform(
        &self,
        mut command: Command,
        patience: Duration,
    ) -> io::Result<Performance> {
        let files = [
            self.journal(),
            self.root.0.join("output"),
            self.root.0.join("errors"),
        ];
        let [journal, output, errors] = &files;
        File::create(journal)?;
        self.enclosure.prepare(&mut command, &self.arguments)?;
        command
            .stdin(Stdio::piped())
            .stdout(File::create(output)?)
            .stderr(File::create(errors)?);
        let mut program = ProcessTree::spawn(command)?;
        if let Some(stdin) = program.take_input() {
            self.input.feed(stdin)?;
        }
        let ending = wait(program, patience, &files)?;
        Ok(Performance {
            journal: unfolded(&fs::read(journal)?),
            output: fs::read(output)?,
            errors: String::from_utf8_lossy(&fs::read(errors)?).into_owned(),
            ending,
        })
    }
}

/// However this returns, none of the program's processes is left.
fn wait(mut program: ProcessTree, patience: Duration, files: &[PathBuf]) -> io::Result<Ending> {
    let start = Instant::now();
    loop {
        if INTERRUPT.load(Ordering::Relaxed) {
            return Err(io::ErrorKind::Interrupted.into());
        }
        if let Some(status) = program.try_wait()? {
            return Ok(Ending::Exited(status));
        }
        let is_too_large =
            |file: &PathBuf| fs::metadata(file).is_ok_and(|metadata| metadata.len() > LARGEST_FILE);
        if start.elapsed() > patience || files.iter().any(is_too_large) {
            return Ok(Ending::Stopped);
        }
        thread::sleep(
            (start.elapsed() / 50).clamp(Duration::from_millis(1), Duration::from_millis(50)),
        );
    }
}
