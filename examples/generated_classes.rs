//! Feeds generated class files to a tool of your own, in a property test.
//!
//! ```sh
//! cargo run --example generated_classes
//! ```
//!
//! In a libFuzzer target, hand `any_case` the fuzzer's bytes in place of proptest's.

use classproof::classfile::model::Class;
use classproof::dialect::Dialect;
use classproof::generate::{Unstructured, any_case};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::TestRunner;

/// Stands for your tool. This one reads a class file and writes it back.
fn rewrite(bytes: &[u8]) -> Vec<u8> {
    Class::read(bytes)
        .write()
        .expect("what was read can be written")
}

fn main() {
    let dialect = Dialect::of(17).expect("17 is a known release");
    let cases = vec(any::<u8>(), 0..2048)
        .prop_filter_map("these choices make no case", |choices| {
            any_case(&mut Unstructured::new(&choices), dialect).ok()
        });
    let outcome = TestRunner::deterministic().run(&cases, |case| {
        for class in case.classes() {
            prop_assert!(rewrite(&class.bytes) == class.bytes, "{}", case.to_text());
        }
        Ok(())
    });
    outcome.expect("the tool changes no class");
}

#[test]
fn the_tool_changes_no_class() {
    main();
}
