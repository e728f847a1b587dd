//! `classproof diff check`.

use std::fs;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

use crate::common;
use crate::support::{diff, folder_of, jdk_that_does_not_verify, json, write_classes};

/// If anything initialised this class, the JVM would end and the comparison with it.
const LIBRARY: &str = "version 55, class public lib/Library
    field public static count I
    field public final size I
    field private static secret I
    method static hidden ()V stack 0 locals 0 { return }
    method public static fine ()V stack 0 locals 0 { return }
    method static <clinit> ()V stack 2 locals 0 {
        invokestatic java/lang/Runtime getRuntime ()Ljava/lang/Runtime;, iconst_1
        invokevirtual java/lang/Runtime halt (I)V, return
    }
    == class
    version 55, class lib/Private
    == class
    version 55, class public abstract lib/Abstract, method public abstract todo ()V
    == class
    version 55, class public lib/Unverifiable, method public static f ()V stack 0 locals 0 { pop, return }
    == class
    version 55, class public interface abstract lib/Left
    method public both ()V stack 0 locals 1 { return }
    method public abstract clone ()Ljava/lang/Object;
    == class
    version 55, class public interface abstract lib/Right, method public both ()V stack 0 locals 1 { return }
    == class
    version 55, class public interface abstract lib/Below implements lib/Left";

const RESOLVING: [&str; 7] = [
    "getstatic lib/Library count I",
    "invokestatic lib/Library fine ()V",
    "invokestatic lib/Unverifiable f ()V",
    "ldc @handle invokestatic lib/Library fine ()V",
    "aconst_null, invokevirtual [I clone ()Ljava/lang/Object;",
    "aconst_null, invokevirtual java/lang/invoke/MethodHandle invokeExact ()J",
    "aconst_null, invokeinterface lib/Below clone ()Ljava/lang/Object;",
];

const FAILING: [&str; 17] = [
    "new lib/Absent",
    "new lib/Private",
    "new lib/Abstract",
    "ldc @class jdk/internal/misc/VM",
    "getstatic lib/Library absent I",
    "getstatic lib/Library secret I",
    "getstatic lib/Library size I",
    "aconst_null, iconst_0, putfield lib/Library size I",
    "invokestatic lib/Library absent ()V",
    "invokestatic lib/Library hidden ()V",
    "invokestatic @interface lib/Library fine ()V",
    "invokestatic lib/Unverifiable absent ()V",
    "aconst_null, invokevirtual lib/Left both ()V",
    "aconst_null, invokevirtual java/lang/invoke/MethodHandle invoke ()Llib/Absent;",
    "ldc @method-type ([Llib/Absent;)V",
    "ldc @method-type (Llib/Private;)V",
    "ldc @handle invokestatic lib/Library gone ()V",
];

fn user_of(uses: &[&str]) -> String {
    let method = |(index, code)| {
        format!("method static m{index} ()V stack 2 locals 0 {{ {code}, return }}\n")
    };
    format!(
        "version 55, class public User\n{}",
        String::from_iter(uses.iter().enumerate().map(method))
    )
}

/// How many classes and references both engines reject alike. Nothing else may be amiss.
#[track_caller]
fn rejected(command: &mut Command) -> u64 {
    let report = json(command, 0);
    assert_eq!(report["incomparables"], Value::Array(Vec::new()));
    report["agree"].as_u64().unwrap() - report["accepted"].as_u64().unwrap()
}

#[test]
fn every_kind_of_reference_is_resolved_without_running_anything() {
    let classes = folder_of(&[LIBRARY, &user_of(&[&RESOLVING[..], &FAILING].concat())]);
    let unverifiable_classes = 1;
    assert_eq!(
        rejected(diff("check").arg("-cp").arg(classes.path())),
        FAILING.len() as u64 + unverifiable_classes
    );
}

#[test]
fn selection_fails_for_missing_hidden_and_conflicting_methods() {
    let classes = folder_of(&[
        LIBRARY,
        "version 55, class Lacking extends lib/Abstract implements lib/Left lib/Right",
    ]);
    assert_eq!(
        rejected(diff("check").arg("-cp").arg(classes.path())),
        3 + 1
    );
}

#[test]
fn a_single_class_file_is_on_the_jvms_class_path_too() {
    let classes = folder_of(&[&user_of(&["new Absent"])]);
    assert_eq!(
        rejected(diff("check").arg(classes.path().join("User.class"))),
        1
    );
}

#[test]
fn a_web_application_breaks_a_loader_constraint_on_both() {
    const SHARED: &str = "version 55, class public Shared";
    let api = "version 55, class public Api, method public static native make ()LShared;";
    let container = folder_of(&[SHARED, api]);
    let war = TempDir::new().unwrap();
    write_classes(&war.path().join("WEB-INF/classes"), SHARED);
    write_classes(
        &war.path().join("WEB-INF/classes"),
        &user_of(&["invokestatic Api make ()LShared;"]),
    );
    assert_eq!(
        rejected(
            diff("check")
                .arg("-cp")
                .arg(container.path())
                .arg(war.path())
        ),
        1
    );
}

#[test]
fn a_sealed_package_is_broken_on_both() {
    let (sealed, intruder) = (
        folder_of(&["version 55, class p/Own"]),
        folder_of(&["version 55, class p/Intruder"]),
    );
    fs::write(sealed.path().join("manifest"), "Sealed: true\n").unwrap();
    let mut jar = Command::new(common::jdk().tool("jar").unwrap());
    assert!(
        jar.args(["cfm", "sealed.jar", "manifest", "p"])
            .current_dir(sealed.path())
            .status()
            .unwrap()
            .success()
    );
    assert_eq!(
        rejected(
            diff("check")
                .arg(sealed.path().join("sealed.jar"))
                .arg(intruder.path())
        ),
        1
    );
}

#[test]
fn two_jvms_are_compared_too() {
    let (classes, lax) = (folder_of(&[LIBRARY]), jdk_that_does_not_verify());
    let report = json(
        diff("check")
            .arg("--versus")
            .arg(lax.path())
            .arg("-cp")
            .arg(classes.path()),
        1,
    );
    assert_eq!(
        (&report["differ"], &report["discrepancies"][0]["class"]),
        (&1.into(), &"lib.Unverifiable".into())
    );
}
