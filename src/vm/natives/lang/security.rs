//! `AccessController` and `SecurityManager`, until JDK 24.

use super::{Class, native, nothing};
use crate::vm::{Method, Obj, Ref, Throws, Vm};

const CONTROLLER: &str = "java/security/AccessController";

pub const NATIVES: &[Class] = &[
    (
        CONTROLLER,
        &[
            native("getProtectionDomain", |_: &Vm, class: Obj| domain_of(class)),
            // Nothing is ever optimised away.
            native("ensureMaterializedForStackWalk", nothing),
            native("getStackAccessControlContext", stack_context),
            native("getInheritedAccessControlContext", inherited_context),
        ],
    ),
    (
        "java/lang/SecurityManager",
        &[native("getClassContext", class_context)],
    ),
];

fn domain_of(class: Obj) -> Ref {
    class.field("protectionDomain")
}

fn inherited_context(vm: &Vm) -> Ref {
    vm.thread()
        .object
        .get()?
        .field("inheritedAccessControlContext")
}

/// The protection domains on the stack, down to the caller of `doPrivileged`. Null stands for the JDK's alone.
fn stack_context(vm: &Vm) -> Throws<Ref> {
    let stack = &vm.thread().stack;
    let is_privileged = |method: Method| {
        method.name() == b"executePrivileged" && method.klass.is_boot_class(CONTROLLER)
    };
    // Its arguments are the action, a context and the caller.
    // SAFETY: it assigns to none of them.
    let privileged = unsafe { stack.reference_arguments_of(is_privileged) }
        .map(|arguments| (arguments[1], arguments[2]));
    let classes = stack
        .locations()
        .take_while(|at| !is_privileged(at.method))
        .map(|at| at.method.klass.mirror());
    let mut domains = Vec::new();
    for domain in classes
        .chain(privileged.and_then(|(_, caller)| caller))
        .map(domain_of)
    {
        if domain.is_some() && !domains.contains(&domain) {
            domains.push(domain);
        }
    }
    if domains.is_empty() && privileged.is_some_and(|(context, _)| context.is_none()) {
        return Ok(None);
    }
    let context = vm.new_object(vm.initialised_class("java/security/AccessControlContext")?)?;
    if !domains.is_empty() {
        context.set_field(
            "context",
            Some(vm.new_references("java/security/ProtectionDomain", &domains)?),
        );
    }
    context.set_field(
        "privilegedContext",
        privileged.and_then(|(context, _)| context),
    );
    context.set_field("isPrivileged", u8::from(privileged.is_some()));
    context.set_field("isAuthorized", 1u8);
    Ok(Some(context))
}

fn class_context(vm: &Vm) -> Throws<Obj> {
    let methods = vm.thread().stack.locations().map(|at| at.method);
    vm.new_classes(
        methods
            .filter(|method| !method.access.is_native() && !method.is_plumbing())
            .map(|method| Ok(method.klass)),
    )
}
