//! The oracle's cache, its environment, and the life of its JVMs.

use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

use tempfile::TempDir;
use walkdir::WalkDir;

use crate::common;
use crate::support::{BAD, GOOD, diff, finish, folder_of, jdk_with_java, json};

#[test]
fn options_in_the_environment_change_no_verdict() {
    let classes = folder_of(&[BAD]);
    let mut command = diff("verify");
    for variable in ["JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS", "JDK_JAVA_OPTIONS"] {
        command.env(variable, "-Xverify:none -verbose:class");
    }
    let report = json(command.arg(classes.path()), 0);
    assert_eq!(
        (&report["agree"], &report["accepted"]),
        (&1.into(), &0.into())
    );
}

#[test]
fn the_cache_survives_concurrent_first_uses_and_damage() {
    let (classes, cache) = (folder_of(&[GOOD]), TempDir::new().unwrap());
    let compare = || {
        json(
            diff("verify")
                .arg(classes.path())
                .env("XDG_CACHE_HOME", cache.path()),
            0,
        )
    };
    thread::scope(|scope| _ = [scope.spawn(compare), scope.spawn(compare)]);
    assert_eq!(
        fs::read_dir(cache.path().join("classproof"))
            .unwrap()
            .count(),
        1
    );

    let worker = WalkDir::new(cache.path())
        .into_iter()
        .flatten()
        .find(|entry| entry.file_name() == "Scene.class");
    fs::write(worker.unwrap().path(), "damaged").unwrap();
    assert_eq!(compare()["agree"], 1);
}

#[test]
fn a_cache_that_cannot_be_written_is_done_without() {
    let (classes, temporary) = (folder_of(&[GOOD]), TempDir::new().unwrap());
    let mut command = diff("verify");
    command
        .env("XDG_CACHE_HOME", classes.path().join("Good.class"))
        .env("TMPDIR", temporary.path());
    assert_eq!(json(command.arg(classes.path()), 0)["agree"], 1);
    assert_eq!(fs::read_dir(temporary.path()).unwrap().count(), 0);
}

#[test]
fn a_jvm_that_cannot_start_is_an_error_with_its_words() {
    let (classes, jdk) = (
        folder_of(&[GOOD]),
        jdk_with_java("echo 'no room for a heap'; exit 1"),
    );
    let finished = finish(
        diff("verify")
            .arg("--jdk")
            .arg(jdk.path())
            .arg(classes.path()),
    );
    assert_eq!(finished.status, 2);
    assert!(
        finished.err.contains("no room for a heap"),
        "{}",
        finished.err
    );
}

#[track_caller]
fn eventually<T>(what: &str, mut poll: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        match poll() {
            Some(found) => return found,
            None => assert!(
                start.elapsed() < Duration::from_secs(120),
                "gave up waiting until {what}"
            ),
        }
        thread::sleep(Duration::from_millis(20));
    }
}

fn signal(name: &str, process: u32) {
    assert!(
        Command::new("sh")
            .args(["-c", &format!("kill -{name} {process}")])
            .status()
            .unwrap()
            .success()
    );
}

/// A long campaign, and the process id of its JVM.
fn campaign() -> (Child, u32, TempDir) {
    let jdk = jdk_with_java(r#"echo $$ > "$0.tmp"; mv "$0.tmp" "$0.pid"; exec "$java" "$@""#);
    let mut command = common::classproof();
    command.args([
        "fuzz",
        "--seed",
        "1",
        "--time",
        "10m",
        "--jobs",
        "1",
        "--family",
        "hierarchy",
        "--format",
        "json",
    ]);
    command
        .arg("--jdk")
        .arg(jdk.path())
        .arg("--out")
        .arg(jdk.path().join("out"));
    let child = command.stdout(Stdio::piped()).spawn().unwrap();
    let jvm = eventually("a JVM starts", || {
        fs::read_to_string(jdk.path().join("bin/java.pid"))
            .ok()?
            .trim()
            .parse()
            .ok()
    });
    (child, jvm, jdk)
}

#[cfg(target_os = "linux")]
#[test]
fn not_even_a_stuck_jvm_outlives_a_killed_classproof() {
    let (mut child, jvm, _jdk) = campaign();
    signal("STOP", jvm);
    child.kill().unwrap();
    child.wait().unwrap();
    let state = || {
        fs::read_to_string(format!("/proc/{jvm}/status")).unwrap_or_else(|_| "zombie".to_owned())
    };
    eventually("the JVM is dead", || {
        state().contains("zombie").then_some(())
    });
}

#[test]
fn an_interrupted_campaign_still_gives_its_summary() {
    let (child, _, _jdk) = campaign();
    signal("INT", child.id());
    let output = child.wait_with_output().unwrap();
    let summary: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(
        (output.status.code(), &summary["interrupted"]),
        (Some(130), &true.into())
    );
    assert_eq!(summary["cases"], summary["agree"]);
}
