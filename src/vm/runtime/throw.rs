//! Exceptions that the VM throws.

use std::fmt;

use crate::vm::{Klass, Obj, Ref, Vm};

/// A `Throwable` on its way up the stack.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Exception(pub Obj);

pub type Throws<T> = Result<T, Exception>;

impl Exception {
    /// Whether it is an instance of the boot loader's class of this name.
    pub fn is(self, class: &str) -> bool {
        self.0.klass().extends(class)
    }

    pub fn message(self) -> Option<String> {
        self.0.field::<Ref>("detailMessage").map(Obj::text)
    }

    pub fn cause(self) -> Option<Self> {
        self.0
            .field::<Ref>("cause")
            .filter(|&cause| cause != self.0)
            .map(Self)
    }

    /// The class and the message, without running any Java code.
    pub fn summary(self) -> String {
        let class = self.0.klass().java_name();
        self.message()
            .map_or_else(|| class.clone(), |message| format!("{class}: {message}"))
    }
}

impl fmt::Debug for Exception {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.summary())
    }
}

impl Vm {
    /// A new exception of the boot loader's class `class`, or whatever making it throws.
    #[cold]
    pub fn throw(&self, class: &str, message: &str) -> Exception {
        self.throw_caused(class, Some(message), None)
    }

    /// As [`Vm::throw`], without a message.
    #[cold]
    pub fn throw_bare(&self, class: &str) -> Exception {
        self.throw_caused(class, None, None)
    }

    #[cold]
    pub fn null_pointer(&self) -> Exception {
        self.throw_bare("java/lang/NullPointerException")
    }

    /// The error for something that a real JVM does and this one does not.
    #[cold]
    pub fn unsupported(&self, what: &str) -> Exception {
        self.throw(
            "java/lang/UnsupportedOperationException",
            &format!("classproof does not support {what}"),
        )
    }

    #[cold]
    pub fn throw_caused(
        &self,
        class: &str,
        message: Option<&str>,
        cause: Option<Exception>,
    ) -> Exception {
        if !self.can_throw.get() {
            self.abandon(format!("{class}: {}", message.unwrap_or_default()));
        }
        self.boot_class(class)
            .and_then(|klass| self.new_throwable(klass, message, cause))
            .unwrap_or_else(|other| other)
    }

    /// An exception of a class whose constructor takes only the cause.
    pub fn wrap(&self, class: &str, cause: Exception) -> Exception {
        self.construct(
            class,
            "(Ljava/lang/Throwable;)V",
            &[self.keep(cause.0).into()],
        )
        .map_or_else(|other| other, Exception)
    }

    fn new_throwable(
        &self,
        klass: Klass,
        message: Option<&str>,
        cause: Option<Exception>,
    ) -> Throws<Exception> {
        let cause = cause.map(|cause| self.keep(cause.0));
        let error = match message {
            Some(message) => self.instantiate(
                klass,
                "(Ljava/lang/String;)V",
                &[self.new_string(message)?.into()],
            )?,
            None => self.instantiate(klass, "()V", &[])?,
        };
        if cause.is_some() {
            error.set_field("cause", cause);
        }
        Ok(Exception(error))
    }

    /// Makes an error without running its constructor, for which there may be no room.
    fn new_resource_error(&self, class: &str, message: Option<&str>) -> Throws<Exception> {
        let error = self.new_object(self.boot_class(class)?)?;
        error.set_field(
            "detailMessage",
            message
                .map(|message| self.new_string(message))
                .transpose()?,
        );
        error.set_field("cause", Some(error));
        self.fill_in_backtrace(error)?;
        Ok(Exception(error))
    }

    #[cold]
    pub fn stack_overflow(&self) -> Exception {
        self.new_resource_error("java/lang/StackOverflowError", None)
            .unwrap_or_else(|other| other)
    }

    #[cold]
    pub fn out_of_memory(&self, message: &str) -> Exception {
        if self.flags.exits_when_out_of_memory {
            self.exit_out_of_memory(message);
        }
        if self.is_out_of_memory.replace(true) || !self.can_throw.get() {
            self.abandon(format!("java.lang.OutOfMemoryError: {message}"));
        }
        let error = self.new_resource_error("java/lang/OutOfMemoryError", Some(message));
        self.is_out_of_memory.set(false);
        error.unwrap_or_else(|other| other)
    }

    #[cold]
    pub fn index_out_of_bounds(&self, index: i32, length: usize) -> Exception {
        self.throw(
            "java/lang/ArrayIndexOutOfBoundsException",
            &format!("Index {index} out of bounds for length {length}"),
        )
    }

    #[cold]
    pub fn bad_cast(&self, from: Klass, to: Klass) -> Exception {
        let [from_info, to_info] = [from, to].map(|klass| klass.info());
        let whereabouts = from_info.whereabouts_with(&to_info);
        self.throw(
            "java/lang/ClassCastException",
            &format!("class {from_info} cannot be cast to class {to_info} ({whereabouts})"),
        )
    }
}
