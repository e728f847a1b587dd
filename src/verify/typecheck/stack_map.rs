//! Reading `StackMapTable` (JVMS 4.7.4) into whole frames.

use super::layout::{self, Layout};
use crate::bytecode::types::Type;
use crate::classfile::Code;
use crate::fault::VerifyRule;
use crate::verify::context::Context;
use crate::verify::refusal::{Checked, require};
use crate::verify::slots::{Run, Slots};

pub struct StackMap {
    /// In the order of their offsets.
    pub frames: Vec<Frame>,
    /// The frame that has just been refused for standing at no instruction, with its offset.
    pub misplaced: Option<(usize, Frame)>,
    /// Frames with the same local variables share them.
    types: Slots,
    /// By offset, the number of the frame there. The others are left over from earlier methods.
    numbers: Vec<u16>,
}

#[derive(Clone, Copy)]
pub struct Frame {
    pub offset: u16,
    pub this_uninitialized: bool,
    locals: Place,
    stack: Place,
}

/// A range of [`StackMap::types`].
#[derive(Clone, Copy, Default)]
struct Place {
    start: u32,
    end: u32,
}

impl StackMap {
    pub fn new() -> Self {
        Self {
            frames: Vec::new(),
            misplaced: None,
            types: Slots::new(),
            numbers: Vec::new(),
        }
    }

    #[inline]
    pub fn locals(&self, frame: &Frame) -> Run<'_> {
        self.run(frame.locals)
    }

    #[inline]
    pub fn stack(&self, frame: &Frame) -> Run<'_> {
        self.run(frame.stack)
    }

    #[inline]
    fn run(&self, place: Place) -> Run<'_> {
        self.types.run(place.start as usize..place.end as usize)
    }

    /// The number of the frame at `offset`.
    #[inline]
    pub fn number_at(&self, offset: i64) -> Option<usize> {
        let number = usize::from(*self.numbers.get(usize::try_from(offset).ok()?)?);
        (i64::from(self.frames.get(number)?.offset) == offset).then_some(number)
    }

    /// Reads the frames of a method that starts with `locals`, and marks their instructions.
    pub fn read(
        &mut self,
        context: &mut Context<'_>,
        layout: &mut Layout<'_>,
        code: &Code,
        locals: &Slots,
    ) -> Checked {
        self.frames.clear();
        let rest = code
            .stack_map
            .map_or(&[][..], |span| context.file.slice(span));
        if rest.is_empty() {
            return Ok(());
        }
        if self.numbers.len() < layout.code.len() {
            self.numbers.resize(layout.code.len(), 0);
        }
        self.types.clear();
        self.types.extend(locals.whole());
        let mut frame = Frame {
            offset: 0,
            this_uninitialized: locals.first() == Some(&Type::UNINITIALIZED_THIS),
            locals: Place {
                start: 0,
                end: locals.len() as u32,
            },
            stack: Place::default(),
        };
        let mut reader = Reader {
            map: self,
            context,
            layout,
            code,
            rest,
        };
        let mut earliest = 0;
        let (count, is_read_by_length) = (
            reader.short()?,
            reader.context.dialect.reads_stack_map_by_length(),
        );
        for number in 0..count {
            require!(
                !(is_read_by_length && reader.rest.is_empty()),
                VerifyRule::StackMapLength
            );
            let offset = earliest + usize::from(reader.next_frame(&mut frame)?);
            if !reader.layout.is_instruction(offset) {
                reader.map.misplaced = Some((offset, frame));
                return Err(VerifyRule::StackMapOffset.into());
            }
            reader.layout.mark(offset, layout::HAS_FRAME);
            frame.offset = offset as u16;
            reader.map.numbers[offset] = number;
            reader.map.frames.push(frame);
            earliest = offset + 1;
        }
        let is_rest_ignored = count == 0 && is_read_by_length;
        require!(
            reader.rest.is_empty() || is_rest_ignored,
            VerifyRule::StackMapLength
        );
        Ok(())
    }
}

struct Reader<'r, 'a, 'c> {
    map: &'r mut StackMap,
    context: &'r mut Context<'a>,
    layout: &'r mut Layout<'c>,
    code: &'r Code,
    rest: &'a [u8],
}

impl Reader<'_, '_, '_> {
    fn byte(&mut self) -> Checked<u8> {
        self.rest
            .split_off_first()
            .copied()
            .ok_or_else(|| VerifyRule::StackMapTruncated.into())
    }

    fn short(&mut self) -> Checked<u16> {
        Ok(u16::from_be_bytes([self.byte()?, self.byte()?]))
    }

    /// Turns `frame` into the next one, and gives its `offset_delta`.
    fn next_frame(&mut self, frame: &mut Frame) -> Checked<u16> {
        let kind = self.byte()?;
        let delta = if kind < 128 {
            u16::from(kind % 64)
        } else {
            self.short()?
        };
        frame.stack = Place::default();
        match kind {
            0..64 | 251 => {}
            64..128 | 247 => {
                let start = self.end();
                let Some(value) = self.verification_type()? else {
                    return Err(VerifyRule::StackMapUninitialized.into());
                };
                self.map.types.push(value);
                frame.stack = self.place_from(start, self.code.max_stack)?;
            }
            128..247 => return Err(VerifyRule::StackMapFrameType.into()),
            248..251 => self.chop(frame, 251 - kind)?,
            252..255 => self.append(frame, kind - 251)?,
            255 => {
                let count = self.short()?;
                frame.locals = self.types(self.end(), count, self.code.max_locals)?;
                frame.this_uninitialized = self
                    .map
                    .locals(frame)
                    .types()
                    .contains(&Type::UNINITIALIZED_THIS);
                let count = self.short()?;
                frame.stack = self.types(self.end(), count, self.code.max_stack)?;
            }
        }
        Ok(delta)
    }

    fn chop(&mut self, frame: &mut Frame, count: u8) -> Checked {
        for _ in 0..count {
            let Some(last) = self.map.locals(frame).types().last() else {
                return Err(VerifyRule::StackMapFrameSize.into());
            };
            frame.locals.end -= 1 + u32::from(last.is_second_half());
        }
        if frame.this_uninitialized {
            self.context
                .budget
                .spend(self.map.locals(frame).types().len())?;
            frame.this_uninitialized = self
                .map
                .locals(frame)
                .types()
                .contains(&Type::UNINITIALIZED_THIS);
        }
        Ok(())
    }

    fn append(&mut self, frame: &mut Frame, count: u8) -> Checked {
        let Place { mut start, end } = frame.locals;
        if end != self.end() {
            let kept = start as usize..end as usize;
            self.context.budget.keep(kept.len())?;
            start = self.end();
            self.map.types.extend_from_within(kept);
        }
        let added = self.map.types.len();
        frame.locals = self.types(start, count.into(), self.code.max_locals)?;
        frame.this_uninitialized |= self.map.types[added..].contains(&Type::UNINITIALIZED_THIS);
        Ok(())
    }

    fn end(&self) -> u32 {
        self.map.types.len() as u32
    }

    /// Reads `count` more types for the list that begins at `start`, which may have `capacity` slots.
    fn types(&mut self, start: u32, count: u16, capacity: u16) -> Checked<Place> {
        self.context.budget.keep(count.into())?;
        let mut are_known = true;
        for _ in 0..count {
            let value = self.verification_type()?;
            are_known &= value.is_some();
            self.map.types.push(value.unwrap_or_default());
        }
        let place = self.place_from(start, capacity)?;
        require!(are_known, VerifyRule::StackMapUninitialized);
        Ok(place)
    }

    fn place_from(&self, start: u32, capacity: u16) -> Checked<Place> {
        require!(
            self.end() - start <= capacity.into(),
            VerifyRule::StackMapFrameSize
        );
        Ok(Place {
            start,
            end: self.end(),
        })
    }

    /// `None` is an uninitialised object without its `new`, which counts after any other fault in the same list.
    #[inline(always)]
    fn verification_type(&mut self) -> Checked<Option<Type>> {
        const SIMPLE: [Type; 7] = [
            Type::TOP,
            Type::INT,
            Type::FLOAT,
            Type::DOUBLE,
            Type::LONG,
            Type::NULL,
            Type::UNINITIALIZED_THIS,
        ];
        match self.byte()? {
            tag @ 0..7 => Ok(Some(SIMPLE[usize::from(tag)])),
            7 => {
                let index = self.short()?;
                require!(
                    self.context.is_class_index(index),
                    VerifyRule::StackMapClassIndex
                );
                self.context.class(index).map(Some)
            }
            8 => {
                let offset = self.short()?;
                if self.layout.is_new(offset.into()) {
                    Ok(Some(Type::uninitialized(offset)))
                } else {
                    Ok(None)
                }
            }
            _ => Err(VerifyRule::StackMapTypeTag.into()),
        }
    }
}
