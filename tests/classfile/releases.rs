//! Each way in which releases differ in the format, on the JDK that runs the tests.

use classproof::dialect::Dialect;
use classproof::fault::Rule;

use crate::{agree, class, parse};

/// The name of each difference, with a class that shows it.
const FIXTURES: &[(&str, &str)] = &[
    ("has_one_version_error", "version 44, class A"),
    ("refuses_old_minor_versions", "version 50.1, class A"),
    ("knows_dynamic_constants", "constant @dynamic 0 c I"),
    (
        "reads_narrow_code_attribute",
        "version 45.0, class A, method static m ()V { Code bytes { 00 00 0001 B1 0000 0000 } }",
    ),
    ("has_lax_class_names", "field f La//b;"),
    (
        "allows_trailing_slash_in_old_names",
        "version 48, class A, constant @class a/",
    ),
    (
        "checks_names_at_references",
        "constant @name-and-type a.b I",
    ),
    (
        "refuses_empty_descriptor_at_reference",
        r#"pool { #1 @field #3 #2, #2 @name-and-type #4 #5, #3 @class #4, #4 @utf8 A, #5 @utf8 "" }"#,
    ),
    (
        "checks_initializer_in_name_and_type",
        "constant @name-and-type <init> ()I",
    ),
    (
        "has_lax_initializers",
        "method static <clinit> (I)V stack 0 locals 1 { return }",
    ),
    (
        "has_lax_method_visibility",
        "version 49, class abstract interface A, method public private abstract m ()V",
    ),
    ("allows_repeated_metadata", "Signature I, Signature I"),
    (
        "ignores_enclosing_method_length",
        "EnclosingMethod bytes { 00 01 00 00 00 }",
    ),
    ("takes_name_before_checking_it", "version 52, class [I"),
    ("wrong_name_starts_with_actual", "version 52, class B"),
];

#[test]
fn each_difference_has_a_class_that_shows_it() {
    let (_, differences) = Dialect::differences()[0];
    assert_eq!(differences.len(), FIXTURES.len());
    for (difference, &(name, text)) in differences.iter().zip(FIXTURES) {
        assert_eq!(difference.name, name);
        agree(text);
        let outcome = |release| {
            let dialect = Dialect::of(release).unwrap();
            parse(&class(text), dialect, Some("A"))
                .err()
                .map(|fault| fault.message(dialect))
        };
        for &with in difference.releases {
            for without in Dialect::RELEASES
                .into_iter()
                .filter(|release| !difference.releases.contains(release))
            {
                assert_ne!(
                    outcome(with),
                    outcome(without),
                    "{name} on {with} and {without}"
                );
            }
        }
    }
}

#[test]
fn a_flaw_in_what_a_constructor_returns_is_not_looked_into() {
    agree("method <init> ()L; stack 0 locals 1 { return }").by_rule("illegal-method-descriptor");
}

#[test]
fn identifiers_follow_the_unicode_of_the_release() {
    // These became letters in versions 7, 11, 14 and 16 of Unicode.
    for letter in ['\u{37F}', '\u{560}', '\u{870}', '\u{1C89}'] {
        agree(&format!("version 48, class A, field \"{letter}\" I"));
    }
}

#[test]
fn preview_classes_need_the_option() {
    let bytes = class("version 69.65535, class A");
    assert!(parse(&bytes, Dialect::NEWEST.with_preview(true), None).is_ok());
}
