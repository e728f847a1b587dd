//! Generated methods and their mutants, from fixed seeds.

use arbitrary::Unstructured;
use classproof::diff::Verdict;
use classproof::generate::code;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::common::{self, dialect};

fn config(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}

/// Bytes for a generator, sometimes too few for all its choices.
fn entropy() -> impl Strategy<Value = Vec<u8>> {
    (any::<u64>(), 0..1500_usize).prop_map(|(seed, length)| {
        let mut bytes = vec![0; length];
        fastrand::Rng::with_seed(seed).fill(&mut bytes);
        bytes
    })
}

proptest! {
    #![proptest_config(config(1500))]

    #[test]
    fn generated_methods_are_accepted(bytes in entropy()) {
        let case = code::generate(&mut Unstructured::new(&bytes), dialect()).unwrap();
        let comparison = common::compare(&case);
        prop_assert!(!matches!(comparison.verdict(), Verdict::Differ(_)), "{}", common::explain(&case, &comparison));
        prop_assert!(comparison.steps[0].is_accepted(), "{:?}\n{}", comparison.steps[0].reference, case.to_text());
    }

    #[test]
    fn mutants_agree(bytes in entropy(), choices in entropy(), mutator in any::<prop::sample::Index>()) {
        let case = code::generate(&mut Unstructured::new(&bytes), dialect()).unwrap();
        if let Some(mutant) = mutator.get(&code::mutators()).apply(&mut Unstructured::new(&choices), &case, dialect()) {
            let comparison = common::compare(&mutant);
            let differs = matches!(comparison.verdict(), Verdict::Differ(_));
            prop_assert!(!differs, "{}", common::explain(&mutant, &comparison));
        }
    }
}
