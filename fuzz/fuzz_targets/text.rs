//! Any text as a class or a case: it is refused with one of its lines, or gives bytes that print and assemble back.
#![no_main]

use classproof::classfile::text;
use classproof::generate::Case;
use libfuzzer_sys::fuzz_target;

fuzz_target!(|source: &str| {
    // A carriage return on its own ends a line too.
    let lines = source
        .lines()
        .map(|line| 1 + line.matches('\r').count())
        .sum::<usize>();
    match text::assemble(source) {
        Ok(bytes) => assert_eq!(text::assemble(&text::print(&bytes)), Ok(bytes)),
        Err(error) => assert!((1..=lines.max(1)).contains(&error.line), "{error}"),
    }
    if let Ok(case) = Case::from_text(source)
        && !case.steps.is_empty()
    {
        // The cases themselves may differ, as a loader knows a class by a Java string, which a malformed name is not.
        let printed = case.to_text();
        assert!(
            Case::from_text(&printed).is_ok_and(|again| again.to_text() == printed),
            "{printed}"
        );
    }
});
