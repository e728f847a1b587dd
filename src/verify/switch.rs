//! The parts of a switch instruction that both verifiers check.

use crate::classfile::instruction::Instruction;
use crate::classfile::{Version, op};

/// The first version whose switches may be padded with anything.
const FREE_PADDING_VERSION: u16 = 51;

/// The words after the padding of the switch at `offset`: the default, then the bounds or the count.
pub fn header(code: &[u8], offset: usize) -> (usize, impl Fn(usize) -> Option<i32>) {
    let start = (offset + 4) & !3;
    (start - offset, move |word| Some(i32::from_be_bytes(*code.get(start + 4 * word..)?.first_chunk()?)))
}

pub fn has_legal_padding(switch: Instruction<'_>, version: Version) -> bool {
    version.major >= FREE_PADDING_VERSION || (1..4 - switch.offset % 4).all(|position| switch.byte(position) == 0)
}

pub fn has_sorted_keys(switch: Instruction<'_>) -> bool {
    switch.opcode == op::TABLESWITCH || switch.cases().is_sorted_by(|one, next| one.0 < next.0)
}
