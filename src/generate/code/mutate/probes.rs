//! Tiny methods, added to a class, that put one question to the verifier. Damage to a long method seldom gets an
//! instruction the very operands, or a subroutine the very shape, that a rare rule is about.

use arbitrary::{Result, Unstructured};

use super::super::builder::frame_type;
use super::super::world::{self, Value};
use super::{Mutation, Site, any_reference, any_value};
use crate::bytecode::effect::{EFFECTS, Effect};
use crate::bytecode::op;
use crate::classfile::model::{Class, Code, Frame, Handler, Item, Label, Operand, Type};
use crate::names::Access;

pub(super) const PROBES: &[(&str, Mutation)] = &[
    ("probe-instruction", |site| {
        let opcode = site.u.int_in_range(0..=op::JSR_W)?;
        instruction(site, opcode)
    }),
    ("probe-object-instruction", |site| {
        let opcode = site.u.int_in_range(op::ARETURN..=op::IFNONNULL)?;
        instruction(site, opcode)
    }),
    ("probe-member", |site| {
        let opcode = site.u.int_in_range(op::GETFIELD..=op::INVOKESPECIAL)?;
        instruction(site, opcode)
    }),
    ("probe-protected-member", protected_member),
    ("probe-merge", merge),
    ("probe-assignment", |site| {
        let (value, target) = (any_reference(site.u)?, any_reference(site.u)?);
        site.access_static(op::GETSTATIC, Value::Reference(value));
        site.access_static(op::PUTSTATIC, Value::Reference(target));
        site.ops(&[op::ACONST_NULL, op::ATHROW]);
        Ok(())
    }),
    ("probe-frames", frames),
    ("probe-constructor-with-result", |site| {
        let constructor = site
            .class
            .pool
            .interface_method(world::OBJECT, "<init>", "()I");
        let class = site.class.pool.class(world::OBJECT);
        site.emit(op::NEW, Operand::Constant(class));
        site.emit(op::INVOKESPECIAL, Operand::Constant(constructor));
        site.ops(&[op::ACONST_NULL, op::ATHROW]);
        Ok(())
    }),
    ("probe-subroutines", |site| tangle(site, SUBROUTINE_STEPS)),
    ("probe-endless-subroutine", endless_subroutine),
    ("probe-construction", |site| {
        tangle(site, CONSTRUCTION_STEPS)
    }),
    ("probe-handler-around-super", handler_around_super),
];

/// Adds a method, often a constructor, with two parameters and the code that `probe` gives it.
pub(super) fn add(u: &mut Unstructured<'_>, class: &mut Class, probe: Mutation) -> Result<()> {
    let mut site = Site {
        u,
        class,
        code: Code::new(8, 5, Vec::new()),
    };
    probe(&mut site)?;
    let code = site.code;
    let result = if u.ratio(1, 4)? {
        Some(any_value(u)?)
    } else {
        None
    };
    let name = if result.is_none() && u.arbitrary()? {
        "<init>"
    } else {
        "probe"
    };
    let descriptor =
        world::method_descriptor(&[world::INT, Value::Reference(any_reference(u)?)], result);
    class.add_method(Access::PUBLIC, name, descriptor, Some(code));
    Ok(())
}

impl Site<'_, '_> {
    fn emit(&mut self, opcode: u8, operand: Operand) {
        self.code.items.push(Item::with(opcode, operand));
    }

    fn ops(&mut self, opcodes: &[u8]) {
        self.code
            .items
            .extend(opcodes.iter().copied().map(Item::op));
    }

    fn land(&mut self, label: u32, frame: Frame) {
        self.code
            .items
            .extend([Item::Label(Label(label)), Item::Frame(frame)]);
    }

    fn access_static(&mut self, opcode: u8, value: Value) {
        let index = self
            .class
            .pool
            .field(world::OBJECT, "f", value.descriptor());
        self.emit(opcode, Operand::Constant(index));
    }

    fn push_any(&mut self) -> Result<()> {
        match self.u.int_in_range(0..=9)? {
            0 => self.ops(&[op::ACONST_NULL]),
            1 | 2 => self.ops(&[op::ALOAD_0]),
            3 => self
                .any_class()
                .map(|class| self.emit(op::NEW, Operand::Constant(class)))?,
            _ => any_value(self.u).map(|value| self.access_static(op::GETSTATIC, value))?,
        }
        Ok(())
    }

    fn call_constructor(&mut self, class: u16) {
        let holder = self
            .class
            .pool
            .view()
            .class_name(class)
            .unwrap_or_default()
            .to_vec();
        let index = self.class.pool.method(holder, "<init>", "()V");
        self.emit(op::INVOKESPECIAL, Operand::Constant(index));
    }
}

/// One instruction on operands of any types, and then a use of its result.
fn instruction(site: &mut Site<'_, '_>, opcode: u8) -> Result<()> {
    site.ops(&[op::NOP]);
    let probed = site.instruction(opcode)?;
    match EFFECTS[usize::from(opcode)] {
        effect @ (Effect::ArrayLoad(element) | Effect::ArrayStore(element)) => {
            site.push_any()?;
            site.ops(&[op::ICONST_0]);
            if matches!(effect, Effect::ArrayStore(_)) {
                if element.is_reference() {
                    site.push_any()?
                } else {
                    site.access_static(op::GETSTATIC, Value::of(element))
                }
            }
        }
        Effect::Shuffle(_) => (0..site.u.int_in_range(1..=4)?).try_for_each(|_| site.push_any())?,
        _ => (0..site.u.int_in_range(1..=2)?).try_for_each(|_| site.push_any())?,
    }
    site.code.items.push(probed);
    if site.u.arbitrary()? {
        let value = any_value(site.u)?;
        site.access_static(op::PUTSTATIC, value);
    }
    site.ops(&[op::ACONST_NULL, op::ATHROW]);
    Ok(())
}

/// A protected member of a superclass, on a receiver that may or may not be of the current class.
fn protected_member(site: &mut Site<'_, '_>) -> Result<()> {
    let holder = *site
        .u
        .choose(&[world::BASE, world::PARENT, world::OBJECT])?;
    let other = any_reference(site.u)?;
    let receiver = *site
        .u
        .choose(&[holder, world::SIBLING, world::CHILD, other])?;
    let (field, method) = (world::PROTECTED_FIELD, world::PROTECTED_METHOD);
    site.access_static(op::GETSTATIC, Value::Reference(receiver));
    match site.u.int_in_range(op::GETFIELD..=op::INVOKESPECIAL)? {
        op::INVOKESPECIAL => {
            let class = site.class.pool.class(holder);
            site.emit(op::NEW, Operand::Constant(class));
            site.call_constructor(class);
        }
        op::INVOKEVIRTUAL => {
            let (name, descriptor) = *site.u.choose(&[
                method,
                ("clone", "()Ljava/lang/Object;"),
                ("finalize", "()V"),
            ])?;
            let index = site.class.pool.method(holder, name, descriptor);
            site.emit(op::INVOKEVIRTUAL, Operand::Constant(index));
        }
        opcode => {
            let index = site.class.pool.field(holder, field.0, field.1);
            site.ops(&[op::DUP]);
            site.emit(opcode, Operand::Constant(index));
        }
    }
    site.ops(&[op::ACONST_NULL, op::ATHROW]);
    Ok(())
}

/// Two paths that bring different references to one place, on the stack or in local variables.
fn merge(site: &mut Site<'_, '_>) -> Result<()> {
    let (count, in_locals) = (site.u.int_in_range(1..=2)?, site.u.arbitrary()?);
    let declared = Value::Reference(any_reference(site.u)?);
    let path = |site: &mut Site<'_, '_>| -> Result<()> {
        (0..count).try_for_each(|local| {
            let value = Value::Reference(any_reference(site.u)?);
            site.access_static(op::GETSTATIC, value);
            if in_locals {
                site.emit(op::ASTORE, Operand::Local(3 + local));
            }
            Ok(())
        })
    };
    site.ops(&[op::ILOAD_1]);
    site.emit(op::IFEQ, Operand::Branch(Label(1)));
    path(site)?;
    site.emit(op::GOTO, Operand::Branch(Label(2)));
    site.land(1, Frame::Same);
    path(site)?;
    let types = vec![frame_type(site.class, declared); count.into()];
    site.land(
        2,
        if in_locals {
            Frame::Append(types)
        } else {
            Frame::Full {
                locals: Vec::new(),
                stack: types,
            }
        },
    );
    if in_locals {
        site.emit(op::ALOAD, Operand::Local(2 + count));
    }
    let used = Value::Reference(any_reference(site.u)?);
    let used = *site
        .u
        .choose(&[declared, used, Value::Reference(world::OBJECT)])?;
    site.access_static(op::PUTSTATIC, used);
    site.ops(&[op::ACONST_NULL, op::ATHROW]);
    Ok(())
}

/// Any frames, which nothing need fit since they start in dead code, each with a use of what it declares.
fn frames(site: &mut Site<'_, '_>) -> Result<()> {
    site.ops(&[op::ACONST_NULL, op::ATHROW]);
    let count = site.u.int_in_range(1..=3)?;
    for number in 0..count {
        // Labels that a frame makes for itself must not clash with those still to come.
        site.code.items.insert(0, Item::Label(Label(100)));
        let frame = site.frame()?;
        site.land(number, frame);
        let (local, target) = (
            Operand::Local(site.u.int_in_range(0..=4)?),
            Label(site.u.int_in_range(0..=count - 1)?),
        );
        match *site.u.choose(&[
            op::RETURN,
            op::GOTO,
            op::NOP,
            op::LLOAD,
            op::ALOAD,
            op::LSTORE,
            op::ASTORE,
            op::DUP,
        ])? {
            op::GOTO => site.emit(op::GOTO, Operand::Branch(target)),
            op::DUP => site
                .u
                .int_in_range(op::POP..=op::SWAP)
                .map(|shuffle| site.ops(&[shuffle]))?,
            plain @ (op::RETURN | op::NOP) => site.ops(&[plain]),
            access => site.emit(access, local),
        }
        if number + 1 == count || site.u.arbitrary()? {
            site.ops(&[op::ACONST_NULL, op::ATHROW]);
        }
    }
    Ok(())
}

/// A few instructions of a tangle.
#[derive(Clone, Copy)]
enum Step {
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

const SUBROUTINE_STEPS: &[Step] = {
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

const CONSTRUCTION_STEPS: &[Step] = {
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
fn endless_subroutine(site: &mut Site<'_, '_>) -> Result<()> {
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
fn tangle(site: &mut Site<'_, '_>, choices: &[Step]) -> Result<()> {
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

/// A handler that covers the call of `super()`, and goes on in various ways.
fn handler_around_super(site: &mut Site<'_, '_>) -> Result<()> {
    site.code.items.push(Item::Label(Label(0)));
    site.ops(&[op::ALOAD_0]);
    site.call_constructor(site.class.super_class);
    site.code.items.push(Item::Label(Label(1)));
    site.ops(&[op::RETURN]);
    let this = *site
        .u
        .choose(&[Type::UninitializedThis, Type::UninitializedThis, Type::Top])?;
    let stack = vec![Type::Object(site.class.pool.class(world::THROWABLE))];
    site.land(
        2,
        Frame::Full {
            locals: vec![this],
            stack,
        },
    );
    site.code.handlers.push(Handler {
        start: Label(0),
        end: Label(1),
        target: Label(2),
        catch_type: 0,
    });
    for _ in 0..site.u.int_in_range(1..=3)? {
        let target = Label(site.u.int_in_range(1..=2)?);
        match *site.u.choose(&[
            op::ATHROW,
            op::ATHROW,
            op::RETURN,
            op::ARETURN,
            op::NOP,
            op::GOTO,
            op::IFNULL,
        ])? {
            jump @ (op::GOTO | op::IFNULL) => site.emit(jump, Operand::Branch(target)),
            plain => site.ops(&[plain]),
        }
    }
    Ok(())
}
