//! What the oracle observes, and how it copes with losing a JVM.

use std::time::Duration;

use classproof::diff::Loss;
use classproof::diff::{Engine, Jvm};
use classproof::fault::Phase;
use classproof::generate::Case;

use crate::common::{self, agree, case};
use crate::support::{BAD, GOOD};

fn program(body: &str) -> Case {
    case(&format!(
        "version 49, class public P, method public static run ()Ljava/lang/String; stack 2 locals 0 {{ {body} }}
         == link app P
         == run app P"
    ))
}

const HALT: &str = "invokestatic java/lang/Runtime getRuntime ()Ljava/lang/Runtime;, bipush 42,
    invokevirtual java/lang/Runtime halt (I)V";

#[test]
fn linking_initialises_nothing_and_loads_no_member_types() {
    let agreed = agree(&format!(
        "version 52, class public A
         field f LAbsent;
         method static native g (LAbsent;)V
         method static <clinit> ()V stack 2 locals 0 {{ {HALT}, return }}"
    ));
    let transcript = Jvm::new(common::jdk())
        .unwrap()
        .judge(&[case("version 52, class A, field f LAbsent;")]);
    let asked: Vec<_> = transcript.unwrap()[0].steps[0]
        .requests
        .iter()
        .map(|asked| asked.class.to_string())
        .collect();
    assert_eq!(asked, ["A", "java/lang/Object"]);
    agreed.accepts();
}

#[test]
fn errors_come_with_their_phase() {
    assert_eq!(
        agree(BAD).rejects("VerifyError").thrown().unwrap().phase,
        Phase::Link
    );
    let orphan = agree("version 52, class A extends Absent")
        .rejects("NoClassDefFoundError")
        .saying("Absent");
    assert_eq!(orphan.thrown().unwrap().phase, Phase::Load);
}

#[test]
fn loaders_are_named_in_messages_and_their_hashes_are_not_compared() {
    let twice = format!("== loader one\n{GOOD}\n== define one Good\n== define one Good");
    agree(&twice)
        .rejects("LinkageError")
        .saying("duplicate class definition");
}

#[test]
fn a_jvm_that_dies_or_hangs_is_pinned_on_its_step_and_the_batch_goes_on() {
    let mut jvm = Jvm::new(common::jdk())
        .unwrap()
        .with_patience(Duration::from_secs(2));
    let dies = program(&format!("{HALT}, aconst_null, areturn"));
    let batch = [
        case(GOOD),
        dies,
        case(BAD),
        program("again: goto again"),
        program(r#"ldc "done", areturn"#),
    ];
    let [good, dies, bad, hangs, returns] = jvm.judge(&batch).unwrap().try_into().unwrap();

    assert!(
        matches!(&dies.loss, Some(Loss::Died(how)) if how.contains("42")),
        "{dies:?}"
    );
    assert_eq!(hangs.loss, Some(Loss::Hung(2)));
    assert_eq!((dies.steps.len(), hangs.steps.len()), (1, 1));
    assert_eq!((good.loss, good.steps[0].thrown.len()), (None, 0));
    assert_eq!((bad.loss, bad.steps[0].thrown.len()), (None, 1));
    assert_eq!(returns.steps[1].returned.as_deref(), Some("done"));
}
