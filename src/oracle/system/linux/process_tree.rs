//! A program and every process that it starts, which end together.
//!
//! A process can leave its group and its session, but not its ancestors. So a keeper stands between us and the
//! program, and adopts each orphan among its descendants. It kills them all when the program ends, when we ask, and
//! when we die.
//!
//! The keeper is a fork that never calls exec. Since we have threads, it must neither allocate nor lock.

use std::os::unix::process::CommandExt;
use std::process::{self, Child, ChildStdin, Command, ExitStatus};
use std::{io, mem, ptr};

use libc::{c_int, pid_t, sigset_t};

use super::{checked, shield_from_terminal, signal_at_death_of};

/// The signal that tells the keeper to end everything.
const STOP: c_int = libc::SIGTERM;

/// Dropping it returns once every process in it has ended.
pub struct ProcessTree {
    keeper: Child,
}

impl ProcessTree {
    /// The tree also ends with the thread that calls this.
    pub fn spawn(mut command: Command) -> io::Result<Self> {
        let parent = process::id();
        shield_from_terminal(&mut command);
        // SAFETY: `split` neither allocates nor locks.
        unsafe { command.pre_exec(move || split(parent)) };
        let keeper = command.spawn()?;
        Ok(Self { keeper })
    }

    pub fn take_input(&mut self) -> Option<ChildStdin> {
        self.keeper.stdin.take()
    }

    /// How the program ended, if it has.
    pub fn try_wait(&mut self) -> io::Result<Option<ExitStatus>> {
        self.keeper.try_wait()
    }
}

impl Drop for ProcessTree {
    fn drop(&mut self) {
        if let Ok(None) = self.keeper.try_wait() {
            // SAFETY: no memory is involved. The keeper has not been reaped, so the number is still its own.
            unsafe { libc::kill(self.keeper.id() as pid_t, STOP) };
            let _ = self.keeper.wait();
        }
    }
}

/// Forks. The child returns, to become the program, and the parent stays as its keeper.
fn split(parent: u32) -> io::Result<()> {
    let inherited = block_only(&all_signals());
    signal_at_death_of(parent, STOP)?;
    // SAFETY: this request takes a number and touches no memory.
    checked(unsafe { libc::prctl(libc::PR_SET_CHILD_SUBREAPER, 1 as libc::c_ulong) })?;
    let keeper = process::id();
    // SAFETY: this process has one thread.
    match checked(unsafe { libc::fork() })? {
        0 => {
            block_only(&inherited);
            // A program that kills its own group must not take the keeper with it.
            // SAFETY: no memory is involved.
            checked(unsafe { libc::setpgid(0, 0) })?;
            signal_at_death_of(keeper, libc::SIGKILL)
        }
        program => {
            close_all_files();
            let status = wait_for(program);
            kill_descendants();
            end_as(status)
        }
    }
}

fn all_signals() -> sigset_t {
    // SAFETY: zeros are a valid set, and `sigfillset` writes only to that.
    unsafe {
        let mut signals = mem::zeroed();
        libc::sigfillset(&mut signals);
        signals
    }
}

/// Returns the signals that were blocked before.
fn block_only(signals: &sigset_t) -> sigset_t {
    let mut before = *signals;
    // SAFETY: both pointers are to live sets.
    unsafe { libc::sigprocmask(libc::SIG_SETMASK, signals, &mut before) };
    before
}

/// Whoever waits for the end of a pipe that the keeper inherited would wait for ever, `Command::spawn` among them.
fn close_all_files() {
    // SAFETY: the keeper never returns to the code that owns these files.
    unsafe {
        if libc::syscall(libc::SYS_close_range, 0, c_int::MAX, 0) != 0 {
            for file in 0..libc::sysconf(libc::_SC_OPEN_MAX) {
                libc::close(file as c_int);
            }
        }
    }
}

/// The program's wait status, once it has ended by itself or been stopped.
fn wait_for(program: pid_t) -> c_int {
    let (signals, mut status) = (all_signals(), 0);
    loop {
        // SAFETY: the pointers are null or to live locals. The program has not been reaped when it is killed.
        unsafe {
            match libc::waitpid(-1, &mut status, libc::WNOHANG) {
                ended if ended == program => return status,
                // An orphan has ended.
                1.. => {}
                _ => {
                    if libc::sigwaitinfo(&signals, ptr::null_mut()) == STOP {
                        libc::kill(program, libc::SIGKILL);
                    }
                }
            }
        }
    }
}

/// The children of a process that is killed become the keeper's, so this goes on until it has none.
fn kill_descendants() {
    let mut buffer = [0; 4096];
    loop {
        let mut killed = 0;
        for child in children(&mut buffer) {
            // SAFETY: no memory is involved. The child has not been reaped, so the number is still its own.
            killed += usize::from(unsafe { libc::kill(child, libc::SIGKILL) } == 0);
        }
        if killed == 0 {
            return;
        }
        for _ in 0..killed {
            // SAFETY: the status may be null.
            unsafe { libc::waitpid(-1, ptr::null_mut(), 0) };
        }
    }
}

/// As many of this thread's children as fit in `buffer`.
fn children(buffer: &mut [u8]) -> impl Iterator<Item = pid_t> {
    // SAFETY: the path is a C string, and the read stays within the buffer.
    let length = unsafe {
        let file = libc::open(c"/proc/thread-self/children".as_ptr(), libc::O_RDONLY);
        let length = libc::read(file, buffer.as_mut_ptr().cast(), buffer.len());
        libc::close(file);
        usize::try_from(length).unwrap_or(0)
    };
    // A space follows each number, unless the number was cut short.
    let list = str::from_utf8(&buffer[..length]).unwrap_or_default();
    list.split_inclusive(' ')
        .filter_map(|number| number.strip_suffix(' ')?.parse().ok())
}

/// Ends the keeper as the program ended, so that our caller sees the program's status.
fn end_as(status: c_int) -> ! {
    // SAFETY: the pointers are to live locals, and nothing of this process is used afterwards.
    unsafe {
        if libc::WIFSIGNALED(status) {
            let (signal, mut others) = (libc::WTERMSIG(status), all_signals());
            libc::prctl(libc::PR_SET_DUMPABLE, 0 as libc::c_ulong);
            libc::signal(signal, libc::SIG_DFL);
            libc::sigdelset(&mut others, signal);
            block_only(&others);
            libc::kill(libc::getpid(), signal);
        }
        libc::_exit(libc::WEXITSTATUS(status))
    }
}
