//! Generated programs on our VM and the live JVM, and the fixtures under the collector's stress mode.

use std::cell::RefCell;

use arbitrary::Unstructured;
use classproof::diff::Verdict;
use classproof::diff::run::Runner;
use classproof::generate::{Family, program};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::common;

/// What the programs must come across between them, or they would not test what they are meant to.
const EXPECTED: [&str; 10] = [
    "AbstractMethodError",
    "ExceptionInInitializerError",
    "IllegalAccessError",
    "IncompatibleClassChangeError",
    "InstantiationError",
    "NoSuchFieldError",
    "NoSuchMethodError",
    "Conflicting default methods",
    "Could not initialize class",
    "loader constraint violation",
];

#[test]
fn generated_programs_agree_with_the_jvm() {
    let config = Config {
        cases: 4000,
        max_shrink_iters: 500,
        rng_seed: RngSeed::Fixed(5),
        failure_persistence: None,
        ..Config::default()
    };
    let unseen = RefCell::new(EXPECTED.to_vec());
    let outcome = TestRunner::new(config).run(&prop::collection::vec(any::<u8>(), 2048), |bytes| {
        let case = program::generate(&mut Unstructured::new(&bytes), common::dialect()).unwrap();
        let comparison = common::compare(&case);
        prop_assert_eq!(
            comparison.verdict(),
            Verdict::Agree,
            "{}\n{}",
            common::explain(&case, &comparison),
            case.to_text()
        );
        for step in &comparison.steps {
            let log = step.reference.returned.as_deref().unwrap_or_default();
            prop_assert!(!log.contains("VerifyError"), "{}\n{}", log, case.to_text());
            unseen.borrow_mut().retain(|part| !log.contains(part));
        }
        Ok(())
    });
    outcome.unwrap_or_else(|error| panic!("{error}"));
    assert_eq!(unseen.into_inner(), [""; 0]);
}

#[test]
fn programs_with_kits_and_computations_agree_with_the_jvm() {
    for family in [Family::Lifecycle, Family::Computation] {
        let mut runner = TestRunner::new(Config {
            cases: 300,
            max_shrink_iters: 100,
            rng_seed: RngSeed::Fixed(6),
            failure_persistence: None,
            ..Config::default()
        });
        let outcome = runner.run(&prop::collection::vec(any::<u8>(), 2048), |bytes| {
            let case = family
                .generate(&mut Unstructured::new(&bytes), common::dialect())
                .unwrap();
            let comparison = common::compare(&case);
            let is_difference = matches!(comparison.verdict(), Verdict::Differ(_));
            prop_assert!(
                !is_difference,
                "{}\n{}",
                common::explain(&case, &comparison),
                case.to_text()
            );
            Ok(())
        });
        outcome.unwrap_or_else(|error| panic!("{error}"));
    }
}

#[test]
fn collecting_wherever_the_vm_allocates_changes_no_fixture() {
    crate::assert_matches_snapshots(&Runner::Classproof {
        executable: crate::fixture::repository().join("tests/snapshots/collect-always"),
        jdk: common::jdk().clone(),
    });
}
