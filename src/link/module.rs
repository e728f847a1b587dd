//! Run-time modules (JVMS 5.3.6): what each reads and exports.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use hashbrown::{HashMap, HashSet};
use parking_lot::RwLock;

use crate::fault::{Denial, ModuleInfo};
use crate::names::Name;

/// The modules that a package is exported to, or that a module reads.
#[derive(Clone, Copy)]
pub enum Audience<'a> {
    Everyone,
    AllUnnamed,
    Module(&'a Module),
}

/// Holds ids rather than modules, so that an edge keeps nothing alive.
#[derive(Default)]
struct ModuleSet {
    everyone: bool,
    all_unnamed: bool,
    ids: HashSet<u64>,
}

impl ModuleSet {
    fn insert(&mut self, audience: Audience<'_>) {
        match audience {
            Audience::Everyone => self.everyone = true,
            Audience::AllUnnamed => self.all_unnamed = true,
            Audience::Module(module) => _ = self.ids.insert(module.id()),
        }
    }

    fn contains(&self, module: &Module) -> bool {
        self.everyone
            || (self.all_unnamed && module.name().is_none())
            || self.ids.contains(&module.id())
    }
}

pub struct Module {
    info: ModuleInfo,
    is_open: bool,
    reads: RwLock<ModuleSet>,
    exports: RwLock<HashMap<Name, ModuleSet>>,
}

/// Ids for modules and loaders, never used twice.
pub(super) fn fresh_id() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

impl Module {
    /// A module that reads only `java.base`. An open one exports every package, and any other none.
    /// `version` is for messages, which show none for the JDK's own modules.
    pub fn named(name: &str, version: Option<&str>, is_open: bool) -> Arc<Self> {
        Self::new(
            ModuleInfo {
                name: Some(name.into()),
                version: version.map(Arc::from),
                id: fresh_id(),
            },
            is_open,
        )
    }

    pub(super) fn unnamed() -> Arc<Self> {
        Self::new(
            ModuleInfo {
                name: None,
                version: None,
                id: fresh_id(),
            },
            true,
        )
    }

    fn new(info: ModuleInfo, is_open: bool) -> Arc<Self> {
        Arc::new(Self {
            info,
            is_open,
            reads: RwLock::default(),
            exports: RwLock::default(),
        })
    }

    pub fn id(&self) -> u64 {
        self.info.id
    }

    pub fn name(&self) -> Option<&str> {
        self.info.name.as_deref()
    }

    pub fn info(&self) -> &ModuleInfo {
        &self.info
    }

    pub fn add_reads(&self, read: Audience<'_>) {
        self.reads.write().insert(read);
    }

    /// `package` is an internal name. For linking, opening a package exports it too.
    pub fn add_exports(&self, package: &[u8], to: Audience<'_>) {
        self.exports
            .write()
            .entry(package.into())
            .or_default()
            .insert(to);
    }

    /// Why this module's classes may not access the public ones of `package` in `target`.
    pub(super) fn denial(&self, target: &Self, package: &[u8]) -> Option<Denial> {
        if self.id() == target.id() {
            return None;
        }
        if self.name().is_some()
            && target.name() != Some("java.base")
            && !self.reads.read().contains(target)
        {
            return Some(Denial::NotRead);
        }
        let exported = target.is_open
            || target
                .exports
                .read()
                .get(package)
                .is_some_and(|to| to.contains(self));
        if exported {
            None
        } else {
            Some(Denial::NotExported)
        }
    }
}
