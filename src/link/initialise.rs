//! The initialisation protocol (JVMS 5.5), and the memory of failed resolutions, for hosts that run code.

use super::{ClassRef, Host, link};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InitState {
    NotStarted,
    /// By the thread with this id.
    Running(u64),
    Done,
    Failed,
}

/// A host that runs code.
pub trait Executor: Host {
    fn thread_id(&self) -> u64;

    /// Blocks the current thread, perhaps not for long enough, while `initialiser` initialises `class`.
    fn await_initialisation(
        &self,
        class: &ClassRef<Self>,
        initialiser: u64,
    ) -> Result<(), Self::Error>;

    /// The current thread has taken on `class`. Supertypes are initialised through here, so a host can bound the depth.
    fn begin_initialisation(&self, class: &ClassRef<Self>) -> Result<(), Self::Error>;

    /// Runs `<clinit>`, if there is one.
    fn run_initialiser(&self, class: &ClassRef<Self>) -> Result<(), Self::Error>;

    /// The class is now initialised, or has failed with this error. Wakes the threads that wait for it.
    fn end_initialisation(&self, class: &ClassRef<Self>, failure: Option<&Self::Error>);

    /// ExceptionInInitializerError around `thrown`, unless that is an Error.
    fn wrap_initialiser_error(&self, thrown: Self::Error) -> Self::Error;

    /// The NoClassDefFoundError for using a class whose initialisation failed.
    fn failed_class_error(&self, class: &ClassRef<Self>) -> Self::Error;

    /// A repeat of the error remembered for one of `class`'s references.
    fn recall_failure(&self, class: &ClassRef<Self>, reference: u64) -> Option<Self::Error>;

    /// Remembers `error` for one of `class`'s references, if it is a LinkageError.
    fn remember_failure(&self, class: &ClassRef<Self>, reference: u64, error: &Self::Error);
}

/// Resolves one of `class`'s references so that a LinkageError sticks (JVMS 5.4.3). `reference` is the host's
/// key for the pool entry or the call site.
pub fn sticky<H: Executor, T>(
    host: &H,
    class: &ClassRef<H>,
    reference: u64,
    resolve: impl FnOnce() -> Result<T, H::Error>,
) -> Result<T, H::Error> {
    if let Some(error) = host.recall_failure(class, reference) {
        return Err(error);
    }
    let outcome = resolve();
    // Another thread, or a recursive attempt, may have failed meanwhile, and the first outcome stands.
    match host.recall_failure(class, reference) {
        Some(earlier) => Err(earlier),
        None => outcome.inspect_err(|error| host.remember_failure(class, reference, error)),
    }
}

/// Initialises a class. It returns early to the thread that is already doing so.
pub fn initialise<H: Executor>(host: &H, class: &ClassRef<H>) -> Result<(), H::Error> {
    link(host, class)?;
    let thread = host.thread_id();
    loop {
        let mut state = class.state.init.lock();
        let found = *state;
        if found == InitState::NotStarted {
            *state = InitState::Running(thread);
            break;
        }
        drop(state);
        match found {
            InitState::Running(other) if other != thread => {
                host.await_initialisation(class, other)?
            }
            InitState::Failed => return Err(host.failed_class_error(class)),
            _ => return Ok(()),
        }
    }
    let supertypes = host
        .begin_initialisation(class)
        .and_then(|()| initialised_before(class).try_for_each(|it| initialise(host, it)));
    let is_own_failure = supertypes.is_ok();
    let outcome = supertypes.and_then(|()| host.run_initialiser(class));
    *class.state.init.lock() = if outcome.is_ok() {
        InitState::Done
    } else {
        InitState::Failed
    };
    host.end_initialisation(class, outcome.as_ref().err());
    outcome.map_err(|thrown| {
        if is_own_failure {
            host.wrap_initialiser_error(thrown)
        } else {
            thrown
        }
    })
}

/// Step 7: the superclass, then the superinterfaces that declare a non-abstract instance method, each after its own.
/// Some may come twice.
pub fn initialised_before<H: Host>(class: &ClassRef<H>) -> impl Iterator<Item = &ClassRef<H>> {
    let (superclass, direct) = if class.is_interface() {
        (None, &[][..])
    } else {
        (class.superclass(), class.interfaces())
    };
    let interfaces = direct
        .iter()
        .filter(|interface| interface.has_default_methods)
        .flat_map(|interface| interface.all_interfaces().iter().chain([interface]))
        .filter(|interface| declares_instance_code(interface));
    superclass.into_iter().chain(interfaces)
}

fn declares_instance_code<H: Host>(interface: &ClassRef<H>) -> bool {
    let mut methods = interface.methods().flags();
    methods.any(|flags| !flags.is_abstract() && !flags.is_static())
}
