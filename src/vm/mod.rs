//! The host that runs code: heap, interpreter, threads and natives, under the installed JDK's own class library.

mod code;
mod heap;
mod interpreter;
mod launcher;
mod natives;
pub mod observe;
mod runtime;
mod statistics;
mod threads;

use std::cell::{Cell, RefCell};
use std::fmt;
use std::io::{self, Write};
use std::rc::Rc;
use std::sync::Arc;

use hashbrown::{HashMap, HashTable};
pub use heap::{Edge, Elements, Obj, Place, Plain, Ref, Root, Value, Word};
pub use launcher::{StartError, compile_source_file, refuse_unsupported, run, unreported};
use observe::Observer;
pub use runtime::{ClassData, Exception, Klass, LoaderData, Location, Method, Shape, Throws, Type};
pub use threads::{Deadlock, Thread, Wait};

use crate::dialect::Dialect;
use crate::jdk::{Jdk, Launch, Verification};
use crate::link::{Constraints, Loader, LoaderKind, LoaderRef, Module};
use crate::source::Image;

/// How to run a program, beyond what `java`'s own arguments say.
#[derive(Default)]
pub struct Options {
    /// Switches threads at random moments, the same ones for the same seed.
    pub seed: Option<u64>,
    /// Collects at every place that allocates, once the class library is up, to expose faults of the VM.
    pub collects_always: bool,
    /// Makes every identity hash 1, so that a hash table keeps such keys in the order in which they came.
    pub has_equal_hashes: bool,
    /// Whether the process exits straight afterwards, so that nothing needs to be freed.
    pub ends_process: bool,
    pub observer: Option<Rc<dyn Observer>>,
}

/// How a program ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Exit {
    Status(i32),
    Deadlock(Deadlock),
    /// The VM could not start or go on, for this reason.
    Abandoned(String),
}

/// One run of a program. Its threads are coroutines, so nothing here is shared between threads of the system.
pub struct Vm {
    pub jdk: Jdk,
    pub launch: Launch,
    flags: launcher::Flags,
    pub dialect: Dialect,
    observer: Option<Rc<dyn Observer>>,
    seed: Option<u64>,
    verifies: bool,
    ends_process: bool,
    stack_size: usize,

    image: Arc<Image>,
    boot_path: runtime::BootPath,
    boot_loader: LoaderRef<Self>,
    java_base: Arc<Module>,
    /// By `ClassLoader` object, held weakly.
    loaders: RefCell<HashMap<Obj, LoaderRef<Self>>>,
    /// In order of creation.
    classes: RefCell<Vec<runtime::OwnedKlass>>,
    constraints: Constraints<Self>,
    dispatch: runtime::Dispatch,
    provisional: RefCell<Vec<interpreter::Provisional>>,
    class_class: Cell<Option<Klass>>,
    string_class: Cell<Option<Klass>>,
    /// By the low bits of the type's letter.
    primitive_arrays: [Cell<Option<Klass>>; 32],
    primitive_mirrors: [Cell<Ref>; 32],

    heap: heap::Space,
    permanent: RefCell<Vec<Obj>>,
    /// Held weakly.
    interned: RefCell<HashTable<Obj>>,
    /// The backtraces of the greatest depth, held weakly, so that a recursion can share them.
    deep_backtraces: RefCell<HashTable<Obj>>,
    /// The first of the cleared references that the JDK has yet to queue.
    pending_references: Cell<Ref>,
    collects_always: Cell<bool>,
    stress: heap::Stress,
    has_equal_hashes: bool,
    /// While the error is being made, which may exceed the limit.
    is_out_of_memory: Cell<bool>,
    /// Whether enough of the class library is up to construct an exception.
    can_throw: Cell<bool>,

    scheduler: threads::Scheduler,
    monitors: threads::Monitors,
    natives: natives::State,
    statistics: statistics::Statistics,
}

/// HotSpot's default on 64-bit Linux.
const DEFAULT_STACK_SIZE: u64 = 1 << 20;
/// Less than this does not boot the class library here, where references take eight bytes.
const SMALLEST_HEAP: usize = 8 << 20;

impl Vm {
    fn new(jdk: &Jdk, launch: Launch, options: &Options) -> Result<Self, StartError> {
        let dialect = jdk.dialect().with_preview(launch.enable_preview);
        let is_supported = dialect.can_be_run() && dialect.release() == dialect.behaves_like();
        let (true, Some(image)) = (is_supported, jdk.image()) else {
            return Err(StartError::Release(jdk.release()));
        };
        let size = |bytes: u64| usize::try_from(bytes).unwrap_or(usize::MAX);
        Ok(Self {
            image: image.clone(),
            jdk: jdk.clone(),
            flags: launcher::Flags::of(&launch),
            dialect,
            observer: options.observer.clone(),
            seed: options.seed,
            verifies: launch.verification != Verification::None,
            ends_process: options.ends_process,
            stack_size: size(
                launch
                    .stack_size
                    .filter(|&size| size > 0)
                    .unwrap_or(DEFAULT_STACK_SIZE),
            ),
            boot_path: runtime::BootPath::new(&launch),
            boot_loader: Loader::new(LoaderKind::Boot, "'bootstrap'", None, LoaderData::default()),
            java_base: Module::named("java.base", None, false),
            loaders: RefCell::default(),
            classes: RefCell::default(),
            constraints: Constraints::default(),
            dispatch: runtime::Dispatch::default(),
            provisional: RefCell::default(),
            class_class: Cell::new(None),
            string_class: Cell::new(None),
            primitive_arrays: Default::default(),
            primitive_mirrors: Default::default(),
            heap: heap::Space::new(
                launch
                    .max_heap
                    .map_or_else(heap::default_maximum, size)
                    .max(SMALLEST_HEAP),
            )
            .map_err(StartError::Memory)?,
            permanent: RefCell::default(),
            interned: RefCell::default(),
            deep_backtraces: RefCell::default(),
            pending_references: Cell::new(None),
            collects_always: Cell::new(false),
            stress: heap::Stress::default(),
            has_equal_hashes: options.has_equal_hashes,
            is_out_of_memory: Cell::new(false),
            can_throw: Cell::new(false),
            scheduler: threads::Scheduler::new(options.seed),
            monitors: threads::Monitors::default(),
            natives: natives::State::default(),
            statistics: statistics::Statistics::new(),
            launch,
        })
    }

    /// Keeps an object alive as long as the VM.
    pub fn keep_for_ever(&self, object: Obj) -> Obj {
        self.permanent.borrow_mut().push(object);
        object
    }

    /// The loaded classes, arrays included, in order of creation.
    pub fn classes(&self) -> Vec<Klass> {
        self.classes
            .borrow()
            .iter()
            .map(runtime::OwnedKlass::klass)
            .collect()
    }

    /// Ends the program with a status, as `Runtime.halt` does.
    pub fn halt(&self, status: i32) -> ! {
        if let Some(observer) = &self.observer {
            observer.exiting(self, status);
        }
        self.end(Exit::Status(status))
    }

    fn abandon(&self, reason: String) -> ! {
        let frames = self
            .thread()
            .stack
            .locations()
            .take(20)
            .map(|at| format!("\n\tat {at}"));
        self.end(Exit::Abandoned(
            frames.fold(reason, |text, frame| text + &frame),
        ))
    }
}

impl Drop for Vm {
    fn drop(&mut self) {
        self.loaders
            .take()
            .values()
            .chain([&self.boot_loader])
            .for_each(|loader| loader.unload(self));
        // Subclasses go first, so that a deep hierarchy is not dropped by recursion.
        self.classes.take().into_iter().rev().for_each(drop);
    }
}

/// Prints a line of the VM's own to standard error.
fn warn(line: fmt::Arguments<'_>) {
    // There is nowhere left to report a failure.
    let _ = writeln!(io::stderr(), "{line}");
}
