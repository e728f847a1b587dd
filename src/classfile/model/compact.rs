//! Finding the pool indices in a class, and renumbering its pool.

use super::{Attribute, Body, Class, Constants, Item, Op, Operand, Type, Value};
use crate::classfile::Pool;

type Visit<'a> = &'a mut dyn FnMut(&mut u16);

impl Class {
    /// Calls `visit` on every pool index outside the pool and outside raw bytes.
    pub fn visit_indices(&mut self, visit: Visit<'_>) {
        [&mut self.this_class, &mut self.super_class]
            .into_iter()
            .chain(&mut self.interfaces)
            .for_each(&mut *visit);
        for member in self.fields.iter_mut().chain(&mut self.methods) {
            visit(&mut member.name);
            visit(&mut member.descriptor);
            visit_attributes(&mut member.attributes, visit);
        }
        visit_attributes(&mut self.attributes, visit);
    }

    /// The constants that neither the class nor another constant refers to.
    pub fn unused_constants(&mut self) -> Vec<u16> {
        let mut is_used = vec![false; self.pool.count()];
        let mut mark = |index: &mut u16| {
            _ = is_used
                .get_mut(usize::from(*index))
                .map(|used| *used = true)
        };
        self.visit_indices(&mut mark);
        self.pool
            .iter()
            .for_each(|(_, mut constant)| constant.indices_mut().for_each(&mut mark));
        self.pool
            .iter()
            .map(|(index, _)| index)
            .filter(|&index| !is_used[usize::from(index)])
            .collect()
    }

    /// Drops the constants that the class does not lead to, except those in `keep`, and numbers the rest in the order
    /// of their first use, which the text form need not spell out. Indices in raw bytes are not seen.
    pub fn compact_pool(&mut self, keep: &[u16]) {
        let old = std::mem::take(&mut self.pool);
        let mut numbering = Numbering {
            old: old.view(),
            new_indices: vec![0; old.count()],
            order: Vec::new(),
            next: 1,
        };
        self.visit_indices(&mut |index| *index = numbering.reach(*index));
        for &index in keep {
            numbering.reach(index);
        }
        self.pool = numbering.into_pool();
    }
}

struct Numbering<'a> {
    old: Pool<'a>,
    /// Zero for a constant that has not been reached.
    new_indices: Vec<u16>,
    order: Vec<u16>,
    next: u16,
}

impl Numbering<'_> {
    /// Numbers a constant and all that it leads to, and gives its new index.
    fn reach(&mut self, index: u16) -> u16 {
        let mut pending = smallvec::SmallVec::<u16, 8>::from(&[index]);
        while let Some(index) = pending.pop() {
            let Some(mut constant) = self.old.get(index) else {
                continue;
            };
            if self.new_indices[usize::from(index)] == 0 {
                self.new_indices[usize::from(index)] = self.next;
                self.next = self
                    .next
                    .saturating_add(if constant.is_wide() { 2 } else { 1 });
                self.order.push(index);
                pending.extend(constant.indices_mut().map(|index| *index));
            }
        }
        self.new_index(index)
    }

    /// An index that leads nowhere goes on doing so.
    fn new_index(&self, index: u16) -> u16 {
        match self.new_indices.get(usize::from(index)) {
            Some(0) if index != 0 => u16::MAX,
            Some(&new) => new,
            None => index,
        }
    }

    fn into_pool(self) -> Constants {
        let mut pool = Constants::default();
        for mut constant in self.order.iter().filter_map(|&index| self.old.get(index)) {
            constant
                .indices_mut()
                .for_each(|index| *index = self.new_index(*index));
            pool.push(constant);
        }
        pool
    }
}

fn visit_attributes(attributes: &mut [Attribute], visit: Visit<'_>) {
    for attribute in attributes {
        visit(&mut attribute.name);
        match &mut attribute.body {
            Body::Raw(_) | Body::Frames => {}
            Body::Values(values) => visit_values(values, visit),
            Body::Code(code) => {
                code.items
                    .iter_mut()
                    .for_each(|item| visit_item(item, visit));
                code.handlers
                    .iter_mut()
                    .for_each(|handler| visit(&mut handler.catch_type));
                visit_attributes(&mut code.attributes, visit);
            }
        }
    }
}

fn visit_item(item: &mut Item, visit: Visit<'_>) {
    match item {
        Item::Op(Op {
            operand: Operand::Constant(index) | Operand::Call(index, _) | Operand::Array(index, _),
            ..
        }) => {
            visit(index);
        }
        Item::Frame(frame) => {
            for value in frame.types_mut() {
                if let Type::Object(index) = value {
                    visit(index);
                }
            }
        }
        _ => {}
    }
}

fn visit_values(values: &mut [Value], visit: Visit<'_>) {
    for value in values {
        match value {
            Value::Index(index) => visit(index),
            Value::Rows(rows) | Value::FewRows(rows) => {
                rows.iter_mut().for_each(|row| visit_values(row, visit))
            }
            Value::Attributes(attributes) => visit_attributes(attributes, visit),
            Value::Byte(_) | Value::Number(_) | Value::Offset(_) | Value::Range(..) => {}
        }
    }
}
