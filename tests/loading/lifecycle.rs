//! What loading checks, and what it leaves alone.

use crate::{THROWS, agree, common};

#[test]
fn interfaces_load_in_order_then_the_superclass_and_nothing_else() {
    let missing = |classes: &str| {
        let case = format!(
            "class A extends Base implements First Second, field f LUnused;\n{classes}\n== link app A"
        );
        agree(&case).thrown().map(|thrown| thrown.message.clone())
    };
    let (first, second) = (
        "class abstract interface First\n",
        "class abstract interface Second\n",
    );
    assert_eq!(missing("").as_deref(), Some("First"));
    assert_eq!(missing(first).as_deref(), Some("Second"));
    assert_eq!(
        missing(&format!("{first}{second}")).as_deref(),
        Some("Base")
    );
    assert_eq!(missing(&format!("{first}{second}class Base")), None);
}

#[test]
fn an_interface_is_loaded_before_the_rest_of_the_file_is_checked() {
    agree("class A implements Missing, field f V").rejects("NoClassDefFoundError");
    agree("class A extends Missing, field f V").rejects("ClassFormatError");
}

#[test]
fn bytes_of_another_class_are_the_wrong_name_each_time() {
    let agreed = common::agree("== class A\nversion 52, class B\n== load app A\n== load app A")
        .saying("wrong name");
    assert!(
        agreed
            .comparison
            .steps
            .iter()
            .all(|step| !step.is_accepted())
    );
}

#[test]
fn arrays_need_only_their_element_up_to_255_dimensions() {
    agree(&format!(
        "class A\n== load app {}LA;\n== load app [I",
        "[".repeat(255)
    ))
    .accepts();
    agree(&format!("class A\n== load app {}LA;", "[".repeat(256))).rejects("NoClassDefFoundError");
    agree("class A\n== load app [LMissing;").rejects("NoClassDefFoundError");
}

#[test]
fn an_array_is_an_object_that_is_cloneable_and_serializable() {
    for supertype in [
        "java/lang/Object",
        "java/lang/Cloneable",
        "java/io/Serializable",
    ] {
        agree(&format!(
            "class A, method static f ([LA;)L{supertype}; stack 1 locals 1 {{ aload_0, areturn }}"
        ))
        .accepts();
    }
    agree("class A, method static f ([LA;)LA; stack 1 locals 1 { aload_0, areturn }")
        .rejects("VerifyError");
}

#[test]
fn an_array_has_the_loader_of_its_element() {
    let case = common::case(
        "== loader app\n== class\nversion 52, class A\n== loader web parent=app\n== load web [[LA;",
    );
    common::agree_on(&case).accepts();
}

#[test]
fn the_format_is_checked_while_loading() {
    for (text, error) in [
        ("magic 0, version 52, class A", "ClassFormatError"),
        ("version 44, class A", "UnsupportedClassVersionError"),
        ("version 61.7, class A", "UnsupportedClassVersionError"),
        (
            "version 50, class A, constant @method-type ()V",
            "ClassFormatError",
        ),
        ("version 52, class A extends @int 1", "ClassFormatError"),
        (
            r#"version 52, class A, constant @utf8 "\x00""#,
            "ClassFormatError",
        ),
        ("version 52, class A, trailing { 00 }", "ClassFormatError"),
        ("version 52, class A extends none", "ClassFormatError"),
    ] {
        common::agree(&format!("== class A\n{text}\n== load app A")).rejects(error);
    }
    agree(r#"class A, constant @utf8 "\u0000\uD800", attribute Unknown bytes { FF }"#).accepts();
}

#[test]
fn the_rules_are_those_of_the_jvm_not_of_the_language() {
    agree(r#"class A, field "a b-c" I, method abstract m ()V"#).accepts();
    agree("class A implements java/lang/Runnable").accepts();
    agree("class Base, field final f I\nclass A extends Base, field f I").accepts();
    agree(&format!(
        "class Base, method final m ()I {THROWS}\nclass A extends Base, method native m ()J, method native m ()V"
    ))
    .accepts();
    agree("class A, method native m ()V, method static native m ()V").by_rule("duplicate-method");
}
