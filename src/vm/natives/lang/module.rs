//! `Module`, which tells the VM what to enforce.

use std::sync::Arc;

use super::{Class, ILLEGAL_ARGUMENT, native};
use crate::link::{Audience, LoaderKind, Module};
use crate::names::Name;
use crate::vm::{Obj, Ref, Throws, Vm};

pub const NATIVES: &[Class] = &[(
    "java/lang/Module",
    &[
        native("defineModule0", define),
        native("addReads0", add_reads),
        native(
            "addExports0",
            |vm: &Vm, from: Obj, package: Obj, to: Obj| {
                export(vm, from, package, Audience::Module(&*linked(vm, to)?))
            },
        ),
        native("addExportsToAll0", |vm: &Vm, from: Obj, package: Obj| {
            export(vm, from, package, Audience::Everyone)
        }),
        native(
            "addExportsToAllUnnamed0",
            |vm: &Vm, from: Obj, package: Obj| export(vm, from, package, Audience::AllUnnamed),
        ),
    ],
)];

fn linked(vm: &Vm, module: Obj) -> Throws<Arc<Module>> {
    vm.loader(module.field("loader"))
        .data
        .module(module)
        .ok_or_else(|| vm.throw(ILLEGAL_ARGUMENT, "module is invalid"))
}

fn define(
    vm: &Vm,
    object: Obj,
    is_open: bool,
    version: Ref,
    location: Ref,
    packages: Obj,
) -> Throws<()> {
    let name = object
        .field::<Ref>("name")
        .ok_or_else(|| vm.throw(ILLEGAL_ARGUMENT, "Module name cannot be null"))?
        .text();
    let loader = vm.loader(object.field("loader"));
    let is_jdk_loader = matches!(loader.kind(), LoaderKind::Boot | LoaderKind::Platform);
    let is_java_base = name == "java.base" && loader.kind() == LoaderKind::Boot;
    let packages: Vec<Name> = packages
        .elements::<Ref>()
        .iter()
        .flatten()
        .map(|package| package.internal_name().into())
        .collect();
    if !is_jdk_loader {
        let defined = loader.defined_classes();
        for package in &packages {
            if package.starts_with(b"java/") || **package == *b"java" {
                let message = format!(
                    "Class loader (instance of): {} tried to define prohibited package name: {}",
                    loader.label(),
                    package.dotted()
                );
                return Err(vm.throw(ILLEGAL_ARGUMENT, &message));
            }
        }
        if loader.data.has_module_named(&name) {
            return Err(vm.throw(
                "java/lang/IllegalStateException",
                &format!("Module {name} is already defined"),
            ));
        }
        for package in &packages {
            let owner = match loader
                .module_of(package)
                .as_ref()
                .and_then(|module| module.name())
            {
                Some(other) => format!("another module, {other},"),
                None if defined.iter().any(|class| class.package() == &**package) => {
                    "the unnamed module".to_owned()
                }
                None => continue,
            };
            let message = format!(
                "Package {package} for module {name} is already in {owner} defined to the class loader"
            );
            return Err(vm.throw("java/lang/IllegalStateException", &message));
        }
    }
    // Messages leave out the versions of the JDK's own modules.
    let shown_version = if is_jdk_loader && location.is_some() {
        None
    } else {
        version.map(Obj::text)
    };
    let module = if is_java_base {
        vm.java_base.clone()
    } else {
        Module::named(&name, shown_version.as_deref(), is_open)
    };
    packages
        .into_iter()
        .for_each(|package| loader.add_package(package, &module));
    loader.data.add_module(&module, object);
    object.set_field("vm.version", version);
    if is_java_base {
        vm.attach_early_modules();
    }
    Ok(())
}

fn add_reads(vm: &Vm, from: Obj, to: Ref) -> Throws<()> {
    let to = to.map(|to| linked(vm, to)).transpose()?;
    linked(vm, from)?.add_reads(to.as_deref().map_or(Audience::AllUnnamed, Audience::Module));
    Ok(())
}

fn export(vm: &Vm, from: Obj, package: Obj, to: Audience<'_>) -> Throws<()> {
    linked(vm, from)?.add_exports(&package.internal_name(), to);
    Ok(())
}
