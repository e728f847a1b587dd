//! The code that uses a library.

use super::plan::{LibraryId, Usage};
use super::writer::{OBJECT, PUBLIC_STATIC, RUN, Writer, dotted};
use crate::bytecode::op;
use crate::classfile::tag;
use crate::names::Access;

pub const FOR_NAME: &str = "java/lang/Class.forName(Ljava/lang/String;)Ljava/lang/Class;";
pub const ACCEPT: &str = "java/util/function/Consumer.accept(Ljava/lang/Object;)V";

impl Writer<'_> {
    pub(super) fn use_library(&mut self, library: LibraryId, usage: Usage) {
        let (api, base) = (library.api(), library.base());
        match usage {
            Usage::StaticCall => self.call(op::INVOKESTATIC, &format!("{api}.call()V")),
            Usage::VirtualCall => {
                self.create(&api);
                self.call(op::INVOKEVIRTUAL, &format!("{api}.work()V"));
            }
            Usage::Field => {
                self.field(op::GETSTATIC, &format!("{api}.value:I"));
                self.pop();
            }
            Usage::ClassLiteral => self.print(|code| code.class_op(op::LDC, &api)),
            Usage::InstanceOf => {
                self.string("text");
                self.class_op(op::INSTANCEOF, &api);
                self.pop();
            }
            Usage::CastOfNull => self.print(|code| {
                code.op(op::ACONST_NULL);
                code.class_op(op::CHECKCAST, &api);
            }),
            Usage::Upcast => {
                self.create(&api);
                self.call(op::INVOKESTATIC, &format!("{api}.accept(L{base};)V"));
            }
            Usage::CatchType => {
                self.try_catch(&[&library.class("Failure")], Self::say_something, Self::pop);
            }
            Usage::Subclass => {
                let subclass = self.program.new_class(self.home(), "Subclass", &api);
                self.program.add_constructor(subclass, &api, |_| {});
                self.create(&self.program.name(subclass));
                self.pop();
            }
            Usage::ListenerClass | Usage::ListenerLambda => self.fire(library, usage),
            Usage::MethodReference => {
                let call = format!("{api}.call()V");
                self.method_reference(RUN, (tag::REF_INVOKE_STATIC, &call), "()V");
                self.call_interface(RUN, 0);
            }
            Usage::InheritedMethodReference => {
                let describe = format!("{base}.describe()V");
                let target = (tag::REF_INVOKE_VIRTUAL, describe.as_str());
                self.method_reference(ACCEPT, target, &format!("(L{api};)V"));
                self.create(&api);
                self.call_interface(ACCEPT, 1);
            }
            Usage::ForName => self.print(|code| code.for_name(&api)),
            Usage::InstanceByName => {
                self.for_name(&api);
                self.instantiate();
                self.pop();
            }
            Usage::MethodByName => self.invoke_by_name(&api, "call"),
            Usage::ListedSignature | Usage::UnusedSignature => self.declare_setter(&api, usage),
            Usage::Service => self.for_each_provider(&format!("{}.on()V", library.listener())),
            Usage::UnusedProvider => {
                let listener = library.listener();
                let provider =
                    self.implementation(self.home(), &format!("{listener}.on()V"), |_| {});
                self.program.add_provider(&listener, provider);
                self.say_something();
            }
        }
    }

    fn fire(&mut self, library: LibraryId, usage: Usage) {
        let (api, listener) = (library.api(), library.listener());
        let on = format!("{listener}.on()V");
        if usage == Usage::ListenerLambda {
            self.lambda(&on, |_| {});
        } else {
            let class = self.implementation(self.home(), &on, |_| {});
            self.create(&self.program.name(class));
        }
        self.call(op::INVOKESTATIC, &format!("{api}.fire(L{listener};)V"));
    }

    fn declare_setter(&mut self, parameter: &str, usage: Usage) {
        let setter = self.program.new_name("set") + &format!("(L{parameter};)V");
        if usage == Usage::UnusedSignature {
            self.program
                .add_method(self.class, (PUBLIC_STATIC, &setter), |_| {});
            return self.say_something();
        }
        let bean = self.program.new_class(self.home(), "Bean", OBJECT);
        self.program
            .add_method(bean, (Access::PUBLIC, &setter), |_| {});
        self.class_op(op::LDC, &self.program.name(bean));
        let list = "java/lang/Class.getDeclaredMethods()[Ljava/lang/reflect/Method;";
        self.call(op::INVOKEVIRTUAL, list);
        self.pop();
    }

    pub(super) fn say_something(&mut self) {
        self.print(|code| code.string("working"));
    }

    /// Pushes the class.
    pub(super) fn for_name(&mut self, class: &str) {
        self.string(&dotted(class));
        self.call(op::INVOKESTATIC, FOR_NAME);
    }

    /// Replaces a class with an instance of it.
    pub(super) fn instantiate(&mut self) {
        self.empty_array("java/lang/Class");
        self.call(
            op::INVOKEVIRTUAL,
            "java/lang/Class.getConstructor([Ljava/lang/Class;)Ljava/lang/reflect/Constructor;",
        );
        self.empty_array(OBJECT);
        self.call(
            op::INVOKEVIRTUAL,
            "java/lang/reflect/Constructor.newInstance([Ljava/lang/Object;)Ljava/lang/Object;",
        );
    }

    /// Pushes a public method without parameters.
    pub(super) fn method_by_name(&mut self, class: &str, method: &str) {
        self.for_name(class);
        self.string(method);
        self.empty_array("java/lang/Class");
        self.call(
            op::INVOKEVIRTUAL,
            "java/lang/Class.getMethod(Ljava/lang/String;[Ljava/lang/Class;)Ljava/lang/reflect/Method;",
        );
    }

    /// Calls a static method without parameters.
    pub(super) fn invoke_by_name(&mut self, class: &str, method: &str) {
        self.method_by_name(class, method);
        self.op(op::ACONST_NULL);
        self.empty_array(OBJECT);
        self.call(
            op::INVOKEVIRTUAL,
            "java/lang/reflect/Method.invoke(Ljava/lang/Object;[Ljava/lang/Object;)Ljava/lang/Object;",
        );
        self.pop();
    }

    fn empty_array(&mut self, element: &str) {
        self.op(op::ICONST_0);
        self.class_op(op::ANEWARRAY, element);
    }

    /// Calls a method of a service on each of its providers.
    pub(super) fn for_each_provider(&mut self, method: &str) {
        let (service, _) = method.split_once('.').expect("a method has a class");
        self.class_op(op::LDC, service);
        self.call(
            op::INVOKESTATIC,
            "java/util/ServiceLoader.load(Ljava/lang/Class;)Ljava/util/ServiceLoader;",
        );
        self.call(
            op::INVOKEVIRTUAL,
            "java/util/ServiceLoader.iterator()Ljava/util/Iterator;",
        );
        let (next, done) = (self.new_label(), self.new_label());
        let iterator = self.object("java/util/Iterator");
        self.with_local(iterator, |code, iterator| {
            code.op_with(op::ASTORE, iterator.clone());
            code.land(next, None);
            code.op_with(op::ALOAD, iterator.clone());
            code.call_interface("java/util/Iterator.hasNext()Z", 0);
            code.jump(op::IFEQ, done);
            code.op_with(op::ALOAD, iterator);
            code.call_interface("java/util/Iterator.next()Ljava/lang/Object;", 0);
            code.class_op(op::CHECKCAST, service);
            code.call_interface(method, 0);
            code.jump(op::GOTO, next);
        });
        self.land(done, None);
    }
}
