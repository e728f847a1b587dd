//! The journal of a running program: what happens to the application's classes, written as it happens.
//!
//! Our VM and the agent inside the real JVM both write it with this code, so the two cannot differ in what they
//! report or how. The agent is built without the crate, so this module uses nothing but the standard library.

mod event;
mod value;

use std::fs::File;
use std::io::{self, Write};
use std::iter::successors;
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

pub use event::{Event, Id};
pub use value::{Value, describe};

use crate::names::printable;

pub const PLATFORM_LOADER: &str = "jdk.internal.loader.ClassLoaders$PlatformClassLoader";
pub const APPLICATION_LOADER: &str = "jdk.internal.loader.ClassLoaders$AppClassLoader";
const REFLECTION_LOADER: &str = "jdk.internal.reflect.DelegatingClassLoader";

/// Parts of the names of the classes that the JDK spins in the application's loaders for its own purposes.
const SPUN_BY_THE_JDK: [&str; 4] = [
    "$$Lambda",
    "$$InjectedInvoker",
    "$$TypeSwitch",
    "$$EnumSwitch",
];

/// How far a class has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClassState {
    Loaded,
    /// Or being initialised.
    Linked,
    Initialised,
    Failed,
}

/// A view of a VM from one of its threads. Nothing here runs Java code, or loads, links or initialises a class.
pub trait Inspector {
    /// A class is its `Class` object.
    type Object: Copy;

    fn thread_number(&self) -> u64;
    /// The class of each frame in a throwable's stack trace, innermost first.
    fn stack_trace(&self, throwable: Self::Object) -> Vec<Self::Object>;

    /// A number that stays with an object and does not keep it alive. It is 0 until it is set.
    fn tag(&self, object: Self::Object) -> Id;
    fn set_tag(&self, object: Self::Object, tag: Id);

    fn class_of(&self, object: Self::Object) -> Self::Object;
    /// The field of this name that is declared nearest to `Object`, which a subclass therefore cannot hide.
    fn field(&self, object: Self::Object, name: &str) -> Value<Self::Object>;
    fn text(&self, string: Self::Object) -> String;
    fn length(&self, array: Self::Object) -> usize;
    fn element(&self, array: Self::Object, index: usize) -> Value<Self::Object>;

    /// As `Class.getName` gives it.
    fn name(&self, class: Self::Object) -> String;
    fn superclass(&self, class: Self::Object) -> Option<Self::Object>;
    fn loader(&self, class: Self::Object) -> Option<Self::Object>;
    fn state(&self, class: Self::Object) -> ClassState;
    /// The static fields of a linked class, in the order of its class file.
    fn statics(&self, class: Self::Object) -> Vec<(String, Value<Self::Object>)>;

    /// Visits at least the classes that have a tag and have not been unloaded.
    fn for_each_class(&self, visit: &mut dyn FnMut(Self::Object));
    fn collect_garbage(&self);

    /// The content of a `String` field, and nothing for null.
    fn text_field(&self, object: Self::Object, name: &str) -> String {
        self.field(object, name)
            .object()
            .map(|string| self.text(string))
            .unwrap_or_default()
    }

    fn extends(&self, class: Self::Object, name: &str) -> bool {
        successors(Some(class), |&class| self.superclass(class))
            .any(|class| self.name(class) == name)
    }
}

/// Whether a class is the application's, rather than the JDK's or something that the JDK spun.
pub fn is_application_class<I: Inspector>(vm: &I, class: I::Object) -> bool {
    let module = vm.field(class, "module").object();
    let module_name = || module.map(|module| vm.text_field(module, "name"));
    let is_outside_jdk = match vm
        .loader(class)
        .map(|loader| vm.name(vm.class_of(loader)))
        .as_deref()
    {
        None => module_name().is_some_and(|name| name.is_empty()),
        Some(PLATFORM_LOADER | REFLECTION_LOADER) => false,
        // It defines the modules of the JDK's tools too.
        Some(APPLICATION_LOADER) => module_name().is_none_or(|name| !is_tool_module(&name)),
        Some(_) => true,
    };
    is_outside_jdk && {
        let name = vm.name(class);
        !name.starts_with('[') && !SPUN_BY_THE_JDK.iter().any(|part| name.contains(part))
    }
}

fn is_tool_module(name: &str) -> bool {
    name.starts_with("jdk.") && !name.starts_with("jdk.proxy")
}

/// The writer of a journal. Each entry is one write, so a program that is killed leaves all that it did.
pub struct Journal {
    file: File,
    last_id: AtomicU64,
    /// Two threads must not both introduce one loader.
    introducing: Mutex<()>,
}

impl Journal {
    /// Appends to the file, which the JVM's own log may share.
    pub fn open(path: &Path) -> io::Result<Self> {
        let file = File::options().create(true).append(true).open(path)?;
        Ok(Self {
            file,
            last_id: AtomicU64::new(0),
            introducing: Mutex::new(()),
        })
    }

    /// A journal that could not be written lacks its [`Event::Exit`], which its reader sees.
    pub fn write(&self, thread: u64, events: &[Event<'_>]) {
        let lines: String = events
            .iter()
            .map(|event| format!("{thread}\t{event}\n"))
            .collect();
        let _ = (&self.file).write_all(lines.as_bytes());
    }

    fn tag<I: Inspector>(&self, vm: &I, object: I::Object) -> Id {
        let id = self.last_id.fetch_add(1, Ordering::Relaxed) + 1;
        vm.set_tag(object, id);
        id
    }

    pub fn thread_started<I: Inspector>(&self, vm: &I, thread: I::Object) {
        self.write(
            vm.thread_number(),
            &[Event::Thread {
                name: &printable(&vm.text_field(thread, "name")),
            }],
        );
    }

    /// The JVM reports a class again for each loader that initiates it. Only its definition counts.
    pub fn loaded<I: Inspector>(&self, vm: &I, class: I::Object) {
        if vm.tag(class) == 0 && is_application_class(vm, class) {
            let loader = self.introduce(vm, vm.loader(class));
            let name = &printable(&vm.name(class));
            self.write(
                vm.thread_number(),
                &[Event::Load {
                    id: self.tag(vm, class),
                    loader,
                    name,
                }],
            );
        }
    }

    /// The id of a loader, after describing it and its ancestors if they are new.
    fn introduce<I: Inspector>(&self, vm: &I, loader: Option<I::Object>) -> Id {
        let _alone = self.introducing.lock();
        let ancestry: Vec<_> =
            successors(loader, |&loader| vm.field(loader, "parent").object()).collect();
        ancestry
            .into_iter()
            .rev()
            .fold(0, |parent, loader| match vm.tag(loader) {
                0 => {
                    let (class, name) =
                        (vm.name(vm.class_of(loader)), vm.text_field(loader, "name"));
                    let (id, class, name) =
                        (self.tag(vm, loader), &printable(&class), &printable(&name));
                    self.write(
                        vm.thread_number(),
                        &[Event::Loader {
                            id,
                            parent,
                            class,
                            name,
                        }],
                    );
                    id
                }
                id => id,
            })
    }

    /// The JVM links a hidden class before it reports it as loaded.
    pub fn linked<I: Inspector>(&self, vm: &I, class: I::Object) {
        self.loaded(vm, class);
        if let id @ 1.. = vm.tag(class) {
            self.write_with_statics(vm, Event::Link { id }, class);
        }
    }

    fn write_with_statics<I: Inspector>(&self, vm: &I, event: Event<'_>, class: I::Object) {
        let id = vm.tag(class);
        let statics = vm
            .statics(class)
            .into_iter()
            .map(|(name, value)| (printable(&name), describe(vm, value)));
        let statics: Vec<_> = statics.collect();
        let statics = statics
            .iter()
            .map(|(name, value)| Event::Static { id, name, value });
        self.write(
            vm.thread_number(),
            &std::iter::once(event).chain(statics).collect::<Vec<_>>(),
        );
    }

    /// A throwable meets a Java frame. Each LinkageError is written once, however often it is rethrown.
    pub fn thrown<I: Inspector>(&self, vm: &I, throwable: I::Object) {
        let class = vm.class_of(throwable);
        // The JVM may wrap an error before it has reported it.
        if vm.name(class) == "java.lang.reflect.InvocationTargetException" {
            return vm
                .field(throwable, "target")
                .object()
                .into_iter()
                .for_each(|target| self.thrown(vm, target));
        }
        if vm.tag(throwable) != 0 || !vm.extends(class, "java.lang.LinkageError") {
            return;
        }
        self.tag(vm, throwable);
        let frames = vm.stack_trace(throwable);
        let within = frames
            .iter()
            .map(|&class| vm.tag(class))
            .find(|&id| id != 0)
            .unwrap_or(0);
        let thrower = &frames
            .first()
            .map(|&class| printable(&vm.name(class)))
            .unwrap_or_default();
        let mut message = vm.text_field(throwable, "detailMessage");
        // An ExceptionInInitializerError has a cause in place of a message. No cause is stored as the throwable itself.
        let cause = vm
            .field(throwable, "cause")
            .object()
            .filter(|&cause| vm.tag(cause) != vm.tag(throwable));
        if message.is_empty()
            && let Some(cause) = cause
        {
            message = format!("caused by {}", vm.name(vm.class_of(cause)));
        }
        let (class, message) = (
            &printable(&vm.name(class)),
            &printable(message.lines().next().unwrap_or_default()),
        );
        self.write(
            vm.thread_number(),
            &[Event::Error {
                within,
                thrower,
                class,
                message,
            }],
        );
    }

    /// Writes the state of each class, and then which of them a full collection leaves.
    pub fn exiting<I: Inspector>(&self, vm: &I) {
        let thread = vm.thread_number();
        vm.for_each_class(&mut |class| {
            let id @ 1.. = vm.tag(class) else { return };
            match vm.state(class) {
                ClassState::Loaded => self.write(
                    thread,
                    &[Event::State {
                        id,
                        state: "loaded",
                    }],
                ),
                ClassState::Linked => self.write_with_statics(
                    vm,
                    Event::State {
                        id,
                        state: "linked",
                    },
                    class,
                ),
                ClassState::Initialised => self.write_with_statics(
                    vm,
                    Event::State {
                        id,
                        state: "initialised",
                    },
                    class,
                ),
                ClassState::Failed => self.write_with_statics(
                    vm,
                    Event::State {
                        id,
                        state: "failed",
                    },
                    class,
                ),
            }
        });
        vm.collect_garbage();
        let mut events = Vec::new();
        vm.for_each_class(&mut |class| {
            events.extend(
                Some(vm.tag(class))
                    .filter(|&id| id != 0)
                    .map(|id| Event::Survivor { id }),
            );
        });
        events.push(Event::Exit);
        self.write(thread, &events);
    }
}
