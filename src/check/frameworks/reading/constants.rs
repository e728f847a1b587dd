//! What a class file mentions.

use std::borrow::Cow;

use crate::bytecode::instruction::instructions;
use crate::bytecode::op;
use crate::classfile::{ClassFile, Constant, Member};
use crate::names::{Name, mutf8};

pub fn classes(file: &ClassFile) -> impl Iterator<Item = &[u8]> {
    (1..file.pool().count()).filter_map(|index| file.pool().class_name(index))
}

pub fn strings(file: &ClassFile) -> impl Iterator<Item = Cow<'_, str>> {
    (1..file.pool().count()).filter_map(|index| match file.pool().get(index)? {
        Constant::String { text } => Some(mutf8::decode(file.utf8(text))),
        _ => None,
    })
}

/// Each `X` of an `X.class` in its code.
pub fn class_literals(file: &ClassFile) -> impl Iterator<Item = &[u8]> {
    let codes = file
        .methods
        .iter()
        .filter_map(|method| method.code.as_ref());
    codes
        .flat_map(|code| instructions(file.slice(code.instructions)))
        .filter(|instruction| matches!(instruction.opcode, op::LDC | op::LDC_W))
        .filter_map(|instruction| file.pool().class_name(instruction.pool_index()))
}

/// The classes of a field or of a method's parameters, with their type arguments, as in `Provider<Database>`.
pub fn taken_types(file: &ClassFile, member: &Member) -> Vec<Name> {
    let signature = file.text_attribute(member.attributes, "Signature");
    let signature = signature.unwrap_or(file.utf8(member.descriptor));
    let taken = signature
        .split(|&byte| byte == b')')
        .next()
        .unwrap_or_default();
    let names = taken
        .split(|byte| b"<;".contains(byte))
        .filter_map(|piece| {
            let start = piece
                .iter()
                .position(|byte| !b"(>[+-*BCDFIJSZ".contains(byte))?;
            piece[start..].strip_prefix(b"L")
        });
    names.map(Name::from).collect()
}
