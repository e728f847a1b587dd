//! Checking that a string of the pool is a name or a descriptor, once however often it is used as one.

use super::syntax::{Flaw, Syntax};
use super::walk::{Result, Walk, require};
use crate::classfile::{AttributeKind, Padded};
use crate::fault::FormatFault;
use crate::fault::FormatRule::{self, *};

/// What a string has proved to be, as bits of `PoolEntry::proven`.
const FIELD_NAME: u8 = 1;
const METHOD_NAME: u8 = 2;
const FIELD_DESCRIPTOR: u8 = 4;
const METHOD_DESCRIPTOR: u8 = 8;
const CLASS_NAME: u8 = 16;
const ATTRIBUTE_NAME: u8 = 32;

/// The roles that a string is plainly fit for. Asking this of every string costs less than a mispredicted branch at the
/// first use of each name.
#[inline(always)]
pub(super) fn plain_roles(syntax: Syntax, text: Padded<'_>) -> u8 {
    if text.is_plain_name() & !syntax.needs_identifiers() {
        FIELD_NAME | METHOD_NAME
    } else {
        0
    }
}

impl Walk<'_> {
    #[inline]
    pub(super) fn syntax(&self) -> Syntax {
        Syntax {
            dialect: self.dialect,
            major: self.major(),
        }
    }

    /// Makes the check unless the string has passed it before.
    #[inline(always)]
    fn prove(&mut self, index: u16, role: u8, check: impl FnOnce(&mut Self) -> Result) -> Result {
        #[inline(never)]
        fn apart<'a>(walk: &mut Walk<'a>, check: impl FnOnce(&mut Walk<'a>) -> Result) -> Result {
            check(walk)
        }
        if self.file.pool_entries[usize::from(index)].proven & role == 0 {
            apart(self, check)?;
            self.file.pool_entries[usize::from(index)].proven |= role;
        }
        Ok(())
    }

    #[cold]
    fn descriptor_fault(
        &self,
        flaw: Flaw,
        rule: FormatRule,
        name: Option<u16>,
        descriptor: u16,
    ) -> FormatFault {
        let name = name.map_or(&b"type"[..], |name| self.text(name));
        self.fault(
            flaw.unwrap_or(rule),
            &[name.into(), self.text(descriptor).into()],
        )
    }

    #[inline]
    pub(super) fn check_class_name(&mut self, index: u16) -> Result {
        self.prove(index, CLASS_NAME, move |walk| {
            let checked = walk.syntax().class_name(walk.padded(index));
            checked.map_err(|flaw| {
                walk.fault(flaw.unwrap_or(IllegalClassName), &[walk.text(index).into()])
            })
        })
    }

    #[inline(always)]
    pub(super) fn check_field_name(&mut self, index: u16) -> Result {
        self.prove(index, FIELD_NAME, move |walk| {
            require!(
                walk,
                walk.syntax().is_field_name(walk.padded(index)),
                IllegalFieldName,
                walk.text(index)
            );
            Ok(())
        })
    }

    #[inline(always)]
    pub(super) fn check_method_name(&mut self, index: u16) -> Result {
        self.prove(index, METHOD_NAME, move |walk| {
            require!(
                walk,
                walk.syntax().is_method_name(walk.padded(index)),
                IllegalMethodName,
                walk.text(index)
            );
            Ok(())
        })
    }

    #[inline(always)]
    pub(super) fn check_field_descriptor(&mut self, name: u16, descriptor: u16) -> Result {
        self.prove(descriptor, FIELD_DESCRIPTOR, move |walk| {
            let checked = walk.syntax().field_descriptor(walk.padded(descriptor));
            checked.map_err(|flaw| {
                walk.descriptor_fault(flaw, IllegalFieldDescriptor, Some(name), descriptor)
            })
        })
    }

    /// Gives the number of local variables that the parameters fill. A method type has no name.
    #[inline(always)]
    pub(super) fn check_method_descriptor(
        &mut self,
        name: Option<u16>,
        descriptor: u16,
    ) -> Result<u16> {
        self.prove(descriptor, METHOD_DESCRIPTOR, move |walk| {
            let checked = walk.syntax().method_descriptor(walk.padded(descriptor));
            walk.file.pool_entries[usize::from(descriptor)].second = checked.map_err(|flaw| {
                walk.descriptor_fault(flaw, IllegalMethodDescriptor, name, descriptor)
            })?;
            Ok(())
        })?;
        Ok(self.entry(descriptor).second)
    }

    /// The attribute that a string names, if the JVM heeds that in this version.
    #[inline(always)]
    pub(super) fn attribute_named(&mut self, index: u16) -> Result<Option<AttributeKind>> {
        self.prove(index, ATTRIBUTE_NAME, move |walk| {
            walk.file.pool_entries[usize::from(index)].attribute =
                AttributeKind::named(walk.text(index)).filter(|kind| walk.major() >= kind.since());
            Ok(())
        })?;
        Ok(self.entry(index).attribute)
    }

    /// As [`Self::check_method_descriptor`], and holds an initialiser to its own rules.
    #[inline(always)]
    pub(super) fn check_descriptor_for_method(
        &mut self,
        name: u16,
        descriptor: u16,
    ) -> Result<u16> {
        if self.entry(name).lead == b'<' {
            self.check_initializer_descriptor(self.text(name), descriptor)?;
        }
        self.check_method_descriptor(Some(name), descriptor)
    }

    fn check_initializer_descriptor(&mut self, name: &[u8], descriptor: u16) -> Result {
        let text = self.text(descriptor);
        if name == b"<clinit>" && self.major() >= 51 && !self.dialect.has_lax_initializers() {
            require!(self, text == b"()V", IllegalMethodDescriptor, name, text);
        }
        // Older releases find a flaw in the parameters first, and newer ones look at nothing but the last character.
        let returns_void = if self.dialect.checks_initializer_in_name_and_type() {
            self.syntax()
                .parameters(self.padded(descriptor))
                .ok()
                .is_none_or(|(result, _)| text[result..] == *b"V")
        } else {
            text.ends_with(b"V")
        };
        require!(self, returns_void, IllegalMethodDescriptor, name, text);
        Ok(())
    }
}
