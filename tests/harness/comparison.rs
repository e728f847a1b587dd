//! The comparison is strict, and lets pass only what a JVM does not repeat.

use classproof::diff::{Aspect, Comparison, Reason, Verdict, headline};
use classproof::diff::{Extent, Loss, Observation, Request, Thrown, Transcript};
use classproof::fault::Phase::{self, Link, Load};

use crate::common::agree;

fn asks(classes: &[&str], extent: Extent) -> Observation {
    let requests = classes
        .iter()
        .map(|&class| Request {
            loader: 0,
            class: class.into(),
        })
        .collect();
    Observation {
        requests,
        extent,
        ..Observation::default()
    }
}

fn throws(errors: &[(Phase, &str, &str)]) -> Observation {
    let thrown = errors.iter().map(|&(phase, error, message)| Thrown {
        phase,
        error: format!("java.lang.{error}"),
        message: message.to_owned(),
        rule: None,
    });
    Observation {
        thrown: thrown.collect(),
        ..Observation::default()
    }
}

fn verdict<const N: usize>(ours: [Observation; N], theirs: [Observation; N]) -> Verdict {
    let transcript = |steps: [Observation; N]| Transcript {
        steps: steps.into(),
        loss: None,
    };
    Comparison::new(transcript(ours), transcript(theirs)).verdict()
}

#[test]
fn each_aspect_of_an_error_counts() {
    let theirs = || [throws(&[(Link, "VerifyError", "Bad type\nDetails")])];
    for (ours, expected) in [
        (&[][..], Verdict::Differ(Aspect::Verdict)),
        (
            &[(Load, "VerifyError", "Bad type")],
            Verdict::Differ(Aspect::Phase),
        ),
        (
            &[(Link, "ClassFormatError", "Bad type")],
            Verdict::Differ(Aspect::Error),
        ),
        (
            &[(Link, "VerifyError", "Bad type ")],
            Verdict::Differ(Aspect::Message),
        ),
        (&[(Link, "VerifyError", "Bad type")], Verdict::Agree),
        (
            &[
                (Link, "NoClassDefFoundError", "A"),
                (Link, "VerifyError", "Bad type"),
            ],
            Verdict::Agree,
        ),
        (
            &[
                (Link, "NoClassDefFoundError", "A"),
                (Link, "VerifyError", "Bad"),
            ],
            Verdict::Differ(Aspect::Message),
        ),
    ] {
        assert_eq!(verdict([throws(ours)], theirs()), expected, "{ours:?}");
    }
}

#[test]
fn loads_must_match_unless_the_order_of_methods_decides() {
    use Extent::{Exact, Ordered, Sample, Union};
    let differ = Verdict::Differ(Aspect::Loads);
    assert_eq!(
        verdict([asks(&["A", "B"], Exact)], [asks(&["B", "A"], Exact)]),
        Verdict::Agree
    );
    assert_eq!(
        verdict([asks(&["A", "B"], Ordered)], [asks(&["B", "A"], Exact)]),
        differ
    );
    assert_eq!(
        verdict([asks(&["A", "B"], Exact)], [asks(&["A"], Sample)]),
        differ
    );
    assert_eq!(
        verdict([asks(&["A", "B"], Union)], [asks(&["A"], Sample)]),
        Verdict::Agree
    );
    assert_eq!(
        verdict([asks(&["A"], Union)], [asks(&["A", "B"], Sample)]),
        differ
    );
    let catching_up = [asks(&["A"], Sample), asks(&["B"], Exact)];
    assert_eq!(
        verdict([asks(&["A", "B"], Union), asks(&[], Ordered)], catching_up),
        Verdict::Agree
    );
    assert_eq!(
        verdict(
            [asks(&["A", "B"], Exact), asks(&[], Exact)],
            [asks(&["A"], Exact), asks(&["B"], Exact)]
        ),
        differ
    );
}

#[test]
fn which_loader_is_asked_counts_unless_the_order_of_methods_decides() {
    let also_asks_parent = || {
        let mut observation = asks(&["A"], Extent::Exact);
        observation.requests.push(Request {
            loader: 1,
            class: "A".into(),
        });
        [observation]
    };
    assert_eq!(
        verdict([asks(&["A"], Extent::Ordered)], also_asks_parent()),
        Verdict::Differ(Aspect::Loads)
    );
    assert_eq!(
        verdict([asks(&["A"], Extent::Exact)], also_asks_parent()),
        Verdict::Agree
    );
}

#[test]
fn our_panic_is_a_discrepancy_and_the_jvms_limits_are_not() {
    let lost = |loss| Transcript {
        steps: Vec::new(),
        loss: Some(loss),
    };
    let fine = || Transcript {
        steps: vec![Observation::default()],
        loss: None,
    };
    let panic = || lost(Loss::Panicked("here".to_owned()));
    assert_eq!(
        Comparison::new(panic(), fine()).verdict(),
        Verdict::Differ(Aspect::Crash)
    );
    assert_eq!(
        Comparison::new(panic(), lost(Loss::Hung(1))).verdict(),
        Verdict::Differ(Aspect::Crash)
    );
    assert_eq!(
        Comparison::new(fine(), lost(Loss::Hung(1))).verdict(),
        Verdict::Incomparable(Reason::JvmHung)
    );
    let overflow = throws(&[(Load, "StackOverflowError", "")]);
    assert_eq!(
        verdict([Observation::default()], [overflow]),
        Verdict::Incomparable(Reason::JvmStack)
    );
}

#[test]
fn only_identity_hashes_are_taken_out_of_a_message() {
    assert_eq!(
        headline("loader 'web' @1b6d3586, in unnamed module @0x4e25154f)\nmore"),
        "loader 'web', in unnamed module)"
    );
    assert_eq!(
        headline("Bad type @12 in field @face"),
        "Bad type @12 in field @face"
    );
}

#[test]
fn a_message_that_is_cut_after_a_hash_is_compared_as_far_as_it_goes() {
    let cut = |loader: &str, rest: &str| {
        let message = format!("{loader} {}", rest.repeat(255));
        [throws(&[(Load, "LinkageError", &message[..255])])]
    };
    assert_eq!(
        verdict(cut("'app'", "x"), cut("'app' @1b6d3586", "x")),
        Verdict::Agree
    );
    assert_eq!(
        verdict(cut("'app'", "y"), cut("'app' @1b6d3586", "x")),
        Verdict::Differ(Aspect::Message)
    );
    let named = format!("'{}'", "n".repeat(252));
    assert_eq!(
        verdict(cut(&named, "x"), cut(&format!("{named} @1b6d3586"), "x")),
        Verdict::Agree
    );
}

#[test]
fn the_jvm_may_choose_any_bad_method() {
    agree(
        "version 52, class A
         method static one ()V stack 0 locals 0 { pop, return }
         method static two ()V stack 0 locals 0 { nop }
         method static three (LAbsent;)Ljava/lang/Number; stack 1 locals 1 { aload_0, areturn }",
    )
    .thrown()
    .unwrap();
}

#[test]
fn a_class_that_a_failed_link_may_have_loaded_may_or_may_not_be_defined() {
    let duplicate = || throws(&[(Load, "LinkageError", "attempted duplicate class definition")]);
    let after = |extent, theirs| {
        verdict(
            [asks(&["A", "B"], extent), duplicate()],
            [theirs, Observation::default()],
        )
    };
    assert_eq!(
        after(Extent::Union, asks(&["A"], Extent::Sample)),
        Verdict::Incomparable(Reason::MethodOrder)
    );
    assert_eq!(
        after(Extent::Union, asks(&["A", "B"], Extent::Sample)),
        Verdict::Differ(Aspect::Verdict)
    );
}
