//! Where the instructions of a method start.

use crate::bytecode::instruction::Instruction;
use crate::bytecode::{mark_starts, op};
use crate::classfile::{ClassFile, Code, counted_rows};
use crate::dialect::Dialect;
use crate::fault::VerifyRule;
use crate::verify::refusal::{Checked, Refusal, require};
use crate::verify::switch;

pub const STARTS_INSTRUCTION: u8 = true as u8;
pub const HAS_FRAME: u8 = 2;
pub const HANDLER_STARTS: u8 = 4;

/// The lengths of the opcodes from 202 on, which the JVM keeps for itself. It steps over them when it looks for the
/// starts of instructions, and refuses them only when it comes to check them. Zero is a `lookupswitch` in disguise.
const RESERVED_LENGTHS: &[u8] = &[
    1, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 1, 4, 4, 4, 2, 4, 3, 3, 0, 0, 2, 3, 1, 3,
    3, 3, 1, 2, 1,
];
pub const FIRST_RESERVED: u8 = 202;
pub const FIRST_SHARED_ARCHIVE_OPCODE: u8 = 234;

pub struct Layout<'a> {
    pub code: &'a [u8],
    /// Those past the end of the code are left over from earlier methods.
    marks: Vec<u8>,
    dialect: Dialect,
}

impl<'a> Layout<'a> {
    pub fn new(dialect: Dialect) -> Self {
        Self {
            code: &[],
            marks: Vec::new(),
            dialect,
        }
    }

    pub fn mark_instructions(&mut self, code: &'a [u8]) -> Checked {
        self.code = code;
        if self.marks.len() < code.len() {
            self.marks.resize(code.len(), 0);
        }
        let dialect = self.dialect;
        mark_starts(code, &mut self.marks, |offset| {
            unusual_length(code, offset, dialect)
        })
        .map_err(|offset| Box::<Refusal>::from(VerifyRule::MalformedInstruction).at(offset))
    }

    /// The instruction at a marked offset.
    pub fn instruction(&self, offset: usize) -> Instruction<'a> {
        self.instruction_starting_with(self.code[offset], offset)
    }

    #[inline(always)]
    pub fn instruction_starting_with(&self, first: u8, offset: usize) -> Instruction<'a> {
        let rest = &self.code[offset..];
        let (opcode, length) = match op::fixed_length(first) {
            0 => (
                rest[usize::from(first == op::WIDE)],
                unusual_length(self.code, offset, self.dialect).unwrap_or(rest.len()),
            ),
            length => (first, length),
        };
        Instruction {
            offset,
            opcode,
            bytes: &rest[..length],
        }
    }

    #[inline]
    pub fn marks(&self, offset: usize) -> u8 {
        if offset < self.code.len() {
            self.marks[offset]
        } else {
            0
        }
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

    pub fn check_local_variable_ranges(&self, file: &ClassFile, code: &Code) -> Checked {
        for table in file.variable_tables(code) {
            for [start, length, _, _, _] in counted_rows(table) {
                require!(
                    self.is_instruction(start.into()),
                    VerifyRule::VariableStart(start)
                );
                require!(
                    self.is_boundary(start.wrapping_add(length).into()),
                    VerifyRule::VariableLength(length)
                );
            }
        }
        Ok(())
    }
}

#[inline(never)]
fn unusual_length(code: &[u8], offset: usize, dialect: Dialect) -> Option<usize> {
    match code[offset] {
        op::WIDE | op::TABLESWITCH => Some(Instruction::at(code, offset)?.bytes.len()),
        op::LOOKUPSWITCH => lookupswitch_length(code, offset),
        FIRST_SHARED_ARCHIVE_OPCODE if !dialect.has_shared_archive_opcodes() => Some(1),
        FIRST_SHARED_ARCHIVE_OPCODE.. if !dialect.has_shared_archive_opcodes() => None,
        opcode => match RESERVED_LENGTHS.get(usize::from(opcode - FIRST_RESERVED))? {
            0 => lookupswitch_length(code, offset),
            &length => Some(length.into()),
        },
    }
}

/// One without cases must not end the code.
fn lookupswitch_length(code: &[u8], offset: usize) -> Option<usize> {
    let header = switch::word_offset(offset, 2) - offset;
    let cases = usize::try_from(switch::word(code, offset, 1)?).ok()?;
    (offset + header < code.len()).then_some(header + 8 * cases)
}
