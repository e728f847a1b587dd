//! Every rule of the format, and what comes close to breaking one.

use std::collections::BTreeSet;

use classproof::classfile::name_of;
use classproof::dialect::Dialect;
use classproof::fault::{FormatFault, FormatRule, Rule};

use crate::{agree, class, common, parse};

fn fixtures() -> impl Iterator<Item = (&'static str, &'static str)> {
    include_str!("rules.txt")
        .lines()
        .filter(|line| !line.starts_with("//"))
        .filter_map(|line| line.split_once(": "))
}

fn fault(text: &str) -> FormatFault {
    parse(&class(text), Dialect::NEWEST, Some("A")).expect_err(text)
}

#[test]
fn the_jvm_agrees_on_a_class_that_breaks_each_rule() {
    for (rule, text) in fixtures() {
        assert_eq!(fault(text).rule(), rule);
        agree(text);
    }
    let covered: BTreeSet<_> = fixtures()
        .map(|(rule, _)| rule)
        .chain(["object-with-interface"])
        .collect();
    assert_eq!(covered, FormatFault::RULES.iter().copied().collect());
}

/// A loader refuses the name `java.lang.Object` before the JVM parses anything, so no case can show this rule.
#[test]
fn object_has_no_interfaces() {
    let bytes =
        class("version 52, class java/lang/Object extends none implements java/lang/Runnable");
    assert_eq!(
        parse(&bytes, Dialect::NEWEST, None).unwrap_err().kind(),
        FormatRule::ObjectWithInterface
    );
}

#[test]
fn a_file_that_ends_inside_method_parameters_has_its_own_rule() {
    let bytes = class("method native m (I)V { MethodParameters { first final } }");
    let fault = parse(&bytes[..bytes.len() - 3], Dialect::NEWEST, None).unwrap_err();
    assert_eq!(fault.rule(), FormatFault::RULE_WITH_ARBITRARY_MESSAGE);
}

#[test]
fn every_prefix_of_a_file_is_truncated() {
    let bytes = class(
        "field f J, method m ()V stack 0 locals 1 { return }, constant 1L, SourceFile A.java",
    );
    for length in 0..bytes.len() {
        let prefix = classproof::generate::Class::new("A", bytes[..length].to_vec());
        common::agree_on(&classproof::generate::Case::linking(prefix, [])).by_rule("truncated");
    }
}

#[test]
fn names_before_version_49_are_identifiers_with_loose_slashes() {
    for name in ["/a", "a/1", "a/é/b", "[La/;", "[Lp/\u{10400}/;", "a\\u0000"] {
        agree(&format!("version 48, class A, constant @class \"{name}\"")).accepts();
    }
    for name in ["1a", "a b", "a//b", "a\u{B7}", "\u{301}a"] {
        agree(&format!("version 48, class A, constant @class \"{name}\""))
            .by_rule("illegal-class-name");
    }
}

#[test]
fn a_separator_is_found_at_any_position() {
    for length in 1..20 {
        let name = "a".repeat(length);
        agree(&format!(
            "constant @class {name}/b, field {name} L{name}/b;"
        ))
        .accepts();
        agree(&format!("field {name}; I")).by_rule("illegal-field-name");
        agree(&format!("constant @utf8 \"{name}\\x00\"")).by_rule("malformed-utf8");
        agree(&format!("constant @class {name}//b"));
    }
}

#[test]
fn overlong_utf8_is_allowed_up_to_version_47() {
    agree(r#"version 47, class A, constant @utf8 "\xC1\x81""#).accepts();
    agree(r#"version 48, class A, constant @utf8 "\xC1\x81""#).by_rule("malformed-utf8");
    agree(r#"version 47, class A implements "java/io/Serializabl\xC1\xA5""#)
        .rejects("NoClassDefFoundError");
}

#[test]
fn equal_inner_classes_pass_once_the_attribute_is_dropped() {
    let namesakes = "pool { #1 @utf8 B, #2 @class #1, #3 @class #1 }";
    agree("InnerClasses { B none none, B A none, C none none, C none none }").accepts();
    agree("InnerClasses { B C none, C B none, D none none, D none none }").accepts();
    agree(&format!(
        "InnerClasses {{ #2 C none, #3 #2 none, #3 #2 none }}, {namesakes}"
    ))
    .accepts();
    agree(&format!(
        "InnerClasses {{ #2 none none, #3 none none, #2 none none }}, {namesakes}"
    ))
    .by_rule("duplicate-inner-class");
}

/// The JVM never gets to the end of this class, so it is not asked.
#[test]
fn a_cycle_behind_a_namesake_ends() {
    let rows = "#2 none none, #3 C none, C D none, C D none, D C none";
    let bytes = class(&format!(
        "InnerClasses {{ {rows} }}, pool {{ #1 @utf8 B, #2 @class #1, #3 @class #1 }}"
    ));
    assert!(parse(&bytes, Dialect::NEWEST, None).is_ok());
}

#[test]
fn attributes_are_skipped_in_versions_before_them() {
    agree("version 48, class A, Signature none, NestHost none, Record bytes { FF }").accepts();
}

#[test]
fn a_long_message_is_cut_where_the_jvm_cuts_it() {
    agree(&format!("field {}; I", "a".repeat(2000))).by_rule("illegal-field-name");
}

#[test]
fn a_fault_has_the_offset_of_its_item() {
    let at_fault = |text| class(text)[fault(text).offset()..].to_vec();
    assert!(at_fault("field f I, field final volatile g I").starts_with(&[0x00, 0x50]));
    assert!(at_fault("constant 1, constant @class #99").starts_with(&[7, 0, 99]));
    assert_eq!(at_fault("trailing { CA FE }"), [0xCA, 0xFE]);
}

#[test]
fn the_name_is_read_whatever_else_is_wrong() {
    assert_eq!(
        name_of(&class(
            "version 999, class p/B, damage after class missing 3 { }"
        )),
        Some("p/B".into())
    );
    assert_eq!(name_of(b"\xCA\xFE\xBA\xBE"), None);
}
