//! What a program under `diff run` can do to the user's files, and which processes it can leave.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;
use tempfile::TempDir;
use walkdir::WalkDir;

use crate::diff_run::{diff_run, report, section};

/// Each file's text, and each link's target.
fn contents(folder: &Path) -> BTreeMap<PathBuf, String> {
    let describe = |path: &Path| match fs::read_link(path) {
        Ok(target) => target.display().to_string(),
        Err(_) => fs::read_to_string(path).unwrap_or_default(),
    };
    let paths = WalkDir::new(folder)
        .into_iter()
        .map(|entry| entry.unwrap().into_path());
    paths.map(|path| (path.clone(), describe(&path))).collect()
}

fn write(path: &Path, text: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

/// A file that takes no room on the disk, and is too large to copy.
fn make_huge(path: &Path) {
    write(path, "");
    File::create(path).unwrap().set_len(2 << 30).unwrap();
}

fn changes_files(folder: &Path, isolation: &str) -> Command {
    let mut command = diff_run(
        folder,
        &["--format", "json", "--isolation", isolation],
        "ChangesFiles",
    );
    command.env("PWD", folder);
    command
}

fn no_way_to_a_file_changes_it(isolation: &str) {
    let outer = TempDir::new().unwrap();
    let (home, far) = (outer.path().join("home"), outer.path().join("far/away"));
    let folder = home.join("a project, v=1");
    for name in ["plain", "target", "linked", "by-argument", "by-variable"] {
        write(&folder.join(name), "as it was");
    }
    for file in [
        home.join("beside"),
        far.join("one"),
        far.join("two"),
        far.join("in/three"),
        far.join("four"),
    ] {
        write(&file, "as it was");
    }
    symlink(folder.join("target"), folder.join("absolute")).unwrap();
    symlink(far.join("one"), folder.join("absolute-out")).unwrap();
    symlink("../../far/away/two", folder.join("relative-out")).unwrap();
    symlink(far.join("in"), folder.join("to-folder")).unwrap();
    fs::hard_link(folder.join("linked"), folder.join("hard")).unwrap();
    let by_argument = folder.join("by-argument");
    let ways = [
        "plain",
        "absolute",
        "absolute-out",
        "relative-out",
        "to-folder/three",
        "hard",
        "../beside",
        "../../far/away/four",
        by_argument.to_str().unwrap(),
        "$PWD/by-variable",
    ];

    let before = contents(outer.path());
    let report = report(
        &changes_files(&folder, isolation)
            .args(ways)
            .output()
            .unwrap(),
        0,
    );
    for engine in 0..2 {
        assert_eq!(
            section(&report, engine, "output"),
            &json!(ways.map(|_| "| as it was"))
        );
        assert_eq!(section(&report, engine, "ending")[0], "exit status 0");
    }
    assert_eq!(contents(outer.path()), before);
}

#[test]
fn by_default_no_way_to_a_file_changes_it() {
    no_way_to_a_file_changes_it("auto");
}

#[test]
fn in_a_copy_no_way_to_a_file_changes_it() {
    no_way_to_a_file_changes_it("copy");
}

#[test]
fn a_file_in_a_folder_too_large_to_copy_is_not_lost() {
    let folder = TempDir::new().unwrap();
    make_huge(&folder.path().join("data/huge"));
    write(&folder.path().join("data/only-copy"), "precious");
    let run = |isolation| {
        changes_files(folder.path(), isolation)
            .arg("data/only-copy")
            .output()
            .unwrap()
    };

    let refused = run("copy");
    let message = String::from_utf8_lossy(&refused.stderr);
    assert_eq!(refused.status.code(), Some(2));
    assert!(
        message.contains("too large") && message.contains("--isolation none"),
        "{message}"
    );

    // Whether there is an overlay is the system's choice.
    let by_default = run("auto");
    if by_default.stderr != refused.stderr {
        assert_eq!(
            section(&report(&by_default, 0), 1, "output")[0],
            "| precious"
        );
    }
    assert_eq!(
        fs::read_to_string(folder.path().join("data/only-copy")).unwrap(),
        "precious"
    );
}

#[test]
fn a_copy_of_a_project_goes_without_the_large_stores_of_its_tools() {
    let folder = TempDir::new().unwrap();
    make_huge(&folder.path().join(".git/pack"));
    make_huge(&folder.path().join("target/binary"));
    write(&folder.path().join("target/CACHEDIR.TAG"), "");
    write(&folder.path().join("target/named"), "found");
    let output = changes_files(folder.path(), "copy")
        .arg("target/named")
        .output()
        .unwrap();
    assert_eq!(section(&report(&output, 0), 1, "output")[0], "| found");
    let notice = String::from_utf8_lossy(&output.stderr);
    assert!(
        notice.contains("/.git\n") && notice.contains("/target\n"),
        "{notice}"
    );
    assert!(folder.path().join("target/named").exists());
}

/// How many live processes have this argument.
fn processes_with(argument: &str) -> usize {
    let command_line = format!("sleep\0{argument}\0");
    let processes = fs::read_dir("/proc").unwrap().flatten();
    processes
        .filter(|process| {
            fs::read(process.path().join("cmdline"))
                .is_ok_and(|line| line == command_line.as_bytes())
        })
        .count()
}

#[track_caller]
fn wait_until(condition: impl Fn() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_secs(120));
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// Runs a program that leaves three processes and lingers for a time. Returns how many are left after `diff run`.
fn processes_left(
    test: u32,
    timeout: &str,
    lingers: &str,
    signal: Option<Signal>,
) -> impl Fn() -> usize + use<> {
    let (folder, seconds) = (
        TempDir::new().unwrap(),
        format!("600.{test}{}", std::process::id()),
    );
    let mut command = diff_run(folder.path(), &["--timeout", timeout], "LeavesProcesses");
    command
        .args([&seconds, lingers])
        .env("TMPDIR", folder.path());
    let mut child = command
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    wait_until(|| processes_with(&seconds) == 3);
    if let Some(signal) = signal {
        kill_process(Pid::from_child(&child), signal).unwrap();
    }
    child.wait().unwrap();
    move || processes_with(&seconds)
}

#[test]
fn no_process_outlives_the_program() {
    assert_eq!(processes_left(1, "10m", "2000", None)(), 0);
}

#[test]
fn no_process_outlives_a_time_out() {
    assert_eq!(processes_left(2, "8s", "600000", None)(), 0);
}

#[test]
fn no_process_outlives_an_interrupt() {
    assert_eq!(processes_left(3, "10m", "600000", Some(Signal::INT))(), 0);
}

#[test]
fn no_process_outlives_a_killed_classproof() {
    let left = processes_left(4, "10m", "600000", Some(Signal::KILL));
    wait_until(|| left() == 0);
}
