//! One JVM process.

use std::fs::{self, File};
use std::io::{self, BufReader, Read, Seek, Write};
use std::net::Shutdown;
use std::process::{Command, ExitStatus};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;
use std::{env, slice};

use super::answer::{READY, read_int, read_observation};
use super::system::{self, Channel};
use super::{Loss, OracleError, Script, Setup, Transcript, isolated_command};

/// None of these changes a verdict. A release ignores those that it does not know.
const JVM_OPTIONS: [&str; 11] = [
    "-XX:+IgnoreUnrecognizedVMOptions",
    "--add-opens=java.base/java.lang.invoke=ALL-UNNAMED",
    // A manifest must not make JDK 8 fetch a URL, as it cannot make later releases.
    "-Djdk.net.URLClassPath.disableClassPathURLCheck=false",
    "-XX:+UseSerialGC",
    "-XX:TieredStopAtLevel=1",
    "-XX:MetaspaceSize=96m",
    "-XX:MinMetaspaceFreeRatio=70",
    "-XX:MaxMetaspaceFreeRatio=100",
    "-XX:-UsePerfData",
    "-XX:-CreateCoredumpOnCrash",
    "-Xss16m",
];

/// A busy machine may take longer to start a JVM than an impatient user allows for one answer.
const START_PATIENCE: Duration = Duration::from_secs(60);

pub(super) struct Worker {
    answers: BufReader<Channel>,
    patience: Duration,
    /// Everything that the JVM prints.
    log: File,
    keeper: Option<Keeper>,
}

/// The thread that owns the process, and its queue of bytes to send.
struct Keeper {
    queue: Sender<Vec<u8>>,
    thread: JoinHandle<io::Result<ExitStatus>>,
}

impl Worker {
    pub(super) fn start(setup: &Setup) -> Result<Self, OracleError> {
        let mut command;
        if let Some(stand_in) = &setup.stand_in {
            command = isolated_command(stand_in);
            command.args(["run", "--jdk"]).arg(setup.jdk().home());
        } else {
            command = isolated_command(&setup.jdk().java()?);
        }
        command
            .args(JVM_OPTIONS)
            .arg(format!("-XX:ErrorFile={}", crash_report("%p")));
        command
            .arg("-cp")
            .arg(setup.program.folder())
            .args(&setup.options)
            .arg("classproof.oracle.Worker");
        // Ctrl-C is for us to handle; it must not look like a crash of the JVM.
        system::shield_from_terminal(&mut command);
        let mut worker = Self::spawn(command).map_err(OracleError::trying_to("start java"))?;
        match read_int(&mut worker.answers) {
            Ok(READY) => {}
            Ok(_) => {
                return Err(OracleError::Start(
                    worker.lose(&io::ErrorKind::InvalidData.into()),
                ));
            }
            Err(error) => return Err(OracleError::Start(worker.lose(&error))),
        }
        worker.patience = setup.patience;
        worker
            .answers
            .get_ref()
            .set_read_timeout(Some(setup.patience))
            .map_err(OracleError::trying_to("time java"))?;
        worker.send(slice::from_ref(&setup.prelude));
        Ok(worker)
    }

    fn spawn(mut command: Command) -> io::Result<Self> {
        let (ours, theirs) = system::channel()?;
        let log = tempfile::tempfile()?;
        command
            .stdin(theirs)
            .stdout(log.try_clone()?)
            .stderr(log.try_clone()?);
        ours.set_read_timeout(Some(START_PATIENCE))?;
        let socket = ours.try_clone()?;
        let (queue, queued) = mpsc::channel();
        let thread = thread::Builder::new()
            .name("jvm".into())
            .spawn(move || keep(command, socket, &queued))?;
        Ok(Self {
            answers: BufReader::new(ours),
            patience: START_PATIENCE,
            log,
            keeper: Some(Keeper { queue, thread }),
        })
    }

    /// Never blocks, so a JVM that stops reading cannot stop us.
    pub(super) fn send(&self, scripts: &[Script]) {
        if let Some(Keeper { queue, .. }) = &self.keeper {
            let parts: Vec<_> = scripts.iter().map(|script| &script.bytes[..]).collect();
            // If the JVM has gone, reading its answers will say so.
            let _ = queue.send(parts.concat());
        }
    }

    /// Reads the answers to the next script that was sent. After a loss the worker is of no more use.
    pub(super) fn transcribe(&mut self, script: &Script) -> Transcript {
        let mut steps = Vec::with_capacity(script.questions);
        while steps.len() < script.questions {
            match read_observation(&mut self.answers) {
                Ok(observation) => steps.push(observation),
                Err(error) => {
                    return Transcript {
                        steps,
                        loss: Some(self.lose(&error)),
                    };
                }
            }
        }
        Transcript { steps, loss: None }
    }

    fn lose(&mut self, error: &io::Error) -> Loss {
        let ending = self.stop();
        if matches!(
            error.kind(),
            io::ErrorKind::WouldBlock | io::ErrorKind::TimedOut
        ) {
            return Loss::Hung(self.patience.as_secs());
        }
        let mut printed = Vec::new();
        let _ = self
            .log
            .rewind()
            .and_then(|()| (&self.log).take(1 << 16).read_to_end(&mut printed));
        Loss::Died(
            [ending, last_words(&String::from_utf8_lossy(&printed))]
                .join(" ")
                .trim()
                .to_owned(),
        )
    }

    /// Ends the process, and tells how it ended.
    fn stop(&mut self) -> String {
        let Some(Keeper { queue, thread }) = self.keeper.take() else {
            return String::new();
        };
        drop(queue);
        let _ = self.answers.get_ref().shutdown(Shutdown::Both);
        match thread.join() {
            Ok(Ok(status)) => format!("[{status}]"),
            Ok(Err(error)) => error.to_string(),
            Err(_) => String::new(),
        }
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.stop();
    }
}

/// The whole life of a JVM, on a thread that lasts as long (see [`isolated_command`]).
fn keep(
    mut command: Command,
    mut socket: Channel,
    queued: &Receiver<Vec<u8>>,
) -> io::Result<ExitStatus> {
    let child = command.spawn();
    // It holds the JVM's end of the socket, which must close when the JVM dies.
    drop(command);
    let mut child = child?;
    for bytes in queued {
        let _ = socket.write_all(&bytes);
    }
    child.kill()?;
    let status = child.wait();
    let _ = fs::remove_file(crash_report(&child.id().to_string()));
    status
}

fn crash_report(process: &str) -> String {
    env::temp_dir()
        .join(format!("classproof-jvm-crash-{process}.log"))
        .display()
        .to_string()
}

/// The lines that say why a JVM ended: those of its crash banner that name the cause, else the first few.
fn last_words(printed: &str) -> String {
    let lines = printed
        .lines()
        .map(|line| line.trim_start_matches('#').trim())
        .filter(|line| !line.is_empty());
    let boilerplate = [
        "A fatal error",
        "JRE version",
        "Java VM",
        "Problematic frame",
    ];
    let telling = lines.filter(|line| !boilerplate.iter().any(|start| line.starts_with(start)));
    telling.take(2).collect::<Vec<_>>().join("; ")
}
