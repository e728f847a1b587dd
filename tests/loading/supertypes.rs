//! What a class may extend and implement (JVMS 5.3.5).

use crate::common::dialect;
use crate::{THROWS, agree};

#[test]
fn a_supertype_must_exist_and_be_of_the_right_kind() {
    agree("class A extends Missing").by_rule("class-not-found");
    agree("class A extends java/lang/Runnable").by_rule("superclass-is-interface");
    let agreed = agree("class A implements java/lang/Number").by_rule("superinterface-is-class");
    assert_eq!(
        agreed.thrown().unwrap().message == "Implementing class",
        dialect().terse_linkage_messages()
    );
}

#[test]
fn a_supertype_must_be_accessible() {
    agree("class p/Base\nclass A extends p/Base").by_rule("inaccessible-superclass");
    agree("class abstract interface p/I\nclass A implements p/I")
        .by_rule("inaccessible-superinterface");
    agree("== loader app\nclass Base\n== loader web parent=app\nclass A extends Base")
        .rejects("IllegalAccessError");
    agree("class A extends jdk/internal/loader/URLClassPath").saying("does not export");
}

#[test]
fn final_classes_and_methods_stay_final() {
    let error = if dialect().final_violations_are_verify_errors() {
        "VerifyError"
    } else {
        "IncompatibleClassChangeError"
    };
    agree("class A extends java/lang/String")
        .by_rule("final-superclass")
        .rejects(error);
    agree("class A, method native notify ()V, method native wait (J)V")
        .by_rule("overrides-final-method")
        .rejects(error);
}

#[test]
fn a_final_method_that_cannot_be_overridden_can_be_redeclared() {
    for flags in ["private", "public static", ""] {
        agree(&format!(
            "class public p/Base, method {flags} final m ()V {THROWS}\nclass A extends p/Base, method m ()V {THROWS}"
        ))
        .accepts();
    }
}

#[test]
fn a_sealed_type_admits_only_listed_neighbours() {
    let sealed = "version 61, class public p/Base, PermittedSubclasses { A }";
    agree(&format!("{sealed}\nclass public A extends p/Base")).accepts();
    let agreed =
        agree(&format!("{sealed}\nclass public B extends p/Base")).by_rule("sealed-superclass");
    assert_eq!(
        agreed.thrown().unwrap().message.starts_with("Failed"),
        dialect().explains_sealing_failures()
    );
    agree(&format!("{sealed}\nclass A extends p/Base")).by_rule("sealed-superclass");
    agree(&format!(
        "== loader app\n{sealed}\n== loader web parent=app\nclass public A extends p/Base"
    ))
    .by_rule("sealed-superclass");
    agree("class A implements java/lang/constant/ConstantDesc").by_rule("sealed-superinterface");
}

#[test]
fn a_cycle_is_named_by_the_class_at_which_it_closes() {
    agree("class A extends A").by_rule("circularity");
    agree("== loader app\nclass public B extends C\nclass public C extends B\n== loader web parent=app\nclass A extends B\n== load web A")
        .by_rule("circularity");
    agree(
        "== loader app import=web:web
        class public abstract interface I implements web/J
        == loader web parent=app
        class public abstract interface web/J implements web/K
        class public abstract interface web/K implements I
        == link web web/J",
    )
    .saying("web/J");
}

#[test]
fn only_the_jdk_defines_classes_in_its_packages() {
    agree("class java/lang/Extra").by_rule("prohibited-package");
    agree("== loader app child-first\nclass javax/sql/RowSetEvent").accepts();
}

#[test]
fn a_loader_defines_a_name_once() {
    agree("class A\n== define app A\n== define app A").by_rule("duplicate-definition");
    agree(
        "== loader app\nclass A\n== loader web parent=app\nclass A\n== load web A\n== define web A",
    )
    .by_rule("duplicate-definition");
}

#[test]
fn long_messages_are_cut_where_the_jvm_cuts_them() {
    let (base, class) = (format!("p/{}", "B".repeat(1100)), "A".repeat(1100));
    agree(&format!(
        "class public {base}\nclass {class} implements {base}"
    ))
    .by_rule("superinterface-is-class");
    agree(&format!("class {base}\nclass {class} extends {base}"))
        .by_rule("inaccessible-superclass");
    agree(&format!("class {class}, method native notify ()V")).by_rule("overrides-final-method");
    agree(&format!("class {class} extends {base}")).by_rule("class-not-found");
}

#[test]
fn guards_reflection_superclasses() {
    let agreed = agree("class A extends jdk/internal/reflect/Reflection");
    assert_eq!(
        agreed.thrown().unwrap().rule == Some("reflection-superclass"),
        dialect().guards_reflection_superclasses()
    );
}

#[test]
fn has_magic_accessors() {
    // Only JDK 8 lets other loaders extend it, and then verifies nothing.
    let agreed = agree(
        "class A extends sun/reflect/MagicAccessorImpl, method m ()V stack 0 locals 1 { pop }",
    );
    assert!(
        agreed
            .thrown()
            .is_none_or(|thrown| thrown.rule == Some("class-not-found"))
    );
}

#[test]
fn platform_loader_defines_java_packages() {
    agree("class A extends java/sql/Date").accepts();
}

/// The count of constants depends on `stubs_reuse_constants`.
#[test]
fn the_verifier_sees_the_constants_of_stubs() {
    let messages = (1..32).map(|index| {
        let agreed = agree(&format!(
            "class interface abstract A, method public abstract one ()V, method public abstract two (I)V
             class interface abstract B implements A, method public m ()V stack 1 locals 1 {{ bytes {{ B9 00 {index:02X} 01 00 }} }}
             == link app B"
        ));
        agreed.thrown().unwrap().message.starts_with("Illegal type")
    });
    let in_pool = messages.filter(|&is_in_pool| is_in_pool).count();
    assert!((20..31).contains(&in_pool), "{in_pool}");
}
