//! Where execution can go from an instruction, exceptions aside.

use super::effect::{EFFECTS, Effect};
use super::instruction::Instruction;

/// Whether the next instruction can follow this one at once. After `jsr` it follows only a `ret`.
#[inline]
pub fn falls_through(opcode: u8) -> bool {
    !matches!(
        EFFECTS[usize::from(opcode)],
        Effect::Goto
            | Effect::Jsr
            | Effect::Switch
            | Effect::Return(_)
            | Effect::Throw
            | Effect::Ret
    )
}

/// The offsets that a branch or a switch may jump to, the default last. In unverified code they may lie outside it.
pub fn targets(instruction: Instruction<'_>) -> impl Iterator<Item = usize> {
    let (cases, target) = match EFFECTS[usize::from(instruction.opcode)] {
        Effect::Switch => (Some(instruction.cases()), Some(instruction.target())),
        Effect::IfInts(_) | Effect::IfNull | Effect::IfSame | Effect::Goto | Effect::Jsr => {
            (None, Some(instruction.target()))
        }
        _ => (None, None),
    };
    let cases = cases.into_iter().flatten().map(|(_, target)| target);
    cases.chain(target).map(|target| target as usize)
}

/// The [`targets`], then the next instruction if this one [`falls_through`]. Where `ret` goes is not known here.
pub fn successors(instruction: Instruction<'_>) -> impl Iterator<Item = usize> {
    let next = falls_through(instruction.opcode).then(|| instruction.end());
    targets(instruction).chain(next)
}
