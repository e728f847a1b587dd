//! `jdk.internal.misc.Signal`. The handler writes the signal's number to a pipe, which a thread of the VM reads.
//!
//! That thread has no `Thread` object while it only waits for a signal to shut down, so the scheduler does not take
//! it for a way out of a deadlock.

use std::cell::{Cell, OnceCell};
use std::io::{self, Write};
use std::os::fd::{AsRawFd, OwnedFd};
use std::rc::Rc;
use std::sync::atomic::{AtomicI32, Ordering};

use rustix::event::PollFlags;
use rustix::io::Errno;
use rustix::pipe::PipeFlags;

use super::blocking;
use super::raw::{Fd, checked};
use crate::vm::natives::{Class, native};
use crate::vm::{Obj, Ref, Thread, Throws, Vm};

const SIGNAL: &str = "jdk/internal/misc/Signal";

pub const CLASSES: &[Class] = &[(
    SIGNAL,
    &[
        native("findSignal0", find),
        native("handle0", handle),
        native("raise0", raise_signal),
    ],
)];

/// How the JDK numbers handlers.
const REFUSED: i64 = -1;
const DEFAULT: i64 = 0;
const IGNORE: i64 = 1;
const JAVA: i64 = 2;

const RESERVED: [i32; 4] = [libc::SIGQUIT, libc::SIGFPE, libc::SIGILL, libc::SIGSEGV];
const SHUTDOWN: [i32; 3] = [libc::SIGHUP, libc::SIGINT, libc::SIGTERM];

#[rustfmt::skip]
const NAMES: &[(&str, i32)] = &[
    ("HUP", libc::SIGHUP), ("INT", libc::SIGINT), ("QUIT", libc::SIGQUIT), ("ILL", libc::SIGILL),
    ("TRAP", libc::SIGTRAP), ("ABRT", libc::SIGABRT), ("BUS", libc::SIGBUS), ("FPE", libc::SIGFPE),
    ("KILL", libc::SIGKILL), ("USR1", libc::SIGUSR1), ("SEGV", libc::SIGSEGV), ("USR2", libc::SIGUSR2),
    ("PIPE", libc::SIGPIPE), ("ALRM", libc::SIGALRM), ("TERM", libc::SIGTERM), ("STKFLT", libc::SIGSTKFLT),
    ("CHLD", libc::SIGCHLD), ("CONT", libc::SIGCONT), ("STOP", libc::SIGSTOP), ("TSTP", libc::SIGTSTP),
    ("TTIN", libc::SIGTTIN), ("TTOU", libc::SIGTTOU), ("URG", libc::SIGURG), ("XCPU", libc::SIGXCPU),
    ("XFSZ", libc::SIGXFSZ), ("VTALRM", libc::SIGVTALRM), ("PROF", libc::SIGPROF), ("WINCH", libc::SIGWINCH),
    ("IO", libc::SIGIO), ("PWR", libc::SIGPWR), ("SYS", libc::SIGSYS),
];

const DISPATCHER_STACK: usize = 256 << 10;

static PIPE: AtomicI32 = AtomicI32::new(Fd::CLOSED.0);

#[derive(Default)]
struct Dispatcher {
    thread: OnceCell<Rc<Thread>>,
    /// Whether the program has a handler of its own, and so may rightly wait for nothing but a signal.
    is_awaited: Cell<bool>,
}

fn find(_: &Vm, name: String) -> i32 {
    let found = NAMES.iter().find(|(known, _)| *known == name);
    found.map_or(-1, |&(_, number)| number)
}

fn raise_signal(_: &Vm, number: i32) {
    // SAFETY: it takes no pointer.
    unsafe { libc::raise(number) };
}

extern "C" fn note(number: i32) {
    // A full pipe drops the signal, as the system does with one that is pending already.
    let _ = rustix::io::write(Fd(PIPE.load(Ordering::Relaxed)), &[number as u8]);
}

/// Sets what a signal does, and gives what it did. Both are as the JDK numbers handlers.
fn install(number: i32, handler: i64) -> Result<i64, Errno> {
    // SAFETY: zeros are an empty action, `note` makes only one system call, and the old handler is never called.
    let old = unsafe {
        let [mut action, mut old]: [libc::sigaction; 2] = std::mem::zeroed();
        action.sa_flags = libc::SA_RESTART;
        action.sa_sigaction = match handler {
            DEFAULT => libc::SIG_DFL,
            IGNORE => libc::SIG_IGN,
            _ => note as *const () as usize,
        };
        checked(libc::sigaction(number, &action, &mut old))?;
        old
    };
    Ok(match old.sa_sigaction {
        libc::SIG_DFL => DEFAULT,
        libc::SIG_IGN => IGNORE,
        _ => JAVA,
    })
}

/// Gives the old handler.
fn handle(vm: &Vm, number: i32, handler: i64) -> i64 {
    if !vm.ends_process || RESERVED.contains(&number) || start_dispatcher(vm).is_none() {
        return REFUSED;
    }
    match install(number, handler) {
        // Under `nohup`, the signal stays ignored.
        Ok(IGNORE) if SHUTDOWN.contains(&number) => {
            install(number, IGNORE).map_or(REFUSED, |_| IGNORE)
        }
        old => old.unwrap_or(REFUSED),
    }
}

fn start_dispatcher(vm: &Vm) -> Option<()> {
    let dispatcher = vm.native_state::<Dispatcher>();
    if let Some(thread) = dispatcher.thread.get() {
        if vm
            .thread()
            .stack
            .locations()
            .any(|at| at.method.klass.is_boot_class("sun/misc/Signal"))
        {
            dispatcher.is_awaited.set(true);
            vm.wake(thread);
        }
        return Some(());
    }
    let main_group = vm
        .thread_fields(vm.thread().object.get()?)?
        .field::<Ref>("group");
    let group =
        vm.keep_for_ever(std::iter::successors(main_group, |group| group.field("parent")).last()?);
    let (reader, writer) =
        rustix::pipe::pipe_with(PipeFlags::CLOEXEC | PipeFlags::NONBLOCK).ok()?;
    let thread = vm
        .spawn(None, DISPATCHER_STACK, move |vm| {
            dispatch_for_ever(vm, &reader, group)
        })
        .ok()?;
    PIPE.store(Fd::from(writer).0, Ordering::Relaxed);
    install(libc::SIGQUIT, JAVA).ok()?;
    dispatcher.thread.set(thread).ok()
}

fn dispatch_for_ever(vm: &Vm, pipe: &OwnedFd, group: Obj) {
    let dispatcher = vm.native_state::<Dispatcher>();
    loop {
        let mut number = [0];
        let received = match rustix::io::read(pipe, &mut number) {
            Ok(1) => Some(i32::from(number[0])),
            _ => None,
        };
        if received == Some(libc::SIGQUIT) {
            // There is nowhere to report a failure.
            let _ = print_threads(vm, &mut io::stdout().lock());
        } else if received.is_some() || dispatcher.is_awaited.get() {
            let failure = vm.scoped(|| dispatch(vm, group, received)).err();
            if failure.is_some() || !dispatcher.is_awaited.get() {
                vm.detach_thread(failure);
                vm.thread().object.set(None);
            }
        }
        blocking::poll(vm, Fd(pipe.as_raw_fd()), PollFlags::IN, None);
    }
}

fn dispatch(vm: &Vm, group: Obj, number: Option<i32>) -> Throws<()> {
    if vm.thread().object.get().is_none() {
        vm.attach_thread(group, "Signal Dispatcher")?;
        let fields = vm
            .thread()
            .object
            .get()
            .and_then(|thread| vm.thread_fields(thread));
        fields
            .into_iter()
            .for_each(|fields| fields.set_field("daemon", 1u8));
    }
    number.map_or(Ok(()), |number| {
        vm.call_static(SIGNAL, "dispatch", "(I)V", &[number.into()])
            .map(drop)
    })
}

/// What SIGQUIT does on HotSpot, after which the program goes on.
fn print_threads(vm: &Vm, output: &mut impl Write) -> io::Result<()> {
    writeln!(output, "Full thread dump classproof:")?;
    for thread in vm
        .threads()
        .iter()
        .filter(|thread| thread.object.get().is_some())
    {
        writeln!(
            output,
            "\n{:?}{}",
            thread.name(),
            if vm.is_daemon(thread) { " daemon" } else { "" }
        )?;
        thread
            .stack
            .locations()
            .filter(|at| !at.method.is_hidden())
            .try_for_each(|at| writeln!(output, "\tat {at}"))?;
    }
    writeln!(output)
}
