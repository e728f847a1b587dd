//! `classproof diff verify` and `classproof diff case`.

use std::fs;
use std::process::Command;

use classproof::Launch;
use classproof::diff::{Engine, Own, Pair, Reason, Subject, compare_classes};
use classproof::diff::{Loss, OracleError, Transcript};
use classproof::generate::Case;
use tempfile::TempDir;

use crate::common;
use crate::support::{
    BAD, GOOD, diff, finish, folder_of, jdk_that_does_not_verify, json, write_classes,
};

#[test]
fn jars_folders_class_files_and_dependencies_are_read_alike() {
    let root = TempDir::new().unwrap();
    let at = |name: &str| root.path().join("ünï + 100%").join(name);
    write_classes(&at("dependency"), "version 52, class public Base");
    write_classes(
        &at("folder"),
        &format!("{BAD}\n== class\nversion 52, class Child extends Base"),
    );
    write_classes(&at("loose"), "version 52, class p/Loose extends Good");
    write_classes(
        &at("packed"),
        &format!("{GOOD}\n== class\nversion 52, class Orphan extends Absent"),
    );
    let mut jar = Command::new(common::jdk().tool("jar").unwrap());
    assert!(
        jar.args(["cf", "../app.jar", "."])
            .current_dir(at("packed"))
            .env("LC_ALL", "C.UTF-8")
            .status()
            .unwrap()
            .success()
    );
    let arguments = [
        at("loose/p/Loose.class"),
        at("app.jar"),
        at("folder"),
        "-cp".into(),
        at("dependency"),
    ];

    let report = json(diff("verify").args(&arguments), 0);
    assert_eq!(
        [
            &report["classes"],
            &report["agree"],
            &report["accepted"],
            &report["differ"]
        ],
        [5, 5, 3, 0]
    );
    let findings = json(
        common::classproof()
            .args(["verify", "--format", "json"])
            .args(&arguments),
        1,
    );
    assert_eq!(findings["findings"].as_array().unwrap().len(), 2);
}

#[test]
fn options_of_java_reach_both_engines() {
    let classes = folder_of(&["version 52, class Inside extends jdk/internal/misc/VM"]);
    assert_eq!(json(diff("verify").arg(classes.path()), 0)["accepted"], 0);
    let export = ["--add-exports", "java.base/jdk.internal.misc=ALL-UNNAMED"];
    assert_eq!(
        json(diff("verify").args(export).arg(classes.path()), 0)["accepted"],
        1
    );
}

#[test]
fn two_jvms_that_differ_are_shown_side_by_side() {
    let (classes, lax) = (folder_of(&[GOOD, BAD]), jdk_that_does_not_verify());
    let report = json(
        diff("verify")
            .arg("--versus")
            .arg(lax.path())
            .arg(classes.path()),
        1,
    );
    let found = &report["discrepancies"][0];
    assert_eq!([&report["agree"], &report["differ"]], [1, 1]);
    assert_eq!([&found["class"], &found["differ"]], ["Bad", "verdict"]);
    assert_eq!(
        found["reference"]["thrown"][0]["error"],
        "java.lang.VerifyError"
    );

    let text = finish(
        common::classproof()
            .args(["diff", "--versus"])
            .arg(lax.path())
            .arg("verify")
            .arg(classes.path()),
    );
    let row = text
        .out
        .lines()
        .find(|line| line.contains("succeeds"))
        .unwrap();
    assert!(row.ends_with("| fails in phase link"), "{}", text.out);
    assert!(
        text.out
            .contains("2 classes: 1 agree, 1 differ, 0 incomparable"),
        "{}",
        text.out
    );
}

#[test]
fn a_job_that_cannot_be_done_is_status_2_and_names_the_file() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("cut.jar"), "PK").unwrap();
    fs::create_dir(folder.path().join("empty")).unwrap();
    fs::write(folder.path().join("case.txt"), "== loader a\n== link b C").unwrap();
    for (command, name, words) in [
        ("verify", "absent.jar", "absent.jar"),
        ("verify", "cut.jar", "cut.jar"),
        ("verify", "empty", "no classes"),
        ("case", "absent.txt", "absent.txt"),
        ("case", "", "case.txt: line 2"),
    ] {
        let finished = finish(diff(command).arg(folder.path().join(name)));
        assert!(
            finished.status == 2 && finished.err.contains(words),
            "{command} {name}: {}",
            finished.err
        );
    }
}

/// Our loader, except that it dies at the class `Fatal`.
#[derive(Clone)]
struct Mortal(Own);

impl Engine for Mortal {
    fn name(&self) -> String {
        "mortal".to_owned()
    }

    fn judge(&mut self, cases: &[Case]) -> Result<Vec<Transcript>, OracleError> {
        let mut transcripts = self.0.judge(cases)?;
        for (case, transcript) in cases.iter().zip(&mut transcripts) {
            if let Some(fatal) = case.steps.iter().position(|step| *step.class == *b"Fatal") {
                transcript.steps.truncate(fatal);
                transcript.loss = Some(Loss::Died("of it".to_owned()));
            }
        }
        Ok(transcripts)
    }

    fn fresh(&self) -> Box<dyn Engine> {
        Box::new(self.clone())
    }
}

#[test]
fn the_classes_after_one_that_kills_the_jvm_are_still_compared() {
    let own = Own::new(common::jdk(), &Launch::default()).unwrap();
    let subjects = ["Before", "Fatal", "After"].map(|name| Subject {
        name: name.into(),
        source: "app.jar".to_owned(),
    });
    let report =
        compare_classes(&Pair::new(own.clone(), Mortal(own)), &subjects, 2, |_| {}).unwrap();
    assert_eq!(
        (report.tally.agree, report.tally.reasons[&Reason::JvmDied]),
        (2, 1)
    );
    assert_eq!(report.incomparables[0].class, "Fatal");
}
