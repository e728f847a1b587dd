//! Bytecode verification (JVMS 4.10): type checking against stack maps, and type inference for old classes.

mod hierarchy;

pub use hierarchy::Hierarchy;

use crate::classfile::ClassFile;
use crate::outcome::{Dialect, Name, VerifyFault};

/// Why a class failed verification.
#[derive(Clone, Debug)]
pub enum Rejection<E> {
    /// The code breaks a rule.
    Fault(VerifyFault),
    /// The instruction at `offset` of the method with this index made the verifier load `class`, which failed.
    Load { method: usize, offset: Option<u16>, class: Name, error: E },
}

/// Verifies a class as the JVM does, which stops at the first bad method.
pub fn verify<H: Hierarchy>(_file: &ClassFile, _hierarchy: &H, _dialect: Dialect) -> Result<(), Rejection<H::Error>> {
    unimplemented!("placeholder")
}

/// Verifies every method, and gives one rejection for each bad one. Any of them may be the one that the JVM throws.
pub fn verify_all<H: Hierarchy>(_file: &ClassFile, _hierarchy: &H, _dialect: Dialect) -> Vec<Rejection<H::Error>> {
    unimplemented!("placeholder")
}
