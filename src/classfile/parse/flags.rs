//! Which access flags go together (JVMS 4.1, 4.5, 4.6).

use super::walk::{Mention, Result, Walk, require};
use crate::fault::FormatRule::*;
use crate::names::Access;

const PUBLIC: u16 = Access::PUBLIC;
const PRIVATE: u16 = Access::PRIVATE;
const PROTECTED: u16 = Access::PROTECTED;
const STATIC: u16 = Access::STATIC;
const FINAL: u16 = Access::FINAL;
const NATIVE: u16 = Access::NATIVE;
const ABSTRACT: u16 = Access::ABSTRACT;
const SYNCHRONIZED: u16 = Access::SYNCHRONIZED;
const VISIBILITY: u16 = PUBLIC | PRIVATE | PROTECTED;

const CLASS_FLAGS: u16 = 0x7631;
const FIELD_FLAGS: u16 = 0x50DF;
const METHOD_FLAGS: u16 = 0x1DFF;

/// What an inner class may have besides a class's flags.
pub(super) const INNER_CLASS_FLAGS: u16 = PRIVATE | PROTECTED | STATIC;

/// Whether `flags` has all of `required` and none of `forbidden`.
fn fits(flags: u16, required: u16, forbidden: u16) -> bool {
    flags & (required | forbidden) == required
}

fn at_most_one(flags: u16, of: u16) -> bool {
    (flags & of).count_ones() <= 1
}

impl Walk<'_> {
    /// `flags` in class files from version `major` on, and nothing in older ones.
    fn since(&self, major: u16, flags: u16) -> u16 {
        if self.major() >= major { flags } else { 0 }
    }

    /// `ACC_STRICT`, in the versions where it has a meaning.
    fn strictfp(&self) -> u16 {
        if self.major() < 61 { Access::STRICT } else { 0 }
    }

    pub(super) fn class_flags(&self, written: u16, also_known: u16) -> Result<Access> {
        let mut flags = written & (CLASS_FLAGS | also_known | self.since(53, Access::MODULE));
        let is_interface = Access(flags).is_interface();
        if is_interface && self.major() < 50 {
            flags |= ABSTRACT;
        }
        require!(self, !Access(flags).is_module(), ModuleIsNotClass);
        let is_legal = if is_interface {
            fits(
                flags,
                ABSTRACT,
                FINAL | self.since(49, Access::SUPER | Access::ENUM),
            )
        } else {
            at_most_one(flags, ABSTRACT | FINAL)
                && fits(flags, 0, self.since(49, Access::ANNOTATION))
        };
        require!(
            self,
            is_legal || !self.is_strict(),
            IllegalClassFlags,
            Mention::Flags(flags)
        );
        Ok(Access(flags))
    }

    pub(super) fn field_flags(&self, written: u16) -> Result<Access> {
        let flags = written & FIELD_FLAGS;
        let is_legal = if self.file.access.is_interface() {
            let forbidden = PRIVATE
                | PROTECTED
                | Access::VOLATILE
                | Access::TRANSIENT
                | self.since(49, Access::ENUM);
            fits(flags, PUBLIC | STATIC | FINAL, forbidden)
        } else {
            at_most_one(flags, VISIBILITY) && at_most_one(flags, FINAL | Access::VOLATILE)
        };
        require!(
            self,
            is_legal || !self.is_strict(),
            IllegalFieldFlags,
            Mention::Flags(flags)
        );
        Ok(Access(flags))
    }

    pub(super) fn method_flags(&self, written: u16, name: &[u8]) -> Result<Access> {
        if name == b"<clinit>" {
            return self.class_initializer_flags(written);
        }
        if self.is_strict() {
            let is_constructor = name == b"<init>";
            let in_interface = self.file.access.is_interface();
            let is_legal = if in_interface {
                self.suits_interface_method(written)
            } else {
                self.suits_class_method(written, is_constructor)
            };
            require!(
                self,
                is_legal,
                IllegalMethodFlags,
                name,
                Mention::Flags(written)
            );
            require!(
                self,
                !(in_interface && is_constructor) || self.dialect.has_lax_initializers(),
                ConstructorInInterface
            );
        }
        Ok(Access(written & METHOD_FLAGS))
    }

    fn class_initializer_flags(&self, written: u16) -> Result<Access> {
        if self.major() < 51 {
            return Ok(Access(STATIC));
        }
        if Access(written).is_static() {
            return Ok(Access(written & (STATIC | self.strictfp())));
        }
        require!(
            self,
            self.dialect.has_lax_initializers(),
            InitializerNotStatic
        );
        Ok(Access(written & METHOD_FLAGS))
    }

    fn suits_interface_method(&self, flags: u16) -> bool {
        if self.major() < 52 {
            let hidden = if self.dialect.has_lax_method_visibility() {
                0
            } else {
                PRIVATE | PROTECTED
            };
            let forbidden = self.since(49, hidden | SYNCHRONIZED | Access::STRICT);
            return fits(
                flags,
                PUBLIC | ABSTRACT,
                STATIC | FINAL | NATIVE | forbidden,
            );
        }
        let needs_code = if Access(flags).is_abstract() {
            PRIVATE | STATIC | self.strictfp()
        } else {
            0
        };
        (flags & (PUBLIC | PRIVATE)).count_ones() == 1
            && fits(
                flags,
                0,
                PROTECTED | FINAL | NATIVE | SYNCHRONIZED | needs_code,
            )
    }

    fn suits_class_method(&self, flags: u16, is_constructor: bool) -> bool {
        let forbidden = if is_constructor {
            STATIC | FINAL | SYNCHRONIZED | NATIVE | ABSTRACT | self.since(49, Access::BRIDGE)
        } else if Access(flags).is_abstract() {
            PRIVATE | STATIC | FINAL | NATIVE | self.since(49, SYNCHRONIZED | self.strictfp())
        } else {
            0
        };
        let is_spared = is_constructor && self.dialect.has_lax_method_visibility();
        (is_spared || at_most_one(flags, VISIBILITY)) && fits(flags, 0, forbidden)
    }
}
