//! Breaking the version, the flags, the name and the supertypes of a class, and rules that span its attributes.

use arbitrary::Result;

use super::draft::choose_major;
use super::{Draft, Edit};
use crate::classfile::model::Value;
use crate::classfile::{AttributeKind, Constant, tag};
use crate::names::Access;

pub const EDITS: &[(&str, Edit)] = &[
    ("magic", |draft| {
        draft.class.magic ^= 1 << draft.u.int_in_range(0..=31)?;
        Ok(())
    }),
    ("other-version", |draft| {
        choose_major(draft.u, draft.dialect).map(|major| draft.class.version.major = major)
    }),
    ("odd-version", odd_version),
    ("class-flags", |draft| {
        draft
            .flipped(draft.class.access)
            .map(|flags| draft.class.access = flags)
    }),
    ("module-info", module_info),
    ("this-class", |draft| {
        stray_class(draft).map(|index| draft.class.this_class = index)
    }),
    ("super-class", |draft| {
        stray_class(draft).map(|index| draft.class.super_class = index)
    }),
    ("stray-interface", |draft| {
        stray_class(draft).map(|index| draft.class.interfaces.push(index))
    }),
    ("repeated-interface", repeated_interface),
    ("interface-with-superclass", |draft| {
        draft.class.access = Access::INTERFACE | Access::ABSTRACT;
        draft.class.super_class = draft.class.pool.class("java/lang/Number");
        draft.class.fields.clear();
        draft.class.methods.clear();
        Ok(())
    }),
    ("host-and-members", host_and_members),
    ("sealed-and-final", |draft| {
        draft.modernise(AttributeKind::PermittedSubclasses.since())?;
        draft.class.access |= Access::FINAL;
        let permitted = draft.add_constant_of(tag::CLASS)?;
        draft.class.add_row(
            AttributeKind::PermittedSubclasses,
            vec![Value::Index(permitted)],
        );
        Ok(())
    }),
    ("tangled-inner-classes", tangled_inner_classes),
    ("missing-bootstrap", |draft| {
        draft.modernise(AttributeKind::BootstrapMethods.since())?;
        let (bootstrap, name_and_type) = (
            draft.pick(&[0, 1, 2, 100, 0xFFFF])?,
            draft.class.pool.name_and_type("run", "()V"),
        );
        draft.class.pool.add(Constant::InvokeDynamic {
            bootstrap,
            name_and_type,
        });
        if draft.u.arbitrary()? {
            draft.add_constant_of(tag::INVOKE_DYNAMIC).map(drop)
        } else {
            Ok(())
        }
    }),
];

fn odd_version(draft: &mut Draft<'_, '_>) -> Result<()> {
    let (newest, own) = (draft.dialect.newest_class_version(), draft.major());
    draft.class.version.major = draft.pick(&[
        own,
        own,
        newest,
        newest,
        newest + 1,
        44,
        45,
        55,
        56,
        0,
        0xFFFF,
    ])?;
    draft.class.version.minor = draft.pick(&[0, 1, 2, 3, 7, 0xFFFF, 0xFFFF])?;
    Ok(())
}

fn module_info(draft: &mut Draft<'_, '_>) -> Result<()> {
    draft.modernise(AttributeKind::Module.since())?;
    let name = draft.stray_index()?;
    for constant in [Constant::Package { name }, Constant::Module { name }] {
        if draft.u.arbitrary()? {
            draft.class.pool.add(constant);
        }
    }
    draft.class.access |= draft.pick(&[Access::MODULE, 0])?;
    Ok(())
}

fn stray_class(draft: &mut Draft<'_, '_>) -> Result<u16> {
    if draft.u.ratio(1, 3)? {
        draft.add_constant_of(tag::CLASS)
    } else {
        draft.stray_index()
    }
}

fn repeated_interface(draft: &mut Draft<'_, '_>) -> Result<()> {
    for _ in 0..draft.u.int_in_range(2..=4)? {
        let name = draft.pick(&["java/lang/Cloneable", "java/util/RandomAccess"])?;
        let name = draft.class.pool.utf8(name);
        draft
            .class
            .interfaces
            .push(draft.class.pool.push(Constant::Class { name }));
    }
    Ok(())
}

fn host_and_members(draft: &mut Draft<'_, '_>) -> Result<()> {
    draft.modernise(AttributeKind::NestHost.since())?;
    let other = draft.add_constant_of(tag::CLASS)?;
    let mut both = [
        (AttributeKind::NestHost, Value::Index(other)),
        (AttributeKind::NestMembers, Value::indices(&[other])),
    ];
    both.rotate_left(draft.u.int_in_range(0..=1)?);
    both.into_iter()
        .for_each(|(kind, value)| draft.class.add_attribute(kind, vec![value]));
    Ok(())
}

/// Rows over so few classes that they repeat and form cycles. Two of the constants name the same class.
fn tangled_inner_classes(draft: &mut Draft<'_, '_>) -> Result<()> {
    let pool = &mut draft.class.pool;
    let name = pool.utf8("A");
    let classes = [
        pool.class("A"),
        pool.class("B"),
        pool.class("C"),
        pool.push(Constant::Class { name }),
        0,
    ];
    let count = draft.u.int_in_range(1..=5)?;
    // With a row for each namesake and two more for a cycle, HotSpot can loop for ever.
    let inners = &classes[..if count < 4 { 4 } else { 3 }];
    for _ in 0..count {
        let inner = draft.pick(inners)?;
        let outer = if draft.u.ratio(1, 24)? {
            draft.stray_index()?
        } else {
            draft.pick(&classes)?
        };
        let flags = draft.pick(&[0, 0, 0, Access::STATIC, Access::VOLATILE])?;
        let row = vec![
            Value::Index(inner),
            Value::Index(outer),
            Value::Index(0),
            Value::Number(flags),
        ];
        for _ in 0..draft.pick(&[1, 1, 1, 2])? {
            draft
                .class
                .add_row(AttributeKind::InnerClasses, row.clone());
        }
    }
    Ok(())
}
