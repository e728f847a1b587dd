//! Which instructions of a verified method can follow which.

use crate::bytecode::flow::successors;
use crate::bytecode::instruction::Instruction;
use crate::bytecode::op;
use crate::classfile::Handler;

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
