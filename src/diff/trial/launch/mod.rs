//! Launch lines: what `java` does with one, against what `check` predicts and what `run` does.

mod ending;

use std::path::{Path, PathBuf};
use std::{fs, io};

use arbitrary::Unstructured;
use ending::Ending;

use super::{Played, Trial, TrialError, TrialFamily};
use crate::diff::Contest;
use crate::generate::launch::LaunchLine;
use crate::generate::launch::world::{self, File, LOST_JAR, PLANTED};
use crate::jdk::Jdk;
use crate::oracle::isolated_command;

pub const FAMILY: TrialFamily = TrialFamily {
    name: "launch",
    about: "Command lines of java, with their environment variables and argument files",
    start,
};

struct Launches {
    jdk: Jdk,
    java: PathBuf,
    classproof: PathBuf,
    world: Vec<File>,
}

fn start(contest: &Contest) -> Result<Box<dyn Trial>, TrialError> {
    if !contest.jdk.dialect().has_modules() {
        let problem =
            "the family launch needs JDK 11 or later, whose launcher reads argument files";
        return Err(TrialError::Unsupported(problem.to_owned()));
    }
    Ok(Box::new(Launches {
        jdk: contest.jdk.clone(),
        java: contest.jdk.java()?,
        classproof: contest.executable.clone(),
        world: world::files(),
    }))
}

impl Trial for Launches {
    fn play(
        &mut self,
        choices: &mut Unstructured<'_>,
        folder: &Path,
    ) -> Result<Played, TrialError> {
        let line = LaunchLine::generate(choices)?;
        for (path, content) in &self.world {
            write(&folder.join(path), content)?;
        }
        for (path, text) in &line.files {
            write(&folder.join(path), text.as_bytes())?;
        }
        let launch = |program: &Path, first: &[&str]| {
            let mut command = isolated_command(program);
            command
                .current_dir(folder)
                .env("JAVA_HOME", self.jdk.home())
                .envs(line.variables.iter().cloned());
            Ending::of(command.args(first).args(&line.arguments))
        };
        let differ = |cause: &str, theirs: &Ending, ours: &Ending| Played::Differ {
            cause: cause.to_owned(),
            details: format!("{line}\n\njava {theirs}\nclassproof {ours}"),
        };

        let java = launch(&self.java, &[])?;
        let checked = launch(&self.classproof, &["check", "--format", "json", "java"])?;
        let refuses_lost_jar = checked.status == Some(2) && checked.errors.contains(LOST_JAR);
        if !refuses_lost_jar && let Some(cause) = misprediction(&java, &checked) {
            return Ok(differ(cause, &java, &checked));
        }
        if self.jdk.dialect().can_be_run() {
            let ran = launch(&self.classproof, &["run", "java"])?;
            let refuses_agent = ran.status == Some(2) && ran.errors.contains("option -javaagent:");
            if !refuses_agent && let Some(cause) = misbehaviour(&java, &ran) {
                return Ok(differ(cause, &java, &ran));
            }
        }
        Ok(match (java.has_started(), java.uncaught()) {
            (true, _) if refuses_lost_jar => {
                Played::Incomparable("check refuses a missing jar, which java passes over")
            }
            (true, Some(_)) => Played::Agree("starts and fails to link"),
            (true, None) => Played::Agree("runs to its end"),
            (false, _) => Played::Agree("starts no program"),
        })
    }
}

fn write(path: &Path, content: &[u8]) -> io::Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    fs::write(path, content)
}

/// What `check` got wrong.
fn misprediction(java: &Ending, checked: &Ending) -> Option<&'static str> {
    let predicted = checked.predicted_errors();
    let is_planted = |error: &String| PLANTED.iter().any(|part| error.contains(part));
    match (java.has_started(), checked.status) {
        (false, Some(2)) => None,
        (false, Some(1)) if !predicted.iter().all(is_planted) => None,
        (false, _) => Some("java starts no program, and check does not see why"),
        (true, Some(0 | 1)) if predicted == Vec::from_iter(java.uncaught()) => None,
        (true, Some(0 | 1)) => Some("check predicts another ending than the program has"),
        (true, _) => Some("java starts the program, and check refuses the line"),
    }
}

/// What `run` got wrong.
fn misbehaviour(java: &Ending, ran: &Ending) -> Option<&'static str> {
    if java.has_started() != ran.has_started() {
        Some("only one of java and run starts the program")
    } else if java.seen() != ran.seen() {
        Some("under run the program sees other arguments or properties")
    } else if java.has_started() && java.uncaught() != ran.uncaught()
        || (java.status == Some(0)) != (ran.status == Some(0))
    {
        Some("run ends otherwise than java")
    } else {
        None
    }
}
