//! Verifies a class that exists only in memory, as a bytecode generator's own tests would.
//!
//! `cargo run --example verify_bytes`

use classproof::{Jdk, Memory, Verifier};

/// `class Answer { static String get() { return 42; } }`, which no compiler would accept.
const ANSWER: &[&[u8]] = &[
    b"\xCA\xFE\xBA\xBE\0\0\0\x34",
    // The constant pool.
    b"\0\x08\x01\0\x06Answer\x07\0\x01\x01\0\x10java/lang/Object\x07\0\x03",
    b"\x01\0\x03get\x01\0\x14()Ljava/lang/String;\x01\0\x04Code",
    // The class, with no interfaces, no fields and one method.
    b"\0\x21\0\x02\0\x04\0\0\0\0\0\x01",
    // The method, whose code is `bipush 42, areturn`.
    b"\0\x09\0\x05\0\x06\0\x01\0\x07\0\0\0\x0F\0\x01\0\0\0\0\0\x03\x10\x2A\xB0\0\0\0\0",
    b"\0\0",
];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let jdk = Jdk::find(None)?;
    let classes = Memory::new("generated").with_class("Answer", ANSWER.concat());
    let report = Verifier::new(&jdk).source(classes).run()?;

    for finding in &report.findings {
        println!("{}: {}: {}", finding.class, finding.error, finding.message);
        for instruction in &finding.instructions {
            println!("{:>5}: {}", instruction.offset, instruction.text);
        }
        for fact in &finding.explanation {
            println!("  {fact}");
        }
    }
    Ok(())
}
