//! The VM's side of the initialisation protocol (JVMS 5.5).

use super::remembered::Remembered;
use crate::link::{self, ClassRef, Executor};
use crate::vm::threads::Wait;
use crate::vm::{Exception, Klass, Obj, Ref, Throws, Vm};

const INITIALISER_ERROR: &str = "java/lang/ExceptionInInitializerError";

impl Vm {
    #[inline]
    pub fn initialise(&self, klass: Klass) -> Throws<()> {
        if klass.is_initialised.get() {
            Ok(())
        } else {
            link::initialise(self, &klass)
        }
    }

    /// Loads and initialises a class of the boot loader.
    pub fn initialised_class(&self, name: &str) -> Throws<Klass> {
        let klass = self.boot_class(name)?;
        self.initialise(klass)?;
        Ok(klass)
    }

    /// What later uses of a failed class give as their cause: the failure in words, with its stack trace, so that
    /// it keeps no class alive.
    fn describe_failure(&self, failure: Exception) -> Throws<Obj> {
        let thread = self.thread().name();
        let error = self
            .throw(
                INITIALISER_ERROR,
                &format!("Exception {} [in thread \"{thread}\"]", failure.summary()),
            )
            .0;
        let trace = self.call_virtual(
            failure.0,
            "getStackTrace",
            "()[Ljava/lang/StackTraceElement;",
            &[],
        )?;
        error.set_field("stackTrace", trace.object());
        error.set_field::<Ref>("backtrace", None);
        Ok(error)
    }
}

impl Executor for Vm {
    fn thread_id(&self) -> u64 {
        self.thread().id.into()
    }

    fn await_initialisation(&self, class: &ClassRef<Self>, _initialiser: u64) -> Throws<()> {
        self.block(Wait::Class(Klass::of(class)), None);
        Ok(())
    }

    fn begin_initialisation(&self, class: &ClassRef<Self>) -> Throws<()> {
        if let Some(observer) = &self.observer {
            observer.initialising(self, Klass::of(class));
        }
        self.check_native_stack()
    }

    fn run_initialiser(&self, class: &ClassRef<Self>) -> Throws<()> {
        if let Some(observer) = &self.observer {
            observer.running_initialiser(self, Klass::of(class));
        }
        match class
            .declared_method(b"<clinit>", b"()V")
            .filter(|method| method.member.access.is_static())
        {
            Some(method) => self.invoke(method.into(), &[]).map(drop),
            None => Ok(()),
        }
    }

    fn end_initialisation(&self, class: &ClassRef<Self>, failure: Option<&Exception>) {
        let klass = Klass::of(class);
        klass.is_initialised.set(failure.is_none());
        self.settle_provisional(klass);
        if let Some(cause) = failure.and_then(|&failure| self.describe_failure(failure).ok()) {
            klass.held.borrow_mut().push(cause);
            klass.initialisation_failure.set(Some(cause));
        }
        if let Some(observer) = &self.observer {
            observer.initialised(self, klass, failure.copied());
        }
        self.wake_all(|wait| wait == Wait::Class(klass));
    }

    fn wrap_initialiser_error(&self, thrown: Exception) -> Exception {
        if thrown.is("java/lang/Error") {
            thrown
        } else {
            self.wrap(INITIALISER_ERROR, thrown)
        }
    }

    fn failed_class_error(&self, class: &ClassRef<Self>) -> Exception {
        let klass = Klass::of(class);
        let message = format!("Could not initialize class {}", klass.java_name());
        let error = self.throw_caused(
            "java/lang/NoClassDefFoundError",
            Some(&message),
            klass.initialisation_failure.get().map(Exception),
        );
        if let Some(observer) = &self.observer {
            observer.used_failed_class(self, klass, error);
        }
        error
    }

    fn recall_failure(&self, class: &ClassRef<Self>, reference: u64) -> Option<Exception> {
        let remembered = Klass::of(class)
            .failures
            .borrow()
            .get(&reference)
            .cloned()?;
        Some(self.repeat(&remembered))
    }

    fn remember_failure(&self, class: &ClassRef<Self>, reference: u64, error: &Exception) {
        if error.is("java/lang/LinkageError") {
            let klass = Klass::of(class);
            klass
                .failures
                .borrow_mut()
                .insert(reference, Remembered::of(*error, klass, reference));
        }
    }
}
