//! Where the instructions of a method start.

use crate::classfile::instruction::Instruction;
use crate::classfile::{ClassFile, Code, Reused, counted_rows, op, reused};
use crate::outcome::{Dialect, VerifyRule};
use crate::verify::failure::{Failure, Outcome, require};
use crate::verify::switch;

pub const STARTS_INSTRUCTION: u8 = 1;
pub const HAS_FRAME: u8 = 2;
pub const HANDLER_STARTS: u8 = 4;

/// The lengths of the opcodes from 202 on, which the JVM keeps for itself. It steps over them when it looks for the
/// starts of instructions, and refuses them only when it comes to check them. Zero is a `lookupswitch` in disguise.
const RESERVED_LENGTHS: &[u8] =
    &[1, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 1, 4, 4, 4, 2, 4, 3, 3, 0, 0, 2, 3, 1, 3, 3, 3, 1, 2, 1];
const FIRST_RESERVED: u8 = 202;
const FIRST_SHARED_ARCHIVE_OPCODE: u8 = 234;

/// The starts of instructions are found by an automaton that takes one shift for each byte. Its state is the number of
/// operand bytes to come, times `STEP`. For each byte, the row has at the bits of each state the one that follows.
static TRANSITIONS: [u32; 256] = {
    let mut rows = [0; 256];
    let mut byte = 0;
    while byte < rows.len() {
        let opens = match op::fixed_length(byte as u8) {
            0 => LOST,
            length => (length as u32 - 1) * STEP,
        };
        rows[byte] = opens | STEP << (2 * STEP) | (2 * STEP) << (3 * STEP) | (3 * STEP) << (4 * STEP) | LOST << LOST;
        byte += 1;
    }
    rows
};
const STEP: u32 = 5;
const BETWEEN: u32 = 0;
/// The state after an instruction of no fixed length, until the end of a `STRETCH` of bytes.
const LOST: u32 = 5 * STEP;
const STRETCH: usize = 128;

pub struct Layout<'a> {
    pub code: &'a [u8],
    /// Those past the end of the code are left over from earlier methods.
    marks: Reused<u8>,
    dialect: Dialect,
}

impl<'a> Layout<'a> {
    pub fn new(dialect: Dialect) -> Self {
        Self { code: &[], marks: reused!(u8), dialect }
    }

    pub fn mark_instructions(&mut self, code: &'a [u8]) -> Outcome {
        let malformed = |offset| Box::<Failure>::from(VerifyRule::MalformedInstruction).at(offset);
        self.code = code;
        if self.marks.len() < code.len() {
            self.marks.resize(code.len(), 0);
        }
        let (mut start, mut state) = (0, BETWEEN);
        while start < code.len() {
            let end = code.len().min(start + STRETCH);
            for (mark, &byte) in self.marks[start..end].iter_mut().zip(&code[start..end]) {
                *mark = if state % u32::BITS == BETWEEN { STARTS_INSTRUCTION } else { 0 };
                state = TRANSITIONS[usize::from(byte)].wrapping_shr(state);
            }
            start = end;
            if state % u32::BITS == LOST {
                let unusual = self.last_start_before(end);
                let Some(length) = self.unusual_length(unusual).filter(|length| unusual + length <= code.len()) else {
                    return Err(malformed(unusual));
                };
                (start, state) = (unusual + length, BETWEEN);
                self.marks[unusual + 1..start].fill(0);
            }
        }
        if state % u32::BITS == BETWEEN { Ok(()) } else { Err(malformed(self.last_start_before(code.len()))) }
    }

    fn last_start_before(&self, end: usize) -> usize {
        self.marks[..end].iter().rposition(|&mark| mark != 0).unwrap_or(0)
    }

    /// The instruction at a marked offset.
    pub fn instruction(&self, offset: usize) -> Instruction<'a> {
        self.instruction_starting_with(self.code[offset], offset)
    }

    #[inline(always)]
    pub fn instruction_starting_with(&self, first: u8, offset: usize) -> Instruction<'a> {
        let rest = &self.code[offset..];
        let (opcode, length) = match op::fixed_length(first) {
            0 => (rest[usize::from(first == op::WIDE)], self.unusual_length(offset).unwrap_or(rest.len())),
            length => (first, length),
        };
        Instruction { offset, opcode, bytes: &rest[..length] }
    }

    #[inline(never)]
    fn unusual_length(&self, offset: usize) -> Option<usize> {
        match self.code[offset] {
            op::WIDE | op::TABLESWITCH => Some(Instruction::at(self.code, offset)?.bytes.len()),
            op::LOOKUPSWITCH => self.lookupswitch_length(offset),
            opcode @ FIRST_SHARED_ARCHIVE_OPCODE.. if !self.dialect.has_shared_archive_opcodes() => {
                (opcode == FIRST_SHARED_ARCHIVE_OPCODE).then_some(1)
            }
            opcode => match RESERVED_LENGTHS.get(usize::from(opcode - FIRST_RESERVED))? {
                0 => self.lookupswitch_length(offset),
                &length => Some(length.into()),
            },
        }
    }

    /// One without cases must not end the code.
    fn lookupswitch_length(&self, offset: usize) -> Option<usize> {
        let header = switch::word_offset(offset, 2) - offset;
        let cases = usize::try_from(switch::word(self.code, offset, 1)?).ok()?;
        (offset + header < self.code.len()).then_some(header + 8 * cases)
    }

    #[inline]
    pub fn marks(&self, offset: usize) -> u8 {
        if offset < self.code.len() { self.marks[offset] } else { 0 }
    }

    /// Adds a mark to an instruction.
    #[inline]
    pub fn mark(&mut self, offset: usize, mark: u8) {
        self.marks[offset] |= mark;
    }

    #[inline]
    pub fn is_instruction(&self, offset: usize) -> bool {
        self.marks(offset) != 0
    }

    /// Whether a range of instructions can end here.
    #[inline]
    pub fn is_boundary(&self, offset: usize) -> bool {
        offset == self.code.len() || self.is_instruction(offset)
    }

    pub fn is_new(&self, offset: usize) -> bool {
        self.is_instruction(offset) && self.code[offset] == op::NEW
    }

    pub fn check_local_variable_ranges(&self, file: &ClassFile, code: &Code) -> Outcome {
        for table in file.attributes_named(code.variables, "LocalVariableTable") {
            for [start, length, _, _, _] in counted_rows(table) {
                require!(self.is_instruction(start.into()), VerifyRule::VariableStart(start));
                require!(self.is_boundary(start.wrapping_add(length).into()), VerifyRule::VariableLength(length));
            }
        }
        Ok(())
    }
}
