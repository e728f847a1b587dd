//! Reading `module-info.class` (JVMS 4.7.25 to 4.7.27).

use bytes::Bytes;

use super::cursor::Cursor;
use super::parse::outline;
use super::{AttributeKind, ClassFile, Constant, Pool};
use crate::names::Name;

/// A module's declaration. Packages and classes have their internal names, with slashes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ModuleInfo {
    pub name: Name,
    pub is_open: bool,
    pub version: Option<Name>,
    pub requires: Vec<Requires>,
    pub exports: Vec<Grant>,
    pub opens: Vec<Grant>,
    pub uses: Vec<Name>,
    pub provides: Vec<Provides>,
    /// `ModulePackages`, which is optional.
    pub packages: Option<Vec<Name>>,
    pub main_class: Option<Name>,
    /// Whether the JDK keeps the module out of the default roots, as it does its incubator modules.
    pub is_resolved_on_request_only: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Requires {
    pub module: Name,
    pub is_transitive: bool,
    pub is_static: bool,
}

/// An exported or opened package.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Grant {
    pub package: Name,
    /// The modules that it is limited to; empty for all.
    pub to: Vec<Name>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Provides {
    pub service: Name,
    pub with: Vec<Name>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ModuleInfoError {
    #[error("the module declaration is damaged at byte {0}")]
    Damaged(usize),
    #[error("the class file declares no module")]
    NoModule,
    #[error("the {} attribute of the module declaration is malformed", .0.name())]
    Malformed(AttributeKind),
}

const OPEN: u16 = 0x0020;
const TRANSITIVE: u16 = 0x0020;
const STATIC_PHASE: u16 = 0x0040;
const DO_NOT_RESOLVE_BY_DEFAULT: u16 = 0x0001;

impl ModuleInfo {
    pub fn parse(bytes: Bytes) -> Result<Self, ModuleInfoError> {
        let (file, progress) = outline(bytes);
        if !progress.read_every_section() || !file.bytes.starts_with(&super::MAGIC.to_be_bytes()) {
            return Err(ModuleInfoError::Damaged(progress.offset));
        }
        let names = Names(file.pool());
        let declaration = attribute(&file, AttributeKind::Module, |body| names.declaration(body))?;
        let resolution = attribute(&file, AttributeKind::ModuleResolution, |body| body.u16())?;
        Ok(Self {
            packages: attribute(&file, AttributeKind::ModulePackages, |body| {
                body.list(|body| names.package(body))
            })?,
            main_class: attribute(&file, AttributeKind::ModuleMainClass, |body| {
                names.class(body)
            })?,
            is_resolved_on_request_only: resolution
                .is_some_and(|flags| flags & DO_NOT_RESOLVE_BY_DEFAULT != 0),
            ..declaration.ok_or(ModuleInfoError::NoModule)?
        })
    }
}

fn attribute<T>(
    file: &ClassFile,
    kind: AttributeKind,
    read: impl FnOnce(&mut Cursor<'_>) -> Option<T>,
) -> Result<Option<T>, ModuleInfoError> {
    let body = file.attribute(file.attributes, kind.name());
    body.map(|body| read(&mut Cursor::new(body)).ok_or(ModuleInfoError::Malformed(kind)))
        .transpose()
}

/// Reads pool indices as the names that they stand for.
struct Names<'a>(Pool<'a>);

impl Names<'_> {
    fn declaration(&self, body: &mut Cursor<'_>) -> Option<ModuleInfo> {
        Some(ModuleInfo {
            name: self.module(body)?,
            is_open: body.u16()? & OPEN != 0,
            version: self.0.utf8(body.u16()?).map(Name::from),
            requires: body.list(|body| self.requires(body))?,
            exports: body.list(|body| self.grant(body))?,
            opens: body.list(|body| self.grant(body))?,
            uses: body.list(|body| self.class(body))?,
            provides: body.list(|body| {
                Some(Provides {
                    service: self.class(body)?,
                    with: body.list(|body| self.class(body))?,
                })
            })?,
            ..ModuleInfo::default()
        })
    }

    fn requires(&self, body: &mut Cursor<'_>) -> Option<Requires> {
        let (module, flags, _version) = (self.module(body)?, body.u16()?, body.u16()?);
        Some(Requires {
            module,
            is_transitive: flags & TRANSITIVE != 0,
            is_static: flags & STATIC_PHASE != 0,
        })
    }

    fn grant(&self, body: &mut Cursor<'_>) -> Option<Grant> {
        let (package, _flags) = (self.package(body)?, body.u16()?);
        Some(Grant {
            package,
            to: body.list(|body| self.module(body))?,
        })
    }

    fn module(&self, body: &mut Cursor<'_>) -> Option<Name> {
        let Constant::Module { name } = self.0.get(body.u16()?)? else {
            return None;
        };
        self.0.utf8(name).map(Name::from)
    }

    fn package(&self, body: &mut Cursor<'_>) -> Option<Name> {
        let Constant::Package { name } = self.0.get(body.u16()?)? else {
            return None;
        };
        self.0.utf8(name).map(Name::from)
    }

    fn class(&self, body: &mut Cursor<'_>) -> Option<Name> {
        self.0.class_name(body.u16()?).map(Name::from)
    }
}
