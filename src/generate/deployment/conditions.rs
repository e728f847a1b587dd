//! Branches, and the probes and tests that decide them.

use super::plan::{
    Caught, Condition, Decoy, Home, Keeper, Probe, ReleaseSource, Step, Target, Test,
};
use super::uses::FOR_NAME;
use super::writer::{OBJECT, PUBLIC_STATIC, Writer, dotted};
use crate::bytecode::op;
use crate::classfile::model::{Operand, Type};
use crate::names::Access;

const CLASSES: &str = "framework/Classes";
const IS_PRESENT: &str = "isPresent(Ljava/lang/String;)Z";
/// The major version of the class files of a release, less the release.
const CLASS_VERSION_OFFSET: i16 = 44;

impl Writer<'_> {
    pub(super) fn branch(&mut self, condition: &Condition, then: &Step, otherwise: Option<&Step>) {
        let (skip, end) = (self.new_label(), self.new_label());
        self.push_kept_answer(condition.test, condition.keeper);
        self.jump(
            if condition.is_negated {
                op::IFNE
            } else {
                op::IFEQ
            },
            skip,
        );
        self.step(then);
        if let Some(otherwise) = otherwise {
            self.jump(op::GOTO, end);
            self.land(skip, None);
            self.step(otherwise);
            self.land(end, None);
        } else {
            self.land(skip, None);
        }
    }

    fn push_kept_answer(&mut self, test: Test, keeper: Keeper) {
        match keeper {
            Keeper::Local => self.push_answer(test),
            Keeper::Method => {
                let helper = self.helper("holds", "()Z", |code| {
                    code.push_answer(test);
                    code.op(op::IRETURN);
                });
                self.call(op::INVOKESTATIC, &helper);
            }
            Keeper::StaticField => self.keep_in_static_field(test),
            Keeper::InstanceField => self.keep_in_instance_field(test),
        }
    }

    fn keep_in_static_field(&mut self, test: Test) {
        let class = self.program.new_class(self.home(), "Flags", OBJECT);
        let field = format!("{}.HOLDS:Z", self.program.name(class));
        let model = self.program.model(class);
        model.add_field(Access::STATIC | Access::FINAL, "HOLDS", "Z");
        self.program
            .add_method(class, (Access::STATIC, "<clinit>()V"), |code| {
                code.push_answer(test);
                code.field(op::PUTSTATIC, &field);
            });
        self.field(op::GETSTATIC, &field);
    }

    fn keep_in_instance_field(&mut self, test: Test) {
        let class = self.program.new_class(self.home(), "Features", OBJECT);
        let name = self.program.name(class);
        let field = format!("{name}.holds:Z");
        let model = self.program.model(class);
        model.add_field(Access::PRIVATE | Access::FINAL, "holds", "Z");
        self.program.add_constructor(class, OBJECT, |code| {
            let this = code.object(&name);
            code.with_local(this, |code, this| {
                let answer = code.next_local();
                code.push_answer(test);
                code.op_with(op::ISTORE, answer.clone());
                code.op_with(op::ALOAD, this);
                code.op_with(op::ILOAD, answer);
                code.field(op::PUTFIELD, &field);
            });
        });
        let getter = self
            .program
            .add_method(class, (Access::PUBLIC, "holds()Z"), |code| {
                code.op(op::ALOAD_0);
                code.field(op::GETFIELD, &field);
                code.op(op::IRETURN);
            });
        self.create(&name);
        self.call(op::INVOKEVIRTUAL, &getter);
    }

    fn push_answer(&mut self, test: Test) {
        match test {
            Test::Probe(probe, target) => self.probe(probe, target),
            Test::Release(source, least) => self.test_release(source, least.into()),
            Test::LegacyVersion => {
                self.property("java.version");
                self.string("1.");
                self.call(
                    op::INVOKEVIRTUAL,
                    "java/lang/String.startsWith(Ljava/lang/String;)Z",
                );
            }
            Test::Setting => {
                self.string("framework.extras");
                self.call(
                    op::INVOKESTATIC,
                    "java/lang/Boolean.getBoolean(Ljava/lang/String;)Z",
                );
            }
            Test::Opaque(decoy) => {
                match decoy {
                    Decoy::None => {}
                    Decoy::Version => self.print(|code| code.property("java.version")),
                    Decoy::LookUp => self.print(|code| code.method_by_name(OBJECT, "toString")),
                }
                self.call(op::INVOKESTATIC, "java/lang/System.currentTimeMillis()J");
                self.op(op::LCONST_0);
                self.op(op::LCMP);
                self.push_unless(op::IFLE);
            }
        }
    }

    fn test_release(&mut self, source: ReleaseSource, mut least: i16) {
        match source {
            ReleaseSource::Runtime => {
                let version = "java/lang/Runtime.version()Ljava/lang/Runtime$Version;";
                self.call(op::INVOKESTATIC, version);
                self.call(op::INVOKEVIRTUAL, "java/lang/Runtime$Version.feature()I");
            }
            ReleaseSource::Specification => {
                self.property("java.specification.version");
                self.call(
                    op::INVOKESTATIC,
                    "java/lang/Integer.parseInt(Ljava/lang/String;)I",
                );
            }
            ReleaseSource::ClassFormat => {
                self.property("java.class.version");
                self.call(
                    op::INVOKESTATIC,
                    "java/lang/Double.parseDouble(Ljava/lang/String;)D",
                );
                self.op(op::D2I);
                least += CLASS_VERSION_OFFSET;
            }
        }
        self.op_with(op::SIPUSH, Operand::Number(least));
        self.push_unless(op::IF_ICMPLT);
    }

    fn probe(&mut self, probe: Probe, target: Target) {
        let (class, method) = match target {
            Target::Library(library) => (library.api(), "call"),
            Target::ClassOfJdk => ("java/util/Optional".to_owned(), "empty"),
            Target::ClassOfNoJar => ("extras/Marker".to_owned(), "call"),
        };
        let not_found = Caught::ClassNotFoundException;
        match probe {
            Probe::ForName => self.push_success(not_found, |code| code.for_name(&class)),
            Probe::ForNameUninitialised => self.push_success(Caught::ReflectionOrLinkage, |code| {
                code.string(&dotted(&class));
                code.op(op::ICONST_0);
                code.own_loader();
                code.call(
                    op::INVOKESTATIC,
                    "java/lang/Class.forName(Ljava/lang/String;ZLjava/lang/ClassLoader;)Ljava/lang/Class;",
                );
            }),
            Probe::LoadClass => self.push_success(not_found, |code| {
                code.own_loader();
                code.string(&dotted(&class));
                let load = "java/lang/ClassLoader.loadClass(Ljava/lang/String;)Ljava/lang/Class;";
                code.call(op::INVOKEVIRTUAL, load);
            }),
            Probe::ClassLiteral => self.push_success(Caught::NoClassDefFoundError, |code| {
                code.class_op(op::LDC, &class);
            }),
            Probe::Method => self.push_success(Caught::ReflectiveOperationException, |code| {
                code.method_by_name(&class, method);
            }),
            Probe::Resource => {
                self.own_loader();
                self.string(&format!("{class}.class"));
                let find = "java/lang/ClassLoader.getResource(Ljava/lang/String;)Ljava/net/URL;";
                self.call(op::INVOKEVIRTUAL, find);
                self.push_unless(op::IFNULL);
            }
            Probe::SharedHelper => self.ask_shared_helper(&class),
        }
    }

    fn ask_shared_helper(&mut self, class: &str) {
        if !self.program.has_class(CLASSES) {
            let classes = self.program.add_class(Home::Framework, CLASSES, OBJECT);
            self.program
                .add_method(classes, (PUBLIC_STATIC, IS_PRESENT), |code| {
                    let string = code.object("java/lang/String");
                    code.with_local(string, |code, name| {
                        code.push_success(Caught::Throwable, |code| {
                            code.op_with(op::ALOAD, name);
                            code.call(op::INVOKESTATIC, FOR_NAME);
                        });
                    });
                    code.op(op::IRETURN);
                });
        }
        self.string(&dotted(class));
        self.call(op::INVOKESTATIC, &format!("{CLASSES}.{IS_PRESENT}"));
    }

    /// Pushes whether `attempt`, which pushes an object, does not throw.
    fn push_success(&mut self, caught: Caught, attempt: impl FnOnce(&mut Self)) {
        self.with_local(Type::Integer, |code, answer| {
            code.op(op::ICONST_0);
            code.op_with(op::ISTORE, answer.clone());
            let succeed = |code: &mut Self| {
                attempt(code);
                code.pop();
                code.op(op::ICONST_1);
                code.op_with(op::ISTORE, answer.clone());
            };
            code.try_catch(caught.classes(), succeed, Self::pop);
            code.op_with(op::ILOAD, answer);
        });
    }

    /// Pushes whether the conditional jump is not taken.
    fn push_unless(&mut self, jump: u8) {
        let (taken, end) = (self.new_label(), self.new_label());
        self.jump(jump, taken);
        self.op(op::ICONST_1);
        self.jump(op::GOTO, end);
        self.land(taken, None);
        self.op(op::ICONST_0);
        self.land(end, Some(Type::Integer));
    }

    fn property(&mut self, name: &str) {
        self.string(name);
        let get = "java/lang/System.getProperty(Ljava/lang/String;)Ljava/lang/String;";
        self.call(op::INVOKESTATIC, get);
    }

    fn own_loader(&mut self) {
        self.class_op(op::LDC, &self.program.name(self.class));
        let get = "java/lang/Class.getClassLoader()Ljava/lang/ClassLoader;";
        self.call(op::INVOKEVIRTUAL, get);
    }
}
