//! Checking that a string of the pool is a name or a descriptor, once however often it is used as one.

use super::syntax::{Flaw, Syntax};
use super::walk::{Result, Walk, require};
use crate::outcome::FormatFault;
use crate::outcome::FormatRule::{self, *};

/// What a string has proved to be, as bits of `Entry::proven`.
const FIELD_NAME: u8 = 1;
const METHOD_NAME: u8 = 2;
const FIELD_DESCRIPTOR: u8 = 4;
const METHOD_DESCRIPTOR: u8 = 8;
const CLASS_NAME: u8 = 16;

impl Walk<'_> {
    #[inline]
    pub(super) fn syntax(&self) -> Syntax {
        Syntax { dialect: self.dialect, major: self.major() }
    }

    /// Whether this is the first use of the string in this role. A failed check ends the walk, so it can be noted now.
    #[inline]
    fn first_use(&mut self, index: u16, role: u8) -> bool {
        let proven = &mut self.entries[usize::from(index)].proven;
        let is_first = *proven & role == 0;
        *proven |= role;
        is_first
    }

    #[cold]
    fn descriptor_fault(&self, flaw: Flaw, rule: FormatRule, name: &[u8], descriptor: u16) -> FormatFault {
        self.fault(flaw.unwrap_or(rule), &[name.into(), self.text(descriptor).into()])
    }

    pub(super) fn check_class_name(&mut self, index: u16) -> Result {
        if !self.first_use(index, CLASS_NAME) {
            return Ok(());
        }
        let name = self.text(index);
        self.syntax().class_name(name).map_err(|flaw| self.fault(flaw.unwrap_or(IllegalClassName), &[name.into()]))
    }

    #[inline]
    pub(super) fn check_field_name(&mut self, index: u16) -> Result {
        if self.first_use(index, FIELD_NAME) {
            require!(self, self.syntax().is_field_name(self.padded(index)), IllegalFieldName, self.text(index));
        }
        Ok(())
    }

    #[inline]
    pub(super) fn check_method_name(&mut self, index: u16) -> Result {
        if self.first_use(index, METHOD_NAME) {
            require!(self, self.syntax().is_method_name(self.padded(index)), IllegalMethodName, self.text(index));
        }
        Ok(())
    }

    #[inline]
    pub(super) fn check_field_descriptor(&mut self, name: u16, descriptor: u16) -> Result {
        if !self.first_use(descriptor, FIELD_DESCRIPTOR) {
            return Ok(());
        }
        let checked = self.syntax().field_descriptor(self.text(descriptor));
        checked.map_err(|flaw| self.descriptor_fault(flaw, IllegalFieldDescriptor, self.text(name), descriptor))
    }

    /// Gives the number of local variables that the parameters fill.
    #[inline]
    pub(super) fn check_method_descriptor(&mut self, name: &[u8], descriptor: u16) -> Result<u16> {
        if self.first_use(descriptor, METHOD_DESCRIPTOR) {
            let checked = self.syntax().method_descriptor(self.text(descriptor));
            self.entries[usize::from(descriptor)].second =
                checked.map_err(|flaw| self.descriptor_fault(flaw, IllegalMethodDescriptor, name, descriptor))?;
        }
        Ok(self.entry(descriptor).second)
    }

    /// As [`Self::check_method_descriptor`], and holds an initialiser to its own rules.
    #[inline]
    pub(super) fn check_descriptor_for_method(&mut self, name: &[u8], descriptor: u16) -> Result<u16> {
        if name.starts_with(b"<") {
            self.check_initializer_descriptor(name, descriptor)?;
        }
        self.check_method_descriptor(name, descriptor)
    }

    fn check_initializer_descriptor(&mut self, name: &[u8], descriptor: u16) -> Result {
        let text = self.text(descriptor);
        if name == b"<clinit>" && self.major() >= 51 && !self.dialect.has_lax_initializers() {
            require!(self, text == b"()V", IllegalMethodDescriptor, name, text);
        }
        // Older releases find a flaw in the parameters first, and newer ones look at nothing but the last character.
        let returns_void = if self.dialect.checks_initializer_in_name_and_type() {
            self.syntax().parameters(text).ok().is_none_or(|(result, _)| text[result..] == *b"V")
        } else {
            text.ends_with(b"V")
        };
        require!(self, returns_void, IllegalMethodDescriptor, name, text);
        Ok(())
    }
}
