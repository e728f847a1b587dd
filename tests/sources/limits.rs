//! Hostile inputs, under a cap on memory and on processor time.

use std::os::unix::fs::symlink;

use classproof::source::{Archive, Folder, Source, limits};

use crate::common::hostile;
use crate::project::{Project, Ran, class, class_entry};
use crate::zip::{Entry, zip};

/// Runs classproof with 2 GiB of writable memory, what its allocator only reserves included, and a minute of time.
fn capped(project: &Project, arguments: &str) -> Ran {
    project.classproof_after(
        "export RAYON_NUM_THREADS=2 && ulimit -d 2097152 && ulimit -t 60",
        arguments,
    )
}

/// A deflate stream of this many MiB of zeros, made of one short block over and over.
fn zeros(mebibytes: usize) -> Vec<u8> {
    let (mut stream, mut block) = (zlib_rs::Deflate::new(9, false, 15), vec![0; 1 << 12]);
    stream
        .compress(
            &vec![0; 1 << 20],
            &mut block,
            zlib_rs::DeflateFlush::FullFlush,
        )
        .unwrap();
    [
        block[..stream.total_out() as usize].repeat(mebibytes),
        vec![3, 0],
    ]
    .concat()
}

#[test]
fn entries_that_inflate_a_thousandfold_or_lie_about_it() {
    let project = Project::new();
    let bomb = |name: &str, size| Entry {
        method: 8,
        size,
        data: zeros(3000),
        ..Entry::stored(name, "")
    };
    let boastful = Entry {
        size: 60 << 20,
        ..class_entry("version 52, class Boastful")
    };
    project.write(
        "app.jar",
        zip(&[
            bomb("Honest.class", 3000 << 20),
            bomb("Lying.class", 100),
            boastful,
            class_entry("version 52, class Good"),
        ]),
    );
    capped(&project, "verify app.jar").says(&[
        "Honest.class: it is larger than the limit of 64 MiB",
        "the JVM's own verdict is unknown",
        "Incompatible magic value 0 in class file Lying",
        "but the zip directory declares 62914560",
        "4 classes judged",
        "3 errors",
    ]);
    project.write("app.war", zip(&[bomb("WEB-INF/lib/bomb.jar", 3000 << 20)]));
    let ran = capped(&project, "check app.war");
    assert!(
        ran.status == 2
            && ran
                .stderr
                .contains("app.war!/WEB-INF/lib/bomb.jar: it is larger than"),
        "{}",
        ran.stderr
    );
}

#[test]
fn archives_nest_only_so_deep() {
    let nested = (0..limits::ARCHIVE_DEPTH)
        .fold(zip(&[]), |inner, _| zip(&[Entry::deflated("a.jar", inner)]));
    let mut allowance = limits::NESTED_ARCHIVES_SIZE;
    let open = |outer: Archive, _| outer.nested("a.jar", &mut allowance);
    let error = (0..limits::ARCHIVE_DEPTH)
        .try_fold(Archive::from_bytes("a.jar", nested.into()).unwrap(), open)
        .err()
        .unwrap();
    assert_eq!(
        error.location.matches("a.jar").count(),
        limits::ARCHIVE_DEPTH + 1
    );
    assert!(
        error
            .cause
            .to_string()
            .contains("limit of 4 nested archives")
    );
}

#[test]
fn links_and_manifests_that_loop() {
    let project = Project::new();
    project.assemble("classes", "version 52, class p/A").jar(
        "a.jar",
        "Class-Path: again/a.jar b.jar",
        &["classes"],
    );
    project.jar("b.jar", "Class-Path: a.jar again/b.jar", &[]);
    for (target, link) in [
        (".", "again"),
        ("..", "classes/p/up"),
        ("self", "classes/self"),
        ("absent", "classes/Dangling.class"),
    ] {
        symlink(target, project.path(link)).unwrap();
    }
    for command in ["verify classes", "verify a.jar", "check -cp a.jar:classes"] {
        capped(&project, command).says(&["1 class judged", "no errors"]);
    }
    project.refuses("verify classes/self", &["classes/self", "symbolic links"]);
}

#[test]
fn links_that_multiply() {
    let project = Project::new();
    for level in 0..30 {
        project.write(&format!("{level}/.keep"), "");
        for name in ["a", "b"] {
            symlink(
                format!("../{}", level + 1),
                project.path(&format!("{level}/{name}")),
            )
            .unwrap();
        }
    }
    project.assemble("0", "version 52, class A");
    capped(&project, "verify 0").says(&["1 class judged", "no errors"]);
}

#[test]
fn a_name_never_leads_out_of_its_folder() {
    let project = Project::new();
    project
        .write("Secret.class", "x")
        .write("classes/p/.keep", "");
    let folder = Folder::new(project.path("classes"));
    for path in [
        "../Secret.class",
        "p/../../Secret.class",
        project.path("Secret.class").to_str().unwrap(),
    ] {
        assert_eq!(folder.read(path).unwrap(), None, "{path}");
    }
}

#[test]
fn a_hierarchy_10000_deep() {
    let project = Project::new();
    let chain = |top: &str| {
        let entry = |depth: usize| {
            let parent = if depth == 0 {
                top.to_owned()
            } else {
                format!("C{}", depth - 1)
            };
            Entry::stored(
                &format!("C{depth}.class"),
                class(&format!("version 52, class C{depth} extends {parent}")),
            )
        };
        zip(&(0..10_000).rev().map(entry).collect::<Vec<_>>())
    };
    project
        .write("sound.jar", chain("java/lang/Object"))
        .write("rootless.jar", chain("Absent"))
        .write("ring.jar", chain("C9999"));
    capped(&project, "verify sound.jar").says(&["10000 classes judged", "no errors"]);
    capped(&project, "check -cp sound.jar").says(&["10000 classes judged", "no errors"]);
    capped(&project, "verify rootless.jar").says(&["10000 errors"]);
    capped(&project, "verify --details ring.jar")
        .says(&["10000 errors", "ClassCircularityError: C77 "]);
}

#[test]
fn methods_that_take_too_much_work() {
    for (fixture, verdict) in [
        (hostile::every_variable(52), "no errors"),
        (
            hostile::every_variable(49),
            "the JVM's own verdict is unknown",
        ),
        (
            hostile::nested_subroutines(5_000),
            "the JVM's own verdict is unknown",
        ),
        (
            hostile::alternating_frames(),
            "the JVM's own verdict is unknown",
        ),
    ] {
        capped(
            Project::new().assemble("classes", &fixture),
            "verify classes",
        )
        .says(&["1 class judged", verdict]);
    }
}
