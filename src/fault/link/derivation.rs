//! Why a well-formed class cannot be loaded (JVMS 5.3) or prepared (JVMS 5.4.2).

use std::sync::Arc;

use super::parties::loader_class;
use super::{Clash, ClassInfo, Denial, MemberInfo};
use crate::dialect::Dialect;
use crate::fault::{ErrorClass, MESSAGE_LIMIT, Rule};
use crate::names::{Name, descriptor};

/// The JVM's buffers for a few messages, and for each piece of one that it builds bit by bit, hold this many bytes.
const SHORT_MESSAGE_LIMIT: usize = 255;
const PIECE_LIMIT: usize = 1999;

#[derive(Clone, Debug, PartialEq, strum::IntoStaticStr, strum::VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum Derivation {
    ClassNotFound {
        name: Name,
    },
    Circularity {
        name: Name,
    },
    ProhibitedPackage {
        package: Name,
    },
    /// `loader` already has a class of this one's name.
    DuplicateDefinition {
        class: ClassInfo,
        loader: Arc<str>,
    },
    SuperclassIsInterface {
        class: ClassInfo,
        superclass: ClassInfo,
    },
    SuperinterfaceIsClass {
        class: Name,
        supertype: ClassInfo,
    },
    FinalSuperclass {
        class: ClassInfo,
        superclass: ClassInfo,
    },
    SealedSuperclass {
        class: ClassInfo,
        superclass: ClassInfo,
        breach: SealingBreach,
    },
    SealedSuperinterface {
        class: ClassInfo,
        interface: ClassInfo,
        breach: SealingBreach,
    },
    ReflectionSuperclass {
        class: ClassInfo,
        superclass: ClassInfo,
    },
    InaccessibleSuperclass {
        class: ClassInfo,
        superclass: ClassInfo,
        denial: Denial,
    },
    InaccessibleSuperinterface {
        class: ClassInfo,
        interface: ClassInfo,
        denial: Denial,
    },
    OverridesFinalMethod {
        class: ClassInfo,
        method: MemberInfo,
        others: Vec<Derivation>,
    },
    /// A constraint obliges `loader` to give `existing` for this name.
    LoadBreaksConstraint {
        loader: Arc<str>,
        class: ClassInfo,
        existing: ClassInfo,
    },
    /// `clash.one` declares the overriding `method`, and `clash.other` the overridden one.
    OverrideBreaksConstraint {
        class: ClassInfo,
        method: MemberInfo,
        clash: Clash,
        others: Vec<Derivation>,
    },
    /// `clash.one` is the interface that declares `method`, and `clash.other` implements it.
    ImplementationBreaksConstraint {
        class: ClassInfo,
        method: MemberInfo,
        clash: Clash,
        others: Vec<Derivation>,
    },
}

/// Which condition of JVMS 5.3.5 a subtype of a sealed type fails.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SealingBreach {
    OtherModule,
    OtherPackage,
    NotListed,
}

impl SealingBreach {
    fn explain(self, class: &ClassInfo, sealed: &ClassInfo) -> String {
        let module = |class: &ClassInfo| {
            let name = class.module.name.as_deref().unwrap_or("unnamed module");
            format!("{class} is in module '{name}' with loader {}", class.loader)
        };
        let package = |class: &ClassInfo| {
            let name = descriptor::package(&class.name);
            let name = if name.is_empty() {
                Name::from("unnamed")
            } else {
                name.into()
            };
            format!(
                "{class} is in package '{name}' with classloader {}",
                class.loader
            )
        };
        match self {
            Self::OtherModule => {
                format!(
                    "Failed same module check: subclass {}, and sealed class {}",
                    module(class),
                    module(sealed)
                )
            }
            Self::OtherPackage => format!(
                "Failed same package check: non-public subclass {}, and sealed class {}",
                package(class),
                package(sealed)
            ),
            Self::NotListed => {
                format!(
                    "Failed listed permitted subclass check: class {class} is not a permitted subclass of {sealed}"
                )
            }
        }
    }
}

impl Rule for Derivation {
    fn rule(&self) -> &'static str {
        self.into()
    }

    fn error_class(&self, dialect: Dialect) -> ErrorClass {
        match self {
            Self::ClassNotFound { .. } => ErrorClass::NoClassDefFoundError,
            Self::Circularity { .. } => ErrorClass::ClassCircularityError,
            Self::ProhibitedPackage { .. } => ErrorClass::SecurityException,
            Self::FinalSuperclass { .. } | Self::OverridesFinalMethod { .. }
                if dialect.final_violations_are_verify_errors() =>
            {
                ErrorClass::VerifyError
            }
            Self::SuperclassIsInterface { .. }
            | Self::SuperinterfaceIsClass { .. }
            | Self::FinalSuperclass { .. }
            | Self::SealedSuperclass { .. }
            | Self::SealedSuperinterface { .. }
            | Self::OverridesFinalMethod { .. } => ErrorClass::IncompatibleClassChangeError,
            Self::ReflectionSuperclass { .. }
            | Self::InaccessibleSuperclass { .. }
            | Self::InaccessibleSuperinterface { .. } => ErrorClass::IllegalAccessError,
            Self::DuplicateDefinition { .. }
            | Self::LoadBreaksConstraint { .. }
            | Self::OverrideBreaksConstraint { .. }
            | Self::ImplementationBreaksConstraint { .. } => ErrorClass::LinkageError,
        }
    }

    fn message(&self, dialect: Dialect) -> String {
        let terse = dialect
            .terse_linkage_messages()
            .then(|| self.terse_message())
            .flatten();
        cut(
            terse.unwrap_or_else(|| self.full_message(dialect)),
            self.message_limit(dialect),
        )
    }
}

impl Derivation {
    /// The faults of other methods that the JVM may report in this one's place, as it keeps methods in no fixed order.
    pub fn alternatives(&self) -> &[Self] {
        match self {
            Self::OverridesFinalMethod { others, .. }
            | Self::OverrideBreaksConstraint { others, .. }
            | Self::ImplementationBreaksConstraint { others, .. } => others,
            _ => &[],
        }
    }

    /// The size of the buffer, if any, in which the JVM formats the whole message.
    fn message_limit(&self, dialect: Dialect) -> usize {
        match self {
            Self::SuperinterfaceIsClass { .. } => SHORT_MESSAGE_LIMIT,
            Self::OverridesFinalMethod { .. } if !dialect.final_violations_are_verify_errors() => {
                SHORT_MESSAGE_LIMIT
            }
            _ if matches!(
                self.error_class(dialect),
                ErrorClass::IncompatibleClassChangeError
                    | ErrorClass::IllegalAccessError
                    | ErrorClass::VerifyError
            ) =>
            {
                MESSAGE_LIMIT
            }
            _ => usize::MAX,
        }
    }

    fn full_message(&self, dialect: Dialect) -> String {
        match self {
            Self::ClassNotFound { name } | Self::Circularity { name } => name.to_string(),
            Self::ProhibitedPackage { package } => {
                format!("Prohibited package name: {}", package.dotted())
            }
            Self::DuplicateDefinition { class, loader } => format!(
                "loader {loader} attempted duplicate {} definition for {class}. ({})",
                class.kind(),
                class.whereabouts_with_parent()
            ),
            Self::SuperclassIsInterface { class, superclass } => {
                format!("class {class} has interface {superclass} as super class")
            }
            Self::SuperinterfaceIsClass { class, supertype } => format!(
                "class {} can not implement {supertype}, because it is not an interface ({})",
                class.dotted(),
                supertype.whereabouts()
            ),
            Self::FinalSuperclass { .. } if dialect.final_violations_are_verify_errors() => {
                "Cannot inherit from final class".to_owned()
            }
            Self::FinalSuperclass { class, superclass } => {
                format!("class {class} cannot inherit from final class {superclass}")
            }
            Self::SealedSuperclass {
                class,
                superclass: sealed,
                breach,
            }
            | Self::SealedSuperinterface {
                class,
                interface: sealed,
                breach,
            } if dialect.explains_sealing_failures() => breach.explain(class, sealed),
            Self::SealedSuperclass {
                class, superclass, ..
            } => {
                format!("class {class} cannot inherit from sealed class {superclass}")
            }
            Self::SealedSuperinterface {
                class, interface, ..
            } => {
                let verb = if class.access.is_interface() {
                    "extend"
                } else {
                    "implement"
                };
                format!("class {class} cannot {verb} sealed interface {interface}")
            }
            Self::ReflectionSuperclass { class, superclass } => format!(
                "class {class} loaded by {} cannot access jdk/internal/reflect superclass {superclass}",
                class.loader
            ),
            Self::InaccessibleSuperclass {
                class,
                superclass,
                denial,
            } => match denial.by_module(class, superclass) {
                Some(reason) => format!("superclass access check failed: {reason}"),
                None => format!(
                    "class {class} cannot access its {}superclass {superclass} ({})",
                    if superclass.access.is_abstract() {
                        "abstract "
                    } else {
                        ""
                    },
                    class.whereabouts_with(superclass)
                ),
            },
            Self::InaccessibleSuperinterface {
                class,
                interface,
                denial,
            } => match denial.by_module(class, interface) {
                Some(reason) => format!("superinterface check failed: {reason}"),
                None => format!(
                    "class {class} cannot access its superinterface {interface} ({})",
                    class.whereabouts_with(interface)
                ),
            },
            Self::OverridesFinalMethod { class, method, .. } => {
                format!(
                    "class {class} overrides final method {}",
                    method.with_descriptor()
                )
            }
            Self::LoadBreaksConstraint {
                loader,
                class,
                existing,
            } => format!(
                "loader constraint violation: loader {loader} wants to load {} {class}. \
                 A different {} with the same name was previously loaded by {}. ({})",
                class.kind(),
                existing.kind(),
                existing.loader,
                existing.whereabouts_with_parent()
            ),
            Self::OverrideBreaksConstraint {
                class,
                method,
                clash: clash @ Clash { one, other, .. },
                ..
            } => {
                let loaders = format!(
                    "the class loader {} of the selected method's type {one}, and the class loader {} for its super \
                     type {other}",
                    one.loader, other.loader
                );
                let selecting = format!("for class {class}: when selecting overriding method");
                table_violation(&selecting, method, &loaders, clash)
            }
            Self::ImplementationBreaksConstraint {
                class,
                method,
                clash: clash @ Clash { one, other, .. },
                ..
            } => {
                let loaders = format!(
                    "the class loader {} for super interface {one}, and the class loader {} of the selected method's \
                     {}, {other}",
                    one.loader,
                    other.loader,
                    other.kind()
                );
                let selecting = format!(
                    "in interface itable initialization for class {class}: when selecting method"
                );
                table_violation(&selecting, method, &loaders, clash)
            }
        }
    }

    fn terse_message(&self) -> Option<String> {
        Some(match self {
            Self::DuplicateDefinition { class, loader } => format!(
                "loader (instance of  {}): attempted  duplicate class definition for name: \"{}\"",
                loader_class(loader),
                class.name
            ),
            Self::SuperinterfaceIsClass { .. } => "Implementing class".to_owned(),
            Self::InaccessibleSuperclass {
                class, superclass, ..
            } => {
                format!("class {class} cannot access its superclass {superclass}")
            }
            Self::InaccessibleSuperinterface {
                class, interface, ..
            } => {
                format!("class {class} cannot access its superinterface {interface}")
            }
            Self::OverridesFinalMethod { class, method, .. } => {
                format!(
                    "class {class} overrides final method {}.{}",
                    method.name, method.descriptor
                )
            }
            Self::LoadBreaksConstraint { loader, class, .. } => format!(
                "loader constraint violation: loader (instance of {}) previously initiated loading for a different \
                 type with name \"{}\"",
                loader_class(loader),
                class.name
            ),
            Self::OverrideBreaksConstraint { method, clash, .. } => format!(
                "loader constraint violation: when resolving overridden method \"{}\" the class loader (instance of \
                 {}) of the current class, {}, and its superclass loader (instance of {}), {}",
                method.with_descriptor(),
                loader_class(&clash.one.loader),
                clash.one.name,
                loader_class(&clash.other.loader),
                Clash::in_signature(&clash.name)
            ),
            Self::ImplementationBreaksConstraint {
                class,
                method,
                clash,
                ..
            } => format!(
                "loader constraint violation in interface itable initialization: when resolving method \"{}.{}{}\" \
                 the class loader (instance of {}) of the current class, {}, and the class loader (instance of {}) \
                 for interface {} {}",
                clash.other,
                method.name,
                method.descriptor,
                loader_class(&clash.other.loader),
                class.name,
                loader_class(&clash.one.loader),
                clash.one.name,
                Clash::in_signature(&clash.name)
            ),
            _ => return None,
        })
    }
}

fn table_violation(selecting: &str, method: &MemberInfo, loaders: &str, clash: &Clash) -> String {
    let ending = format!(
        "' {loaders} {} {}",
        Clash::in_signature(clash.name.dotted()),
        clash.whereabouts()
    );
    format!(
        "loader constraint violation {selecting} '{}{}",
        method.signature(),
        cut(ending, PIECE_LIMIT)
    )
}

fn cut(mut text: String, limit: usize) -> String {
    text.truncate(text.floor_char_boundary(limit));
    text
}
