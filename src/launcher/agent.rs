//! The method of a Java agent that the JVM calls, as the package `java.lang.instrument` specifies it.

use super::reflection::{Reflection, ReflectionError, Visibility};
use crate::link::{ClassRef, Declared, Host};

/// In order of preference.
const PARAMETERS: [&[u8]; 2] = [
    b"(Ljava/lang/String;Ljava/lang/instrument/Instrumentation;)",
    b"(Ljava/lang/String;)",
];

/// The `premain` or `agentmain` of an agent's class. Without one the JVM does not start.
pub fn agent_method<'a, H: Host>(
    reflection: &Reflection<'_, H>,
    class: &'a ClassRef<H>,
    name: &[u8],
) -> Result<Option<Declared<'a, H>>, ReflectionError<'a, H>> {
    let is_strict = reflection.host.dialect().agents_declare_public_methods();
    let declared = reflection.declared_methods(class, Visibility::Any)?;
    let mut found = PARAMETERS.iter().find_map(|parameters| {
        declared.iter().copied().find(|method| {
            method.member.name == name && method.member.descriptor.starts_with(parameters)
        })
    });
    for parameters in PARAMETERS {
        if found.is_none() && !is_strict {
            found = reflection.method(class, name, parameters, Visibility::Public)?;
        }
    }
    Ok(found.filter(|method| {
        let access = method.member.access;
        access.is_static() && (access.is_public() || !is_strict)
    }))
}
