//! The programs of `javasrc/natives` must print the same and end the same under `classproof run` as under `java`.

#[path = "../common/mod.rs"]
mod common;

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;

use rustix::process::{Pid, Signal, kill_process};

/// Compiles all programs into a folder named after javac's option for debugging information.
fn compile(debugging: &str, only: &[&str]) -> PathBuf {
    let classes = Path::new(env!("CARGO_TARGET_TMPDIR"))
        .join(format!("natives-{}{debugging}", common::jdk().release()));
    let sources = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/javasrc/natives")).unwrap();
    let sources = sources.map(|entry| entry.unwrap().path());
    let status = Command::new(common::jdk().home().join("bin/javac"))
        .args([
            "-J-XX:TieredStopAtLevel=1",
            "-Xlint:all",
            "-Werror",
            debugging,
            "-d",
        ])
        .arg(&classes)
        .args(
            sources
                .filter(|source| only.is_empty() || only.iter().any(|name| source.ends_with(name))),
        )
        .status();
    assert!(status.unwrap().success(), "javac failed");
    classes
}

static CLASSES: LazyLock<PathBuf> = LazyLock::new(|| compile("-g", &[]));

/// Runs a program on both machines, each in an empty folder. `drive` gives what it has read of the output.
#[track_caller]
fn compare(
    classes: &Path,
    arguments: &[&str],
    variables: &[(&str, &str)],
    drive: fn(&mut Child, &mut dyn BufRead) -> String,
) {
    let mut ours = common::classproof();
    ours.arg("run");
    let [expected, actual] =
        [Command::new(common::jdk().home().join("bin/java")), ours].map(|mut command| {
            let folder = tempfile::tempdir().unwrap();
            command
                .arg("-cp")
                .arg(classes)
                .args(arguments)
                .envs(variables.iter().copied())
                .current_dir(&folder);
            let mut child = command
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .spawn()
                .unwrap();
            let mut output = BufReader::new(child.stdout.take().unwrap());
            let mut text = drive(&mut child, &mut output).into_bytes();
            output.read_to_end(&mut text).unwrap();
            (
                String::from_utf8_lossy(&text).into_owned(),
                child.wait().unwrap().code(),
            )
        });
    assert!(
        !expected.0.is_empty() && expected.1 != Some(1),
        "the program fails on java:\n{}",
        expected.0
    );
    let difference = similar::TextDiff::from_lines(&expected.0, &actual.0);
    assert!(
        expected.0 == actual.0,
        "{}",
        difference
            .unified_diff()
            .context_radius(1)
            .header("java", "classproof")
    );
    assert_eq!(expected.1, actual.1);
}

fn unattended(_: &mut Child, _: &mut dyn BufRead) -> String {
    String::new()
}

#[track_caller]
fn agrees(arguments: &[&str]) {
    compare(&CLASSES, arguments, &[], unattended);
}

fn read_until(output: &mut dyn BufRead, last: &str) -> String {
    let mut text = String::new();
    while !text.contains(last) && output.read_line(&mut text).unwrap() > 0 {}
    text
}

#[test]
fn platform_in_each_locale_and_zone() {
    for (locale, zone) in [
        ("C", ""),
        ("C.UTF-8", ":Europe/Paris"),
        ("xx_YY.UTF-8", "ABC-5:30"),
    ] {
        compare(
            &CLASSES,
            &["Platform"],
            &[("LC_ALL", locale), ("TZ", zone), ("GREETING", "grüß")],
            unattended,
        );
    }
}

#[test]
fn streams() {
    agrees(&["Streams"]);
}

#[test]
fn compression() {
    agrees(&["Compression"]);
}

#[test]
fn file_system() {
    agrees(&["FileSystem"]);
}

#[test]
fn file_channels() {
    agrees(&["FileChannels"]);
}

#[test]
fn sockets() {
    agrees(&["Sockets"]);
    agrees(&["-Djava.net.preferIPv4Stack=true", "Sockets"]);
}

#[test]
fn socket_channels() {
    agrees(&["SocketChannels"]);
    agrees(&[
        "-Djava.nio.channels.spi.SelectorProvider=sun.nio.ch.PollSelectorProvider",
        "SocketChannels",
    ]);
}

/// Covers `failed_processes_name_the_step`.
#[test]
fn processes() {
    agrees(&["Processes"]);
}

#[test]
fn management_beans() {
    agrees(&["-Dkey=value", "-Xss2m", "Beans"]);
}

#[test]
fn null_pointer_messages() {
    agrees(&["NullPointers"]);
    compare(
        &compile("-g:none", &["NullPointers.java", "Show.java"]),
        &["NullPointers"],
        &[],
        unattended,
    );
}

#[test]
fn input_blocks_one_thread_and_a_signal_runs_hooks() {
    compare(&CLASSES, &["Waiting"], &[], |child, output| {
        let text = read_until(output, "not blocked");
        child.stdin.take().unwrap().write_all(b"x").unwrap();
        let text = text + &read_until(output, "read");
        kill_process(Pid::from_child(child), Signal::TERM).unwrap();
        text
    });
}

#[test]
fn waiting_for_a_handled_signal_is_no_deadlock() {
    compare(&CLASSES, &["Handlers"], &[], |child, output| {
        let text = read_until(output, "waiting");
        std::thread::sleep(std::time::Duration::from_millis(100));
        kill_process(Pid::from_child(child), Signal::TERM).unwrap();
        text
    });
}

/// The dump is each machine's own, so there is nothing to compare it with.
#[test]
fn sigquit_prints_the_threads_and_the_program_goes_on() {
    let mut command = common::classproof();
    command.args(["run", "-cp"]).arg(&*CLASSES).arg("Waiting");
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut output = BufReader::new(child.stdout.take().unwrap());
    read_until(&mut output, "not blocked");
    kill_process(Pid::from_child(&child), Signal::QUIT).unwrap();
    assert!(read_until(&mut output, "at Waiting.main").contains("\"main\""));
    kill_process(Pid::from_child(&child), Signal::TERM).unwrap();
    assert!(read_until(&mut output, "hook").ends_with("hook\n"));
    assert_eq!(child.wait().unwrap().code(), Some(143));
}
