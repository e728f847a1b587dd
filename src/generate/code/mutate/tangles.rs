//! Probes of unstructured control flow: subroutines and constructions that only type inference can follow.

use arbitrary::Result;

use super::Site;
use crate::bytecode::op;
use crate::classfile::model::{Handler, Item, Label, Operand};
use crate::generate::code::world::{self, Value};

/// A few instructions of a tangle.
#[derive(Clone, Copy)]
pub(super) enum Step {
    Branch,
    Goto,
    Return,
    Throw,
    /// Calls a new subroutine, or an earlier one, which stores its return address.
    Call,
    /// Calls any step, which leaves the return address on the stack.
    CallAnywhere,
    Ret,
    StoreInt,
    StoreLong,
    StoreReference,
    Load,
    StoreNew,
    ConstructLocal,
    ConstructThis,
    /// Lets a handler at another step cover the next few.
    Guard,
}

pub(super) const SUBROUTINE_STEPS: &[Step] = {
    use Step::*;
    &[
        Call,
        Call,
        Call,
        Call,
        CallAnywhere,
        Ret,
        Ret,
        Branch,
        Branch,
        Goto,
        Throw,
        StoreInt,
        StoreLong,
        StoreReference,
        Load,
        StoreNew,
        Guard,
    ]
};

pub(super) const CONSTRUCTION_STEPS: &[Step] = {
    use Step::*;
    &[
        StoreNew,
        StoreNew,
        ConstructLocal,
        ConstructThis,
        Branch,
        Branch,
        Goto,
        Return,
        StoreReference,
        Load,
        Guard,
        Call,
    ]
};

/// Calls of a subroutine that returns and of one that never does. Those after the second kind look reachable only
/// to the collector's analysis.
pub(super) fn endless_subroutine(site: &mut Site<'_, '_>) -> Result<()> {
    if site.class.version.major > 50 {
        return Err(arbitrary::Error::IncorrectFormat);
    }
    let (returning, endless) = (Label(0), Label(1));
    for _ in 0..site.u.int_in_range(2..=5)? {
        let subroutine = *site.u.choose(&[returning, returning, endless])?;
        site.emit(op::JSR, Operand::Branch(subroutine));
    }
    site.code.items.push(Item::Label(endless));
    site.emit(op::GOTO, Operand::Branch(endless));
    site.code.items.push(Item::Label(returning));
    site.emit(op::ASTORE, Operand::Local(3));
    site.emit(op::RET, Operand::Local(3));
    Ok(())
}

/// Unstructured control flow over few variables, for type inference.
pub(super) fn tangle(site: &mut Site<'_, '_>, choices: &[Step]) -> Result<()> {
    const SUBROUTINES: u32 = 3;
    if site.class.version.major > 50 {
        return Err(arbitrary::Error::IncorrectFormat);
    }
    // Step n has the label 2n. Handlers and subroutines start with a stub, which takes their operand and goes to a step.
    let count = site.u.int_in_range(2..=10)?;
    let (entries, object) = (
        site.u.arbitrary::<[u8; SUBROUTINES as usize]>()?,
        site.class.pool.class(world::OBJECT),
    );
    site.code.max_locals = 8;
    let mut stubs = Vec::new();
    for number in 0..count {
        site.code.items.push(Item::Label(Label(2 * number)));
        let (target, local) = (
            site.u.int_in_range(0..=count)?,
            Operand::Local(site.u.int_in_range(2..=3)?),
        );
        let subroutine = site.u.int_in_range(0..=SUBROUTINES - 1)?;
        let address = Operand::Local(*site.u.choose(&[5 + subroutine as u16, 5])?);
        match site.u.choose(choices)? {
            Step::Branch => {
                site.ops(&[op::ILOAD_1]);
                site.emit(op::IFEQ, Operand::Branch(Label(2 * target)));
            }
            Step::Goto => site.emit(op::GOTO, Operand::Branch(Label(2 * target))),
            Step::Return => site.ops(&[op::RETURN]),
            Step::Throw => site.ops(&[op::ACONST_NULL, op::ATHROW]),
            Step::Call => {
                let entry = u32::from(entries[subroutine as usize]) % (count + 2);
                stubs.push((
                    Label(1001 + subroutine),
                    Item::with(op::ASTORE, Operand::Local(5 + subroutine as u16)),
                    entry,
                ));
                site.emit(op::JSR, Operand::Branch(Label(1001 + subroutine)));
            }
            Step::Ret => site.emit(op::RET, address),
            Step::CallAnywhere => site.emit(op::JSR, Operand::Branch(Label(2 * target))),
            step @ (Step::StoreInt | Step::StoreLong | Step::StoreReference) => {
                let value = match step {
                    Step::StoreInt => world::INT,
                    Step::StoreLong => Value::Primitive(crate::bytecode::types::Type::LONG),
                    _ => Value::Reference(world::any_class(site.u)?),
                };
                site.access_static(op::GETSTATIC, value);
                site.emit(op::ISTORE + value.family_place(), local);
            }
            Step::Load => {
                let local = if site.u.ratio(1, 6)? { address } else { local };
                let (load, pop) = *site.u.choose(&[
                    (op::ALOAD, op::POP),
                    (op::ILOAD, op::POP),
                    (op::LLOAD, op::POP2),
                ])?;
                site.emit(load, local);
                site.ops(&[pop]);
            }
            Step::StoreNew => {
                site.emit(op::NEW, Operand::Constant(object));
                site.emit(op::ASTORE, local);
            }
            Step::ConstructLocal => {
                site.emit(op::ALOAD, local);
                site.call_constructor(object);
            }
            Step::ConstructThis => {
                site.ops(&[op::ALOAD_0]);
                site.call_constructor(site.class.super_class);
            }
            Step::Guard => {
                let (end, handler) = (
                    site.u.int_in_range(number + 1..=count)?,
                    Label(2 * target + 1),
                );
                site.code.handlers.push(Handler {
                    start: Label(2 * number),
                    end: Label(2 * end),
                    target: handler,
                    catch_type: 0,
                });
                stubs.push((handler, Item::op(op::POP), target));
                site.ops(&[op::NOP]);
            }
        }
    }
    site.code.items.push(Item::Label(Label(2 * count)));
    let ending = *site
        .u
        .choose(&[&[op::RETURN][..], &[op::ACONST_NULL, op::ATHROW]])?;
    site.ops(ending);
    stubs.sort_by_key(|(label, ..)| *label);
    stubs.dedup_by_key(|(label, ..)| *label);
    for (label, taker, next) in stubs {
        site.code.items.extend([Item::Label(label), taker.clone()]);
        match taker {
            Item::Op(store) if next > count => site.emit(op::RET, store.operand),
            _ => site.emit(op::GOTO, Operand::Branch(Label(2 * next))),
        }
    }
    Ok(())
}
