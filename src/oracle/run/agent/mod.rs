//! The JVMTI agent that writes the journal inside the real JVM. It runs no Java code and changes no class.

#[macro_use]
mod jvmti;
mod member_order;

use std::cell::Cell;
use std::ffi::{CStr, OsStr, c_char, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use jvmti::{Env, Handle, Jvm, Table};

use crate::journal::{Event, Inspector, Journal};

const VM_INIT: i32 = 50;
const VM_DEATH: i32 = 51;
const THREAD_START: i32 = 52;
const CLASS_LOAD: i32 = 55;
const CLASS_PREPARE: i32 = 56;
const EXCEPTION: i32 = 58;
const EXCEPTION_CATCH: i32 = 59;
const BREAKPOINT: i32 = 62;

static JOURNAL: OnceLock<Journal> = OnceLock::new();
static IS_VARIED: AtomicBool = AtomicBool::new(false);

thread_local! {
    /// The JVM starts some threads before it sends any event.
    static IS_NAMED: Cell<bool> = const { Cell::new(false) };
}

/// The JVM calls this before it loads any class. `options` is the journal's path, after `varied:` in a repeated run.
///
/// # Safety
/// `vm` is a `JavaVM`, and `options` is a C string.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn Agent_OnLoad(vm: Table, options: *const c_char, _: *mut c_void) -> i32 {
    // SAFETY: as the caller promises.
    let options = unsafe { CStr::from_ptr(options) }.to_bytes();
    let varied = options.strip_prefix(b"varied:");
    IS_VARIED.store(varied.is_some(), Ordering::Relaxed);
    let path = Path::new(OsStr::from_bytes(varied.unwrap_or(options)));
    let Ok(journal) = Journal::open(path) else {
        return -1;
    };
    JOURNAL
        .get_or_init(|| journal)
        .write(jvmti::thread_number(), &[Event::Thread { name: "main" }]);
    IS_NAMED.set(true);
    let callbacks = [
        (VM_DEATH, on_death as *const c_void),
        (THREAD_START, on_thread_start as _),
        (CLASS_LOAD, on_load as _),
        (CLASS_PREPARE, on_prepare as _),
        // The JVM reports no throw that follows one which it handled itself, such as the NoClassDefFoundError after a
        // loader's ClassNotFoundException. Such an error shows when it is caught, or when it has ended its thread.
        (EXCEPTION, on_exception as _),
        (EXCEPTION_CATCH, on_exception as _),
        (VM_INIT, on_init as _),
        (BREAKPOINT, on_uncaught as _),
    ];
    // SAFETY: each function has the parameters that JVMTI gives its event, or the first few of them.
    unsafe { jvmti::listen(vm, &callbacks) }
}

fn observe(jvm: Jvm, thread: Option<Handle>, action: impl FnOnce(&Journal, &Jvm)) {
    let Some(journal) = JOURNAL.get() else { return };
    if let Some(thread) = thread.filter(|_| !IS_NAMED.replace(true)) {
        journal.thread_started(&jvm, thread);
    }
    action(journal, &jvm);
}

extern "C" fn on_death(tool: Env, native: Env) {
    observe(Jvm { tool, native }, None, Journal::exiting);
}

extern "C" fn on_thread_start(tool: Env, native: Env, thread: Option<Handle>) {
    IS_NAMED.set(false);
    observe(Jvm { tool, native }, thread, |_, _| {});
}

extern "C" fn on_load(tool: Env, native: Env, thread: Option<Handle>, class: Handle) {
    observe(Jvm { tool, native }, thread, |journal, jvm| {
        journal.loaded(jvm, class)
    });
}

extern "C" fn on_prepare(tool: Env, native: Env, thread: Option<Handle>, class: Handle) {
    observe(Jvm { tool, native }, thread, |journal, jvm| {
        journal.linked(jvm, class)
    });
}

extern "C" fn on_exception(
    tool: Env,
    native: Env,
    thread: Option<Handle>,
    _: *mut c_void,
    _: i64,
    thrown: Handle,
) {
    observe(Jvm { tool, native }, thread, |journal, jvm| {
        journal.thrown(jvm, thrown)
    });
}

extern "C" fn on_init(tool: Env, native: Env, main_thread: Handle) {
    let jvm = Jvm { tool, native };
    jvm.break_at(jvm.class_of(main_thread), "dispatchUncaughtException");
    if IS_VARIED.load(Ordering::Relaxed) {
        jvm.list_members_in_file_order();
    }
}

extern "C" fn on_uncaught(tool: Env, native: Env, thread: Option<Handle>) {
    observe(Jvm { tool, native }, thread, |journal, jvm| {
        jvm.local(1)
            .into_iter()
            .for_each(|thrown| journal.thrown(jvm, thrown));
    });
}
