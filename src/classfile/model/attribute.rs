//! Attributes (JVMS 4.7).

use super::{Code, Constants, Item, Label};
use crate::classfile::AttributeKind;

#[derive(Clone, Debug, PartialEq)]
pub struct Attribute {
    pub name: u16,
    pub body: Body,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Body {
    /// An attribute that is unknown, misplaced or malformed.
    Raw(Vec<u8>),
    Code(Code),
    /// A `StackMapTable`, whose frames stand among the items of the code that holds it.
    Frames,
    /// Any other attribute, field by field as the specification lays it out.
    Values(Vec<Value>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Byte(u8),
    Number(u16),
    /// A pool index.
    Index(u16),
    /// A position in the code.
    Offset(Label),
    /// A start and an end in the code, written as a start and a length.
    Range(Label, Label),
    /// A table with a count of two bytes.
    Rows(Vec<Vec<Value>>),
    /// A table with a count of one byte.
    FewRows(Vec<Vec<Value>>),
    Attributes(Vec<Attribute>),
}

impl Value {
    /// A table with one pool index in each row.
    pub fn indices(indices: &[u16]) -> Self {
        Self::Rows(
            indices
                .iter()
                .map(|&index| vec![Self::Index(index)])
                .collect(),
        )
    }
}

impl Attribute {
    pub fn new(pool: &mut Constants, kind: AttributeKind, values: Vec<Value>) -> Self {
        Self {
            name: pool.utf8(kind.name()),
            body: Body::Values(values),
        }
    }

    pub fn raw(pool: &mut Constants, name: impl AsRef<[u8]>, bytes: Vec<u8>) -> Self {
        Self {
            name: pool.utf8(name),
            body: Body::Raw(bytes),
        }
    }

    /// A `Code` attribute, which gets a `StackMapTable` if it has frames and none yet.
    pub fn code(pool: &mut Constants, mut code: Code) -> Self {
        code.complete(pool);
        Self {
            name: pool.utf8(AttributeKind::Code.name()),
            body: Body::Code(code),
        }
    }

    pub fn kind(&self, pool: &Constants) -> Option<AttributeKind> {
        AttributeKind::named(pool.view().utf8(self.name)?)
    }

    /// The rows of an attribute that is one table.
    pub fn rows_mut(&mut self) -> Option<&mut Vec<Vec<Value>>> {
        let Body::Values(values) = &mut self.body else {
            return None;
        };
        match values.as_mut_slice() {
            [Value::Rows(rows) | Value::FewRows(rows)] => Some(rows),
            _ => None,
        }
    }
}

impl Code {
    /// Adds a `StackMapTable` if there are frames and it is missing, since only that attribute writes them.
    pub fn complete(&mut self, pool: &mut Constants) {
        let has_frames = self.items.iter().any(|item| matches!(item, Item::Frame(_)));
        if has_frames
            && self
                .attributes
                .iter()
                .all(|attribute| attribute.body != Body::Frames)
        {
            self.attributes.push(Attribute {
                name: pool.utf8(AttributeKind::StackMapTable.name()),
                body: Body::Frames,
            });
        }
    }
}
