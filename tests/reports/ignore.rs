//! `--ignore`, `--ignore-file` and `--fail-on`.

use serde_json::json;

use crate::shop::{GOOD, MAIN, shop, with};

const SKEW: &str = "error org.text.Table.row NoSuchMethodError";
const OPTIONAL: &str = "warning org.text.Table.row NoClassDefFoundError";

fn broken() -> String {
    format!("-cp {} {MAIN}", with("core", &["other/core-1.0.jar"]))
}

#[test]
fn findings_are_ignored_by_jar_package_and_rule() {
    let shop = shop();
    for (ignore, left) in [
        ("jar:text", &[][..]),
        ("jar:lib/t*.jar", &[]),
        ("text-2.0.jar", &[]),
        ("package:org.text", &[]),
        ("package:org.osgi", &[SKEW]),
        ("org.osgi.*", &[SKEW]),
        ("rule:no-such-method", &[OPTIONAL]),
        ("jar:text,rule:class-not-found", &[SKEW]),
        ("jar:app.jar,rule:class-not-found", &[OPTIONAL, SKEW]),
        ("package:org.os", &[OPTIONAL, SKEW]),
    ] {
        let findings = shop.findings(&format!("check --ignore '{ignore}' {}", broken()));
        assert_eq!(findings, left, "{ignore}");
    }
}

#[test]
fn a_file_lists_what_to_ignore_and_its_stale_entries_are_told() {
    let shop = shop();
    shop.write(
        "ignore.toml",
        "version = 1\nignore = ['package:org.osgi', 'jar:gone-*']\n",
    );
    let report = shop.report(&format!("check --ignore-file ignore.toml {}", broken()));
    assert_eq!(
        (&report["ignored"], &report["stale_ignores"]),
        (&json!(1), &json!(["jar:gone-*"]))
    );
}

#[test]
fn what_is_not_understood_ignores_nothing() {
    let shop = shop();
    for ignore in [
        "",
        "text",
        "jar:",
        "class:a.B",
        "package:org.*.a",
        "jar:text,",
    ] {
        shop.refuses(
            &format!("check --ignore '{ignore}' {}", broken()),
            &["jar:PATTERN"],
        );
    }
    for (text, words) in [
        ("version = 1\nignore = [\n'text']", "ignore.toml, line 3"),
        ("version = 2\nignore = []", "version = 1"),
        ("version = 1\nerrors = []", "errors"),
    ] {
        shop.write("ignore.toml", text);
        shop.refuses(
            &format!("check --ignore-file ignore.toml {}", broken()),
            &[words],
        );
    }
}

#[test]
fn warnings_fail_on_request_unless_they_are_accepted() {
    let shop = shop();
    let status = |options: &str| {
        let class_path = GOOD.join(":");
        shop.classproof(&format!("check {options} -cp {class_path} {MAIN}"))
            .status
    };
    assert_eq!(status("--fail-on error"), 0);
    assert_eq!(status("--fail-on warning"), 1);
    assert_eq!(status("--fail-on warning --ignore package:org.osgi"), 0);
    assert_eq!(status("--write-baseline known.toml"), 0);
    assert_eq!(status("--fail-on warning --baseline known.toml"), 0);
}
