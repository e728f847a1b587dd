//! Method selection (JVMS 5.4.5, 5.4.6).

use smallvec::SmallVec;

use super::members::Sought;
use super::prepare::first_implemented;
use super::resolve::Call;
use super::{ClassRef, Declared, Host, Member, constraints, load};
use crate::fault::{MemberInfo, Resolution, Rule};
use crate::names::{Access, Name};

/// The first version whose methods can override through another (JVMS 5.4.5).
const TRANSITIVE_OVERRIDING: u16 = 51;

/// The lowest method among `receiver`'s classes that overrides `resolved` or is it (JVMS 5.4.5).
fn lowest_override<'a, H: Host>(
    receiver: &'a ClassRef<H>,
    resolved: Declared<'a, H>,
) -> Option<Declared<'a, H>> {
    let sought = Sought::new(resolved.member.name, resolved.member.descriptor);
    let mut namesakes = receiver
        .ancestry()
        .take_while(|&class| class != resolved.class)
        .filter_map(|class| class.find_method(sought))
        .filter(|method| method.member.is_virtual());
    if resolved.class.is_interface() {
        return namesakes.next();
    }
    let namesakes: SmallVec<_, 8> = namesakes.collect();
    let mut chain = SmallVec::<_, 8>::from([resolved]);
    for &method in namesakes.iter().rev() {
        // In an older class, HotSpot compares a method with only the one that it would replace.
        let is_old = method.class.version.major < TRANSITIVE_OVERRIDING;
        let rivals = &chain[if is_old { chain.len() - 1 } else { 0 }..];
        let can_override = |rival: &Declared<'_, H>| {
            !rival.member.access.is_package_private()
                || method.class.shares_package_with(rival.class)
        };
        if rivals.iter().rev().any(can_override) {
            chain.push(method);
        }
    }
    if chain.len() == 1 && !receiver.is_subclass_of(resolved.class) {
        return None;
    }
    chain.pop()
}

/// Whether the method that a class has for a virtual call of `resolved` is abstract.
pub fn selects_abstract<'a, H: Host>(receiver: &'a ClassRef<H>, resolved: Declared<'a, H>) -> bool {
    lowest_override(receiver, resolved).is_some_and(|method| method.member.access.is_abstract())
}

/// The maximally-specific superinterface methods of a class (JVMS 5.4.3.3).
pub fn maximally_specific<'a, H: Host>(
    class: &'a ClassRef<H>,
    name: &[u8],
    descriptor: &[u8],
) -> Vec<Declared<'a, H>> {
    let sought = Sought::new(name, descriptor);
    let declared = class
        .all_interfaces()
        .iter()
        .filter_map(|interface| interface.find_method(sought));
    let all: SmallVec<_, 4> = declared
        .filter(|method| method.member.is_virtual())
        .collect();
    let is_shadowed = |method: &Declared<'_, H>| {
        all.iter()
            .any(|other| other.class != method.class && other.class.is_subtype_of(method.class))
    };
    all.iter()
        .filter(|method| !is_shadowed(method))
        .copied()
        .collect()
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
        let Some(&first) = methods.first() else {
            return Self::Nothing;
        };
        methods.retain(|method| !method.member.access.is_abstract());
        match methods[..] {
            [] => Self::Abstract(first),
            [only] => Self::Default(only),
            _ => Self::Conflict(methods),
        }
    }

    /// What HotSpot gives each of `class`'s superclasses and then `class` itself, in place of a method that they
    /// only inherit from interfaces: the default method, or a stub of their own that throws. It does so only for types
    /// that have default methods, and a private namesake keeps it from passing one on to a subclass.
    fn supplied_along(class: &'a ClassRef<H>, name: &[u8], descriptor: &[u8]) -> Vec<Self> {
        let sought = Sought::new(name, descriptor);
        let is_virtual_in = |holder: &ClassRef<H>| {
            holder
                .find_method(sought)
                .is_some_and(|method| method.member.is_virtual())
        };
        let (mut is_implemented, mut is_passed_on, mut is_blocked, mut has_stub_above) =
            (false, false, false, false);
        let ancestry: SmallVec<_, 8> = class.ancestry().collect();
        let each = ancestry.into_iter().rev().map(|holder| {
            let own = holder.find_method(sought).map(|method| method.member);
            let own = own
                .filter(|own| holder == class || !class.is_interface() || own.access.is_public());
            is_implemented |= own.is_some_and(|own| own.is_virtual());
            is_blocked = own.map_or(is_blocked, |own| !own.access.is_static());
            let is_due = holder.has_default_methods
                && !is_implemented
                && (is_passed_on && !is_blocked
                    || !has_stub_above && holder.implemented().any(is_virtual_in));
            let supplied = if is_due {
                Self::by(holder, name, descriptor)
            } else {
                Self::Nothing
            };
            is_passed_on |=
                !matches!(supplied, Self::Nothing) || own.is_some_and(|own| own.access.is_static());
            has_stub_above |= supplied.stub().is_some();
            supplied
        });
        each.collect()
    }

    /// What HotSpot gives `class` itself.
    pub fn supplied(class: &'a ClassRef<H>, name: &[u8], descriptor: &[u8]) -> Self {
        let along = class
            .has_default_methods
            .then(|| Self::supplied_along(class, name, descriptor));
        along
            .and_then(|mut along| along.pop())
            .unwrap_or(Self::Nothing)
    }

    /// One of the methods that a stub stands for, if this takes a stub.
    pub fn stub(&self) -> Option<Declared<'a, H>> {
        match self {
            Self::Nothing | Self::Default(_) => None,
            Self::Abstract(method) => Some(*method),
            Self::Conflict(methods) => methods.first().copied(),
        }
    }
}

/// Whether a reference to `named` finds a stub in it, for which `resolved` only stands. Messages and loading
/// constraints then take `named` for the method's class.
pub fn is_stub<H: Host>(named: &ClassRef<H>, resolved: Declared<'_, H>) -> bool {
    resolved.class != named
        && resolved.class.is_interface()
        && Inherited::supplied(named, resolved.member.name, resolved.member.descriptor)
            .stub()
            .is_some()
}

/// A resolved method as messages describe it.
pub(super) fn resolved_info<H: Host>(named: &ClassRef<H>, resolved: Declared<'_, H>) -> MemberInfo {
    match is_stub(named, resolved) {
        true => named.member_info(Member {
            access: Access(Access::PUBLIC),
            ..resolved.member
        }),
        false => resolved.info(),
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
    select_worded(host, call, named, resolved, receiver, true)
}

/// As [`select`], for a reference that has been used with success before. HotSpot then goes by its tables, and words
/// its errors otherwise.
pub fn select_again<'a, H: Host>(
    host: &H,
    call: Call,
    named: &ClassRef<H>,
    resolved: Declared<'a, H>,
    receiver: &'a ClassRef<H>,
) -> Result<Declared<'a, H>, H::Error> {
    select_worded(host, call, named, resolved, receiver, false)
}

fn select_worded<'a, H: Host>(
    host: &H,
    call: Call,
    named: &ClassRef<H>,
    resolved: Declared<'a, H>,
    receiver: &'a ClassRef<H>,
    is_first_use: bool,
) -> Result<Declared<'a, H>, H::Error> {
    let fail = |fault: Resolution| Err(host.fail(fault.into()));
    let through_interface = call == Call::Interface;
    if through_interface && !receiver.is_subtype_of(named) {
        return fail(Resolution::ReceiverLacksInterface {
            receiver: receiver.info(),
            interface: named.info(),
        });
    }
    if resolved.member.access.is_private() {
        return Ok(resolved);
    }
    let unimplemented = |selected: Option<Declared<'_, H>>| {
        if !is_first_use && !through_interface {
            return fail(Resolution::MissingImplementation {
                method: selected.unwrap_or(resolved).info(),
            });
        }
        let selected = selected
            .filter(|selected| is_first_use && !selected.is(resolved))
            .map(|selected| selected.info());
        fail(Resolution::Unimplemented {
            receiver: receiver.info(),
            resolved: resolved_info(named, resolved),
            selected,
        })
    };
    let Member {
        name, descriptor, ..
    } = resolved.member;
    if let Some(selected) = lowest_override(receiver, resolved) {
        return match selected.member.access {
            access if through_interface && !access.is_public() && !is_first_use => {
                fail(Resolution::TableEntryNotPublic)
            }
            access if through_interface && !access.is_public() => {
                fail(Resolution::SelectedMethodNotPublic {
                    method: receiver.member_info(selected.member),
                })
            }
            access if access.is_abstract() => unimplemented(Some(selected)),
            _ => Ok(selected),
        };
    }
    let hides_cause = through_interface && host.dialect().interface_calls_hide_default_conflicts();
    // A virtual call finds what a superclass was given too.
    let along = Inherited::supplied_along(receiver, name, descriptor)
        .into_iter()
        .rev()
        .zip(receiver.ancestry());
    let mut along = along.take(if through_interface { 1 } else { usize::MAX });
    match along.find(|(supplied, _)| !matches!(supplied, Inherited::Nothing)) {
        Some((Inherited::Default(method), _)) => Ok(method),
        Some((stub, holder)) if !hides_cause => Err(run_stub(host, holder, &stub)),
        _ if through_interface => unimplemented(None),
        _ => unimplemented(placeholder(receiver, resolved.member)),
    }
}

/// The abstract method that fills a class's slot for one that only its interfaces declare: the first that the topmost
/// class with such an interface meets.
fn placeholder<'a, H: Host>(class: &'a ClassRef<H>, member: Member<'_>) -> Option<Declared<'a, H>> {
    let declared_by = |interface: &'a ClassRef<H>| {
        interface
            .declared_method(member.name, member.descriptor)
            .filter(|method| method.member.is_virtual())
    };
    class
        .ancestry()
        .filter_map(|holder| first_implemented(holder, declared_by))
        .last()
}

/// What HotSpot lists as conflicting: each interface method of this name and descriptor, even one that is abstract or
/// overridden, in the order of a walk that takes a type before its supertypes.
fn namesakes<H: Host>(class: &ClassRef<H>, member: Member<'_>) -> Vec<MemberInfo> {
    let (mut pending, mut seen, mut found) = (vec![class], hashbrown::HashSet::new(), Vec::new());
    while let Some(next) = pending.pop() {
        if seen.insert(std::sync::Arc::as_ptr(next)) {
            if next.is_interface()
                && let Some(method) = next.declared_method(member.name, member.descriptor)
                && method.member.is_virtual()
            {
                found.push(method.info());
            }
            pending.extend(next.supertypes().rev());
        }
    }
    found
}

/// What the stub of `holder` throws. Like any code, it first has its class's loader find the error's class.
fn run_stub<H: Host>(host: &H, holder: &ClassRef<H>, stub: &Inherited<'_, H>) -> H::Error {
    let fault = match stub {
        Inherited::Abstract(method) => Resolution::NoDefaultMethod {
            method: holder.member_info(method.member),
        },
        Inherited::Conflict(methods) => Resolution::ConflictingDefaults {
            methods: namesakes(holder, methods[0].member),
        },
        Inherited::Nothing | Inherited::Default(_) => unreachable!("only a stub is run"),
    };
    let error_class = Name::from_dotted(fault.error_class(host.dialect()).name());
    load(host, &holder.loader, &error_class)
        .err()
        .unwrap_or_else(|| host.fail(fault.into()))
}

/// The method that `invokespecial` in `caller` runs for `resolved` (JVMS 6.5).
pub fn select_special<'a, H: Host>(
    host: &H,
    caller: &'a ClassRef<H>,
    named: &'a ClassRef<H>,
    resolved: Declared<'a, H>,
) -> Result<Declared<'a, H>, H::Error> {
    let fail = |fault: Resolution| Err(host.fail(fault.into()));
    let Member {
        name, descriptor, ..
    } = resolved.member;
    if name == b"<init>" {
        return Ok(resolved);
    }
    let is_super_call = !caller.is_interface() && caller != named && caller.is_subclass_of(named);
    let start = match caller.superclass() {
        Some(superclass) if is_super_call => superclass,
        _ => named,
    };
    let mut declared = start
        .ancestry()
        .filter_map(|class| class.declared_method(name, descriptor));
    let in_class = match is_super_call {
        true => declared.find(|method| !method.member.access.is_static()),
        false => Some(resolved),
    };
    let selected = match (in_class, Inherited::supplied(start, name, descriptor)) {
        (Some(method), _) if !is_stub(named, method) => method,
        (_, stub @ (Inherited::Conflict(_) | Inherited::Abstract(_))) => {
            return Err(run_stub(host, start, &stub));
        }
        (Some(method), _) | (None, Inherited::Default(method)) => method,
        (None, Inherited::Nothing) => {
            return fail(Resolution::AbstractSpecialCall {
                method: resolved_info(named, resolved),
            });
        }
    };
    if !selected.is(resolved)
        && let Some(clash) = constraints::impose(host, caller, selected.class, descriptor)
    {
        return fail(Resolution::MethodBreaksConstraint {
            method: named.member_info(selected.member),
            clash,
        });
    }
    if selected.member.access.is_abstract() {
        let method = named.member_info(selected.member);
        return fail(Resolution::AbstractSpecialCall { method });
    }
    Ok(selected)
}
