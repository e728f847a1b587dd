//! Which local variables hold references.
//!
//! A local holds one where every path to that point stored one last. As on HotSpot's interpreter, it keeps its
//! object alive until then, whether or not it is read again.

use crate::bytecode::instruction::Instruction;
use crate::bytecode::{flow, op};
use crate::classfile::Code;
use crate::vm::Method;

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
        .map(|first| (first, solve(method, code, first, offset)));
    groups
        .flat_map(|(first, bits)| {
            (0..64)
                .filter(move |bit| bits >> bit & 1 != 0)
                .map(move |bit| (first + bit) as u16)
        })
        .collect()
}

/// Solves the flow for the 64 locals from `first` on, a bit each.
fn solve(method: Method, code: &Code, first: usize, wanted: u16) -> u64 {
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
        pending.extend(flow::successors(instruction).map(|successor| (successor, bits)));
    }
    before
        .get(usize::from(wanted))
        .copied()
        .flatten()
        .unwrap_or(0)
}
