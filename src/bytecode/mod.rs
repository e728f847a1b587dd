//! The instruction set (JVMS 6): opcodes, decoding, and what each instruction does to the types in a frame.

pub(crate) mod effect;
pub mod flow;
pub mod instruction;
pub mod op;
mod starts;
pub(crate) mod types;

pub(crate) use starts::mark_starts;
