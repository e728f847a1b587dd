//! Monitors (JLS 17.1, 17.2).
//!
//! An object's lock word has its owner in the top 14 bits, then how often that entered, and last a bit that says
//! others are waiting to. Queues exist only while someone is in them.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::time::Instant;

use hashbrown::HashMap;

use super::{Status, Wait};

use crate::vm::{Exception, Obj, Ref, Throws, Vm};

const OWNER_SHIFT: u32 = 18;
const ENTRY: u32 = 2;
const ENTRIES: u32 = (1 << OWNER_SHIFT) - ENTRY;
const CONTENDED: u32 = 1;

/// The ids of threads, by object.
#[derive(Default)]
struct Queues(RefCell<HashMap<Obj, VecDeque<u32>>>);

impl Queues {
    fn push(&self, object: Obj, id: u32) {
        self.0.borrow_mut().entry(object).or_default().push_back(id);
    }

    fn change<R>(
        &self,
        object: Obj,
        change: impl FnOnce(&mut VecDeque<u32>) -> Option<R>,
    ) -> Option<R> {
        let mut queues = self.0.borrow_mut();
        let queue = queues.get_mut(&object)?;
        let result = change(queue);
        if queue.is_empty() {
            queues.remove(&object);
        }
        result
    }

    fn pop(&self, object: Obj) -> Option<u32> {
        self.change(object, VecDeque::pop_front)
    }

    fn remove(&self, object: Obj, id: u32) -> bool {
        self.change(object, |queue| {
            queue.remove(queue.iter().position(|&other| other == id)?)
        })
        .is_some()
    }
}

#[derive(Default)]
pub struct Monitors {
    entering: Queues,
    waiting: Queues,
}

impl Obj {
    /// The `Thread` that holds this object, if it is a lock of `java.util.concurrent`.
    pub fn synchronizer_owner(self) -> Ref {
        if !self
            .klass()
            .extends("java/util/concurrent/locks/AbstractOwnableSynchronizer")
        {
            return None;
        }
        self.field("exclusiveOwnerThread")
    }

    /// The id of the thread that holds this object's monitor.
    pub fn monitor_owner(self) -> Option<u32> {
        Some(self.lock_word() >> OWNER_SHIFT).filter(|&id| id != 0)
    }
}

impl Vm {
    pub fn holds_lock(&self, object: Obj) -> bool {
        object.monitor_owner() == Some(self.thread().id)
    }

    #[inline]
    pub(in crate::vm) fn try_lock(&self, object: Obj) -> bool {
        let (word, id) = (object.lock_word(), self.thread().id);
        let is_available =
            word <= CONTENDED || (word >> OWNER_SHIFT == id && word & ENTRIES != ENTRIES);
        if is_available {
            object.set_lock_word((word | id << OWNER_SHIFT) + ENTRY);
        }
        is_available
    }

    #[cold]
    pub(in crate::vm) fn lock(&self, object: Obj) -> Throws<()> {
        while !self.try_lock(object) {
            if self.holds_lock(object) {
                return Err(self.stack_overflow());
            }
            object.set_lock_word(object.lock_word() | CONTENDED);
            self.monitors.entering.push(object, self.thread().id);
            self.block_as(Status::Blocked, Wait::Monitor(object), None);
            self.monitors.entering.remove(object, self.thread().id);
        }
        Ok(())
    }

    /// Leaves the monitor once, unless the current thread does not hold it.
    #[inline]
    pub(in crate::vm) fn release_if_held(&self, object: Obj) -> bool {
        let word = object.lock_word();
        if word >> OWNER_SHIFT != self.thread().id {
            return false;
        }
        if word & ENTRIES == ENTRY {
            self.release(object)
        } else {
            object.set_lock_word(word - ENTRY)
        }
        true
    }

    #[inline]
    fn release(&self, object: Obj) {
        let is_contended = object.lock_word() & CONTENDED != 0;
        object.set_lock_word(u32::from(
            is_contended && self.wake_first(&self.monitors.entering, object),
        ));
    }

    #[cold]
    fn wake_first(&self, queues: &Queues, object: Obj) -> bool {
        queues
            .pop(object)
            .and_then(|id| self.scheduler.thread(id))
            .map(|thread| self.wake(&thread))
            .is_some()
    }

    pub fn synchronized<T>(&self, object: Obj, action: impl FnOnce() -> Throws<T>) -> Throws<T> {
        self.lock(self.keep(object))?;
        let outcome = action();
        self.release_if_held(object);
        outcome
    }

    fn not_owner(&self) -> Exception {
        self.throw(
            "java/lang/IllegalMonitorStateException",
            "current thread is not owner",
        )
    }

    /// `Object.wait`.
    pub fn wait(&self, object: Obj, deadline: Option<Instant>) -> Throws<()> {
        if !self.holds_lock(object) {
            return Err(self.not_owner());
        }
        self.check_interrupt(None)?;
        let (id, entries) = (self.thread().id, object.lock_word() & ENTRIES);
        self.monitors.waiting.push(object, id);
        self.release(object);
        self.block_as(
            if deadline.is_some() {
                Status::InTimedWait
            } else {
                Status::InWait
            },
            Wait::Notification(object),
            deadline,
        );
        let was_notified = !self.monitors.waiting.remove(object, id);
        self.lock(object)?;
        object.set_lock_word(object.lock_word() & !ENTRIES | entries);
        // A notification must not be lost to an interrupt that came after it.
        if was_notified {
            Ok(())
        } else {
            self.check_interrupt(None)
        }
    }

    /// `Object.notify`, or with `all`, `Object.notifyAll`.
    pub fn notify(&self, object: Obj, all: bool) -> Throws<()> {
        if !self.holds_lock(object) {
            return Err(self.not_owner());
        }
        while self.wake_first(&self.monitors.waiting, object) && all {}
        Ok(())
    }
}
