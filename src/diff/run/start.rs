//! Whether a run got as far as the program. Two engines that did not agree on nothing worth reporting.

use super::record::{ENDING, OUTPUT};
use super::{Run, RunError};

/// How the launcher and the JVM begin a line when they give up. Some of these go to standard output.
const REFUSALS: [&str; 13] = [
    "Error occurred during initialization of",
    "Error: A JNI error has occurred",
    "Error: Could not create the Java Virtual Machine",
    "Error: Could not find or load main class",
    "Error: JavaFX runtime components are missing",
    "Error: LinkageError occurred while loading main class",
    "Error: Main method ",
    "Error: Unable to initialize main class",
    "Error: Unable to load main class",
    "Error: abstract class ",
    "Error: no non-private zero argument constructor",
    "Error: non-static inner class ",
    "FATAL ERROR in native method: processing of -javaagent failed",
];

/// Fails unless the runs, the subject's and the reference's, hold something to compare.
pub(super) fn require(runs: [&Run; 2], engines: &[String; 2]) -> Result<(), RunError> {
    let mut named = runs.iter().zip(engines);
    if let Some((_, engine)) = named.find(|(run, _)| run.record.is_cut_off && !has_started(run)) {
        let engine = engine.clone();
        return Err(RunError::NotReached { engine });
    }
    if runs.into_iter().any(has_started) {
        return Ok(());
    }
    let words: Vec<_> = printed(runs[1]).collect();
    Err(RunError::NotStarted {
        engine: engines[1].clone(),
        errors: words.join("\n"),
    })
}

pub(super) fn has_started(run: &Run) -> bool {
    let ending = run.record.lines(ENDING);
    if ending == ["exit status 0"] {
        return true;
    }
    // An agent or a system class loader may have run before the launcher refused the main class.
    let is_refusal = |line: &str| REFUSALS.iter().any(|start| line.starts_with(start));
    if printed(run).any(is_refusal) {
        return false;
    }
    let has_acted = run.record.events().any(|line| line.starts_with("init "))
        || !run.record.lines(OUTPUT).is_empty();
    // A program of the JDK's own classes may leave nothing but a status, and an engine gives up with 1 or 2.
    let may_have_given_up =
        run.record.is_cut_off || ending == ["exit status 1"] || ending == ["exit status 2"];
    has_acted || !may_have_given_up
}

fn printed(run: &Run) -> impl Iterator<Item = &str> {
    let output = run.record.lines(OUTPUT).iter();
    output
        .filter_map(|line| line.strip_prefix("| "))
        .chain(run.errors.lines())
}
