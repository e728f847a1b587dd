//! Walking the instructions of a method.

use super::op::{self, Operands};

/// One whole instruction. Its accessors give zero for an operand that it does not have.
#[derive(Clone, Copy, Debug)]
pub struct Instruction<'a> {
    pub offset: usize,
    /// For `wide`, the opcode that it modifies.
    pub opcode: u8,
    /// All its bytes, from the opcode or `wide` on.
    pub bytes: &'a [u8],
}

/// The instructions of `code`, up to its end or the first that is malformed.
#[inline]
pub fn instructions(code: &[u8]) -> impl Iterator<Item = Instruction<'_>> {
    let mut offset = 0;
    std::iter::from_fn(move || {
        Instruction::at(code, offset).inspect(|instruction| offset = instruction.end())
    })
}

fn int_at(bytes: &[u8], position: usize) -> Option<i32> {
    Some(i32::from_be_bytes(*bytes.get(position..)?.first_chunk()?))
}

/// The distance from a switch at `offset` to its operands, which are aligned to four bytes.
fn switch_operands(offset: usize) -> usize {
    4 - offset % 4
}

impl<'a> Instruction<'a> {
    /// The instruction at `offset`, unless its opcode is unknown or it runs past the end.
    #[inline(always)]
    pub fn at(code: &'a [u8], offset: usize) -> Option<Self> {
        let rest = code.get(offset..)?;
        let first = *rest.first()?;
        let (opcode, length) = match op::fixed_length(first) {
            0 => Self::opcode_and_varying_length(rest, offset)?,
            length => (first, length),
        };
        Some(Self {
            offset,
            opcode,
            bytes: rest.get(..length)?,
        })
    }

    #[inline(never)]
    fn opcode_and_varying_length(rest: &[u8], offset: usize) -> Option<(u8, usize)> {
        let mut opcode = *rest.first()?;
        let length = match op::operands(opcode)? {
            Operands::TableSwitch => {
                let start = switch_operands(offset);
                let span =
                    i64::from(int_at(rest, start + 8)?) - i64::from(int_at(rest, start + 4)?);
                start + 16 + 4 * usize::try_from(span).ok()?
            }
            Operands::LookupSwitch => {
                let start = switch_operands(offset);
                start + 8 + 8 * usize::try_from(int_at(rest, start + 4)?).ok()?
            }
            _ => {
                opcode = *rest.get(1)?;
                match op::operands(opcode)? {
                    Operands::Local => 4,
                    Operands::Increment => 6,
                    _ => return None,
                }
            }
        };
        Some((opcode, length))
    }

    /// The offset of the next instruction.
    pub fn end(&self) -> usize {
        self.offset + self.bytes.len()
    }

    pub fn is_wide(&self) -> bool {
        self.byte(0) == op::WIDE
    }

    /// The byte at `position` within the instruction.
    #[inline]
    pub fn byte(&self, position: usize) -> u8 {
        self.bytes.get(position).copied().unwrap_or(0)
    }

    #[inline]
    pub fn short(&self, position: usize) -> u16 {
        u16::from_be_bytes([self.byte(position), self.byte(position + 1)])
    }

    fn int(&self, position: usize) -> i32 {
        int_at(self.bytes, position).unwrap_or(0)
    }

    #[inline]
    pub fn pool_index(&self) -> u16 {
        if self.opcode == op::LDC {
            self.byte(1).into()
        } else {
            self.short(1)
        }
    }

    /// The local variable of a load, a store, `iinc` or `ret`, whether it is an operand or implied.
    #[inline]
    pub fn local(&self) -> u16 {
        match self.opcode {
            op::ILOAD_0..=op::ALOAD_3 => u16::from(self.opcode - op::ILOAD_0) % 4,
            op::ISTORE_0..=op::ASTORE_3 => u16::from(self.opcode - op::ISTORE_0) % 4,
            _ if self.is_wide() => self.short(2),
            _ => self.byte(1).into(),
        }
    }

    /// What `iinc` adds.
    pub fn increment(&self) -> i16 {
        if self.is_wide() {
            self.short(4) as i16
        } else {
            i16::from(self.byte(2) as i8)
        }
    }

    /// The offset that a branch goes to, or a switch by default. It may lie outside the code.
    #[inline]
    pub fn target(&self) -> i64 {
        self.relative(match self.opcode {
            op::GOTO_W | op::JSR_W => self.int(1),
            op::TABLESWITCH | op::LOOKUPSWITCH => self.int(switch_operands(self.offset)),
            _ => i32::from(self.short(1) as i16),
        })
    }

    /// The keys of a switch with their targets.
    pub fn cases(self) -> impl ExactSizeIterator<Item = (i32, i64)> {
        let start = switch_operands(self.offset);
        let is_table = self.opcode == op::TABLESWITCH;
        let (first, size) = if is_table {
            (start + 12, 4)
        } else {
            (start + 8, 8)
        };
        (0..self.bytes.len().saturating_sub(first) / size).map(move |case| {
            let position = first + case * size;
            let key = if is_table {
                self.int(start + 4).wrapping_add(case as i32)
            } else {
                self.int(position)
            };
            (key, self.relative(self.int(position + size - 4)))
        })
    }

    fn relative(&self, distance: i32) -> i64 {
        self.offset as i64 + i64::from(distance)
    }
}
