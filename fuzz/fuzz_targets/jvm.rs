//! Generated and mutated cases, on our loader and on the live JVM, which must agree.
#![no_main]

use std::cell::RefCell;

use arbitrary::Unstructured;
use classproof::Launch;
use classproof::diff::{Jvm, Own, Pair, Verdict};
use classproof::generate::any_case;
use classproof_fuzz::JDK;
use libfuzzer_sys::{Corpus, fuzz_target};

thread_local! {
    static PAIR: RefCell<Pair> = {
        let own = Own::new(&JDK, &Launch::default()).unwrap();
        RefCell::new(Pair::new(own, Jvm::new(&JDK).unwrap()))
    };
}

fuzz_target!(|data: &[u8]| -> Corpus {
    let Ok(case) = any_case(&mut Unstructured::new(data), JDK.dialect()) else {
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
