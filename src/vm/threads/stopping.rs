//! `Thread.stop`, `suspend` and `resume`, which work until JDK 19.

use super::{Thread, Wait};
use crate::vm::{Exception, Obj, Throws, Vm};

impl Vm {
    /// Makes a thread throw at its next jump, or at the end of its pause. As on HotSpot, it is interrupted too.
    pub fn stop(&self, object: Obj, throwable: Obj) -> Throws<()> {
        let Some(thread) = self.thread_of(object) else {
            object.set_field("stillborn", 1u8);
            return Ok(());
        };
        if thread.id == self.thread().id {
            return Err(Exception(throwable));
        }
        thread.stop_request.set(Some(throwable));
        object.set_field("interrupted", 1u8);
        self.interrupt(&thread);
        Ok(())
    }

    pub(in crate::vm) fn check_stop_request(&self) -> Throws<()> {
        match self.thread().stop_request.take() {
            Some(throwable) => Err(Exception(throwable)),
            None => Ok(()),
        }
    }

    /// Ends the thread's turn, at a point where another may stop it.
    #[cold]
    pub(in crate::vm) fn give_way(&self) -> Throws<()> {
        self.yield_now();
        self.check_stop_request()
    }

    pub fn set_suspended(&self, thread: &Thread, is_suspended: bool) {
        thread.is_suspended.set(is_suspended);
        if thread.id == self.thread().id {
            self.yield_now();
        } else if thread.waits_for() == Wait::Resumption {
            self.wake(thread);
        }
    }
}
