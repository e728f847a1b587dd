//! Generated cases and their mutants against the live JVM, from a fixed seed.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use arbitrary::Unstructured;
use classproof::diff::{StepComparison, Verdict};
use classproof::fault::{FormatFault, LinkFault, VerifyFault};
use classproof::generate::{Case, Family, Mutator};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::common;

const FAMILIES: [Family; 3] = [Family::Format, Family::Hierarchy, Family::Code];

fn config(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

/// Random bytes, which shrink by getting fewer: generators then take their simplest choices.
fn entropy() -> impl Strategy<Value = Vec<u8>> {
    (any::<u64>().no_shrink(), 0..8192_usize).prop_map(|(seed, length)| {
        let mut bytes = vec![0; length];
        fastrand::Rng::with_seed(seed).fill(&mut bytes);
        bytes
    })
}

fn generated() -> impl Strategy<Value = (Family, Case)> {
    (select(&FAMILIES[..]), entropy()).prop_filter_map(
        "the generator gave up",
        |(family, bytes)| {
            Some((
                family,
                family
                    .generate(&mut Unstructured::new(&bytes), common::dialect())
                    .ok()?,
            ))
        },
    )
}

fn mutants() -> impl Strategy<Value = Case> {
    static MUTATORS: LazyLock<[Vec<Mutator>; 3]> = LazyLock::new(|| FAMILIES.map(Family::mutators));
    (generated(), any::<Index>(), entropy()).prop_map(|((family, case), choice, bytes)| {
        let own = FAMILIES.iter().position(|&other| other == family).unwrap();
        choice
            .get(&MUTATORS[own])
            .apply(&mut Unstructured::new(&bytes), &case, common::dialect())
            .unwrap_or(case)
    })
}

proptest! {
    #![proptest_config(config(1000))]

    #[test]
    fn both_engines_accept_what_is_generated((_, case) in generated()) {
        let comparison = common::compare(&case);
        prop_assert!(comparison.verdict() == Verdict::Agree, "{}", common::explain(&case, &comparison));
        prop_assert!(comparison.steps.iter().all(StepComparison::is_accepted), "{comparison:?}\n{}", case.to_text());
    }

    #[test]
    fn a_case_survives_its_text_form(case in mutants()) {
        prop_assume!(!case.steps.is_empty());
        prop_assert!(common::case(&case.to_text()) == case, "{}", case.to_text());
    }
}

proptest! {
    #![proptest_config(config(3000))]

    #[test]
    fn the_jvm_agrees_on_mutants(case in mutants()) {
        let comparison = common::compare(&case);
        let differs = matches!(comparison.verdict(), Verdict::Differ(_));
        prop_assert!(!differs, "{}", common::explain(&case, &comparison));
    }
}

#[test]
fn coverage_can_tell_all_rules_apart() {
    let rules = [FormatFault::RULES, LinkFault::RULES, VerifyFault::RULES].concat();
    assert_eq!(BTreeSet::from_iter(&rules).len(), rules.len());
}
