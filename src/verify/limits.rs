//! Limits on the verification of one method, far above what compilers produce.

use super::refusal::{Checked, require};
use crate::fault::VerifyRule;

/// How many slots of frames, handlers and instructions may be visited.
const WORK: usize = 1 << 28;

/// How many slots of frames, four bytes each, may be kept.
const MEMORY: usize = 1 << 25;

/// What is left for one method.
pub struct Budget {
    work: usize,
    memory: usize,
}

impl Budget {
    pub const FULL: Self = Self {
        work: WORK,
        memory: MEMORY,
    };

    #[inline]
    pub fn spend(&mut self, work: usize) -> Checked {
        require!(work <= self.work, VerifyRule::TooComplex);
        self.work -= work;
        Ok(())
    }

    #[inline]
    pub fn keep(&mut self, slots: usize) -> Checked {
        require!(slots <= self.memory, VerifyRule::TooComplex);
        self.memory -= slots;
        Ok(())
    }
}
