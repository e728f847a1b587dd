//! Breaking constants.

use arbitrary::{Error, Result};

use super::{Draft, Edit, Patch};
use crate::classfile::model::{Class, Damage};
use crate::classfile::{Constant, Section, tag};

/// The position of `constant_pool_count`.
const POOL_COUNT: usize = 8;

pub const EDITS: &[(&str, Edit)] = &[
    ("any-constant", |draft| {
        draft.add_modern_constant().map(drop)
    }),
    ("constant-too-new", |draft| {
        let tag = draft.pick(&[
            tag::METHOD_TYPE,
            tag::METHOD_HANDLE,
            tag::INVOKE_DYNAMIC,
            tag::DYNAMIC,
        ])?;
        draft.add_constant_of(tag).map(drop)
    }),
    ("constant-operand", constant_operand),
    ("stray-index", stray_index),
    ("malformed-utf8", malformed_utf8),
    ("twisted-text", twisted_text),
    ("odd-class-constant", |draft| {
        let name = if draft.u.arbitrary()? {
            draft.class_name()?
        } else {
            draft.field_type()?
        };
        draft
            .twisted(&name)
            .map(|name| _ = draft.class.pool.class(name))
    }),
    ("odd-method-type", |draft| {
        draft.modernise(51)?;
        let descriptor = draft.method_descriptor()?;
        draft
            .twisted(&descriptor)
            .map(|descriptor| _ = draft.class.pool.method_type(descriptor))
    }),
    ("odd-name-and-type", |draft| {
        odd_name_and_type(draft).map(drop)
    }),
    ("odd-reference", |draft| {
        let tag = draft.pick(&[tag::FIELD, tag::METHOD, tag::METHOD, tag::INTERFACE_METHOD])?;
        odd_name_and_type(draft)
            .and_then(|index| draft.add_reference(tag, index))
            .map(drop)
    }),
    ("odd-dynamic", |draft| {
        let (tag, since) = draft.pick(&[(tag::DYNAMIC, 55), (tag::INVOKE_DYNAMIC, 51)])?;
        draft.modernise(since)?;
        odd_name_and_type(draft)
            .and_then(|index| draft.add_reference(tag, index))
            .map(drop)
    }),
    ("odd-handle", odd_handle),
];

pub const PATCHES: &[(&str, Patch)] = &[("pool-count", pool_count), ("constant-tag", constant_tag)];

fn constant_operand(draft: &mut Draft<'_, '_>) -> Result<()> {
    let index = if draft.u.arbitrary()? {
        draft.add_modern_constant()?
    } else {
        draft.stray_index()?
    };
    let stray = draft.stray_index()?;
    let pool = draft.class.pool.clone();
    let mut constant = pool.view().get(index).ok_or(Error::EmptyChoose)?;
    let mut operands: Vec<_> = constant.indices_mut().collect();
    *operands.swap_remove(draft.u.choose_index(operands.len())?) = stray;
    draft.class.pool.set(index, constant);
    Ok(())
}

/// Redirects any one reference of the class.
fn stray_index(draft: &mut Draft<'_, '_>) -> Result<()> {
    let stray = draft.stray_index()?;
    let mut count = 0;
    draft.class.visit_indices(&mut |_| count += 1);
    let mut countdown = draft.u.choose_index(count)?;
    draft.class.visit_indices(&mut |index| {
        if countdown == 0 {
            *index = stray;
        }
        countdown = countdown.wrapping_sub(1);
    });
    Ok(())
}

fn malformed_utf8(draft: &mut Draft<'_, '_>) -> Result<()> {
    let mut text = vec![b'a'; draft.u.int_in_range(0..=17)?];
    for _ in 0..draft.u.int_in_range(1..=3)? {
        let lead = draft.pick(&[
            0x00, 0x7F, 0x80, 0xC0, 0xC1, 0xC2, 0xDF, 0xE0, 0xE1, 0xED, 0xEF, 0xF0, 0xFF,
        ])?;
        text.push(lead);
        for _ in 0..draft.u.int_in_range(0..=2)? {
            text.push(draft.pick(&[0x80, 0x81, 0x9F, 0xA0, 0xB0, 0xBF, b'a'])?);
        }
    }
    draft.class.pool.utf8(text);
    Ok(())
}

fn twisted_text(draft: &mut Draft<'_, '_>) -> Result<()> {
    let index = draft.u.int_in_range(0..=draft.class.pool.count())?;
    let texts = draft
        .class
        .pool
        .iter()
        .filter_map(|(index, constant)| match constant {
            Constant::Utf8(text) => Some((index, text)),
            _ => None,
        });
    let (index, text) = texts
        .min_by_key(|&(other, _)| usize::from(other).abs_diff(index))
        .ok_or(Error::EmptyChoose)?;
    let text = text.to_vec();
    let twisted = draft.twisted(&text)?;
    draft.class.pool.set(index, Constant::Utf8(&twisted));
    Ok(())
}

/// A name and a descriptor, each legal for something or nearly so.
pub fn odd_pair(draft: &mut Draft<'_, '_>) -> Result<(Vec<u8>, Vec<u8>)> {
    let mut name = match draft.u.int_in_range(0..=3)? {
        0 => b"<init>".to_vec(),
        1 => b"<clinit>".to_vec(),
        _ => draft.name()?,
    };
    let mut descriptor = match draft.u.int_in_range(0..=5)? {
        0 => b"()V".to_vec(),
        1 | 2 => draft.field_type()?,
        _ => draft.method_descriptor()?,
    };
    for text in [&mut name, &mut descriptor] {
        if draft.u.ratio(1, 3)? {
            *text = draft.twisted(text)?;
        }
    }
    Ok((name, descriptor))
}

fn odd_name_and_type(draft: &mut Draft<'_, '_>) -> Result<u16> {
    let (name, descriptor) = odd_pair(draft)?;
    Ok(draft.class.pool.name_and_type(name, descriptor))
}

fn odd_handle(draft: &mut Draft<'_, '_>) -> Result<()> {
    draft.modernise(51)?;
    let tag = draft.pick(&[tag::FIELD, tag::METHOD, tag::METHOD, tag::INTERFACE_METHOD])?;
    let name = draft.pick(&["run", "<init>", "<init>", "<clinit>"])?;
    let name_and_type = draft
        .class
        .pool
        .name_and_type(name, if tag == tag::FIELD { "I" } else { "()V" });
    let reference = if draft.u.ratio(7, 8)? {
        draft.add_reference(tag, name_and_type)?
    } else {
        draft.stray_index()?
    };
    draft.class.pool.add(Constant::MethodHandle {
        kind: draft.u.int_in_range(0..=10)?,
        reference,
    });
    Ok(())
}

fn pool_count(draft: &mut Draft<'_, '_>) -> Result<Vec<u8>> {
    if draft.u.arbitrary()? {
        draft.class.pool.push(Constant::Long(1));
    }
    let count = draft.class.pool.count() as u16;
    let lie = draft.pick(&[
        count.wrapping_sub(1),
        count.wrapping_sub(1),
        count.wrapping_add(1),
        0,
        1,
        0xFFFF,
    ])?;
    let mut bytes = draft.write()?;
    bytes[POOL_COUNT..POOL_COUNT + 2].copy_from_slice(&lie.to_be_bytes());
    Ok(bytes)
}

/// Adds a constant of four bytes under any tag.
fn constant_tag(draft: &mut Draft<'_, '_>) -> Result<Vec<u8>> {
    draft.class.pool.push(Constant::Integer(0x0002_0001));
    let mut bytes = draft.write()?;
    let damage = Damage {
        section: Section::Pool,
        missing: 0,
        rest: Vec::new(),
    };
    let pool_end = Class {
        damage: Some(damage),
        ..draft.class.clone()
    }
    .write()?
    .len();
    bytes[pool_end - 5] = if draft.u.ratio(7, 8)? {
        draft.u.int_in_range(0..=22)?
    } else {
        draft.u.arbitrary()?
    };
    Ok(bytes)
}
