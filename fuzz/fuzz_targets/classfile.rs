//! Any bytes as a class file: they survive the model and the text form, and are parsed, loaded and verified.
#![no_main]

use std::sync::LazyLock;

use arbitrary::Unstructured;
use classproof::classfile::module_info::ModuleInfo;
use classproof::classfile::{self, ParseOptions, model, text};
use classproof::dialect::Dialect;
use classproof::diff::Own;
use classproof::fault::Rule;
use classproof::generate::{Case, Class, Family, mutate};
use classproof::{Bytes, Launch};
use classproof_fuzz::JDK;
use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};

static LOADER: LazyLock<Own> = LazyLock::new(|| Own::new(&JDK, &Launch::default()).unwrap());

fuzz_target!(|data: &[u8]| {
    assert_eq!(model::Class::read(data).write().as_deref(), Ok(data));
    assert_eq!(text::assemble(&text::print(data)).as_deref(), Ok(data));

    let bytes = Bytes::copy_from_slice(data);
    let _ = ModuleInfo::parse(bytes.clone());
    let dialect = Dialect::of(Dialect::RELEASES[data.len() % Dialect::RELEASES.len()]).unwrap();
    let parse = |trusted| {
        classfile::parse(
            bytes.clone(),
            ParseOptions {
                dialect,
                expected_name: None,
                trusted,
            },
        )
    };
    match (parse(false), parse(true)) {
        (Err(fault), _) => {
            assert!(fault.offset() <= data.len() && !fault.message(dialect).is_empty())
        }
        (Ok(_), trusted) => assert!(trusted.is_ok(), "sparing checks must refuse no more"),
    }
    assert!(
        LOADER.transcribe(&linking(data)).loss.is_none(),
        "the loader panicked; `classproof verify` shows where"
    );
});

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    match restructure(&data[..size], seed).filter(|mutant| mutant.len() <= max_size) {
        Some(mutant) => {
            data[..mutant.len()].copy_from_slice(&mutant);
            mutant.len()
        }
        None => fuzzer_mutate(data, size, max_size),
    }
});

fn linking(data: &[u8]) -> Case {
    Case::linking(
        Class::new(
            classfile::name_of(data).unwrap_or_else(|| "Nameless".into()),
            data.to_vec(),
        ),
        [],
    )
}

/// A new class or a mutant by the rules of the format; `None` leaves this turn to libFuzzer.
fn restructure(data: &[u8], seed: u32) -> Option<Bytes> {
    let mut entropy = [0; 2048];
    fastrand::Rng::with_seed(seed.into()).fill(&mut entropy);
    let u = &mut Unstructured::new(&entropy);
    let case = match seed % 16 {
        0 => u
            .choose(&Family::NEVER_RUN)
            .ok()?
            .generate(u, JDK.dialect())
            .ok()?,
        1..=10 => mutate(u, &linking(data), JDK.dialect())?,
        _ => return None,
    };
    case.classes().next().map(|class| class.bytes.clone())
}
