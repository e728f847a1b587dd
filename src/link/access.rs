//! Access control (JVMS 5.4.4).

use std::sync::Arc;

use super::{Class, ClassRef, Declared, Host, LoaderKind, resolve_class};
use crate::fault::{Denial, Resolution};
use crate::names::Access;

/// The nest that a class turned out to be in.
pub(super) enum Nest<C> {
    HostedBy(C),
    /// It is its own host, since the one that it names failed for this reason.
    Disowned(String),
}

/// Why `accessor` may not access `class`.
pub fn class_denial<H: Host>(
    host: &H,
    accessor: &ClassRef<H>,
    class: &ClassRef<H>,
) -> Option<Denial> {
    // An array of primitives is in no package.
    let denial = if class.is_array() {
        None
    } else if class.access.is_public() {
        accessor.module().denial(class.module(), class.package())
    } else if accessor.shares_package_with(class) {
        None
    } else {
        Some(Denial::NotPublic)
    };
    if denial.is_some() && is_magic_accessor(host, accessor) {
        return None;
    }
    denial
}

pub(super) fn is_magic_accessor<H: Host>(host: &H, class: &ClassRef<H>) -> bool {
    host.dialect().has_magic_accessors()
        && class.ancestry().any(|class| {
            class.loader.kind() == LoaderKind::Boot
                && class.name.ends_with(b"/reflect/MagicAccessorImpl")
        })
}

/// HotSpot lets classes older than version 49 from one place on the class path use each other freely,
/// since the compilers of that time broke the rules.
pub(super) fn is_relaxed<H: Host>(host: &H, accessor: &ClassRef<H>, class: &ClassRef<H>) -> bool {
    accessor.version.major < 49
        && class.version.major < 49
        && Arc::ptr_eq(&accessor.loader, &class.loader)
        && matches!(
            class.loader.kind(),
            LoaderKind::Boot | LoaderKind::Platform | LoaderKind::Application
        )
        && host.same_protection_domain(accessor, class)
}

/// Whether a method of `class` can override `method`, which a superclass declares.
pub(super) fn may_override<H: Host>(
    host: &H,
    class: &ClassRef<H>,
    method: Declared<'_, H>,
) -> bool {
    let access = method.member.access;
    !access.is_private()
        && (!access.is_package_private()
            || class.shares_package_with(method.class)
            || is_magic_accessor(host, class))
}

/// Whether `accessor` may use a member of `holder` with these flags through a reference that names `named`.
pub(super) fn may_access_member<H: Host>(
    host: &H,
    accessor: &ClassRef<H>,
    named: &ClassRef<H>,
    holder: &ClassRef<H>,
    access: Access,
) -> Result<bool, H::Error> {
    if access.is_public() || accessor == holder {
        return Ok(true);
    }
    let allowed = if access.is_private() {
        nest_host(host, accessor)? == nest_host(host, holder)?
    } else {
        let is_related =
            || holder == named || accessor.is_subclass_of(named) || named.is_subclass_of(accessor);
        // An interface does not inherit the protected members of `Object`.
        let inherits = || !accessor.is_interface() && accessor.is_subclass_of(holder);
        accessor.shares_package_with(holder)
            || (access.is_protected() && inherits() && (access.is_static() || is_related()))
    };
    Ok(allowed || is_magic_accessor(host, accessor) || is_relaxed(host, accessor, holder))
}

/// The host of a class's nest, which this may load.
pub fn nest_host<H: Host>(host: &H, class: &ClassRef<H>) -> Result<ClassRef<H>, H::Error> {
    if class.state.nest.get().is_none()
        && let Some(nest) = claimed_nest(host, class)?
    {
        class.state.nest.get_or_init(|| nest);
    }
    Ok(match class.state.nest.get() {
        Some(Nest::HostedBy(nest_host)) => nest_host.upgrade().unwrap_or_else(|| class.clone()),
        _ => class.clone(),
    })
}

type Claim<H> = Option<Nest<std::sync::Weak<Class<H>>>>;

fn claimed_nest<H: Host>(host: &H, class: &ClassRef<H>) -> Result<Claim<H>, H::Error> {
    let Some(name) = class
        .relatives
        .as_ref()
        .and_then(|relatives| relatives.nest_host.as_ref())
    else {
        return Ok(None);
    };
    let throws = host.dialect().nest_host_failures_throw();
    let claimed = match resolve_class(host, class, name) {
        Ok(claimed) => claimed,
        Err(error) if throws => return Err(error),
        Err(error) => {
            let Some(cause) = host.summarise(&error) else {
                return Err(error);
            };
            let class = class.info();
            return Ok(Some(Nest::Disowned(format!(
                "Nest host resolution of {class} with host {name} failed: {cause}"
            ))));
        }
    };
    let reason = if !class.shares_package_with(&claimed) {
        "types are in different packages"
    } else if claimed.is_array() {
        "host is not an instance class"
    } else if claimed
        .relatives
        .as_ref()
        .is_some_and(|relatives| relatives.nest_members.contains(&class.name))
    {
        return Ok(Some(Nest::HostedBy(Arc::downgrade(&claimed))));
    } else {
        "current type is not listed as a nest member"
    };
    if throws {
        return Err(host.fail(
            Resolution::NotANestMember {
                class: class.info(),
                host: name.clone(),
                reason,
            }
            .into(),
        ));
    }
    let party = |class: &Class<H>| format!("{} (loader: {})", class.info(), class.loader.label());
    Ok(Some(Nest::Disowned(format!(
        "Type {} is not a nest member of type {}: {reason}",
        party(class),
        party(&claimed)
    ))))
}

/// Why the two classes of a refused private access are not in the nests that they claim.
pub(super) fn nest_failures<H: Host>(accessor: &Class<H>, member: Declared<'_, H>) -> Vec<String> {
    if !member.member.access.is_private() {
        return Vec::new();
    }
    let classes = [accessor, member.class].into_iter();
    let reasons = classes.filter_map(|class| match class.state.nest.get()? {
        Nest::Disowned(reason) => Some(reason.clone()),
        Nest::HostedBy(_) => None,
    });
    reasons.collect()
}
