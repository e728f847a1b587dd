//! HotSpot's message for each failure of resolution.

use super::Resolution;
use crate::dialect::Dialect;
use crate::fault::link::parties::loader_class;
use crate::fault::{Clash, ClassInfo, MemberInfo};
use crate::names::{Access, descriptor};

fn staticness(is_static: bool) -> &'static str {
    if is_static { "static" } else { "non-static" }
}

fn denied(
    accessor: &ClassInfo,
    what: &str,
    member: &MemberInfo,
    nest_failures: &[String],
) -> String {
    let modifiers = member.modifiers(Access::ABSTRACT | Access::PROTECTED | Access::PRIVATE);
    let nests = if nest_failures.is_empty() {
        String::new()
    } else {
        format!(", ({})", nest_failures.join(", "))
    };
    format!(
        "class {accessor} tried to access {modifiers}{what} ({}){nests}",
        accessor.whereabouts_with(&member.class)
    )
}

fn method_kind(method: &MemberInfo) -> &'static str {
    if method.class.access.is_interface() {
        "interface method"
    } else {
        "method"
    }
}

impl Resolution {
    pub(super) fn full_message(&self, dialect: Dialect) -> String {
        match self {
            Self::InaccessibleClass {
                accessor,
                class,
                denial,
            } => denial.by_module(accessor, class).unwrap_or_else(|| {
                format!(
                    "failed to access class {class} from class {accessor} ({})",
                    class.whereabouts_with(accessor)
                )
            }),
            Self::NotInstantiable { class } => class.to_string(),
            Self::NoSuchField { field } if dialect.describes_missing_fields() => format!(
                "Class {} does not have member field '{} {}'",
                field.class,
                descriptor::source_name(&field.descriptor),
                field.name
            ),
            Self::NoSuchField { field } => field.name.to_string(),
            Self::InaccessibleField {
                accessor,
                field,
                nest_failures,
            } => denied(
                accessor,
                &format!("field {}.{}", field.class, field.name),
                field,
                nest_failures,
            ),
            Self::FieldStaticMismatch {
                field,
                expected_static,
            } => {
                format!(
                    "Expected {} field {}.{}",
                    staticness(*expected_static),
                    field.class,
                    field.name
                )
            }
            Self::FinalWriteFromOtherClass { field, writer } => format!(
                "Update to {} final field {}.{} attempted from a different class ({writer}) than the field's \
                 declaring class",
                staticness(field.access.is_static()),
                field.class,
                field.name
            ),
            Self::FinalWriteOutsideInitialiser { field, method } => format!(
                "Update to {} final field {}.{} attempted from a different method ({method}) than the initializer \
                 method {} ",
                staticness(field.access.is_static()),
                field.class,
                field.name,
                if field.access.is_static() {
                    "<clinit>"
                } else {
                    "<init>"
                }
            ),
            Self::FieldBreaksConstraint {
                field,
                clash: clash @ Clash { name, one, other },
            } => format!(
                "loader constraint violation: when resolving field \"{}\" of type {name}, the class loader {} of the \
                 current class, {one}, and the class loader {} for the field's defining {}, {other}, have different \
                 Class objects for type {name} {}",
                field.name,
                one.loader,
                other.loader,
                other.kind(),
                clash.whereabouts(),
                name = name.dotted(),
            ),
            Self::ExpectedClass { interface } => {
                format!("Found interface {interface}, but class was expected")
            }
            Self::ExpectedInterface { class } => {
                format!("Found class {class}, but interface was expected")
            }
            Self::WrongHandleKind { method, index } => {
                let (is, should_be) = if method.class.access.is_interface() {
                    ("", "Interface")
                } else {
                    ("Interface", "")
                };
                format!(
                    "Inconsistent constant pool data in classfile for class {}. Method '{}' at index {index} is \
                     CONSTANT_{is}MethodRef and should be CONSTANT_{should_be}MethodRef",
                    method.class.name,
                    method.unqualified_signature()
                )
            }
            Self::WrongReferenceKind { method } => {
                let prefix = if method.class.access.is_interface() {
                    "Interface"
                } else {
                    ""
                };
                format!(
                    "Method '{}' must be {prefix}Methodref constant",
                    method.signature()
                )
            }
            Self::NoSuchMethod { method }
            | Self::AbstractSpecialCall { method }
            | Self::SelectedMethodNotPublic { method } => {
                format!("'{}'", method.signature())
            }
            Self::InheritedConstructor { method } => {
                format!(
                    "{}: method '{}' not found",
                    method.class,
                    method.unqualified_signature()
                )
            }
            Self::InaccessibleMethod {
                accessor,
                method,
                nest_failures,
            } => denied(
                accessor,
                &format!("method '{}'", method.signature()),
                method,
                nest_failures,
            ),
            Self::MethodBreaksConstraint {
                method,
                clash: clash @ Clash { one, other, .. },
            } => format!(
                "loader constraint violation: when resolving {} '{}' the class loader {} of the current class, {}, \
                 and the class loader {} for the method's defining class, {}, {} {}",
                method_kind(method),
                method.signature(),
                one.loader,
                one.name,
                other.loader,
                other.name,
                Clash::in_signature(&clash.name),
                clash.whereabouts()
            ),
            Self::ExpectedStaticMethod { method } => {
                format!("Expected static method '{}'", method.signature())
            }
            Self::ExpectedInstanceMethod {
                method,
                is_virtual: true,
            } => {
                format!("Expecting non-static method '{}'", method.signature())
            }
            Self::ExpectedInstanceMethod { method, .. } => {
                format!(
                    "Expected instance not static method '{}'",
                    method.signature()
                )
            }
            Self::PrivateInterfaceCall { method } => format!(
                "private interface method requires invokespecial, not invokeinterface: method {}",
                method.with_descriptor()
            ),
            Self::IndirectSuperinterface { method, caller } => {
                let place = if dialect.blames_indirect_superinterfaces() {
                    "in an indirect"
                } else {
                    "not in a direct"
                };
                format!(
                    "Interface method reference: '{}', is {place} superinterface of {caller}",
                    method.signature()
                )
            }
            Self::NotANestMember {
                class,
                host,
                reason,
            } => {
                format!(
                    "Type {class} is not a nest member of {}: {reason}",
                    host.dotted()
                )
            }
            Self::ReceiverLacksInterface {
                receiver,
                interface,
            } => {
                format!("Class {receiver} does not implement the requested interface {interface}")
            }
            Self::ReceiverOutsideInterface {
                receiver,
                interface,
            } => {
                format!(
                    "Receiver class {receiver} must be the current class or a subtype of interface {interface}"
                )
            }
            Self::Unimplemented {
                receiver,
                resolved,
                selected,
            } => {
                let mask = Access::ABSTRACT | Access::PRIVATE;
                let selected = selected.as_ref().map_or_else(String::new, |method| {
                    format!(
                        " Selected method is '{}{}'.",
                        method.modifiers(mask),
                        method.signature()
                    )
                });
                format!(
                    "Receiver class {receiver} does not define or inherit an implementation of the resolved method \
                     '{}{}' of {} {}.{selected}",
                    resolved.modifiers(mask),
                    resolved.unqualified_signature(),
                    resolved.class.kind(),
                    resolved.class
                )
            }
            Self::MissingImplementation { method } => format!(
                "Missing implementation of resolved method 'abstract {}' of {} {}.",
                method.unqualified_signature(),
                method.class.kind(),
                method.class
            ),
            Self::TableEntryNotPublic => String::new(),
            Self::NoDefaultMethod { method } => {
                format!(
                    "Method {}.{}{} is abstract",
                    method.class.name, method.name, method.descriptor
                )
            }
            Self::ConflictingDefaults { methods } => {
                let names: Vec<_> = methods
                    .iter()
                    .map(|method| format!("{}.{}", method.class.name, method.name))
                    .collect();
                format!("Conflicting default methods: {}", names.join(" "))
            }
        }
    }

    pub(super) fn terse_message(&self) -> Option<String> {
        Some(match self {
            Self::InaccessibleClass {
                accessor, class, ..
            } => {
                format!("tried to access class {class} from class {accessor}")
            }
            Self::InaccessibleField {
                accessor, field, ..
            } => {
                format!(
                    "tried to access field {}.{} from class {accessor}",
                    field.class, field.name
                )
            }
            Self::InaccessibleMethod {
                accessor, method, ..
            } => {
                format!(
                    "tried to access method {} from class {accessor}",
                    method.with_descriptor()
                )
            }
            Self::FinalWriteFromOtherClass { .. } => String::new(),
            Self::NoSuchMethod { method }
            | Self::AbstractSpecialCall { method }
            | Self::SelectedMethodNotPublic { method } => method.with_descriptor(),
            Self::Unimplemented {
                receiver, resolved, ..
            } => {
                format!("{receiver}.{}{}", resolved.name, resolved.descriptor)
            }
            Self::InheritedConstructor { method } => {
                format!(
                    "{}: method {}{} not found",
                    method.class, method.name, method.descriptor
                )
            }
            Self::ExpectedStaticMethod { method } => {
                format!("Expected static method {}", method.with_descriptor())
            }
            Self::ExpectedInstanceMethod {
                method,
                is_virtual: true,
            } => {
                format!("Expecting non-static method {}", method.with_descriptor())
            }
            Self::ExpectedInstanceMethod { method, .. } => {
                format!(
                    "Expected instance not static method {}",
                    method.with_descriptor()
                )
            }
            Self::IndirectSuperinterface { method, caller } => {
                format!(
                    "Interface method reference: {}, is in an indirect superinterface of {caller}",
                    method.with_descriptor()
                )
            }
            Self::FieldBreaksConstraint { field, clash } => format!(
                "loader constraint violation: when resolving field \"{}\" the class loader (instance of {}) of the \
                 referring class, {}, and the class loader (instance of {}) for the field's resolved type, {}, have \
                 different Class objects for that type",
                field.name,
                loader_class(&clash.one.loader),
                clash.other.name,
                loader_class(&clash.other.loader),
                clash.name
            ),
            Self::MethodBreaksConstraint { method, clash } => format!(
                "loader constraint violation: when resolving {} \"{}\" the class loader (instance of {}) of the \
                 current class, {}, and the class loader (instance of {}) for the method's defining class, {}, {}",
                method_kind(method),
                method.with_descriptor(),
                loader_class(&clash.one.loader),
                clash.one.name,
                loader_class(&clash.other.loader),
                clash.other.name,
                Clash::in_signature(&clash.name)
            ),
            _ => return None,
        })
    }
}
