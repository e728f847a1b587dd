//! What is commonly said of verification, as the JVM bears it out.

use std::collections::BTreeSet;

use classproof::diff::Own;

use crate::common::{self, agree};
use crate::{class, run, with_helpers};

const BASE: &str = "class public Base";
const DERIVED: &str = "class public Derived extends Base";
const FACE: &str = "class public interface abstract Face";

#[test]
fn every_method_is_checked_though_none_is_called() {
    for version in [49, 52] {
        for code in [
            "iconst_0, lstore_0, return",
            "far: +99, goto far",
            "inside: +1, goto inside",
            "nop",
            "lconst_0, lconst_0, lconst_0, return",
            "pop, return",
            "new java/lang/Object, invokevirtual java/lang/Object hashCode ()I, return",
        ] {
            run(version, code).rejects("VerifyError");
        }
    }
}

#[test]
fn supertypes_are_verified_first_and_on_every_attempt() {
    let bad = "class public Bad, method static g ()V stack 0 locals 0 { nop }";
    let case = with_helpers(
        "version 52, class A extends Bad, method static f ()V stack 0 locals 0 { pop }",
        &[bad],
    );
    let agreed = agree(&format!("{case}== link app A\n")).by_rule("verify/falls-off-end");
    assert!(
        agreed
            .comparison
            .steps
            .iter()
            .all(|step| !step.is_accepted())
    );
}

/// The classes of the case that the verifier asks for, once the JVM has been seen to ask for the same.
fn loads(code: &str) -> BTreeSet<String> {
    let method = format!("static f (LDerived;)V stack 2 locals 1 {{ {code} }}");
    let fixture = with_helpers(
        &class(52, &method),
        &[
            BASE,
            DERIVED,
            FACE,
            "class public Oops extends java/lang/Error",
        ],
    );
    agree(&fixture).accepts();
    let transcript = Own::new(common::jdk(), &Default::default())
        .unwrap()
        .transcribe(&common::case(&fixture));
    let requests = transcript
        .steps
        .into_iter()
        .flat_map(|step| step.requests)
        .map(|request| request.class.to_string());
    requests
        .filter(|name| name != "A" && !name.starts_with("java/"))
        .collect()
}

#[test]
fn only_catch_types_and_assignments_load_classes() {
    let none = BTreeSet::new();
    let set = |names: &[&str]| {
        names
            .iter()
            .map(|&name| name.to_owned())
            .collect::<BTreeSet<_>>()
    };
    assert_eq!(
        loads(
            "new Base, pop, aload_0, checkcast Base, putstatic Face f Ljava/lang/Object;, return"
        ),
        none
    );
    assert_eq!(
        loads("aload_0, putstatic A f LBase;, return"),
        set(&["Base", "Derived"])
    );
    assert_eq!(
        loads("aload_0, putstatic A f LFace;, return"),
        set(&["Face"])
    );
    assert_eq!(
        loads(
            "a: nop, b: return, h: frame same stack Oops, return, catch Oops from a to b using h"
        ),
        set(&["Oops"])
    );
}

#[test]
fn a_class_passes_for_its_superclass_and_for_any_interface() {
    for version in [49, 52] {
        let convert = |from, to, cast| {
            let method = format!(
                "static f (L{from};)L{to}; stack 1 locals 1 {{ aload_0, {cast}, areturn }}"
            );
            agree(&with_helpers(
                &class(version, &method),
                &[BASE, DERIVED, FACE],
            ))
        };
        convert("Derived", "Base", "nop").accepts();
        convert("Base", "Derived", "nop").rejects("VerifyError");
        convert("java/lang/String", "Base", "nop").rejects("VerifyError");
        convert("java/lang/String", "Base", "checkcast Base").accepts();
        convert("java/lang/String", "Face", "nop").accepts();
        convert("Missing", "Face", "nop").accepts();
        convert("Missing", "Base", "nop").rejects("NoClassDefFoundError");
    }
}

#[test]
fn stack_maps_are_needed_from_version_51() {
    let code = "goto a, a: return";
    run(49, code).accepts();
    run(50, code).accepts();
    run(51, code).by_rule("verify/no-frame-at-target");
    run(49, "return, StackMapTable bytes { FF }").accepts();
}
