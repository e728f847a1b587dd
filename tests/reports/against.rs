//! `--against` and `--against-jdk`.

use std::process::Command;

use classproof::{Checker, Launch};

use crate::project::{Project, class_entry};
use crate::shop::{GOOD, MAIN, shop, with};
use crate::zip::{Entry, MANIFEST, zip};
use crate::{NONE, common};

fn against_good() -> String {
    format!("--against {}", GOOD.join(":"))
}

#[test]
fn a_harmless_change_has_no_error() {
    let shop = shop();
    for class_path in [
        GOOD.join(":"),
        with("core", &["other/core-2.1.jar"]),
        with("core", &["lib/core-2.0.jar", "other/osgi-6.0.jar"]),
    ] {
        assert_eq!(shop.errors(&class_path, &against_good()), NONE);
    }
}

#[test]
fn what_linked_and_no_longer_does_is_an_error_though_no_call_is_seen() {
    let errors = shop().errors(&with("core", &["other/core-1.5.jar"]), &against_good());
    assert_eq!(
        errors,
        ["no-such-method org/core/Units.cents(I)Ljava/lang/String;"]
    );
}

#[test]
fn a_class_that_only_a_resource_names_is_missed() {
    let errors = shop().errors(&with("euro", &[]), &against_good());
    assert_eq!(errors, ["class-gone org.euro.Euro"]);
}

#[test]
fn a_provider_is_missed_though_its_registration_has_gone_too() {
    let errors = shop().errors(&with("console", &[]), &against_good());
    assert_eq!(errors, ["provider-gone org.console.Out"]);
}

#[test]
fn a_resource_that_code_names_is_missed() {
    let shop = shop();
    let manifest = Entry::deflated(MANIFEST, format!("Main-Class: {MAIN}\n"));
    shop.tool("jar", "xf app.jar com");
    let entries = [vec![manifest], shop.entries("com", "com/")].concat();
    shop.write("bare.jar", zip(&entries));
    let class_path = GOOD.join(":").replace("app.jar", "bare.jar");
    assert_eq!(
        shop.errors(&class_path, &against_good()),
        ["resource-gone shop.properties"]
    );
}

#[test]
fn old_errors_are_counted_and_do_not_fail() {
    let (shop, broken) = (shop(), with("core", &["other/core-1.0.jar"]));
    let report = shop.report(&format!("check --against {broken} -cp {broken} {MAIN}"));
    assert_eq!(report["unchanged"]["errors"], 1);
    assert_eq!(report["findings"], serde_json::json!([]));
}

#[test]
fn an_old_failure_that_is_now_reached_is_an_error() {
    let project = Project::new();
    for (jar, call) in [("old.jar", ""), ("new.jar", "invokestatic B f ()V,")] {
        let main = format!(
            "version 52, class public A, method public static main ([Ljava/lang/String;)V stack 0 locals 1 {{ {call} return }}"
        );
        let other = "version 52, class B, method static f ()V stack 0 locals 0 { invokestatic B gone ()V, return }";
        let manifest = Entry::deflated(MANIFEST, "Main-Class: A\n");
        project.write(
            jar,
            zip(&[manifest, class_entry(&main), class_entry(other)]),
        );
    }
    assert_eq!(project.java("-jar new.jar").status, 1);
    for arguments in ["-jar new.jar", "new.jar", "-cp new.jar A"] {
        let findings = project.findings(&format!("check --against old.jar {arguments}"));
        assert_eq!(findings, ["error B.f NoSuchMethodError"]);
    }
}

#[test]
fn the_old_deployment_may_be_a_war_or_a_folder_of_jars() {
    let shop = shop();
    for (name, class_path) in [("old", GOOD.join(":")), ("new", with("euro", &[]))] {
        shop.release(name, &class_path);
        shop.write(
            &format!("{name}.war"),
            zip(&shop.entries(name, "WEB-INF/lib/")),
        );
    }
    for arguments in [
        "--against old.war -cp other/osgi-6.0.jar new.war",
        "--against old new",
        "--against 'old/*' -cp 'new/*'",
    ] {
        let findings = shop.findings(&format!("check --entry {MAIN} {arguments}"));
        assert_eq!(findings, ["error org.euro.Euro class-gone"], "{arguments}");
    }
}

#[test]
fn an_old_deployment_that_cannot_be_read_gives_no_verdict() {
    let shop = shop();
    shop.write("cut.jar", "PK");
    for (old, words) in [
        ("--against absent.jar", "absent.jar"),
        ("--against cut.jar", "in the old deployment"),
        ("--against ''", "empty"),
        ("--against src", "no classes"),
        ("--against-jdk lib", "lib"),
    ] {
        shop.refuses(&format!("check {old} -cp 'app.jar:lib/*' {MAIN}"), &[words]);
    }
}

#[test]
fn what_a_move_between_jdks_breaks_is_an_error() {
    let project = Project::of(&[
        "package app; public class Main { public static void main(String[] a) throws Exception {
            Class.forName(a[0]).getMethod(a[1]).invoke(null); } }",
        "package app; public class Job { public static void run() { new java.sql.Date(0); } }",
    ]);
    project.tool("jlink", "--add-modules java.base --output small");
    let (full, line) = (
        common::jdk().home().display(),
        "-cp app app.Main app.Job run",
    );
    let small = project.run(&mut Command::new(project.path("small/bin/java")), line);
    assert_eq!((project.java(line).status, small.status), (0, 1));
    let findings = |options: String| project.findings(&format!("check {options} {line}"));
    assert_eq!(
        findings(format!("--jdk small --against-jdk '{full}'")),
        ["error app.Job.run NoClassDefFoundError"]
    );
    assert_eq!(
        findings(format!("--jdk '{full}' --against-jdk small")),
        NONE
    );
}

#[test]
fn a_jar_that_nothing_names_is_an_error_only_if_it_had_no_classes() {
    let (shop, good) = (shop(), GOOD.join(":"));
    shop.write(
        "fonts-1.0.jar",
        zip(&[Entry::deflated("fonts/mono.ttf", "")]),
    );
    shop.write(
        "unused-1.0.jar",
        zip(&[class_entry("version 52, class a/Unused")]),
    );
    let old = format!("{good}:fonts-1.0.jar:unused-1.0.jar");
    assert_eq!(
        shop.findings(&format!("check --against {old} -cp {good} {MAIN}")),
        ["error fonts library-gone", "warning unused library-gone"]
    );
}

#[test]
fn a_generated_class_that_is_found_by_its_owners_name_is_missed() {
    let project = Project::of(&[
        r#"package app; public class Main { public static void main(String[] a) throws Exception {
            Class.forName(a[0] + "_Factory"); } }"#,
        "package app; public class Main_Factory {}",
        "package app; public class MainTest {}",
    ]);
    project.jar("old.jar", "", &["app"]);
    project.write("few/app/Main.class", project.read("app/app/Main.class"));
    project.jar("new.jar", "", &["few"]);
    project.write(
        "run.log",
        project
            .java("-verbose:class -cp old.jar app.Main app.Main")
            .stdout,
    );
    assert_eq!(project.java("-cp new.jar app.Main app.Main").status, 1);
    for option in ["--against old.jar", "--seen run.log"] {
        let findings = project.findings(&format!("check {option} -cp new.jar app.Main"));
        assert_eq!(findings, ["error app.Main_Factory class-gone"]);
    }
}

#[test]
fn an_older_version_that_links_is_a_warning() {
    let (old, new) = (with("core", &["other/core-2.1.jar"]), GOOD.join(":"));
    let findings = shop().findings(&format!("check --against {old} -cp {new} {MAIN}"));
    assert_eq!(findings, ["warning core library-older"]);
}

#[test]
fn an_earlier_major_version_is_an_error_though_it_links() {
    let shop = shop();
    shop.write("core-3.0.jar", shop.read("other/core-2.1.jar"));
    let (old, new) = (with("core", &["core-3.0.jar"]), GOOD.join(":"));
    let findings = shop.findings(&format!("check --against {old} -cp {new} {MAIN}"));
    assert_eq!(findings, ["error core library-older"]);
}

#[test]
fn a_method_that_an_interface_gains_is_an_error_only_if_something_calls_it() {
    let api = |body: &str| format!("package lib; public interface Api {{ {body} }}");
    let main = r#"package app; public class Main { public static void main(String[] a) throws Exception {
        Class.forName(a[0]).getMethod(a[1], Object.class).invoke(null, Class.forName(a[2]).newInstance()); } }"#;
    let project = Project::of(&[
        main,
        "package app; public class Old implements lib.Api {}",
        "package app; public class Other { void added() { added(); } }",
        &api("static void use(Object it) {}"),
    ]);
    project.compile(
        "quiet",
        "",
        &[&api("void added(); static void use(Object it) {}")],
    );
    project.compile(
        "loud",
        "",
        &[&api(
            "void added(); static void use(Object it) { ((Api) it).added(); }",
        )],
    );
    project.jar("api-1.0.jar", "", &["lib"]);
    let good = project.java("-verbose:class -cp app:api-1.0.jar app.Main lib.Api use app.Old");
    project.write("run.log", good.stdout);
    for (library, expected) in [
        ("quiet", &[][..]),
        ("loud", &["error app.Old AbstractMethodError"]),
    ] {
        project.jar("api-2.0.jar", "", &[library]);
        let line = "-cp app:api-2.0.jar app.Main lib.Api use app.Old";
        assert_eq!(project.java(line).status as usize, expected.len());
        for option in ["--against app:api-1.0.jar", "--seen run.log"] {
            assert_eq!(
                project.findings(&format!("check {option} {line}")),
                expected,
                "{option}"
            );
        }
    }
}

#[test]
fn the_library_compares_too() {
    let shop = shop();
    shop.release("old", &GOOD.join(":"))
        .release("new", &with("euro", &[]));
    let launch = Launch::parse(["-cp", shop.path("new/*").to_str().unwrap(), MAIN]).unwrap();
    let checker = Checker::new(common::jdk()).options(launch);
    assert!(
        !checker
            .clone()
            .against_jdk(common::jdk())
            .run()
            .unwrap()
            .fails()
    );
    assert!(checker.against(shop.path("old/*")).run().unwrap().fails());
}
