//! Finding where a method's instructions start, with one shift for each byte and no branch on any.

use super::op;

/// An automaton whose state is the number of operand bytes to come, times `STEP`. For each byte, the row has at the
/// bits of each state the one that follows.
static TRANSITIONS: [u32; 256] = {
    let mut rows = [0; 256];
    let mut byte = 0;
    while byte < rows.len() {
        let opens = match op::fixed_length(byte as u8) {
            0 => LOST,
            length => (length as u32 - 1) * STEP,
        };
        rows[byte] = opens
            | STEP << (2 * STEP)
            | (2 * STEP) << (3 * STEP)
            | (3 * STEP) << (4 * STEP)
            | LOST << LOST;
        byte += 1;
    }
    rows
};
const STEP: u32 = 5;
const BETWEEN: u32 = 0;
/// The state after an instruction of no fixed length, until the end of a `STRETCH` of bytes.
const LOST: u32 = 5 * STEP;
const STRETCH: usize = 128;

/// Sets each of `marks` to 1 where an instruction of `code` starts, and otherwise to 0. `unusual_length` is asked about
/// those of no fixed length. The error is the offset of one that has none, or that runs past the end.
#[inline]
pub fn mark_starts(
    code: &[u8],
    marks: &mut [u8],
    unusual_length: impl Fn(usize) -> Option<usize>,
) -> Result<(), usize> {
    let last_start = |marks: &[u8]| marks.iter().rposition(|&mark| mark != 0).unwrap_or(0);
    let (mut start, mut state) = (0, BETWEEN);
    while start < code.len() {
        let end = code.len().min(start + STRETCH);
        for (mark, &byte) in marks[start..end].iter_mut().zip(&code[start..end]) {
            *mark = u8::from(state % u32::BITS == BETWEEN);
            state = TRANSITIONS[usize::from(byte)].wrapping_shr(state);
        }
        start = end;
        if state % u32::BITS == LOST {
            let unusual = last_start(&marks[..end]);
            let length = unusual_length(unusual)
                .filter(|length| unusual + length <= code.len())
                .ok_or(unusual)?;
            (start, state) = (unusual + length, BETWEEN);
            marks[unusual + 1..start].fill(0);
        }
    }
    if state % u32::BITS == BETWEEN {
        Ok(())
    } else {
        Err(last_start(&marks[..code.len()]))
    }
}
