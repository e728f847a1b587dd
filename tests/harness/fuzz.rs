//! `classproof fuzz`.

use std::path::Path;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

use crate::common;
use crate::support::{GOOD, finish, folder_of, jdk_that_does_not_verify, json};

fn fuzz(out: &Path, arguments: &str) -> Command {
    let mut command = common::classproof();
    command
        .args(["fuzz", "--format", "json", "--out"])
        .arg(out)
        .args(arguments.split(' '));
    command
}

fn counts(summary: &Value) -> [&Value; 4] {
    ["cases", "agree", "accepted", "rules"].map(|key| &summary[key])
}

#[test]
fn shards_merge_to_the_whole_campaign() {
    let out = TempDir::new().unwrap();
    let campaign = "--seed 3 --cases 301 --family format";
    let whole = json(&mut fuzz(out.path(), &format!("{campaign} --jobs 2")), 0);
    for shard in ["0/2", "1/2"] {
        json(
            &mut fuzz(out.path(), &format!("{campaign} --jobs 1 --shard {shard}")),
            0,
        );
    }
    let merged = json(fuzz(out.path(), "--merge").arg(out.path()), 0);
    assert_eq!(counts(&merged), counts(&whole));
    assert_eq!(whole["cases"], 301);
    assert!(
        whole["rules"]
            .as_object()
            .unwrap()
            .values()
            .filter(|hits| **hits != 0)
            .count()
            > 20
    );

    let twice = finish(fuzz(out.path(), "--merge").args([out.path(), out.path()]));
    assert!(
        twice.status == 2 && twice.err.contains("overlaps"),
        "{}",
        twice.err
    );
}

#[test]
fn real_classes_serve_as_seeds_until_the_time_is_up() {
    let (out, seeds) = (
        TempDir::new().unwrap(),
        folder_of(&[GOOD, "version 49, class Child extends Good"]),
    );
    let summary = json(
        fuzz(
            &out.path().join("new"),
            "--seed 1 --time 0.1 --jobs 1 --only-seeds",
        )
        .arg(seeds.path()),
        0,
    );
    assert!(
        summary["accepted"].as_u64() < summary["agree"].as_u64(),
        "{summary}"
    );
    assert!(!out.path().join("new").exists());
}

#[test]
fn a_finding_between_two_jvms_replays_by_its_own_command() {
    let (out, lax) = (TempDir::new().unwrap(), jdk_that_does_not_verify());
    let mut command = fuzz(
        &out.path().join("with space"),
        "--seed 1 --cases 6 --family code --mutator delete-instruction --versus",
    );
    let summary = json(command.arg(lax.path()), 1);
    let replayed = finish(
        Command::new("sh")
            .arg("-c")
            .arg(summary["findings"][0]["replay"].as_str().unwrap()),
    );
    assert!(
        replayed.status == 1 && replayed.out.contains("1 differ"),
        "{}{}",
        replayed.out,
        replayed.err
    );
}

#[test]
fn bad_options_are_refused_with_their_cause() {
    let classes = folder_of(&[GOOD]);
    let empty = TempDir::new().unwrap();
    for (out, arguments, words) in [
        (
            classes.path().to_owned(),
            "--seed 1 --shard 3/2".to_owned(),
            "I is at most N",
        ),
        (
            classes.path().to_owned(),
            "--shard 1/2".to_owned(),
            "--seed",
        ),
        (
            classes.path().to_owned(),
            "--time soon".to_owned(),
            "such as 90",
        ),
        (
            classes.path().to_owned(),
            "--mutator nothing-like-it".to_owned(),
            "no mutator",
        ),
        (
            classes.path().to_owned(),
            "absent.jar".to_owned(),
            "absent.jar",
        ),
        (
            classes.path().to_owned(),
            empty.path().display().to_string(),
            "no classes",
        ),
        (
            classes.path().to_owned(),
            format!("--merge {}", empty.path().display()),
            "no summary",
        ),
        (
            classes.path().join("Good.class/out"),
            "--cases 1".to_owned(),
            "cannot save findings",
        ),
    ] {
        let finished = finish(&mut fuzz(&out, &arguments));
        assert!(
            finished.status == 2 && finished.err.contains(words),
            "{arguments}: {}",
            finished.err
        );
    }
}
