//! Mutators aimed at the rules of verification.

mod classes;
mod instructions;
mod operands;
mod probes;
mod tables;
mod tangles;

use arbitrary::{Result, Unstructured};

use super::world::{self, Value};
use crate::classfile::model::{Class, Code, Item, Label, Op};
use crate::generate::Mutator;

pub fn mutators() -> Vec<Mutator> {
    let of_code = [
        instructions::MUTATIONS,
        operands::MUTATIONS,
        tables::MUTATIONS,
    ]
    .concat();
    let of_code = of_code
        .into_iter()
        .map(|(name, mutation)| on_subject(name, move |u, class| on_code(u, class, mutation)));
    let probes = probes::PROBES
        .iter()
        .map(|&(name, probe)| on_subject(name, move |u, class| probes::add(u, class, probe)));
    of_code.chain(probes).chain(classes::mutators()).collect()
}

/// Changes one method, or fails if it has no place for the change.
type Mutation = fn(&mut Site<'_, '_>) -> Result<()>;

/// The method that is being changed, taken out of its class.
struct Site<'s, 'u> {
    u: &'s mut Unstructured<'u>,
    class: &'s mut Class,
    code: Code,
}

/// A mutator of a class that the case links.
fn on_subject(
    name: &'static str,
    change: impl Fn(&mut Unstructured<'_>, &mut Class) -> Result<()> + Send + Sync + 'static,
) -> Mutator {
    Mutator::new(name, move |u, case, _| {
        let subject = case.choose_subject(u)?;
        edit(subject, |class| change(u, class))
    })
}

fn edit(
    file: &mut crate::generate::Class,
    change: impl FnOnce(&mut Class) -> Result<()>,
) -> Result<bool> {
    let mut class = Class::read(&file.bytes);
    change(&mut class)?;
    let bytes = class.write()?;
    let has_changed = bytes != file.bytes;
    file.bytes = bytes.into();
    Ok(has_changed)
}

/// Tries the methods in turn, from any of them on, until one has a place for the mutation.
fn on_code(u: &mut Unstructured<'_>, class: &mut Class, mutation: Mutation) -> Result<()> {
    let (count, first) = (class.methods.len(), u.choose_index(class.methods.len())?);
    for method in (first..count).chain(0..first) {
        let Some(code) = class.methods[method].code().cloned() else {
            continue;
        };
        let mut site = Site { u, class, code };
        if mutation(&mut site).is_ok() {
            let Site { mut code, .. } = site;
            code.complete(&mut class.pool);
            *class.methods[method]
                .code_mut()
                .expect("the code came from there") = code;
            return Ok(());
        }
    }
    Err(arbitrary::Error::EmptyChoose)
}

impl Site<'_, '_> {
    /// The position of an item for which the condition holds.
    fn any_item(&mut self, is_wanted: impl Fn(&Item) -> bool + Clone) -> Result<usize> {
        world::pick(
            self.u,
            (0..self.code.items.len()).filter(|&position| is_wanted(&self.code.items[position])),
        )
    }

    fn any_position(&mut self) -> Result<usize> {
        self.any_item(|item| matches!(item, Item::Op(_)))
    }

    /// Replaces an instruction for which the condition holds with what `change` makes of it.
    fn change_op(
        &mut self,
        is_wanted: impl Fn(&Op) -> bool + Clone,
        change: impl FnOnce(&mut Self, &mut Op) -> Result<()>,
    ) -> Result<()> {
        let position = self.any_item(move |item| matches!(item, Item::Op(op) if is_wanted(op)))?;
        let Item::Op(mut op) = self.code.items[position].clone() else {
            return Ok(());
        };
        let length = self.code.items.len();
        change(self, &mut op)?;
        // New labels are appended, so that positions hold until here.
        self.code.items[position] = Item::Op(op);
        let added: Vec<_> = self.code.items.drain(length..).collect();
        added.into_iter().try_for_each(|label| self.scatter(label))
    }

    /// Puts a label before any instruction.
    fn scatter(&mut self, label: Item) -> Result<()> {
        let position = self.any_position()?;
        self.code.items.insert(position, label);
        Ok(())
    }

    /// A label that is defined already, or a new one, which may be off the instructions. A new one is the last item.
    fn label_to_scatter(&mut self) -> Result<Label> {
        let label = self.code.unused_label();
        let item = match self.u.int_in_range(0..=5)? {
            0..=2 if let Ok(position) = self.any_item(|item| matches!(item, Item::Label(_))) => {
                let Item::Label(defined) = self.code.items[position] else {
                    return Ok(label);
                };
                return Ok(defined);
            }
            0..=4 => Item::Label(label),
            _ => Item::Astray(label, *self.u.choose(&[1, 2, -1, 3, 300, -300])?),
        };
        self.code.items.push(item);
        Ok(label)
    }

    /// Any place in the code, now and then a bad one.
    fn any_label(&mut self) -> Result<Label> {
        let length = self.code.items.len();
        let label = self.label_to_scatter()?;
        if self.code.items.len() > length
            && self.u.ratio(7, 8)?
            && let Some(item) = self.code.items.pop()
        {
            self.scatter(item)?;
        }
        Ok(label)
    }

    /// The name of a class or an array: one of the pool's, a generated one, or a missing one.
    fn any_class_name(&mut self) -> Result<Vec<u8>> {
        let pool = self.class.pool.view();
        Ok(match self.u.int_in_range(0..=9)? {
            0 => self.class.name().unwrap_or_default().into(),
            1 => pool
                .class_name(self.class.super_class)
                .unwrap_or(b"java/lang/Object")
                .into(),
            2 | 3 => world::pick(
                self.u,
                (0..pool.count()).filter_map(|index| pool.class_name(index)),
            )?
            .into(),
            _ => any_reference(self.u)?.into(),
        })
    }

    fn any_class(&mut self) -> Result<u16> {
        let name = self.any_class_name()?;
        Ok(self.class.pool.class(name))
    }

    fn any_local(&mut self) -> Result<u16> {
        let last = self.code.max_locals;
        if self.u.ratio(1, 16)? {
            self.u.choose(&[255, 256, u16::MAX - 1, u16::MAX]).copied()
        } else {
            self.u.int_in_range(0..=last)
        }
    }
}

/// A generated reference type, or now and then one that cannot be loaded.
fn any_reference(u: &mut Unstructured<'_>) -> Result<&'static str> {
    world::pick(
        u,
        world::references().chain(["lib/Missing", "lib/Absent", "[Llib/Missing;", world::OBJECT]),
    )
}

fn any_value(u: &mut Unstructured<'_>) -> Result<Value> {
    if u.arbitrary()? {
        any_reference(u).map(Value::Reference)
    } else {
        world::any_value(u)
    }
}
