//! `--loaders FILE`: a tree of loaders, described in TOML.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use serde::Deserialize;
use toml::Spanned;

use super::Entry;
use super::application::{Order, Unnamed};
use super::topology::{Definer, LoaderPlan, Parent, Topology, listed_class_path};
use crate::check::settings::SettingsFile;
use crate::dialect::Dialect;
use crate::error::Error;
use crate::names::{Name, descriptor};
use crate::source::{ClassPath, Element, SourceError, expand_class_path};
use crate::static_host::Delegation;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Contents {
    #[serde(rename = "version")]
    _version: u32,
    #[serde(rename = "loader")]
    loaders: Vec<Described>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Described {
    name: Spanned<String>,
    parent: Option<Spanned<String>>,
    delegation: Option<Delegation>,
    path: Spanned<Vec<Spanned<String>>>,
    /// From a package, or a package and those under it as `a.b.*`, to the loader that supplies it.
    #[serde(default)]
    imports: BTreeMap<String, Spanned<String>>,
    entries: Option<Vec<Spanned<String>>>,
}

/// Adds the loaders of a file to a topology that has its application loader.
pub fn read(path: &Path, topology: &mut Topology, dialect: Dialect) -> Result<(), Error> {
    let file = SettingsFile::read(path)?;
    let Contents { loaders, .. } = file.parse()?;
    let mut positions = Vec::new();
    for described in &loaders {
        let class_path = class_path(&file, path.parent().unwrap_or(path), described, dialect)?;
        let loader = add(&file, topology, described, class_path)?;
        if loader == 0 {
            topology.unnamed.retain(|unnamed| unnamed.loader != 0);
        }
        match &described.entries {
            Some(patterns) => {
                let entry = |pattern: &Spanned<String>| Entry::Pattern {
                    loader: Some(loader),
                    pattern: pattern.get_ref().clone(),
                    named_by: file.place(pattern.span()),
                };
                topology.entries.extend(patterns.iter().map(entry));
            }
            None => {
                let elements = topology.loaders[loader].class_path.elements();
                let is_empty = elements.iter().all(|it| it.paths().next().is_none());
                if is_empty && !described.path.get_ref().is_empty() {
                    let problem = "these paths hold nothing; if that is right, add `entries = []`";
                    return Err(file.fault(described.path.span(), problem));
                }
                let first = described
                    .path
                    .get_ref()
                    .first()
                    .map_or("", |it| it.get_ref());
                let order = Order::starting_with(Path::new(first));
                topology.unnamed.push(Unnamed { loader, order });
            }
        }
        positions.push(loader);
    }
    // Imports may point forwards, and form cycles.
    for (described, loader) in loaders.iter().zip(positions) {
        // In this order a pattern comes after those that it is a prefix of, so the most specific one counts.
        let mut imports = BTreeMap::new();
        for (pattern, from) in described.imports.iter().rev() {
            let exporter = topology.position(from.get_ref());
            let exporter = exporter
                .ok_or_else(|| file.fault(from.span(), format!("there is no loader `{from}`")))?;
            for package in packages(pattern, &topology.loaders[exporter].class_path) {
                imports.entry(package).or_insert(exporter);
            }
        }
        topology.loaders[loader].imports.extend(imports);
    }
    Ok(())
}

fn add(
    file: &SettingsFile,
    topology: &mut Topology,
    described: &Described,
    class_path: ClassPath,
) -> Result<usize, Error> {
    let (name, class_path) = (described.name.get_ref().as_str(), Arc::new(class_path));
    let refuse = |problem: &str| Err(file.fault(described.name.span(), problem));
    let parent = match described
        .parent
        .as_ref()
        .map(|parent| (parent.get_ref().as_str(), parent.span()))
    {
        None => Parent::Loader(0),
        Some(("bootstrap", _)) => Parent::Boot,
        Some(("platform", _)) => Parent::Platform,
        Some((parent, span)) => Parent::Loader(topology.position(parent).ok_or_else(|| {
            file.fault(span, format!("no loader `{parent}` comes before this one"))
        })?),
    };
    let delegation = described.delegation.unwrap_or_default();
    match topology.position(name) {
        Some(0) if !topology.loaders[0].class_path.elements().is_empty() => {
            refuse("`app` has a class path already")
        }
        Some(0)
            if delegation != Delegation::ParentFirst
                || described.parent.is_some() && parent != Parent::Platform =>
        {
            refuse("`app` is the JDK's application loader, which is parent-first under `platform`")
        }
        Some(0) => {
            topology.loaders[0].class_path = class_path;
            Ok(0)
        }
        None if name.is_empty() => refuse("a loader needs a name"),
        None if !matches!(name, "bootstrap" | "platform") => Ok(topology.add(LoaderPlan {
            name: name.into(),
            parent,
            delegation,
            class_path,
            definer: Definer::Jdk,
            imports: Vec::new(),
        })),
        _ => refuse(&format!("the name `{name}` is taken")),
    }
}

/// Paths are relative to `folder`, which holds the file.
fn class_path(
    file: &SettingsFile,
    folder: &Path,
    described: &Described,
    dialect: Dialect,
) -> Result<ClassPath, Error> {
    let mut elements = Vec::new();
    for path in described.path.get_ref() {
        let open = || {
            let expanded = expand_class_path(folder.join(path.get_ref()))?;
            expanded
                .iter()
                .map(|path| Element::open(path, Some(dialect), true))
                .collect::<Result<Vec<_>, _>>()
        };
        elements.extend(open().map_err(|error: SourceError| {
            file.fault(path.span(), format!("{error}: {}", error.cause))
        })?);
    }
    listed_class_path(dialect, |builder| {
        elements
            .into_iter()
            .for_each(|element| _ = builder.add(element));
        Ok(())
    })
}

/// The packages that `pattern` stands for among those of an exporter.
fn packages(pattern: &str, exporter: &ClassPath) -> BTreeSet<Name> {
    let Some(root) = pattern.strip_suffix(".*").map(Name::from_dotted) else {
        return [Name::from_dotted(pattern)].into();
    };
    let is_under = |package: &&[u8]| {
        package
            .strip_prefix(&*root)
            .is_some_and(|rest| matches!(rest, [] | [b'/', ..]))
    };
    exporter
        .classes()
        .map(|class| descriptor::package(class.name.as_bytes()))
        .filter(is_under)
        .map(Name::from)
        .collect()
}
