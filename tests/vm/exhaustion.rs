//! Whatever runs out, the program gets an error that it can catch, and the VM goes on.

use std::path::Path;
use std::process::Command;

use super::programs::succeeds;
use super::{common, launch, ours};

#[test]
fn a_full_stack_or_heap_is_an_error_that_can_be_caught() {
    succeeds(
        &[],
        &["-Xmx80m", "-Xss256k", "-XX:+UseSerialGC", "Exhaustion"],
    );
}

/// The heap is small, so that a recursion which needs much memory for each level fails.
#[track_caller]
fn ends_as_on_the_jvm(scenario: &[&str]) {
    succeeds(
        &[],
        &[
            &["-Xmx32m", "-Xss256k", "-XX:+UseSerialGC", "Depths"],
            scenario,
        ]
        .concat(),
    );
}

#[test]
fn endless_recursion_through_the_vm_overflows_the_stack() {
    for scenario in [
        "loading",
        "walker",
        "reflection",
        "constructors",
        "handles",
        "proxy",
        "initialisers",
    ] {
        ends_as_on_the_jvm(&[scenario]);
    }
}

#[test]
fn long_chains_are_followed_without_recursion() {
    for scenario in [
        &["loaders"][..],
        &["classes", "300"],
        &["interfaces", "300"],
        &["arrays"],
        &["collector"],
        &["unloading"],
    ] {
        ends_as_on_the_jvm(scenario);
    }
}

/// HotSpot itself crashes on these.
#[test]
fn a_hierarchy_too_deep_for_the_stack_does_not_crash() {
    for (kind, last_line) in [
        ("classes", "[class java.lang.StackOverflowError]"),
        ("interfaces", "[returned]"),
    ] {
        let run = ours(&["-Xss256k", "Depths", kind, "8000"]);
        assert_eq!(run.output.lines().last(), Some(last_line), "{run:?}");
    }
}

#[test]
fn a_truncated_mapped_file_is_an_internal_error() {
    succeeds(&[], &["Truncated"]);
}

#[test]
fn programs_run_under_the_limits_on_memory_that_java_bears() {
    let (java, classproof) = (
        common::jdk().java().unwrap(),
        env!("CARGO_BIN_EXE_classproof"),
    );
    for limit in ["-d 250000", "-v 3000000"] {
        let limited = |program: &Path, arguments: &[&str]| {
            let mut shell = Command::new("sh");
            shell
                .args(["-c", &format!("ulimit {limit} && exec \"$@\""), "sh"])
                .arg(program);
            launch(
                shell,
                &[arguments, &["-XX:+UseSerialGC", "-Xss256k", "Exhaustion"]].concat(),
            )
        };
        // HotSpot needs to be told, where `run` finds a size that fits.
        let expected = limited(&java, &["-Xmx80m"]);
        assert_eq!(expected.status, Some(0), "{expected:?}");
        assert_eq!(limited(Path::new(classproof), &["run"]), expected);
    }
}
