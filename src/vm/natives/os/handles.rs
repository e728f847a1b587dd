//! Rust values that Java objects refer to by number. Those that are left are dropped with the VM.

use std::cell::{Cell, RefCell};

use hashbrown::HashMap;

use crate::vm::{Throws, Vm};

struct Table<T> {
    values: RefCell<HashMap<i64, T>>,
    last: Cell<i64>,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self {
            values: RefCell::default(),
            last: Cell::default(),
        }
    }
}

/// Gives a number that is not zero.
pub fn insert<T: 'static>(vm: &Vm, value: T) -> i64 {
    let table = vm.native_state::<Table<T>>();
    table.last.update(|last| last + 1);
    table.values.borrow_mut().insert(table.last.get(), value);
    table.last.get()
}

/// `action` must run no Java code.
pub fn with<T: 'static, R>(vm: &Vm, handle: i64, action: impl FnOnce(&mut T) -> R) -> Throws<R> {
    let outcome = vm
        .native_state::<Table<T>>()
        .values
        .borrow_mut()
        .get_mut(&handle)
        .map(action);
    outcome.ok_or_else(|| vm.null_pointer())
}

pub fn remove<T: 'static>(vm: &Vm, handle: i64) {
    vm.native_state::<Table<T>>()
        .values
        .borrow_mut()
        .remove(&handle);
}
