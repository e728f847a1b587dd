//! Switching between threads, and waiting for the clock and for file descriptors when none can run.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeSet, VecDeque};
use std::io;
use std::rc::Rc;
use std::time::{Duration, Instant};

use corosensei::stack::{DefaultStack, Stack as _};
use corosensei::{Coroutine, CoroutineResult, Yielder};

use super::{Thread, Wait};
use crate::vm::interpreter::Stack;
use crate::vm::{Exit, Obj, Ref, Throws, Vm};

/// The jumps that a thread takes before another gets a turn, without a seed and at most with one.
const SLICE: u32 = 20_000;
const SEEDED_SLICE: u32 = 2_000;
/// How often file descriptors are looked at while there are threads to run.
const POLL_INTERVAL: Duration = Duration::from_micros(500);
/// A lock word has 14 bits for its owner.
const MAXIMUM_THREADS: usize = (1 << 14) - 1;
/// The native stack that must be left for Rust code between two checks, such as the verifier.
const NATIVE_RESERVE: usize = 256 << 10;

/// A thread's native side.
pub struct Context {
    coroutine: RefCell<Option<Coroutine<(), (), ()>>>,
    yielder: Cell<*const Yielder<(), ()>>,
    stack_limit: usize,
}

pub struct Scheduler {
    current: Cell<*const Thread>,
    /// By id less one.
    threads: RefCell<Vec<Option<Rc<Thread>>>>,
    runnable: RefCell<VecDeque<u32>>,
    timers: RefCell<BTreeSet<(Instant, u32)>>,
    polls: RefCell<Vec<(u32, libc::pollfd)>>,
    last_poll: Cell<Instant>,
    fuel: Cell<u32>,
    random: Option<RefCell<fastrand::Rng>>,
    exit: RefCell<Option<Exit>>,
}

impl Scheduler {
    pub fn new(seed: Option<u64>) -> Self {
        Self {
            current: Cell::new(std::ptr::null()),
            threads: RefCell::default(),
            runnable: RefCell::default(),
            timers: RefCell::default(),
            polls: RefCell::default(),
            last_poll: Cell::new(Instant::now()),
            fuel: Cell::new(SLICE),
            random: seed.map(|seed| fastrand::Rng::with_seed(seed).into()),
            exit: RefCell::default(),
        }
    }

    /// Counts a jump, and says whether the thread's turn is over.
    #[inline(always)]
    pub fn tick(&self) -> bool {
        let fuel = self.fuel.get() - 1;
        self.fuel.set(fuel);
        fuel == 0
    }

    pub fn threads(&self) -> Vec<Rc<Thread>> {
        self.threads.borrow().iter().flatten().cloned().collect()
    }

    pub fn thread(&self, id: u32) -> Option<Rc<Thread>> {
        self.threads
            .borrow()
            .get(usize::try_from(id).ok()?.checked_sub(1)?)?
            .clone()
    }

    fn wake(&self, thread: &Thread) {
        let wait = thread.wait.replace(Wait::Turn);
        if wait == Wait::Turn {
            return;
        }
        if let Some(deadline) = thread.deadline.take() {
            self.timers.borrow_mut().remove(&(deadline, thread.id));
        }
        if wait == Wait::Outside {
            self.polls.borrow_mut().retain(|(id, _)| *id != thread.id);
        }
        self.runnable.borrow_mut().push_back(thread.id);
    }

    fn next_runnable(&self) -> Option<Rc<Thread>> {
        let mut runnable = self.runnable.borrow_mut();
        let (index, fuel) = match &self.random {
            Some(random) if !runnable.is_empty() => {
                let mut random = random.borrow_mut();
                // Short turns must be common, to land between two given instructions.
                let longest = SEEDED_SLICE >> random.u32(0..10);
                (random.usize(..runnable.len()), random.u32(1..=longest))
            }
            _ => (0, SLICE),
        };
        self.fuel.set(fuel);
        self.thread(runnable.remove(index)?)
    }

    /// Wakes the threads whose time or file descriptor has come, waiting for one if none can run.
    fn poll(&self) {
        let first_timer = self.timers.borrow().first().map(|&(deadline, _)| deadline);
        let now = Instant::now();
        let is_recent = now < self.last_poll.get() + POLL_INTERVAL
            && first_timer.is_none_or(|deadline| now < deadline);
        if is_recent && !self.runnable.borrow().is_empty() {
            return;
        }
        self.last_poll.set(now);
        let timeout = match self.runnable.borrow().is_empty() {
            true => first_timer.map(|deadline| deadline.saturating_duration_since(now)),
            false => Some(Duration::ZERO),
        };
        let (ids, mut descriptors): (Vec<_>, Vec<_>) = self.polls.borrow().iter().copied().unzip();
        if !descriptors.is_empty() {
            let milliseconds = timeout.map_or(-1, |timeout| {
                timeout
                    .as_micros()
                    .div_ceil(1000)
                    .try_into()
                    .unwrap_or(i32::MAX)
            });
            // SAFETY: the pointer and the length are those of a live vector. A failure wakes no one.
            unsafe {
                libc::poll(
                    descriptors.as_mut_ptr(),
                    descriptors.len() as libc::nfds_t,
                    milliseconds,
                )
            };
        } else if let Some(timeout) = timeout.filter(|timeout| !timeout.is_zero()) {
            std::thread::sleep(timeout);
        }
        let mut due: Vec<_> = ids
            .into_iter()
            .zip(descriptors)
            .filter(|(_, polled)| polled.revents != 0)
            .map(|(id, _)| id)
            .collect();
        if first_timer.is_some() {
            due.extend(
                self.timers
                    .borrow()
                    .range(..(Instant::now(), u32::MAX))
                    .map(|&(_, id)| id),
            );
        }
        due.into_iter()
            .filter_map(|id| self.thread(id))
            .for_each(|thread| self.wake(&thread));
    }

    /// Whether anything outside the program's threads may yet wake one. The JDK's cleaner wakes every minute, and
    /// its signal handlers wait for ever, with nothing to do.
    fn expects_event(&self) -> bool {
        let is_housekeeper = |object: Obj| {
            object
                .klass()
                .is_boot_class("jdk/internal/misc/InnocuousThread")
                && object
                    .field::<Ref>("name")
                    .is_some_and(|name| name.text().contains("Cleaner"))
        };
        let counts = |id: u32| {
            self.thread(id)
                .and_then(|thread| thread.object.get())
                .is_some_and(|object| !is_housekeeper(object))
        };
        self.polls.borrow().iter().any(|&(id, _)| counts(id))
            || self.timers.borrow().iter().any(|&(_, id)| counts(id))
    }
}

impl Vm {
    #[inline(always)]
    pub fn thread(&self) -> &Thread {
        // SAFETY: the scheduler sets it before it runs any thread's code, and holds the thread while that runs.
        unsafe { &*self.scheduler.current.get() }
    }

    /// Every thread that has started and not ended.
    pub fn threads(&self) -> Vec<Rc<Thread>> {
        self.scheduler.threads()
    }

    /// Adds a thread that will run `body`. `stack_size` is as in `-Xss`.
    pub(in crate::vm) fn spawn(
        &self,
        object: Ref,
        stack_size: usize,
        body: impl FnOnce(&Self) + 'static,
    ) -> io::Result<Rc<Thread>> {
        let mut threads = self.scheduler.threads.borrow_mut();
        let slot = threads
            .iter()
            .position(Option::is_none)
            .unwrap_or(threads.len());
        if slot >= MAXIMUM_THREADS {
            return Err(io::Error::other(format!(
                "the limit is {MAXIMUM_THREADS} threads"
            )));
        }
        let native_stack = DefaultStack::new(4 * stack_size + 2 * NATIVE_RESERVE)?;
        let stack_limit = native_stack.limit().get() + NATIVE_RESERVE;
        let stack = Stack::new(stack_size)?;
        let vm: *const Self = self;
        let coroutine = Coroutine::with_stack(native_stack, move |yielder, ()| {
            // SAFETY: only `run_threads` resumes a coroutine, and it borrows the VM until it has dropped them all.
            let vm = unsafe { &*vm };
            vm.thread().context.yielder.set(yielder);
            body(vm);
        });
        let thread = Rc::new(Thread {
            id: slot as u32 + 1,
            object: Cell::new(object),
            stack,
            scoped_value_cache: Cell::new(None),
            roots: RefCell::default(),
            in_progress: RefCell::default(),
            requests: RefCell::default(),
            not_found: Cell::new(None),
            permit: Cell::new(false),
            stop_request: Cell::new(None),
            is_suspended: Cell::new(false),
            wait: Cell::new(Wait::Turn),
            deadline: Cell::new(None),
            context: Context {
                coroutine: Some(coroutine).into(),
                yielder: Cell::new(std::ptr::null()),
                stack_limit,
            },
        });
        match threads.get_mut(slot) {
            Some(vacant) => *vacant = Some(thread.clone()),
            None => threads.push(Some(thread.clone())),
        }
        self.scheduler.runnable.borrow_mut().push_back(thread.id);
        Ok(thread)
    }

    /// Runs threads until one ends the program, or none can go on.
    pub(in crate::vm) fn run_threads(&self) -> Exit {
        let scheduler = &self.scheduler;
        let exit = loop {
            if let Some(exit) = scheduler.exit.take() {
                break exit;
            }
            if scheduler.runnable.borrow().is_empty() && !scheduler.expects_event() {
                break self.deadlock();
            }
            scheduler.poll();
            let Some(thread) = scheduler.next_runnable() else {
                continue;
            };
            if thread.is_suspended.get() {
                thread.wait.set(Wait::Resumption);
                continue;
            }
            if thread.stop_request.get().is_some() {
                // Its first jump delivers the exception, unless the end of a pause does.
                scheduler.fuel.set(1);
            }
            if scheduler.current.replace(Rc::as_ptr(&thread)) != Rc::as_ptr(&thread) {
                self.revert_provisional();
            }
            let resumed = thread
                .context
                .coroutine
                .borrow_mut()
                .as_mut()
                .map(|coroutine| coroutine.resume(()));
            if resumed != Some(CoroutineResult::Yield(())) {
                scheduler.threads.borrow_mut()[thread.id as usize - 1] = None;
                self.wake_all(|wait| wait == Wait::OtherThreads);
            }
        };
        if self.ends_process {
            // Unwinding each thread would only cost time.
            std::mem::forget(scheduler.threads.take());
        }
        scheduler
            .threads
            .take()
            .into_iter()
            .flatten()
            .for_each(|thread| drop(thread.context.coroutine.take()));
        exit
    }

    fn suspend(&self) {
        // SAFETY: the yielder is on the stack of the coroutine that is running.
        unsafe { &*self.thread().context.yielder.get() }.suspend(());
    }

    /// Lets the other threads have a turn.
    #[cold]
    pub fn yield_now(&self) {
        self.scheduler
            .runnable
            .borrow_mut()
            .push_back(self.thread().id);
        self.suspend();
    }

    /// Stops the current thread until it is woken or the deadline has passed.
    pub fn block(&self, wait: Wait, deadline: Option<Instant>) {
        let thread = self.thread();
        thread.wait.set(wait);
        thread.deadline.set(deadline);
        self.scheduler
            .timers
            .borrow_mut()
            .extend(deadline.map(|deadline| (deadline, thread.id)));
        self.suspend();
    }

    /// Stops the current thread until one of the descriptors is ready for its events, the deadline has passed, or
    /// it is woken. The caller polls again to learn which.
    pub fn await_descriptors(&self, descriptors: &[libc::pollfd], deadline: Option<Instant>) {
        let id = self.thread().id;
        self.scheduler
            .polls
            .borrow_mut()
            .extend(descriptors.iter().map(|&polled| {
                (
                    id,
                    libc::pollfd {
                        revents: 0,
                        ..polled
                    },
                )
            }));
        self.block(Wait::Outside, deadline);
    }

    pub fn wake(&self, thread: &Thread) {
        self.scheduler.wake(thread);
    }

    pub fn wake_all(&self, is_over: impl Fn(Wait) -> bool) {
        let threads = self.scheduler.threads.borrow();
        threads
            .iter()
            .flatten()
            .filter(|thread| is_over(thread.wait.get()))
            .for_each(|thread| self.wake(thread));
    }

    /// Ends the program at once.
    pub fn end(&self, exit: Exit) -> ! {
        self.scheduler.exit.replace(Some(exit));
        loop {
            self.suspend();
        }
    }

    /// Throws before the thread's native stack runs out, which nested calls from Rust into Java use.
    #[inline]
    pub fn check_native_stack(&self) -> Throws<()> {
        if stack_pointer() < self.thread().context.stack_limit {
            Err(self.stack_overflow())
        } else {
            Ok(())
        }
    }
}

#[inline(always)]
fn stack_pointer() -> usize {
    psm::stack_pointer().addr()
}
