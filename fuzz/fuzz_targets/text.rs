//! Any text as a class or a case: it is refused with one of its lines, or gives bytes that print and assemble back.
#![no_main]

use classproof::classfile::text;
use classproof::generate::Case;
use libfuzzer_sys::fuzz_target;

fuzz_target!(|source: &str| {
    match text::assemble(source) {
        Ok(bytes) => assert_eq!(text::assemble(&text::print(&bytes)), Ok(bytes)),
        Err(error) => assert!((1..=source.lines().count().max(1)).contains(&error.line), "{error}"),
    }
    if let Ok(case) = Case::from_text(source)
        && !case.steps.is_empty()
    {
        assert!(Case::from_text(&case.to_text()).is_ok_and(|again| again == case), "{}", case.to_text());
    }
});
