//! Each way in which releases verify differently, on the JDK that runs the tests.

use crate::common::{Agreed, agree, dialect};
use crate::{class, run, with_helpers};

#[track_caller]
fn accepted_if(condition: bool, agreed: Agreed) {
    assert_eq!(
        agreed.thrown().is_none(),
        condition,
        "{:?}",
        agreed.thrown()
    );
}

#[track_caller]
fn worded_if(condition: bool, words: &str, agreed: Agreed) {
    let message = &agreed.thrown().expect("the class is refused").message;
    assert_eq!(message.contains(words), condition, "{message}");
}

#[test]
fn invokespecial_sees_through_methodref() {
    let subject = class(
        52,
        "f ()V stack 1 locals 1 { aload_0, invokespecial java/lang/Runnable run ()V, return }",
    );
    accepted_if(
        !dialect().invokespecial_sees_through_methodref(),
        agree(&subject),
    );
}

#[test]
fn follows_handlers_around_super_call() {
    let constructor = "<init> ()V stack 1 locals 1 { a: aload_0, invokespecial java/lang/Object <init> ()V, b: return
        h: frame locals uninitialized-this stack java/lang/Throwable, return, catch any from a to b using h }";
    worded_if(
        dialect().follows_handlers_around_super_call(),
        "try block",
        agree(&class(52, constructor)),
    );
}

#[test]
fn preloads_caught_throwable() {
    // Agreement covers the classes that are asked for.
    let handler = "h: frame same stack java/lang/Throwable, athrow, catch java/lang/Throwable from a to b using h";
    run(52, &format!("a: nop, b: return, {handler}")).accepts();
}

#[test]
fn prefixes_listed_offsets() {
    worded_if(
        dialect().prefixes_listed_offsets(),
        "0x0000000: 57b1",
        run(52, "pop, return"),
    );
}

#[test]
fn indents_unlisted_frames() {
    let refused = run(52, "return, StackMapTable bytes { 00 02 05 F5 00 00 }");
    worded_if(dialect().indents_unlisted_frames(), "(@5)\n    ", refused);
}

#[test]
fn a_narrow_result_is_named_as_it_is_declared() {
    let subject = class(52, "f ()B stack 1 locals 1 { aconst_null, areturn }");
    worded_if(true, "to byte (from method signature)", agree(&subject));
}

#[test]
fn reads_stack_map_by_length() {
    let is_by_length = dialect().reads_stack_map_by_length();
    accepted_if(
        is_by_length,
        run(52, "return, StackMapTable bytes { 00 00 40 }"),
    );
    worded_if(
        is_by_length,
        "wrong attribute size",
        run(52, "return, StackMapTable bytes { 00 01 }"),
    );
}

#[test]
fn bounds_jump_distance() {
    worded_if(
        dialect().bounds_jump_distance(),
        "Illegal target",
        run(52, "far: +70000, goto_w far"),
    );
}

#[test]
fn lets_arrays_pass_for_any_interface() {
    let code = "iconst_0, newarray int, putstatic A f Ljava/lang/Runnable;, return";
    accepted_if(
        dialect().lets_arrays_pass_for_any_interface(),
        run(52, code),
    );
}

#[test]
fn refuses_static_fields_of_arrays() {
    accepted_if(
        !dialect().refuses_static_fields_of_arrays(),
        run(52, "getstatic [I f I, return"),
    );
}

#[test]
fn lets_int_arrays_pass_for_narrower_ones() {
    let code = "iconst_0, newarray int, putstatic A f [C, return";
    accepted_if(
        dialect().lets_int_arrays_pass_for_narrower_ones(),
        run(52, code),
    );
}

#[test]
fn shuffles_top() {
    accepted_if(
        dialect().shuffles_top(),
        run(52, "iconst_0, frame same stack top, dup, return"),
    );
}

#[test]
fn spares_old_classes_protected_constructors() {
    let subject = "version 49, class A extends p/Parent, method static f ()V stack 1 locals 0 {
        new p/Parent, invokespecial p/Parent <init> ()V, return }";
    let base =
        "class public p/Base, method protected <init> ()V stack 1 locals 1 { aconst_null, athrow }";
    let case = with_helpers(subject, &["class public p/Parent extends p/Base", base]);
    accepted_if(
        dialect().spares_old_classes_protected_constructors(),
        agree(&case),
    );
}

#[test]
fn refuses_final_jsr() {
    accepted_if(!dialect().refuses_final_jsr(), run(49, "a: return, jsr a"));
}

#[test]
fn refuses_final_branch_with_subroutines() {
    accepted_if(
        !dialect().refuses_final_branch_with_subroutines(),
        run(49, "a: jsr b, b: return, ifeq a"),
    );
}

#[test]
fn checks_descriptors_when_verifying() {
    let is_late = dialect().checks_descriptors_when_verifying();
    worded_if(
        is_late,
        "Invalid method signature",
        agree(&class(52, "static f (La[b;)V stack 0 locals 1 { return }")),
    );
    worded_if(
        is_late,
        "Invalid method signature",
        run(52, "invokestatic A m ()La[b;, return"),
    );
    worded_if(
        is_late,
        "Invalid signature for field",
        run(52, "getstatic A f La[b;, return"),
    );
    worded_if(is_late, "Bad type", run(52, "getstatic A f L;, athrow"));
    accepted_if(
        is_late,
        run(
            52,
            "aconst_null, checkcast [L[I;, putstatic A f [[I, return",
        ),
    );
}

#[test]
fn has_shared_archive_opcodes() {
    worded_if(
        dialect().has_shared_archive_opcodes(),
        "Bad instruction: ec",
        run(52, "bytes { EC }, return"),
    );
}

#[test]
fn bounds_anewarray_dimensions() {
    let code = format!("iconst_0, anewarray {}I, return", "[".repeat(255));
    accepted_if(!dialect().bounds_anewarray_dimensions(), run(52, &code));
}

#[test]
fn infers_boolean_arrays_as_byte_arrays() {
    let code = "iconst_0, newarray boolean, putstatic A f [B, return";
    accepted_if(
        dialect().infers_boolean_arrays_as_byte_arrays(),
        run(49, code),
    );
}

#[test]
fn names_bad_table_method_by_descriptor() {
    let agreed = run(52, "return, StackMapTable bytes { 00 01 FA 00 00 }");
    worded_if(
        dialect().names_bad_table_method_by_descriptor(),
        "A.f()V",
        agreed,
    );
}

#[test]
fn words_unwanted_return_value_as_missing() {
    worded_if(
        dialect().words_unwanted_return_value_as_missing(),
        "Method expects",
        run(52, "iconst_0, ireturn"),
    );
}

#[test]
fn blames_getfield_for_protected_putfield() {
    let subject =
        "version 52, class A extends p/Base, method static f (Lp/Base;)V stack 2 locals 1 {
        aload_0, iconst_0, putfield p/Base f I, return }";
    let case = with_helpers(subject, &["class public p/Base, field protected f I"]);
    worded_if(
        dialect().blames_getfield_for_protected_putfield(),
        "getfield",
        agree(&case),
    );
}

#[test]
fn misspells_lookupswitch() {
    let agreed = run(
        50,
        "iconst_0, bytes { AB 00 01 00 00 00 0B 00 00 00 00 }, return",
    );
    worded_if(dialect().misspells_lookupswitch(), "lookswitch", agreed);
}

#[test]
fn misspells_uninitialized() {
    let agreed = run(49, "aconst_null, invokespecial A <init> ()V, return");
    worded_if(dialect().misspells_uninitialized(), "unitialized", agreed);
}

/// Only where the parser lets them through, by `has_lax_method_visibility`.
#[test]
fn type_inference_refuses_conflicting_visibilities_before_it_reads_the_code() {
    let agreed = agree(
        "version 47, class A, method public private <init> ()V stack 1 locals 1 { bytes { FF } }",
    );
    worded_if(
        dialect().has_lax_method_visibility(),
        "Inconsistent access bits",
        agreed,
    );
}

#[test]
fn a_handler_around_super_that_jumps_before_the_code_may_return() {
    let constructor = "<init> ()V stack 1 locals 1 { x: -9, a: aload_0, invokespecial java/lang/Object <init> ()V
        b: frame locals uninitialized-this stack java/lang/Throwable, goto x, catch any from a to b using b }";
    worded_if(
        dialect().follows_handlers_around_super_call(),
        "try block",
        agree(&class(52, constructor)),
    );
}

#[test]
fn a_fall_back_before_a_damaged_stack_map_leads_to_the_collectors_refusal() {
    let damaged = "method static first ()V stack 1 locals 0 { aconst_null, athrow, StackMapTable bytes { 00 01 } }";
    let spinning = "method <init> ()V stack 1 locals 1 { jsr s, jsr spin, jsr s, spin: goto spin, s: astore_0, ret 0 }";
    assert!(
        agree(&format!("version 50, class A, {damaged}, {spinning}"))
            .thrown()
            .is_some()
    );
}

/// Only where `has_magic_accessors` lets any loader extend the class; elsewhere it is missing.
#[test]
fn a_class_that_is_not_verified_still_has_its_subroutines_followed() {
    let header = "class A extends sun/reflect/MagicAccessorImpl";
    assert!(
        agree(&format!(
            "version 46, {header}, method m ()V stack 1 locals 1 {{ jsr end, end: }}"
        ))
        .thrown()
        .is_some()
    );
    agree(&format!(
        "version 50, {header}, method m ()V stack 0 locals 1 {{ pop }}, method <init> ()V stack 0 locals 1 {{ return }}"
    ));
}
