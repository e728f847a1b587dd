//! The module path.

use crate::project::Project;
use crate::{NONE, common, main_class};

#[test]
fn readability_exports_and_resolution() {
    let project = Project::new();
    if !common::dialect().has_modules() {
        return project
            .assemble("app", "version 52, class A")
            .refuses("check -p app", &["does not start with --module-path"]);
    }
    let api = "package api; public class Api { public static void call() {} }";
    let inner = "package inner; public class Inner { public static void call() {} }";
    project.compile("mods/lib", "", &["module lib { exports api; }", api, inner]);
    let mains = [
        ("Fine", "api.Api.call();"),
        ("Inner", "inner.Inner.call();"),
        ("Sql", "new java.sql.Date(0);"),
    ]
    .map(|(name, body)| main_class(name, body));
    let lenient =
        "-p mods/lib --add-exports lib/inner=app --add-modules java.sql --add-reads app=java.sql";
    project.compile(
        "mods/app",
        lenient,
        &[
            "module app { requires lib; }",
            &mains[0],
            &mains[1],
            &mains[2],
        ],
    );

    assert_eq!(project.works("-p mods -m app/app.Fine"), NONE);
    assert!(
        project.predicts("-p mods -m app/app.Inner")["hint"]
            .as_str()
            .unwrap()
            .contains("--add-exports lib/inner=app")
    );
    assert_eq!(
        project.works("-p mods --add-exports lib/inner=app -m app/app.Inner"),
        NONE
    );
    project.predicts("-p mods --limit-modules app -m app/app.Sql");
    project.predicts("-p mods --add-modules java.sql -m app/app.Sql");
    assert_eq!(
        project.works("-p mods --add-modules java.sql --add-reads app=java.sql -m app/app.Sql"),
        NONE
    );
    assert_eq!(
        project.findings("check -p mods"),
        [
            "error app.Inner.main IllegalAccessError",
            "error app.Sql.main IllegalAccessError"
        ]
    );

    project.assemble("patch", "version 52, class public api/Api");
    project.predicts("-p mods --patch-module lib=patch -m app/app.Fine");

    // The same classes as an automatic module, which exports everything.
    project
        .write(
            "plain/api/Api.class",
            project.read("mods/lib/api/Api.class"),
        )
        .write(
            "plain/inner/Inner.class",
            project.read("mods/lib/inner/Inner.class"),
        );
    project.jar("auto/lib-1.2.jar", "", &["plain"]).jar(
        "twin.jar",
        "Automatic-Module-Name: twin",
        &["plain"],
    );
    assert_eq!(project.works("-p mods/app:auto -m app/app.Inner"), NONE);

    assert_eq!(
        project.predicts("-p mods/app -m app/app.Fine")["error"],
        "java.lang.module.FindException"
    );
    project
        .jar("native.jar", "", &["plain"])
        .predicts("-p mods:native.jar -m app/app.Fine");
    let split = "-p mods/app:auto:twin.jar -m app/app.Fine";
    assert!(
        project
            .java(split)
            .stdout
            .contains("java.lang.module.ResolutionException")
    );
    assert_eq!(
        project.findings(&format!("check {split}")),
        ["error module-info ResolutionException"]
    );
}
