//! Warnings of what throws nothing: cycles of initialisers, and duplicate classes.

use crate::project::Project;
use crate::{NONE, main_class};

#[test]
fn cycles_of_initialisers() {
    let project = Project::of(&[
        "package lock; public class Node { static final Node EMPTY = new Leaf(); }",
        "package lock; public class Leaf extends Node {}",
        "package early; public class Config { public static final Object LOG = Log.get(); public static final String NAME = \"x\".trim(); }",
        "package early; public class Log { public static final String PREFIX = Config.NAME; static Object get() { return PREFIX; } }",
        "package safe; public class Shape { enum Op { A { }, B { } } static final Shape NONE = new Shape() { }; static final Shape ALL = new All();
            private static class All extends Shape {} static final Runnable LATER = Other::touch; }",
        "package safe; public class Other { static final Shape SHAPE = Shape.NONE; static void touch() {} }",
        &main_class("Main", "System.out.print(early.Config.LOG);"),
    ]);
    assert_eq!(
        project.findings("check -cp lock"),
        ["warning lock.Node.<clinit> init-deadlock"]
    );
    assert_eq!(
        project.report("check -cp lock")["findings"][0]["phase"],
        "init"
    );
    assert_eq!(project.findings("check -cp safe"), NONE);
    assert_eq!(project.java("-cp app:early app.Main").stdout, "null");
    assert_eq!(
        project.findings("check -cp app:early:lock"),
        ["warning early.Config.<clinit> init-reads-unset-static"]
    );
    project
        .classproof("check -cp app:early")
        .says(&["early.Log reads early.Config.NAME before it is set"]);
}

#[test]
fn duplicates_matter_only_if_they_differ() {
    let project = Project::new();
    project
        .assemble("one", "version 52, class p/Same")
        .assemble("one", "version 52, class p/Changed")
        .jar("one.jar", "", &["one"]);
    project
        .assemble("two", "version 52, class p/Same")
        .assemble("two", "version 52, class p/Changed, field added I");
    assert_eq!(project.findings("check -cp one.jar:one"), NONE);
    assert_eq!(
        project.findings("check -cp one.jar:two"),
        ["warning p.Changed duplicate-class"]
    );
    project
        .classproof("check -cp two:one.jar")
        .says(&["the copy in two wins over a different one in one.jar"]);
}
