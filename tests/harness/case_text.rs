//! The text form of cases.

use classproof::generate::{Action, Case, Delegation};

use crate::common::case;
use crate::support::GOOD;

const WIRED: &str = r#"// A comment.
== loader common import=api:web
version 52, class public Base
== class
version 52, class public Other
== loader web parent=common child-first
== class odd\u0020name\ud800
version 52, class public api/Page extends Base
== load common ""
== link web api/Page
"#;

#[test]
fn directives_describe_loaders_and_steps() {
    let wired = case(WIRED);
    let [common, web] = &wired.loaders[..] else {
        panic!("{wired:?}")
    };
    assert_eq!((common.classes.len(), common.imports[0].from), (2, 1));
    assert_eq!(
        (web.parent, web.delegation),
        (Some(0), Delegation::ChildFirst)
    );
    assert_eq!(*web.classes[0].name, *b"odd name\xED\xA0\x80");
    assert_eq!(
        (wired.steps[0].action, wired.steps[0].class.len()),
        (Action::Load, 0)
    );
    assert_eq!(case(&wired.to_text()), wired);
}

#[test]
fn a_lone_class_is_linked_in_a_loader_of_its_own() {
    let lone = case(GOOD);
    assert_eq!(lone, Case::linking(lone.loaders[0].classes[0].clone(), []));
}

#[test]
fn a_file_as_editors_save_it_is_the_same_case() {
    assert_eq!(
        case(&format!("\u{FEFF}{}", WIRED.replace('\n', "  \r\n"))),
        case(WIRED)
    );
}

#[test]
fn a_fault_is_reported_with_its_line() {
    for (text, line, words) in [
        ("== case 2", 1, "version 2"),
        ("== loader a\n== loader a", 2, "already"),
        ("== loader a parent=b\n== loader b", 1, "before its child"),
        ("== loader a sideways", 1, "sideways"),
        ("\n== link nobody A", 2, "nobody"),
        ("== loader a\n== link a \\u12", 2, "four hexadecimal"),
        (
            "== loader a\n== class\nversion 52\nclass A\nnonsense here",
            5,
            "nonsense",
        ),
        ("== frobnicate", 1, "expected"),
    ] {
        let error = Case::from_text(text).unwrap_err();
        assert!(
            error.line == line && error.problem.contains(words),
            "{text:?}: {error}"
        );
    }
}
