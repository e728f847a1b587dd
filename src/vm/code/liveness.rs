//! Control flow, and which local variables hold references.
//!
//! A local holds one where every path to that point stored one last. As on HotSpot's interpreter, it keeps its
//! object alive until then, whether or not it is read again.

use crate::bytecode::instruction::Instruction;
use crate::bytecode::op::{self, Operands};
use crate::classfile::Code;
use crate::vm::Method;

#[inline]
pub fn falls_through(opcode: u8) -> bool {
    !matches!(
        opcode,
        op::GOTO..=op::RETURN | op::ATHROW | op::GOTO_W | op::JSR_W
    )
}

/// The offsets that a branch or a switch may go to.
pub fn targets(instruction: Instruction<'_>) -> impl Iterator<Item = usize> {
    let operands = op::operands(instruction.opcode);
    let is_switch = matches!(
        operands,
        Some(Operands::TableSwitch | Operands::LookupSwitch)
    );
    let is_branch = matches!(operands, Some(Operands::Branch | Operands::WideBranch));
    let cases = is_switch
        .then(|| instruction.cases().map(|(_, target)| target))
        .into_iter()
        .flatten();
    cases
        .chain((is_switch || is_branch).then(|| instruction.target()))
        .map(|target| target as usize)
}

/// For a store, how the descriptor of what it stores starts.
pub fn stored_type(opcode: u8) -> Option<u8> {
    match opcode {
        op::ISTORE..=op::ASTORE => Some(b"IJFDL"[usize::from(opcode - op::ISTORE)]),
        op::ISTORE_0..=op::ASTORE_3 => Some(b"IJFDL"[usize::from(opcode - op::ISTORE_0) / 4]),
        _ => None,
    }
}

/// The locals that hold references just before the instruction at `offset`, in a method without subroutines.
pub fn reference_locals(method: Method, code: &Code, locals: usize, offset: u16) -> Vec<u16> {
    let groups = (0..locals)
        .step_by(64)
        .map(|first| (first, flow(method, code, first, offset)));
    groups
        .flat_map(|(first, bits)| {
            (0..64)
                .filter(move |bit| bits >> bit & 1 != 0)
                .map(move |bit| (first + bit) as u16)
        })
        .collect()
}

/// Solves the flow for the 64 locals from `first` on, a bit each.
fn flow(method: Method, code: &Code, first: usize, wanted: u16) -> u64 {
    let file = &method.klass.file;
    let bytecode = file.slice(code.instructions);
    let bit = |local: usize| {
        local
            .checked_sub(first)
            .and_then(|shift| 1u64.checked_shl(shift as u32))
            .unwrap_or(0)
    };
    let mut before: Vec<Option<u64>> = vec![None; bytecode.len()];
    let mut pending = vec![(0, method.reference_arguments().map(bit).sum::<u64>())];
    while let Some((offset, incoming)) = pending.pop() {
        let Some(instruction) = Instruction::at(bytecode, offset) else {
            continue;
        };
        let mut bits = before[offset].map_or(incoming, |known| known & incoming);
        if before[offset].replace(bits) == Some(bits) {
            continue;
        }
        let handlers = file
            .handlers(code)
            .filter(|handler| (handler.start..handler.end).contains(&(offset as u16)));
        pending.extend(handlers.map(|handler| (handler.target.into(), bits)));
        let local = usize::from(instruction.local());
        match stored_type(instruction.opcode) {
            Some(b'L') => bits |= bit(local),
            Some(b'J' | b'D') => bits &= !(bit(local) | bit(local + 1)),
            Some(_) => bits &= !bit(local),
            None => {}
        }
        let next = falls_through(instruction.opcode).then(|| instruction.end());
        pending.extend(
            targets(instruction)
                .chain(next)
                .map(|successor| (successor, bits)),
        );
    }
    before
        .get(usize::from(wanted))
        .copied()
        .flatten()
        .unwrap_or(0)
}
