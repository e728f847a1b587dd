//! Where exceptions go, and what handlers do with them.

use super::Evaluator;
use super::body::Body;
use super::interpreter::Interpreter;
use super::run::{Mode, Start, Thrown};
use super::value::{Known, Type, Value};
use crate::bytecode::instruction::{Instruction, instructions};
use crate::bytecode::op;
use crate::check::analysis::errors::Errors;
use crate::check::analysis::program::Method;
use crate::classfile::{ClassFile, Constant, Handler};
use crate::link;
use crate::names::descriptor;
use crate::static_host::Class;

const RUNNABLE: &[u8] = b"java/lang/Runnable";
const CALLABLE: &[u8] = b"java/util/concurrent/Callable";

/// What a method does about an exception.
pub enum Handling {
    /// It goes on.
    Recovers,
    /// It ends the process, fails a future, or reports that its thread's work has failed.
    GivesUp,
    /// It throws one of these: the same exception, or another in its place.
    Throws(Vec<Type>),
}

/// Which exceptions an instruction may throw that we know nothing more of.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Risk {
    /// Any but those for a class or a member that is not as expected.
    Ordinary,
    /// Those of reflection too.
    Reflective,
    /// Linkage errors too.
    Any,
}

pub(super) fn extends(class: &Class, name: &[u8]) -> bool {
    class.ancestry().any(|it| **it.name() == *name)
}

/// The first handler at `offset` that names the exception's class or a superclass. A `finally` block names none.
fn catcher(body: &Body<'_>, offset: usize, exception: &Class) -> Option<(usize, Handler)> {
    body.handlers_at(offset).find(|(_, handler)| {
        let name = body.file.pool().class_name(handler.catch_type);
        name.is_some_and(|name| extends(exception, name))
    })
}

impl Evaluator<'_, '_> {
    /// What `method` does if its instruction at `offset` throws `exception`.
    pub fn handle(&self, method: Method, offset: u16, exception: &Type) -> Handling {
        let passes = || Handling::Throws(vec![exception.clone()]);
        let catches = self.program.summary_of(method).catches(method.index());
        let Some(body) = catches.then(|| self.body(method)).flatten() else {
            return passes();
        };
        let Some((row, handler)) = catcher(&body, offset.into(), exception) else {
            return passes();
        };
        let Some(run) = self.run(
            method,
            Start::Handling(row, exception.clone()),
            Mode::default(),
        ) else {
            return Handling::Recovers;
        };
        let mut thrown: Vec<Type> = run.throws.iter().map(|it| it.class.clone()).collect();
        if run.throws_unknown {
            // After a second look-up has failed too, what is thrown is mostly the failure of the first.
            let is_retry = extends(exception, b"java/lang/ReflectiveOperationException")
                && body.is_in_handler(offset.into());
            thrown.push(if is_retry {
                exception.clone()
            } else {
                self.exception("java/lang/RuntimeException")
            });
        }
        match run.returns {
            Some(_) if is_catch_all(&body, handler) && is_top_of_thread(&body) => Handling::GivesUp,
            Some(_) if ends_main(&body, handler) => Handling::GivesUp,
            Some(_) => Handling::Recovers,
            None if run.gives_up => Handling::GivesUp,
            None if thrown.is_empty() => Handling::Recovers,
            None => Handling::Throws(thrown),
        }
    }

    /// Whether the handler at `offset` catches anything at all, and tells other code of it.
    pub fn reports(&self, method: Method, offset: u16, exception: &Type) -> bool {
        let run = self.body(method).and_then(|body| {
            let (row, _) =
                catcher(&body, offset.into(), exception).filter(|it| is_catch_all(&body, it.1))?;
            self.run(
                method,
                Start::Handling(row, exception.clone()),
                Mode::default(),
            )
        });
        run.is_some_and(|run| run.hands_on)
    }

    /// What the use of a class throws if its initialiser throws `exception` (JVMS 5.5, step 11).
    pub fn out_of_initialiser(&self, exception: &Type) -> Type {
        if extends(exception, b"java/lang/Error") {
            exception.clone()
        } else {
            self.exception("java/lang/ExceptionInInitializerError")
        }
    }
}

impl Interpreter<'_, '_, '_> {
    fn enter_handler(&mut self, handler: Handler, exception: Value) {
        let stack = std::mem::replace(&mut self.frame.stack, vec![exception]);
        self.jump(handler.target.into());
        self.frame.stack = stack;
    }

    /// The instruction at hand may throw this.
    pub fn raise(&mut self, thrown: Thrown) {
        let body = self.body;
        self.run.failed_probes |= if thrown.kind.is_empty() {
            Errors::NONE
        } else {
            thrown.kind.as_doubt()
        };
        self.has_asked |= !thrown.kind.is_empty();
        let catcher = catcher(body, self.offset, &thrown.class);
        if !self.is_following_handler() {
            let before = body
                .handlers_at(self.offset)
                .take_while(|it| Some(*it) != catcher);
            for (_, handler) in before.filter(|it| it.1.catch_type == 0) {
                self.enter_handler(handler, Known::Object.into());
            }
        }
        if let Some((_, handler)) = catcher {
            let mut exception = Value::from(Known::Instance(thrown.class));
            exception.origins.caught = thrown.is_caught;
            self.enter_handler(handler, exception);
        } else if self.is_in_ordinary_code() && !thrown.is_caught {
            self.run.returns = Some(Value::default());
        } else if !self.run.throws.contains(&thrown) {
            self.run.throws.push(thrown);
        }
    }

    /// `athrow`. An exception that is thrown after a probe has failed stands for that failure.
    pub fn throw(&mut self, exception: &Value) {
        let Known::Instance(class) = &exception.known else {
            if self.is_in_ordinary_code() && !exception.origins.caught {
                self.run.returns = Some(Value::default());
            }
            self.run.throws_unknown = true;
            let is_after_probe = !self.run.failed_probes.is_empty();
            return self.risk(if is_after_probe {
                Risk::Any
            } else {
                Risk::Ordinary
            });
        };
        self.raise(Thrown {
            class: class.clone(),
            kind: self.run.failed_probes,
            is_caught: exception.origins.caught,
        });
    }

    pub fn is_following_handler(&self) -> bool {
        matches!(self.start, Start::Handling(..))
    }

    /// The instruction at hand may throw anything that `risk` covers.
    pub fn risk(&mut self, risk: Risk) {
        if self.is_following_handler() {
            return;
        }
        let body = self.body;
        for (_, handler) in body.handlers_at(self.offset) {
            if self.risk_needed_for(handler) <= risk {
                self.enter_handler(handler, Known::Object.into());
            }
        }
    }

    fn risk_needed_for(&self, handler: Handler) -> Risk {
        let loader = self.body.summary.class.loader();
        let name = self.body.file.pool().class_name(handler.catch_type);
        match name.and_then(|name| link::load(self.program.host, loader, name).ok()) {
            Some(class) => risk_of(&class),
            None => Risk::Ordinary,
        }
    }

    pub fn catches_linkage_errors(&self) -> bool {
        let mut handlers = self.body.handlers_at(self.offset);
        handlers.any(|(_, it)| is_catch_all(self.body, it) || self.risk_needed_for(it) == Risk::Any)
    }

    /// Whether a handler around the instruction at hand names a class.
    pub fn is_attempting(&self) -> bool {
        self.body
            .handlers_at(self.offset)
            .any(|it| it.1.catch_type != 0)
    }
}

/// What it takes for a handler of this class to run.
pub(super) fn risk_of(caught: &Class) -> Risk {
    match &**caught.name() {
        // A missing native library and an initialiser that throws are beyond what we predict.
        b"java/lang/UnsatisfiedLinkError" | b"java/lang/ExceptionInInitializerError" => {
            Risk::Ordinary
        }
        b"java/lang/ClassNotFoundException"
        | b"java/lang/NoSuchMethodException"
        | b"java/lang/NoSuchFieldException" => Risk::Reflective,
        b"java/util/ServiceConfigurationError" => Risk::Any,
        _ if extends(caught, b"java/lang/LinkageError") => Risk::Any,
        _ => Risk::Ordinary,
    }
}

fn is_catch_all(body: &Body<'_>, handler: Handler) -> bool {
    matches!(
        body.file.pool().class_name(handler.catch_type),
        Some(b"java/lang/Throwable" | b"java/lang/Error")
    )
}

/// Whether a handler for `Exception` is around all that is left of a `main` method.
fn ends_main(body: &Body<'_>, handler: Handler) -> bool {
    if body.member().name != b"main"
        || body.file.pool().class_name(handler.catch_type) != Some(b"java/lang/Exception")
    {
        return false;
    }
    let rest = body.reachable(&[handler.end.into()], |_| true);
    let is_end =
        |it: Instruction<'_>| !rest[it.offset] || matches!(it.opcode, op::GOTO | op::RETURN);
    handler.end == handler.target || instructions(body.bytes()).all(is_end)
}

/// Whether a catch-all in this method can only report that the program or a task has failed.
fn is_top_of_thread(body: &Body<'_>) -> bool {
    let member = body.member();
    let interfaces = body.summary.class.all_interfaces();
    let implements = |name: &[u8]| interfaces.iter().any(|it| **it.name() == *name);
    match (member.name, member.descriptor) {
        (b"main", b"([Ljava/lang/String;)V" | b"()V") => true,
        (b"run", b"()V") if implements(RUNNABLE) => true,
        (b"call", [b'(', b')', ..]) if implements(CALLABLE) => true,
        (name, _) => {
            let is_lambda = member.access.is_synthetic();
            is_lambda && task_bodies(&body.file).any(|body| body == name)
        }
    }
}

/// The names of the methods that a class's lambdas make a Runnable or a Callable of.
fn task_bodies(file: &ClassFile) -> impl Iterator<Item = &[u8]> {
    let pool = file.pool();
    (1..pool.count()).filter_map(move |index| {
        let Constant::InvokeDynamic { bootstrap, .. } = pool.get(index)? else {
            return None;
        };
        let made = descriptor::class_name(descriptor::return_type(pool.descriptor(index)?))?;
        let handle = pool.get(file.bootstrap_method(bootstrap)?.1.nth(1)?)?;
        match (made, handle) {
            (RUNNABLE | CALLABLE, Constant::MethodHandle { reference, .. }) => {
                Some(pool.member(reference)?.name)
            }
            _ => None,
        }
    })
}
