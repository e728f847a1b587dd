//! Changing the operands of instructions.

use arbitrary::Result;

use super::super::world;
use super::{Mutation, Site, any_value};
use crate::bytecode::op;
use crate::classfile::Constant;
use crate::classfile::model::{Item, Op, Operand};
use crate::names::descriptor;

pub(super) const MUTATIONS: &[(&str, Mutation)] = &[
    ("other-local", other_local),
    ("other-branch-target", other_target),
    ("far-branch", |site| {
        let (position, label) = (site.any_position()?, site.code.unused_label());
        let distance =
            *site
                .u
                .choose(&[65_535, 65_536, -65_535, -65_536, 70_000, i32::MAX, i32::MIN])?;
        let jump = [
            Item::Astray(label, distance.into()),
            Item::with(op::GOTO_W, Operand::Branch(label)),
        ];
        site.code.items.splice(position..position, jump);
        Ok(())
    }),
    ("switch-padding-or-order", |site| {
        site.change_op(
            |old| matches!(old.operand, Operand::Switch(_)),
            |site, old| {
                let Operand::Switch(switch) = &mut old.operand else {
                    return Ok(());
                };
                match site.u.int_in_range(0..=3)? {
                    0 => switch.cases.reverse(),
                    1 => switch.cases.extend(switch.cases.last().copied()),
                    2 => switch.cases.clear(),
                    _ => switch.padding[site.u.choose_index(3)?] = 1,
                }
                Ok(())
            },
        )
    }),
    ("switch-bounds", switch_bounds),
    ("other-pool-index", |site| {
        site.change_op(
            |old| pool_index(old).is_some(),
            |site, old| {
                let count = site.class.pool.count() as u16;
                let any = site.u.int_in_range(0..=count)?;
                set_pool_index(old, *site.u.choose(&[any, any, any, 0, count, u16::MAX])?);
                Ok(())
            },
        )
    }),
    ("other-class-operand", |site| {
        site.change_op(
            |old| old.opcode >= op::NEW && pool_index(old).is_some(),
            |site, old| {
                let dimensions = *site.u.choose(&[0, 0, 0, 254, 255])?;
                let deep = "[".repeat(dimensions) + "I";
                set_pool_index(
                    old,
                    if dimensions == 0 {
                        site.any_class()?
                    } else {
                        site.class.pool.class(deep)
                    },
                );
                Ok(())
            },
        )
    }),
    ("other-small-operand", |site| {
        site.change_op(
            |old| {
                old.opcode == op::NEWARRAY
                    || matches!(old.operand, Operand::Call(..) | Operand::Array(..))
            },
            |site, old| {
                let small = site.u.int_in_range(0..=4)?;
                match &mut old.operand {
                    Operand::Call(_, tail) => tail[site.u.choose_index(2)?] = small,
                    Operand::Array(_, dimensions) => *dimensions = small,
                    other => *other = Operand::Number(site.u.int_in_range(0..=14)?),
                }
                Ok(())
            },
        )
    }),
    ("other-member-class", |site| {
        change_member(site, |site, member| {
            site.any_class_name().map(|name| member.class = name)
        })
    }),
    ("other-member-type", |site| {
        change_member(site, other_member_type)
    }),
    ("other-member-name", |site| {
        change_member(site, |site, member| {
            member.name = site
                .u
                .choose(&["<init>", "<clinit>", "m", "clone", world::OWN_FIELD.0])?
                .as_bytes()
                .into();
            if site.u.arbitrary()? {
                member.is_interface = true;
            }
            Ok(())
        })
    }),
    ("other-member-kind", |site| {
        change_member(site, |_, member| {
            member.is_interface ^= true;
            Ok(())
        })
    }),
];

fn other_local(site: &mut Site<'_, '_>) -> Result<()> {
    let has_implied_local =
        |opcode| matches!(opcode, op::ILOAD_0..=op::ALOAD_3 | op::ISTORE_0..=op::ASTORE_3);
    site.change_op(
        |old| {
            has_implied_local(old.opcode)
                || matches!(old.operand, Operand::Local(_) | Operand::Increment(..))
        },
        |site, old| {
            old.opcode = match old.opcode {
                op::ILOAD_0..=op::ALOAD_3 => op::ILOAD + (old.opcode - op::ILOAD_0) / 4,
                op::ISTORE_0..=op::ASTORE_3 => op::ISTORE + (old.opcode - op::ISTORE_0) / 4,
                explicit => explicit,
            };
            let local = site.any_local()?;
            old.operand = if old.opcode == op::IINC {
                Operand::Increment(local, 1)
            } else {
                Operand::Local(local)
            };
            Ok(())
        },
    )
}

fn other_target(site: &mut Site<'_, '_>) -> Result<()> {
    site.change_op(
        |old| matches!(old.operand, Operand::Branch(_) | Operand::Switch(_)),
        |site, old| {
            let label = site.label_to_scatter()?;
            match &mut old.operand {
                Operand::Switch(switch) => {
                    let case = site.u.choose_index(switch.cases.len() + 1)?;
                    *switch
                        .cases
                        .get_mut(case)
                        .map_or(&mut switch.default, |(_, target)| target) = label;
                }
                branch => *branch = Operand::Branch(label),
            }
            Ok(())
        },
    )
}

/// Starts the method with a switch whose bounds or count make no sense.
fn switch_bounds(site: &mut Site<'_, '_>) -> Result<()> {
    const EXTREMES: [i32; 11] = [0, 0, -1, -1, -2, -3, -4, 1, 70_000, i32::MAX, i32::MIN];
    let opcode = *site.u.choose(&[op::TABLESWITCH, op::LOOKUPSWITCH])?;
    let mut bytes = vec![op::ICONST_0, opcode, 0, 0];
    for word in [0, *site.u.choose(&EXTREMES)?, *site.u.choose(&EXTREMES)?] {
        bytes.extend(word.to_be_bytes());
    }
    site.code.items.insert(0, Item::Bytes(bytes));
    site.code.max_stack = site.code.max_stack.max(1);
    if site.u.arbitrary()? {
        // What follows a short switch must still be instructions, and nothing else may be wrong.
        site.code.items.truncate(1);
        site.code.items.push(Item::Bytes(vec![op::NOP; 4]));
        site.code.handlers.clear();
        site.code.attributes.clear();
    }
    Ok(())
}

fn pool_index(op: &Op) -> Option<u16> {
    match op.operand {
        Operand::Constant(index) | Operand::Call(index, _) | Operand::Array(index, _) => {
            Some(index)
        }
        _ => None,
    }
}

fn set_pool_index(op: &mut Op, new: u16) {
    if let Operand::Constant(index) | Operand::Call(index, _) | Operand::Array(index, _) =
        &mut op.operand
    {
        *index = new;
    }
}

struct Member {
    class: Vec<u8>,
    name: Vec<u8>,
    descriptor: Vec<u8>,
    is_interface: bool,
}

fn change_member(
    site: &mut Site<'_, '_>,
    change: fn(&mut Site<'_, '_>, &mut Member) -> Result<()>,
) -> Result<()> {
    site.change_op(
        |old| (op::GETSTATIC..=op::INVOKEINTERFACE).contains(&old.opcode),
        |site, old| {
            let found = pool_index(old).and_then(|index| site.class.pool.view().member(index));
            let found = found.ok_or(arbitrary::Error::IncorrectFormat)?;
            let (class, name, descriptor) = (
                found.class.into(),
                found.name.into(),
                found.descriptor.into(),
            );
            let mut member = Member {
                class,
                name,
                descriptor,
                is_interface: found.is_interface,
            };
            change(site, &mut member)?;
            let pool = &mut site.class.pool;
            let (class, name_and_type) = (
                pool.class(member.class),
                pool.name_and_type(member.name, &member.descriptor),
            );
            let constant = match (member.descriptor.starts_with(b"("), member.is_interface) {
                (false, _) => Constant::Field {
                    class,
                    name_and_type,
                },
                (true, false) => Constant::Method {
                    class,
                    name_and_type,
                },
                (true, true) => Constant::InterfaceMethod {
                    class,
                    name_and_type,
                },
            };
            set_pool_index(old, pool.add(constant));
            Ok(())
        },
    )
}

fn other_member_type(site: &mut Site<'_, '_>, member: &mut Member) -> Result<()> {
    member.descriptor = if member.descriptor.starts_with(b"(") {
        other_method_descriptor(site.u, &member.descriptor)?
    } else {
        any_value(site.u)?.descriptor().into()
    };
    Ok(())
}

/// The descriptor with another result or parameter, or with as many parameters as a method can have.
pub(super) fn other_method_descriptor(
    u: &mut arbitrary::Unstructured<'_>,
    old: &[u8],
) -> Result<Vec<u8>> {
    let (other, many) = (
        any_value(u)?.descriptor(),
        "I".repeat(u.int_in_range(254..=256)?),
    );
    let mut parameters: Vec<_> = descriptor::parameters(old).collect();
    let mut result = descriptor::return_type(old);
    match u.int_in_range(0..=11)? {
        0..=4 if !parameters.is_empty() => {
            let position = u.choose_index(parameters.len())?;
            parameters[position] = other.as_bytes();
        }
        5 => _ = parameters.pop(),
        6 => parameters.push(other.as_bytes()),
        7 => parameters = vec![many.as_bytes()],
        8 => result = b"V",
        _ => result = other.as_bytes(),
    }
    Ok([b"(", &parameters.concat()[..], b")", result].concat())
}
