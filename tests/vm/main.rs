//! The programs of `javasrc/vm` must do under `classproof run` what they do under `java`.

#[path = "../common/mod.rs"]
mod common;
mod exhaustion;
mod launcher;
mod programs;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use classproof::classfile::{name_of, text};

const SOURCES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/javasrc/vm");

/// The compiled Java sources, and the assembled files in the text form.
static CLASSES: LazyLock<PathBuf> = LazyLock::new(|| {
    let classes =
        Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("vm-{}", common::jdk().release()));
    let files = fs::read_dir(SOURCES)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let (sources, texts): (Vec<_>, Vec<_>) =
        files.partition(|path| path.extension().is_some_and(|end| end == "java"));
    let mut javac = Command::new(common::jdk().javac().unwrap());
    javac
        .args([
            "-J-XX:TieredStopAtLevel=1",
            "-encoding",
            "UTF-8",
            "-Xlint:all",
            "-Werror",
            "-d",
        ])
        .arg(&classes)
        .args(sources);
    assert!(javac.status().unwrap().success(), "javac failed");
    for path in texts {
        let bytes = text::assemble(&fs::read_to_string(&path).unwrap())
            .unwrap_or_else(|error| panic!("{path:?}: {error}"));
        fs::write(
            classes.join(format!("{}.class", name_of(&bytes).unwrap())),
            bytes,
        )
        .unwrap();
    }
    classes
});

#[derive(Debug, PartialEq)]
struct Run {
    status: Option<i32>,
    output: String,
    errors: String,
}

fn launch(mut command: Command, arguments: &[&str]) -> Run {
    let ended = command
        .args(arguments)
        .current_dir(&*CLASSES)
        .env_remove("CLASSPATH")
        .output()
        .unwrap();
    let [output, errors] =
        [ended.stdout, ended.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    Run {
        status: ended.status.code(),
        output,
        errors,
    }
}

fn ours(arguments: &[&str]) -> Run {
    launch(common::classproof(), &[&["run"], arguments].concat())
}

/// Asserts that both machines print the same and end the same. Only ours gets `own_options`.
#[track_caller]
fn agrees(own_options: &[&str], arguments: &[&str]) -> Run {
    let mut java = Command::new(common::jdk().java().unwrap());
    for variable in ["JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS", "JDK_JAVA_OPTIONS"] {
        java.env_remove(variable);
    }
    let (expected, actual) = (
        launch(java, arguments),
        ours(&[own_options, arguments].concat()),
    );
    let [theirs, own] = [&expected, &actual]
        .map(|run| format!("{}{}status {:?}\n", run.output, run.errors, run.status));
    let difference = similar::TextDiff::from_lines(&theirs, &own);
    assert!(
        expected == actual,
        "{arguments:?}\n{}",
        difference
            .unified_diff()
            .context_radius(1)
            .header("java", "classproof")
    );
    expected
}
