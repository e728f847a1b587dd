//! Methods that are valid by construction, and mutators that break the rules of verification.

mod builder;
mod expressions;
mod mutate;
pub(super) mod running;
mod statements;
mod world;

use arbitrary::{Result, Unstructured};
use builder::Builder;
pub use mutate::mutators;
use world::Value;

use super::Case;
use crate::dialect::Dialect;
use crate::names::Access;

/// Each verifier gets a good share, and so does the version that has both.
fn any_version(u: &mut Unstructured<'_>, dialect: Dialect) -> Result<u16> {
    match u.int_in_range(0..=7)? {
        0..=3 => u.int_in_range(51..=dialect.newest_class_version()),
        4 => Ok(50),
        _ => u.int_in_range(45..=49),
    }
}

/// A class of any version whose methods both verifiers accept, with the small classes that they mention.
pub fn generate(u: &mut Unstructured<'_>, dialect: Dialect) -> Result<Case> {
    let mut class = world::subject(any_version(u, dialect)?);
    for number in 0..u.int_in_range(1..=2)? {
        let count = u.int_in_range(0..=3)?;
        let parameters = (0..count)
            .map(|_| world::any_value(u))
            .collect::<Result<Vec<_>>>()?;
        let (access, name, this) = match u.int_in_range(0..=3)? {
            0 => (Access::STATIC, ["first", "second"][number], None),
            1 if number == 0 => (Access::PUBLIC, "<init>", Some(Value::UninitializedThis)),
            _ => (
                Access::PUBLIC,
                ["first", "second"][number],
                Some(Value::Reference(world::SUBJECT)),
            ),
        };
        let result = if name != "<init>" && u.arbitrary()? {
            Some(world::any_value(u)?)
        } else {
            None
        };
        let locals = this.into_iter().chain(parameters.iter().copied()).collect();
        let code = Builder::new(u, &mut class, locals, result)?.method()?;
        class.add_method(
            access,
            name,
            world::method_descriptor(&parameters, result),
            Some(code),
        );
    }
    Ok(Case::linking(
        super::Class::new(world::SUBJECT, class.write()?),
        world::support(),
    ))
}
