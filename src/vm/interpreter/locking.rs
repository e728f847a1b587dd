//! Structured locking (JVMS 2.11.10): a frame may leave only the monitors that it entered, and must leave them all.

use super::stack::{Frame, Stack};
use crate::vm::{Exception, Obj, Vm};

impl Stack {
    /// Notes that `frame`, the top one, has entered a monitor.
    pub(super) fn note_entry(&self, frame: &mut Frame, object: Obj) {
        // On HotSpot it takes the place of a synchronized method's own, if that has been left.
        if frame.method.holds_monitor() && frame.monitor.is_none() {
            frame.monitor = Some(object);
        } else {
            self.entered.borrow_mut().push((frame, object));
        }
    }

    /// False unless `frame`, the top one, has entered this monitor.
    pub(super) fn note_exit(&self, frame: &mut Frame, object: Obj) -> bool {
        let mut entered = self.entered.borrow_mut();
        let mut own = entered
            .iter()
            .enumerate()
            .rev()
            .take_while(|(_, entry)| std::ptr::eq(entry.0, frame));
        if let Some((position, _)) = own.find(|(_, entry)| entry.1 == object) {
            entered.remove(position);
            return true;
        }
        frame.method.holds_monitor() && frame.monitor.take_if(|own| *own == object).is_some()
    }

    /// Whether `frame`, the top one, is in a monitor that it entered with `monitorenter`.
    pub(super) fn has_entered(&self, frame: *const Frame) -> bool {
        self.entered
            .borrow()
            .last()
            .is_some_and(|entry| entry.0 == frame)
    }
}

impl Vm {
    /// Leaves the monitors of the top frame, which an exception is ending. Gives whether they were in order.
    pub(super) fn leave_monitors(&self, stack: &Stack, frame: Frame) -> bool {
        let top = stack.top.get().cast_const();
        let mut is_balanced = true;
        if frame.method.holds_monitor() && frame.op_index().is_some() {
            is_balanced = frame
                .monitor
                .inspect(|&own| _ = self.release_if_held(own))
                .is_some();
        }
        while let Some((_, object)) = { stack.entered.borrow_mut().pop_if(|entry| entry.0 == top) }
        {
            self.release_if_held(object);
            is_balanced = false;
        }
        is_balanced
    }

    pub(super) fn unbalanced_monitors(&self) -> Exception {
        self.throw_bare("java/lang/IllegalMonitorStateException")
    }
}
