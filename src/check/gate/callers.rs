//! Which unimplemented methods some code calls. An interface gains methods with each version, and most have no caller.

use hashbrown::{HashMap, HashSet};
use rayon::prelude::*;

use super::internal;
use crate::check::contents::Contents;
use crate::classfile::{ClassFile, Constant};
use crate::fault::Phase;
use crate::finding::{Finding, Severity};
use crate::link;
use crate::names::Name;

/// For the name and the descriptor of each unimplemented method, the classes through which code calls it.
pub struct Callers<'c> {
    contents: &'c Contents<'c>,
    owners: HashMap<String, HashSet<Box<[u8]>>>,
}

impl<'c> Callers<'c> {
    pub fn of(contents: &'c Contents<'c>, findings: &[Finding]) -> Self {
        let wanted: HashSet<&str> = findings.iter().filter_map(unreached_method).collect();
        let units: Vec<_> = contents.units().filter(|_| !wanted.is_empty()).collect();
        let calls = units.par_iter().with_min_len(64).flat_map_iter(|unit| {
            let bytes = unit.element.source().class(unit.name.as_bytes());
            let file = bytes.ok().flatten().and_then(|it| contents.parse(it));
            file.map(|file| calls_in(&file, &wanted))
                .unwrap_or_default()
        });
        let mut owners = HashMap::<_, HashSet<_>>::new();
        for (method, owner) in calls.collect::<Vec<_>>() {
            owners.entry(method).or_default().insert(owner);
        }
        Self { contents, owners }
    }

    /// Whether the finding is about a method that no instruction names, in its class or in a supertype.
    pub fn is_uncalled(&self, finding: &Finding) -> bool {
        let Some(method) = unreached_method(finding) else {
            return false;
        };
        let Some(owners) = self.owners.get(method) else {
            return true;
        };
        let booted = &self.contents.deployment.booted;
        let mut loaders = booted.loaders.iter();
        let loader = loaders.find(|it| **it.data.name() == *finding.loader);
        let name = Name::from(&*internal(&finding.class));
        let class = loader.and_then(|it| link::find(&booted.host, it, &name).ok()?);
        class.is_some_and(|class| {
            let mut types = class.ancestry().chain(class.all_interfaces());
            !types.any(|it| owners.contains(&**it.name()))
        })
    }
}

/// The method that a note finds unimplemented, unless the JDK declares it and so may call it.
fn unreached_method(finding: &Finding) -> Option<&str> {
    let is_one = finding.phase == Phase::Invoke && finding.severity == Severity::Note;
    (finding.reference.as_deref()).filter(|_| is_one && finding.need.is_some())
}

fn calls_in(file: &ClassFile, wanted: &HashSet<&str>) -> Vec<(String, Box<[u8]>)> {
    let pool = file.pool();
    let call = |index| {
        let (Constant::Method {
            class,
            name_and_type,
        }
        | Constant::InterfaceMethod {
            class,
            name_and_type,
        }) = pool.get(index)?
        else {
            return None;
        };
        let (Constant::Class { name: owner }, Constant::NameAndType { name, descriptor }) =
            (pool.get(class)?, pool.get(name_and_type)?)
        else {
            return None;
        };
        let method = Name::from(&*[file.utf8(name), file.utf8(descriptor)].concat()).to_string();
        wanted
            .contains(&*method)
            .then(|| (method, file.utf8(owner).into()))
    };
    (1..pool.count()).filter_map(call).collect()
}
