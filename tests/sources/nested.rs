//! `verify` judges all that is in its inputs, or names the input in an error.

use classproof::{Memory, Verifier};

use crate::common;
use crate::project::{Project, class, class_entry};
use crate::zip::{Entry, MANIFEST, zip};

const BASE: &str = "version 52, class public lib/Base";
const USER: &str = "version 52, class app/User extends lib/Base";
const BAD: &str =
    "version 52, class lib/Bad, method static f ()I stack 1 locals 0 { aconst_null, ireturn }";
const BAD_FINDING: &str = "error lib.Bad.f VerifyError";
const NONE: [&str; 0] = [];

fn jar_of(classes: &[&str]) -> Vec<u8> {
    zip(&classes
        .iter()
        .map(|source| class_entry(source))
        .collect::<Vec<_>>())
}

/// An application in `folder` whose own class needs its library.
fn application(folder: &str, library: &[&str]) -> Vec<Entry> {
    vec![
        Entry::deflated(&format!("{folder}/classes/app/User.class"), class(USER)),
        Entry::deflated(&format!("{folder}/lib/library.JAR"), jar_of(library)),
    ]
}

#[test]
fn jars_in_a_folder_see_each_other_and_the_other_inputs() {
    let project = Project::new();
    project
        .write("app.jar", jar_of(&[USER]))
        .write("dist/lib/base.jar", jar_of(&[BASE]))
        .write("dist/plugins/bad.jar", jar_of(&[BAD]));
    assert_eq!(project.findings("verify app.jar dist"), [BAD_FINDING]);
    assert_eq!(
        project.report("verify app.jar dist dist/lib/base.jar")["classes"],
        3
    );
    project
        .write("dist/cut.jar", "PK\x03\x04")
        .refuses("verify app.jar dist", &["dist/cut.jar", "cut off"]);
}

#[test]
fn applications_packed_and_unpacked() {
    let project = Project::new();
    for folder in ["WEB-INF", "BOOT-INF"] {
        project
            .write("good.war", zip(&application(folder, &[BASE])))
            .write("bad.war", zip(&application(folder, &[BASE, BAD])))
            .assemble(&format!("{folder}-unpacked/app/{folder}/classes"), USER)
            .write(
                &format!("{folder}-unpacked/app/{folder}/lib/library.jar"),
                jar_of(&[BASE, BAD]),
            );
        assert_eq!(project.findings("verify good.war"), NONE);
        assert_eq!(project.findings("verify bad.war"), [BAD_FINDING]);
        assert_eq!(
            project.findings(&format!("verify {folder}-unpacked")),
            [BAD_FINDING]
        );
    }
    assert_eq!(
        project.report("verify bad.war")["findings"][0]["source"],
        "bad.war!/BOOT-INF/lib/library.JAR"
    );
    project
        .classproof("diff verify bad.war")
        .says(&["3 agree", "0 differ"]);
}

#[test]
fn one_application_hides_nothing_of_another_and_lends_it_nothing() {
    let project = Project::new();
    project
        .write(
            "good.war",
            zip(&application(
                "WEB-INF",
                &[BASE, "version 52, class lib/Bad"],
            )),
        )
        .write("bad.war", zip(&application("WEB-INF", &[BAD])));
    assert_eq!(
        project.findings("verify good.war bad.war"),
        ["error app.User NoClassDefFoundError", BAD_FINDING]
    );
    project.write("container.jar", jar_of(&[BASE]));
    assert_eq!(
        project.findings("verify -cp container.jar bad.war"),
        [BAD_FINDING]
    );
}

#[test]
fn a_war_sees_the_libraries_of_its_ear() {
    let ear = zip(&[
        Entry::stored("web.war", zip(&application("WEB-INF", &[BAD]))),
        Entry::deflated("lib/base.jar", jar_of(&[BASE])),
    ]);
    let project = Project::new();
    project
        .write("app.ear", &ear)
        .write("release.zip", zip(&[Entry::deflated("app/app.ear", &ear)]));
    assert_eq!(project.findings("verify app.ear"), [BAD_FINDING]);
    assert_eq!(project.findings("verify release.zip"), [BAD_FINDING]);

    let in_memory = Memory::new("built")
        .with_resource("app.ear", ear)
        .with_resource("WEB-INF/classes/lib/Bad.class", class(BAD));
    let report = Verifier::new(common::jdk())
        .source(in_memory)
        .run()
        .unwrap();
    assert_eq!((report.classes, report.findings.len()), (4, 2));
}

#[test]
fn only_a_jar_that_says_so_can_use_the_jars_in_it() {
    let project = Project::new();
    let jar = |manifest| {
        zip(&[
            Entry::stored(MANIFEST, manifest),
            class_entry(USER),
            Entry::stored("base.jar", jar_of(&[BASE])),
        ])
    };
    project
        .write("plain.jar", jar(""))
        .write("bundle.jar", jar("Bundle-ClassPath: .,base.jar\n"));
    assert_eq!(
        project.findings("verify plain.jar"),
        ["error app.User NoClassDefFoundError"]
    );
    assert_eq!(project.findings("verify bundle.jar"), NONE);
}

#[test]
fn an_input_without_classes_is_named_even_beside_others() {
    let project = Project::new();
    let texts = zip(&[Entry::stored("readme", "")]);
    project
        .write("lib/base.jar", jar_of(&[BASE]))
        .write("lib/texts.jar", &texts)
        .write("lib/user.jar", jar_of(&[USER]))
        .write(
            "texts.war",
            zip(&[Entry::stored("WEB-INF/lib/texts.jar", &texts)]),
        )
        .write(
            "broken.war",
            zip(&[Entry::stored("WEB-INF/lib/page.jar", "<html>")]),
        )
        .write("empty/.keep", "");
    for input in ["lib/texts.jar", "texts.war", "empty", "empty/*"] {
        project.refuses(
            &format!("verify lib/base.jar '{input}'"),
            &[&format!("no classes in {input};")],
        );
    }
    project.refuses(
        "verify lib/base.jar broken.war",
        &["broken.war!/WEB-INF/lib/page.jar", "not a jar"],
    );
    assert_eq!(project.findings("verify 'lib/*'"), NONE);
    assert_eq!(project.findings("verify lib"), NONE);
    assert_eq!(
        project.findings("verify lib/base.jar lib/texts.jar lib/user.jar"),
        NONE
    );
}

#[test]
fn applications_past_the_limit() {
    let project = Project::new();
    let entry = |number| Entry::stored(&format!("{number}/WEB-INF/classes/A.class"), "");
    project.write("many.zip", zip(&(0..1001).map(entry).collect::<Vec<_>>()));
    project.refuses(
        "verify many.zip",
        &["many.zip", "limit of 1000 applications"],
    );
}
