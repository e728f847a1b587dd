//! `classproof diff run`, and its comparison of records.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Output, Stdio};

use classproof::diff::run::{Comparison, Excuse, Record};
use classproof::oracle::run::{VARIATIONS, WITH_EQUAL_HASHES};
use serde_json::Value;
use tempfile::TempDir;

use crate::{common, fixture_named};

/// The programs of `javasrc/diff-run`, which are not fixtures because their records vary or never end.
fn programs() -> &'static Path {
    static BUILT: std::sync::LazyLock<std::path::PathBuf> = std::sync::LazyLock::new(|| {
        let built = Path::new(env!("CARGO_TARGET_TMPDIR"))
            .join(format!("diff-run-{}", common::jdk().release()));
        let sources = fs::read_dir(crate::fixture::repository().join("javasrc/diff-run")).unwrap();
        let mut javac = Command::new(common::jdk().javac().unwrap());
        javac
            .args(["-Xlint:all", "-Werror", "-d"])
            .arg(&built)
            .args(sources.map(|entry| entry.unwrap().path()));
        assert!(javac.status().unwrap().success());
        built
    });
    &BUILT
}

pub fn diff_run(folder: &Path, options: &[&str], program: &str) -> Command {
    let mut command = common::classproof();
    command
        .current_dir(folder)
        .args(["diff", "run"])
        .args(options)
        .arg("-cp")
        .arg(programs())
        .arg(program);
    command
}

#[track_caller]
pub fn report(output: &Output, status: i32) -> Value {
    let text = String::from_utf8_lossy(&output.stdout);
    assert_eq!(
        output.status.code(),
        Some(status),
        "{text}{}",
        String::from_utf8_lossy(&output.stderr)
    );
    serde_json::from_str(&text).unwrap()
}

#[track_caller]
fn json_of(program: &str, status: i32) -> Value {
    report(
        &diff_run(programs(), &["--format", "json"], program)
            .output()
            .unwrap(),
        status,
    )
}

pub fn section<'a>(report: &'a Value, engine: usize, title: &str) -> &'a Value {
    let sections = report["records"][engine].as_array().unwrap();
    &sections
        .iter()
        .find(|section| section["title"] == title)
        .unwrap()["lines"]
}

#[test]
fn a_source_file_is_compiled_and_its_record_shown() {
    let source = crate::fixture::repository()
        .join("javasrc/fixtures/initialisers/cycle-yields-null/Main.java");
    let output = common::classproof()
        .args(["diff", "run"])
        .arg(source)
        .output()
        .unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.success(), "{text}");
    assert!(
        text.contains("  Logger.PREFIX = null\n") && text.contains("0 differ, 0 incomparable"),
        "{text}"
    );
}

#[test]
fn clocks_and_hashes_are_incomparable_and_the_rest_still_counts() {
    let report = json_of("Unrepeatable", 0);
    assert_eq!(report["reasons"]["not-repeated"], 3, "{report}");
}

#[test]
fn with_equal_hashes_a_set_has_one_order_on_both_engines() {
    let mut java = Command::new(common::jdk().java().unwrap());
    java.arg("-XX:+UnlockExperimentalVMOptions")
        .args(VARIATIONS[WITH_EQUAL_HASHES - 1]);
    let mut ours = common::classproof();
    ours.args(["run", "--equal-hashes"]);
    let [expected, actual] = [java, ours].map(|mut engine| {
        String::from_utf8(
            engine
                .arg("-cp")
                .arg(programs())
                .arg("OrdersByIdentity")
                .output()
                .unwrap()
                .stdout,
        )
        .unwrap()
    });
    assert!(expected.contains("MONDAY"), "{expected}");
    assert_eq!(actual, expected);
}

#[test]
fn the_order_of_reflected_methods_is_the_jvms_to_choose() {
    let report = json_of("ListsMethods", 0);
    assert_ne!(report["reasons"]["not-repeated"], Value::Null, "{report}");
}

#[test]
fn a_difference_names_its_class_even_beside_a_clock() {
    let output = diff_run(programs(), &[], "TellsEnginesApart")
        .output()
        .unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    assert_eq!(output.status.code(), Some(1), "{text}");
    assert!(
        text.starts_with("first divergence: TellsEnginesApart$OnlyOnHotSpot (thread main)"),
        "{text}"
    );
}

#[test]
fn every_run_gets_the_same_input_and_files_and_the_users_files_stay() {
    let outer = TempDir::new().unwrap();
    let folder = outer.path().join("wörk ing");
    fs::create_dir(&folder).unwrap();
    fs::write(folder.join("count"), "1").unwrap();
    fs::write(outer.path().join("beside"), "reached").unwrap();
    let mut command = diff_run(&folder, &["--format", "json"], "UsesItsSurroundings");
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    // The pipe stays open, as a terminal or a parent's would.
    let mut input = child.stdin.take().unwrap();
    input.write_all(b"typed\n").unwrap();
    let report = report(&child.wait_with_output().unwrap(), 0);
    for engine in 0..2 {
        assert_eq!(
            section(&report, engine, "output"),
            &serde_json::json!(["| typed", "| 1", "| reached"])
        );
    }
    assert_eq!(fs::read_to_string(folder.join("count")).unwrap(), "1");
}

#[test]
fn a_deadlock_agrees_with_a_jvm_that_hangs() {
    let report = json_of("NeverEnds", 0);
    assert_eq!(section(&report, 1, "ending")[0], "does not end");
    assert_eq!(report["incomparable"], 0);
}

#[test]
fn a_program_that_cannot_start_is_no_agreement() {
    let output = diff_run(programs(), &[], "Absent").output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(
        String::from_utf8_lossy(&output.stderr)
            .contains("Could not find or load main class Absent")
    );
}

#[test]
fn whatever_stops_the_launcher_is_no_agreement() {
    for (options, program, words) in [
        (&[][..], "HasNoMain", "Main method not found"),
        (
            &["--add-modules", "absent"],
            "OddNames",
            "Module absent not found",
        ),
        (&["--timeout", "0.001"], "OddNames", "the time ran out"),
    ] {
        let output = diff_run(programs(), options, program).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(2), "{program}: {message}");
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn any_name_is_followed_through_the_jvms_log() {
    let report = json_of("OddNames", 0);
    let lines = section(&report, 1, "thread main").as_array().unwrap();
    let is_init = |line: &&Value| line.as_str().unwrap().starts_with("init ");
    assert_eq!(lines.iter().filter(is_init).count(), 9, "{report}");
    assert_eq!(report["incomparable"], 0);
}

#[test]
fn a_difference_of_exit_status_is_shown_after_any_number_of_others() {
    let output = diff_run(programs(), &[], "PartsOften").output().unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    assert!(
        text.contains("exit status 3") && text.contains("exit status 4"),
        "{text}"
    );
}

#[test]
fn versus_compares_two_jvms() {
    let fixture = fixture_named("triggers/var-handle");
    let mut command = common::classproof();
    command
        .current_dir(&fixture.built)
        .args(["diff", "--format", "json", "--versus"])
        .arg(common::jdk().home());
    let report = report(
        &command
            .arg("run")
            .args(fixture.arguments())
            .output()
            .unwrap(),
        0,
    );
    assert_eq!(report["engines"][0], report["engines"][1]);
}

#[test]
fn releases_differ_in_initialisation_without_any_output() {
    let [old, new] =
        [17, 25].map(|release| crate::stored::read("triggers/var-handle", release).unwrap());
    assert!(old.lines("output").is_empty());
    assert!(!Comparison::of(&[new], &[old]).divergences.is_empty());
}

/// Sections are separated by `/`, and their titles and lines by `;`.
fn record(text: &str) -> Record {
    format!(
        "classproof record 1\n{}",
        text.replace(';', "\n  ").replace('/', "\n")
    )
    .parse()
    .unwrap()
}

fn compare(subject: &str, references: &[&str]) -> Comparison {
    Comparison::of(
        &[record(subject)],
        &references.iter().copied().map(record).collect::<Vec<_>>(),
    )
}

#[test]
fn a_line_that_varies_excuses_only_itself() {
    let references = ["output;a;took 1;b", "output;a;took 2;b"];
    assert_eq!(
        compare("output;a;took 3;b", &references).incomparable[&Excuse::NotRepeated],
        1
    );
    for wrong in [
        "output;a;took 3;c",
        "output;took 3;b",
        "output;a;took 3;extra;b",
        "output;a;b",
        "output;b;took 3;a",
    ] {
        assert_ne!(compare(wrong, &references).differ, 0, "{wrong}");
    }
}

#[test]
fn a_race_may_move_a_class_to_another_thread() {
    let references = [
        "thread main;init A;init B/thread other;init C",
        "thread main;init A/thread other;init C;init B",
    ];
    assert_eq!(
        compare("thread main;init A/thread other;init B;init C", &references).differ,
        0
    );
    assert_ne!(
        compare("thread main;init B/thread other;init C;init A", &references).differ,
        0
    );
    assert_ne!(
        compare("thread main;init A/thread other;init C", &references).differ,
        0
    );
}

#[test]
fn loads_of_a_failed_verification_are_arbitrary_but_its_error_is_not() {
    let reference =
        ["thread main;load A, to verify V, which fails;error in M, x/at exit;A is loaded"];
    assert_eq!(compare("thread main;error in M, x", &reference).differ, 0);
    assert_ne!(compare("thread main;error in M, y", &reference).differ, 0);
}

#[test]
fn statics_that_went_with_their_class_are_incomparable_but_unloading_is_not() {
    let reference = ["at exit;l:A is initialised;l:A.x = 1/unloaded;l:A"];
    assert_eq!(
        compare("unloaded;l:A", &reference).incomparable[&Excuse::UnloadedEarly],
        2
    );
    assert_ne!(
        compare("at exit;l:A is initialised;l:A.x = 1", &reference).differ,
        0
    );
}

#[test]
fn a_static_may_name_the_machine_but_output_may_not() {
    let reference = ["at exit;A.banner = \"1.0 by Acme, 17\""];
    assert_eq!(
        compare("at exit;A.banner = \"1.0 by classproof, 17\"", &reference).incomparable
            [&Excuse::NamesTheMachine],
        1
    );
    assert_ne!(
        compare("at exit;A.banner = \"1.0 by classproof, 18\"", &reference).differ,
        0
    );
    assert_ne!(
        compare("output;by classproof", &["output;by Acme"]).differ,
        0
    );
}

#[test]
fn runs_that_were_both_stopped_compare_as_far_as_both_came() {
    let stopped = |text| {
        [Record {
            is_cut_off: true,
            ..record(text)
        }]
    };
    assert_eq!(
        Comparison::of(&stopped("output;1;2;3;4"), &stopped("output;1;2;3;4;5;6")).differ,
        0
    );
    assert_ne!(
        Comparison::of(&stopped("output;0;2;3;4"), &stopped("output;1;2;3;4;5;6")).differ,
        0
    );
}

#[test]
fn an_interrupt_leaves_no_temporary_file() {
    let temporary = TempDir::new().unwrap();
    let mut command = diff_run(programs(), &["--timeout", "10m"], "NeverEnds");
    let mut child = command
        .env("TMPDIR", temporary.path())
        .stdin(Stdio::null())
        .spawn()
        .unwrap();
    let entries = || {
        fs::read_dir(temporary.path())
            .unwrap()
            .map(|entry| entry.unwrap().path())
    };
    while !entries().any(|folder| folder.join("journal").exists()) {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    rustix::process::kill_process(
        rustix::process::Pid::from_child(&child),
        rustix::process::Signal::INT,
    )
    .unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert_eq!(entries().count(), 0);
}
