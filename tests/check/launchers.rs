//! The loaders that the launchers of Spring Boot and Quarkus make.

use crate::NONE;
use crate::layouts::{SKEW, project};
use crate::project::Project;
use crate::zip::{Entry, MANIFEST, zip};

const LAUNCHERS: &str = "org.springframework.boot.loader.launch";

/// Writes `boot.jar`, and the same unpacked to `boot`.
fn boot(project: &Project, launcher: &str, jars: &[&str], files: &[(&str, &str)]) {
    let manifest = format!("Main-Class: {LAUNCHERS}.{launcher}\nStart-Class: app.Main\n");
    let index: String = jars
        .iter()
        .map(|jar| format!("- \"BOOT-INF/lib/{jar}\"\n"))
        .collect();
    let mut entries = vec![
        Entry::stored(MANIFEST, manifest),
        Entry::stored("BOOT-INF/classpath.idx", index),
        Entry::stored(
            "BOOT-INF/classes/app/Main.class",
            project.read("app/app/Main.class"),
        ),
    ];
    entries.extend(project.nest("BOOT-INF/lib/", jars));
    entries.extend(files.iter().map(|(path, text)| Entry::stored(path, text)));
    for entry in &entries {
        project.write(
            &format!("boot/{}", str::from_utf8(&entry.name).unwrap()),
            &entry.data,
        );
    }
    project.write("boot.jar", zip(&entries));
}

#[test]
fn an_unpacked_boot_jar_gives_the_same_report() {
    let project = project();
    for (jars, status) in [(["old.jar", "new.jar"], 1), (["new.jar", "old.jar"], 0)] {
        boot(&project, "JarLauncher", &jars, &[]);
        let [packed, unpacked] =
            ["boot.jar", "boot"].map(|it| project.classproof(&format!("check --format json {it}")));
        assert_eq!(packed.status, status);
        assert_eq!(
            packed
                .stdout
                .replace("boot.jar!", "boot")
                .replace("boot.jar", "boot"),
            unpacked.stdout
        );
    }
}

#[test]
fn loader_path_comes_before_the_nested_jars() {
    let project = project();
    project.write("extra/old.jar", project.read("old.jar"));
    let errors = |arguments: &str| project.errors(arguments).len();
    boot(&project, "JarLauncher", &["new.jar"], &[]);
    assert_eq!(errors("-Dloader.path=extra -jar boot.jar"), 0);
    assert_eq!(
        errors(&format!(
            "-Dloader.path=absent,old -cp boot.jar {LAUNCHERS}.PropertiesLauncher"
        )),
        1
    );
    let settings = [(
        "BOOT-INF/classes/loader.properties",
        "loader.path=${where:extra}/",
    )];
    boot(&project, "PropertiesLauncher", &["new.jar"], &settings);
    assert_eq!(errors("boot.jar"), 1);
    assert_eq!(errors("-Dwhere=absent -jar boot.jar"), 0);
    assert_eq!(errors("-Dloader.home=conf -jar boot.jar"), 0);
    assert_eq!(
        errors("-Dloader.main=start.Launcher -Dloader.path=start,extra -jar boot.jar"),
        0
    );
    project.refuses(
        "check '-Dloader.path=a.jar!/lib' -jar boot.jar",
        &["inside another jar"],
    );
}

#[test]
fn nested_jars_have_no_signers() {
    let project = project();
    let store = "-keystore keys -storepass changeit";
    project
        .assemble("more", "version 52, class public app/Other")
        .jar("signed.jar", "", &["more"])
        .tool(
            "keytool",
            &format!("-genkeypair {store} -alias a -dname CN=a -keyalg EC"),
        )
        .tool("jarsigner", &format!("{store} signed.jar a"));
    boot(&project, "JarLauncher", &["new.jar", "signed.jar"], &[]);
    assert_eq!(project.findings("check --all boot.jar"), NONE);
    assert_eq!(
        project.findings("check --all boot"),
        ["note app.Other SecurityException"]
    );
}

#[test]
fn a_fast_jar_has_the_class_path_of_its_index() {
    let project = project();
    let launcher = "io.quarkus.bootstrap.runner.QuarkusEntryPoint";
    let source = "package io.quarkus.bootstrap.runner; public class QuarkusEntryPoint { public static void main(String[] a) {} }";
    project
        .compile("runner", "", &[source])
        .jar("fast/lib/boot/runner.jar", "", &["runner"])
        .jar(
            "fast/quarkus-run.jar",
            &format!("Main-Class: {launcher}\nClass-Path: lib/boot/runner.jar"),
            &[],
        )
        .jar("fast/quarkus/transformed-bytecode.jar", "", &["lib"])
        .jar("fast/app/shop.jar", "", &["app"])
        .jar("fast/lib/main/old.jar", "", &["old"]);
    let findings = |jars: &[&str]| {
        let mut index = vec![0xF0, 0x31, 0x54, 0x32, 0, 0, 0, 3];
        for text in ["app.Main"].iter().chain(jars) {
            index.extend([&[0, text.len() as u8], text.as_bytes(), &[0, 1]].concat());
        }
        project
            .write("fast/quarkus/quarkus-application.dat", index)
            .findings("check fast")
    };
    assert_eq!(findings(&["app/shop.jar", "lib/main/old.jar"]), SKEW);
    assert_eq!(
        findings(&[
            "quarkus/transformed-bytecode.jar",
            "app/shop.jar",
            "lib/main/old.jar"
        ]),
        NONE
    );
    assert_eq!(
        findings(&[
            "quarkus/transformed-bytecode.jar",
            "app/shop.jar",
            "lib/main/lost.jar"
        ]),
        ["error app.Main framework-lacks"]
    );
    project
        .write("fast/quarkus/quarkus-application.dat", [0xF0, 0x31])
        .refuses(
            "check -jar fast/quarkus-run.jar",
            &["not the index of a fast-jar"],
        );
}
