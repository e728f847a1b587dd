//! The parts of a switch instruction that both verifiers check.

use crate::bytecode::instruction::Instruction;
use crate::bytecode::op;
use crate::classfile::Version;

/// The first version whose switches may be padded with anything.
const FREE_PADDING_VERSION: u16 = 51;

/// Where a word of the switch at `offset` lies. After the padding come the default, then the bounds or the count.
pub fn word_offset(offset: usize, word: usize) -> usize {
    (offset + 4) / 4 * 4 + 4 * word
}

pub fn word(code: &[u8], offset: usize, word: usize) -> Option<i32> {
    Some(i32::from_be_bytes(
        *code.get(word_offset(offset, word)..)?.first_chunk()?,
    ))
}

pub fn has_legal_padding(switch: Instruction<'_>, version: Version) -> bool {
    version.major >= FREE_PADDING_VERSION
        || (1..4 - switch.offset % 4).all(|position| switch.byte(position) == 0)
}

pub fn has_sorted_keys(switch: Instruction<'_>) -> bool {
    switch.opcode == op::TABLESWITCH || switch.cases().is_sorted_by(|one, next| one.0 < next.0)
}
