//! What `verify` tells people and scripts.

use serde_json::json;

use crate::common;
use crate::project::Project;

const TWO_BAD_METHODS: &str = r#"
version 52, class public demo/Bad
method static good ()V stack 0 locals 0 { return }
method static mixed (I)Ljava/lang/String; stack 1 locals 1 { nop, iload_0, areturn }
method static widen (Lopt/Sub;)Ljava/lang/Number; stack 1 locals 1 { aload_0, areturn }
"#;

fn project() -> Project {
    let project = Project::new();
    project
        .assemble("classes", TWO_BAD_METHODS)
        .assemble("classes", "version 52, class demo/Child extends demo/Bad");
    project.jar("app.jar", "", &["classes"]);
    project
}

#[test]
fn every_bad_method_is_a_finding() {
    let project = project();
    let expected = [
        "error demo.Bad.mixed VerifyError",
        "error demo.Bad.widen NoClassDefFoundError",
        "error demo.Child VerifyError",
    ];
    assert_eq!(project.findings("verify app.jar"), expected);
    let report = project.report("verify app.jar");
    let contract = json!({"class": "demo.Bad", "loader": "app", "source": "app.jar", "severity": "error", "phase": "link",
        "error": "java.lang.VerifyError", "message": "Bad type on operand stack", "offset": 2});
    for (key, value) in contract.as_object().unwrap() {
        assert_eq!(&report["findings"][0][key], value, "{key}");
    }
    assert_eq!(report["classes"], 2);
}

#[test]
fn the_text_shows_the_place_the_types_and_the_load() {
    project().classproof("verify app.jar").says(&[
        "demo.Bad.mixed(int)  offset 2, in app.jar",
        ">     2: areturn",
        "actual frame at 2: locals [int], stack [int]",
        "found int",
        "it needs demo.Bad of app.jar, which cannot be linked",
        "error: no jar supplies opt.*",
        "the verifier loads opt.Sub to check `areturn`",
        "3 errors in 2 classes",
    ]);
}

#[test]
fn dependencies_are_used_but_not_judged() {
    let project = project();
    project
        .assemble("lib", "version 52, class opt/Sub extends java/lang/Number")
        .assemble("lib", "version 52, class Orphan extends Absent");
    assert_eq!(
        project.findings("verify -cp lib app.jar"),
        [
            "error demo.Bad.mixed VerifyError",
            "error demo.Child VerifyError"
        ]
    );
}

#[test]
fn hidden_and_duplicate_classes_are_counted() {
    let project = Project::new();
    project
        .assemble("one", "version 52, class A")
        .assemble("two", "version 52, class A extends Absent");
    project.assemble("two", "version 52, class javax/naming/Name extends Absent");
    project.classproof("verify one two").says(&[
        "2 classes judged",
        "no errors, 1 class hidden by the JDK's own, 1 duplicate skipped",
    ]);
}

#[test]
fn colour_is_for_terminals_and_names_cannot_steer_one() {
    let project = Project::new();
    project.write(
        "Odd.class",
        crate::project::class("version 52, class \"E\u{1b}c\u{202E}\" extends Absent"),
    );
    let plain = project.classproof("verify Odd.class");
    plain.says(&["E\\u{1b}c\\u{202e}"]);
    assert!(!plain.stdout.contains(['\u{1b}', '\u{202E}']));
    let forced = project.run(
        common::classproof()
            .env_remove("NO_COLOR")
            .env("CLICOLOR_FORCE", "1"),
        "verify Odd.class",
    );
    assert!(
        forced.stdout.contains("\u{1b}[31m") && !forced.stdout.contains("\u{1b}c"),
        "{}",
        forced.stdout
    );
}

#[test]
fn sarif_has_a_result_for_each_finding() {
    let log: serde_json::Value =
        serde_json::from_str(&project().classproof("verify app.jar --format sarif").stdout)
            .unwrap();
    let run = &log["runs"][0];
    assert_eq!(
        (&log["version"], run["results"].as_array().unwrap().len()),
        (&json!("2.1.0"), 3)
    );
    for result in run["results"].as_array().unwrap() {
        assert!(
            run["tool"]["driver"]["rules"]
                .as_array()
                .unwrap()
                .iter()
                .any(|rule| rule["id"] == result["ruleId"])
        );
        assert_eq!(
            (
                &result["level"],
                &result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]
            ),
            (&json!("error"), &json!("app.jar"))
        );
    }
}
