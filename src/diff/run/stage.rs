//! Running a program to its end, or until patience does, on one engine after another.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};
use std::{io, thread};

use tempfile::TempDir;

use super::input::Input;
use super::scratch::Scratch;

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

pub(super) struct Stage {
    root: TempDir,
    scratch: Scratch,
    input: Input,
}

impl Stage {
    pub(super) fn new(folder: &Path, input: Input) -> io::Result<Self> {
        let root = TempDir::with_prefix("classproof-")?;
        Ok(Self {
            scratch: Scratch::new(folder, &root.path().canonicalize()?)?,
            root,
            input,
        })
    }

    /// Where the program's engine is to write its journal.
    pub(super) fn journal(&self) -> PathBuf {
        self.root.path().join("journal")
    }

    pub(super) fn perform(
        &self,
        mut command: Command,
        patience: Duration,
    ) -> io::Result<Performance> {
        let files = [
            self.journal(),
            self.root.path().join("output"),
            self.root.path().join("errors"),
        ];
        let [journal, output, errors] = &files;
        File::create(journal)?;
        command
            .current_dir(self.scratch.reset()?)
            .stdin(Stdio::piped());
        let mut child = command
            .stdout(File::create(output)?)
            .stderr(File::create(errors)?)
            .spawn()?;
        let fed = child
            .stdin
            .take()
            .map_or(Ok(()), |stdin| self.input.feed(stdin));
        let ending = fed.and_then(|()| wait(&mut child, patience, &files));
        child.kill()?;
        child.wait()?;
        let text = |path| fs::read(path).map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        Ok(Performance {
            journal: text(journal)?,
            output: fs::read(output)?,
            errors: text(errors)?,
            ending: ending?,
        })
    }
}

fn wait(child: &mut Child, patience: Duration, files: &[PathBuf]) -> io::Result<Ending> {
    let start = Instant::now();
    loop {
        if INTERRUPT.load(Ordering::Relaxed) {
            return Err(io::ErrorKind::Interrupted.into());
        }
        if let Some(status) = child.try_wait()? {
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
