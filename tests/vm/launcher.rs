//! `run` takes `java`'s arguments, and ends as it does.

use std::fs;

use super::{SOURCES, agrees, common, ours};

#[test]
fn options_reach_the_program() {
    agrees(
        &[],
        &[
            "-Dgreeting=good day",
            "-ea",
            "--add-opens",
            "java.base/java.lang=ALL-UNNAMED",
            "Launched",
            "-cp",
            "",
            "@a",
        ],
    );
    agrees(
        &[],
        &[
            "-ea",
            "-da:Launched",
            "-Xss2m",
            "-Xshare:auto",
            "-XX:+UseSerialGC",
            "-cp",
            ".",
            "Launched",
            "plain",
        ],
    );
    agrees(
        &[],
        &[
            "-Xshare:off",
            "-Xbootclasspath/a:.",
            "-cp",
            "nowhere",
            "Launched",
            "plain",
        ],
    );
    agrees(&[], &["Launched", "class path"]);
    agrees(&[], &["-cp", "nowhere/*:.", "Launched", "class path"]);
}

#[test]
fn failures_have_javas_words_and_status() {
    assert_eq!(agrees(&[], &["Launched", "throw"]).status, Some(1));
    assert_eq!(agrees(&[], &["Launched", "exit"]).status, Some(3));
    assert!(
        agrees(&[], &["Launched", "native"])
            .errors
            .contains("UnsatisfiedLinkError")
    );
    for arguments in [
        &["Absent"][..],
        &["Show"],
        &["-jar", "absent.jar"],
        &["-jar", "Show.class"],
        &["-m", "absent/a.B"],
    ] {
        assert_eq!(agrees(&[], arguments).status, Some(1));
    }
}

#[test]
fn a_missing_system_loader_stops_the_start() {
    let run = ours(&["-Djava.system.class.loader=Absent", "Launched"]);
    assert_eq!(run.status, Some(1));
    assert!(
        run.output
            .starts_with("Error occurred during initialization of VM\njava.lang.Error: Absent\n"),
        "{run:?}"
    );
}

#[test]
fn a_source_file_is_compiled_first() {
    agrees(&[], &[&format!("{SOURCES}/Launched.java"), "exit"]);

    let folder = tempfile::tempdir().unwrap();
    let broken = folder.path().join("Broken.java");
    fs::write(&broken, "class Broken { int }").unwrap();
    assert_eq!(agrees(&[], &[broken.to_str().unwrap()]).status, Some(1));
}

#[test]
fn verbose_class_logs_each_load() {
    let logged = ours(&["-Xlog:class+load", "Launched", "plain"]).output;
    assert!(logged.contains("[class,load] Launched"), "{logged}");
    let output = ours(&["-verbose:class", "Launched", "plain"]).output;
    assert!(
        output.contains("[class,load] java.lang.Object source: jrt:/java.base\n"),
        "{output}"
    );
    assert!(
        output.contains("[class,load] Launched source: file:"),
        "{output}"
    );
}

#[test]
fn each_documented_option_starts_a_program() {
    for options in [
        "-esa -ea",
        "-dsa -da -server -Xint -Xms16m -Xmx64m",
        "--class-path=. --add-modules java.sql --limit-modules=java.sql",
        "-classpath . -p nowhere --add-reads java.sql=ALL-UNNAMED",
        "--add-exports java.base/sun.security.x509=ALL-UNNAMED --enable-native-access=ALL-UNNAMED",
        "--patch-module java.sql=nowhere --enable-preview",
        "-Xverify:all -Xlog:disable",
        "-XX:+IgnoreUnrecognizedVMOptions -bogus",
        "--dry-run",
    ] {
        let arguments: Vec<&str> = options.split(' ').chain(["Launched", "plain"]).collect();
        assert_eq!(agrees(&[], &arguments).status, Some(0), "{options}");
    }
}

#[test]
fn flags_that_a_program_can_see_are_followed() {
    for flag in [
        "-ShowCodeDetailsInExceptionMessages",
        "MaxJavaStackTraceDepth=3",
        "MaxJavaStackTraceDepth=0",
        "-StackTraceInThrowable",
        "ActiveProcessorCount=7",
        "AutoBoxCacheMax=1000",
        "MaxDirectMemorySize=1m",
        "+ExitOnOutOfMemoryError",
        "+DisableExplicitGC",
    ] {
        let name = flag
            .trim_start_matches(['+', '-'])
            .split('=')
            .next()
            .unwrap();
        let flagged = agrees(&[], &["-Xmx64m", &format!("-XX:{flag}"), "Flagged", name]);
        assert_ne!(flagged, ours(&["-Xmx64m", "Flagged", name]), "{flag}");
    }
}

#[test]
fn the_launcher_reports_on_the_jdk() {
    agrees(&[], &["--list-modules"]);
    let library = format!("openjdk version \"{}", common::jdk().release());
    let (short, long) = (ours(&["-version"]), ours(&["--version"]));
    assert!(short.errors.starts_with(&library), "{short:?}");
    assert!(long.output.contains("classproof"), "{long:?}");

    let run = ours(&[
        "-showversion",
        "-XshowSettings:properties",
        "-Dgreeting=hi",
        "Launched",
        "plain",
    ]);
    assert!(
        run.errors.contains("greeting = hi") && run.errors.contains(&library),
        "{run:?}"
    );
    assert!(run.output.starts_with("plain"), "{run:?}");
    let run = ours(&[
        "--show-module-resolution",
        "--add-modules=java.sql",
        "Launched",
        "plain",
    ]);
    assert!(
        run.output.contains("root java.sql jrt:/java.sql"),
        "{run:?}"
    );
}

#[test]
fn a_log_that_is_not_written_is_named() {
    for option in [
        "-Xlog:gc",
        "-verbose:module",
        "-XX:+HeapDumpOnOutOfMemoryError",
    ] {
        let run = ours(&[option, "Launched", "plain"]);
        assert_eq!(run.status, Some(0));
        assert!(
            run.errors.contains(&format!("{option} has no effect")),
            "{run:?}"
        );
    }
}

#[test]
fn what_is_not_supported_is_named() {
    for option in [
        "-javaagent:spy.jar",
        "-agentlib:spy",
        "-XX:-CompactStrings",
        "-XX:-ClassUnloading",
    ] {
        let run = ours(&[option, "Launched"]);
        assert_eq!(run.status, Some(2));
        assert!(
            run.errors.contains(&format!("{option} is not supported")),
            "{run:?}"
        );
    }
}
