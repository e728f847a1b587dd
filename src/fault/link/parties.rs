//! The classes, members and modules that a linkage error is about, and the JVM's phrases for them.

use std::fmt;
use std::sync::Arc;

use crate::names::{Access, Name, descriptor, mutf8};

#[derive(Clone, Debug, PartialEq)]
pub struct ModuleInfo {
    /// `None` for a loader's unnamed module.
    pub name: Option<Arc<str>>,
    /// The version that messages show, which the JDK's own modules lack.
    pub version: Option<Arc<str>>,
    /// Stands where the JVM prints an identity hash.
    pub id: u64,
}

impl fmt::Display for ModuleInfo {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.name {
            Some(name) => write!(formatter, "module {name}"),
            None => write!(formatter, "unnamed module @{:#x}", self.id),
        }
    }
}

/// Displays as the binary name.
#[derive(Clone, Debug, PartialEq)]
pub struct ClassInfo {
    pub name: Name,
    /// Whether it, or its element class, is hidden.
    pub is_hidden: bool,
    pub access: Access,
    pub module: ModuleInfo,
    /// The defining loader as the JVM prints it, such as `'app'`.
    pub loader: Arc<str>,
    pub parent_loader: Option<Arc<str>>,
}

impl fmt::Display for ClassInfo {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&mutf8::decode(&self.name.external(self.is_hidden)))
    }
}

impl ClassInfo {
    pub(super) fn kind(&self) -> &'static str {
        match self.access {
            access if access.is_interface() => "interface",
            access if access.is_abstract() && !self.name.starts_with(b"[") => "abstract class",
            _ => "class",
        }
    }

    /// Such as "module java.base of loader 'bootstrap'".
    fn home(&self) -> String {
        let module = match (&self.module.name, &self.module.version) {
            (None, _) => "unnamed module".to_owned(),
            (Some(name), None) => format!("module {name}"),
            (Some(name), Some(version)) => format!("module {name}@{version}"),
        };
        format!("{module} of loader {}", self.loader)
    }

    pub fn whereabouts(&self) -> String {
        format!("{self} is in {}", self.home())
    }

    pub(super) fn whereabouts_with_parent(&self) -> String {
        match &self.parent_loader {
            Some(parent) => format!("{}, parent loader {parent}", self.whereabouts()),
            None => self.whereabouts(),
        }
    }

    /// Where two classes are, in one clause if they share a module.
    pub fn whereabouts_with(&self, other: &Self) -> String {
        if self.module == other.module {
            format!("{self} and {other} are in {}", self.home())
        } else {
            format!("{}; {}", self.whereabouts(), other.whereabouts())
        }
    }
}

/// The loader's class, which is how JDK 8 names a loader.
pub(super) fn loader_class(label: &str) -> String {
    match label {
        "'bootstrap'" => "<bootloader>".to_owned(),
        "'platform'" => "sun/misc/Launcher$ExtClassLoader".to_owned(),
        "'app'" => "sun/misc/Launcher$AppClassLoader".to_owned(),
        _ => label
            .split_once(" @")
            .map_or(label, |(class, _)| class)
            .replace('.', "/"),
    }
}

/// A field or a method: as declared, or as a reference names it, in which case it has no flags.
#[derive(Clone, Debug, PartialEq)]
pub struct MemberInfo {
    pub class: ClassInfo,
    pub name: Name,
    pub descriptor: Name,
    pub access: Access,
}

impl MemberInfo {
    /// Such as `void a.B.m(int, java.lang.String)`.
    pub fn signature(&self) -> String {
        self.signature_as(&format!("{}.{}", self.class, self.name))
    }

    pub(super) fn unqualified_signature(&self) -> String {
        self.signature_as(&self.name.to_string())
    }

    fn signature_as(&self, name: &str) -> String {
        let parameters: Vec<_> = descriptor::parameters(&self.descriptor)
            .map(descriptor::source_name)
            .collect();
        let result = descriptor::source_name(descriptor::return_type(&self.descriptor));
        format!("{result} {name}({})", parameters.join(", "))
    }

    /// Such as `a.B.m(ILjava/lang/String;)V`.
    pub(super) fn with_descriptor(&self) -> String {
        format!("{}.{}{}", self.class, self.name, self.descriptor)
    }

    /// The keywords of those flags among `mask` that the member has, each followed by a space.
    pub(super) fn modifiers(&self, mask: u16) -> String {
        let keywords = [
            (Access::ABSTRACT, "abstract "),
            (Access::PROTECTED, "protected "),
            (Access::PRIVATE, "private "),
        ];
        keywords
            .iter()
            .filter(|(bit, _)| self.access.0 & mask & bit != 0)
            .map(|(_, keyword)| *keyword)
            .collect()
    }
}

/// Why one class may not access another (JVMS 5.4.4).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Denial {
    NotPublic,
    NotRead,
    NotExported,
}

impl Denial {
    /// The message for a denial by the module system.
    pub(super) fn by_module(self, accessor: &ClassInfo, target: &ClassInfo) -> Option<String> {
        let (from, to) = (&accessor.module, &target.module);
        let reason = match self {
            Self::NotPublic => return None,
            Self::NotRead => format!("{from} does not read {to}"),
            Self::NotExported => {
                format!(
                    "{to} does not export {} to {from}",
                    Name::from(descriptor::package(&target.name)).dotted()
                )
            }
        };
        Some(format!(
            "class {accessor} (in {from}) cannot access class {target} (in {to}) because {reason}"
        ))
    }
}

/// Two classes whose loaders give different classes for a name in a descriptor that they share (JVMS 5.3.4).
#[derive(Clone, Debug, PartialEq)]
pub struct Clash {
    pub name: Name,
    pub one: ClassInfo,
    pub other: ClassInfo,
}

impl Clash {
    pub(super) fn whereabouts(&self) -> String {
        format!(
            "({}; {})",
            self.one.whereabouts_with_parent(),
            self.other.whereabouts_with_parent()
        )
    }

    /// How messages about methods go on, with the type spelled as given.
    pub(super) fn in_signature(name: impl fmt::Display) -> String {
        format!("have different Class objects for the type {name} used in the signature")
    }
}
