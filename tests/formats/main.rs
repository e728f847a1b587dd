//! What users stored with a released classproof opens whole.
//!
//! The files in `version-1` were written by the first release, or for it. They are never regenerated.

#[path = "../common/mod.rs"]
mod common;

use std::fs;
use std::path::{Path, PathBuf};

use classproof::classfile::text;
use classproof::diff::run::Record;
use classproof::generate::Case;
use classproof::{Baseline, Checker, Launch};
use serde_json::Value;
use tempfile::TempDir;

fn path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/formats/version-1")
        .join(name)
}

fn stored(name: &str) -> String {
    fs::read_to_string(path(name)).unwrap()
}

fn write_classes(folder: &Path, source: &str) {
    for class in common::case(source).classes() {
        let file = folder.join(format!("{}.class", class.name));
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, &class.bytes).unwrap();
    }
}

/// Whether `new` has all that `old` has. A later release may add keys.
fn includes(new: &Value, old: &Value) -> bool {
    match (new, old) {
        (Value::Object(_), Value::Object(old)) => {
            old.iter().all(|(key, old)| includes(&new[key], old))
        }
        (Value::Array(new), Value::Array(old)) => {
            new.len() == old.len() && new.iter().zip(old).all(|(new, old)| includes(new, old))
        }
        _ => new == old,
    }
}

#[test]
fn a_baseline_accepts_the_findings_that_it_was_written_for() {
    let app = TempDir::new().unwrap();
    write_classes(app.path(), &stored("application.txt"));
    let launch = Launch::parse(["-cp", app.path().to_str().unwrap(), "demo.Main"]).unwrap();
    let mut report = Checker::new(common::jdk()).options(launch).run().unwrap();
    assert!(report.has_errors());

    Baseline::read(&path("baseline.toml"))
        .unwrap()
        .apply(&mut report);
    assert!(report.findings.is_empty(), "{:#?}", report.findings);
    assert_eq!((report.baselined, report.stale_baseline), (6, Vec::new()));
}

#[test]
fn a_loader_file_sets_up_its_loaders() {
    let folder = TempDir::new().unwrap();
    let at = |name| folder.path().join(name);
    fs::copy(path("loaders.toml"), at("loaders.toml")).unwrap();
    fs::create_dir_all(at("plugin/lib")).unwrap();
    let with_method = |class: &str, method: &str| {
        format!(
            "version 52, class public {class}, method public static {method} ()V stack 0 locals 0 {{ return }}\n"
        )
    };
    let (api, tool) = (
        with_method("org/library/api/Api", "open"),
        with_method("Tool", "work"),
    );
    write_classes(&at("library"), &api);
    write_classes(&at("plugin/classes"), &tool);
    // The import and the order of delegation hide these two.
    write_classes(&at("plugin/classes"), &api.replace("open", "other"));
    write_classes(&at("container"), &tool.replace("work", "other"));
    write_classes(&at("plugin/classes"), "version 52, class public addon/Addon, method public static start ()V stack 0 locals 0 {
             invokestatic org/library/api/Api open ()V, invokestatic Tool work ()V, invokestatic Tool gone ()V, return }");

    let report = Checker::new(common::jdk())
        .loaders(at("loaders.toml"))
        .run()
        .unwrap();
    let thrown = report.findings.iter().filter(|it| !it.error.is_empty());
    let thrown: Vec<_> = thrown.map(|it| (&*it.loader, &*it.message)).collect();
    assert_eq!(thrown, [("plugin", "'void Tool.gone()'")]);
}

#[test]
fn a_saved_case_is_the_same_case() {
    let case = Case::from_text(&stored("case.txt")).unwrap();
    assert_eq!(case.to_text(), stored("case.txt"));
    common::agree_on(&case);
}

#[test]
fn the_summaries_of_shards_add_up_as_they_did() {
    let mut merge = common::classproof();
    let output = merge
        .args(["fuzz", "--format", "json", "--merge"])
        .arg(path(""))
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(1), "{output:?}");
    let merged: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert!(
        includes(
            &merged,
            &serde_json::from_str(&stored("merged.json")).unwrap()
        ),
        "{merged:#}"
    );
}

#[test]
fn a_text_form_gives_the_bytes_that_it_was_printed_from() {
    const CHECKSUM_OF_THE_CLASS_FILE: u32 = 0x9bd9637d;
    let bytes = text::assemble(&stored("class.txt")).unwrap();
    assert_eq!(crc32fast::hash(&bytes), CHECKSUM_OF_THE_CLASS_FILE);
}

#[test]
fn a_record_of_a_run_keeps_every_line() {
    let record: Record = stored("record.txt").parse().unwrap();
    assert_eq!(
        record.to_string().trim_end(),
        stored("record.txt").trim_end()
    );
}
