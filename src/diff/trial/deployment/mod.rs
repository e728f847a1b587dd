//! The judge of `check`'s verdict: the JVM runs a generated deployment, and `check` must have an error just if that
//! run fails.

mod jvm;

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use arbitrary::Unstructured;
use jvm::{Ending, Runner};

use super::{Played, Trial, TrialError, TrialFamily};
use crate::check::Checker;
use crate::finding::{Finding, Severity};
use crate::generate::deployment::{Jar, MAIN, Plan, Version};
use crate::jdk::{Jdk, Launch, Main};

pub const FAMILY: TrialFamily = TrialFamily {
    name: "deployment",
    about: "Programs whose libraries have changed: `check` must have an error just if the run fails",
    start: |contest| Ok(Box::new(Deployments::new(&contest.jdk)?)),
};

/// The programs ask `Runtime.version().feature()`.
const LEAST_RELEASE: u16 = 10;

struct Deployments {
    jdk: Jdk,
    runner: Runner,
}

impl Deployments {
    fn new(jdk: &Jdk) -> Result<Self, TrialError> {
        if jdk.release() < LEAST_RELEASE {
            let need = format!("generated deployments need JDK {LEAST_RELEASE} or later");
            return Err(TrialError::Unsupported(need));
        }
        Ok(Self {
            jdk: jdk.clone(),
            runner: Runner::new(jdk)?,
        })
    }

    /// The first error that `check` reports, or why it gives no verdict.
    fn first_error(&self, paths: &[PathBuf]) -> Result<Option<Finding>, String> {
        let paths: Vec<_> = paths.iter().map(|path| path.to_string_lossy()).collect();
        let launch = Launch {
            class_path: Some(paths.join(":")),
            main: Some(Main::Class(MAIN.replace('/', "."))),
            ..Launch::default()
        };
        let report = Checker::new(&self.jdk).options(launch).run();
        let mut findings = report
            .map_err(|error| error.to_string())?
            .findings
            .into_iter();
        Ok(findings.find(|finding| finding.severity == Severity::Error))
    }
}

impl Trial for Deployments {
    fn play(
        &mut self,
        choices: &mut Unstructured<'_>,
        folder: &Path,
    ) -> Result<Played, TrialError> {
        let plan = Plan::choose(choices)?;
        let jars = plan.jars(Version::Deployed);
        let paths = write_jars(&jars, folder)?;
        let (cause, evidence) = match (self.runner.run(&jars, &paths)?, self.first_error(&paths)) {
            (Ending::Works, Ok(None)) => return Ok(Played::Agree("works")),
            (Ending::Fails(_), Ok(Some(_))) => return Ok(Played::Agree("fails")),
            (Ending::Lost(loss), _) => ("the JVM gives no answer".to_owned(), loss),
            (_, Err(error)) => ("check gives no verdict".to_owned(), error),
            (Ending::Works, Ok(Some(error))) => (
                format!("the program works, and check has the error {}", error.rule),
                format!("{}: {}", error.class, error.cause),
            ),
            (Ending::Fails(printed), Ok(None)) => (
                format!(
                    "the program fails with {}, and check has no error",
                    root_cause(&printed)
                ),
                printed,
            ),
        };
        let names: Vec<_> = jars.iter().map(|jar| jar.file_name.as_str()).collect();
        let launch = format!("-cp {} {}", names.join(":"), MAIN.replace('/', "."));
        let details = format!("{evidence}\n\n{plan:?}\n\njava {launch}\nclassproof check {launch}");
        Ok(Played::Differ { cause, details })
    }
}

/// The last throwable that a program's output names.
fn root_cause(printed: &str) -> &str {
    let is_throwable = |word: &&str| {
        word.starts_with("java.") && (word.ends_with("Error") || word.ends_with("Exception"))
    };
    let mut words = printed.split([' ', ':', '\n']);
    words.rfind(is_throwable).unwrap_or("no throwable")
}

fn write_jars(jars: &[Jar], folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for jar in jars {
        let mut archive = rawzip::ZipArchiveWriter::new(Vec::new());
        for (name, class) in &jar.classes {
            let bytes = class.write().map_err(io::Error::other)?;
            add_entry(&mut archive, &format!("{name}.class"), &bytes)?;
        }
        for (name, text) in &jar.resources {
            add_entry(&mut archive, name, text.as_bytes())?;
        }
        let path = folder.join(&jar.file_name);
        fs::write(&path, archive.finish().map_err(io::Error::other)?)?;
        paths.push(path);
    }
    Ok(paths)
}

fn add_entry(
    archive: &mut rawzip::ZipArchiveWriter<Vec<u8>>,
    name: &str,
    bytes: &[u8],
) -> io::Result<()> {
    let (mut entry, config) = archive.new_file(name).start().map_err(io::Error::other)?;
    let mut content = config.wrap(&mut entry);
    content.write_all(bytes)?;
    let (_, descriptor) = content.finish().map_err(io::Error::other)?;
    entry.finish(descriptor).map(drop).map_err(io::Error::other)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::oracle::isolated_command;

    /// Gives `judge` the ending of each seeded plan, with its jars' paths.
    fn run_plans(count: u64, version: Version, judge: impl Fn(&Plan, Ending, &[PathBuf])) {
        let mut runner = Runner::new(&Jdk::find(None).unwrap()).unwrap();
        for seed in 0..count {
            let mut choices = [0; 1024];
            fastrand::Rng::with_seed(seed).fill(&mut choices);
            let plan = Plan::choose(&mut Unstructured::new(&choices)).unwrap();
            let (jars, folder) = (plan.jars(version), tempfile::tempdir().unwrap());
            let paths = write_jars(&jars, folder.path()).unwrap();
            judge(&plan, runner.run(&jars, &paths).unwrap(), &paths);
        }
    }

    #[test]
    fn programs_work_with_the_libraries_that_they_were_compiled_against() {
        run_plans(2000, Version::Compiled, |plan, ending, _| {
            assert_eq!(ending, Ending::Works, "{plan:?}");
        });
    }

    #[test]
    fn a_program_ends_as_it_does_in_a_jvm_of_its_own() {
        let java = Jdk::find(None).unwrap().java().unwrap();
        run_plans(60, Version::Deployed, |plan, ending, paths| {
            let class_path = std::env::join_paths(paths).unwrap();
            let mut command = isolated_command(&java);
            let output = command
                .arg("-cp")
                .arg(class_path)
                .arg(MAIN)
                .output()
                .unwrap();
            let works = output.status.success() && output.stderr.is_empty();
            assert_eq!(
                ending == Ending::Works,
                works,
                "{plan:?} {ending:?} {output:?}"
            );
        });
    }
}
