//! Type inference, subroutines and the fall-back of version 50.

use crate::common::agree;
use crate::{class, refuse, run, with_helpers};

#[test]
fn dead_code_has_its_operands_checked_but_not_its_types() {
    run(49, "return, iadd, athrow").accepts();
    refuse(
        49,
        &[
            ("old-local-index", "return, iload 4"),
            ("old-pool-index", "return, getstatic #999"),
            ("old-branch-target", "return, x: +1, goto x"),
            (
                "old-special-call-unrelated",
                "return, invokespecial java/lang/String m ()V",
            ),
            ("old-truncated-instruction", "return, bytes { 11 00 }"),
            (
                "old-truncated-instruction",
                "bytes { AB 00 00 00 00 00 00 00 00 00 00 01 }",
            ),
            (
                "old-malformed-instruction",
                "bytes { AA 00 00 00 00 00 00 00 7F FF FF FF 80 00 00 00 00 00 00 00 }",
            ),
        ],
    );
}

#[test]
fn handlers_are_checked_from_the_last_to_the_first() {
    let (range, not_throwable) = (
        "catch any from a to b using a",
        "catch java/lang/String from a to b using b",
    );
    run(49, &format!("a: nop, b: return, {not_throwable}, {range}"))
        .by_rule("verify/old-handler-target");
    run(49, &format!("a: nop, b: return, {range}, {not_throwable}"))
        .by_rule("verify/old-catch-type");
    run(
        49,
        "a: nop, b: return, h: return, catch X from a to b using h, catch Y from a to b using h",
    )
    .saying("Y");
}

#[test]
fn merging_loads_classes_that_type_checking_does_not() {
    let code = "iconst_0, ifeq a, getstatic A f LX;, goto b, a: frame same, getstatic A f LY;
                b: frame same stack java/lang/Object, return";
    run(49, code).rejects("NoClassDefFoundError");
    run(50, code).accepts();
    run(52, code).accepts();
}

#[test]
fn every_variable_after_the_first_that_changes_is_merged() {
    let code = "iconst_0, ifeq a, iconst_0, istore_0, getstatic A f LX;, astore_1, goto b
                a: getstatic A f LY;, astore_1, b: return";
    run(49, code).rejects("NoClassDefFoundError").saying("X");
}

#[test]
fn a_class_without_code_still_asks_its_loader_for_object() {
    agree("version 49, class A extends java/util/Date").accepts();
}

#[test]
fn a_common_superclass_need_not_be_the_one_that_the_loader_knows_by_its_name() {
    let merged = "iconst_0, ifeq a, getstatic A f LLeft;, goto b, a: getstatic A f LRight;, b: putstatic A f LBase;, return";
    let case = |own_base| {
        format!(
            "== loader parent\n== class\nversion 52, class public Base
             \n== class\nversion 52, class public Left extends Base\n== class\nversion 52, class public Right extends Base
             \n== loader child parent=parent child-first\n== class\n{}\n{own_base}\n== link child A",
            class(49, &format!("static f ()V stack 1 locals 0 {{ {merged} }}"))
        )
    };
    agree(&case("")).accepts();
    agree(&case("== class\nversion 52, class public Base")).by_rule("verify/old-field-value");
}

#[test]
fn a_subroutine_keeps_the_variables_that_it_does_not_use() {
    let callers =
        "iconst_0, istore_0, jsr s, iload_0, fconst_0, fstore_0, pop, jsr s, fload_0, return";
    run(49, &format!("{callers}, s: astore_1, ret 1")).accepts();
    run(
        49,
        &format!("{callers}, s: astore_1, aconst_null, astore_0, ret 1"),
    )
    .by_rule("verify/old-local-type");
}

#[test]
fn subroutines_nest_and_return_once() {
    refuse(
        49,
        &[
            (
                "old-recursive-subroutine",
                "s: jsr t, return, t: pop, jsr t",
            ),
            (
                "old-second-ret",
                "jsr s, return, s: astore_0, iconst_0, ifeq t, ret 0, t: ret 0",
            ),
            (
                "old-ret-outside-subroutine",
                "jsr s, goto r, s: astore_0, r: ret 0",
            ),
            (
                "old-load-of-return-address",
                "jsr s, return, s: astore_0, aload_0",
            ),
            (
                "old-local-type",
                "new A, astore_0, jsr s, return, s: astore_1, aload_0",
            ),
        ],
    );
}

#[test]
fn verified_subroutines_can_still_confuse_the_collector() {
    for code in [
        // The third call is never reached, but is returned to.
        "jsr s, jsr spin, jsr s, spin: goto spin, s: astore_0, ret 0",
        // The inner subroutine mixes up a variable that it never uses.
        "jsr outer, return, outer: astore_0, iconst_0, ifeq other, jsr inner, ret 0
         other: iconst_0, istore_0, jsr inner, return, inner: astore_1, ret 1",
    ] {
        run(49, code)
            .rejects("LinkageError")
            .by_rule("verify/subroutine-confuses-collector");
    }
}

#[test]
fn a_constructor_cannot_return_after_catching_from_super() {
    let constructor = |handler| {
        let call = "a: aload_0, invokespecial java/lang/Object <init> ()V, b: return";
        agree(&class(
            49,
            &format!(
                "<init> ()V stack 1 locals 1 {{ {call}, h: {handler}, catch any from a to b using h }}"
            ),
        ))
    };
    constructor("athrow").accepts();
    constructor("areturn").by_rule("verify/old-return-after-failed-super");
}

#[test]
fn a_constructor_may_store_this_in_its_own_field_before_super() {
    let subject = |version| {
        format!(
            "version {version}, class A, field f LA;, method <init> ()V stack 2 locals 1 {{
               aload_0, dup, putfield A f LA;, aconst_null, athrow }}"
        )
    };
    agree(&subject(49)).accepts();
    agree(&subject(52)).by_rule("verify/operand-type");
}

#[test]
fn version_50_falls_back_unless_its_stack_map_is_unreadable() {
    run(50, "goto a, a: return").accepts();
    run(50, "jsr s, return, s: astore_0, ret 0").accepts();
    run(50, "nop, return, StackMapTable bytes { 00 01 FA 00 00 }").accepts();
    run(50, "nop, return, StackMapTable bytes { 00 01 40 09 }").rejects("ClassFormatError");
}

#[test]
fn a_failed_fallback_has_the_old_error_and_the_new_message() {
    run(50, "goto a, a: pop")
        .rejects("VerifyError")
        .saying("Expecting a stackmap frame");
    run(50, "a: nop, b: return, catch any from a to b using a")
        .rejects("ClassFormatError")
        .saying("Expecting a stackmap");
    let unrelated = class(
        50,
        "static f (LX;)LY; stack 1 locals 1 { goto a, a: aload_0, areturn }",
    );
    agree(&with_helpers(&unrelated, &["class Y"])).rejects("NoClassDefFoundError");
}

#[test]
fn a_failed_fallback_can_take_its_error_and_its_message_from_different_methods() {
    let bad_table =
        "method static g ()V stack 1 locals 0 { a: nop, b: return, catch any from a to b using a }";
    let fixture = class(
        50,
        &format!("static f ()V stack 0 locals 0 {{ pop }}, {bad_table}"),
    );
    let agreed = agree(&fixture);
    assert_eq!(agreed.comparison.steps[0].subject.thrown.len(), 4);
}

#[test]
fn a_long_message_is_cut() {
    for length in [960, 975, 990, 2_000] {
        let method = format!(
            "static {} ()V stack 0 locals 0 {{ pop }}",
            "m".repeat(length)
        );
        agree(&class(49, &method)).by_rule("verify/old-stack-underflow");
    }
}

#[test]
fn an_array_is_no_catch_type() {
    run(49, "a: nop, b: return, catch [I from a to b using b").by_rule("verify/old-catch-type");
    run(
        49,
        "a: nop, b: return, catch [LMissing; from a to b using b",
    )
    .rejects("NoClassDefFoundError");
}

#[test]
fn a_superclass_is_asked_for_only_once_an_instruction_gets_to_its_name() {
    for code in [
        "fmul, invokeinterface Face m (LBase;)V",
        "invokevirtual A m ()LBase;",
        "getfield A f LBase;",
        "invokevirtual A m (LBase;)V",
        "aconst_null, getfield A f LBase;",
    ] {
        agree(&format!(
            "== loader parent\n== class\nversion 52, class public Base\n== class\nversion 52, class public Parent extends Base
             \n== loader child parent=parent\n== class
             version 49, class A extends Parent, method static f ()V stack 2 locals 0 {{ {code} }}\n== link child A"
        ))
        .rejects("VerifyError");
    }
}

#[test]
fn a_class_initialiser_cannot_be_called() {
    run(49, "aconst_null, invokeinterface Face <clinit> ()V, return")
        .by_rule("verify/old-internal-method-call");
}
