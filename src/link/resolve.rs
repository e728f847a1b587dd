//! Resolving symbolic references (JVMS 5.4.3), with the checks that each instruction adds (JVMS 6.5).

use hashbrown::HashSet;

use super::access::{class_denial, is_relaxed, may_access_member, nest_failures};
use super::members::Sought;
use super::prepare::first_in_table;
use super::select::{Inherited, is_stub, resolved_info, select_special};
use super::{ClassRef, Declared, Host, LoaderKind, Member, constraints, load};
use crate::bytecode::op;
use crate::fault::{Denial, MemberInfo, Resolution};
use crate::names::{Access, descriptor};

/// A reference to a member, whose class is already resolved.
pub struct Reference<'a, 'n, H: Host> {
    /// The class that holds the reference. Without one, neither access nor constraints are checked.
    pub accessor: Option<&'n ClassRef<H>>,
    pub class: &'a ClassRef<H>,
    pub name: &'n [u8],
    pub descriptor: &'n [u8],
    /// Whether the pool entry is a `CONSTANT_InterfaceMethodref`.
    pub is_interface: bool,
}

impl<H: Host> Reference<'_, '_, H> {
    fn info(&self, access: Access) -> MemberInfo {
        self.class.member_info(Member {
            name: self.name,
            descriptor: self.descriptor,
            access,
        })
    }
}

/// How a method is called.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Call {
    Virtual,
    Special,
    Static,
    Interface,
}

impl Call {
    pub fn of_opcode(opcode: u8) -> Option<Self> {
        match opcode {
            op::INVOKEVIRTUAL => Some(Self::Virtual),
            op::INVOKESPECIAL => Some(Self::Special),
            op::INVOKESTATIC => Some(Self::Static),
            op::INVOKEINTERFACE => Some(Self::Interface),
            _ => None,
        }
    }

    /// The call that a method handle of this kind makes (JVMS 5.4.3.5).
    pub fn of_handle(kind: u8) -> Option<Self> {
        match kind {
            5 => Some(Self::Virtual),
            6 => Some(Self::Static),
            7 | 8 => Some(Self::Special),
            9 => Some(Self::Interface),
            _ => None,
        }
    }
}

/// How a field is used.
#[derive(Clone, Copy, Debug)]
pub enum FieldUse<'a> {
    /// By `getstatic`, `putstatic`, `getfield` or `putfield` in the method of this name.
    Instruction { opcode: u8, method: &'a [u8] },
    /// By a method handle, whose further checks are the class library's.
    Handle,
    /// By the class library's `Lookup`, which checks access too, in its own words.
    Lookup,
}

/// Resolves a class or an array class for `accessor` (JVMS 5.4.3.1).
pub fn resolve_class<H: Host>(
    host: &H,
    accessor: &ClassRef<H>,
    name: &[u8],
) -> Result<ClassRef<H>, H::Error> {
    let class = load(host, &accessor.loader, name)?;
    let element = class.element();
    match class_denial(host, accessor, element) {
        Some(Denial::NotPublic) if is_relaxed(host, accessor, element) => Ok(class),
        Some(denial) => Err(host.fail(
            Resolution::InaccessibleClass {
                accessor: accessor.info(),
                class: element.info(),
                denial,
            }
            .into(),
        )),
        None => Ok(class),
    }
}

/// The types of a method descriptor with the result last, or the one of a field descriptor.
pub fn types(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let is_method = text.starts_with(b"(");
    let parameters = descriptor::parameters(if is_method { text } else { b"()" });
    parameters.chain([if is_method {
        descriptor::return_type(text)
    } else {
        text
    }])
}

/// The check that `new` adds.
pub fn check_instantiable<H: Host>(host: &H, class: &ClassRef<H>) -> Result<(), H::Error> {
    if class.access.is_abstract() || class.is_interface() {
        return Err(host.fail(
            Resolution::NotInstantiable {
                class: class.info(),
            }
            .into(),
        ));
    }
    Ok(())
}

/// JVMS 5.4.3.2.
pub fn resolve_field<'a, H: Host>(
    host: &H,
    reference: &Reference<'a, '_, H>,
    usage: FieldUse<'_>,
) -> Result<Declared<'a, H>, H::Error> {
    resolve_field_for_use(host, reference, usage, |_| Ok(()))
}

/// As [`resolve_field`], for a host that runs code. HotSpot initialises the class of a static field before it imposes
/// the constraint on the field's type.
pub fn resolve_field_for_use<'a, H: Host>(
    host: &H,
    reference: &Reference<'a, '_, H>,
    usage: FieldUse<'_>,
    initialise: impl FnOnce(&ClassRef<H>) -> Result<(), H::Error>,
) -> Result<Declared<'a, H>, H::Error> {
    let fail = |fault: Resolution| Err(host.fail(fault.into()));
    let Some(field) = look_up_field(reference) else {
        return fail(Resolution::NoSuchField {
            field: reference.info(Access::default()),
        });
    };
    let Some(accessor) = reference.accessor else {
        return Ok(field);
    };
    let access = field.member.access;
    if !matches!(usage, FieldUse::Lookup)
        && !may_access_member(host, accessor, reference.class, field.class, access)?
    {
        let nest_failures = nest_failures(accessor, field);
        return fail(Resolution::InaccessibleField {
            accessor: accessor.info(),
            field: field.info(),
            nest_failures,
        });
    }
    if let FieldUse::Instruction { opcode, method } = usage {
        let expected_static = matches!(opcode, op::GETSTATIC | op::PUTSTATIC);
        if access.is_static() != expected_static {
            return fail(Resolution::FieldStaticMismatch {
                field: reference.info(access),
                expected_static,
            });
        }
        if access.is_final() && matches!(opcode, op::PUTSTATIC | op::PUTFIELD) {
            if accessor != field.class {
                return fail(Resolution::FinalWriteFromOtherClass {
                    field: reference.info(access),
                    writer: accessor.info(),
                });
            }
            let initialiser: &[u8] = if expected_static {
                b"<clinit>"
            } else {
                b"<init>"
            };
            if field.class.version.major >= 53 && method != initialiser {
                return fail(Resolution::FinalWriteOutsideInitialiser {
                    field: reference.info(access),
                    method: method.into(),
                });
            }
        }
    }
    if access.is_static() {
        initialise(field.class)?;
    }
    match constraints::impose(host, accessor, field.class, reference.descriptor) {
        Some(clash) => fail(Resolution::FieldBreaksConstraint {
            field: field.info(),
            clash,
        }),
        None => Ok(field),
    }
}

/// The class, its superinterfaces depth first, then its superclass.
fn look_up_field<'a, H: Host>(reference: &Reference<'a, '_, H>) -> Option<Declared<'a, H>> {
    let mut seen = HashSet::new();
    let mut pending = smallvec::SmallVec::<&ClassRef<H>, 8>::new();
    let mut class = reference.class;
    loop {
        if let Some(field) = class.declared_field(reference.name, reference.descriptor) {
            return Some(field);
        }
        if !class.is_interface() {
            pending.extend(class.superclass());
        }
        pending.extend(class.interfaces.iter().rev());
        class = std::iter::from_fn(|| pending.pop())
            .find(|&class| !class.is_interface() || seen.insert(std::sync::Arc::as_ptr(class)))?;
    }
}

/// Resolves a method (JVMS 5.4.3.3) or an interface method (JVMS 5.4.3.4) for a call. For a signature-polymorphic
/// method, the result's descriptor is not the reference's.
pub fn resolve_call<'a, H: Host>(
    host: &H,
    reference: &Reference<'a, '_, H>,
    call: Call,
) -> Result<Declared<'a, H>, H::Error> {
    let fail = |fault: Resolution| Err(host.fail(fault.into()));
    let class = reference.class;
    let named = || reference.info(Access::default());
    if let Some(fault) = wrong_kind_of_class(host, reference, call) {
        return fail(fault);
    }
    let Some(method) = look_up_method(reference) else {
        return fail(Resolution::NoSuchMethod { method: named() });
    };
    let access = method.member.access;
    if let Some(accessor) = reference.accessor {
        // Arrays have a public `clone` (JLS 10.7).
        let is_array_clone = class.is_array() && reference.name == b"clone";
        if !is_array_clone && !may_access_member(host, accessor, class, method.class, access)? {
            let nest_failures = nest_failures(accessor, method);
            return fail(Resolution::InaccessibleMethod {
                accessor: accessor.info(),
                method: method.info(),
                nest_failures,
            });
        }
        let holder = if host.constraints().is_some() && is_stub(class, method) {
            class
        } else {
            method.class
        };
        if let Some(clash) = constraints::impose(host, accessor, holder, method.member.descriptor) {
            return fail(Resolution::MethodBreaksConstraint {
                method: named(),
                clash,
            });
        }
    }
    if reference.name == b"<init>" && method.class != class {
        return fail(Resolution::InheritedConstructor { method: named() });
    }
    if let Some(caller) = reference.accessor
        && call == Call::Special
        && class.is_interface()
        && caller != class
        && !caller.interfaces.contains(class)
        && !caller.is_trusted
        && !access.is_static()
    {
        return fail(Resolution::IndirectSuperinterface {
            method: resolved_info(class, method),
            caller: caller.info(),
        });
    }
    match wrong_kind_of_method(host, reference, call, method) {
        Some(fault) => fail(fault),
        None => Ok(method),
    }
}

/// A reference must name a class or an interface, as its instruction and its tag say (JVMS 5.4.3.3, 5.4.3.4).
fn wrong_kind_of_class<H: Host>(
    host: &H,
    reference: &Reference<'_, '_, H>,
    call: Call,
) -> Option<Resolution> {
    let class = reference.class;
    match (call, class.is_interface()) {
        (Call::Virtual, true) => Some(Resolution::ExpectedClass {
            interface: class.info(),
        }),
        (Call::Interface, false) => Some(Resolution::ExpectedInterface {
            class: class.info(),
        }),
        _ if class.is_interface() == reference.is_interface
            || host.dialect().ignores_method_reference_tags() =>
        {
            None
        }
        _ => Some(Resolution::WrongReferenceKind {
            method: reference.info(Access::default()),
        }),
    }
}

/// The linking exceptions of the four calls (JVMS 6.5): only `invokestatic` takes a static method.
fn wrong_kind_of_method<H: Host>(
    host: &H,
    reference: &Reference<'_, '_, H>,
    call: Call,
    method: Declared<'_, H>,
) -> Option<Resolution> {
    let (class, access) = (reference.class, method.member.access);
    let named = || reference.info(Access::default());
    match (call, access.is_static()) {
        (Call::Static, true) => None,
        (Call::Static, false) => Some(Resolution::ExpectedStaticMethod {
            method: resolved_info(class, method),
        }),
        (_, true) => Some(Resolution::ExpectedInstanceMethod {
            method: if class.is_interface() {
                named()
            } else {
                method.info()
            },
            is_virtual: !class.is_interface(),
        }),
        (Call::Interface, _)
            if access.is_private() && !host.dialect().invokes_private_interface_methods() =>
        {
            Some(Resolution::PrivateInterfaceCall { method: named() })
        }
        _ => None,
    }
}

/// The check that the method handle at `index` of the pool makes first, if it is for a method.
pub fn check_handle_kind<H: Host>(
    host: &H,
    reference: &Reference<'_, '_, H>,
    index: u16,
) -> Result<(), H::Error> {
    if reference.descriptor.starts_with(b"(")
        && reference.is_interface != reference.class.is_interface()
    {
        return Err(host.fail(
            Resolution::WrongHandleKind {
                method: reference.info(Access::default()),
                index,
            }
            .into(),
        ));
    }
    Ok(())
}

/// Resolves the method of a method handle. HotSpot goes on to select it as far as it can without a receiver.
pub fn resolve_handle_call<'a, H: Host>(
    host: &H,
    reference: &Reference<'a, 'a, H>,
    call: Call,
) -> Result<Declared<'a, H>, H::Error> {
    let (class, method) = (reference.class, resolve_call(host, reference, call)?);
    match (call, reference.accessor) {
        (Call::Special, Some(caller)) => select_special(host, caller, class, method),
        (Call::Interface, _) if method.class != class && !is_stub(class, method) => {
            let of_object = class
                .superclass()
                .and_then(|object| object.declared_method(reference.name, reference.descriptor));
            match of_object.filter(|other| !other.member.access.is_public()) {
                Some(_) => Err(host.fail(
                    Resolution::SelectedMethodNotPublic {
                        method: class.member_info(method.member),
                    }
                    .into(),
                )),
                None => Ok(method),
            }
        }
        _ => Ok(method),
    }
}

fn look_up_method<'a, H: Host>(reference: &Reference<'a, '_, H>) -> Option<Declared<'a, H>> {
    let Reference {
        class,
        name,
        descriptor,
        ..
    } = *reference;
    let sought = Sought::new(name, descriptor);
    let in_classes = class.ancestry().find_map(|holder| {
        let method = signature_polymorphic(holder, name).or_else(|| holder.find_method(sought))?;
        // An interface has only the public instance methods of `Object`.
        let access = method.member.access;
        let is_from_object = class.is_interface() && holder != class;
        if is_from_object && (!access.is_public() || access.is_static()) {
            return None;
        }
        Some(method)
    });
    in_classes.or_else(|| match Inherited::supplied(class, name, descriptor) {
        Inherited::Default(method) => Some(method),
        // HotSpot takes the first in its table, and not the most specific.
        Inherited::Nothing => first_in_table(class, |holder| {
            holder
                .find_method(sought)
                .filter(|it| it.member.is_virtual())
        }),
        stub => stub.stub(),
    })
}

/// The method of this name that takes any descriptor (JVMS 2.9.3).
fn signature_polymorphic<'a, H: Host>(
    class: &'a ClassRef<H>,
    name: &[u8],
) -> Option<Declared<'a, H>> {
    if class.loader.kind() != LoaderKind::Boot
        || !matches!(
            &*class.name,
            b"java/lang/invoke/MethodHandle" | b"java/lang/invoke/VarHandle"
        )
    {
        return None;
    }
    let index = class
        .methods()
        .iter()
        .position(|method| method.name == name && method.is_signature_polymorphic())?;
    Some(class.method_at(index))
}
