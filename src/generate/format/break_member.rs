//! Breaking fields, methods and the outline of their code.

use arbitrary::Result;

use super::break_pool::odd_pair;
use super::{Draft, Edit};
use crate::bytecode::op;
use crate::classfile::model::{Attribute, Body, Handler, Item, Label, Member, Value};
use crate::classfile::{AttributeKind, Constant};
use crate::names::Access;

pub const EDITS: &[(&str, Edit)] = &[
    ("field-flags", |draft| on_field(draft, flags)),
    ("method-flags", |draft| on_method(draft, flags)),
    ("field-name", |draft| {
        on_field(draft, |draft, field| odd_text(draft, &mut field.name))
    }),
    ("field-descriptor", |draft| {
        on_field(draft, |draft, field| odd_text(draft, &mut field.descriptor))
    }),
    ("method-name", |draft| {
        on_method(draft, |draft, method| odd_text(draft, &mut method.name))
    }),
    ("method-descriptor", |draft| {
        on_method(draft, |draft, method| {
            odd_text(draft, &mut method.descriptor)
        })
    }),
    ("repeated-field", |draft| {
        on_field(draft, |draft, field| {
            twin(draft, field).map(|twin| draft.class.fields.push(twin))
        })
    }),
    ("repeated-method", |draft| {
        on_method(draft, |draft, method| {
            twin(draft, method).map(|twin| draft.class.methods.push(twin))
        })
    }),
    ("odd-method", odd_method),
    ("many-arguments", many_arguments),
    ("mismatched-constant-value", mismatched_constant_value),
    ("code-or-none", |draft| {
        on_method(draft, |draft, method| {
            if method.code().is_some() && draft.u.arbitrary()? {
                method
                    .attributes
                    .retain(|attribute| !matches!(attribute.body, Body::Code(_)));
            } else {
                method.access ^= draft.pick(&[Access::NATIVE, Access::ABSTRACT])?;
            }
            Ok(())
        })
    }),
    ("few-locals", |draft| {
        let (method, fewer) = (
            draft.some_method_with_code()?,
            draft.pick(&[1, 2, u16::MAX])?,
        );
        draft
            .code_of(method)
            .map(|code| code.max_locals = code.max_locals.saturating_sub(fewer))
    }),
    ("code-size", code_size),
    ("odd-handler", odd_handler),
];

type Change = fn(&mut Draft<'_, '_>, &mut Member) -> Result<()>;

fn on_field(draft: &mut Draft<'_, '_>, change: Change) -> Result<()> {
    let position = draft.some_field()?;
    let mut field = draft.class.fields[position].clone();
    change(draft, &mut field).map(|()| draft.class.fields[position] = field)
}

fn on_method(draft: &mut Draft<'_, '_>, change: Change) -> Result<()> {
    let position = draft.some_method()?;
    let mut method = draft.class.methods[position].clone();
    change(draft, &mut method).map(|()| draft.class.methods[position] = method)
}

fn flags(draft: &mut Draft<'_, '_>, member: &mut Member) -> Result<()> {
    draft
        .flipped(member.access)
        .map(|flags| member.access = flags)
}

fn odd_text(draft: &mut Draft<'_, '_>, index: &mut u16) -> Result<()> {
    *index = if draft.u.ratio(1, 4)? {
        draft.stray_index()?
    } else {
        let text = draft
            .class
            .pool
            .view()
            .utf8(*index)
            .unwrap_or_default()
            .to_vec();
        let twisted = draft.twisted(&text)?;
        draft.class.pool.utf8(twisted)
    };
    Ok(())
}

/// A copy, perhaps with its name in a constant of its own.
fn twin(draft: &mut Draft<'_, '_>, member: &Member) -> Result<Member> {
    let text = draft
        .class
        .pool
        .view()
        .utf8(member.name)
        .unwrap_or_default()
        .to_vec();
    let name = if draft.u.arbitrary()? {
        draft.class.pool.push(Constant::Utf8(&text))
    } else {
        member.name
    };
    Ok(Member {
        name,
        ..member.clone()
    })
}

/// Often an initialiser, with any flags and any descriptor.
fn odd_method(draft: &mut Draft<'_, '_>) -> Result<()> {
    let (name, descriptor) = odd_pair(draft)?;
    let mut access = draft.pick(&[
        Access::PUBLIC,
        Access::STATIC,
        Access::PUBLIC | Access::ABSTRACT,
        0,
    ])?;
    if draft.u.ratio(1, 3)? {
        access = draft.flipped(access)?;
    }
    let has_code = draft
        .u
        .ratio(if Access(access).is_abstract() { 1 } else { 7 }, 8)?;
    let code = draft.throwing_code(&descriptor, false)?;
    draft
        .class
        .add_method(access, name, descriptor, has_code.then_some(code));
    Ok(())
}

fn many_arguments(draft: &mut Draft<'_, '_>) -> Result<()> {
    let (parameter, count) = draft.pick(&[("I", 254), ("J", 127), ("[D", 254)])?;
    let descriptor = format!(
        "({})V",
        parameter.repeat(count + draft.u.int_in_range(0..=2)?)
    );
    let access =
        Access::PUBLIC | draft.pick(&[Access::STATIC | Access::NATIVE, Access::ABSTRACT])?;
    draft.class.add_method(access, "many", descriptor, None);
    Ok(())
}

fn mismatched_constant_value(draft: &mut Draft<'_, '_>) -> Result<()> {
    let value = Value::Index(draft.add_loadable_constant()?);
    let attribute = Attribute::new(
        &mut draft.class.pool,
        AttributeKind::ConstantValue,
        vec![value],
    );
    let descriptor = draft.field_type()?;
    draft
        .class
        .add_field(
            Access::PUBLIC | Access::STATIC | Access::FINAL,
            "constant",
            descriptor,
        )
        .attributes
        .push(attribute);
    Ok(())
}

fn code_size(draft: &mut Draft<'_, '_>) -> Result<()> {
    let method = draft.some_method_with_code()?;
    // Large methods are slow to judge, so they are rare.
    let size = if draft.u.ratio(1, 16)? {
        draft.u.int_in_range(65_535..=65_536)?
    } else {
        0
    };
    let code = draft.code_of(method)?;
    code.items = vec![Item::Bytes(vec![op::ATHROW; size])];
    code.handlers.clear();
    code.attributes.clear();
    Ok(())
}

fn odd_handler(draft: &mut Draft<'_, '_>) -> Result<()> {
    let method = draft.some_method_with_code()?;
    let (first, last) = draft.extent(method)?;
    let beyond = Label(last.0 + 1);
    let mut handler = Handler {
        start: first,
        end: last,
        target: first,
        catch_type: 0,
    };
    match draft.u.int_in_range(0..=3)? {
        0 => handler.start = draft.pick(&[last, beyond])?,
        1 => handler.end = draft.pick(&[first, beyond])?,
        2 => handler.target = draft.pick(&[last, beyond])?,
        _ => handler.catch_type = draft.stray_index()?,
    }
    let code = draft.code_of(method)?;
    code.items.push(Item::Astray(beyond, 1));
    code.handlers.push(handler);
    Ok(())
}
