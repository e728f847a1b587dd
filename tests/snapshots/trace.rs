//! `classproof run --trace` and `--trace-file`.

use std::process::Output;

use serde_json::Value;

use crate::{common, fixture_named};

fn run(fixture: &str, options: &[&str]) -> Output {
    let fixture = fixture_named(fixture);
    common::classproof()
        .current_dir(&fixture.built)
        .arg("run")
        .args(options)
        .args(fixture.arguments())
        .output()
        .unwrap()
}

fn trace(fixture: &str) -> String {
    String::from_utf8(run(fixture, &["--trace"]).stderr).unwrap()
}

/// The trace must hold these parts, in this order.
#[track_caller]
fn assert_explains(fixture: &str, parts: &[&str]) -> String {
    let trace = trace(fixture);
    parts.iter().fold(&*trace, |rest, part| {
        rest.split_once(part)
            .unwrap_or_else(|| panic!("no {part:?} in\n{trace}"))
            .1
    });
    trace
}

#[test]
fn a_cycle_shows_its_nesting_and_the_read_that_came_too_early() {
    let parts = [
        "  load Config by app from /",
        "<- getstatic Config.NAME at Main.main(Main.java:4)\n  init Config\n  | load Logger",
        "<- new Logger at Config.<clinit>(Main.java:10)\n  | init Logger\n",
        "! Config.NAME was read as null before its initialiser set it",
        "read at Logger.<clinit>(Main.java:15)",
        "set at Config.<clinit>(Main.java:11)",
    ];
    assert!(
        !assert_explains("initialisers/cycle-yields-null", &parts).contains("java.lang.Object")
    );
}

#[test]
fn counting_up_from_zero_is_an_early_read_only_if_the_initialiser_resets_it() {
    let trace = assert_explains(
        "preparation/singleton-before-counters",
        &["! Singleton.assigned was read as 0"],
    );
    assert!(!trace.contains("Singleton.plain was"), "{trace}");
}

#[test]
fn a_later_error_names_the_first_failure() {
    let parts = [
        "! java.lang.NoClassDefFoundError: Could not initialize class Broken",
        "the initialiser of Broken failed earlier, in thread \"first\"",
        "java.lang.NumberFormatException: For input string: \"many\"",
        "at Broken.<clinit>(Main.java:16)",
    ];
    assert_explains("threads/failure-seen-by-another-thread", &parts);
    assert_explains(
        "initialisers/parent-failure-spreads",
        &["initialize class First", "initialiser of Parent failed"],
    );
}

#[test]
fn a_deadlock_shows_its_cycle() {
    let wait =
        "thread \"left\" is initialising Left and waits for \"right\" to finish initialising Right";
    assert_explains(
        "threads/cycle-deadlocks",
        &[
            "! initialisation deadlock: Left -> Right -> Left",
            wait,
            "in new Right",
        ],
    );
}

#[test]
fn a_broken_constraint_shows_both_classes() {
    let parts = [
        "! java.lang.LinkageError",
        "invokestatic Main.publish",
        "Event is 2 different",
        "by app",
        "by plugin",
    ];
    assert_explains("identity/constraint-at-the-call", &parts);
    assert_explains(
        "identity/constraint-at-a-later-load",
        &["wants to load", "Event was already defined by app from /"],
    );
    assert_explains(
        "identity/cast-across-loaders",
        &["! java.lang.ClassCastException", "Token is 2 different"],
    );
}

#[test]
fn a_leaked_loader_shows_what_holds_it() {
    let parts = [
        "unload Application of tidy",
        "! loader leaky is still alive at exit",
        "the static Main.LISTENERS is an instance of java.util.ArrayList",
        "whose element 0 is an instance of Application",
        "whose field classLoader is an instance of FolderLoader",
    ];
    assert!(!assert_explains("unloading/leaked-by-a-listener", &parts).contains("loader tidy is"));
}

#[test]
fn a_verifiers_loads_stand_under_it() {
    assert_explains(
        "verification/loads-catch-types",
        &["  verify Main\n  | load Trouble"],
    );
}

#[test]
fn the_jdks_classes_are_shown_on_request() {
    let output = run("passive/array-creation", &["--trace=all"]);
    assert_eq!(output.stdout, b"10\n");
    assert!(
        String::from_utf8_lossy(&output.stderr)
            .contains("load java.lang.Object by bootstrap from jrt:/java.base")
    );
}

#[test]
fn a_timeline_is_json_whose_spans_nest() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let output = run(
        "initialisers/cycle-yields-null",
        &["--trace-file", file.path().to_str().unwrap()],
    );
    assert!(output.status.success() && output.stderr.is_empty());
    let events: Vec<Value> = serde_json::from_reader(file).unwrap();
    let mut open = Vec::new();
    let mut nestings = Vec::new();
    for event in &events {
        match event["ph"].as_str().unwrap() {
            "B" => open.push(event["name"].as_str().unwrap()),
            "E" => drop(open.pop().unwrap()),
            _ => {}
        }
        nestings.push(open.clone());
    }
    assert!(open.is_empty() && nestings.contains(&vec!["init Config", "init Logger"]));
}

#[test]
fn a_timeline_that_cannot_be_written_is_an_error() {
    for path in ["no/such/folder.json", "/dev/full"] {
        let output = run("passive/array-creation", &["--trace-file", path]);
        assert_eq!(output.status.code(), Some(2));
        assert!(String::from_utf8_lossy(&output.stderr).contains(&format!("cannot write {path}")));
    }
}
