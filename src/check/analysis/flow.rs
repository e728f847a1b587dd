//! Which instructions of a verified method can follow which.

use crate::bytecode::instruction::Instruction;
use crate::bytecode::op::{self, Operands};
use crate::classfile::Handler;

/// The offsets at which execution can go on when `instruction` completes normally.
pub fn successors(instruction: Instruction<'_>) -> impl Iterator<Item = usize> {
    let (jumps, is_switch) = match op::operands(instruction.opcode) {
        Some(Operands::Branch | Operands::WideBranch) => (true, false),
        Some(Operands::TableSwitch | Operands::LookupSwitch) => (true, true),
        _ => (false, false),
    };
    let stops = is_switch
        || is_return(instruction)
        || matches!(
            instruction.opcode,
            op::GOTO | op::GOTO_W | op::RET | op::ATHROW
        );
    let cases = is_switch
        .then(|| instruction.cases().map(|(_, target)| target))
        .into_iter()
        .flatten();
    let targets = jumps
        .then(|| instruction.target())
        .into_iter()
        .chain(cases)
        .map(|target| target as usize);
    (!stops)
        .then(|| instruction.end())
        .into_iter()
        .chain(targets)
}

pub fn is_return(instruction: Instruction<'_>) -> bool {
    matches!(instruction.opcode, op::IRETURN..=op::RETURN)
}

pub fn is_conditional(instruction: Instruction<'_>) -> bool {
    matches!(
        instruction.opcode,
        op::IFEQ..=op::IF_ACMPNE | op::IFNULL | op::IFNONNULL
    )
}

pub fn covers(handler: &Handler, offset: usize) -> bool {
    (handler.start.into()..handler.end.into()).contains(&offset)
}

/// For each offset of `code`, whether execution can get there from `start`, through `handlers` too, if the
/// instructions that `completes` denies never complete normally.
pub fn reachable(
    code: &[u8],
    handlers: &[Handler],
    start: usize,
    completes: impl Fn(usize) -> bool,
) -> Vec<bool> {
    let mut is_reached = vec![false; code.len()];
    let mut pending = vec![start];
    while let Some(offset) = pending.pop() {
        let Some(instruction) = Instruction::at(code, offset).filter(|_| !is_reached[offset])
        else {
            continue;
        };
        is_reached[offset] = true;
        pending.extend(
            handlers
                .iter()
                .filter(|it| covers(it, offset))
                .map(|handler| usize::from(handler.target)),
        );
        pending.extend(successors(instruction).filter(|_| completes(offset)));
    }
    is_reached
}
