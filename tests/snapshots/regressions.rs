//! Discrepancies that generated programs found, each cut down to one driver.

use crate::common::{self, Agreed};

/// Runs `code` after the classes, in the last loader that they name. A class that says `+new` gets a constructor.
#[track_caller]
fn run(classes: &[&str], code: &str) -> Agreed {
    let mut text = String::from("== loader app\n");
    let mut loader = "app";
    for class in classes {
        if let Some(line) = class.strip_prefix("== loader ") {
            loader = line.split(' ').next().unwrap();
            text += &format!("{class}\n");
            continue;
        }
        let superclass = class
            .split_once(" extends ")
            .map_or("java/lang/Object", |(_, rest)| &rest[..1]);
        let constructor = format!(
            "method public <init> ()V stack 1 locals 1 {{ aload_0, invokespecial {superclass} <init> ()V, return }}"
        );
        text += &format!(
            "== class\nversion 61, {}\n",
            class.replace("+new", &constructor)
        );
    }
    common::agree(&format!(
        "{text}== class\nversion 61, class public super Driver\n\
         method public static run ()Ljava/lang/String; stack 3 locals 0 {{ {code}, aconst_null, areturn }}\n\
         == run {loader} Driver"
    ))
}

fn new(class: &str) -> String {
    format!("new {class}, dup, invokespecial {class} <init> ()V")
}

const ABSTRACT_M: &str = "class public abstract interface I, method public abstract m ()V";
const DEFAULT_M: &str =
    "class public abstract interface I, method public m ()V stack 0 locals 1 { return }";
const OTHER_DEFAULT: &str = "method public other ()V stack 0 locals 1 { return }";
const SHARED: &str = "class public super S";
const CHILD: &str = "== loader web parent=app child-first";

#[test]
fn a_reference_resolves_to_the_stub_of_a_type_with_defaults() {
    let classes = [
        ABSTRACT_M,
        &format!("class public abstract interface J implements I, {OTHER_DEFAULT}"),
    ];
    run(&classes, "invokestatic @interface J m ()V").saying("Expected static method 'void J.m()'");
}

#[test]
fn a_stub_asks_its_loader_for_its_error() {
    let classes = [
        &format!("{ABSTRACT_M}, {OTHER_DEFAULT}"),
        "class public super C implements I, +new",
    ];
    run(&classes, &format!("{}, invokevirtual C m ()V", new("C")))
        .saying("Method C.m()V is abstract");
}

#[test]
fn a_superclasss_static_method_wins_over_a_stub() {
    let parent = "class public super P, method public static m ()V stack 0 locals 0 { return }";
    let classes = [
        &format!("{ABSTRACT_M}, {OTHER_DEFAULT}"),
        parent,
        "class public super C extends P implements I",
    ];
    run(&classes, "invokestatic C m ()V").accepts();
    run(&classes, "aconst_null, invokevirtual C m ()V")
        .saying("Expecting non-static method 'void P.m()'");
}

#[test]
fn a_private_namesake_keeps_a_default_method_from_a_subclass() {
    let parent =
        "class public super P implements I, +new, method private m ()V stack 0 locals 1 { return }";
    let classes = [DEFAULT_M, parent, "class public super C extends P, +new"];
    run(&classes, &format!("{}, invokeinterface I m ()V", new("C"))).rejects("AbstractMethodError");
}

#[test]
fn a_super_call_that_finds_nothing_names_the_interface() {
    let child = "class public super C extends P, +new, method public go ()V stack 1 locals 1 { aload_0, invokespecial P m ()V, return }";
    let classes = [ABSTRACT_M, "class public super P implements I, +new", child];
    run(&classes, &format!("{}, invokevirtual C go ()V", new("C"))).saying("'void I.m()'");
}

#[test]
fn a_reference_that_has_worked_fails_in_other_words() {
    let parent = "class public super P, +new, method public m ()V stack 0 locals 1 { return }";
    let classes = [
        parent,
        "class public super C extends P, +new, method public abstract m ()V",
    ];
    let call = |class| format!("{}, invokevirtual P m ()V", new(class));
    run(&classes, &call("C")).saying("Receiver class C");
    run(&classes, &format!("{}, {}", call("P"), call("C"))).saying("Missing implementation");
}

#[test]
fn a_static_fields_class_is_initialised_before_its_constraint_is_imposed() {
    let holder = "class public super H, field public static f LS;, \
                  method static <clinit> ()V stack 1 locals 0 { ldc @class S, return }";
    run(
        &[SHARED, holder, CHILD, SHARED],
        "ldc @class S, getstatic H f LS;",
    )
    .saying("when resolving field");
}

#[test]
fn a_handle_finds_its_member_before_it_loads_its_types() {
    run(
        &["class public super C"],
        "ldc @handle invokestatic C m (LAbsent;)V",
    )
    .rejects("NoSuchMethodError");
}

#[test]
fn a_handle_imposes_a_constraint_on_a_field_that_it_may_not_use() {
    let holder = "class public super H, field private static f LS;, \
                  method public static load ()V stack 1 locals 0 { ldc @class S, return }";
    let code = "invokestatic H load ()V, ldc @class S, ldc @handle getstatic H f LS;";
    run(&[SHARED, holder, CHILD, SHARED], code).saying("loader constraint violation");
}

/// Also `field_handles_ask_for_core_types`.
#[test]
fn a_method_type_asks_no_loader_for_the_classes_of_java_lang() {
    let holder = "class public super H, field public static f Ljava/lang/Runnable;";
    run(
        &[holder],
        "ldc @handle getstatic H f Ljava/lang/Runnable;, ldc @method-type ([Ljava/lang/Long;LH;)Ljava/lang/Byte;",
    )
    .accepts();
}

#[test]
fn a_handle_through_an_interface_meets_objects_protected_method() {
    let clone =
        "class public abstract interface I, method public abstract clone ()Ljava/lang/Object;";
    let classes = [clone, "class public abstract interface J implements I"];
    run(
        &classes,
        "ldc @handle invokeinterface J clone ()Ljava/lang/Object;",
    )
    .rejects("IllegalAccessError");
}

#[test]
fn a_handle_checks_the_kind_of_its_reference() {
    run(&[ABSTRACT_M], "ldc @handle invokevirtual I m ()V")
        .saying("Inconsistent constant pool data");
}

#[test]
fn a_missing_nest_host_is_named_with_slashes() {
    let member = "class public super C, method private static m ()V stack 0 locals 0 { return }, NestHost p/Host";
    run(&[member], "invokestatic C m ()V").saying("with host p/Host failed");
}

#[test]
fn a_conflict_lists_abstract_and_overridden_methods_too() {
    let with_default = |name| DEFAULT_M.replace("interface I", &format!("interface {name}"));
    let call = format!("{}, invokevirtual C m ()V", new("C"));
    let classes = [
        ABSTRACT_M,
        &with_default("J"),
        &with_default("K"),
        "class public super C implements J I K, +new",
    ];
    run(&classes, &call).saying("J.m I.m K.m");
    let classes = [
        DEFAULT_M,
        &with_default("J"),
        &with_default("K implements I"),
        "class public super C implements K J, +new",
    ];
    run(&classes, &call).saying("K.m I.m J.m");
}

#[test]
fn a_reference_that_has_selected_a_stub_has_worked() {
    let hidden =
        "class public super H implements I, +new, method m ()V stack 0 locals 1 { return }";
    let classes = [
        &format!("{ABSTRACT_M}, {OTHER_DEFAULT}"),
        "class public super C implements I, +new",
        hidden,
    ];
    let code = format!(
        "a: {}, invokeinterface I m ()V, b: aconst_null, areturn, catch any from a to b using c, \
         c: frame same stack java/lang/Throwable, pop, {}, invokeinterface I m ()V",
        new("C"),
        new("H")
    );
    run(&classes, &code).rejects("IllegalAccessError");
}

#[test]
fn a_private_namesake_keeps_a_default_method_from_replacing_a_stub() {
    let top = "class public super P, +new, method private m ()V stack 0 locals 1 { return }";
    let (stubbed, default) = (
        "class public super Q extends P implements I, +new",
        DEFAULT_M.replace(" I,", " J,"),
    );
    let bottom = "class public super C extends Q implements J, +new";
    let classes = [
        &format!("{ABSTRACT_M}, {OTHER_DEFAULT}"),
        &default,
        top,
        stubbed,
        bottom,
    ];
    run(&classes, &format!("{}, invokeinterface J m ()V", new("C"))).rejects("AbstractMethodError");
}

#[test]
fn a_stub_in_a_receiver_without_the_interface_leaves_the_reference_unresolved() {
    let classes = [
        ABSTRACT_M,
        &format!(
            "class public abstract interface J, method public abstract m ()V, {OTHER_DEFAULT}"
        ),
        "class public super C implements J, +new",
        "class public super D implements I, method public abstract m ()V, +new",
    ];
    let (first, second) = (new("C"), new("D"));
    let code = format!(
        "start: {first}, invokeinterface I m ()V, aconst_null, areturn\n\
         caught: frame same stack java/lang/Throwable, pop, {second}, invokeinterface I m ()V\n\
         catch any from start to caught using caught"
    );
    run(&classes, &code).saying("Selected method is 'abstract void D.m()'");
}

#[test]
fn a_virtual_call_selects_the_abstract_method_that_its_class_meets_first() {
    let again = "class public abstract interface J implements I, method public abstract m ()V";
    let call = |class: &str, named: &str| format!("{}, invokevirtual {named} m ()V", new(class));
    let below = "class public super D extends C implements J, +new";
    run(
        &[ABSTRACT_M, again, "class public super C implements J, +new"],
        &call("C", "C"),
    )
    .saying("Selected method is 'abstract void J.m()'");
    for interfaces in ["I", "J", "I J", "J I"] {
        let above = format!("class public super C implements {interfaces}, +new");
        for (class, named) in [("C", "C"), ("D", "C"), ("D", "D")] {
            run(&[ABSTRACT_M, again, &above, below], &call(class, named))
                .rejects("AbstractMethodError");
        }
    }
}

#[test]
fn a_resolved_call_misses_the_abstract_method_that_its_class_meets_first() {
    let classes = [
        ABSTRACT_M,
        "class public abstract interface J implements I, method public abstract m ()V",
        "class public super C implements J, +new",
        "class public super D extends C, method public m ()V stack 0 locals 1 { return }, +new",
    ];
    let code = format!(
        "{}, invokevirtual C m ()V, {}, invokevirtual C m ()V",
        new("D"),
        new("C")
    );
    run(&classes, &code).saying("Missing implementation");
}

#[test]
fn an_abstract_method_of_an_indirect_superinterface_is_resolved_before_that_of_a_direct_one() {
    let classes = [
        ABSTRACT_M,
        "class public abstract interface Direct, method public abstract m ()V",
        "class public abstract interface J implements I",
        "class public abstract interface K implements Direct J",
        "class public super C implements Direct J, +new",
        "class public super D implements K, +new",
    ];
    run(&classes, &format!("{}, invokevirtual C m ()V", new("C")))
        .saying("of interface I. Selected method");
    run(&classes, &format!("{}, invokeinterface K m ()V", new("D"))).saying("of interface I.");
    let call =
        run(&classes, &format!("{}, invokevirtual D m ()V", new("D"))).saying("of interface I.");
    assert!(!call.thrown().unwrap().message.contains("Selected method"));
}
