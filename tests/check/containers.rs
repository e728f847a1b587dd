//! WARs, EARs and Spring Boot jars.

use crate::NONE;
use crate::project::Project;
use crate::zip::{Entry, MANIFEST, zip};

fn project() -> Project {
    let project = Project::of(&[
        "package app; public class Page { public static void main(String[] args) { lib.Tool.added(); } }",
        "package lib; public class Tool { public static void added() {} }",
    ]);
    project
        .assemble("old", "version 52, class public lib/Tool")
        .jar("old.jar", "", &["old"])
        .jar("lib.jar", "", &["lib"]);
    project
}

fn war(project: &Project, libraries: &[&str], descriptor: &str) -> Vec<u8> {
    let mut entries = project.entries("app", "WEB-INF/classes/");
    entries.extend(
        libraries
            .iter()
            .map(|jar| Entry::deflated(&format!("WEB-INF/lib/{jar}"), project.read(jar))),
    );
    entries.push(Entry::stored(
        "WEB-INF/web.xml",
        format!("<web-app>{descriptor}</web-app>"),
    ));
    zip(&entries)
}

#[test]
fn containers() {
    let project = project();
    web_applications(&project);
    enterprise_applications(&project);
    spring_boot(&project);
}

const DUPLICATE: &str = "warning lib.Tool duplicate-class";
const SKEW: &str = "error app.Page.main NoSuchMethodError";

fn web_applications(project: &Project) {
    project
        .write("new.war", war(project, &["lib.jar"], ""))
        .write("old.WAR", war(project, &["old.jar"], ""));
    assert_eq!(project.findings("check -cp old.jar new.war"), [DUPLICATE]);
    assert_eq!(
        project.findings("check old.WAR -cp lib.jar"),
        [SKEW, DUPLICATE]
    );
    project.classproof("check old.WAR").says(&[
        "in old.WAR!/WEB-INF/classes, loader 'old.WAR'",
        "comes from old.WAR!/WEB-INF/lib/old.jar",
    ]);

    project.write(
        "unpacked/WEB-INF/classes/app/Page.class",
        project.read("app/app/Page.class"),
    );
    assert_eq!(
        project
            .write("unpacked/WEB-INF/lib/old.jar", project.read("old.jar"))
            .findings("check unpacked"),
        [SKEW]
    );

    let descriptor = "<!-- <servlet-class>a.Disabled</servlet-class> --><filter-class>\n  a.Filter\n</filter-class>";
    project.write("declared.war", war(project, &["lib.jar"], descriptor));
    assert_eq!(
        project.findings("check declared.war"),
        ["error a.Filter ClassNotFoundException"]
    );

    project
        .write("cut.jar", "PK\x03\x04")
        .write("cut.war", war(project, &["cut.jar"], ""));
    project.refuses(
        "check cut.war",
        &["cut.war!/WEB-INF/lib/cut.jar", "cut off"],
    );
}

fn enterprise_applications(project: &Project) {
    let ear = |library| {
        zip(&[
            Entry::deflated("web.war", war(project, &[], "")),
            Entry::stored("lib/tool.jar", project.read(library)),
        ])
    };
    assert_eq!(
        project
            .write("new.ear", ear("lib.jar"))
            .findings("check new.ear"),
        NONE
    );
    assert_eq!(
        project
            .write("old.ear", ear("old.jar"))
            .findings("check old.ear"),
        [SKEW]
    );
}

fn spring_boot(project: &Project) {
    let jar = |libraries: [&str; 2]| {
        let manifest = Entry::stored(
            MANIFEST,
            "Main-Class: org.springframework.boot.loader.JarLauncher\nStart-Class: app.Page\n",
        );
        let nested =
            libraries.map(|jar| Entry::stored(&format!("BOOT-INF/lib/{jar}"), project.read(jar)));
        let classes = project.entries("app", "BOOT-INF/classes/");
        [
            b"#!/bin/sh\n",
            &*zip(&[vec![manifest], classes, nested.into()].concat()),
        ]
        .concat()
    };
    assert_eq!(
        project
            .write("boot.jar", jar(["lib.jar", "old.jar"]))
            .findings("check -jar boot.jar --all"),
        [DUPLICATE]
    );
    let expected = [SKEW, DUPLICATE];
    assert_eq!(
        project
            .write("boot.jar", jar(["old.jar", "lib.jar"]))
            .findings("check boot.jar"),
        expected
    );
}
