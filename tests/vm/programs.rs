//! The interpreter, the collector, threads and the natives of `java.lang`.

use super::{agrees, ours};

#[track_caller]
pub fn succeeds(own_options: &[&str], arguments: &[&str]) {
    let run = agrees(own_options, arguments);
    assert!(run.status == Some(0) && !run.output.is_empty(), "{run:?}");
}

#[test]
fn instructions() {
    succeeds(&[], &["Instructions"]);
}

#[test]
fn instructions_that_javac_does_not_emit() {
    succeeds(&[], &["Subroutines"]);
}

#[test]
fn exception_messages() {
    succeeds(&[], &["Messages"]);
}

/// Depends on `class_objects_hold_modifiers`.
#[test]
fn reflection() {
    succeeds(&[], &["Reflection"]);
}

/// Depends on `bootstrap_upcalls_take_pool_index`.
#[test]
fn handles() {
    succeeds(&[], &["Handles"]);
}

#[test]
fn handles_under_the_jdks_own_assertions() {
    succeeds(&[], &["-esa", "Handles"]);
}

/// Depends on `blames_indirect_superinterfaces`.
#[test]
fn lookups() {
    succeeds(&[], &["Lookups"]);
}

/// Depends on `abbreviates_overlong_names`.
#[test]
fn loaders() {
    succeeds(&[], &["Loaders"]);
}

#[test]
fn overriding_across_packages_and_versions() {
    succeeds(&[], &["Overriding"]);
}

#[test]
fn odd_classes_and_loaders() {
    succeeds(&[], &["Oddities"]);
}

/// Depends on `walks_stacks_by_count`.
#[test]
fn stack_traces() {
    succeeds(&[], &["Stacks"]);
}

/// Depends on `threads_have_holders`.
#[test]
fn threads_under_several_schedules() {
    for schedule in [&[][..], &["--seed", "1"], &["--seed", "2"]] {
        succeeds(schedule, &["Monitors"]);
    }
}

#[test]
fn threads_switch_during_an_initialiser() {
    succeeds(&[], &["Initialising"]);
}

#[test]
fn references() {
    succeeds(&[], &["-Xint", "References"]);
}

#[test]
fn collecting_wherever_the_vm_allocates_changes_nothing() {
    for program in [
        "Instructions",
        "Subroutines",
        "References",
        "Messages",
        "Reflection",
        "Handles",
        "Lookups",
        "Loaders",
        "Stacks",
        "Monitors",
        "Initialising",
        "Stopping",
    ] {
        succeeds(&["--collect-always"], &["-Xint", program]);
    }
}

#[test]
fn threads_can_be_stopped_where_the_jdk_allows_it() {
    for schedule in [&[][..], &["--seed", "1"]] {
        succeeds(schedule, &["Stopping"]);
    }
}

#[test]
fn unverified_code_that_jumps_past_its_end_is_stopped() {
    let run = ours(&["-Xverify:none", "StrayJump"]);
    assert!(
        run.errors.contains("VerifyError: Illegal target of jump"),
        "{run:?}"
    );
}

#[test]
fn dropped_loaders_give_their_memory_back() {
    let [few, many] = ["4000", "12000"].map(|count| {
        let run = ours(&["Churn", count]);
        run.output
            .trim()
            .parse::<u64>()
            .unwrap_or_else(|_| panic!("{run:?}"))
    });
    assert!(
        many < few + few / 8,
        "the peak grew from {few} to {many} kilobytes"
    );
}

#[test]
fn a_seed_replays_its_schedule() {
    let orders =
        || ["1", "2", "3", "4", "5", "6"].map(|seed| ours(&["--seed", seed, "Race"]).output);
    let first = orders();
    assert_eq!(first, orders());
    assert!(
        first.iter().any(|order| *order != first[0]),
        "every seed gave {}",
        first[0]
    );
}

#[test]
fn a_deadlock_is_reported_at_once() {
    let run = ours(&["Embrace"]);
    assert_eq!(run.status, Some(1));
    assert!(
        run.errors
            .contains(r#""main" waits for "other" to release a java.util.concurrent.locks."#),
        "{run:?}"
    );
    assert!(
        run.errors
            .contains(r#""other" waits for "main" to release a java.lang.Class"#),
        "{run:?}"
    );
}

#[test]
fn a_trace_shows_causes_and_a_deadlock_between_loaders() {
    let trace = ours(&["--trace", "LockedLoaders"]).errors;
    for part in [
        "caused by java.lang.IllegalStateException: middle",
        "caused by java.lang.ArithmeticException: root",
        "! class-loading deadlock: loader right -> loader left -> loader right",
        "thread \"main\" waits for \"other\" to release the lock of loader right",
    ] {
        assert!(trace.contains(part), "no {part:?} in\n{trace}");
    }
}
