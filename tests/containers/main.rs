//! Real software under `classproof run` and `classproof diff run`. `tests/containers/run` fetches it and runs these.

#[path = "../common/mod.rs"]
mod common;
mod programs;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;

use programs::{BYTE_BUDDY, EQUINOX, H2, Program, TOMCAT};
use tempfile::tempdir;

const SOURCES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/javasrc");

fn jdk_tool(name: &str) -> Command {
    Command::new(common::jdk().home().join("bin").join(name))
}

/// The output of a command that must succeed in an empty folder.
#[track_caller]
fn output(command: &mut Command) -> String {
    let folder = tempdir().unwrap();
    let output = command.current_dir(&folder).output().unwrap();
    let [text, errors] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    assert!(
        output.status.success(),
        "{command:?} ended with {}\n{text}{errors}",
        output.status
    );
    text
}

#[track_caller]
fn life_cycles_agree(arguments: &[String]) {
    output(common::classproof().args(["diff", "run"]).args(arguments));
}

#[track_caller]
fn runs(program: &Program, expected: &str) {
    let jars = std::env::var("DEBIAN_JARS").expect("run these tests through tests/containers/run");
    let built = tempdir().unwrap();
    let arguments = program
        .build(
            &common::jdk().java().unwrap(),
            Path::new(&jars),
            built.path(),
        )
        .unwrap();
    assert_eq!(
        output(common::classproof().arg("run").args(&arguments)),
        expected
    );
    life_cycles_agree(&arguments);
}

#[test]
#[ignore = "run through tests/containers/run"]
fn tomcat() {
    let expected = "\
/old/greeting: library 1, visit 1 of 1
/new/greeting: library 2, visit 1 of 2
/old/greeting: library 1, visit 2 of 3
/new/page.jsp: library 2, sum 3
/old/greeting: library 2, visit 1 of 4
old loader unloaded: true
";
    runs(&TOMCAT, expected);
}

#[test]
#[ignore = "run through tests/containers/run"]
fn equinox() {
    let expected = "\
old has library 1 from one
recent has library 2 from two
same class: false
not imported: user.Activator cannot be found by one_0.0.0
old has library 2 from one
";
    runs(&EQUINOX, expected);
}

#[test]
#[ignore = "run through tests/containers/run"]
fn h2() {
    runs(&H2, "driver: org.h2.Driver\nplugin from loader table\n");
}

#[test]
#[ignore = "run through tests/containers/run"]
fn byte_buddy() {
    runs(
        &BYTE_BUDDY,
        "Wrapped says hello! false\nInjected says hello! true\n",
    );
}

#[test]
#[ignore = "run through tests/containers/run"]
fn javac() {
    let sources =
        ["Show", "NullPointers", "Streams"].map(|name| format!("{SOURCES}/natives/{name}.java"));
    let launch = ["-m", "jdk.compiler/com.sun.tools.javac.Main"];
    let mut ours = common::classproof();
    ours.arg("run").args(launch);
    let [expected, actual] = [jdk_tool("javac"), ours].map(|mut compiler| {
        let classes = tempdir().unwrap();
        output(compiler.arg("-d").arg(classes.path()).args(&sources));
        let files = fs::read_dir(&classes).unwrap().map(|entry| entry.unwrap());
        files
            .map(|file| (file.file_name(), fs::read(file.path()).unwrap()))
            .collect::<BTreeMap<_, _>>()
    });
    assert!(
        expected.len() > sources.len() && expected == actual,
        "the class files differ"
    );
    life_cycles_agree(&[launch[0], launch[1], "-d", ".", &sources[0]].map(String::from));
}
