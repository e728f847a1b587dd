//! Method selection (JVMS 5.4.5, 5.4.6).

use super::resolve::Call;
use super::{ClassRef, Declared, Host, Member, constraints};
use crate::outcome::Resolution;

/// Whether `method` can override `other`, its namesake in a superclass (JVMS 5.4.5).
pub(super) fn overrides<H: Host>(method: Declared<'_, H>, other: Declared<'_, H>) -> bool {
    if !method.member.is_virtual() || !other.member.is_virtual() {
        return false;
    }
    if !other.member.access.is_package_private() || method.class.shares_package_with(other.class) {
        return true;
    }
    // A method between the two, in the package of `other`, may have opened it to everyone.
    let between = method.class.ancestry().skip(1).take_while(|&class| class != other.class);
    between.filter(|class| class.shares_package_with(other.class)).any(|class| {
        class
            .declared_method(other.member.name, other.member.descriptor)
            .is_some_and(|middle| middle.member.is_virtual() && !middle.member.access.is_package_private())
    })
}

/// The maximally-specific superinterface methods of a class (JVMS 5.4.3.3).
pub fn maximally_specific<'a, H: Host>(class: &'a ClassRef<H>, name: &[u8], descriptor: &[u8]) -> Vec<Declared<'a, H>> {
    let declared = class.all_interfaces().iter().filter_map(|interface| interface.declared_method(name, descriptor));
    let all: Vec<_> = declared.filter(|method| method.member.is_virtual()).collect();
    let is_shadowed = |method: &Declared<'_, H>| {
        all.iter().any(|other| other.class != method.class && other.class.is_subtype_of(method.class))
    };
    all.iter().filter(|method| !is_shadowed(method)).copied().collect()
}

/// What a class inherits from its superinterfaces for one name and descriptor.
pub(super) enum Inherited<'a, H: Host> {
    Nothing,
    Default(Declared<'a, H>),
    Abstract(Declared<'a, H>),
    Conflict(Vec<Declared<'a, H>>),
}

impl<'a, H: Host> Inherited<'a, H> {
    pub fn by(class: &'a ClassRef<H>, name: &[u8], descriptor: &[u8]) -> Self {
        let mut methods = maximally_specific(class, name, descriptor);
        let Some(&first) = methods.first() else { return Self::Nothing };
        methods.retain(|method| !method.member.access.is_abstract());
        match methods[..] {
            [] => Self::Abstract(first),
            [only] => Self::Default(only),
            _ => Self::Conflict(methods),
        }
    }

    /// The method that resolution settles on; any will do where selection is bound to fail.
    pub fn any(self) -> Option<Declared<'a, H>> {
        match self {
            Self::Nothing => None,
            Self::Default(method) | Self::Abstract(method) => Some(method),
            Self::Conflict(methods) => methods.first().copied(),
        }
    }
}

/// The method that `invokevirtual` or `invokeinterface` runs for `resolved` on an instance of `receiver`.
/// `named` is the class that the reference names.
pub fn select<'a, H: Host>(
    host: &H,
    call: Call,
    named: &ClassRef<H>,
    resolved: Declared<'a, H>,
    receiver: &'a ClassRef<H>,
) -> Result<Declared<'a, H>, H::Error> {
    let fail = |fault: Resolution| Err(host.fail(fault.into()));
    let through_interface = call == Call::Interface;
    if through_interface && !receiver.is_subtype_of(named) {
        return fail(Resolution::ReceiverLacksInterface { receiver: receiver.info(), interface: named.info() });
    }
    if resolved.member.access.is_private() {
        return Ok(resolved);
    }
    let unimplemented = |selected: Option<Declared<'_, H>>| {
        let selected = selected.filter(|selected| !selected.is(resolved)).map(|selected| selected.info());
        fail(Resolution::Unimplemented { receiver: receiver.info(), resolved: resolved.info(), selected })
    };
    let Member { name, descriptor, .. } = resolved.member;
    let mut declared = receiver.ancestry().filter_map(|class| class.declared_method(name, descriptor));
    if let Some(selected) = declared.find(|&method| method.is(resolved) || overrides(method, resolved)) {
        return match selected.member.access {
            access if through_interface && !access.is_public() => {
                fail(Resolution::SelectedMethodNotPublic { method: receiver.member_info(selected.member) })
            }
            access if access.is_abstract() => unimplemented(Some(selected)),
            _ => Ok(selected),
        };
    }
    let hides_cause = through_interface && host.dialect().interface_calls_hide_default_conflicts();
    match Inherited::by(receiver, name, descriptor) {
        Inherited::Default(method) => Ok(method),
        Inherited::Conflict(methods) if !hides_cause => fail(conflict(&methods)),
        Inherited::Abstract(method) if !hides_cause && receiver.has_default_methods => {
            fail(Resolution::NoDefaultMethod { method: receiver.member_info(method.member) })
        }
        _ => unimplemented(None),
    }
}

fn conflict<H: Host>(methods: &[Declared<'_, H>]) -> Resolution {
    Resolution::ConflictingDefaults { methods: methods.iter().map(Declared::info).collect() }
}

/// The method that `invokespecial` in `caller` runs for `resolved` (JVMS 6.5).
pub fn select_special<'a, H: Host>(
    host: &H,
    caller: &'a ClassRef<H>,
    named: &'a ClassRef<H>,
    resolved: Declared<'a, H>,
) -> Result<Declared<'a, H>, H::Error> {
    let fail = |fault: Resolution| Err(host.fail(fault.into()));
    let Member { name, descriptor, .. } = resolved.member;
    if name == b"<init>" {
        return Ok(resolved);
    }
    let is_super_call = !caller.is_interface() && caller != named && caller.is_subclass_of(named);
    let start = caller.superclass().filter(|_| is_super_call).unwrap_or(named);
    let mut declared = start.ancestry().filter_map(|class| class.declared_method(name, descriptor));
    let in_class = if is_super_call {
        declared.find(|method| !method.member.access.is_static())
    } else {
        Some(resolved).filter(|method| method.class == named || !method.class.is_interface())
    };
    let selected = match in_class.ok_or_else(|| Inherited::by(start, name, descriptor)) {
        Ok(method) | Err(Inherited::Default(method)) => method,
        Err(Inherited::Conflict(methods)) => return fail(conflict(&methods)),
        Err(Inherited::Abstract(method)) if start.has_default_methods => {
            return fail(Resolution::NoDefaultMethod { method: start.member_info(method.member) });
        }
        Err(_) => resolved,
    };
    if !selected.is(resolved)
        && let Some(clash) = constraints::impose(host, caller, selected.class, descriptor)
    {
        return fail(Resolution::MethodBreaksConstraint { method: named.member_info(selected.member), clash });
    }
    if selected.member.access.is_abstract() {
        let method = named.member_info(selected.member);
        return fail(Resolution::AbstractSpecialCall { method });
    }
    Ok(selected)
}
