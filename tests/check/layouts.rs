//! Finding the application in the layouts that people have.

use std::process::Command;

use serde_json::json;

use crate::NONE;
use crate::project::Project;
use crate::zip::{Entry, MANIFEST, zip};

pub const SKEW: [&str; 1] = ["error app.Main.main NoSuchMethodError"];

/// `app.jar` works with `new.jar` and fails with `old.jar`. Nothing uses `driver.jar`, which needs an absent library.
pub fn project() -> Project {
    let project = Project::of(&[
        "package app; public class Main { public static void main(String[] args) { lib.Tool.added(); } }",
        "package lib; public class Tool { public static void added() {} }",
        "package driver; public class Driver { public void connect() { absent.Pool.open(); } }",
        "package absent; public class Pool { public static void open() {} }",
        "package start; public class Launcher { public static void main(String[] args) {} }",
    ]);
    project
        .assemble("old", "version 52, class public lib/Tool")
        .write("conf/messages.properties", "")
        .jar("app.jar", "", &["app"])
        .jar("old.jar", "", &["old"])
        .jar("new.jar", "", &["lib"])
        .jar("driver.jar", "", &["driver"]);
    assert_eq!(
        project
            .java("-cp app.jar:new.jar:driver.jar app.Main")
            .status,
        0
    );
    project.predicts("-cp app.jar:old.jar app.Main");
    project
}

impl Project {
    /// Copies jars into a folder.
    fn gather(&self, folder: &str, jars: &[&str]) -> &Self {
        for jar in jars {
            self.write(&format!("{folder}/{jar}"), self.read(jar));
        }
        self
    }

    fn unpack(&self, jar: &str, folder: &str) -> &Self {
        std::fs::create_dir(self.path(folder)).unwrap();
        let mut command = Command::new(crate::common::jdk().tool("jar").unwrap());
        let command = command
            .current_dir(self.path(folder))
            .arg("xf")
            .arg(self.path(jar));
        assert!(command.status().unwrap().success());
        self
    }

    /// Jars as the entries of an archive's folder.
    pub fn nest(&self, folder: &str, jars: &[&str]) -> Vec<Entry> {
        let entry = |jar: &&str| Entry::stored(&format!("{folder}{jar}"), self.read(jar));
        jars.iter().map(entry).collect()
    }
}

#[test]
fn the_report_names_its_entry_points() {
    let project = project();
    let arguments = "check -cp app.jar:new.jar:driver.jar app.Main";
    project.classproof(arguments).says(&[
        "entry points from the command line: app.Main\nthey reach 2 classes\n3 classes judged",
    ]);
    let report = project.report(arguments);
    assert_eq!(
        report["entry_points"],
        json!([{ "name": "app.Main", "origin": "the command line" }])
    );
}

#[test]
fn the_application_need_not_come_first() {
    let project = project();
    project.jar("resources.jar", "", &["conf"]);
    for (library, expected) in [("old.jar", &SKEW[..]), ("new.jar", &NONE)] {
        let folder = library.replace('.', "-");
        project
            .gather(&folder, &["driver.jar", library, "app.jar"])
            .jar(
                "pathing.jar",
                &format!("Class-Path: driver.jar {library} app.jar"),
                &[],
            );
        for arguments in [
            format!("-cp conf:driver.jar:app.jar:{library}"),
            format!("-cp resources.jar:app.jar:{library}:driver.jar"),
            format!("-cp {library}:driver.jar:app.jar"),
            format!("-cp '{folder}/*'"),
            "-cp pathing.jar".to_owned(),
            folder,
        ] {
            assert_eq!(
                project.findings(&format!("check {arguments}")),
                expected,
                "{arguments}"
            );
        }
    }
}

#[test]
fn errors_that_rest_on_a_guess_are_no_verdict() {
    let project = project();
    project
        .jar("start.jar", "", &["start"])
        .gather("libraries", &["driver.jar", "new.jar"]);
    project.refuses(
        "check -cp 'libraries/*'",
        &["not clear", "libraries/driver.jar", "--entry"],
    );
    project.refuses(
        "check -cp start.jar:app.jar:old.jar",
        &["not clear", "app.Main"],
    );
    assert_eq!(
        project.findings("check -cp start.jar:app.jar:new.jar"),
        NONE
    );
}

#[test]
fn a_class_path_without_its_application_is_refused() {
    let project = project();
    std::fs::create_dir(project.path("uncompiled")).unwrap();
    project
        .gather("jars", &["app.jar"])
        .write(
            "target/classes/app/Main.class",
            project.read("app/app/Main.class"),
        )
        .write("shop.war", zip(&project.nest("WEB-INF/lib/", &["app.jar"])))
        .write("static.war", zip(&[Entry::stored("index.html", "")]));
    for (arguments, advice) in [
        ("-cp uncompiled:new.jar", "uncompiled, which comes first"),
        ("-cp conf:new.jar", "conf, which comes first"),
        ("-cp jars:old.jar", "'jars/*'"),
        ("target", "name target/classes instead"),
        ("-cp app/app:old.jar", "name ./app instead"),
        ("-cp new.jar:shop.war", "`check shop.war`"),
        ("-cp new.jar static.war", "no entry point"),
        ("-cp new.jar --entry 'app.*'", "matches no class"),
        (
            "-cp new.jar sun.security.tools.keytool.Main",
            "lead to no class",
        ),
    ] {
        project.refuses(&format!("check {arguments}"), &[advice]);
    }
    let loader = |rest: &str| format!("version = 1\n[[loader]]\nname = 'plugin'\n{rest}");
    for (rest, advice) in [
        ("path = ['app.jar']\nentries = []", "no entry point"),
        ("path = ['uncompiled']", "hold nothing"),
        ("path = ['jars']", "no classes"),
    ] {
        project
            .write("loaders.toml", loader(rest))
            .refuses("check --loaders loaders.toml", &[advice]);
    }
}

#[test]
fn a_distribution_starts_where_its_script_says() {
    let project = project();
    project.jar("start.jar", "", &["start"]).gather(
        "shop/lib",
        &["app.jar", "driver.jar", "new.jar", "old.jar", "start.jar"],
    );
    let script =
        |jars: &str| format!("#!/bin/sh\nexec \"$1\" -cp shop/lib/app.jar:{jars} app.Main\n");
    let java = crate::common::jdk().java().unwrap();
    for (jars, status) in [
        ("shop/lib/new.jar:shop/lib/old.jar", 0),
        ("shop/lib/old.jar:shop/lib/new.jar", 1),
    ] {
        project.write("shop/bin/shop", script(jars));
        let started = project.run(Command::new("sh").arg("shop/bin/shop").arg(&java), "");
        let checked = project.classproof("check shop");
        assert_eq!((started.status, checked.status), (status, status));
        checked.says(&["entry points from shop/bin/shop: app.Main\n"]);
    }
}

#[test]
fn a_war_may_have_all_its_code_in_jars() {
    let project = project();
    for (library, expected) in [("old.jar", &SKEW[..]), ("new.jar", &NONE)] {
        let jars = project.nest("WEB-INF/lib/", &["driver.jar", library, "app.jar"]);
        for name in ["app-1.0.war", "shop.war", "plugin.hpi", "webapps/shop.war"] {
            project.write(name, zip(&jars));
            let input = name.split('/').next().unwrap();
            assert_eq!(
                project.findings(&format!("check {input}")),
                expected,
                "{name}"
            );
        }
    }
}

#[test]
fn a_launcher_is_not_the_application() {
    let project = project();
    let launcher = project.entries("start", "");
    let manifest = |attribute: &str| {
        vec![Entry::stored(
            MANIFEST,
            format!("Main-Class: start.Launcher\n{attribute}\n"),
        )]
    };
    let boot = [
        manifest("Start-Class: app.Main"),
        launcher.clone(),
        project.entries("app", "BOOT-INF/classes/"),
        project.nest("BOOT-INF/lib/", &["old.jar"]),
    ];
    let runnable = [
        manifest("Rsrc-Main-Class: app.Main"),
        launcher.clone(),
        project.entries("app", ""),
        project.nest("", &["old.jar"]),
    ];
    let war = [
        manifest(""),
        launcher,
        project.nest("WEB-INF/lib/", &["app.jar", "old.jar"]),
    ];
    project
        .write("boot.jar", zip(&boot.concat()))
        .write("runnable.jar", zip(&runnable.concat()))
        .write("executable.war", zip(&war.concat()))
        .gather("release", &["boot.jar"])
        .unpack("boot.jar", "unpacked");
    for arguments in [
        "boot.jar",
        "unpacked",
        "release",
        "-cp unpacked org.springframework.boot.loader.launch.JarLauncher",
        "-jar runnable.jar",
        "-jar executable.war",
    ] {
        assert_eq!(
            project.findings(&format!("check {arguments}")),
            SKEW,
            "{arguments}"
        );
    }
    project.refuses("check -cp boot.jar", &["`check boot.jar`"]);
    project.refuses("check -cp unpacked", &["`check unpacked`"]);
}
