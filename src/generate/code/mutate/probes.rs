//! Tiny methods, added to a class, that put one question to the verifier. Damage to a long method seldom gets an
//! instruction the very operands, or a subroutine the very shape, that a rare rule is about.

use arbitrary::{Result, Unstructured};

use super::super::builder::frame_type;
use super::super::world::{self, Value};
use super::tangles::{CONSTRUCTION_STEPS, SUBROUTINE_STEPS, endless_subroutine, tangle};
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
    pub(super) fn emit(&mut self, opcode: u8, operand: Operand) {
        self.code.items.push(Item::with(opcode, operand));
    }

    pub(super) fn ops(&mut self, opcodes: &[u8]) {
        self.code
            .items
            .extend(opcodes.iter().copied().map(Item::op));
    }

    fn land(&mut self, label: u32, frame: Frame) {
        self.code
            .items
            .extend([Item::Label(Label(label)), Item::Frame(frame)]);
    }

    pub(super) fn access_static(&mut self, opcode: u8, value: Value) {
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

    pub(super) fn call_constructor(&mut self, class: u16) {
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
