//! A write that fails ends the command with a message, and leaves nothing half written.

use std::fs;

use crate::project::{Project, Ran};

/// No file can grow, which fails each write as a full disk does.
const NO_ROOM: &str = "trap '' XFSZ; ulimit -f 0";

fn project() -> Project {
    let project = Project::new();
    project
        .assemble("classes", "version 52, class A extends Absent")
        .write("temporary/.keep", "");
    project
}

#[track_caller]
fn fails_cleanly(ran: &Ran, cause: &str) {
    assert!(
        ran.status == 2 && ran.stderr.contains(cause) && !ran.stderr.contains("panicked"),
        "{}",
        ran.stderr
    );
}

fn names_in(project: &Project, folder: &str) -> Vec<String> {
    let entries = fs::read_dir(project.path(folder)).into_iter().flatten();
    let mut names: Vec<_> = entries
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect();
    names.sort();
    names
}

#[test]
fn a_report_that_does_not_fit_is_no_verdict() {
    let project = project();
    for command in [
        "verify classes",
        "verify --format json classes",
        "check --format sarif -cp classes",
        "show classes/A.class",
        "diff verify classes",
        "fuzz --cases 1",
        "completions bash",
    ] {
        fails_cleanly(
            &project.classproof_after("exec > /dev/full", command),
            "No space left on device",
        );
    }
}

#[test]
fn a_baseline_stays_as_it_was() {
    let project = project();
    project.report("check -cp classes --write-baseline known.toml");
    let saved = project.read("known.toml");
    project.assemble("classes", "version 52, class B extends Absent");
    fails_cleanly(
        &project.classproof_after(NO_ROOM, "check -cp classes --write-baseline known.toml"),
        "known.toml",
    );
    assert_eq!(project.read("known.toml"), saved);
    assert_eq!(
        names_in(&project, ""),
        ["classes", "known.toml", "temporary"]
    );
}

#[test]
fn a_campaign_leaves_no_draft() {
    let project = project();
    // This fills the oracle's cache.
    project
        .classproof("diff verify classes")
        .says(&["0 differ"]);
    fails_cleanly(
        &project.classproof_after(NO_ROOM, "fuzz --seed 1 --cases 4 --shard 1/2 --out saved"),
        "saved",
    );
    assert_eq!(names_in(&project, "saved"), [""; 0]);
}

#[test]
fn a_run_that_cannot_be_recorded_is_not_compared() {
    let project = project();
    let setup = format!("{NO_ROOM}; export TMPDIR=\"$PWD/temporary\"");
    fails_cleanly(
        &project.classproof_after(&setup, "diff run -cp classes A"),
        "temporary folder",
    );
    assert_eq!(names_in(&project, "temporary"), [".keep"]);
    fails_cleanly(
        &project.classproof_after(NO_ROOM, "run --trace-file trace.json -cp classes A"),
        "trace.json",
    );
}
