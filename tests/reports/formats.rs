//! Long reports. `tests/recipes/run` holds the formats against the tools that read them.

use serde_json::Value;

use crate::project::{Project, class_entry};
use crate::shop::{MAIN, shop};
use crate::zip::zip;

/// `methods` methods in each of `classes` classes, which all miss a library of their own, and one case of skew.
fn broken(classes: usize, methods: usize) -> Project {
    let class = |number| {
        let method = |index| {
            format!(
                "method static f{index} ()V stack 0 locals 0 {{ invokestatic org/absent{number}/Api f ()V, return }}\n"
            )
        };
        let methods: String = (0..methods).map(method).collect();
        class_entry(&format!("version 52, class app/C{number}\n{methods}"))
    };
    let mut entries: Vec<_> = (0..classes).map(class).collect();
    entries.push(class_entry(
        "version 52, class app/Z, method static f ()V stack 0 locals 0 { invokestatic lib/Api f ()V, return }",
    ));
    let project = Project::new();
    project.write("app.jar", zip(&entries));
    project.write(
        "lib-1.0.jar",
        zip(&[class_entry("version 52, class public lib/Api")]),
    );
    project
}

const CHECK: &str = "check -cp app.jar:lib-1.0.jar";

#[test]
fn a_long_report_fits_a_screen_with_the_surest_cause_first() {
    for classes in [10, 45, 60, 200] {
        let project = broken(classes, 2);
        let text = project
            .classproof(&format!("{CHECK} --ignore jar:none"))
            .stdout;
        assert!(text.lines().count() <= 60, "{text}");
        assert!(
            text.lines().next().unwrap().contains(" errors in "),
            "{text}"
        );
        assert_eq!(
            text.lines().find(|line| line.starts_with("error: ")),
            Some("error: app.jar needs another version of lib than 1.0: 1 reference")
        );
        let details = project.classproof(&format!("{CHECK} --details")).stdout;
        assert_eq!(details.matches("NoClassDefFoundError").count(), 2 * classes);
    }
}

#[test]
fn an_optional_library_that_is_absent_is_one_line() {
    let (shop, check) = (shop(), format!("check -cp 'app.jar:lib/*' {MAIN}"));
    let text = shop.classproof(&check).stdout;
    assert_eq!(
        Vec::from_iter(text.lines().filter(|line| line.contains("osgi"))),
        ["warning: text 2.0 can use osgi 6.0, which is not deployed: 1 reference"]
    );
    shop.classproof(&format!("{check} --details"))
        .says(&["org/osgi/Tracker"]);
}

#[test]
fn sarif_and_markdown_stay_within_githubs_limits() {
    let project = broken(501, 50);
    let sarif = project
        .classproof(&format!("{CHECK} --format sarif"))
        .stdout;
    let run = &serde_json::from_str::<Value>(&sarif).unwrap()["runs"][0];
    assert_eq!(run["results"].as_array().unwrap().len(), 25_000);
    assert_eq!(run["properties"]["omitted"], 51);
    let markdown = project
        .classproof(&format!("{CHECK} --format markdown"))
        .stdout;
    assert!(markdown.len() < 65_536 && markdown.contains("more causes"));
}
