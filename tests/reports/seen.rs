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
fn an_implementation_that_the_run_loaded_is_missed_unless_another_takes_its_place() {
    let project = Project::of(&[
        r#"package app; public class Main { public static void main(String[] a) throws Exception { Class.forName(a[0]); } }"#,
        "package app; public interface Codec {}",
        "package app; public class CodecImpl implements Codec {}",
        "package next; public class Fast implements app.Codec {}",
    ]);
    project.jar("app.jar", "", &["app"]);
    let line = "-cp app.jar app.Main app.CodecImpl";
    project.write(
        "run.log",
        project.java(&format!("-verbose:class {line}")).stdout,
    );
    project.rename("app/app/CodecImpl.class", "gone");
    for (folders, severity) in [(&["app"][..], "error"), (&["app", "next"], "warning")] {
        project.jar("app.jar", "", folders);
        let findings = project.findings(&format!("check --seen run.log {line}"));
        assert_eq!(findings, [format!("{severity} app.CodecImpl class-gone")]);
    }
}

#[test]
fn an_adapter_that_a_probe_loaded_in_vain_survives_an_upgrade() {
    let project = Project::of(&[
        "package app; public class Main { public static void main(String[] a) { lib.Logs.open(); } }",
        "package lib; public class Logs { public static void open() { try { new Adapter(); } catch (LinkageError absent) {} } }",
        "package lib; class Adapter { Number level(opt.Level it) { return it; } }",
        "package opt; public abstract class Level extends Number {}",
    ]);
    project
        .jar("lib-1.0.jar", "", &["lib"])
        .jar("lib-1.1.jar", "", &["lib"]);
    project.write(
        "run.log",
        project
            .java("-verbose:class -cp app:lib-1.0.jar app.Main")
            .stdout,
    );
    assert_eq!(project.java("-cp app:lib-1.1.jar app.Main").status, 0);
    let findings = project.findings("check --seen run.log -cp app:lib-1.1.jar app.Main");
    assert_eq!(findings, ["warning lib.Adapter.level NoClassDefFoundError"]);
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
