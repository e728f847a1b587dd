//! Explaining a run: what loaded and initialised each class, and what went wrong.

mod cause;
mod holders;
mod step;
mod waits;

use std::cell::RefCell;
use std::time::Instant;

use hashbrown::{HashMap, HashSet};
use holders::Holders;
pub use step::{
    Activity, Cause, Finding, InitFailure, Origin, Sink, Step, ThreadName, Waiting, What,
};

use super::Observer;
use super::inspect::{Inspection, Tags, read};
use crate::journal::{describe, is_application_class};
use crate::link::{LoaderKind, LoaderRef};
use crate::names::Name;
use crate::vm::{Deadlock, Exception, Klass, Location, Obj, Thread, Vm};

/// The most frames shown of an initialiser's failure, and the most live loaders that are explained.
const SHOWN_FRAMES: usize = 8;
const SHOWN_LOADERS: usize = 20;

pub struct Tracer {
    sinks: RefCell<Vec<Box<dyn Sink>>>,
    shows_jdk: bool,
    start: Instant,
    /// The application's classes.
    classes: RefCell<HashMap<Klass, Traced>>,
    /// By the loader's id.
    loader_names: RefCell<HashMap<u64, String>>,
    name_counts: RefCell<HashMap<String, usize>>,
    /// The throwables that have been reported, or need not be.
    reported: RefCell<HashSet<Obj>>,
}

struct Traced {
    origin: Origin,
    statics: HashMap<usize, EarlyUse>,
    failure: Option<InitFailure>,
}

/// What has happened to a static while its class is being initialised.
enum EarlyUse {
    /// Its default value has been read. That matters only if the initialiser goes on to set it.
    Read {
        value: String,
        place: String,
        method: (Name, Name),
        line: Option<u16>,
    },
    Set,
}

impl Tracer {
    pub fn new(sinks: Vec<Box<dyn Sink>>, shows_jdk: bool) -> Self {
        Self {
            sinks: RefCell::new(sinks),
            shows_jdk,
            start: Instant::now(),
            classes: RefCell::default(),
            loader_names: RefCell::default(),
            name_counts: RefCell::default(),
            reported: RefCell::default(),
        }
    }

    /// Ends the trace, however the program has ended.
    pub fn finish(&self) {
        self.sinks.take().iter_mut().for_each(|sink| sink.finish());
    }

    fn add(&self, thread: Option<&Thread>, what: What) {
        // The first thread gets its name late in the boot.
        let name = |thread: &Thread| {
            Some(thread.name())
                .filter(|name| !name.is_empty())
                .unwrap_or("main".to_owned())
        };
        let thread = thread.map(|thread| ThreadName {
            number: thread.id,
            name: name(thread),
        });
        let step = Step {
            time: self.start.elapsed(),
            thread,
            what,
        };
        self.sinks
            .borrow_mut()
            .iter_mut()
            .for_each(|sink| sink.add(&step));
    }

    fn is_application(&self, klass: Klass) -> bool {
        self.classes.borrow().contains_key(&klass)
    }

    fn is_shown(&self, klass: Klass) -> bool {
        self.shows_jdk || self.is_application(klass)
    }

    fn cause(&self, thread: &Thread) -> Option<Cause> {
        cause::cause(thread, |klass| self.is_shown(klass), None)
    }

    fn begin(&self, vm: &Vm, activity: Activity, klass: Klass) {
        if self.is_shown(klass) {
            let what = What::Begin {
                activity,
                class: klass.java_name(),
                cause: self.cause(vm.thread()),
            };
            self.add(Some(vm.thread()), what);
        }
    }

    fn end(&self, vm: &Vm, klass: Klass, failed: bool) {
        if self.is_shown(klass) {
            self.add(Some(vm.thread()), What::End { failed });
        }
    }

    /// A loader's own name or else its class's, numbered from the second loader of that name on.
    fn loader_name(&self, loader: &LoaderRef<Vm>) -> String {
        let mut names = self.loader_names.borrow_mut();
        let name = names.entry(loader.id()).or_insert_with(|| {
            let label = loader
                .label()
                .rsplit_once(" @")
                .map_or(&**loader.label(), |(name, _)| name)
                .trim_matches('\'');
            let mut counts = self.name_counts.borrow_mut();
            let count = counts.entry_ref(label).or_default();
            *count += 1;
            if *count == 1 {
                label.to_owned()
            } else {
                format!("{label}#{count}")
            }
        });
        name.clone()
    }

    /// The classes that `message` names and that more than one loader has defined, or was about to.
    fn namesakes(&self, message: &str) -> Vec<Origin> {
        let words: HashSet<_> = message
            .split([' ', ',', '\'', '"', '(', ')', ';'])
            .map(|word| word.trim_end_matches('.'))
            .collect();
        let least = if message.contains("wants to load") {
            1
        } else {
            2
        };
        let classes = self.classes.borrow();
        let named = classes
            .values()
            .map(|traced| &traced.origin)
            .filter(|origin| words.contains(&*origin.class));
        let mut named: Vec<_> = named.cloned().collect();
        named.sort_by(|one, other| (&one.class, &one.loader).cmp(&(&other.class, &other.loader)));
        named
            .chunk_by(|one, other| one.class == other.class)
            .filter(|same| same.len() >= least)
            .flatten()
            .cloned()
            .collect()
    }

    fn report_error(&self, vm: &Vm, error: Exception, first_failure: Option<InitFailure>) {
        let summary = error
            .summary()
            .lines()
            .next()
            .unwrap_or_default()
            .to_owned();
        let namesakes = self.namesakes(&summary);
        // A failed cast is a matter of loading only if it is between namesakes.
        if error.is("java/lang/LinkageError") || !namesakes.is_empty() {
            let mut caused_by = causes_of(error);
            let summary = match error.message() {
                None if !caused_by.is_empty() => {
                    format!("{summary}, caused by {}", caused_by.remove(0))
                }
                _ => summary,
            };
            // What a loader refuses to define, the instruction that asked for it explains.
            let asker = cause::cause(vm.thread(), |klass| self.is_shown(klass), Some(b"/"));
            let cause = asker.or_else(|| self.cause(vm.thread()));
            let finding = Finding::Error {
                summary,
                caused_by,
                cause,
                namesakes,
                first_failure,
            };
            self.add(Some(vm.thread()), What::Finding(finding));
        }
    }

    /// A class that fails because a class that it needs has failed, fails for that one's reason.
    fn failure_of(&self, vm: &Vm, klass: Klass, thrown: Exception) -> InitFailure {
        let inherited = klass.supertypes().find_map(|above| {
            self.classes
                .borrow()
                .get(&Klass::of(above))?
                .failure
                .clone()
        });
        inherited.unwrap_or_else(|| {
            let is_wrapper = |error: &Exception| error.is("java/lang/ExceptionInInitializerError");
            let chain = std::iter::successors(Some(thrown), |error| {
                if is_wrapper(error) {
                    error.cause()
                } else {
                    None
                }
            });
            let thrown = chain.take(SHOWN_FRAMES).last().unwrap_or(thrown);
            let mut frames: Vec<_> = Location::all_of(thrown.0).collect();
            frames.retain(|at| self.is_shown(at.method.klass));
            let stack = frames
                .iter()
                .take(SHOWN_FRAMES)
                .map(ToString::to_string)
                .collect();
            InitFailure {
                class: klass.java_name(),
                thread: vm.thread().name(),
                summary: thrown.summary(),
                caused_by: causes_of(thrown),
                stack,
            }
        })
    }

    fn report_deadlocks(&self, vm: &Vm) {
        let name = |loader| self.loader_name(&vm.loader(Some(loader)));
        for cycle in waits::cycles(vm, |thread| self.cause(thread), name) {
            self.add(None, What::Finding(Finding::Deadlock(cycle)));
        }
    }

    fn report_live_loaders(&self, vm: &Vm) {
        let is_custom = |klass: Klass| klass.loader().kind() == LoaderKind::Custom;
        let classes = vm
            .classes()
            .into_iter()
            .filter(|&klass| is_custom(klass) && self.is_application(klass));
        let mut seen = HashSet::new();
        let loaders: Vec<_> = classes
            .map(|klass| klass.loader().clone())
            .filter(|loader| seen.insert(loader.id()))
            .collect();
        if loaders.is_empty() {
            return;
        }
        let holders = Holders::of_heap(vm);
        let live = loaders.iter().filter_map(|loader| {
            let chain = holders.chain(loader.data.object?, |klass| !is_custom(klass))?;
            Some(Finding::LiveLoader {
                loader: self.loader_name(loader),
                chain,
            })
        });
        live.take(SHOWN_LOADERS)
            .for_each(|finding| self.add(None, What::Finding(finding)));
    }
}

/// A chain of causes may be a cycle, so only its start is taken.
fn causes_of(error: Exception) -> Vec<String> {
    let causes = std::iter::successors(error.cause(), |cause| cause.cause());
    causes.take(SHOWN_FRAMES).map(Exception::summary).collect()
}

impl Observer for Tracer {
    fn defined(&self, vm: &Vm, klass: Klass) {
        let is_application = klass.module().name() != Some("java.base")
            && is_application_class(
                &Inspection {
                    vm,
                    tags: &Tags::default(),
                },
                klass.mirror(),
            );
        if !is_application && !self.shows_jdk {
            return;
        }
        // The JDK gives a hidden class the name of its host as its source.
        let source = klass
            .data
            .source
            .as_deref()
            .filter(|source| source.contains('/'));
        let source = source.map(|source| source.strip_prefix("file:").unwrap_or(source).to_owned());
        let origin = Origin {
            class: klass.java_name(),
            loader: self.loader_name(klass.loader()),
            source,
        };
        let cause = cause::cause(
            vm.thread(),
            |klass| self.is_shown(klass),
            Some(klass.name()),
        );
        if is_application {
            let traced = Traced {
                origin: origin.clone(),
                statics: HashMap::new(),
                failure: None,
            };
            self.classes.borrow_mut().insert(klass, traced);
        }
        self.add(Some(vm.thread()), What::Load { origin, cause });
    }

    fn verifying(&self, vm: &Vm, klass: Klass) {
        self.begin(vm, Activity::Verify, klass);
    }

    fn verified(&self, vm: &Vm, klass: Klass, passed: bool) {
        self.end(vm, klass, !passed);
    }

    fn initialising(&self, vm: &Vm, klass: Klass) {
        self.begin(vm, Activity::Init, klass);
    }

    fn initialised(&self, vm: &Vm, klass: Klass, failure: Option<Exception>) {
        let described = failure.map(|thrown| self.failure_of(vm, klass, thrown));
        if let Some(traced) = self.classes.borrow_mut().get_mut(&klass) {
            (traced.statics, traced.failure) = (HashMap::new(), described);
        }
        self.end(vm, klass, failure.is_some());
    }

    fn used_failed_class(&self, vm: &Vm, klass: Klass, error: Exception) {
        let first_failure = self
            .classes
            .borrow()
            .get(&klass)
            .and_then(|traced| traced.failure.clone());
        self.reported.borrow_mut().insert(error.0);
        self.report_error(vm, error, first_failure);
    }

    fn thrown(&self, vm: &Vm, thrown: Exception) {
        let may_matter =
            thrown.is("java/lang/LinkageError") || thrown.is("java/lang/ClassCastException");
        if may_matter && self.reported.borrow_mut().insert(thrown.0) {
            self.report_error(vm, thrown, None);
        }
    }

    fn watches_statics(&self, klass: Klass) -> bool {
        self.is_application(klass)
    }

    fn early_static_access(&self, vm: &Vm, klass: Klass, index: usize, is_write: bool) {
        let Some(at) = vm
            .thread()
            .stack
            .locations()
            .find(|at| !at.method.is_hidden())
        else {
            return;
        };
        let (field, here) = (
            klass.fields().at(index),
            (at.method.klass.name().clone(), Name::from(at.method.name())),
        );
        let mut classes = self.classes.borrow_mut();
        let (Some(Traced { statics, .. }), Some(place)) =
            (classes.get_mut(&klass), klass.static_place(index))
        else {
            return;
        };
        match statics.get(&index) {
            None if !is_write && klass.file.fields[index].constant_value == 0 => {
                let value = read(place);
                let value = describe(
                    &Inspection {
                        vm,
                        tags: &Tags::default(),
                    },
                    value,
                );
                statics.insert(
                    index,
                    EarlyUse::Read {
                        value,
                        place: at.to_string(),
                        method: here,
                        line: at.line(),
                    },
                );
            }
            // `count++`, or a getter that fills its field on first use, means to see the default.
            Some(EarlyUse::Read { method, line, .. })
                if *method == here && (*line == at.line() || at.method.name() != b"<clinit>") => {}
            _ if is_write => {
                if let Some(EarlyUse::Read { value, place, .. }) =
                    statics.insert(index, EarlyUse::Set)
                {
                    let field = format!("{}.{}", klass.java_name(), Name::from(field.name));
                    let finding = Finding::EarlyRead {
                        field,
                        value,
                        read_at: place,
                        set_at: at.to_string(),
                    };
                    self.add(Some(vm.thread()), What::Finding(finding));
                }
            }
            _ => {}
        }
    }

    fn unloading(&self, _: &Vm, klass: Klass) {
        if self.is_shown(klass) && !klass.is_array() {
            self.add(
                None,
                What::Unload {
                    class: klass.java_name(),
                    loader: self.loader_name(klass.loader()),
                },
            );
        }
        self.classes.borrow_mut().remove(&klass);
    }

    fn collected(&self, is_dead: &dyn Fn(Obj) -> bool) {
        self.reported
            .borrow_mut()
            .retain(|&thrown| !is_dead(thrown));
    }

    fn exiting(&self, vm: &Vm, _: i32) {
        self.report_deadlocks(vm);
        self.report_live_loaders(vm);
    }

    fn deadlocked(&self, vm: &Vm, _: &Deadlock) {
        self.report_deadlocks(vm);
    }
}
