//! Fixtures and helpers that several modules share.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

use crate::common;

pub const GOOD: &str =
    "version 52, class public Good, method static f ()V stack 0 locals 0 { return }";
pub const BAD: &str =
    "version 52, class public Bad, method static f ()V stack 0 locals 0 { pop, return }";

/// A folder with a class file for each class of the fixtures.
pub fn folder_of(fixtures: &[&str]) -> TempDir {
    let folder = TempDir::new().unwrap();
    fixtures
        .iter()
        .for_each(|fixture| write_classes(folder.path(), fixture));
    folder
}

pub fn write_classes(folder: &Path, fixture: &str) {
    for class in common::case(fixture).classes() {
        let path = folder.join(format!("{}.class", class.name));
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, &class.bytes).unwrap();
    }
}

pub struct Finished {
    pub status: i32,
    pub out: String,
    pub err: String,
}

pub fn finish(command: &mut Command) -> Finished {
    let output = command.output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Finished {
        status: output.status.code().unwrap_or(-1),
        out,
        err,
    }
}

/// The JSON that a command prints, which must end with `status`.
#[track_caller]
pub fn json(command: &mut Command, status: i32) -> Value {
    let finished = finish(command);
    assert_eq!(finished.status, status, "{}{}", finished.out, finished.err);
    serde_json::from_str(&finished.out).unwrap()
}

pub fn diff(what: &str) -> Command {
    let mut command = common::classproof();
    command.args(["diff", "--format", "json", what]);
    command
}

/// A JDK that is the tests' own, except that its `java` is a shell script in which `$java` is the real one.
pub fn jdk_with_java(script: &str) -> TempDir {
    use std::os::unix::fs::symlink;

    let (real, home) = (common::jdk().home(), TempDir::new().unwrap());
    fs::create_dir(home.path().join("bin")).unwrap();
    symlink(real.join("lib"), home.path().join("lib")).unwrap();
    symlink(real.join("bin/javac"), home.path().join("bin/javac")).unwrap();
    // A file that this process had open for writing could be busy in another test's fork, so `install` writes it.
    let draft = home.path().join("java.sh");
    fs::write(
        &draft,
        format!(
            "#!/bin/sh\njava='{}'\n{script}\n",
            real.join("bin/java").display()
        ),
    )
    .unwrap();
    assert!(
        Command::new("install")
            .arg(draft)
            .arg(home.path().join("bin/java"))
            .status()
            .unwrap()
            .success()
    );
    home
}

/// A JDK whose JVM really differs from ours: it verifies nothing.
pub fn jdk_that_does_not_verify() -> TempDir {
    jdk_with_java(r#"exec "$java" -Xverify:none "$@""#)
}
