//! Why a reference cannot be resolved (JVMS 5.4.3), or a method selected (JVMS 5.4.6).

mod wording;

use super::{Clash, ClassInfo, Denial, MemberInfo};
use crate::dialect::Dialect;
use crate::fault::{ErrorClass, Rule};
use crate::names::Name;

#[derive(Clone, Debug, PartialEq, strum::IntoStaticStr, strum::VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum Resolution {
    InaccessibleClass {
        accessor: ClassInfo,
        class: ClassInfo,
        denial: Denial,
    },
    NotInstantiable {
        class: ClassInfo,
    },
    NoSuchField {
        field: MemberInfo,
    },
    /// `nest_failures` say why either class is not in the nest that it claims.
    InaccessibleField {
        accessor: ClassInfo,
        field: MemberInfo,
        nest_failures: Vec<String>,
    },
    FieldStaticMismatch {
        field: MemberInfo,
        expected_static: bool,
    },
    FinalWriteFromOtherClass {
        field: MemberInfo,
        writer: ClassInfo,
    },
    FinalWriteOutsideInitialiser {
        field: MemberInfo,
        method: Name,
    },
    /// `clash.one` holds the reference, and `clash.other` declares the field.
    FieldBreaksConstraint {
        field: MemberInfo,
        clash: Clash,
    },
    ExpectedClass {
        interface: ClassInfo,
    },
    ExpectedInterface {
        class: ClassInfo,
    },
    /// The pool entry's tag says interface for a class, or the reverse.
    /// As `WrongReferenceKind`, for the method handle at this pool index.
    WrongHandleKind {
        method: MemberInfo,
        index: u16,
    },
    WrongReferenceKind {
        method: MemberInfo,
    },
    NoSuchMethod {
        method: MemberInfo,
    },
    InheritedConstructor {
        method: MemberInfo,
    },
    InaccessibleMethod {
        accessor: ClassInfo,
        method: MemberInfo,
        nest_failures: Vec<String>,
    },
    /// `clash.one` holds the reference, and `clash.other` declares the method.
    MethodBreaksConstraint {
        method: MemberInfo,
        clash: Clash,
    },
    ExpectedStaticMethod {
        method: MemberInfo,
    },
    ExpectedInstanceMethod {
        method: MemberInfo,
        is_virtual: bool,
    },
    PrivateInterfaceCall {
        method: MemberInfo,
    },
    IndirectSuperinterface {
        method: MemberInfo,
        caller: ClassInfo,
    },
    NotANestMember {
        class: ClassInfo,
        host: Name,
        reason: &'static str,
    },
    AbstractSpecialCall {
        method: MemberInfo,
    },
    ReceiverLacksInterface {
        receiver: ClassInfo,
        interface: ClassInfo,
    },
    ReceiverOutsideInterface {
        receiver: ClassInfo,
        interface: ClassInfo,
    },
    SelectedMethodNotPublic {
        method: MemberInfo,
    },
    Unimplemented {
        receiver: ClassInfo,
        resolved: MemberInfo,
        selected: Option<MemberInfo>,
    },
    /// A class that has default methods inherits only abstract ones for this call.
    /// The abstract method that a call finds, when the same reference has found another before.
    MissingImplementation {
        method: MemberInfo,
    },
    /// As `SelectedMethodNotPublic`, when the same reference has found another method before.
    TableEntryNotPublic,
    NoDefaultMethod {
        method: MemberInfo,
    },
    ConflictingDefaults {
        methods: Vec<MemberInfo>,
    },
}

impl Rule for Resolution {
    fn rule(&self) -> &'static str {
        self.into()
    }

    fn error_class(&self, _: Dialect) -> ErrorClass {
        match self {
            Self::InaccessibleClass { .. }
            | Self::InaccessibleField { .. }
            | Self::InaccessibleMethod { .. }
            | Self::FinalWriteFromOtherClass { .. }
            | Self::FinalWriteOutsideInitialiser { .. }
            | Self::ReceiverOutsideInterface { .. }
            | Self::SelectedMethodNotPublic { .. } => ErrorClass::IllegalAccessError,
            Self::NotInstantiable { .. } => ErrorClass::InstantiationError,
            Self::NoSuchField { .. } => ErrorClass::NoSuchFieldError,
            Self::NoSuchMethod { .. } | Self::InheritedConstructor { .. } => {
                ErrorClass::NoSuchMethodError
            }
            Self::FieldBreaksConstraint { .. } | Self::MethodBreaksConstraint { .. } => {
                ErrorClass::LinkageError
            }
            Self::TableEntryNotPublic => ErrorClass::IllegalAccessError,
            Self::AbstractSpecialCall { .. }
            | Self::Unimplemented { .. }
            | Self::MissingImplementation { .. }
            | Self::NoDefaultMethod { .. } => ErrorClass::AbstractMethodError,
            Self::FieldStaticMismatch { .. }
            | Self::ExpectedClass { .. }
            | Self::ExpectedInterface { .. }
            | Self::WrongHandleKind { .. }
            | Self::WrongReferenceKind { .. }
            | Self::ExpectedStaticMethod { .. }
            | Self::ExpectedInstanceMethod { .. }
            | Self::PrivateInterfaceCall { .. }
            | Self::IndirectSuperinterface { .. }
            | Self::NotANestMember { .. }
            | Self::ReceiverLacksInterface { .. }
            | Self::ConflictingDefaults { .. } => ErrorClass::IncompatibleClassChangeError,
        }
    }

    fn message(&self, dialect: Dialect) -> String {
        if dialect.terse_linkage_messages()
            && let Some(terse) = self.terse_message()
        {
            terse
        } else {
            self.full_message(dialect)
        }
    }
}
