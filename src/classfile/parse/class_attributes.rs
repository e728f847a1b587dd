//! The attributes of the class itself (JVMS 4.7).

use super::Section;
use super::attributes::{Header, Holder, Seen};
use super::walk::{Result, Walk, require};
use crate::classfile::AttributeKind::{self, *};
use crate::classfile::{Span, tag};
use crate::fault::FormatRule::{self, *};

/// The attributes that the JVM skips at first and reads after all others, in this order.
const DEFERRED: [AttributeKind; 4] = [InnerClasses, NestMembers, Record, PermittedSubclasses];

const ATTRIBUTE_HEADER_LENGTH: usize = 6;

impl Walk<'_> {
    pub(super) fn class_attributes(&mut self) -> Result {
        self.begin_item();
        let count = self.u16()?;
        let start = self.input.position;
        self.reached(Section::Attributes, count);
        let mut seen = Seen::default();
        let mut deferred = [None; DEFERRED.len()];
        for missing in (0..count).rev() {
            let header = self.attribute_header(BadClassAttributeName)?;
            match DEFERRED
                .into_iter()
                .zip(&mut deferred)
                .find(|&(kind, _)| header.kind == Some(kind))
            {
                Some((kind, body)) => *body = Some(self.defer(kind, header, &mut seen)?),
                None => self.class_attribute(header, &mut seen)?,
            }
            self.file.attributes = self.span_from(start);
            self.reached(Section::Attributes, missing);
        }
        let end = self.input.position;
        for (kind, body) in DEFERRED.into_iter().zip(deferred) {
            body.map_or(Ok(()), |body| self.read_deferred(kind, body))?;
        }
        (self.item, self.input.position) = (start, end);
        let lacks_bootstraps = self.bootstraps_needed > 0 && !seen.has(BootstrapMethods);
        require!(
            self,
            !(lacks_bootstraps && self.is_strict()),
            MissingBootstrapMethods
        );
        Ok(())
    }

    fn class_attribute(&mut self, header: Header, seen: &mut Seen) -> Result {
        match header.kind {
            Some(SourceFile) => {
                require!(self, header.length == 2, SourceFileLength);
                self.once(seen, SourceFile)?;
                self.index_of(tag::UTF8, BadSourceFile).map(drop)
            }
            Some(EnclosingMethod) => {
                self.once(seen, EnclosingMethod)?;
                self.enclosing_method(header.length)
            }
            Some(BootstrapMethods) => {
                self.once(seen, BootstrapMethods)?;
                self.bootstrap_methods(header.length)
            }
            Some(NestHost) => {
                self.once(seen, NestHost)?;
                require!(self, !seen.has(NestMembers), NestHostAfterMembers);
                require!(self, header.length == 2, NestHostLength);
                self.file.nest_host = self.index_of(tag::CLASS, BadNestHost)?;
                Ok(())
            }
            _ => self.shared_attribute(Holder::Class, header, seen),
        }
    }

    fn defer(&mut self, kind: AttributeKind, header: Header, seen: &mut Seen) -> Result<Span> {
        self.once(seen, kind)?;
        require!(
            self,
            kind != NestMembers || !seen.has(NestHost),
            NestMembersAfterHost
        );
        require!(
            self,
            kind != PermittedSubclasses || !self.file.access.is_final(),
            SealedFinalClass
        );
        self.skip(header.length as usize)
    }

    fn read_deferred(&mut self, kind: AttributeKind, body: Span) -> Result {
        let start = body.start as usize;
        (self.item, self.input.position) = (start - ATTRIBUTE_HEADER_LENGTH, start);
        let wrong_length: Option<FormatRule> = match kind {
            NestMembers => {
                self.file.nest_members = self.class_list(BadNestMember)?;
                Some(NestMembersLength)
            }
            PermittedSubclasses => {
                self.file.permitted_subclasses = Some(self.class_list(BadPermittedSubclass)?);
                Some(PermittedSubclassesLength)
            }
            _ if !self.is_strict() => None,
            Record => self.record().map(|()| Some(RecordLength))?,
            _ => {
                self.inner_classes()?;
                if self.major() >= 49 {
                    Some(InnerClassesLength)
                } else {
                    None
                }
            }
        };
        self.item = start - ATTRIBUTE_HEADER_LENGTH;
        match wrong_length {
            Some(rule) if self.span_from(start) != body => Err(self.fault(rule, &[])),
            _ => Ok(()),
        }
    }

    fn enclosing_method(&mut self, length: u32) -> Result {
        let checks_length = !self.dialect.ignores_enclosing_method_length();
        require!(
            self,
            length == 4 || !checks_length,
            EnclosingMethodLength,
            length
        );
        let (class, method) = (self.u16()?, self.u16()?);
        require!(self, class != 0, NoEnclosingClass);
        require!(self, self.is(class, tag::CLASS), BadEnclosingClass);
        require!(
            self,
            method == 0 || self.is(method, tag::NAME_AND_TYPE),
            BadEnclosingMethod
        );
        Ok(())
    }

    fn bootstrap_methods(&mut self, length: u32) -> Result {
        require!(self, length >= 2, BootstrapMethodsWithoutCount, length);
        self.need(length as usize)?;
        let (attribute, end) = (self.item, self.input.position + length as usize);
        let count = self.u16()?;
        require!(
            self,
            u32::from(count) >= self.bootstraps_needed,
            TooFewBootstrapMethods
        );
        self.file
            .bootstrap_methods
            .reserve_exact(usize::from(count).min(length as usize));
        for _ in 0..count {
            self.begin_item();
            self.file.bootstrap_methods.push(self.item as u32);
            let (handle, arguments) = (self.u16()?, self.u16()?);
            require!(
                self,
                self.is(handle, tag::METHOD_HANDLE),
                BadBootstrapMethod,
                handle
            );
            require!(
                self,
                self.input.position + 2 * usize::from(arguments) <= end,
                BootstrapMethodOverruns
            );
            for (_, [argument]) in self.rows(arguments)? {
                let is_loadable = matches!(
                    self.entry(argument).tag,
                    tag::INTEGER
                        ..=tag::STRING | tag::METHOD_HANDLE | tag::METHOD_TYPE | tag::DYNAMIC
                );
                require!(self, is_loadable, BadBootstrapArgument, argument);
            }
        }
        self.item = attribute;
        require!(self, self.input.position == end, BootstrapMethodsLength);
        Ok(())
    }

    fn record(&mut self) -> Result {
        for _ in 0..self.u16()? {
            self.begin_item();
            self.need(6)?;
            let (name, descriptor) = (self.u16()?, self.u16()?);
            self.check_variable(name, descriptor, [BadComponentName, BadComponentDescriptor])?;
            let mut seen = Seen::default();
            self.attributes(BadComponentAttributeName, |walk, header| {
                walk.shared_attribute(Holder::Component, header, &mut seen)
            })?;
        }
        Ok(())
    }
}
