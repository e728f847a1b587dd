//! `classproof show`.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::{class, common};

/// The exit status, with standard output if that is 0 and else standard error.
fn show(folder: &Path, arguments: &[&str]) -> (i32, String) {
    let output = common::classproof()
        .current_dir(folder)
        .arg("show")
        .args(arguments)
        .output()
        .unwrap();
    let text = if output.status.success() {
        output.stdout
    } else {
        output.stderr
    };
    (
        output.status.code().unwrap(),
        String::from_utf8(text).unwrap(),
    )
}

#[test]
fn a_damaged_file_prints_with_its_fault_and_assembles_back() {
    let folder = tempfile::tempdir().unwrap();
    let bytes = class(r#"field "\u001B[2J" I, trailing { 00 }"#);
    fs::write(folder.path().join("A.class"), &bytes).unwrap();
    let (status, text) = show(folder.path(), &["A.class"]);
    assert!(
        status == 0 && text.starts_with("// At byte ") && text.contains("Illegal field name"),
        "{text}"
    );
    assert!(!text.contains('\u{1B}'));

    fs::write(folder.path().join("A.txt"), text).unwrap();
    assert_eq!(
        show(folder.path(), &["A.txt", "--assemble", "B.class"]),
        (0, String::new())
    );
    assert_eq!(fs::read(folder.path().join("B.class")).unwrap(), bytes);
}

#[test]
fn a_class_is_found_in_a_folder_a_jar_or_the_jdk() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("p")).unwrap();
    fs::write(
        folder.path().join("p/B.class"),
        class("version 52, class p/B"),
    )
    .unwrap();
    let mut jar = Command::new(common::jdk().tool("jar").unwrap());
    assert!(
        jar.current_dir(&folder)
            .args(["cf", "app.jar", "p"])
            .status()
            .unwrap()
            .success()
    );
    assert!(show(folder.path(), &[".", "p.B"]).1.contains("class p/B"));
    assert!(
        show(folder.path(), &["app.jar", "p/B.class"])
            .1
            .contains("class p/B")
    );
    assert!(
        show(folder.path(), &["java.lang.Void"])
            .1
            .contains(" java/lang/Void\n")
    );
    assert_eq!(
        show(folder.path(), &["app.jar"]),
        (
            2,
            "classproof: name the class to show after app.jar\n".into()
        )
    );
    assert_eq!(
        show(folder.path(), &["app.jar", "p.C"]),
        (2, "classproof: there is no class p.C in app.jar\n".into())
    );
    assert!(
        show(folder.path(), &["Missing.class"])
            .1
            .starts_with("classproof: cannot read Missing.class")
    );
}

#[test]
fn a_failed_assembly_loses_nothing() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("good.txt"), "version 52, class A").unwrap();
    fs::write(folder.path().join("bad.txt"), "version 52\nclass").unwrap();
    let (status, message) = show(folder.path(), &["bad.txt", "--assemble", "good.txt"]);
    assert!(
        status == 2 && message.starts_with("classproof: bad.txt, line 2: "),
        "{message}"
    );
    assert_eq!(
        show(folder.path(), &["good.txt", "--assemble", "./good.txt"]).0,
        2
    );
    assert_eq!(
        fs::read_to_string(folder.path().join("good.txt")).unwrap(),
        "version 52, class A"
    );
}
