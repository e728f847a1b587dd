//! A `java.lang.Thread` from its start to its end, and the ways in which it pauses.

use std::rc::Rc;
use std::time::Instant;

use super::{Thread, Wait};
use crate::vm::{Exception, Obj, Ref, Throws, Vm};

/// `Thread.threadStatus`, in the bits of the JVM Tool Interface.
#[derive(Clone, Copy)]
pub enum Status {
    Runnable = 0x5,
    Blocked = 0x401,
    InWait = 0x191,
    InTimedWait = 0x1A1,
    Sleeping = 0xE1,
    Parked = 0x291,
    ParkedTimed = 0x2A1,
    Terminated = 0x2,
}

const NORMAL_PRIORITY: i32 = 5;
const SMALLEST_STACK: usize = 136 << 10;

impl Vm {
    /// The object with a thread's priority, status and group.
    pub fn thread_fields(&self, thread: Obj) -> Ref {
        if self.dialect.threads_have_holders() {
            thread.field("holder")
        } else {
            Some(thread)
        }
    }

    fn set_status(&self, thread: Obj, status: Status) {
        self.thread_fields(thread)
            .into_iter()
            .for_each(|fields| fields.set_field("threadStatus", status as i32));
    }

    /// A virtual thread has no fields of its own, and is always a daemon.
    pub fn is_daemon(&self, thread: &Thread) -> bool {
        thread
            .object
            .get()
            .and_then(|object| self.thread_fields(object))
            .is_none_or(|fields| fields.field::<u8>("daemon") != 0)
    }

    /// The running thread behind a `Thread` object.
    pub fn thread_of(&self, object: Obj) -> Option<Rc<Thread>> {
        self.scheduler.thread(object.field::<i64>("eetop") as u32)
    }

    /// Gives the current thread a `Thread` object, whose constructor already asks for the current thread.
    pub(in crate::vm) fn attach_thread(&self, group: Obj, name: &str) -> Throws<()> {
        let object = self.new_object(self.initialised_class("java/lang/Thread")?)?;
        self.thread().object.set(Some(object));
        object.set_field("eetop", i64::from(self.thread().id));
        self.thread_fields(object)
            .into_iter()
            .for_each(|fields| fields.set_field("priority", NORMAL_PRIORITY));
        let arguments = [group.into(), self.new_string(name)?.into()];
        self.run_constructor(
            object,
            "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V",
            &arguments,
        )?;
        self.note_thread_start();
        self.set_status(object, Status::Runnable);
        Ok(())
    }

    /// `Thread.start`.
    pub fn start_thread(&self, object: Obj) -> Throws<()> {
        let requested = self
            .thread_fields(object)
            .map_or(0, |fields| fields.field::<i64>("stackSize"));
        let stack_size = usize::try_from(requested)
            .ok()
            .filter(|&size| size > 0)
            .unwrap_or(self.stack_size);
        let body = move |vm: &Self| {
            vm.observer
                .iter()
                .for_each(|observer| observer.thread_started(vm, object));
            // `Thread.stop` came before the start.
            if !vm.dialect.threads_have_holders() && object.field::<u8>("stillborn") != 0 {
                return vm.detach_thread(None);
            }
            let outcome = vm.call_virtual(object, "run", "()V", &[]);
            vm.detach_thread(outcome.err());
        };
        let thread = self
            .spawn(
                Some(object),
                stack_size.clamp(SMALLEST_STACK, 1 << 32),
                body,
            )
            .map_err(|error| {
                self.throw(
                    "java/lang/OutOfMemoryError",
                    &format!("unable to create native thread: {error}"),
                )
            })?;
        object.set_field("eetop", i64::from(thread.id));
        self.note_thread_start();
        self.set_status(object, Status::Runnable);
        Ok(())
    }

    /// Reports what the current thread left uncaught, ends its `Thread`, and wakes those that join it.
    pub(in crate::vm) fn detach_thread(&self, uncaught: Option<Exception>) {
        let Some(object) = self.thread().object.get() else {
            return;
        };
        // A subclass may have methods with the names of these private ones.
        let call = |name: &str, descriptor: &str, arguments: &[_]| {
            let method = self.find_method(
                self.boot_class("java/lang/Thread")?,
                name,
                descriptor,
                crate::link::Call::Special,
            )?;
            self.invoke(method, arguments)
        };
        if let Some(Exception(error)) = uncaught
            && let Err(second) = call(
                "dispatchUncaughtException",
                "(Ljava/lang/Throwable;)V",
                &[object.into(), error.into()],
            )
        {
            let (class, thread) = (second.0.klass().java_name(), self.thread().name());
            crate::vm::warn(format_args!(
                "\nException: {class} thrown from the UncaughtExceptionHandler in thread \"{thread}\""
            ));
        }
        self.thread().stop_request.set(None);
        // There is no one left to tell of a failure.
        let _ = call("exit", "()V", &[object.into()]);
        let _ = self.synchronized(object, || {
            object.set_field("eetop", 0i64);
            self.set_status(object, Status::Terminated);
            self.notify(object, true)
        });
    }

    /// As [`Vm::block`], with the state that `Thread.getState` shows meanwhile.
    pub(super) fn block_as(&self, status: Status, wait: Wait, deadline: Option<Instant>) {
        let object = self.thread().object.get();
        object
            .into_iter()
            .for_each(|object| self.set_status(object, status));
        self.block(wait, deadline);
        object
            .into_iter()
            .for_each(|object| self.set_status(object, Status::Runnable));
    }

    pub fn is_interrupted(&self) -> bool {
        self.thread()
            .object
            .get()
            .is_some_and(|object| object.field::<u8>("interrupted") != 0)
    }

    pub(super) fn check_interrupt(&self, message: Option<&str>) -> Throws<()> {
        let (true, Some(object)) = (self.is_interrupted(), self.thread().object.get()) else {
            return Ok(());
        };
        object.set_field("interrupted", 0u8);
        self.check_stop_request()?;
        Err(self.throw_caused("java/lang/InterruptedException", message, None))
    }

    /// Ends a sleep, a wait or a park. Java code has set the thread's flag.
    pub fn interrupt(&self, thread: &Thread) {
        if matches!(thread.waits_for(), Wait::Sleep | Wait::Notification(_)) {
            self.wake(thread);
        }
        self.unpark(thread);
    }

    /// Sleeps until the deadline, or for ever.
    pub fn sleep(&self, deadline: Option<Instant>) -> Throws<()> {
        self.check_interrupt(Some("sleep interrupted"))?;
        loop {
            self.block_as(Status::Sleeping, Wait::Sleep, deadline);
            self.check_interrupt(Some("sleep interrupted"))?;
            if deadline.is_some_and(|deadline| deadline <= Instant::now()) {
                return Ok(());
            }
        }
    }

    pub fn park(&self, deadline: Option<Instant>) {
        let permit = &self.thread().permit;
        if !permit.get() && !self.is_interrupted() {
            self.block_as(
                if deadline.is_some() {
                    Status::ParkedTimed
                } else {
                    Status::Parked
                },
                Wait::Permit,
                deadline,
            );
        }
        permit.set(false);
    }

    pub fn unpark(&self, thread: &Thread) {
        thread.permit.set(true);
        if thread.waits_for() == Wait::Permit {
            self.wake(thread);
        }
    }

    /// Blocks until every other thread is a daemon.
    pub(in crate::vm) fn await_other_threads(&self) {
        while self
            .threads()
            .iter()
            .any(|other| other.id != self.thread().id && !self.is_daemon(other))
        {
            self.block(Wait::OtherThreads, None);
        }
    }
}
