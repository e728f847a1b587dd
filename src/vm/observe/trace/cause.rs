//! Finding the instruction behind a load, an initialisation or an error.

use super::Cause;
use crate::bytecode::instruction::Instruction;
use crate::bytecode::op::{self, Operands};
use crate::names::Name;
use crate::vm::{Klass, Location, Shape, Thread};

/// The innermost instruction of a class that `is_shown`. If `loading` names a class, it passes over a loader's
/// instructions other than those that need that class themselves.
pub(super) fn cause(
    thread: &Thread,
    is_shown: impl Fn(Klass) -> bool,
    loading: Option<&[u8]>,
) -> Option<Cause> {
    let frames = thread
        .stack
        .locations()
        .filter(|at| !at.method.is_hidden() && is_shown(at.method.klass));
    frames.filter_map(|at| Some((at, operation(at)?))).find_map(
        |(at, (mnemonic, class, member))| {
            let klass = at.method.klass;
            let is_loader =
                klass.shape == Shape::Loader || klass.name().starts_with(b"jdk/internal/loader/");
            if is_loader && loading.is_some_and(|loading| *loading != *class) {
                return None;
            }
            let operand = [class.dotted(), member.to_string()].join(".");
            let instruction = format!("{mnemonic} {}", operand.trim_matches('.'));
            Some(Cause {
                instruction: instruction.trim_end().to_owned(),
                place: at.to_string(),
            })
        },
    )
}

/// The mnemonic of the instruction at a place, with the class and the member that it names, if any.
fn operation(at: Location) -> Option<(&'static str, Name, Name)> {
    let file = &at.method.klass.file;
    let code = file.slice(at.method.definition().code.as_ref()?.instructions);
    let instruction = Instruction::at(code, at.offset.into())?;
    let names_constant = matches!(
        op::operands(instruction.opcode)?,
        Operands::Pool | Operands::NarrowPool | Operands::InterfaceCall | Operands::MultiArray
    );
    let index = if names_constant {
        instruction.pool_index()
    } else {
        0
    };
    let (class, member) = match file.pool().member(index) {
        Some(member) => (member.class, member.name),
        None => (file.pool().class_name(index).unwrap_or_default(), &[][..]),
    };
    Some((
        op::mnemonic(instruction.opcode)?,
        class.into(),
        member.into(),
    ))
}
