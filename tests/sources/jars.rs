//! Jars of every shape, read by us and by the JVM's own `URLClassLoader`.

use classproof::classfile::{self, ParseOptions};
use classproof::source::ClassPathBuilder;

use crate::common;
use crate::project::{Project, class, class_entry};
use crate::zip::{Entry, MANIFEST, zip};

/// Prints, for each jar, the name of the field that its `p.A` and its `B` have, or `-` if they do not load.
const READER: &str = r#"
public class Reader {
    public static void main(String[] jars) throws Exception {
        for (String jar : jars) {
            java.net.URL[] urls = { new java.io.File(jar).toURI().toURL() };
            ClassLoader loader = new java.net.URLClassLoader(urls, null);
            System.out.println(jar + " " + field(loader, "p.A") + " " + field(loader, "B"));
        }
    }

    static String field(ClassLoader loader, String name) {
        try {
            return loader.loadClass(name).getFields()[0].getName();
        } catch (ClassNotFoundException | RuntimeException | LinkageError refused) {
            return "-";
        }
    }
}"#;

/// The two classes under `prefix`, marked by a field called `mark`.
fn classes(prefix: &str, mark: &str) -> Vec<Entry> {
    let marked = |name| {
        class(&format!(
            "version 52, class public {name}, field public {mark} I"
        ))
    };
    ["p/A", "B"]
        .map(|name| Entry::deflated(&format!("{prefix}{name}.class"), marked(name)))
        .into()
}

fn with_manifest(manifest: &str, entries: &[Vec<Entry>]) -> Vec<u8> {
    zip(&[vec![Entry::deflated(MANIFEST, manifest)], entries.concat()].concat())
}

/// A jar whose first class is changed.
fn tampered(change: impl Fn(&mut Entry)) -> Vec<u8> {
    let mut entries = classes("", "base");
    change(&mut entries[0]);
    zip(&entries)
}

fn ours(project: &Project, jar: &str) -> String {
    let mut builder = ClassPathBuilder::new(common::dialect());
    // The JVM passes over a jar that it refuses.
    let _ = builder.add_listed(&project.path(jar));
    let class_path = builder.build();
    let field = |name: &str| {
        let options = ParseOptions {
            dialect: common::dialect(),
            expected_name: Some(name.as_bytes()),
            trusted: false,
        };
        let file = classfile::parse(class_path.find(name.as_bytes())?.1.ok()?, options).ok()?;
        Some(String::from_utf8_lossy(file.utf8(file.fields[0].name)).into_owned())
    };
    format!(
        "{jar} {}",
        ["p/A", "B"]
            .map(|name| field(name).unwrap_or("-".into()))
            .join(" ")
    )
}

/// Asserts that we read the jars as the JVM does, and gives what both made of them.
fn agree(project: &Project, jars: &[(&str, Vec<u8>)]) -> String {
    let names: Vec<String> = jars.iter().map(|(name, _)| format!("{name}.jar")).collect();
    names
        .iter()
        .zip(jars)
        .for_each(|(name, (_, bytes))| _ = project.write(name, bytes));
    let theirs = project
        .compile("reader", "", &[READER])
        .java(&format!("-cp reader Reader {}", names.join(" ")));
    let ours: Vec<String> = names.iter().map(|name| ours(project, name)).collect();
    assert_eq!(
        ours,
        theirs.stdout.lines().collect::<Vec<_>>(),
        "{}",
        theirs.stderr
    );
    theirs.stdout
}

/// Covers `refuses_malformed_entry_names`.
#[test]
fn zip_files_of_every_shape() {
    let project = Project::new();
    let base = classes("", "base");
    let with = |other: Entry| zip(&[vec![other], base.clone()].concat());
    let commented = |comment: &[u8]| {
        let plain = zip(&base);
        [
            &plain[..plain.len() - 2],
            &(comment.len() as u16).to_le_bytes(),
            comment,
        ]
        .concat()
    };
    let fillers = (0..0x1_0000).map(|number| Entry::stored(&number.to_string(), ""));
    project
        .assemble(
            "classes",
            "version 52, class public p/A, field public streamed I",
        )
        .tool("jar", "cf by-tool.jar -C classes .");
    let read = agree(
        &project,
        &[
            (
                "stored",
                zip(&[Entry::stored(
                    "B.class",
                    class("version 52, class public B, field public stored I"),
                )]),
            ),
            ("streamed", project.read("by-tool.jar")),
            (
                "zip64",
                zip(&fillers.chain(base.clone()).collect::<Vec<_>>()),
            ),
            (
                "script",
                [b"#!/bin/sh\nexec java -jar \"$0\"\n", &*zip(&base)].concat(),
            ),
            ("padded", [&*zip(&base), &[0; 100]].concat()),
            ("comment", commented(b"a comment")),
            (
                "end-record-in-comment",
                commented(&[&b"PK\x05\x06"[..], &[1; 30]].concat()),
            ),
            (
                "duplicates",
                zip(&[classes("", "first"), classes("", "last")].concat()),
            ),
            ("checksum", tampered(|entry| entry.checksum ^= 1)),
            ("declared-short", tampered(|entry| entry.size -= 3)),
            ("declared-long", tampered(|entry| entry.size += 3)),
            ("declared-empty", tampered(|entry| entry.size = 0)),
            ("damaged-data", tampered(|entry| entry.data[0] = 0xFF)),
            (
                "junk-past-size",
                tampered(|entry| {
                    *entry = Entry {
                        size: entry.size,
                        ..Entry::deflated(
                            "p/A.class",
                            [
                                class("version 52, class public p/A, field public base I"),
                                vec![7; 999],
                            ]
                            .concat(),
                        )
                    }
                }),
            ),
            (
                "encrypted",
                with(Entry {
                    flags: 1,
                    ..Entry::stored("secret", "x")
                }),
            ),
            (
                "bzip2",
                with(Entry {
                    method: 12,
                    ..Entry::stored("other", "x")
                }),
            ),
            (
                "latin-1-name",
                with(Entry {
                    name: b"caf\xE9".into(),
                    ..Entry::stored("", "x")
                }),
            ),
        ],
    );
    for expected in [
        "streamed.jar streamed",
        "zip64.jar base",
        "script.jar base",
        "duplicates.jar last",
        "past-size.jar base",
    ] {
        assert!(read.contains(expected), "{read}");
    }
}

/// Covers `reads_zip_files_in_java`, `refuses_malformed_entry_comments`, `checks_zip_sizes` and
/// `takes_first_folder_for_a_file`.
#[test]
fn extra_fields_and_comments() {
    let with_extra = |extra: &[u8]| tampered(|entry| entry.extra = extra.to_vec());
    let read = agree(
        &Project::new(),
        &[
            ("sound-field", with_extra(b"\xFE\xCA\x02\0ab")),
            ("padding", with_extra(b"\0\0\0")),
            ("short-field", with_extra(b"\xFE\xCA\x08\0ab")),
            (
                "needless-zip64",
                with_extra(b"\x01\0\x08\0\0\0\0\0\0\0\0\0"),
            ),
            ("odd-zip64", with_extra(b"\x01\0\x02\0\0\0")),
            ("unknown-size", tampered(|entry| entry.size = u32::MAX)),
            (
                "latin-1-comment",
                tampered(|entry| entry.comment = b"caf\xE9".into()),
            ),
            (
                "longest-comment",
                tampered(|entry| entry.comment = vec![b'x'; 65_535]),
            ),
            ("class-as-folder", tampered(|entry| entry.name.push(b'/'))),
            (
                "two-such-folders",
                zip(&["first", "last"].map(|mark| Entry {
                    name: b"p/A.class/".into(),
                    ..classes("", mark).remove(0)
                })),
            ),
            (
                "manifest-past-its-size",
                zip(&[
                    vec![Entry {
                        size: 5,
                        ..Entry::deflated(MANIFEST, "A: b\nbad\n")
                    }],
                    classes("", "base"),
                ]
                .concat()),
            ),
        ],
    );
    assert!(
        read.contains("padding.jar base") && read.contains("latin-1-comment.jar -"),
        "{read}"
    );
}

/// Covers `takes_last_manifest` and `ends_manifest_lines_at_carriage_returns`.
#[test]
fn which_manifest_counts_and_where_its_lines_end() {
    let project = Project::new();
    project.write("other.jar", zip(&classes("", "other")));
    let naming = "Class-Path: other.jar\r\n";
    let read = agree(
        &project,
        &[
            (
                "two",
                zip(&[
                    Entry::stored(MANIFEST, naming),
                    Entry::stored(&MANIFEST.to_lowercase(), ""),
                ]),
            ),
            (
                "carriage-return",
                with_manifest(&format!("A: b\r{naming}"), &[]),
            ),
            (
                "line-of-510",
                with_manifest(&format!("A: {}\r\n{naming}", "x".repeat(507)), &[]),
            ),
            (
                "line-of-511",
                with_manifest(&format!("A: {}\r\n{naming}", "x".repeat(508)), &[]),
            ),
        ],
    );
    assert!(
        read.contains("510.jar other") && read.contains("511.jar -"),
        "{read}"
    );
}

/// Covers `throws_for_bad_url_escapes` and `checks_class_path_urls`.
#[test]
fn class_paths_with_links_and_odd_urls() {
    let project = Project::new();
    let naming = |urls: &str| with_manifest(&format!("Class-Path: {urls}\n"), &[]);
    project
        .write("store/library.jar", naming("sibling.jar"))
        .write("store/sibling.jar", zip(&classes("", "beside_the_file")))
        .write("sibling.jar", zip(&classes("", "beside_the_link")));
    std::os::unix::fs::symlink("store/library.jar", project.path("link.jar")).unwrap();
    let read = agree(
        &project,
        &[
            ("through-link", naming("link.jar")),
            ("drive-letter", naming("sibling.jar C:/lib/x.jar")),
            ("colon-in-folder", naming("a/b:c.jar sibling.jar")),
            ("fragment", naming("sibling.jar#part")),
            ("query", naming("sibling.jar?query")),
        ],
    );
    assert!(
        read.contains("through-link.jar beside_the_link") && read.contains("drive-letter.jar - -"),
        "{read}"
    );

    project.write("percent.jar", naming("100%.jar")).compile(
        "app",
        "",
        &["public class Main { public static void main(String[] a) {} }"],
    );
    let starts = project.java("-cp percent.jar:app Main").status == 0;
    assert_eq!(starts, !common::dialect().throws_for_bad_url_escapes());
    assert_eq!(
        project.classproof("check -cp percent.jar:app Main").status,
        if starts { 0 } else { 2 }
    );
}

#[test]
fn properties_choose_the_release_of_a_multi_release_jar() {
    let project = Project::new();
    let base = |folder: &str, flags: &str| {
        Entry::deflated(
            &format!("{folder}Base.class"),
            class(&format!("version 52, class public {flags} Base")),
        )
    };
    let versions = vec![
        base("", "final"),
        base("META-INF/versions/9/", ""),
        base("META-INF/versions/11/", "final"),
    ];
    project
        .assemble("stub", "version 52, class public Base")
        .assemble("app", "version 52, class public Sub extends Base")
        .compile(
            "app",
            "-cp app:stub",
            &["public class Main { public static void main(String[] a) { Sub.class.getName(); } }"],
        )
        .write(
            "lib.jar",
            with_manifest("Multi-Release: true\n", &[versions]),
        );
    for (options, works) in [
        ("", false),
        ("-Djdk.util.jar.version=10", true),
        ("-Djdk.util.jar.version=8", false),
        ("-Djdk.util.jar.version=99", false),
        ("-Djdk.util.jar.version=ten", false),
        (
            "-Djdk.util.jar.version=10 -Djdk.util.jar.enableMultiRelease=force",
            true,
        ),
        (
            "-Djdk.util.jar.version=10 -Djdk.util.jar.enableMultiRelease=false",
            false,
        ),
    ] {
        assert_eq!(
            project
                .java(&format!("{options} -cp app:lib.jar Main"))
                .status
                == 0,
            works,
            "{options}"
        );
        for command in ["check {} -cp app:lib.jar Main", "verify {} -cp lib.jar app"] {
            assert_eq!(
                project.classproof(&command.replace("{}", options)).status == 0,
                works,
                "{command} {options}"
            );
        }
    }
}

#[test]
fn generated_archives_are_read_as_the_jvm_reads_them() {
    let ran = Project::new().classproof("fuzz --family archive --cases 300 --seed 1 --jobs 1");
    assert_eq!(ran.status, 0, "{}{}", ran.stdout, ran.stderr);
    ran.says(&["a jar is refused", "all is read"]);
}

/// Covers `reads_multi_release_jars` and `reads_version_8_of_jars`.
#[test]
fn manifests_and_versions() {
    let versioned = |manifest: &str, versions: &[&str]| {
        let copies = versions.iter().map(|version| {
            classes(
                &format!("META-INF/versions/{version}/"),
                &format!("v{version}"),
            )
        });
        with_manifest(
            manifest,
            &copies.chain([classes("", "base")]).collect::<Vec<_>>(),
        )
    };
    let flagged = |versions| versioned("Multi-Release: true\n", versions);
    let saying = |manifest: &str| versioned(manifest, &["9"]);
    let lower_case = Entry::stored(&MANIFEST.to_lowercase(), "Multi-Release: true\n");
    let read = agree(
        &Project::new(),
        &[
            ("releases", flagged(&["11", "9", "21", "99"])),
            ("7", flagged(&["7"])),
            ("8", flagged(&["8"])),
            ("leading-zero", flagged(&["09"])),
            ("unflagged", saying("Manifest-Version: 1.0\n")),
            ("any-case", saying("multi-release: TRUE\r\n")),
            (
                "lower-case-path",
                zip(&[vec![lower_case], classes("META-INF/versions/9/", "v9")].concat()),
            ),
            ("old-mac-lines", saying("A: b\rMulti-Release: true\r")),
            ("no-final-newline", saying("Multi-Release: true")),
            ("trailing-space", saying("Multi-Release: true \n")),
            ("continued", saying("Multi-Release: tr\n ue\n")),
            (
                "in-a-section",
                saying("A: b\n\nName: x\nMulti-Release: true\n"),
            ),
            ("byte-order-mark", saying("\u{FEFF}A: b\n")),
            ("no-space", saying("A:b\n")),
            ("bad-with-class-path", saying("A:b\nClass-Path: x\n")),
            ("bad-section", saying("Multi-Release: true\n\nbad\n")),
            ("bad-main-section", saying("Multi-Release: true\nbad\n")),
            ("nameless-section", saying("A: b\n\nB: c\n")),
            ("longest-line", saying(&format!("A: {}\n", "x".repeat(508)))),
            (
                "too-long-line",
                saying(&format!("A: {}\n", "x".repeat(509))),
            ),
        ],
    );
    assert_eq!(
        read.contains("any-case.jar v9"),
        common::dialect().reads_multi_release_jars(),
        "{read}"
    );
}

/// Covers `follows_jar_index`.
#[test]
fn class_paths_in_manifests() {
    let project = Project::new();
    project
        .write("other.jar", zip(&classes("", "other")))
        .write("a b/spaced.jar", zip(&classes("", "spaced")));
    project.assemble(
        "folder",
        "version 52, class public p/A, field public folder I",
    );
    project.write(
        "back.jar",
        with_manifest("Class-Path: cycle.jar back.jar other.jar\n", &[]),
    );
    let naming = |urls: &str| with_manifest(&format!("Class-Path: {urls}\n"), &[]);
    let index = Entry::stored(
        "META-INF/INDEX.LIST",
        "JarIndex-Version: 1.0\n\nindexed.jar\nq\n\n",
    );
    let read = agree(
        &project,
        &[
            ("plain", naming("absent.jar other.jar a%20b/spaced.jar")),
            ("encoded", naming("a%20b/spaced.jar")),
            ("wrapped", naming("oth\n er.jar")),
            ("scheme", naming("file:other.jar")),
            (
                "absolute",
                naming(&format!("file://{}", project.path("other.jar").display())),
            ),
            ("dots", naming("absent/../other.jar")),
            ("unknown-scheme", naming("jrt:other.jar")),
            ("wildcard", naming("a%20b/*")),
            ("folder", naming("folder/")),
            ("folder-without-slash", naming("folder")),
            ("cycle", naming("back.jar")),
            ("depth-first", naming("back.jar a%20b/spaced.jar")),
            (
                "indexed",
                with_manifest("Class-Path: other.jar\n", &[vec![index]]),
            ),
        ],
    );
    assert!(
        read.contains("cycle.jar other") && read.contains("encoded.jar spaced"),
        "{read}"
    );
}

#[test]
fn a_jmod_shows_its_classes() {
    let project = Project::new();
    let entries = [
        Entry::deflated("classes/p/A.class", class("version 52, class p/A")),
        Entry::stored("lib/B.class", ""),
    ];
    project.write("m.jmod", [b"JM\x01\x00", &*zip(&entries)].concat());
    let report = project.report("verify m.jmod");
    assert_eq!(
        (&report["classes"], &report["findings"]),
        (&1.into(), &serde_json::json!([]))
    );
}

#[test]
fn a_superclass_is_read_again_for_the_subclasses_that_are_judged_after_it() {
    let entries = [
        "class public p/Base, field protected f I, method public final native last ()V",
        "class public p/Middle extends p/Base",
        "class public p/Hiding extends p/Base, field public f I",
        "class q/Overrides extends p/Middle, method public native last ()V",
        "class q/Reads extends p/Middle, method static f (Lp/Middle;)I stack 1 locals 1 { aload_0, getfield p/Middle f I, ireturn }",
        "class q/MayRead extends p/Hiding, method static f (Lp/Hiding;)I stack 1 locals 1 { aload_0, getfield p/Hiding f I, ireturn }",
    ];
    let project = Project::new();
    project.write(
        "a.jar",
        zip(&entries.map(|class| class_entry(&format!("version 52, {class}")))),
    );
    project
        .classproof("diff verify a.jar")
        .says(&["6 agree", "0 differ"]);
    project.classproof("verify a.jar").says(&[
        "2 errors",
        "overrides final method",
        "Bad access to protected",
    ]);
}

#[test]
fn the_first_jar_of_a_split_package_that_has_a_class_supplies_it() {
    let project = Project::new();
    let (open, sealed) = ("version 52, class public", "version 52, class public final");
    for (jar, classes) in [
        ("a.jar", vec![format!("{open} p/Other")]),
        ("b.jar", vec![format!("{open} p/One")]),
        (
            "c.jar",
            vec![format!("{sealed} p/One"), format!("{sealed} p/Two")],
        ),
        (
            "d.jar",
            vec![
                format!("{open} p/Two"),
                format!("{open} A extends p/One"),
                format!("{open} B extends p/Two"),
            ],
        ),
    ] {
        project.write(
            jar,
            zip(&classes
                .iter()
                .map(|class| class_entry(class))
                .collect::<Vec<_>>()),
        );
    }
    project.assemble("folder", &format!("{open} p/Two"));
    project
        .classproof("diff verify a.jar b.jar c.jar d.jar")
        .says(&["5 agree", "0 differ"]);
    project.classproof("verify a.jar b.jar c.jar d.jar").says(&[
        "5 classes judged",
        "1 error",
        "B cannot inherit",
    ]);
    project.write(
        "user.jar",
        zip(&[class_entry(&format!("{open} B extends p/Two"))]),
    );
    project
        .classproof("verify -cp a.jar:folder:c.jar user.jar")
        .says(&["no errors"]);
    project
        .classproof("verify -cp a.jar:c.jar:folder user.jar")
        .says(&["1 error"]);
}

/// Covers `inflates_in_portions_of_the_content`.
#[test]
fn a_manifest_is_read_only_as_far_as_the_jvm_must() {
    let manifest = "Manifest-Version: 1.0\r\n\r\n";
    // It has every declared byte, but its block is not marked as the last, and the next has a bad length.
    let unfinished = |padding: usize| {
        let mut entry = Entry::deflated(MANIFEST, manifest.to_owned() + &"\r\n".repeat(padding));
        entry.data[0] &= !1;
        entry.data.extend([0, 0xFF, 0xFF, 0xFF, 0xFF]);
        zip(&[vec![entry], classes("", "base")].concat())
    };
    let indexed = |other: &str| {
        let index = Entry::stored(
            "META-INF/INDEX.LIST",
            "JarIndex-Version: 1.0\n\nown.jar\np\n\n",
        );
        with_manifest(
            "Split\r\n : name\r\n",
            &[
                vec![index, Entry::stored(other, "")],
                classes("", "base").split_off(1),
            ],
        )
    };
    agree(
        &Project::new(),
        &[
            ("damage-out-of-sight", unfinished(0)),
            ("damage-in-sight", unfinished(100)),
            ("indexed", indexed("META-INF/NOTES")),
            ("indexed-and-signed", indexed("META-INF/STRAY.SF")),
        ],
    );
}

#[test]
fn a_folder_is_found_through_one_that_is_absent() {
    let project = Project::new();
    project.write(
        "classes/B.class",
        class("version 52, class public B, field public loose I"),
    );
    let url = format!("file:{}/absent/../classes/", project.path("").display());
    let lines: Vec<_> = url
        .as_bytes()
        .chunks(50)
        .map(String::from_utf8_lossy)
        .collect();
    let manifest = format!("Class-Path: {}\r\n", lines.join("\r\n "));
    let read = agree(&project, &[("detour", with_manifest(&manifest, &[]))]);
    assert!(read.contains("loose"), "{read}");
}
