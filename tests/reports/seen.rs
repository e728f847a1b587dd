//! `--seen`.

use crate::NONE;
use crate::project::Project;
use crate::shop::{GOOD, MAIN, shop, with};

/// The shop, with the log of a good run in `run.log`.
fn logged(option: &str, class_path: &str) -> Project {
    let shop = shop();
    let ran = shop.java(&format!("{option} -cp {class_path} {MAIN}"));
    assert_eq!(ran.status, 0, "{}", ran.stderr);
    shop.write("run.log", ran.stdout);
    shop
}

#[test]
fn every_form_of_the_log_tells_the_same() {
    for option in [
        "-verbose:class",
        "-Xlog:class+load::none",
        "-Xlog:class+load=debug::time,tid,tags",
    ] {
        let shop = logged(option, &GOOD.join(":"));
        assert_eq!(shop.errors(&GOOD.join(":"), "--seen run.log"), NONE);
        assert_eq!(
            shop.errors(&with("console", &[]), "--seen run.log"),
            ["library-gone -"]
        );
    }
}

#[test]
fn what_the_run_loaded_is_reached_and_must_be_there() {
    let shop = logged("-verbose:class", &GOOD.join(":"));
    let errors = |library, others: &[&str]| shop.errors(&with(library, others), "--seen run.log");
    assert_eq!(errors("core", &["other/core-2.1.jar"]), NONE);
    assert_eq!(
        errors("core", &["lib/core-2.0.jar", "other/osgi-6.0.jar"]),
        NONE
    );
    assert_eq!(
        errors("core", &["other/core-1.5.jar"]),
        ["no-such-method org/core/Units.cents(I)Ljava/lang/String;"]
    );
    assert_eq!(errors("euro", &[]), ["class-gone org.euro.Euro"]);
}

#[test]
fn an_optional_library_that_the_run_used_is_needed() {
    let shop = logged(
        "-verbose:class",
        &with("core", &["lib/core-2.0.jar", "other/osgi-6.0.jar"]),
    );
    let findings = shop.findings(&format!("check --seen run.log -cp 'app.jar:lib/*' {MAIN}"));
    assert_eq!(findings, ["error org.text.Table.row NoClassDefFoundError"]);
}

#[test]
fn a_log_of_something_else_gives_no_verdict() {
    let shop = shop();
    shop.write("other.log", shop.java("-verbose:class -version").stdout);
    shop.write("empty.log", "")
        .write("binary.log", [0xFF; 1 << 19]);
    for (log, words) in [
        ("absent.log", "No such file"),
        ("empty.log", "is not the output of"),
        ("binary.log", "is not the output of"),
        ("other.log", "loaded no class of this deployment"),
    ] {
        shop.refuses(
            &format!("check --seen {log} -cp 'app.jar:lib/*' {MAIN}"),
            &[log, words],
        );
    }
}
