//! The modules of a module path, explicit and automatic, as `ModuleFinder.of` specifies them.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::{BuiltinLoader, FoundModule, LayerFault, ModuleError};
use crate::classfile::module_info::{ModuleInfo, Provides};
use crate::dialect::Dialect;
use crate::jdk::is_absent_folder;
use crate::names::{Name, descriptor};
use crate::source::{Archive, Element, SourceError, services};

const DECLARATION: &str = "module-info.class";

const RESERVED_WORDS: &str = "_ abstract assert boolean break byte case catch char class const continue default do \
    double else enum extends false final finally float for goto if implements import instanceof int interface long \
    native new null package private protected public return short static strictfp super switch synchronized this \
    throw throws transient true try void volatile while";

/// The modules of one entry of a module path: a module, or a folder of them.
pub fn modules_at(entry: &Path, dialect: Dialect) -> Result<Vec<FoundModule>, ModuleError> {
    let is_exploded = |path: &Path| path.join(DECLARATION).is_file();
    let is_jar = |path: &Path| path.extension().is_some_and(|extension| extension == "jar");
    if is_absent_folder(entry) {
        return Ok(Vec::new());
    } else if entry.is_file() && !is_jar(entry) {
        let problem = if entry
            .extension()
            .is_some_and(|extension| extension == "jmod")
        {
            "JMOD format not supported at execution time"
        } else {
            "Module format not recognized"
        };
        let location = entry.display().to_string();
        return Err(LayerFault::find(format!("{problem}: {location}"), &location).into());
    } else if !entry.is_dir() || is_exploded(entry) {
        return Ok(vec![module_at(entry, dialect)?]);
    }
    let listing =
        fs::read_dir(entry).and_then(|listing| listing.map(|child| Ok(child?.path())).collect());
    let mut paths: Vec<PathBuf> = listing.map_err(|cause| SourceError::new(entry, cause))?;
    paths.retain(|path| is_exploded(path) || is_jar(path) && path.is_file());
    paths.sort_unstable();
    let mut modules: Vec<FoundModule> = Vec::new();
    for path in &paths {
        let module = module_at(path, dialect)?;
        if let Some(rival) = modules.iter().position(|rival| rival.name == module.name) {
            let [this, that] =
                [path, &paths[rival]].map(|path| path.file_name().unwrap_or_default().display());
            let message = format!(
                "Two versions of module {} found in {} ({this} and {that})",
                module.name,
                entry.display()
            );
            return Err(LayerFault::find(message, &module.location()).into());
        }
        modules.push(module);
    }
    Ok(modules)
}

fn module_at(path: &Path, dialect: Dialect) -> Result<FoundModule, ModuleError> {
    let content = Element::open(path, Some(dialect), true)?;
    let location = content.location();
    let refusal = |what: &str, detail: String| LayerFault {
        detail: Some(detail),
        ..LayerFault::find(format!("{what} {location}"), location)
    };
    let declared = content
        .source()
        .read(DECLARATION)
        .map_err(|cause| SourceError::new(path, cause))?;
    let is_automatic = declared.is_none();
    let mut declaration = match declared {
        Some(bytes) => explicit(bytes, &content, dialect)
            .map_err(|detail| refusal("Error reading module:", detail))?,
        None => automatic(path, &content)
            .map_err(|detail| refusal("Unable to derive module descriptor for", detail))?,
    };
    Ok(FoundModule {
        name: declaration.name.to_string(),
        packages: declaration.packages.take().unwrap_or_default(),
        declaration,
        is_automatic,
        loader: BuiltinLoader::Application,
        content: Some(content),
        patches: Vec::new(),
    })
}

/// Fails with the message of the JVM's InvalidModuleDescriptorException.
fn explicit(
    bytes: bytes::Bytes,
    content: &Element,
    dialect: Dialect,
) -> Result<ModuleInfo, String> {
    if let [_, _, _, _, a, b, c, d, ..] = *bytes
        && let major = u16::from_be_bytes([c, d])
        && major > dialect.newest_class_version()
    {
        return Err(format!(
            "Unsupported major.minor version {major}.{}",
            u16::from_be_bytes([a, b])
        ));
    }
    let mut declaration = ModuleInfo::parse(bytes).map_err(|error| error.to_string())?;
    let packages = declaration
        .packages
        .take()
        .map_or_else(|| packages(content.paths()), Ok)?;
    let granted = declaration
        .exports
        .iter()
        .chain(&declaration.opens)
        .map(|grant| &*grant.package);
    let providers = declaration
        .provides
        .iter()
        .flat_map(|provides| &provides.with)
        .chain(&declaration.main_class);
    let mut needed = granted.chain(providers.map(|class| descriptor::package(class)));
    if let Some(absent) =
        needed.find(|&needed| !packages.iter().any(|package| **package == *needed))
    {
        return Err(format!(
            "Package {} not found in module",
            Name::from(absent).dotted()
        ));
    }
    drop(needed);
    Ok(ModuleInfo {
        packages: Some(packages),
        ..declaration
    })
}

/// Fails with the message of the cause of the JVM's FindException.
fn automatic(path: &Path, content: &Element) -> Result<ModuleInfo, String> {
    let attribute = |name| {
        content
            .archive()
            .and_then(Archive::manifest)?
            .main()
            .get(name)
    };
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let (base, version) = split_version(&stem);
    let words = base
        .split(|character: char| !character.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty());
    let name = attribute("Automatic-Module-Name")
        .map_or_else(|| words.collect::<Vec<_>>().join("."), str::to_owned);
    if let Some(word) = name.split('.').find(|word| !is_identifier(word)) {
        return Err(format!(
            "{name}: Invalid module name: '{word}' is not a Java identifier"
        ));
    }
    let packages = packages(content.paths().filter(|path| path.ends_with(".class")))?;
    let holds = |class: &Name| {
        packages
            .iter()
            .any(|package| **package == *descriptor::package(class))
    };
    let mut provides = Vec::new();
    for file in services::files(content).map_err(|error| error.cause.to_string())? {
        let with: Vec<Name> = file
            .providers
            .iter()
            .map(|(_, provider)| Name::from_dotted(provider))
            .collect();
        if let Some(stranger) = with.iter().find(|provider| !holds(provider)) {
            return Err(format!(
                "Provider class {} not in module",
                stranger.dotted()
            ));
        }
        provides.push(Provides {
            service: Name::from_dotted(&file.service),
            with,
        });
    }
    Ok(ModuleInfo {
        name: name.as_str().into(),
        is_open: true,
        version: version.map(Name::from),
        provides,
        main_class: attribute("Main-Class").map(Name::from_dotted).filter(holds),
        packages: Some(packages),
        ..ModuleInfo::default()
    })
}

/// Splits a jar's name at the first hyphen that is followed by digits and then a dot or the end.
pub fn split_version(stem: &str) -> (&str, Option<&str>) {
    let starts_version = |rest: &str| {
        let tail = rest.trim_start_matches(|character: char| character.is_ascii_digit());
        tail.len() < rest.len() && (tail.is_empty() || tail.starts_with('.'))
    };
    let hyphen = stem
        .match_indices('-')
        .map(|(position, _)| position)
        .find(|&at| starts_version(&stem[at + 1..]));
    hyphen.map_or((stem, None), |position| {
        (&stem[..position], Some(&stem[position + 1..]))
    })
}

/// The folders of `paths` that are legal package names.
pub fn packages<'a>(paths: impl Iterator<Item = &'a str>) -> Result<Vec<Name>, String> {
    let mut folders = BTreeSet::new();
    for path in paths {
        match path.rsplit_once('/') {
            Some((folder, _)) => _ = folders.insert(folder),
            None if path.ends_with(".class") && path != DECLARATION => {
                return Err(format!(
                    "{path} found in top-level directory (unnamed package not allowed in module)"
                ));
            }
            None => {}
        }
    }
    Ok(folders
        .into_iter()
        .filter(|folder| folder.split('/').all(is_identifier))
        .map(Name::from)
        .collect())
}

fn is_identifier(word: &str) -> bool {
    word.starts_with(|first: char| !first.is_numeric())
        && word.chars().all(services::is_identifier_part)
        && !RESERVED_WORDS.split(' ').any(|reserved| reserved == word)
}
