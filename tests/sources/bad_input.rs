//! Input that cannot be read is exit status 2; a damaged class in a good jar is a finding.

use std::io::Read;
use std::process::Stdio;

use crate::common;
use crate::project::{Project, class, class_entry};
use crate::zip::{Entry, MANIFEST, zip};

#[test]
fn unreadable_inputs_are_named_with_their_cause() {
    let project = Project::new();
    let whole = zip(&[class_entry("version 52, class A")]);
    project
        .write("good.jar", &whole)
        .write("empty.jar", "")
        .write("cut.jar", &whole[..whole.len() - 9]);
    project
        .write("page.jar", "<html>404</html>")
        .write("Empty.class", "");
    let causes = [
        ("absent.jar", "No such file"),
        ("empty.jar", "empty"),
        ("cut.jar", "cut off"),
        ("page.jar", "not a jar"),
    ];
    for (name, cause) in causes {
        for command in [
            "verify good.jar {}",
            "verify -cp {} good.jar",
            "check -cp good.jar:{}",
            "check -jar {}",
            "check {}",
        ] {
            project.refuses(&command.replace("{}", name), &[name, cause]);
        }
    }
    project.refuses("verify Empty.class", &["Empty.class", "empty"]);
    project.refuses("verify 'absent/*'", &["absent/*", "No such file"]);
}

#[test]
fn an_input_without_classes_is_not_clean() {
    let project = Project::new();
    project
        .write("lib/text.jar", zip(&[Entry::stored("readme", "")]))
        .write("nothing.jar", zip(&[]));
    project.refuses(
        "verify lib/text.jar nothing.jar",
        &["no classes in lib/text.jar, nothing.jar"],
    );
    project.refuses("check -cp nothing.jar", &["no classes"]);
    project.refuses("verify lib", &["no classes in lib"]);
}

#[test]
fn the_rest_of_a_damaged_jar_is_still_judged() {
    let project = Project::new();
    let mut unreadable = class_entry("version 52, class Unreadable");
    unreadable.data[0] = 0xFF;
    let cut = Entry::deflated("Cut.class", &class("version 52, class Cut")[..20]);
    project.write(
        "app.jar",
        zip(&[unreadable, cut, class_entry("version 52, class Good")]),
    );
    assert_eq!(project.report("verify app.jar")["classes"], 3);
    assert_eq!(
        project.findings("verify app.jar"),
        [
            "error Cut ClassFormatError",
            "error Unreadable NoClassDefFoundError"
        ]
    );
    project
        .classproof("verify app.jar")
        .says(&["Unreadable.class: its compressed data is damaged"]);
    // What could not be read is an error even where nothing leads to it.
    assert_eq!(
        project.findings("check -cp app.jar --entry Good"),
        ["error Unreadable NoClassDefFoundError"]
    );
}

#[test]
fn a_manifest_that_the_jvm_cannot_read_is_explained() {
    let project = Project::new();
    project.write(
        "app.jar",
        zip(&[
            Entry::stored(MANIFEST, "\u{FEFF}A: b\n"),
            class_entry("version 52, class p/A"),
        ]),
    );
    project
        .classproof("verify app.jar")
        .says(&["line 1 of the jar's manifest starts with a byte-order mark"]);
    project.assemble("classes", "version 52, class B").jar(
        "naming.jar",
        "Class-Path: cut.jar absent.jar",
        &["classes"],
    );
    assert_eq!(project.findings("check -cp naming.jar"), [""; 0]);
    project
        .write("cut.jar", "PK\x03\x04")
        .refuses("check -cp naming.jar", &["cut.jar", "cut off"]);
}

#[test]
fn backslashes_in_the_names_of_entries_are_explained() {
    let project = Project::new();
    project
        .write(
            "windows.jar",
            zip(&[Entry::stored(
                "p\\Base.class",
                class("version 52, class public p/Base"),
            )]),
        )
        .assemble("classes", "version 52, class Sub extends p/Base");
    for command in [
        "verify windows.jar",
        "verify -cp windows.jar classes",
        "check -cp classes:windows.jar --entry Sub",
    ] {
        project
            .classproof(command)
            .says(&["packed with backslashes"]);
    }
}

#[test]
fn a_drive_letter_in_a_class_path_is_explained() {
    let project = Project::new();
    project.assemble("classes", "version 52, class A").jar(
        "app.jar",
        "Class-Path: C:/lib/x.jar",
        &["classes"],
    );
    for command in ["verify app.jar", "check -cp app.jar --entry A"] {
        project.refuses(
            command,
            &[
                "app.jar",
                "C:/lib/x.jar in its manifest's Class-Path is no URL",
            ],
        );
    }
}

#[test]
fn a_single_class_file_is_named_by_its_bytes() {
    let project = Project::new();
    project
        .write("one.CLASS", class("version 52, class p/Sub extends p/Base"))
        .write("two.bin", class("version 52, class p/Base"));
    project.write("Garbage.class", "garbage");
    assert_eq!(project.findings("verify one.CLASS two.bin"), [""; 0]);
    assert_eq!(
        project.findings("verify one.CLASS Garbage.class"),
        [
            "error Garbage ClassFormatError",
            "error p.Sub NoClassDefFoundError"
        ]
    );
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let project = Project::new();
    let entries: Vec<_> = (0..3000)
        .map(|number| class_entry(&format!("version 52, class C{number} extends Absent")))
        .collect();
    let jar = project.write("app.jar", zip(&entries)).path("app.jar");
    for format in ["text", "json", "sarif"] {
        let mut command = common::classproof();
        let mut child = command
            .args(["verify", "--details", "--format", format])
            .arg(&jar)
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        child.stdout.take().unwrap().read_exact(&mut [0]).unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!(
            (
                output.status.code(),
                String::from_utf8_lossy(&output.stderr).as_ref()
            ),
            (Some(2), ""),
            "{format}"
        );
    }
}
