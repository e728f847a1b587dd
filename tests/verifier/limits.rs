//! Huge methods: those that a compiler could produce are verified, and hostile ones are refused by name.

use classproof::diff::Own;
use classproof::diff::Thrown;

use crate::common::hostile::{alternating_frames, every_variable, method, nested_subroutines};
use crate::{class, common};

/// What our loader alone throws, since the JVM would take minutes or gigabytes.
fn own_error(fixture: &str) -> Option<Thrown> {
    let own = Own::new(common::jdk(), &Default::default()).unwrap();
    let mut transcript = own.transcribe(&common::case(fixture));
    assert_eq!(transcript.loss, None);
    transcript.steps.remove(0).thrown.pop()
}

#[track_caller]
fn assert_too_complex(fixture: &str) {
    let thrown = own_error(fixture).expect("the method is refused");
    assert_eq!(
        (thrown.rule, thrown.error.as_str()),
        (Some("verify/too-complex"), "java.lang.OutOfMemoryError")
    );
    assert!(thrown.message.contains("void A.f()"), "{}", thrown.message);
}

#[test]
fn a_full_method_with_a_thousand_variables_is_verified() {
    let store = |count: usize| {
        format!(
            "{0}const_0, {0}store {1}\n",
            ["i", "f"][count / 1000 % 2],
            count % 1000
        )
    };
    let stores = (0..13_000).map(store);
    let code = stores.collect::<String>() + "return";
    common::agree(&method(49, 1000, &code)).accepts();
    common::agree(&method(52, 1000, &code)).accepts();
}

#[test]
fn a_full_stack_is_verified() {
    let code = "iconst_0\n".repeat(65_000) + "return";
    for version in [49, 52] {
        common::agree(&class(
            version,
            &format!("static f ()V stack 65000 locals 0 {{ {code} }}"),
        ))
        .accepts();
    }
}

#[test]
fn a_full_method_with_every_variable_is_too_much_only_for_inference() {
    common::agree(&every_variable(52)).accepts();
    assert_too_complex(&every_variable(49));
}

#[test]
fn subroutines_nest_a_hundred_deep_but_not_thousands() {
    common::agree(&nested_subroutines(100)).accepts();
    assert_too_complex(&nested_subroutines(5_000));
}

#[test]
fn frames_that_alternate_over_every_variable_are_refused() {
    assert_too_complex(&alternating_frames());
}
