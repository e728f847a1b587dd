//! Baselines.

use crate::NONE;
use crate::project::Project;

fn application(project: &Project, jar: &str, padding: &str, calls: &[&str]) {
    let calls: String = calls
        .iter()
        .map(|class| format!("invokestatic {class} use ()V, "))
        .collect();
    project.assemble(
        "app",
        &format!("version 52, class A, method static f ()V stack 0 locals 0 {{ {padding} {calls} return }}"),
    );
    project.jar(jar, "", &["app"]);
}

#[test]
fn a_baseline_survives_new_versions_and_lets_new_findings_through() {
    let project = Project::new();
    application(&project, "app-1.jar", "", &["Old", "Fixed"]);
    assert_eq!(
        project.report("check -cp app-1.jar --write-baseline known.toml")["baselined"],
        2
    );
    let saved = String::from_utf8(project.read("known.toml")).unwrap();
    project.write(
        "known.toml",
        format!("\u{FEFF}{}", saved.replace('\n', " \r\n")),
    );

    application(&project, "app-2.jar", "nop, nop,", &["Fixed", "Old"]);
    assert_eq!(
        project.findings("check -cp app-2.jar --baseline known.toml"),
        NONE
    );

    application(&project, "app-3.jar", "", &["Old", "New"]);
    let report = project.report("check -cp app-3.jar --baseline known.toml");
    assert_eq!(
        (
            report["findings"].as_array().unwrap().len(),
            &report["findings"][0]["message"]
        ),
        (1, &"New".into())
    );
    assert_eq!(
        report["stale_baseline"],
        serde_json::json!(["A.f class-not-found Fixed"])
    );
}

#[test]
fn a_baseline_is_never_lost_or_half_written() {
    let project = Project::new();
    application(&project, "app.jar", "", &["Old"]);
    project
        .write("bad.toml", "version = 1\n\nerrors = [3]\n")
        .refuses(
            "check -cp app.jar --baseline bad.toml",
            &["bad.toml, line 3"],
        );
    project.refuses(
        "check -cp app.jar --baseline absent.toml",
        &["absent.toml", "No such file"],
    );
    project.refuses(
        "check -cp app.jar --write-baseline absent/known.toml",
        &["cannot write absent/known.toml"],
    );

    project.report("check -cp app.jar --write-baseline known.toml");
    let (jar, baseline) = (project.read("app.jar"), project.read("known.toml"));
    project.refuses(
        "check -cp app.jar --write-baseline app.jar",
        &["is not a baseline"],
    );
    project.refuses(
        "check -cp absent.jar --write-baseline known.toml",
        &["absent.jar"],
    );
    assert_eq!(
        (project.read("app.jar"), project.read("known.toml")),
        (jar, baseline)
    );
}
