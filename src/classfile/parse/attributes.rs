//! Attribute tables (JVMS 4.7), and the attributes that classes, members and record components share.
//!
//! The JVM reads most attributes by their own counts and only then compares the result with the declared length, so
//! a wrong length or count can surface as any other fault.

use super::walk::{Mode, Result, Walk, require};
use crate::classfile::AttributeKind::{self, *};
use crate::classfile::{Span, tag};
use crate::fault::FormatRule::{self, *};

/// What an attribute belongs to, which decides the wording of its faults.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Holder {
    Class,
    Field,
    Method,
    Component,
}

/// An attribute whose name and length have been read.
#[derive(Clone, Copy)]
pub(super) struct Header {
    /// `None` for an attribute that the JVM skips.
    pub kind: Option<AttributeKind>,
    pub length: u32,
}

/// The kinds of attribute met so far in one table.
#[derive(Clone, Copy, Default)]
pub(super) struct Seen(u64);

impl Seen {
    pub fn has(self, kind: AttributeKind) -> bool {
        self.0 & 1 << kind as u32 != 0
    }

    /// Gives false if the kind was there already.
    pub fn insert(&mut self, kind: AttributeKind) -> bool {
        let is_new = !self.has(kind);
        self.0 |= 1 << kind as u32;
        is_new
    }
}

impl Walk<'_> {
    /// Reads a count and calls `each` at the start of every attribute's body. Gives the span of the attributes.
    #[inline]
    pub(super) fn attributes(
        &mut self,
        bad_name: FormatRule,
        mut each: impl FnMut(&mut Self, Header) -> Result,
    ) -> Result<Span> {
        let count = self.u16()?;
        let start = self.input.position;
        for _ in 0..count {
            let header = self.attribute_header(bad_name)?;
            each(self, header)?;
        }
        Ok(self.span_from(start))
    }

    #[inline(always)]
    pub(super) fn attribute_header(&mut self, bad_name: FormatRule) -> Result<Header> {
        self.begin_item();
        let [name, high, low] = self.shorts()?;
        let length = u32::from(high) << 16 | u32::from(low);
        if self.mode == Mode::Lenient {
            return Ok(Header { kind: None, length });
        }
        require!(self, self.is(name, tag::UTF8), bad_name, name);
        Ok(Header {
            kind: self.attribute_named(name)?,
            length,
        })
    }

    #[inline]
    pub(super) fn skip_body(&mut self, header: Header) -> Result {
        self.take(header.length as usize).map(drop)
    }

    /// Refuses a second attribute of this kind.
    #[inline]
    pub(super) fn once(&self, seen: &mut Seen, kind: AttributeKind) -> Result {
        require!(self, seen.insert(kind), RepeatedAttribute, kind);
        Ok(())
    }

    /// Reads an index that must lead to a constant with this tag.
    #[inline]
    pub(super) fn index_of(&mut self, tag: u8, rule: FormatRule) -> Result<u16> {
        let index = self.u16()?;
        require!(self, self.is(index, tag), rule, index);
        Ok(index)
    }

    /// Reads a count and that many classes, and gives the span of the classes.
    pub(super) fn class_list(&mut self, rule: FormatRule) -> Result<Span> {
        let count = self.u16()?;
        let start = self.input.position;
        for (position, [index]) in self.rows(count)? {
            if !self.is(index, tag::CLASS) {
                self.item = position;
                return Err(self.fault(rule, &[index.into()]));
            }
        }
        Ok(self.span_from(start))
    }

    /// Handles any attribute that its holder has no use of its own for.
    pub(super) fn shared_attribute(
        &mut self,
        holder: Holder,
        header: Header,
        seen: &mut Seen,
    ) -> Result {
        let kind = match header.kind {
            Some(kind) if self.is_strict() => kind,
            _ => return self.skip_body(header),
        };
        let (repeated, marker_length, signature_length, bad_signature) = match holder {
            Holder::Class => (
                RepeatedAttribute,
                Some(ClassMarkerLength),
                ClassSignatureLength,
                BadClassSignature,
            ),
            Holder::Field => (
                RepeatedFieldAttribute,
                Some(FieldMarkerLength),
                FieldSignatureLength,
                BadMemberSignature,
            ),
            Holder::Method => (
                RepeatedMethodAttribute,
                Some(MethodMarkerLength),
                MethodSignatureLength,
                BadMemberSignature,
            ),
            Holder::Component => (
                RepeatedComponentAttribute,
                None,
                ComponentSignatureLength,
                BadMemberSignature,
            ),
        };
        let is_single = match kind {
            RuntimeVisibleTypeAnnotations | RuntimeInvisibleTypeAnnotations => true,
            _ if self.dialect.allows_repeated_metadata() => false,
            Signature | RuntimeVisibleAnnotations | RuntimeInvisibleAnnotations => true,
            RuntimeVisibleParameterAnnotations
            | RuntimeInvisibleParameterAnnotations
            | AnnotationDefault => holder == Holder::Method,
            SourceDebugExtension => holder == Holder::Class,
            _ => false,
        };
        require!(self, seen.insert(kind) || !is_single, repeated, kind);
        match (kind, marker_length) {
            (Synthetic | Deprecated, Some(rule)) => {
                require!(self, header.length == 0, rule, kind, header.length);
                Ok(())
            }
            (Signature, _) => {
                require!(self, header.length == 2, signature_length, header.length);
                self.index_of(tag::UTF8, bad_signature).map(drop)
            }
            _ => self.skip_body(header),
        }
    }
}
