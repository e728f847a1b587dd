//! `run` takes `java`'s arguments, and ends as it does.

use std::fs;

use super::{SOURCES, agrees, ours};

#[test]
fn options_reach_the_program() {
    agrees(
        &[],
        &[
            "-Dgreeting=good day",
            "-ea",
            "--add-opens",
            "java.base/java.lang=ALL-UNNAMED",
            "Launched",
            "-cp",
            "",
            "@a",
        ],
    );
    agrees(
        &[],
        &[
            "-ea",
            "-da:Launched",
            "-Xss2m",
            "-Xshare:auto",
            "-XX:+UseSerialGC",
            "-cp",
            ".",
            "Launched",
            "plain",
        ],
    );
    agrees(
        &[],
        &[
            "-Xshare:off",
            "-Xbootclasspath/a:.",
            "-cp",
            "nowhere",
            "Launched",
            "plain",
        ],
    );
    agrees(&[], &["Launched", "class path"]);
    agrees(&[], &["-cp", "nowhere/*:.", "Launched", "class path"]);
}

#[test]
fn failures_have_javas_words_and_status() {
    assert_eq!(agrees(&[], &["Launched", "throw"]).status, Some(1));
    assert_eq!(agrees(&[], &["Launched", "exit"]).status, Some(3));
    assert!(
        agrees(&[], &["Launched", "native"])
            .errors
            .contains("UnsatisfiedLinkError")
    );
    for arguments in [
        &["Absent"][..],
        &["Show"],
        &["-jar", "absent.jar"],
        &["-jar", "Show.class"],
        &["-m", "absent/a.B"],
    ] {
        assert_eq!(agrees(&[], arguments).status, Some(1));
    }
}

#[test]
fn a_missing_system_loader_stops_the_start() {
    let run = ours(&["-Djava.system.class.loader=Absent", "Launched"]);
    assert_eq!(run.status, Some(1));
    assert!(
        run.output
            .starts_with("Error occurred during initialization of VM\njava.lang.Error: Absent\n"),
        "{run:?}"
    );
}

#[test]
fn a_source_file_is_compiled_first() {
    agrees(&[], &[&format!("{SOURCES}/Launched.java"), "exit"]);

    let folder = tempfile::tempdir().unwrap();
    let broken = folder.path().join("Broken.java");
    fs::write(&broken, "class Broken { int }").unwrap();
    assert_eq!(agrees(&[], &[broken.to_str().unwrap()]).status, Some(1));
}

#[test]
fn verbose_class_logs_each_load() {
    let output = ours(&["-verbose:class", "Launched", "plain"]).output;
    assert!(
        output.contains("[class,load] java.lang.Object source: jrt:/java.base\n"),
        "{output}"
    );
    assert!(
        output.contains("[class,load] Launched source: file:"),
        "{output}"
    );
}

#[test]
fn what_is_not_supported_is_named() {
    let run = ours(&["-javaagent:spy.jar", "Launched"]);
    assert_eq!(run.status, Some(2));
    assert!(
        run.errors.contains("-javaagent:spy.jar is not supported"),
        "{run:?}"
    );
}
