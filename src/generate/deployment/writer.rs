//! Writing classes and code as javac would. Members are spelled `a/Class.name(I)V` and `a/Class.name:I`.

use super::Jar;
use super::plan::Home;
use crate::bytecode::op;
use crate::classfile::model::{self, Code, Constants, Frame, Item, Label, Operand, Type};
use crate::classfile::{Constant, tag};
use crate::names::Access;

pub const OBJECT: &str = "java/lang/Object";
pub const PUBLIC_STATIC: u16 = Access::PUBLIC | Access::STATIC;
pub const PUBLIC_INTERFACE: u16 = Access::PUBLIC | Access::INTERFACE | Access::ABSTRACT;
pub const MAIN_METHOD: Header<'_> = (PUBLIC_STATIC, "main([Ljava/lang/String;)V");
pub const RUN: &str = "java/lang/Runnable.run()V";

const MAJOR_VERSION: u16 = 52;
/// More than any method needs.
const SLOTS: u16 = 16;
const METAFACTORY: &str = "java/lang/invoke/LambdaMetafactory.metafactory(\
    Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/invoke/MethodType;\
    Ljava/lang/invoke/MethodType;Ljava/lang/invoke/MethodHandle;Ljava/lang/invoke/MethodType;\
    )Ljava/lang/invoke/CallSite;";

/// A method's flags, and its name with its descriptor.
pub type Header<'a> = (u16, &'a str);

#[derive(Clone, Copy)]
pub struct ClassId(usize);

struct Draft {
    home: Home,
    name: String,
    model: model::Class,
}

/// The classes and services of the application and the framework, or of one library.
#[derive(Default)]
pub struct Program {
    drafts: Vec<Draft>,
    /// Each service with its provider.
    providers: Vec<(String, ClassId)>,
    names_given: usize,
}

impl Program {
    pub fn add_class(&mut self, home: Home, name: &str, superclass: &str) -> ClassId {
        let access = Access::PUBLIC | Access::SUPER;
        self.drafts.push(Draft {
            home,
            name: name.to_owned(),
            model: model::Class::new(MAJOR_VERSION, access, name, superclass),
        });
        ClassId(self.drafts.len() - 1)
    }

    /// A class with a new name that starts with `stem`.
    pub fn new_class(&mut self, home: Home, stem: &str, superclass: &str) -> ClassId {
        let package = match home {
            Home::Application => "app",
            Home::Framework => "framework",
        };
        let name = self.new_name(&format!("{package}/{stem}"));
        self.add_class(home, &name, superclass)
    }

    pub fn new_name(&mut self, stem: &str) -> String {
        self.names_given += 1;
        format!("{stem}{}", self.names_given)
    }

    pub fn has_class(&self, name: &str) -> bool {
        self.drafts.iter().any(|draft| draft.name == name)
    }

    pub fn name(&self, class: ClassId) -> String {
        self.drafts[class.0].name.clone()
    }

    pub fn model(&mut self, class: ClassId) -> &mut model::Class {
        &mut self.drafts[class.0].model
    }

    pub fn add_provider(&mut self, service: &str, provider: ClassId) {
        self.providers.push((service.to_owned(), provider));
    }

    pub fn add_abstract_method(&mut self, class: ClassId, method: &str) {
        let (name, descriptor) = split_method(method);
        let access = Access::PUBLIC | Access::ABSTRACT;
        self.model(class).add_method(access, name, descriptor, None);
    }

    /// Adds a method, and gives the way to name it. If it returns nothing, `body` need not end in a return.
    pub fn add_method(
        &mut self,
        class: ClassId,
        (access, method): Header<'_>,
        body: impl FnOnce(&mut Writer<'_>),
    ) -> String {
        let (name, descriptor) = split_method(method);
        let mut writer = Writer {
            program: self,
            class,
            code: Code::new(SLOTS, SLOTS, Vec::new()),
            locals: Vec::new(),
            labels: 0,
        };
        body(&mut writer);
        if descriptor.ends_with('V') && !writer.has_just_thrown() {
            writer.op(op::RETURN);
        }
        let code = Some(writer.code);
        self.model(class).add_method(access, name, descriptor, code);
        format!("{}.{method}", self.name(class))
    }

    /// A public constructor without parameters.
    pub fn add_constructor(
        &mut self,
        class: ClassId,
        superclass: &str,
        body: impl FnOnce(&mut Writer<'_>),
    ) {
        self.add_method(class, (Access::PUBLIC, "<init>()V"), |code| {
            code.op(op::ALOAD_0);
            code.call(op::INVOKESPECIAL, &format!("{superclass}.<init>()V"));
            body(code);
        });
    }

    pub fn jar(&self, home: Home, file_name: &str) -> Jar {
        let classes = self.drafts.iter().filter(|draft| draft.home == home);
        let mut resources = Vec::new();
        for (service, provider) in &self.providers {
            let provider = &self.drafts[provider.0];
            if provider.home == home {
                let file = format!("META-INF/services/{}", dotted(service));
                resources.push((file, dotted(&provider.name)));
            }
        }
        Jar {
            file_name: file_name.to_owned(),
            classes: classes
                .map(|draft| (draft.name.clone(), draft.model.clone()))
                .collect(),
            resources,
        }
    }
}

/// The code of one method.
pub struct Writer<'a> {
    pub program: &'a mut Program,
    pub class: ClassId,
    code: Code,
    /// The locals that frames keep alive.
    locals: Vec<Type>,
    labels: u32,
}

impl Writer<'_> {
    pub fn home(&self) -> Home {
        self.program.drafts[self.class.0].home
    }

    pub fn pool(&mut self) -> &mut Constants {
        &mut self.program.model(self.class).pool
    }

    pub fn op(&mut self, opcode: u8) {
        self.code.items.push(Item::op(opcode));
    }

    pub fn op_with(&mut self, opcode: u8, operand: Operand) {
        self.code.items.push(Item::with(opcode, operand));
    }

    pub fn pop(&mut self) {
        self.op(op::POP);
    }

    pub fn has_just_thrown(&self) -> bool {
        self.code.items.last() == Some(&Item::op(op::ATHROW))
    }

    pub fn string(&mut self, text: &str) {
        let index = self.pool().string(text);
        self.op_with(op::LDC, Operand::Constant(index));
    }

    /// An instruction that names a class. With `ldc`, that is a class literal.
    pub fn class_op(&mut self, opcode: u8, class: &str) {
        let index = self.pool().class(class);
        self.op_with(opcode, Operand::Constant(index));
    }

    pub fn field(&mut self, opcode: u8, field: &str) {
        let (class, member) = split_class(field);
        let (name, descriptor) = member.split_once(':').expect("a field has a descriptor");
        let index = self.pool().field(class, name, descriptor);
        self.op_with(opcode, Operand::Constant(index));
    }

    pub fn call(&mut self, opcode: u8, method: &str) {
        let index = self.method_constant(method);
        self.op_with(opcode, Operand::Constant(index));
    }

    /// For a method whose parameters take one slot each.
    pub fn call_interface(&mut self, method: &str, parameters: u8) {
        let (class, member) = split_class(method);
        let (name, descriptor) = split_method(member);
        let index = self.pool().interface_method(class, name, descriptor);
        let operand = Operand::Call(index, [1 + parameters, 0]);
        self.op_with(op::INVOKEINTERFACE, operand);
    }

    fn method_constant(&mut self, method: &str) -> u16 {
        let (class, member) = split_class(method);
        let (name, descriptor) = split_method(member);
        self.pool().method(class, name, descriptor)
    }

    /// Pushes a new object, made without arguments.
    pub fn create(&mut self, class: &str) {
        self.create_with(class, "()V", |_| {});
    }

    pub fn create_with(
        &mut self,
        class: &str,
        descriptor: &str,
        arguments: impl FnOnce(&mut Self),
    ) {
        self.class_op(op::NEW, class);
        self.op(op::DUP);
        arguments(self);
        self.call(op::INVOKESPECIAL, &format!("{class}.<init>{descriptor}"));
    }

    /// Pushes an instance of the interface of `implemented`, which calls `target` for arguments of the types in
    /// `instantiated`.
    pub fn method_reference(&mut self, implemented: &str, target: (u8, &str), instantiated: &str) {
        let (interface, member) = split_class(implemented);
        let (name, descriptor) = split_method(member);
        let factory = self.handle_constant((tag::REF_INVOKE_STATIC, METAFACTORY));
        let arguments = [
            self.pool().method_type(descriptor),
            self.handle_constant(target),
            self.pool().method_type(instantiated),
        ];
        let class = self.program.model(self.class);
        let call_site = Constant::InvokeDynamic {
            bootstrap: class.add_bootstrap(factory, &arguments),
            name_and_type: class.pool.name_and_type(name, format!("()L{interface};")),
        };
        let index = class.pool.add(call_site);
        self.op_with(op::INVOKEDYNAMIC, Operand::Call(index, [0, 0]));
    }

    fn handle_constant(&mut self, (kind, method): (u8, &str)) -> u16 {
        let reference = self.method_constant(method);
        self.pool().add(Constant::MethodHandle { kind, reference })
    }

    /// Pushes a lambda that captures nothing.
    pub fn lambda(&mut self, implemented: &str, body: impl FnOnce(&mut Writer<'_>)) {
        let (_, descriptor) = split_method(implemented);
        let method = self.program.new_name("lambda$step$") + descriptor;
        let access = Access::PRIVATE | Access::STATIC | Access::SYNTHETIC;
        let target = self.program.add_method(self.class, (access, &method), body);
        self.method_reference(implemented, (tag::REF_INVOKE_STATIC, &target), descriptor);
    }

    /// Adds a static method to this class. Its name is new, and starts with `stem`.
    pub fn helper(
        &mut self,
        stem: &str,
        descriptor: &str,
        body: impl FnOnce(&mut Writer<'_>),
    ) -> String {
        let method = self.program.new_name(stem) + descriptor;
        let header = (Access::STATIC, method.as_str());
        self.program.add_method(self.class, header, body)
    }

    /// Prints the object that `value` pushes.
    pub fn print(&mut self, value: impl FnOnce(&mut Self)) {
        self.field(op::GETSTATIC, "java/lang/System.out:Ljava/io/PrintStream;");
        value(self);
        self.call(
            op::INVOKEVIRTUAL,
            "java/io/PrintStream.println(Ljava/lang/Object;)V",
        );
    }

    pub fn object(&mut self, class: &str) -> Type {
        Type::Object(self.pool().class(class))
    }

    /// Gives `body` the next local. It must hold a value of this type, or get one before the next frame.
    pub fn with_local(&mut self, local: Type, body: impl FnOnce(&mut Self, Operand)) {
        let slot = self.next_local();
        self.locals.push(local);
        body(self, slot);
        self.locals.pop();
    }

    /// A local for a value that need not outlive the next frame.
    pub fn next_local(&self) -> Operand {
        Operand::Local(self.locals.len() as u16)
    }

    pub fn new_label(&mut self) -> Label {
        self.labels += 1;
        Label(self.labels)
    }

    pub fn jump(&mut self, opcode: u8, target: Label) {
        self.op_with(opcode, Operand::Branch(target));
    }

    /// A label that nothing jumps to.
    pub fn mark(&mut self) -> Label {
        let label = self.new_label();
        self.code.items.push(Item::Label(label));
        label
    }

    /// Places the target of a jump or of a handler, with its frame.
    pub fn land(&mut self, label: Label, stack: Option<Type>) {
        // Where two statements end together, the outer one's frame holds.
        let items = &mut self.code.items;
        let last = items.iter().rposition(|it| !matches!(it, Item::Label(_)));
        if let Some(last) = last
            && matches!(items[last], Item::Frame(_))
        {
            items.remove(last);
        }
        let frame = Frame::Full {
            locals: self.locals.clone(),
            stack: Vec::from_iter(stack),
        };
        items.extend([Item::Label(label), Item::Frame(frame)]);
    }

    /// `handler` starts with the throwable on the stack.
    pub fn try_catch(
        &mut self,
        caught: &[&str],
        body: impl FnOnce(&mut Self),
        handler: impl FnOnce(&mut Self),
    ) {
        let (target, after) = (self.new_label(), self.new_label());
        let start = self.mark();
        body(self);
        let end = self.mark();
        self.jump(op::GOTO, after);
        for class in caught {
            let catch_type = self.pool().class(class);
            self.code.handlers.push(model::Handler {
                start,
                end,
                target,
                catch_type,
            });
        }
        let thrown = self.object("java/lang/Throwable");
        self.land(target, Some(thrown));
        handler(self);
        self.land(after, None);
    }
}

pub fn dotted(internal_name: &str) -> String {
    internal_name.replace('/', ".")
}

fn split_class(member: &str) -> (&str, &str) {
    member.split_once('.').expect("a member has a class")
}

fn split_method(method: &str) -> (&str, &str) {
    method.split_at(method.find('(').expect("a method has a descriptor"))
}
