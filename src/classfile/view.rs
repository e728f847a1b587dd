//! A class file that passed the format checks, as positions in its bytes.

use bytes::Bytes;

use super::{AttributeKind, Pool, PoolEntry};
use crate::names::Access;

/// A range of the class file's bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    pub start: u32,
    pub length: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version {
    pub major: u16,
    pub minor: u16,
}

/// Fields of type `u16` are pool indices unless they say otherwise, and 0 stands for none. An attribute is here
/// only where the JVM heeds it, so not in a class too old for it.
#[derive(Clone, Debug, Default)]
pub struct ClassFile {
    pub bytes: Bytes,
    pub version: Version,
    pub pool_entries: Vec<PoolEntry>,
    /// As the JVM keeps them: without unknown bits, and with those that it implies.
    pub access: Access,
    pub this_class: u16,
    pub super_class: u16,
    /// For [`ClassFile::indices`].
    pub interfaces: Span,
    pub fields: Vec<Member>,
    pub methods: Vec<Member>,
    /// For [`ClassFile::attribute`].
    pub attributes: Span,
    pub nest_host: u16,
    /// For [`ClassFile::indices`].
    pub nest_members: Span,
    /// For [`ClassFile::indices`]. `Some` makes the class sealed.
    pub permitted_subclasses: Option<Span>,
    /// The position of each entry of `BootstrapMethods`.
    pub bootstrap_methods: Vec<u32>,
}

/// A field or a method.
#[derive(Clone, Copy, Debug, Default)]
pub struct Member {
    /// As the JVM keeps them: without unknown bits, and with those that it implies.
    pub access: Access,
    pub name: u16,
    pub descriptor: u16,
    /// The `ConstantValue` of a static field.
    pub constant_value: u16,
    pub code: Option<Code>,
    /// For [`ClassFile::attribute`].
    pub attributes: Span,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Code {
    pub max_stack: u16,
    pub max_locals: u16,
    pub instructions: Span,
    /// For [`ClassFile::handlers`].
    pub handlers: Span,
    /// The body of `StackMapTable`, unchecked.
    pub stack_map: Option<Span>,
    /// The part of `attributes` from the first `LocalVariableTable` to the last.
    pub variables: Span,
    /// For [`ClassFile::attribute`].
    pub attributes: Span,
}

/// A row of an exception table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Handler {
    pub start: u16,
    pub end: u16,
    pub target: u16,
    pub catch_type: u16,
}

impl ClassFile {
    #[inline]
    pub fn pool(&self) -> Pool<'_> {
        Pool::new(&self.bytes, &self.pool_entries)
    }

    #[inline]
    pub fn slice(&self, span: Span) -> &[u8] {
        let start = span.start as usize;
        self.bytes
            .get(start..start + span.length as usize)
            .unwrap_or_default()
    }

    /// The text at an index that the parser has checked.
    #[inline]
    pub fn utf8(&self, index: u16) -> &[u8] {
        self.pool().utf8(index).unwrap_or_default()
    }

    /// The class name at an index that the parser has checked.
    #[inline]
    pub fn class_name(&self, index: u16) -> &[u8] {
        self.pool().class_name(index).unwrap_or_default()
    }

    pub fn name(&self) -> &[u8] {
        self.class_name(self.this_class)
    }

    pub fn super_name(&self) -> Option<&[u8]> {
        self.pool().class_name(self.super_class)
    }

    /// The pool indices that fill `span`.
    pub fn indices(&self, span: Span) -> impl ExactSizeIterator<Item = u16> {
        rows(self.slice(span)).map(|[index]| index)
    }

    pub fn handlers(&self, code: &Code) -> impl ExactSizeIterator<Item = Handler> {
        rows(self.slice(code.handlers)).map(|[start, end, target, catch_type]| Handler {
            start,
            end,
            target,
            catch_type,
        })
    }

    /// The method handle and the static arguments of a bootstrap method.
    pub fn bootstrap_method(
        &self,
        index: u16,
    ) -> Option<(u16, impl ExactSizeIterator<Item = u16>)> {
        let start = *self.bootstrap_methods.get(usize::from(index))?;
        let [handle, count] = rows(self.slice(Span { start, length: 4 })).next()?;
        Some((
            handle,
            self.indices(Span {
                start: start + 4,
                length: 2 * u32::from(count),
            }),
        ))
    }

    /// The bodies of the attributes called `name` in `table`, which spans whole attributes without their count.
    pub fn attributes_named(&self, table: Span, name: &str) -> impl Iterator<Item = &[u8]> {
        self.attributes_in(table)
            .filter(move |&(found, _)| self.utf8(found) == name.as_bytes())
            .map(|(_, body)| body)
    }

    /// The body of the first attribute called `name`.
    pub fn attribute(&self, table: Span, name: &str) -> Option<&[u8]> {
        self.attributes_in(table)
            .find(|&(found, _)| self.utf8(found) == name.as_bytes())
            .map(|(_, body)| body)
    }

    /// The bodies of a method's `LocalVariableTable` attributes.
    #[inline]
    pub fn variable_tables(&self, code: &Code) -> impl Iterator<Item = &[u8]> {
        let is_table = |name| {
            self.pool()
                .entry(name)
                .is_some_and(|it| it.attribute == Some(AttributeKind::LocalVariableTable))
        };
        self.attributes_in(code.variables)
            .filter(move |&(name, _)| is_table(name))
            .map(|(_, body)| body)
    }

    /// The index of each one's name, and its body.
    #[inline]
    fn attributes_in(&self, table: Span) -> impl Iterator<Item = (u16, &[u8])> {
        let mut rest = self.slice(table);
        std::iter::from_fn(move || {
            let (&[a, b, c, d, e, f], tail) = rest.split_first_chunk()?;
            let body;
            (body, rest) = tail.split_at_checked(u32::from_be_bytes([c, d, e, f]) as usize)?;
            Some((u16::from_be_bytes([a, b]), body))
        })
    }

    /// The text that an attribute such as `SourceFile` or `Signature` points at.
    pub fn text_attribute(&self, table: Span, name: &str) -> Option<&[u8]> {
        self.pool().utf8(u16::from_be_bytes(
            *self.attribute(table, name)?.first_chunk()?,
        ))
    }

    /// The source line of the instruction at `offset`.
    pub fn line_number(&self, code: &Code, offset: u16) -> Option<u16> {
        let entries = self
            .attributes_named(code.attributes, "LineNumberTable")
            .flat_map(counted_rows);
        entries
            .filter(|&[start, _]| start <= offset)
            .max_by_key(|&[start, _]| start)
            .map(|[_, line]| line)
    }
}

/// `bytes` as rows of `N` big-endian `u16`s.
pub fn rows<const N: usize>(bytes: &[u8]) -> impl ExactSizeIterator<Item = [u16; N]> {
    bytes
        .chunks_exact(2 * N)
        .map(|row| std::array::from_fn(|i| u16::from_be_bytes([row[2 * i], row[2 * i + 1]])))
}

/// The rows of an attribute that starts with their count.
pub fn counted_rows<const N: usize>(body: &[u8]) -> impl ExactSizeIterator<Item = [u16; N]> {
    rows(body.get(2..).unwrap_or_default())
}
