//! What `LambdaMetafactory` demands of a call site, and what the class that it makes leaves unimplemented.

use super::summary::is_library;
use crate::classfile::{ClassFile, Constant, MemberRef, tag};
use crate::link::{self, Member};
use crate::names::descriptor;
use crate::static_host::{Class, StaticHost};

/// A call site that makes a lambda or a method reference.
pub struct Lambda<'f> {
    /// That of the interface's method.
    pub name: &'f [u8],
    /// From what it captures to its interface.
    pub site_type: &'f [u8],
    /// The descriptor of the interface's method.
    pub erased_type: &'f [u8],
    /// That descriptor with the type arguments filled in.
    pub dynamic_type: &'f [u8],
    pub kind: u8,
    pub target: MemberRef<'f>,
    /// Whether it may ask for bridges and further interfaces too.
    pub has_extras: bool,
}

impl<'f> Lambda<'f> {
    pub fn at(file: &'f ClassFile, index: u16) -> Option<Self> {
        let pool = file.pool();
        let Constant::InvokeDynamic {
            bootstrap,
            name_and_type,
        } = pool.get(index)?
        else {
            return None;
        };
        let handle_at = |index| match pool.get(index)? {
            Constant::MethodHandle { kind, reference } => Some((kind, pool.member(reference)?)),
            _ => None,
        };
        let type_at = |index| match pool.get(index)? {
            Constant::MethodType { descriptor } => Some(file.utf8(descriptor)),
            _ => None,
        };
        let (factory, mut arguments) = file.bootstrap_method(bootstrap)?;
        let (_, factory) =
            handle_at(factory).filter(|it| it.1.class == b"java/lang/invoke/LambdaMetafactory")?;
        let (name, site_type) = pool.name_and_type(name_and_type)?;
        let erased_type = type_at(arguments.next()?)?;
        let (kind, target) = handle_at(arguments.next()?)?;
        let dynamic_type = type_at(arguments.next()?)?;
        let has_extras = factory.name == b"altMetafactory";
        Some(Self {
            name,
            site_type,
            erased_type,
            dynamic_type,
            kind,
            target,
            has_extras,
        })
    }

    /// The message of the `LambdaConversionException`, if the types at hand do not fit together as they did for the
    /// compiler. Primitive types cannot have changed.
    pub fn misfit(&self, host: &StaticHost, user: &Class) -> Option<String> {
        let load = |name: &[u8]| link::resolve_class(host, user, name).ok();
        let class_of = |field_type: &[u8]| load(descriptor::class_name(field_type)?);
        let unfit = |from: Option<Class>, to: Option<Class>| {
            let (from, to) = from.zip(to).filter(|(from, to)| !from.is_subtype_of(to))?;
            Some((describe(&from), describe(&to)))
        };
        let interface = class_of(descriptor::return_type(self.site_type))?;
        if !interface.is_interface() {
            return Some(format!("{} is not an interface", interface.name().dotted()));
        }
        let captured = descriptor::parameters(self.site_type);
        let mut given = captured
            .chain(descriptor::parameters(self.dynamic_type))
            .enumerate();
        if !matches!(
            self.kind,
            tag::REF_INVOKE_STATIC | tag::REF_NEW_INVOKE_SPECIAL
        ) && let Some((from, to)) = unfit(class_of(given.next()?.1), load(self.target.class))
        {
            return Some(format!(
                "Invalid receiver type {from}; not a subtype of implementation type {to}"
            ));
        }
        for ((position, given), taken) in given.zip(descriptor::parameters(self.target.descriptor))
        {
            if given != taken
                && let Some((from, to)) = unfit(class_of(given), class_of(taken))
            {
                return Some(format!(
                    "Type mismatch for lambda argument {position}: {from} is not convertible to {to}"
                ));
            }
        }
        let promised = descriptor::parameters(self.erased_type);
        for (position, (given, taken)) in descriptor::parameters(self.dynamic_type)
            .zip(promised)
            .enumerate()
        {
            if given != taken
                && let Some((from, to)) = unfit(class_of(given), class_of(taken))
            {
                return Some(format!(
                    "Type mismatch for dynamic parameter {position}: {from} is not a subtype of {to}"
                ));
            }
        }
        None
    }

    /// The abstract methods of `interface` that the lambda does not implement.
    pub fn gaps<'c>(&self, interface: &'c Class) -> Vec<Member<'c>> {
        let mut gaps = Vec::new();
        let holders = || std::iter::once(interface).chain(interface.all_interfaces());
        // No release of the JDK breaks the lambdas of its own interfaces.
        for holder in holders().filter(|_| !is_library(interface)) {
            for method in holder.methods().iter().filter(|it| it.access.is_abstract()) {
                let is_implemented = method.name == self.name
                    && (self.has_extras || method.descriptor == self.erased_type);
                let has_body = |class: &Class| {
                    let other = class.declared_method(method.name, method.descriptor);
                    other.is_some_and(|it| {
                        !it.member.access.is_abstract() && it.member.access.is_public()
                    })
                };
                if !is_implemented && !holders().chain(interface.superclass()).any(has_body) {
                    gaps.push(method);
                }
            }
        }
        gaps
    }
}

/// As `Class.toString`.
fn describe(class: &Class) -> String {
    let sort = if class.is_interface() {
        "interface"
    } else {
        "class"
    };
    format!("{sort} {}", class.name().dotted())
}
