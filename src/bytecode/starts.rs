//! Finding where a method's instructions start.

use super::op;

/// Sets each of `marks` to 1 where an instruction of `code` starts, and otherwise to 0. `unusual_length` is asked about
/// those of no fixed length. The error is the offset of one that has none, or that runs past the end.
#[inline]
pub fn mark_starts(
    code: &[u8],
    marks: &mut [u8],
    unusual_length: impl Fn(usize) -> Option<usize>,
) -> Result<(), usize> {
    let marks = &mut marks[..code.len()];
    marks.fill(0);
    let mut offset = 0;
    while let Some(&opcode) = code.get(offset) {
        marks[offset] = 1;
        let length = match op::fixed_length(opcode) {
            0 => unusual_length(offset).ok_or(offset)?,
            length => length,
        };
        if length > code.len() - offset {
            return Err(offset);
        }
        offset += length;
    }
    Ok(())
}
