//! Loading by name (JVMS 5.3.1 to 5.3.3).

use std::sync::Arc;

use super::class::State;
use super::{Class, ClassRef, Host, LoaderRef, constraints};
use crate::classfile::Version;
use crate::fault::Derivation;
use crate::names::{Access, Name, descriptor, mutf8};

/// Loads a class or an array class with `loader` as the initiating loader.
pub fn load<H: Host>(
    host: &H,
    loader: &LoaderRef<H>,
    name: &[u8],
) -> Result<ClassRef<H>, H::Error> {
    find(host, loader, name)?
        .ok_or_else(|| host.fail(Derivation::ClassNotFound { name: name.into() }.into()))
}

/// As [`load`], but a class that does not exist is `None`.
pub fn find<H: Host>(
    host: &H,
    loader: &LoaderRef<H>,
    name: &[u8],
) -> Result<Option<ClassRef<H>>, H::Error> {
    match name {
        [b'[', ..] => find_array(host, loader, name),
        // HotSpot takes a descriptor for a name, which class files below version 49 can hold.
        [b'L', inner @ .., b';'] => find_plain(host, loader, inner),
        _ => find_plain(host, loader, name),
    }
}

fn find_plain<H: Host>(
    host: &H,
    loader: &LoaderRef<H>,
    name: &[u8],
) -> Result<Option<ClassRef<H>>, H::Error> {
    if let Some(class) = loader.loaded(name) {
        return Ok(Some(class));
    }
    // A loader is asked by a Java string, in which the overlong forms that old class files allow are gone.
    let shortest = (!name.is_ascii()).then(|| mutf8::encode_units(mutf8::units(name)));
    let Some(class) = host
        .load_class(loader, shortest.as_deref().unwrap_or(name))?
        .filter(|class| **class.name() == *name)
    else {
        return Ok(None);
    };
    if Arc::ptr_eq(class.loader(), loader) {
        return Ok(Some(class));
    }
    let recorded = constraints::record(host, loader, &class)?;
    if recorded != class {
        let fault = Derivation::DuplicateDefinition {
            class: class.info(),
            loader: loader.label().clone(),
        };
        return Err(host.fail(fault.into()));
    }
    Ok(Some(class))
}

fn find_array<H: Host>(
    host: &H,
    loader: &LoaderRef<H>,
    name: &[u8],
) -> Result<Option<ClassRef<H>>, H::Error> {
    let mut dimensions = name.iter().take_while(|&&byte| byte == b'[').count();
    let mut class = match &name[dimensions..] {
        _ if dimensions > 255 => return Ok(None),
        [b'L', element @ .., b';'] => match find_plain(host, loader, element)? {
            Some(element) => element,
            None => return Ok(None),
        },
        &[base] if base != b'V' && descriptor::keyword(base).is_some() => {
            dimensions -= 1;
            primitive_array(host, &[b'[', base])?
        }
        _ => return Ok(None),
    };
    for _ in 0..dimensions {
        class = array_of(host, &class)?;
    }
    Ok(Some(class))
}

fn primitive_array<H: Host>(host: &H, name: &[u8]) -> Result<ClassRef<H>, H::Error> {
    match host.boot_loader().loaded(name) {
        Some(class) => Ok(class),
        None => Ok(host
            .boot_loader()
            .record(&new_array(host, name.into(), None)?)),
    }
}

/// The class of arrays of `component`.
pub fn array_of<H: Host>(host: &H, component: &ClassRef<H>) -> Result<ClassRef<H>, H::Error> {
    if let Some(array) = component.array() {
        return Ok(array);
    }
    let name = component.name();
    let name = if component.is_array() {
        [b"[", &**name].concat()
    } else {
        [b"[L", &**name, b";"].concat()
    };
    let array = new_array(host, name.into(), Some(component))?;
    Ok(component.state.array.lock().get_or_insert(array).clone())
}

fn new_array<H: Host>(
    host: &H,
    name: Name,
    component: Option<&ClassRef<H>>,
) -> Result<ClassRef<H>, H::Error> {
    let boot = |name: &[u8]| load(host, host.boot_loader(), name);
    let object = boot(b"java/lang/Object")?;
    // An array takes its loader, module and visibility from its element (JVMS 5.3.3).
    let model = component.unwrap_or(&object);
    let class = Arc::new(Class {
        name,
        access: Access(model.access.0 & Access::PUBLIC | Access::ABSTRACT | Access::FINAL),
        version: Version::default(),
        loader: model.loader.clone(),
        named_module: model.named_module.clone(),
        interfaces: [
            boot(b"java/lang/Cloneable")?,
            boot(b"java/io/Serializable")?,
        ]
        .into(),
        superclass: Some(object.clone()),
        component: component.cloned(),
        members: Default::default(),
        relatives: None,
        is_hidden: false,
        is_trusted: true,
        has_default_methods: false,
        has_final_methods: false,
        finals_further_up: None,
        depth: 2,
        state: State::new(None),
        data: H::ClassData::default(),
    });
    host.created(&class)?;
    Ok(class)
}
