//! Legal constants of every kind.

use arbitrary::Result;

use super::Draft;
use crate::classfile::Constant;
use crate::classfile::tag::*;

/// Each kind that a class may have, with the first version that has it. The loadable ones come first.
const KINDS: &[(u8, u16)] = &[
    (INTEGER, 45),
    (FLOAT, 45),
    (LONG, 45),
    (DOUBLE, 45),
    (STRING, 45),
    (CLASS, 45),
    (METHOD_TYPE, 51),
    (METHOD_HANDLE, 51),
    (DYNAMIC, 55),
    (UTF8, 45),
    (NAME_AND_TYPE, 45),
    (FIELD, 45),
    (METHOD, 45),
    (INTERFACE_METHOD, 45),
    (INVOKE_DYNAMIC, 51),
];
const LOADABLE_KINDS: usize = 9;

impl Draft<'_, '_> {
    /// Adds a constant of a kind that the class's version has.
    pub fn add_constant(&mut self) -> Result<u16> {
        self.add_constant_among(KINDS)
    }

    pub fn add_loadable_constant(&mut self) -> Result<u16> {
        self.add_constant_among(&KINDS[..LOADABLE_KINDS])
    }

    /// Adds a constant of any kind, and perhaps raises the version to suit it.
    pub fn add_modern_constant(&mut self) -> Result<u16> {
        let (tag, since) = self.pick(KINDS)?;
        self.modernise(since)?;
        self.add_constant_of(tag)
    }

    fn add_constant_among(&mut self, kinds: &[(u8, u16)]) -> Result<u16> {
        let (tag, since) = self.pick(kinds)?;
        self.add_constant_of(if self.major() >= since { tag } else { STRING })
    }

    pub fn add_constant_of(&mut self, tag: u8) -> Result<u16> {
        let constant = match tag {
            INTEGER => Constant::Integer(self.u.arbitrary()?),
            FLOAT => Constant::Float(self.u.arbitrary()?),
            LONG => Constant::Long(self.u.arbitrary()?),
            DOUBLE => Constant::Double(self.u.arbitrary()?),
            STRING => Constant::String {
                text: self.add_text(Self::name)?,
            },
            CLASS if self.u.ratio(1, 8)? => return Ok(self.class.pool.class("[[Lp/Element;")),
            CLASS => Constant::Class {
                name: self.add_text(Self::class_name)?,
            },
            METHOD_TYPE => Constant::MethodType {
                descriptor: self.add_text(Self::method_descriptor)?,
            },
            METHOD_HANDLE => self.handle()?,
            NAME_AND_TYPE => return self.add_name_and_type(METHOD),
            FIELD | METHOD | INTERFACE_METHOD | DYNAMIC | INVOKE_DYNAMIC => {
                let name_and_type = self.add_name_and_type(tag)?;
                return self.add_reference(tag, name_and_type);
            }
            _ => return self.add_text(Self::name),
        };
        Ok(self.class.pool.add(constant))
    }

    pub fn add_text(&mut self, text: fn(&mut Self) -> Result<Vec<u8>>) -> Result<u16> {
        let text = text(self)?;
        Ok(self.class.pool.utf8(text))
    }

    /// A name and a descriptor that suit a constant with the tag `user`.
    fn add_name_and_type(&mut self, user: u8) -> Result<u16> {
        let name = self.add_text(Self::name)?;
        let descriptor = self.add_text(if matches!(user, FIELD | DYNAMIC) {
            Self::field_type
        } else {
            Self::method_descriptor
        })?;
        Ok(self
            .class
            .pool
            .add(Constant::NameAndType { name, descriptor }))
    }

    /// Adds a member reference or a dynamic constant, with the class or the bootstrap method that it needs.
    pub fn add_reference(&mut self, tag: u8, name_and_type: u16) -> Result<u16> {
        let constant = if matches!(tag, DYNAMIC | INVOKE_DYNAMIC) {
            let handle = self.add_constant_of(METHOD_HANDLE)?;
            let bootstrap = self.class.add_bootstrap(handle, &[]);
            match tag {
                DYNAMIC => Constant::Dynamic {
                    bootstrap,
                    name_and_type,
                },
                _ => Constant::InvokeDynamic {
                    bootstrap,
                    name_and_type,
                },
            }
        } else {
            let class = self.add_constant_of(CLASS)?;
            match tag {
                FIELD => Constant::Field {
                    class,
                    name_and_type,
                },
                METHOD => Constant::Method {
                    class,
                    name_and_type,
                },
                _ => Constant::InterfaceMethod {
                    class,
                    name_and_type,
                },
            }
        };
        Ok(self.class.pool.add(constant))
    }

    fn handle(&mut self) -> Result<Constant<'static>> {
        let kind = self.u.int_in_range(REF_GET_FIELD..=REF_INVOKE_INTERFACE)?;
        let reference = match kind {
            ..=REF_PUT_STATIC => self.add_constant_of(FIELD)?,
            REF_NEW_INVOKE_SPECIAL => {
                let (class, descriptor) = (self.class_name()?, self.void_descriptor()?);
                self.class.pool.method(class, "<init>", descriptor)
            }
            REF_INVOKE_STATIC | REF_INVOKE_SPECIAL
                if self.major() >= 52 && self.u.arbitrary()? =>
            {
                self.add_constant_of(INTERFACE_METHOD)?
            }
            REF_INVOKE_INTERFACE => self.add_constant_of(INTERFACE_METHOD)?,
            _ => self.add_constant_of(METHOD)?,
        };
        Ok(Constant::MethodHandle { kind, reference })
    }
}
