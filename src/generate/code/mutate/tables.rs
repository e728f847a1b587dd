//! Changing what surrounds the instructions: limits, handlers, local variable ranges and stack maps.

use arbitrary::Result;

use super::super::world;
use super::{Mutation, Site};
use crate::bytecode::op;
use crate::classfile::AttributeKind;
use crate::classfile::model::{Attribute, Body, Frame, Handler, Item, Type, Value};

pub(super) const MUTATIONS: &[(&str, Mutation)] = &[
    ("smaller-stack", |site| {
        shrink(site.u, site.code.max_stack).map(|limit| site.code.max_stack = limit)
    }),
    ("fewer-locals", |site| {
        shrink(site.u, site.code.max_locals).map(|limit| site.code.max_locals = limit)
    }),
    ("add-handler", |site| {
        let (start, end, target) = (site.any_label()?, site.any_label()?, site.any_label()?);
        let [first, last] = [start, end].map(|label| {
            site.code.items.iter().position(
                |item| matches!(*item, Item::Label(at) | Item::Astray(at, _) if at == label),
            )
        });
        let (start, end) = if first <= last {
            (start, end)
        } else {
            (end, start)
        };
        site.code.handlers.push(Handler {
            start,
            end,
            target,
            catch_type: 0,
        });
        Ok(())
    }),
    ("move-handler", |site| {
        let (row, label) = (
            site.u.choose_index(site.code.handlers.len())?,
            site.any_label()?,
        );
        let Handler {
            start, end, target, ..
        } = &mut site.code.handlers[row];
        *[start, end, target][site.u.choose_index(3)?] = label;
        Ok(())
    }),
    ("other-catch-type", |site| {
        let row = site.u.choose_index(site.code.handlers.len())?;
        site.code.handlers[row].catch_type = if site.u.ratio(1, 8)? {
            0
        } else {
            site.any_class()?
        };
        Ok(())
    }),
    ("local-variable-range", |site| {
        let range = Value::Range(site.any_label()?, site.any_label()?);
        let pool = &mut site.class.pool;
        let row = vec![
            range,
            Value::Index(pool.utf8("local")),
            Value::Index(pool.utf8("I")),
            Value::Number(0),
        ];
        site.code.attributes.push(Attribute::new(
            pool,
            AttributeKind::LocalVariableTable,
            vec![Value::Rows(vec![row])],
        ));
        site.code.max_locals = site.code.max_locals.max(1);
        Ok(())
    }),
    ("delete-frame", |site| {
        site.any_frame()
            .map(|position| drop(site.code.items.remove(position)))
    }),
    ("delete-stack-map", |site| {
        site.any_frame()?;
        site.drop_frames();
        Ok(())
    }),
    ("insert-frame", |site| {
        let (frame, position) = (site.frame()?, site.any_position()?);
        site.code.items.insert(position, Item::Frame(frame));
        Ok(())
    }),
    ("other-frame", |site| {
        let (frame, position) = (site.frame()?, site.any_frame()?);
        site.code.items[position] = Item::Frame(frame);
        Ok(())
    }),
    ("other-type-in-frame", |site| {
        let has_types = |item: &Item| matches!(item, Item::Frame(frame) if frame.clone().types_mut().next().is_some());
        let (new, position) = (site.frame_type()?, site.any_item(has_types)?);
        if let Item::Frame(frame) = &mut site.code.items[position] {
            let mut types: Vec<_> = frame.types_mut().collect();
            *types.swap_remove(site.u.choose_index(types.len())?) = new;
        }
        Ok(())
    }),
    ("malformed-stack-map", malformed_stack_map),
];

fn shrink(u: &mut arbitrary::Unstructured<'_>, limit: u16) -> Result<u16> {
    Ok(limit.saturating_sub(*u.choose(&[1, 1, 1, 2, limit])?))
}

/// Replaces the stack map with a few frames made of the bytes that mean something there.
fn malformed_stack_map(site: &mut Site<'_, '_>) -> Result<()> {
    let count: u8 = site.u.int_in_range(0..=2)?;
    let mut bytes = vec![0, count];
    for _ in 0..site.u.int_in_range(count.saturating_sub(1)..=count + 1)? {
        let (tag, small) = (site.u.int_in_range(0..=9)?, site.u.int_in_range(0..=3)?);
        let operand: &[u8] = if tag == 7 || tag == 8 {
            &[0, small]
        } else {
            &[]
        };
        let frame: &[&[u8]] = match site.u.int_in_range(0..=6)? {
            0 => &[&[small * 20]],
            1 => &[&[64 + small, tag], operand],
            2 => &[&[243 + small, 0, 0]],
            3 => &[&[247, 0, small, tag], operand],
            4 => &[&[248 + small, 0, 0]],
            5 => &[&[252, 0, small, tag], operand],
            _ => &[&[255, 0, small, 0, 1, tag], operand, &[0, 0]],
        };
        bytes.extend(frame.concat());
    }
    if site.u.ratio(1, 3)? {
        bytes.truncate(site.u.choose_index(bytes.len())?);
    }
    site.drop_frames();
    site.code.attributes.push(Attribute::raw(
        &mut site.class.pool,
        AttributeKind::StackMapTable.name(),
        bytes,
    ));
    Ok(())
}

impl Site<'_, '_> {
    fn any_frame(&mut self) -> Result<usize> {
        self.any_item(|item| matches!(item, Item::Frame(_)))
    }

    fn drop_frames(&mut self) {
        self.code
            .items
            .retain(|item| !matches!(item, Item::Frame(_)));
        self.code
            .attributes
            .retain(|attribute| attribute.body != Body::Frames);
    }

    pub(super) fn frame(&mut self) -> Result<Frame> {
        Ok(match self.u.int_in_range(0..=4)? {
            0 => Frame::Same,
            1 => Frame::SameLocals(self.frame_type()?),
            2 => Frame::Chop(self.u.int_in_range(1..=3)?),
            3 => Frame::Append(self.frame_types(1)?),
            _ => Frame::Full {
                locals: self.frame_types(0)?,
                stack: self.frame_types(0)?,
            },
        })
    }

    fn frame_types(&mut self, fewest: u8) -> Result<Vec<Type>> {
        (0..self.u.int_in_range(fewest..=2)?)
            .map(|_| self.frame_type())
            .collect()
    }

    fn frame_type(&mut self) -> Result<Type> {
        Ok(match self.u.int_in_range(0..=7)? {
            0..=2 => *self.u.choose(&Type::PLAIN)?,
            5 => *self
                .u
                .choose(&[Type::UninitializedThis, Type::Top, Type::Long])?,
            3 => Type::Object(self.class.pool.class(world::OBJECT)),
            4 => match self.any_item(|item| matches!(item, Item::Op(new) if new.opcode == op::NEW))
            {
                Ok(position) => {
                    let label = self.code.unused_label();
                    self.code.items.insert(position, Item::Label(label));
                    Type::Uninitialized(label)
                }
                Err(_) => Type::Uninitialized(self.any_label()?),
            },
            _ => Type::Object(self.any_class()?),
        })
    }
}
