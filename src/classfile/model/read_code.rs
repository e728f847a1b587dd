//! Turning a `Code` attribute's offsets into labels.

use std::collections::BTreeMap;

use super::read::Reader;
use super::shape::Place;
use super::{Code, Frame, Handler, Item, Label, Op, Operand, Switch, Type};
use crate::bytecode::instruction::Instruction;
use crate::bytecode::op::{self, Operands};
use crate::classfile::cursor::Cursor;

/// A label is numbered by its offset if that is below this, so that the text form shows offsets.
const FIRST_FAR_LABEL: u32 = 100_000;

/// The positions that one method's code and tables mention.
#[derive(Default)]
pub(super) struct Labels {
    by_offset: BTreeMap<i64, Label>,
    /// The offsets of the items that take up bytes, and the end of the code.
    boundaries: Vec<i64>,
    frames: Option<Vec<(i64, Frame)>>,
}

impl Reader<'_> {
    pub(super) fn code(&mut self, input: &mut Cursor<'_>) -> Option<Code> {
        self.labels = Labels::default();
        let (max_stack, max_locals, length) = (input.u16()?, input.u16()?, input.u32()?);
        let instructions = self.labels.read_instructions(input.take(length as usize)?);
        let handlers = input.list(|input| {
            let mut label = || Some(self.labels.at(input.u16()?.into()));
            Some(Handler {
                start: label()?,
                end: label()?,
                target: label()?,
                catch_type: input.u16()?,
            })
        })?;
        let attributes = input.list(|input| self.attribute(input, Place::Code))?;
        let items = std::mem::take(&mut self.labels).interleave(instructions);
        Some(Code {
            max_stack,
            max_locals,
            items,
            handlers,
            attributes,
        })
    }
}

impl Labels {
    pub fn at(&mut self, offset: i64) -> Label {
        let near = u32::try_from(offset)
            .ok()
            .filter(|&offset| offset < FIRST_FAR_LABEL);
        let number = near.unwrap_or(FIRST_FAR_LABEL + self.by_offset.len() as u32);
        *self.by_offset.entry(offset).or_insert(Label(number))
    }

    fn read_instructions(&mut self, code: &[u8]) -> Vec<Item> {
        let mut items = Vec::new();
        let mut offset = 0;
        while offset < code.len() {
            self.boundaries.push(offset as i64);
            if let Some(instruction) = Instruction::at(code, offset) {
                items.push(Item::Op(self.op(instruction)));
                offset = instruction.end();
            } else {
                // An unknown opcode takes one byte, and a known one that is malformed takes all the rest.
                let end = if op::operands(code[offset]).is_none() {
                    offset + 1
                } else {
                    code.len()
                };
                items.push(Item::Bytes(code[offset..end].to_vec()));
                offset = end;
            }
        }
        self.boundaries.push(code.len() as i64);
        items
    }

    fn op(&mut self, instruction: Instruction<'_>) -> Op {
        let index = instruction.pool_index();
        let operand = match op::operands(instruction.opcode) {
            None | Some(Operands::None | Operands::Wide) => Operand::None,
            Some(Operands::Byte) => Operand::Number((instruction.byte(1) as i8).into()),
            Some(Operands::ArrayType) => Operand::Number(instruction.byte(1).into()),
            Some(Operands::Short) => Operand::Number(instruction.short(1) as i16),
            Some(Operands::Local) => Operand::Local(instruction.local()),
            Some(Operands::Increment) => {
                Operand::Increment(instruction.local(), instruction.increment())
            }
            Some(Operands::NarrowPool | Operands::Pool) => Operand::Constant(index),
            Some(Operands::InterfaceCall | Operands::DynamicCall) => {
                Operand::Call(index, [instruction.byte(3), instruction.byte(4)])
            }
            Some(Operands::MultiArray) => Operand::Array(index, instruction.byte(3)),
            Some(Operands::Branch | Operands::WideBranch) => {
                Operand::Branch(self.at(instruction.target()))
            }
            Some(Operands::TableSwitch | Operands::LookupSwitch) => {
                Operand::Switch(Box::new(Switch {
                    default: self.at(instruction.target()),
                    cases: instruction
                        .cases()
                        .map(|(key, target)| (key, self.at(target)))
                        .collect(),
                    padding: std::array::from_fn(|position| {
                        if position < 3 - instruction.offset % 4 {
                            instruction.byte(1 + position)
                        } else {
                            0
                        }
                    }),
                }))
            }
        };
        Op {
            opcode: instruction.opcode,
            operand,
            wide: instruction.is_wide(),
        }
    }

    /// Reads the method's one `StackMapTable`, if writing its frames would give the same bytes.
    pub fn read_frames(&mut self, input: &mut Cursor<'_>) -> Option<()> {
        let mut offset = -1;
        let frames = input.list(|input| {
            let (delta, frame) = self.frame(input)?;
            offset += i64::from(delta) + 1;
            self.boundaries.binary_search(&offset).ok()?;
            Some((offset, frame))
        })?;
        if self.frames.is_some() || !input.rest().is_empty() {
            return None;
        }
        self.frames = Some(frames);
        Some(())
    }

    fn frame(&mut self, input: &mut Cursor<'_>) -> Option<(u16, Frame)> {
        let kind = input.u8()?;
        let delta = if kind < 128 {
            u16::from(kind % 64)
        } else {
            input.u16()?
        };
        let frame = match kind {
            247 | 251 if delta < 64 => return None,
            0..64 | 251 => Frame::Same,
            64..128 | 247 => Frame::SameLocals(self.frame_type(input)?),
            128..247 => return None,
            248..=250 => Frame::Chop(251 - kind),
            252..=254 => Frame::Append(
                (251..kind)
                    .map(|_| self.frame_type(input))
                    .collect::<Option<_>>()?,
            ),
            255 => Frame::Full {
                locals: input.list(|input| self.frame_type(input))?,
                stack: input.list(|input| self.frame_type(input))?,
            },
        };
        Some((delta, frame))
    }

    fn frame_type(&mut self, input: &mut Cursor<'_>) -> Option<Type> {
        match input.u8()? {
            7 => Some(Type::Object(input.u16()?)),
            8 => Some(Type::Uninitialized(self.at(input.u16()?.into()))),
            plain => Type::PLAIN.get(usize::from(plain)).copied(),
        }
    }

    /// Puts each label and frame before the instruction that it belongs to.
    fn interleave(self, instructions: Vec<Item>) -> Vec<Item> {
        let mut items = Vec::with_capacity(instructions.len() + 2 * self.by_offset.len());
        let mut labels = self.by_offset.into_iter().peekable();
        let mut frames = self.frames.into_iter().flatten().peekable();
        let mut instructions = instructions.into_iter();
        for (position, &here) in self.boundaries.iter().enumerate() {
            let next = self
                .boundaries
                .get(position + 1)
                .copied()
                .unwrap_or(i64::MAX);
            while let Some((offset, label)) = labels.next_if(|&(offset, _)| offset < next) {
                items.push(if offset == here {
                    Item::Label(label)
                } else {
                    Item::Astray(label, offset - here)
                });
            }
            items.extend(
                frames
                    .next_if(|&(offset, _)| offset == here)
                    .map(|(_, frame)| Item::Frame(frame)),
            );
            items.extend(instructions.next());
        }
        items
    }
}
