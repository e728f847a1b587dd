//! The code that leads from one method to a step in another.

use super::plan::{Home, Route, Step};
use super::uses::{ACCEPT, FOR_NAME};
use super::writer::{ClassId, OBJECT, PUBLIC_INTERFACE, PUBLIC_STATIC, RUN, Writer, dotted};
use crate::bytecode::op;
use crate::names::Access;

const FACTORY: &str = "framework/Factory";
const MAKE: &str = "make(Ljava/lang/String;)Ljava/lang/Object;";

impl Writer<'_> {
    pub(super) fn go_via(&mut self, route: Route, home: Home, step: &Step) {
        let body = |code: &mut Writer<'_>| code.step(step);
        match route {
            Route::OwnMethod => {
                let helper = self.helper("step", "()V", body);
                self.call(op::INVOKESTATIC, &helper);
            }
            Route::StaticMethod
            | Route::VirtualMethod
            | Route::Constructor
            | Route::Initialiser
            | Route::MethodByName
            | Route::Never => self.via_member(route, home, step),
            Route::InterfaceMethod
            | Route::OtherImplementation
            | Route::ProviderMethod
            | Route::ProviderConstructor => self.via_interface(route, home, step),
            Route::RunnableClass
            | Route::InstanceByName
            | Route::InstanceByNameInHelper
            | Route::InstanceByLiteral => self.via_runnable(route, home, step),
            Route::Lambda => {
                self.lambda(RUN, body);
                self.call_interface(RUN, 0);
            }
            Route::LambdaOfOwnInterface => {
                let (_, perform) = self.new_interface(home);
                self.lambda(&perform, body);
                self.call_interface(&perform, 0);
            }
            Route::LambdaCalledByJdk => {
                self.string("value");
                let of = "java/util/Optional.of(Ljava/lang/Object;)Ljava/util/Optional;";
                self.call(op::INVOKESTATIC, of);
                self.lambda(ACCEPT, body);
                let if_present = "java/util/Optional.ifPresent(Ljava/util/function/Consumer;)V";
                self.call(op::INVOKEVIRTUAL, if_present);
            }
            Route::Thread => {
                let descriptor = "(Ljava/lang/Runnable;)V";
                self.create_with("java/lang/Thread", descriptor, |code| {
                    code.lambda(RUN, body)
                });
                self.op(op::DUP);
                self.call(op::INVOKEVIRTUAL, "java/lang/Thread.start()V");
                self.call(op::INVOKEVIRTUAL, "java/lang/Thread.join()V");
            }
            Route::FutureTask => {
                let task = "java/util/concurrent/FutureTask";
                self.create_with(task, "(Ljava/lang/Runnable;Ljava/lang/Object;)V", |code| {
                    code.lambda(RUN, body);
                    code.op(op::ACONST_NULL);
                });
                self.op(op::DUP);
                self.call(op::INVOKEVIRTUAL, &format!("{task}.run()V"));
                self.call(
                    op::INVOKEVIRTUAL,
                    &format!("{task}.get()Ljava/lang/Object;"),
                );
                self.pop();
            }
        }
    }

    /// The step is in one member of a new class.
    fn via_member(&mut self, route: Route, home: Home, step: &Step) {
        let class = self.program.new_class(home, "Helper", OBJECT);
        let name = self.program.name(class);
        let body_if = |is_here: bool| {
            move |code: &mut Writer<'_>| {
                if is_here {
                    code.step(step);
                }
            }
        };
        let program = &mut *self.program;
        program.add_constructor(class, OBJECT, body_if(route == Route::Constructor));
        let is_static = matches!(route, Route::StaticMethod | Route::MethodByName);
        let start = program.add_method(class, (PUBLIC_STATIC, "start()V"), body_if(is_static));
        let is_virtual = matches!(route, Route::VirtualMethod | Route::Never);
        let work = program.add_method(class, (Access::PUBLIC, "work()V"), body_if(is_virtual));
        if route == Route::Initialiser {
            program.add_method(class, (Access::STATIC, "<clinit>()V"), body_if(true));
        }
        match route {
            Route::StaticMethod | Route::Initialiser => self.call(op::INVOKESTATIC, &start),
            Route::MethodByName => self.invoke_by_name(&name, "start"),
            Route::VirtualMethod => {
                self.create(&name);
                self.call(op::INVOKEVIRTUAL, &work);
            }
            _ => {
                self.create(&name);
                self.pop();
            }
        }
    }

    /// The step is in an implementation of a new interface.
    fn via_interface(&mut self, route: Route, home: Home, step: &Step) {
        let (interface, perform) = self.new_interface(home);
        let class = if route == Route::ProviderConstructor {
            let class = self.program.new_class(home, "Provider", OBJECT);
            self.program.model(class).add_interface(&interface);
            self.program
                .add_constructor(class, OBJECT, |code| code.step(step));
            self.program
                .add_method(class, (Access::PUBLIC, "perform()V"), |_| {});
            class
        } else {
            self.implementation(home, &perform, |code| code.step(step))
        };
        let made = match route {
            Route::InterfaceMethod => class,
            Route::OtherImplementation => self.implementation(home, &perform, |_| {}),
            _ => {
                self.program.add_provider(&interface, class);
                return self.for_each_provider(&perform);
            }
        };
        self.create(&self.program.name(made));
        self.call_interface(&perform, 0);
    }

    /// The step is in a new `Runnable`.
    fn via_runnable(&mut self, route: Route, home: Home, step: &Step) {
        let class = self.implementation(home, RUN, |code| code.step(step));
        let name = self.program.name(class);
        match route {
            Route::InstanceByName => {
                self.for_name(&name);
                self.instantiate();
            }
            Route::InstanceByLiteral => {
                self.class_op(op::LDC, &name);
                self.instantiate();
            }
            Route::InstanceByNameInHelper => self.make_in_factory(&name),
            _ => self.create(&name),
        }
        if route != Route::RunnableClass {
            self.class_op(op::CHECKCAST, "java/lang/Runnable");
        }
        self.call_interface(RUN, 0);
    }

    /// Pushes an instance from a helper that the whole program shares.
    fn make_in_factory(&mut self, class: &str) {
        if !self.program.has_class(FACTORY) {
            let factory = self.program.add_class(Home::Framework, FACTORY, OBJECT);
            self.program
                .add_method(factory, (PUBLIC_STATIC, MAKE), |code| {
                    code.op(op::ALOAD_0);
                    code.call(op::INVOKESTATIC, FOR_NAME);
                    code.instantiate();
                    code.op(op::ARETURN);
                });
        }
        self.string(&dotted(class));
        self.call(op::INVOKESTATIC, &format!("{FACTORY}.{MAKE}"));
    }

    /// Gives its name, and its one method.
    fn new_interface(&mut self, home: Home) -> (String, String) {
        let interface = self.program.new_class(home, "Task", OBJECT);
        self.program.model(interface).access = PUBLIC_INTERFACE;
        self.program.add_abstract_method(interface, "perform()V");
        let name = self.program.name(interface);
        let perform = format!("{name}.perform()V");
        (name, perform)
    }

    /// A new class that implements the interface of `method`.
    pub(super) fn implementation(
        &mut self,
        home: Home,
        method: &str,
        body: impl FnOnce(&mut Writer<'_>),
    ) -> ClassId {
        let (interface, method) = method.split_once('.').expect("a method has a class");
        let class = self.program.new_class(home, "Implementation", OBJECT);
        self.program.model(class).add_interface(interface);
        self.program.add_constructor(class, OBJECT, |_| {});
        self.program
            .add_method(class, (Access::PUBLIC, method), body);
        class
    }
}
