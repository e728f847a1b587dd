//! The modules of the JDK's image.

use std::io;

use super::{BuiltinLoader, FoundModule};
use crate::bytecode::instruction::instructions;
use crate::bytecode::op;
use crate::classfile::module_info::ModuleInfo;
use crate::classfile::{self, Constant, ParseOptions};
use crate::dialect::Dialect;
use crate::names::{Name, descriptor};
use crate::source::{Image, damaged};

pub fn modules(image: &Image, dialect: Dialect) -> io::Result<Vec<FoundModule>> {
    let loaders = loader_map(image, dialect)?;
    let read = |name: &str| {
        let resource = image
            .class(name, b"module-info")
            .ok_or_else(|| damaged(format!("{name} has no declaration")))?;
        let mut declaration = ModuleInfo::parse(resource.bytes()?).map_err(io::Error::other)?;
        let listed = loaders
            .iter()
            .find(|(module, _)| **module == *name.as_bytes());
        Ok(FoundModule {
            name: name.to_owned(),
            packages: declaration
                .packages
                .take()
                .unwrap_or_else(|| scan_packages(image, name)),
            declaration,
            is_automatic: false,
            loader: listed.map_or(BuiltinLoader::Application, |&(_, loader)| loader),
            content: None,
            patches: Vec::new(),
        })
    };
    image.modules().into_iter().map(read).collect()
}

/// The packages of a module whose declaration does not list them.
fn scan_packages(image: &Image, module: &str) -> Vec<Name> {
    let paths = image
        .resources_of(module)
        .map(|resource| resource.path())
        .filter(|path| path.ends_with(".class"));
    let mut packages: Vec<Name> = paths
        .map(|path| descriptor::package(path.as_bytes()).into())
        .collect();
    packages.retain(|package| !package.is_empty());
    packages.sort_unstable();
    packages.dedup();
    packages
}

/// Which modules belong to the boot and platform loaders. The choice is made when a JDK is built, and recorded only
/// as the string constants from which one of its classes makes `bootModules` and `platformModules`.
fn loader_map(image: &Image, dialect: Dialect) -> io::Result<Vec<(Name, BuiltinLoader)>> {
    let holders = [
        "jdk/internal/module/ModuleLoaderMap$Modules",
        "jdk/internal/module/ModuleLoaderMap",
    ];
    let holder = holders
        .iter()
        .find_map(|name| image.class("java.base", name.as_bytes()));
    let unknown = || damaged("it does not say which loader each module belongs to");
    let options = ParseOptions {
        dialect,
        expected_name: None,
        trusted: true,
    };
    let file =
        classfile::parse(holder.ok_or_else(unknown)?.bytes()?, options).map_err(|_| unknown())?;
    let mut map = Vec::new();
    let mut assign = |set: &[u8], modules: Vec<&[u8]>| {
        let loader = match set {
            b"bootModules" => BuiltinLoader::Boot,
            b"platformModules" => BuiltinLoader::Platform,
            _ => return,
        };
        map.extend(modules.into_iter().map(|module| (module.into(), loader)));
    };
    for method in &file.methods {
        let mut strings = Vec::new();
        for instruction in method
            .code
            .iter()
            .flat_map(|code| instructions(file.slice(code.instructions)))
        {
            let index = instruction.pool_index();
            match (
                instruction.opcode,
                file.pool().get(index),
                file.pool().member(index),
            ) {
                (op::LDC | op::LDC_W, Some(Constant::String { text }), _) => {
                    strings.push(file.utf8(text))
                }
                (op::PUTSTATIC, _, Some(field)) => assign(field.name, std::mem::take(&mut strings)),
                _ => {}
            }
        }
        assign(file.utf8(method.name), strings);
    }
    if map.is_empty() {
        Err(unknown())
    } else {
        Ok(map)
    }
}
