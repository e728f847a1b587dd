//! Turning labels back into offsets.

use hashbrown::HashMap;

use super::write::{Result, WriteError, Writer};
use super::{Code, Frame, Item, Label, Op, Operand, Switch, Type};
use crate::bytecode::op::{self, Operands};

/// Where the labels and frames of one method's code have come to lie.
#[derive(Default)]
pub(super) struct Layout<'a> {
    labels: HashMap<Label, i64>,
    frames: Vec<(i64, &'a Frame)>,
}

impl Layout<'_> {
    pub fn offset(&self, label: Label) -> Result<i64> {
        self.labels
            .get(&label)
            .copied()
            .ok_or(WriteError::UndefinedLabel(label))
    }
}

/// A branch distance that is filled in once all labels are placed.
struct Jump {
    /// Where it goes in the output.
    position: usize,
    is_wide: bool,
    from: i64,
    to: Label,
}

impl Writer {
    pub(super) fn code(&mut self, code: &Code) -> Result {
        self.u16(code.max_stack);
        self.u16(code.max_locals);
        let mut layout = Layout::default();
        self.sized(|writer| writer.instructions(&code.items, &mut layout))?;
        self.count(code.handlers.len(), "handlers")?;
        for handler in &code.handlers {
            for label in [handler.start, handler.end, handler.target] {
                self.offset(layout.offset(label)?)?;
            }
            self.u16(handler.catch_type);
        }
        self.attributes(&code.attributes, 0, &layout)
    }

    fn instructions<'a>(&mut self, items: &'a [Item], layout: &mut Layout<'a>) -> Result {
        let start = self.out.len();
        let mut jumps = Vec::new();
        for item in items {
            let here = (self.out.len() - start) as i64;
            match item {
                &Item::Label(label) => _ = layout.labels.insert(label, here),
                &Item::Astray(label, distance) => {
                    // Any offset fits in 33 bits, so this keeps later arithmetic from overflowing.
                    layout
                        .labels
                        .insert(label, here + distance.clamp(-1 << 40, 1 << 40));
                }
                Item::Frame(frame) => layout.frames.push((here, frame)),
                Item::Op(op) => self.op(op, here, &mut jumps),
                Item::Bytes(bytes) => self.out.extend_from_slice(bytes),
            }
        }
        for Jump {
            position,
            is_wide,
            from,
            to,
        } in jumps
        {
            let distance =
                i32::try_from(layout.offset(to)? - from).map_err(|_| WriteError::OutOfRange)?;
            if is_wide {
                self.out[position..position + 4].copy_from_slice(&distance.to_be_bytes());
            } else {
                let distance = i16::try_from(distance).map_err(|_| WriteError::OutOfRange)?;
                self.out[position..position + 2].copy_from_slice(&distance.to_be_bytes());
            }
        }
        Ok(())
    }

    fn op(
        &mut self,
        &Op {
            opcode,
            ref operand,
            wide,
        }: &Op,
        here: i64,
        jumps: &mut Vec<Jump>,
    ) {
        let is_wide = match *operand {
            Operand::Local(local) => wide || local > 255,
            Operand::Increment(local, amount) => {
                wide || local > 255 || i8::try_from(amount).is_err()
            }
            _ => wide,
        };
        if is_wide {
            self.out.push(op::WIDE);
        }
        let needs_ldc_w = opcode == op::LDC && matches!(operand, Operand::Constant(256..));
        let opcode = if needs_ldc_w { op::LDC_W } else { opcode };
        self.out.push(opcode);
        let layout = op::operands(opcode);
        let mut number = |number: u16, is_wide| {
            if is_wide {
                self.u16(number)
            } else {
                self.out.push(number as u8)
            }
        };
        match *operand {
            Operand::None => {}
            Operand::Number(value) => number(value as u16, layout == Some(Operands::Short)),
            Operand::Local(local) => number(local, is_wide),
            Operand::Increment(local, amount) => {
                number(local, is_wide);
                number(amount as u16, is_wide);
            }
            Operand::Constant(index) => number(index, opcode != op::LDC),
            Operand::Call(index, tail) => {
                self.u16(index);
                self.out.extend(tail);
            }
            Operand::Array(index, dimensions) => {
                self.u16(index);
                self.out.push(dimensions);
            }
            Operand::Branch(label) => {
                jumps.push(self.jump(layout == Some(Operands::WideBranch), here, label))
            }
            Operand::Switch(ref switch) => {
                self.switch(opcode == op::TABLESWITCH, switch, here, jumps)
            }
        }
    }

    fn jump(&mut self, is_wide: bool, from: i64, to: Label) -> Jump {
        let position = self.out.len();
        self.out.resize(position + if is_wide { 4 } else { 2 }, 0);
        Jump {
            position,
            is_wide,
            from,
            to,
        }
    }

    fn switch(&mut self, is_table: bool, switch: &Switch, here: i64, jumps: &mut Vec<Jump>) {
        self.out
            .extend_from_slice(&switch.padding[..3 - here as usize % 4]);
        jumps.push(self.jump(true, here, switch.default));
        let count = switch.cases.len() as i32;
        if is_table {
            let low = switch.cases.first().map_or(0, |&(key, _)| key);
            self.out.extend(low.to_be_bytes());
            self.out.extend(low.wrapping_add(count - 1).to_be_bytes());
        } else {
            self.out.extend(count.to_be_bytes());
        }
        for &(key, label) in &switch.cases {
            if !is_table {
                self.out.extend(key.to_be_bytes());
            }
            jumps.push(self.jump(true, here, label));
        }
    }

    pub(super) fn frames(&mut self, layout: &Layout<'_>) -> Result {
        self.count(layout.frames.len(), "frames")?;
        let mut previous = -1;
        for &(offset, frame) in &layout.frames {
            if offset == previous {
                return Err(WriteError::TwoFrames);
            }
            self.frame(frame, offset - previous - 1, layout)?;
            previous = offset;
        }
        Ok(())
    }

    fn frame(&mut self, frame: &Frame, delta: i64, layout: &Layout<'_>) -> Result {
        let kind = match *frame {
            Frame::Same if delta < 64 => delta as u8,
            Frame::SameLocals(_) if delta < 64 => 64 + delta as u8,
            Frame::SameLocals(_) => 247,
            Frame::Chop(count @ 1..=3) => 251 - count,
            Frame::Same => 251,
            Frame::Append(ref locals) if (1..=3).contains(&locals.len()) => {
                251 + locals.len() as u8
            }
            Frame::Full { .. } => 255,
            Frame::Chop(_) | Frame::Append(_) => return Err(WriteError::BadFrame),
        };
        self.out.push(kind);
        if kind >= 128 {
            self.offset(delta)?;
        }
        match frame {
            Frame::Same | Frame::Chop(_) => Ok(()),
            Frame::SameLocals(value) => self.frame_types(&[*value], layout),
            Frame::Append(locals) => self.frame_types(locals, layout),
            Frame::Full { locals, stack } => [locals, stack].into_iter().try_for_each(|types| {
                self.count(types.len(), "types in a frame")?;
                self.frame_types(types, layout)
            }),
        }
    }

    fn frame_types(&mut self, types: &[Type], layout: &Layout<'_>) -> Result {
        for &value in types {
            match value {
                Type::Object(index) => {
                    self.out.push(7);
                    self.u16(index);
                }
                Type::Uninitialized(label) => {
                    self.out.push(8);
                    self.offset(layout.offset(label)?)?;
                }
                _ => self.out.push(
                    Type::PLAIN
                        .iter()
                        .take_while(|&&plain| plain != value)
                        .count() as u8,
                ),
            }
        }
        Ok(())
    }
}
