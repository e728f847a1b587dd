//! Writing the journal that `diff run` compares with the JVM's.

use std::io;
use std::path::Path;

use super::Observer;
use super::inspect::{Inspection, Tags};
use crate::journal::{Event, Journal};
use crate::names::printable;
use crate::vm::{Deadlock, Exception, Klass, Obj, Vm};

pub struct JournalKeeper {
    journal: Journal,
    tags: Tags,
}

impl JournalKeeper {
    pub fn new(path: &Path) -> io::Result<Self> {
        Ok(Self {
            journal: Journal::open(path)?,
            tags: Tags::default(),
        })
    }

    fn inspect<'a>(&'a self, vm: &'a Vm) -> Inspection<'a> {
        Inspection {
            vm,
            tags: &self.tags,
        }
    }

    fn write(&self, vm: &Vm, event: Event<'_>) {
        self.journal.write(vm.thread().id.into(), &[event]);
    }
}

/// The first classes of `java.base` cannot be inspected, having neither a `Class` object nor a module yet.
fn may_be_of_application(klass: Klass) -> bool {
    klass.module().name() != Some("java.base")
}

impl Observer for JournalKeeper {
    fn thread_started(&self, vm: &Vm, thread: Obj) {
        self.journal.thread_started(&self.inspect(vm), thread);
    }

    fn defined(&self, vm: &Vm, klass: Klass) {
        // As on the JVM, a hidden class counts from its linking.
        if may_be_of_application(klass) && !klass.is_hidden() {
            self.journal.loaded(&self.inspect(vm), klass.mirror());
        }
    }

    fn verifying(&self, vm: &Vm, klass: Klass) {
        self.write(
            vm,
            Event::Verify {
                name: &printable(&klass.java_name()),
            },
        );
    }

    fn verified(&self, vm: &Vm, _: Klass, passed: bool) {
        self.write(vm, Event::Verified { passed });
    }

    fn linked(&self, vm: &Vm, klass: Klass) {
        if may_be_of_application(klass) {
            self.journal.linked(&self.inspect(vm), klass.mirror());
        }
    }

    fn running_initialiser(&self, vm: &Vm, klass: Klass) {
        if let Some(&id) = self.tags.borrow().get(&klass.mirror()) {
            self.write(vm, Event::Init { id });
        }
    }

    fn thrown(&self, vm: &Vm, thrown: Exception) {
        self.journal.thrown(&self.inspect(vm), thrown.0);
    }

    fn collected(&self, is_dead: &dyn Fn(Obj) -> bool) {
        self.tags.borrow_mut().retain(|&object, _| !is_dead(object));
    }

    fn exiting(&self, vm: &Vm, _: i32) {
        self.journal.exiting(&self.inspect(vm));
    }

    fn deadlocked(&self, _: &Vm, _: &Deadlock) {
        self.journal.write(0, &[Event::Deadlock]);
    }
}
