//! Type checking, above all where the JVM departs from the specification or reports one fault before another.

use crate::common::{agree, dialect};
use crate::{class, refuse, run, with_helpers};

#[test]
fn instructions_are_measured_before_any_is_checked() {
    refuse(
        52,
        &[
            ("malformed-instruction", "pop, bytes { FF }"),
            ("malformed-instruction", "pop, bytes { C4 00 }"),
            (
                "malformed-instruction",
                "iconst_0, bytes { AA 00 00 00 00 00 00 00 00 00 01 00 00 00 00 }, return",
            ),
            (
                "malformed-instruction",
                "iconst_0, bytes { AB 00 00 00 00 00 00 FF FF FF FF }, return",
            ),
            (
                "malformed-instruction",
                "a: frame same, iconst_0, lookupswitch { default: a }",
            ),
            // The JVM's own opcodes have lengths.
            ("stack-underflow", "pop, bytes { CB 00 00 }"),
            ("forbidden-opcode", "bytes { CB 00 00 }, return"),
            ("malformed-instruction", "pop, bytes { CB 00 }"),
            ("forbidden-opcode", "jsr a, a: return"),
            ("wide-ret", "wide ret 0"),
        ],
    );
}

#[test]
fn a_wide_operand_on_a_short_stack_underflows_only_in_arithmetic_and_stores() {
    refuse(
        52,
        &[
            ("stack-underflow", "aconst_null, dneg"),
            ("stack-underflow", "iconst_0, lstore_0"),
            ("operand-type", "iconst_0, putstatic A f J"),
            ("operand-type", "iconst_0, lreturn"),
        ],
    );
}

#[test]
fn a_wide_load_is_bounded_by_the_variables_in_use() {
    refuse(
        52,
        &[
            ("wide-local-index", "lload_0"),
            ("local-type", "iconst_0, istore_1, lload_0"),
            (
                "local-type",
                "lconst_0, lstore_0, iconst_0, istore_1, lload_0",
            ),
            ("local-type", "iload_3"),
            ("local-index", "iload 4"),
            ("local-index", "lconst_0, lstore_3"),
        ],
    );
}

#[test]
fn stack_maps_are_format_checked_at_link_time() {
    for (rule, bytes) in [
        ("truncated", "00 01 40 07 00"),
        ("length", "00 01 00 40"),
        ("frame-type", "00 01 80 00 00"),
        ("type-tag", "00 01 40 09"),
        ("class-index", "00 01 40 07 00 00"),
        ("frame-size", "00 01 FA 00 00"),
        ("uninitialized", "00 01 40 08 00 00"),
        // A missing `new` counts after whatever else is wrong with the same list of types.
        ("type-tag", "00 01 FD 00 00 08 00 00 09"),
        ("frame-size", "00 01 FE 00 00 08 00 00 04 04"),
    ] {
        let code = format!("nop, return, StackMapTable bytes {{ {bytes} }}");
        run(52, &code)
            .rejects("ClassFormatError")
            .by_rule(&format!("verify/stack-map-{rule}"));
    }
    run(52, "return, StackMapTable bytes { 00 01 05 }")
        .rejects("VerifyError")
        .by_rule("verify/stack-map-offset");
    run(52, "return, StackMapTable bytes { }").accepts();
}

#[test]
fn tables_must_point_at_instructions() {
    for (rule, table) in [
        ("handler-start", "catch any from inside to b using b"),
        ("handler-end", "catch any from a to inside using b"),
        ("handler-target", "catch any from a to b using inside"),
    ] {
        let code = format!("a: inside: +1, sipush 1, b: return, {table}");
        run(52, &code)
            .rejects("ClassFormatError")
            .by_rule(&format!("verify/{rule}"))
            .saying("in method");
    }
}

#[test]
fn a_handler_sees_the_variables_from_before_a_store() {
    let handled = |range| {
        let start = "iconst_0, istore_0, fconst_0, a: fstore_0, b: nop, c: return";
        run(
            52,
            &format!(
                "{start}, h: frame locals int stack java/lang/Throwable, athrow, catch any {range} using h"
            ),
        )
    };
    handled("from a to b").accepts();
    handled("from a to c").by_rule("verify/handler-frame-mismatch");
}

#[test]
fn only_local_variables_make_a_frame_unconstructed() {
    let constructor = |frame| {
        agree(&class(
            52,
            &format!(
                "<init> ()V stack 1 locals 1 {{ aconst_null, athrow, frame {frame}, return }}"
            ),
        ))
    };
    constructor("locals int stack uninitialized-this").accepts();
    constructor("chop 1").accepts();
    constructor("same").by_rule("verify/return-before-super");
}

#[test]
fn protected_members_need_a_receiver_of_the_current_class() {
    let base = "class public super p/Base, field protected f I, method protected native m ()V
                method protected <init> ()V stack 1 locals 1 { aconst_null, athrow }";
    for version in [49, 52] {
        let attempt = |receiver, code| {
            let method =
                format!("static f (L{receiver};)V stack 3 locals 1 {{ aload_0, {code}, return }}");
            agree(&with_helpers(
                &format!("version {version}, class super A extends p/Base, method {method}"),
                &[base],
            ))
        };
        for code in [
            "getfield p/Base f I",
            "iconst_0, putfield p/Base f I",
            "invokevirtual p/Base m ()V",
        ] {
            attempt("A", code).accepts();
            attempt("p/Base", code)
                .rejects("VerifyError")
                .saying("Bad access to protected");
        }
        if version >= 50 || !dialect().spares_old_classes_protected_constructors() {
            attempt("A", "new p/Base, invokespecial p/Base <init> ()V")
                .saying("Bad access to protected");
        }
        run(version, "iconst_0, newarray int, invokevirtual java/lang/Object clone ()Ljava/lang/Object;, return")
            .accepts();
    }
}

#[test]
fn an_interface_cannot_use_the_protected_members_of_a_plain_object() {
    let call = |receiver| {
        agree(&format!(
            "version 52, class interface abstract A, method public static f (Ljava/lang/{receiver};)V stack 1 locals 1 {{
               aload_0, invokevirtual java/lang/Object finalize ()V, return }}"
        ))
    };
    call("Object").by_rule("verify/protected-method");
    call("String").accepts();
}

#[test]
fn instructions_of_no_fixed_length_are_found_anywhere_in_long_code() {
    for padding in (0..5).chain(120..132) {
        let code = |last| {
            let unusual =
                "iconst_0, wide istore 0, iconst_0, lookupswitch { default: a }, a: frame same";
            format!(
                "{}{unusual}, {}{last}",
                "nop, ".repeat(padding),
                "sipush -21846, pop, ".repeat(40)
            )
        };
        run(52, &code("return")).accepts();
        run(52, &code("bytes { 11 00 }")).by_rule("verify/malformed-instruction");
    }
}

#[test]
fn every_slot_of_a_long_frame_or_call_is_compared() {
    for place in [0, 7, 8, 15, 16, 19] {
        let types = |usual, odd| {
            (0..20)
                .map(|slot| if slot == place { odd } else { usual })
                .collect::<Vec<_>>()
        };
        let attempt = |code: String| {
            agree(&format!(
                "version 52, class A, method static f ({})V stack 20 locals 20 {{ {code}, return }}",
                "I".repeat(20)
            ))
        };
        let jump = |odd| {
            attempt(format!(
                "goto a, a: frame locals {}",
                types("int", odd).join(" ")
            ))
        };
        let call = |odd| {
            attempt(format!(
                "{}invokestatic A g ({})V",
                "iconst_0, ".repeat(20),
                types("I", odd).concat()
            ))
        };
        jump("top").accepts();
        jump("float").by_rule("verify/branch-frame-mismatch");
        call("Z").accepts();
        call("F").by_rule("verify/operand-type");
    }
}

#[test]
fn classes_whose_names_end_alike_are_told_apart() {
    let names = ["a/SameEnding", "b/SameEnding", "c/SameEnding"];
    let helpers = names.map(|name| format!("class public {name}"));
    for (local, result) in [(2, names[2]), (1, names[2]), (2, names[0])] {
        let parameters = names.map(|name| format!("L{name};")).concat();
        let method = format!(
            "static f ({parameters})L{result}; stack 1 locals 3 {{ aload {local}, areturn }}"
        );
        let fixture = with_helpers(
            &format!("version 52, class A, method {method}"),
            &helpers.each_ref().map(String::as_str),
        );
        assert_eq!(agree(&fixture).thrown().is_none(), names[local] == result);
    }
}
