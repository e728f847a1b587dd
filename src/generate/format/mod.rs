//! Classes that use every constant and attribute, and mutators that break the rules of the format.

mod attributes;
mod break_attribute;
mod break_class;
mod break_member;
mod break_pool;
mod constants;
mod damage;
mod draft;
mod names;

use arbitrary::Unstructured;

pub(super) use self::draft::{Draft, choose_major};
use super::{Case, Class, Mutator};
use crate::dialect::Dialect;

/// One class that loads and links, of any version, with a few members, constants and attributes.
pub fn generate(u: &mut Unstructured<'_>, dialect: Dialect) -> arbitrary::Result<Case> {
    let mut draft = Draft::new(u, dialect)?;
    for _ in 0..draft.u.int_in_range(0..=2)? {
        draft.add_field()?;
    }
    for _ in 0..draft.u.int_in_range(0..=3)? {
        draft.add_method()?;
    }
    for _ in 0..draft.u.int_in_range(0..=3)? {
        draft.add_constant()?;
    }
    for _ in 0..draft.u.int_in_range(0..=6)? {
        draft.add_fitting_attribute()?;
    }
    let class = draft.class;
    Ok(Case::linking(
        Class::new(class.name().unwrap_or_default(), class.write()?),
        [],
    ))
}

pub fn mutators() -> Vec<Mutator> {
    let edits = break_class::EDITS
        .iter()
        .chain(break_pool::EDITS)
        .chain(break_member::EDITS);
    let edits = edits
        .map(|&(name, edit)| on_draft(name, move |draft| edit(draft).and_then(|()| draft.write())));
    let patches = break_pool::PATCHES
        .iter()
        .map(|&(name, patch)| on_draft(name, patch));
    let attributes = attributes::SAMPLES
        .iter()
        .map(|sample| on_draft(sample.name, |draft| draft.break_attribute(sample)));
    edits
        .chain(patches)
        .chain(attributes)
        .chain(damage::mutators())
        .collect()
}

/// A change to a class's model.
type Edit = fn(&mut Draft<'_, '_>) -> arbitrary::Result<()>;

/// A change that the model cannot express, which gives the new bytes itself.
type Patch = fn(&mut Draft<'_, '_>) -> arbitrary::Result<Vec<u8>>;

fn on_draft(
    name: &'static str,
    change: impl Fn(&mut Draft<'_, '_>) -> arbitrary::Result<Vec<u8>> + Send + Sync + 'static,
) -> Mutator {
    Mutator::new(name, move |u, case, dialect| {
        let subject = case.choose_subject(u)?;
        let bytes = change(&mut Draft::read(u, dialect, &subject.bytes)?)?;
        let is_changed = bytes != subject.bytes;
        subject.bytes = bytes.into();
        Ok(is_changed)
    })
}
