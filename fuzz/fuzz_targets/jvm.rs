//! Generated and mutated cases, on our loader and on the live JVM, which must agree.
#![no_main]

use std::cell::RefCell;
use std::time::Duration;

use arbitrary::Unstructured;
use classproof::diff::{Contest, Pair, Verdict};
use classproof::generate::Case;
use classproof_fuzz::{FAMILIES, JDK, mutate};
use libfuzzer_sys::{Corpus, fuzz_target};

thread_local! {
    static PAIR: RefCell<Pair> = {
        // Only a case that runs a program needs the command, and none here does.
        let executable = "classproof".into();
        let contest = Contest { jdk: JDK.clone(), versus: None, patience: Duration::from_secs(60), executable };
        RefCell::new(contest.pair().unwrap_or_else(|error| panic!("{error}")))
    };
}

fuzz_target!(|data: &[u8]| -> Corpus {
    let Ok(case) = case(&mut Unstructured::new(data)) else {
        return Corpus::Reject;
    };
    let differs = |pair: &mut Pair| {
        matches!(
            pair.compare_one(&case).unwrap().verdict(),
            Verdict::Differ(_)
        )
    };
    // A difference counts only if a fresh JVM repeats it.
    let is_discrepancy = PAIR.with_borrow_mut(|pair| differs(pair) && differs(&mut pair.fresh()));
    assert!(
        !is_discrepancy,
        "the JVM disagrees; give this to `classproof diff case`:\n{}",
        case.to_text()
    );
    Corpus::Keep
});

fn case(u: &mut Unstructured<'_>) -> arbitrary::Result<Case> {
    // The mutations have bytes of their own, so that a generator that takes all the rest leaves them some.
    let mutations = u.int_in_range(0..=2)?;
    let mut choices = Unstructured::new(u.bytes(u.len() / 4)?);
    let case = u.choose(&FAMILIES)?.generate(u, JDK.dialect())?;
    Ok((0..mutations).fold(case, |case, _| mutate(&mut choices, &case).unwrap_or(case)))
}
