//! The loader constraints that preparation imposes (JVMS 5.4.2).

use crate::common::{Agreed, dialect};
use crate::{THROWS, agree};

/// A default method, which makes HotSpot give stubs to every type below.
const DEFAULT: &str = "method public other ()V stack 0 locals 1 { return }";

/// Links `A` of a child-first loader, which has a class `T` of its own, as its parent has.
#[track_caller]
fn link_after_loading_both(parent: &str, child: &str) -> Agreed {
    take(parent, child, "== load app T\n== load web T\n== link web A")
}

#[track_caller]
fn take(parent: &str, child: &str, steps: &str) -> Agreed {
    agree(&format!(
        "== loader app\nclass T\n{parent}\n== loader web parent=app child-first\nclass T\n{child}\n{steps}"
    ))
}

#[test]
fn a_constraint_fails_at_its_last_participant() {
    let base = "class public Base, method public native m (LT;)V";
    let subclass = "class A extends Base, method public native m (LT;)V";
    link_after_loading_both(base, subclass).by_rule("override-breaks-constraint");
    take(
        base,
        subclass,
        "== link web A\n== load app T\n== load web T",
    )
    .by_rule("load-breaks-constraint");
    take(base, subclass, "== link web A\n== load web T").accepts();
}

#[test]
fn an_implementation_is_bound_if_it_can_be_called() {
    let interface = "class public abstract interface I, method public abstract m ()[LT;";
    let implemented = |flags| {
        link_after_loading_both(
            interface,
            &format!("class A implements I, method {flags} m ()[LT;"),
        )
    };
    implemented("public native").by_rule("implementation-breaks-constraint");
    implemented("public abstract").accepts();
    implemented("protected native").accepts();
}

#[test]
fn a_stub_stands_for_the_method_that_a_superclass_lacks() {
    let interface = |default| {
        format!("class public abstract interface I, method public abstract m (LT;)V, {default}")
    };
    let classes = "class Base implements I\nclass A extends Base, method protected native m (LT;)V";
    link_after_loading_both(&interface(""), classes).by_rule("override-breaks-constraint");
    let agreed = link_after_loading_both(&interface(DEFAULT), classes);
    assert_eq!(
        agreed.thrown().is_some(),
        dialect().constrains_throwing_stubs()
    );
}

#[test]
fn a_stub_in_an_interface_binds_the_loader_of_that_interface() {
    let case = format!(
        "== loader app import=web:web
        class T
        class public abstract interface I, method public abstract m (LT;)V, {DEFAULT}
        class A implements web/J, method public native m (LT;)V
        == loader web parent=app child-first
        class T
        class public abstract interface web/J implements I
        == load app T
        == load web T
        == link app A"
    );
    agree(&case).by_rule("implementation-breaks-constraint");
}

#[test]
fn an_override_past_a_package_private_method_is_bound_from_version_51() {
    let classes = "class public Top, method public native m (LT;)V\nclass public Base extends Top, method native m (LT;)V";
    let subclass = |version| {
        format!("version {version}, class A extends Base, method public final native m (LT;)V")
    };
    link_after_loading_both(classes, &subclass(51)).by_rule("override-breaks-constraint");
    link_after_loading_both(classes, &subclass(50)).accepts();
}

#[test]
fn interfaces_above_the_direct_ones_are_bound_first() {
    let interfaces = "class public abstract interface First, method public abstract m (LT;)V
        class public abstract interface Above, method public abstract m (LT;)V
        class public abstract interface Second implements Above";
    link_after_loading_both(
        interfaces,
        "class A implements First Second, method public native m (LT;)V",
    )
    .saying("Above");
}

#[test]
fn binds_overrides_method_by_method() {
    let classes = "class public Top, method public native m ()LT;\nclass public Base extends Top, method public native m (LT;)V";
    let subclass =
        "class A extends Base, method public native m (LT;)V, method public native m ()LT;";
    let agreed = link_after_loading_both(classes, subclass);
    assert_eq!(
        agreed.comparison.steps[2].subject.thrown.len() == 2,
        dialect().binds_overrides_method_by_method()
    );
}

#[test]
fn interface_tables_see_private_methods() {
    let interface = format!("class public abstract interface I, method private m (LT;)V {THROWS}");
    let agreed = link_after_loading_both(
        &interface,
        "class A implements I, method public native m (LT;)V",
    );
    assert_eq!(
        agreed.thrown().is_some(),
        dialect().interface_tables_see_private_methods()
    );
}
