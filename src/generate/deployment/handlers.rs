//! Exception handlers, and what they do with what they catch.

use super::plan::{Caught, Handler, Home, Reaction, Step};
use super::writer::{OBJECT, PUBLIC_STATIC, RUN, Writer};
use crate::bytecode::op;

const FUTURE: &str = "java/util/concurrent/CompletableFuture";
const TAKES_THROWABLE: &str = "(Ljava/lang/Throwable;)V";

impl Caught {
    pub(super) fn classes(self) -> &'static [&'static str] {
        match self {
            Self::LinkageError => &["java/lang/LinkageError"],
            Self::NoClassDefFoundError => &["java/lang/NoClassDefFoundError"],
            Self::NoSuchMethodError => &["java/lang/NoSuchMethodError"],
            Self::IncompatibleClassChangeError => &["java/lang/IncompatibleClassChangeError"],
            Self::ClassNotFoundException => &["java/lang/ClassNotFoundException"],
            Self::ReflectiveOperationException => &["java/lang/ReflectiveOperationException"],
            Self::ReflectionOrLinkage => &[
                "java/lang/ReflectiveOperationException",
                "java/lang/LinkageError",
            ],
            Self::ServiceConfigurationError => &["java/util/ServiceConfigurationError"],
            Self::IllegalStateException => &["java/lang/IllegalStateException"],
            Self::Exception => &["java/lang/Exception"],
            Self::Error => &["java/lang/Error"],
            Self::Throwable => &["java/lang/Throwable"],
        }
    }
}

impl Writer<'_> {
    pub(super) fn handle(&mut self, handler: &Handler, body: impl FnOnce(&mut Self)) {
        if handler.reaction == Reaction::Forward {
            return self.forward(handler.caught, body);
        }
        self.try_catch(handler.caught.classes(), body, |code| {
            code.react(handler.reaction);
            if let Some(fallback) = &handler.fallback {
                code.step(fallback);
            }
        });
    }

    /// Takes the throwable from the stack.
    fn react(&mut self, reaction: Reaction) {
        let thrown = self.next_local();
        self.op_with(op::ASTORE, thrown.clone());
        let load = |code: &mut Self| code.op_with(op::ALOAD, thrown);
        match reaction {
            Reaction::Swallow | Reaction::Forward => {}
            Reaction::Log => self.print(load),
            Reaction::Rethrow => {
                load(self);
                self.op(op::ATHROW);
            }
            Reaction::Wrap => {
                self.create_with("java/lang/IllegalStateException", TAKES_THROWABLE, load);
                self.op(op::ATHROW);
            }
            Reaction::Exit => {
                self.print(load);
                self.op(op::ICONST_1);
                self.call(op::INVOKESTATIC, "java/lang/System.exit(I)V");
            }
            Reaction::WrapInHelper | Reaction::ExitInHelper => {
                let helper = self.helper("fail", TAKES_THROWABLE, |code| {
                    code.op(op::ALOAD_0);
                    code.react(match reaction {
                        Reaction::WrapInHelper => Reaction::Wrap,
                        _ => Reaction::Exit,
                    });
                });
                load(self);
                self.call(op::INVOKESTATIC, &helper);
            }
        }
    }

    fn forward(&mut self, caught: Caught, body: impl FnOnce(&mut Self)) {
        let future = self.object(FUTURE);
        self.with_local(future, |code, future| {
            code.create(FUTURE);
            code.op_with(op::ASTORE, future.clone());
            let complete = |code: &mut Self| {
                body(code);
                code.op_with(op::ALOAD, future.clone());
                code.op(op::ACONST_NULL);
                code.call(
                    op::INVOKEVIRTUAL,
                    &format!("{FUTURE}.complete(Ljava/lang/Object;)Z"),
                );
                code.pop();
            };
            code.try_catch(caught.classes(), complete, |code| {
                let thrown = code.next_local();
                code.op_with(op::ASTORE, thrown.clone());
                code.op_with(op::ALOAD, future.clone());
                code.op_with(op::ALOAD, thrown);
                let fail = format!("{FUTURE}.completeExceptionally(Ljava/lang/Throwable;)Z");
                code.call(op::INVOKEVIRTUAL, &fail);
                code.pop();
            });
            code.op_with(op::ALOAD, future);
            code.call(
                op::INVOKEVIRTUAL,
                &format!("{FUTURE}.join()Ljava/lang/Object;"),
            );
            code.pop();
        });
    }

    /// The catch-all of a `main`, which prints the failure that has ended the program's work.
    pub(super) fn report_failure(&mut self, caught: Caught, body: impl FnOnce(&mut Self)) {
        self.try_catch(caught.classes(), body, |code| {
            code.call(op::INVOKEVIRTUAL, "java/lang/Throwable.printStackTrace()V");
        });
    }

    pub(super) fn call_back(&mut self, handler: &Handler, step: &Step) {
        let runner = self.program.new_class(Home::Framework, "Runner", OBJECT);
        let header = (PUBLIC_STATIC, "attempt(Ljava/lang/Runnable;)V");
        let attempt = self.program.add_method(runner, header, |code| {
            let runnable = code.object("java/lang/Runnable");
            code.with_local(runnable, |code, parameter| {
                code.handle(handler, |code| {
                    code.op_with(op::ALOAD, parameter);
                    code.call_interface(RUN, 0);
                });
            });
        });
        self.lambda(RUN, |code| code.step(step));
        self.call(op::INVOKESTATIC, &attempt);
    }

    pub(super) fn make_lambda_in_try(&mut self, caught: Caught, step: &Step) {
        let make = self.helper("make", "()Ljava/lang/Runnable;", |code| {
            let runnable = code.object("java/lang/Runnable");
            code.with_local(runnable, |code, made| {
                code.lambda(RUN, |_| {});
                code.op_with(op::ASTORE, made.clone());
                let assign = |code: &mut Writer<'_>| {
                    code.lambda(RUN, |code| code.step(step));
                    code.op_with(op::ASTORE, made.clone());
                };
                code.try_catch(caught.classes(), assign, Writer::pop);
                code.op_with(op::ALOAD, made);
                code.op(op::ARETURN);
            });
        });
        self.call(op::INVOKESTATIC, &make);
        self.call_interface(RUN, 0);
    }

    pub(super) fn call_twice(&mut self, first: Caught, second: Option<Caught>, step: &Step) {
        let helper = self.helper("step", "()V", |code| code.step(step));
        let call = |code: &mut Self| code.call(op::INVOKESTATIC, &helper);
        self.try_catch(first.classes(), call, Self::pop);
        match second {
            Some(second) => self.try_catch(second.classes(), call, Self::pop),
            None => call(self),
        }
    }
}
