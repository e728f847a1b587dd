//! What holds for any class file, from a fixed seed.

use std::sync::LazyLock;

use arbitrary::Unstructured;
use classproof::classfile::{model, text};
use classproof::dialect::Dialect;
use classproof::generate::{Case, Mutator, format};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::{common, parse};

static MUTATORS: LazyLock<Vec<Mutator>> = LazyLock::new(format::mutators);

/// A generated class after this many mutations.
fn generated(seed: u64, dialect: Dialect, mutations: usize) -> Vec<u8> {
    let mut entropy = [0; 4096];
    fastrand::Rng::with_seed(seed).fill(&mut entropy);
    let u = &mut Unstructured::new(&entropy);
    let case = format::generate(u, dialect).unwrap();
    let mutate = |case: Case, _| {
        u.choose(&MUTATORS)
            .unwrap()
            .apply(u, &case, dialect)
            .unwrap_or(case)
    };
    (0..mutations).fold(case, mutate).loaders[0].classes[0]
        .bytes
        .to_vec()
}

fn assert_round_trips(bytes: &[u8]) {
    assert_eq!(model::Class::read(bytes).write().as_deref(), Ok(bytes));
    let printed = text::print(bytes);
    assert_eq!(text::assemble(&printed).as_deref(), Ok(bytes), "{printed}");
    assert!(
        !printed.contains(|c: char| c.is_control() && c != '\n'),
        "{printed:?}"
    );
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 3000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn generated_classes_are_well_formed_in_every_release(seed: u64, release in select(&Dialect::RELEASES[..])) {
        let dialect = Dialect::of(release).unwrap();
        let bytes = generated(seed, dialect, 0);
        prop_assert_eq!(parse(&bytes, dialect, None).err(), None, "{}", text::print(&bytes));
    }

    #[test]
    fn mutants_survive_the_model_and_the_text_form(seed: u64, mutations in 0..4_usize) {
        assert_round_trips(&generated(seed, Dialect::NEWEST, mutations));
    }

    #[test]
    fn so_do_any_bytes(header in any::<bool>(), bytes in prop::collection::vec(0..24_u8, 0..64)) {
        assert_round_trips(&[if header { b"\xCA\xFE\xBA\xBE\0\0\0\x34\0\x03" } else { &b""[..] }, &bytes].concat());
    }

    #[test]
    fn compacting_keeps_a_class_well_formed_and_spares_the_pool_listing(seed: u64) {
        let mut class = model::Class::read(&generated(seed, Dialect::NEWEST, 0));
        let unused = class.unused_constants();
        class.compact_pool(&unused);
        let bytes = class.write().unwrap();
        prop_assert_eq!(parse(&bytes, Dialect::NEWEST, None).err(), None);
        prop_assert!(!text::print(&bytes).contains("\npool {"), "{}", text::print(&bytes));
    }
}

#[test]
fn the_classes_of_the_jdk_survive_too() {
    let image = common::jdk()
        .image()
        .expect("these tests need JDK 11 or later");
    let classes = image
        .resources()
        .filter(|resource| resource.path().ends_with(".class"));
    let sample = classes
        .enumerate()
        .filter(|(number, class)| number % 40 == 0 || class.path() == "module-info.class");
    assert!(
        sample
            .map(|(_, class)| assert_round_trips(&class.bytes().unwrap()))
            .count()
            > 300
    );
}
