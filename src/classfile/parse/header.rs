//! The version, and what a class says of itself and its supertypes (JVMS 4.1).

use super::Section;
use super::walk::{Mode, Result, Walk, first_repeated, require};
use crate::classfile::{MAGIC, Version, rows, tag};
use crate::fault::FormatRule::{self, *};
use crate::names::Access;

const OBJECT: &[u8] = b"java/lang/Object";
const OLDEST_MAJOR: u16 = 45;
const PREVIEW_MINOR: u16 = 0xFFFF;

impl Walk<'_> {
    pub(super) fn version(&mut self) -> Result {
        let (magic, minor, major) = (self.u32()?, self.u16()?, self.u16()?);
        self.file.version = Version { major, minor };
        self.reached(Section::Version, 0);
        if self.mode == Mode::Lenient {
            return Ok(());
        }
        require!(self, magic == MAGIC, BadMagic, magic);
        self.item = 4;
        self.version_fault().map_or(Ok(()), |rule| {
            Err(self.fault(rule, &[major.into(), minor.into()]))
        })
    }

    fn version_fault(&self) -> Option<FormatRule> {
        let Version { major, minor } = self.file.version;
        let newest = self.dialect.newest_class_version();
        if self.dialect.has_one_version_error() {
            let is_known = major >= OLDEST_MAJOR && (major, minor) <= (newest, 0);
            return if is_known { None } else { Some(VersionTooNew) };
        }
        let minds_old_minors = self.dialect.refuses_old_minor_versions();
        let minor_is_free_until = if minds_old_minors { OLDEST_MAJOR } else { 55 };
        match minor {
            PREVIEW_MINOR if minds_old_minors && ![OLDEST_MAJOR, newest].contains(&major) => {
                Some(PreviewOfOtherRelease)
            }
            _ if major < OLDEST_MAJOR => Some(VersionTooOld),
            _ if major > newest => Some(VersionTooNew),
            _ if major <= minor_is_free_until => None,
            0 => None,
            PREVIEW_MINOR if major != newest => Some(PreviewOfOtherRelease),
            PREVIEW_MINOR if self.dialect.preview_enabled() => None,
            PREVIEW_MINOR => Some(PreviewNotEnabled),
            _ => Some(MinorVersionNotZero),
        }
    }

    /// Reads the flags, the name and the superclass.
    pub(super) fn identity(&mut self) -> Result {
        self.begin_item();
        self.need(8)?;
        let (flags, this_class, super_class) = (self.u16()?, self.u16()?, self.u16()?);
        (
            self.file.access,
            self.file.this_class,
            self.file.super_class,
        ) = (Access(flags), this_class, super_class);
        if self.mode == Mode::Lenient {
            return Ok(());
        }
        self.file.access = self.class_flags(flags, 0)?;
        // These constants were let through so that a module declaration would be refused for its flags.
        if let Some(tag) = self.module_tag {
            return Err(self.fault(UnknownTag, &[u16::from(tag).into()]));
        }

        self.item += 2;
        require!(
            self,
            self.is(this_class, tag::CLASS),
            BadThisClass,
            this_class
        );
        let name = self.class_name(this_class);
        require!(self, !name.starts_with(b"["), ThisClassIsArray, name);
        require!(
            self,
            self.name.is_none_or(|expected| expected == name),
            WrongName,
            name
        );
        self.name = Some(name);

        self.item += 2;
        self.supertypes_at = self.item;
        let is_root = super_class == 0 && name == OBJECT;
        require!(
            self,
            is_root || self.is(super_class, tag::CLASS),
            BadSuperclass,
            super_class
        );
        require!(
            self,
            !self.class_name(super_class).starts_with(b"["),
            SuperclassIsArray
        );
        Ok(())
    }

    /// Gives false if `load` stopped the walk.
    pub(super) fn interfaces(
        &mut self,
        load: &mut dyn FnMut(&[u8], &[u8]) -> bool,
    ) -> Result<bool> {
        let count = self.u16()?;
        let start = self.input.position;
        self.reached(Section::Class, count);
        for missing in (0..count).rev() {
            self.begin_item();
            let index = self.u16()?;
            self.file.interfaces = self.span_from(start);
            self.reached(Section::Class, missing);
            if self.mode != Mode::Lenient {
                require!(self, self.is(index, tag::CLASS), BadInterface, index);
                let name = self.class_name(index);
                require!(self, !name.starts_with(b"["), InterfaceIsArray);
                if !load(self.name.unwrap_or_default(), name) {
                    return Ok(false);
                }
            }
        }
        let names =
            rows(&self.bytes[start..self.input.position]).map(|[index]| self.class_name(index));
        if self.is_strict()
            && let Some((position, name)) = first_repeated(names)
        {
            self.item = start + 2 * position;
            return Err(self.fault(DuplicateInterface, &[name.into()]));
        }
        Ok(true)
    }

    /// The checks that wait until the whole file is read.
    pub(super) fn finish(&mut self) -> Result {
        self.begin_item();
        require!(self, self.input.rest().is_empty(), ExtraBytes);
        self.item = self.supertypes_at;
        require!(
            self,
            self.name != Some(OBJECT) || self.file.interfaces.length == 0,
            ObjectWithInterface
        );
        let extends_object =
            self.file.super_class == 0 || self.class_name(self.file.super_class) == OBJECT;
        require!(
            self,
            extends_object || !self.file.access.is_interface(),
            InterfaceWithSuperclass
        );
        Ok(())
    }
}
