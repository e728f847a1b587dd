//! Reads a class file, makes each of its methods start with a call to `Thread.yield`, and verifies the result.
//!
//! ```sh
//! cargo run --example edit_class -- Demo.class
//! ```

use std::error::Error;
use std::{env, fs};

use classproof::bytecode::op;
use classproof::classfile::model::{Class, Item, Operand};
use classproof::classfile::text;
use classproof::{Jdk, Memory, Verifier};

const SAMPLE: &str = "version 52, class public Demo
    method static sign (I)I stack 1 locals 1 { iload_0, ifge positive, iconst_m1, ireturn
        positive: frame same, iconst_1, ireturn }";

fn instrument(bytes: &[u8]) -> Result<Vec<u8>, Box<dyn Error>> {
    let mut class = Class::read(bytes);
    let target = class.pool.method("java/lang/Thread", "yield", "()V");
    for code in class
        .methods
        .iter_mut()
        .filter_map(|method| method.code_mut())
    {
        // Branches, handlers and frames refer to labels, so they move with their instructions.
        code.items
            .insert(0, Item::with(op::INVOKESTATIC, Operand::Constant(target)));
    }
    Ok(class.write()?)
}

fn main() -> Result<(), Box<dyn Error>> {
    let original = match env::args_os().nth(1) {
        Some(path) => fs::read(path)?,
        None => text::assemble(SAMPLE)?,
    };
    let edited = instrument(&original)?;
    print!("{}", text::print(&edited));

    let name = classproof::classfile::name_of(&edited).ok_or("that is no class file")?;
    let classes = Memory::new("edited").with_class(&name.dotted(), edited);
    let report = Verifier::new(&Jdk::find(None)?).source(classes).run()?;
    match report.findings.first() {
        Some(finding) => Err(format!("{}: {}", finding.error, finding.message).into()),
        None => Ok(()),
    }
}

#[test]
fn the_edited_class_has_the_call() {
    let edited = instrument(&text::assemble(SAMPLE).unwrap()).unwrap();
    assert!(text::print(&edited).contains("invokestatic java/lang/Thread yield ()V"));
}
