//! Adding, removing and replacing instructions.

use arbitrary::Result;

use super::super::world;
use super::{Mutation, Site, any_value};
use crate::bytecode::op::{self, Operands};
use crate::classfile::Constant;
use crate::classfile::model::{Item, Op, Operand};

pub(super) const MUTATIONS: &[(&str, Mutation)] = &[
    ("delete-instruction", |site| {
        site.any_position()
            .map(|position| drop(site.code.items.remove(position)))
    }),
    ("repeat-instruction", |site| {
        let (from, to) = (site.any_position()?, site.any_position()?);
        let to = *site.u.choose(&[from, to])?;
        site.code.items.insert(to, site.code.items[from].clone());
        Ok(())
    }),
    ("swap-instructions", |site| {
        let one = site.any_position()?;
        let next = (one + 1..site.code.items.len())
            .find(|&next| matches!(site.code.items[next], Item::Op(_)));
        site.code
            .items
            .swap(one, next.ok_or(arbitrary::Error::EmptyChoose)?);
        Ok(())
    }),
    ("insert-instruction", |site| {
        let opcode = site.u.int_in_range(0..=op::JSR_W)?;
        site.insert(opcode)
    }),
    ("insert-stack-instruction", |site| {
        let opcode = site.u.int_in_range(op::POP..=op::SWAP)?;
        site.insert(opcode)
    }),
    ("insert-control-instruction", |site| {
        let opcode = *site.u.choose(&[
            op::JSR,
            op::RET,
            op::JSR_W,
            op::GOTO,
            op::RETURN,
            op::ATHROW,
            op::ARETURN,
        ])?;
        site.insert(opcode)
    }),
    ("overlapping-variables", |site| {
        // Each is a constant, its store, its load and what discards it.
        const KINDS: [[u8; 4]; 4] = [
            [op::LCONST_0, op::LSTORE, op::LLOAD, op::POP2],
            [op::DCONST_0, op::DSTORE, op::DLOAD, op::POP2],
            [op::ICONST_0, op::ISTORE, op::ILOAD, op::POP],
            [op::ACONST_NULL, op::ASTORE, op::ALOAD, op::POP],
        ];
        let (position, unused) = (site.any_position()?, site.code.max_locals.min(250));
        let (first, second) = (
            unused + site.u.int_in_range(0..=2)?,
            unused + site.u.int_in_range(0..=2)?,
        );
        let ([constant, store, load, discard], [other_constant, other_store, ..]) =
            (*site.u.choose(&KINDS)?, *site.u.choose(&KINDS)?);
        let items = [
            Item::op(constant),
            Item::with(store, Operand::Local(first)),
            Item::op(other_constant),
            Item::with(other_store, Operand::Local(second)),
            Item::with(load, Operand::Local(first)),
            Item::op(discard),
        ];
        site.code.items.splice(position..position, items);
        site.code.max_locals = site.code.max_locals.saturating_add(4);
        site.code.max_stack = site.code.max_stack.saturating_add(2);
        Ok(())
    }),
    ("similar-opcode", |site| {
        site.change_op(
            |_| true,
            |site, old| {
                let near = old.opcode.saturating_sub(12)..=old.opcode.saturating_add(12);
                let is_alike =
                    |&new: &u8| new != old.opcode && op::operands(new) == op::operands(old.opcode);
                old.opcode = world::pick(site.u, near.filter(is_alike))?;
                Ok(())
            },
        )
    }),
    ("other-invocation", |site| {
        site.change_op(
            |old| (op::INVOKEVIRTUAL..=op::INVOKEDYNAMIC).contains(&old.opcode),
            |site, old| {
                let (Operand::Constant(index) | Operand::Call(index, _)) = old.operand else {
                    return Ok(());
                };
                old.opcode = site.u.int_in_range(op::INVOKEVIRTUAL..=op::INVOKEDYNAMIC)?;
                old.operand = call_operand(old.opcode, index, site.u.int_in_range(1..=2)?);
                Ok(())
            },
        )
    }),
    ("reserved-opcode", |site| {
        let (position, opcode) = (site.any_position()?, site.u.int_in_range(202..=244)?);
        let zeros = *site.u.choose(&[0, 1, 2, 3, 11])?;
        site.code.items.insert(
            position,
            Item::Bytes([&[opcode], &[0; 11][..zeros]].concat()),
        );
        Ok(())
    }),
    ("misplaced-wide", |site| {
        site.change_op(
            |_| true,
            |_, old| {
                old.wide = !old.wide;
                Ok(())
            },
        )
    }),
    ("cut-last-instruction", |site| {
        let opcode = world::pick(
            site.u,
            (0..=u8::MAX).filter(|&opcode| op::operands(opcode) != Some(Operands::None)),
        )?;
        let common =
            *site
                .u
                .choose(&[opcode, opcode, op::WIDE, op::TABLESWITCH, op::LOOKUPSWITCH])?;
        let mut bytes = vec![common];
        for _ in 0..site.u.int_in_range(
            0..=if op::operands(common) == op::operands(opcode) {
                3
            } else {
                17
            },
        )? {
            bytes.push(*site.u.choose(&[0, 0, 0, 0, 1, op::ILOAD, op::IINC])?);
        }
        site.code.items.push(Item::Bytes(bytes));
        Ok(())
    }),
    ("fall-off-the-end", |site| {
        let last = site
            .code
            .items
            .iter_mut()
            .rfind(|item| matches!(item, Item::Op(_)));
        *last.ok_or(arbitrary::Error::EmptyChoose)? = Item::op(op::NOP);
        Ok(())
    }),
    ("dead-code", |site| {
        let opcode = site.u.int_in_range(0..=op::JSR_W)?;
        let instruction = site.instruction(opcode)?;
        site.code.items.push(instruction);
        Ok(())
    }),
];

fn call_operand(opcode: u8, index: u16, count: u8) -> Operand {
    match opcode {
        op::INVOKEINTERFACE => Operand::Call(index, [count, 0]),
        op::INVOKEDYNAMIC => Operand::Call(index, [0, 0]),
        _ => Operand::Constant(index),
    }
}

impl Site<'_, '_> {
    fn insert(&mut self, opcode: u8) -> Result<()> {
        let instruction = self.instruction(opcode)?;
        let position = self.any_position()?;
        self.code.items.insert(position, instruction);
        Ok(())
    }

    /// An instruction with operands of the right kinds.
    pub(super) fn instruction(&mut self, opcode: u8) -> Result<Item> {
        let operand = match op::operands(opcode).unwrap_or(Operands::None) {
            Operands::None | Operands::Wide => Operand::None,
            Operands::Byte | Operands::Short | Operands::ArrayType => {
                Operand::Number(self.u.int_in_range(3..=12)?)
            }
            Operands::Local => Operand::Local(self.any_local()?),
            Operands::Increment => Operand::Increment(self.any_local()?, 1),
            Operands::Branch | Operands::WideBranch => Operand::Branch(self.any_label()?),
            Operands::TableSwitch | Operands::LookupSwitch => {
                Operand::switch(self.any_label()?, vec![(0, self.any_label()?)])
            }
            Operands::MultiArray => Operand::Array(self.any_class()?, self.u.int_in_range(0..=3)?),
            Operands::NarrowPool
            | Operands::Pool
            | Operands::InterfaceCall
            | Operands::DynamicCall => match opcode {
                op::LDC..=op::LDC2_W | op::INVOKEDYNAMIC => {
                    call_operand(opcode, self.any_constant()?, 0)
                }
                op::GETSTATIC..=op::PUTFIELD => Operand::Constant(self.any_field()?),
                op::INVOKEVIRTUAL..=op::INVOKEINTERFACE => {
                    let (index, slots) = self.any_method(opcode)?;
                    call_operand(opcode, index, 1 + slots)
                }
                _ => Operand::Constant(self.any_class()?),
            },
        };
        Ok(Item::Op(Op {
            opcode,
            operand,
            wide: false,
        }))
    }

    fn any_constant(&mut self) -> Result<u16> {
        let last = self.class.pool.count() as u16;
        Ok(match self.u.int_in_range(0..=5)? {
            0 => self.class.pool.add(Constant::Long(0)),
            1 => self.class.pool.add(Constant::Float(0)),
            2 => self.class.pool.string(""),
            3 => self.any_class()?,
            _ => self.u.int_in_range(0..=last)?,
        })
    }

    fn any_field(&mut self) -> Result<u16> {
        let (holder, other) = (self.any_class_name()?, any_value(self.u)?.descriptor());
        let (name, descriptor) = *self.u.choose(&[
            ("f", other.as_str()),
            world::OWN_FIELD,
            world::PROTECTED_FIELD,
        ])?;
        Ok(self.class.pool.field(holder, name, descriptor))
    }

    /// A reference to a method, and how many slots its parameters take.
    fn any_method(&mut self, opcode: u8) -> Result<(u16, u8)> {
        let (holder, parameter, result) = (
            self.any_class_name()?,
            any_value(self.u)?,
            any_value(self.u)?,
        );
        let other =
            world::method_descriptor(&[parameter], self.u.arbitrary::<bool>()?.then_some(result));
        let ((name, descriptor), slots) = *self.u.choose(&[
            (("m", other.as_str()), parameter.slots()),
            (("m", "()V"), 0),
            (("<clinit>", "()V"), 0),
            (world::PROTECTED_METHOD, 0),
            (world::PROTECTED_CONSTRUCTOR, 0),
            (("clone", "()Ljava/lang/Object;"), 0),
            (("finalize", "()V"), 0),
        ])?;
        let pool = &mut self.class.pool;
        let index = if (opcode == op::INVOKEINTERFACE) != self.u.ratio(1, 6)? {
            pool.interface_method(holder, name, descriptor)
        } else {
            pool.method(holder, name, descriptor)
        };
        Ok((index, slots as u8))
    }
}
