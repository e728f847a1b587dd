//! A class loader as the linker sees it: the classes recorded under it, and its modules.

use std::cmp::Reverse;
use std::hash::BuildHasher;
use std::sync::{Arc, OnceLock};

use crossbeam_utils::CachePadded;
use foldhash::fast::RandomState;
use hashbrown::{HashMap, HashTable};
use parking_lot::RwLock;

use super::module::fresh_id;
use super::{ClassRef, Host, Module};
use crate::names::Name;

pub type LoaderRef<H> = Arc<Loader<H>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoaderKind {
    /// Its classes are trusted, so neither fully checked nor verified.
    Boot,
    /// The extension loader on JDK 8.
    Platform,
    Application,
    /// One that the JDK makes for an accessor of reflection.
    Reflection,
    Custom,
}

/// Classes are spread over these by package. Each thread works on a few packages at a time, whose locks and tables
/// then stay in its own cache.
const SHARDS: usize = 32;

/// Each class with the hash of its name, which spares a growing table a visit to each.
type Shard<H> = HashTable<(u64, ClassRef<H>)>;

/// A loader and its classes refer to each other, so they stay until [`Loader::unload`].
pub struct Loader<H: Host> {
    id: u64,
    kind: LoaderKind,
    label: Arc<str>,
    pub(super) parent_label: Option<Arc<str>>,
    hasher: RandomState,
    /// The classes for which this is an initiating loader (JVMS 5.3).
    dictionary: [CachePadded<RwLock<Shard<H>>>; SHARDS],
    unnamed_module: Arc<Module>,
    /// Unset in a loader without modules, which then defines classes without this lock.
    packages: OnceLock<RwLock<HashMap<Name, Arc<Module>>>>,
    pub data: H::LoaderData,
}

impl<H: Host> Loader<H> {
    /// `label` is how the JVM's messages name it: `'bootstrap'`, `'platform'`, `'app'`, `'name' @hash`, or
    /// `its.Class @hash`. `parent` serves only those messages, since delegation is the host's business.
    pub fn new(
        kind: LoaderKind,
        label: &str,
        parent: Option<&Self>,
        data: H::LoaderData,
    ) -> LoaderRef<H> {
        let is_builtin = matches!(
            kind,
            LoaderKind::Boot | LoaderKind::Platform | LoaderKind::Application
        );
        let parent_label = match parent {
            _ if is_builtin => None,
            Some(parent) => Some(parent.label.clone()),
            None => Some("'bootstrap'".into()),
        };
        Arc::new(Self {
            id: fresh_id(),
            kind,
            label: label.into(),
            parent_label,
            hasher: RandomState::default(),
            dictionary: std::array::from_fn(|_| CachePadded::default()),
            unnamed_module: Module::unnamed(),
            packages: OnceLock::new(),
            data,
        })
    }

    /// Unique in the process, and different from run to run.
    pub fn id(&self) -> u64 {
        self.id
    }

    pub fn kind(&self) -> LoaderKind {
        self.kind
    }

    pub fn label(&self) -> &Arc<str> {
        &self.label
    }

    fn shard(&self, name: &[u8]) -> (u64, &RwLock<Shard<H>>) {
        // The start of a name stands for its package well enough, and takes no search.
        let start = name
            .first_chunk()
            .map_or(0, |&start| self.hasher.hash_one(u128::from_ne_bytes(start)));
        (
            self.hasher.hash_one(name),
            &self.dictionary[start as usize % SHARDS],
        )
    }

    /// The class recorded under this name, as `findLoadedClass` gives it.
    pub fn loaded(&self, name: &[u8]) -> Option<ClassRef<H>> {
        let (hash, shard) = self.shard(name);
        shard
            .read()
            .find(hash, |(own, class)| *own == hash && **class.name() == *name)
            .map(|(_, class)| class.clone())
    }

    /// Records `class` unless its name is taken, and gives the class that holds the name.
    pub(super) fn record(&self, class: &ClassRef<H>) -> ClassRef<H> {
        let (hash, shard) = self.shard(class.name());
        let mut table = shard.write();
        let is_namesake =
            |(own, other): &(u64, ClassRef<H>)| *own == hash && other.name() == class.name();
        table
            .entry(hash, is_namesake, |&(own, _)| own)
            .or_insert_with(|| (hash, class.clone()))
            .get()
            .1
            .clone()
    }

    /// The classes that this loader defined, in no particular order, without hidden classes and arrays of references.
    pub fn defined_classes(&self) -> Vec<ClassRef<H>> {
        let mut defined = Vec::new();
        self.for_each_recorded(|class| {
            defined.extend((class.loader().id == self.id).then(|| class.clone()))
        });
        defined
    }

    /// Visits, in no particular order, each class of which this is an initiating loader.
    pub fn for_each_recorded(&self, mut visit: impl FnMut(&ClassRef<H>)) {
        self.dictionary
            .iter()
            .for_each(|shard| shard.read().iter().for_each(|(_, class)| visit(class)));
    }

    pub fn unnamed_module(&self) -> &Arc<Module> {
        &self.unnamed_module
    }

    /// Puts the classes that are defined in `package` from now on into `module`.
    pub fn add_package(&self, package: Name, module: &Arc<Module>) {
        self.packages
            .get_or_init(RwLock::default)
            .write()
            .insert(package, module.clone());
    }

    /// The module that a class of `package` belongs to, unless that is the unnamed one.
    pub fn module_of(&self, package: &[u8]) -> Option<Arc<Module>> {
        self.packages.get()?.read().get(package).cloned()
    }

    /// Lets go of every class, after which the loader is freed with its last handle (JLS 12.7).
    pub fn unload(&self, host: &H) {
        if let Some(constraints) = host.constraints() {
            constraints.forget(self.id);
        }
        let mut classes = Vec::new();
        for shard in &self.dictionary {
            classes.extend(shard.write().drain().map(|(_, class)| (class.depth, class)));
        }
        // Subtypes go first, so that a deep hierarchy is not dropped by recursion.
        classes.sort_unstable_by_key(|&(depth, _)| Reverse(depth));
        classes
            .into_iter()
            .filter(|(_, class)| class.loader().id == self.id)
            .for_each(|(_, class)| class.drop_arrays());
    }
}
