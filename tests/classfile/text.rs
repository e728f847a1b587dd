//! The text form as people write it.

use classproof::classfile::text::{assemble, print};

use crate::common;

/// The first example of the manual.
fn example() -> &'static str {
    include_str!("../../docs/text-form.md")
        .split("```\n")
        .nth(2)
        .unwrap()
}

#[test]
fn the_example_in_the_manual_links_and_prints_without_its_pool() {
    common::agree(example()).accepts();
    let printed = print(&assemble(example()).unwrap());
    assert_eq!(
        printed.lines().count(),
        example().lines().count(),
        "{printed}"
    );
}

#[test]
fn line_endings_a_byte_order_mark_and_trailing_spaces_change_nothing() {
    for ending in [" \t\r\n", " // a comment\r"] {
        let saved = format!("\u{FEFF}{}", example().replace('\n', ending));
        assert_eq!(assemble(&saved), assemble(example()));
    }
}

#[test]
fn constants_print_as_they_are_written() {
    for constant in [
        "-1",
        "5L",
        "-0.0f",
        "1e-7d",
        "@float inf",
        "@double 0xFFF8000000000001",
        r#""a\"\\\n\u0000\uD800é""#,
        r#""\xFF""#,
        "@class [I",
        r#"@class "static""#,
        "@handle invokestatic @interface I m ()V",
        "@dynamic 0 c I",
        "#999",
    ] {
        let line = format!("ldc_w {constant}\n");
        let printed = print(
            &assemble(&format!(
                "version 55, class A, method m ()V stack 1 locals 1 {{ {line} }}"
            ))
            .unwrap(),
        );
        assert!(printed.contains(&line), "{printed}");
    }
}

#[test]
fn instructions_widen_as_needed() {
    let loads: String = (0..300).map(|number| format!("ldc {number}\n")).collect();
    let text = format!(
        "version 52, class A, method m ()V stack 1 locals 1 {{ iload 256, iinc 1 128, {loads} }}"
    );
    let printed = print(&assemble(&text).unwrap());
    assert!(
        ["wide iload 256", "wide iinc 1 128", "ldc 0", "ldc_w 299"]
            .iter()
            .all(|line| printed.contains(line))
    );
}

#[test]
fn a_long_string_is_printed_once() {
    let (long, uses) = ("a".repeat(2000), "ldc #1, ".repeat(100));
    let pool = format!("pool {{ #1 @string #2, #2 @utf8 {long} }}");
    let bytes = assemble(&format!(
        "version 52, class A, method m ()V stack 1 locals 1 {{ {uses} }}, {pool}"
    ))
    .unwrap();
    assert_eq!(print(&bytes).matches(&long).count(), 1);
    assert_eq!(assemble(&print(&bytes)), Ok(bytes));
}

#[test]
fn an_error_names_its_line() {
    let far = format!(
        "method m ()V stack 0 locals 0 {{ goto end, {} end: }}",
        "nop, ".repeat(40_000)
    );
    let deep = format!("constant {}", "@class ".repeat(100_000));
    for (statement, message) in [
        (
            "feild f I",
            "expected a statement such as `class`, `field` or `method`, found `feild`",
        ),
        (
            "field f",
            "expected a name or a quoted string, found the end of the statement",
        ),
        ("class B", "there is a `class` statement already"),
        ("SourceFile \"A.java", "this string is never closed"),
        (
            "SourceFile #1",
            "#1 has no meaning without a `pool` statement",
        ),
        (
            "method m ()V { return }",
            "expected an attribute, or `stack` and `locals` before the code, found `return`",
        ),
        (
            "method m ()V stack 0 locals 0 { return",
            "this `{` is never closed",
        ),
        (
            "method m ()V stack 0 locals 0 { goto away }",
            "the label `away` is not defined",
        ),
        (
            "method m ()V stack 0 locals 0 { a:, a: }",
            "the label `a` is defined twice",
        ),
        (
            "method m ()V stack 0 locals 0 { bipush 128 }",
            "expected a number that fits in i8, found `128`",
        ),
        (&far, "in this code, a branch or an offset is out of range"),
        (&deep, "this is nested too deeply"),
    ] {
        let error =
            assemble(&format!("version 52\nclass A\n{statement}\n// the end\n")).unwrap_err();
        assert_eq!(error.to_string(), format!("line 3: {message}"));
    }
}

#[test]
fn a_later_version_of_the_form_is_refused() {
    assert_eq!(
        assemble("classproof 2").unwrap_err().to_string(),
        "line 1: only version 1 of the text form is supported"
    );
}
