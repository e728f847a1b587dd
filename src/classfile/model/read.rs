//! Filling the model from the parser's lenient walk.

use bytes::Bytes;

use super::read_code::Labels;
use super::shape::{self, MAX_DEPTH, Place, Shape};
use super::{Attribute, Body, Class, Constants, Damage, Member, Value};
use crate::classfile::cursor::Cursor;
use crate::classfile::parse::outline;
use crate::classfile::{self, AttributeKind, ClassFile, MAGIC, Pool, Section, Span};

impl Class {
    /// Reads any bytes. What does not have the layout of a class file is kept as [`Damage`].
    pub fn read(bytes: &[u8]) -> Self {
        let (file, progress) = outline(Bytes::copy_from_slice(bytes));
        let rest = &bytes[progress.offset..];
        let is_whole = progress.read_every_section() && rest.is_empty();
        let has = |section| progress.section >= section;
        Self {
            magic: match Cursor::new(bytes).u32() {
                Some(magic) if has(Section::Version) => magic,
                _ => MAGIC,
            },
            version: file.version,
            access: file.access.0,
            this_class: file.this_class,
            super_class: file.super_class,
            interfaces: file.indices(file.interfaces).collect(),
            fields: members(&file, &file.fields, Place::Elsewhere),
            methods: members(&file, &file.methods, Place::Method),
            attributes: table(&file, file.attributes, Place::Elsewhere),
            pool: if has(Section::Pool) {
                Constants::from_file(bytes, file.pool_entries)
            } else {
                Constants::default()
            },
            damage: (!is_whole).then(|| Damage {
                section: progress.section,
                missing: progress.missing,
                rest: rest.to_vec(),
            }),
        }
    }
}

fn members(file: &ClassFile, members: &[classfile::Member], place: Place) -> Vec<Member> {
    let member = |member: &classfile::Member| Member {
        access: member.access.0,
        name: member.name,
        descriptor: member.descriptor,
        attributes: table(file, member.attributes, place),
    };
    members.iter().map(member).collect()
}

fn table(file: &ClassFile, span: Span, place: Place) -> Vec<Attribute> {
    let mut input = Cursor::new(file.slice(span));
    let mut reader = Reader {
        pool: file.pool(),
        labels: Labels::default(),
        depth: 0,
    };
    std::iter::from_fn(|| reader.attribute(&mut input, place)).collect()
}

/// Reads the bodies of attributes. Its methods give `None` for a malformed one.
pub(super) struct Reader<'a> {
    pub pool: Pool<'a>,
    pub labels: Labels,
    depth: usize,
}

impl Reader<'_> {
    pub fn attribute(&mut self, input: &mut Cursor<'_>, place: Place) -> Option<Attribute> {
        let (name, length) = (input.u16()?, input.u32()?);
        let bytes = input.take(length as usize)?;
        let mut body = Cursor::new(bytes);
        let body = match self.body(name, &mut body, place) {
            Some(decoded) if body.rest().is_empty() => decoded,
            _ => Body::Raw(bytes.to_vec()),
        };
        Some(Attribute { name, body })
    }

    fn body(&mut self, name: u16, input: &mut Cursor<'_>, place: Place) -> Option<Body> {
        match (AttributeKind::named(self.pool.utf8(name)?)?, place) {
            (AttributeKind::Code, Place::Method) => self.code(input).map(Body::Code),
            (AttributeKind::StackMapTable, Place::Code) => {
                self.labels.read_frames(input).map(|()| Body::Frames)
            }
            (kind, _) => self.row(input, shape::of(kind, place)?).map(Body::Values),
        }
    }

    fn row(&mut self, input: &mut Cursor<'_>, shapes: &[Shape]) -> Option<Vec<Value>> {
        if self.depth == MAX_DEPTH {
            return None;
        }
        self.depth += 1;
        let mut values = Vec::with_capacity(shapes.len());
        let outcome = self.values(input, shapes, &mut values);
        self.depth -= 1;
        outcome.map(|()| values)
    }

    fn values(
        &mut self,
        input: &mut Cursor<'_>,
        shapes: &[Shape],
        values: &mut Vec<Value>,
    ) -> Option<()> {
        for &shape in shapes {
            let value = match shape {
                Shape::Byte | Shape::Element | Shape::Target => Value::Byte(input.u8()?),
                Shape::Number | Shape::Flags(_) => Value::Number(input.u16()?),
                Shape::Index(_) => Value::Index(input.u16()?),
                Shape::Offset => Value::Offset(self.labels.at(input.u16()?.into())),
                Shape::Range => {
                    let (start, length) = (i64::from(input.u16()?), i64::from(input.u16()?));
                    Value::Range(self.labels.at(start), self.labels.at(start + length))
                }
                Shape::Rows(row) => Value::Rows(input.list(|input| self.row(input, row))?),
                Shape::FewRows(row) => Value::FewRows(
                    (0..input.u8()?)
                        .map(|_| self.row(input, row))
                        .collect::<Option<_>>()?,
                ),
                Shape::Attributes => {
                    Value::Attributes(input.list(|input| self.attribute(input, Place::Elsewhere))?)
                }
            };
            let following = shape.following(&value)?;
            values.push(value);
            self.values(input, following, values)?;
        }
        Some(())
    }
}
