//! Calls, and what their callers learn of them.

use super::handlers::{Risk, extends};
use super::interpreter::Interpreter;
use super::questions::Question;
use super::run::{Action, Effect, Mode, Opacity, Passage, Run, Start, Thrown};
use super::value::{Known, Type, Value};
use crate::bytecode::instruction::Instruction;
use crate::bytecode::op;
use crate::check::analysis::errors::Errors;
use crate::check::analysis::program::Method;
use crate::check::analysis::summary::{Edge, EdgeKind};
use crate::classfile::MemberRef;
use crate::link;
use crate::names::descriptor;

/// The value of a call, or `None` if it never returns.
pub(super) type Returned = Option<Value>;

impl Interpreter<'_, '_, '_> {
    pub fn invoke(&mut self, instruction: Instruction<'_>) -> bool {
        let body = self.body;
        let Some(callee) = body.file.pool().member(instruction.pool_index()) else {
            return false;
        };
        let has_receiver = instruction.opcode != op::INVOKESTATIC;
        let arguments = self.pop_arguments(callee.descriptor, has_receiver);
        let edges = body.edges_of(instruction);
        let call = Callee {
            member: callee,
            has_receiver,
            edge: edges.iter().find(|edge| edge.kind.is_call()),
            question: Question::of(callee, edges.iter().any(|edge| edge.kind == EdgeKind::Ask)),
        };
        let returned = self.call(&call, &arguments);
        let size = descriptor::slots(descriptor::return_type(callee.descriptor));
        returned.map(|value| self.frame.push(value, size)).is_some()
    }

    fn call(&mut self, callee: &Callee<'_>, arguments: &[Value]) -> Returned {
        let receiver = arguments.first().filter(|_| callee.has_receiver);
        if let Some(receiver) = receiver {
            if callee.member.name == b"<init>" && arguments.iter().any(|it| it.origins.caught) {
                let copies = self.frame.values().filter(|it| it.known == receiver.known);
                copies.for_each(|copy| copy.origins.caught = true);
            }
            if receiver.origins.followed && callee.member.name != b"<init>" {
                let action = if callee.member.name == b"start" {
                    Action::Spawns
                } else {
                    Action::Calls(callee.member.name.into())
                };
                self.act(action, &arguments[..1], None);
            }
            if let Known::Providers(service) = &receiver.known {
                return Some(self.use_providers(service, callee.member, arguments));
            }
        }
        let is_deployed = |edge: &Edge| self.program.unit_numbered(edge.class).is_some();
        let mut given = arguments.iter().skip(callee.has_receiver.into());
        self.run.hands_on |=
            given.any(|it| it.origins.caught) && callee.edge.is_some_and(is_deployed);
        if self.ends_handling(callee, arguments) {
            return None;
        }
        if let Some(question) = callee.question {
            return self.ask(question, callee.member, arguments);
        }
        if let Some(value) = self.compute(callee.member, arguments) {
            return Some(value);
        }
        let Some(edge) = callee.edge else {
            return self.call_jdk(callee, arguments);
        };
        match (edge.kind, receiver.map(|it| &it.known)) {
            (EdgeKind::Dispatch(_), Some(&Known::Lambda(method)))
                if self.program.is_abstract(edge) =>
            {
                arguments[1..].iter().for_each(|it| self.lose_sight_of(it));
                self.call_method(method, &[], None)
            }
            (EdgeKind::Dispatch(call), Some(Known::Instance(class))) => {
                let named = self.program.class(edge.named);
                let resolved = self.program.class(edge.class).method_at(edge.member.into());
                match link::select(self.program.host, call, named, resolved, class) {
                    Ok(selected) => match self.program.method(selected) {
                        Some(method) => self.call_method(method, arguments, None),
                        None => self.call_jdk(callee, arguments),
                    },
                    Err(error) => self.block(self.thrown_for(&error)).then(Value::default),
                }
            }
            (EdgeKind::Dispatch(_), _) => self.dispatch(edge, callee, arguments),
            _ => match self.program.method_of(edge) {
                Some(method) => self.call_method(method, arguments, None),
                None => self.call_jdk(callee, arguments),
            },
        }
    }

    /// Whether the call ends the process, or hands the exception that is followed to a future, which will throw it.
    fn ends_handling(&mut self, callee: &Callee<'_>, arguments: &[Value]) -> bool {
        let MemberRef {
            class,
            name,
            descriptor: signature,
            ..
        } = callee.member;
        let exits = matches!(
            (class, name),
            (
                b"java/lang/System" | b"java/lang/Runtime",
                b"exit" | b"halt"
            )
        );
        let forwards = arguments
            .iter()
            .skip(callee.has_receiver.into())
            .any(|it| it.origins.caught)
            && descriptor::parameters(signature).any(|it| it == b"Ljava/lang/Throwable;")
            && self.is_future(class);
        if !exits && !forwards {
            return false;
        }
        if exits && self.is_in_ordinary_code() {
            self.run.returns = Some(Value::default());
        }
        self.run.gives_up = true;
        true
    }

    fn is_future(&self, name: &[u8]) -> bool {
        let loader = self.body.summary.class.loader();
        link::load(self.program.host, loader, name).is_ok_and(|class| {
            let mut supertypes = class.all_interfaces().iter().chain([&class]);
            supertypes.any(|it| **it.name() == *b"java/util/concurrent/Future")
        })
    }

    /// A call whose receiver's class we do not know.
    fn dispatch(&mut self, edge: &Edge, callee: &Callee<'_>, arguments: &[Value]) -> Returned {
        if self.program.unit_numbered(edge.named).is_none() {
            let is_given = arguments
                .first()
                .is_some_and(|it| it.known == Known::Nothing);
            if is_given
                && is_callback(callee.member.class)
                && self.evaluator.may_be_given_failure(self.method)
            {
                self.may_fail(Errors::ABSENT);
            }
            return self.call_jdk(callee, arguments);
        }
        let targets = self.evaluator.targets(edge);
        if let Some(method) = targets.only() {
            return self.call_method(method, arguments, None);
        }
        let depth = self.search_depth();
        if self.is_attempting() && depth > 0 {
            let mut methods = targets.methods.iter();
            if targets.can_fail || methods.any(|&it| self.evaluator.is_near_failure(it, depth)) {
                self.may_fail(Errors::ALL);
            }
        }
        Some(self.call_unseen(callee.member.descriptor, arguments, callee.has_receiver))
    }

    /// The call at hand may throw a linkage error, so a handler for one makes it a test that we cannot decide.
    fn may_fail(&mut self, doubt: Errors) {
        if self.catches_linkage_errors() {
            self.undecided |= doubt;
            self.risk(Risk::Any);
        }
    }

    /// A call of a method of the deployment. `wrapper` is what the JDK wraps its exceptions in, if it makes the call.
    pub fn call_method(
        &mut self,
        method: Method,
        arguments: &[Value],
        wrapper: Option<&'static str>,
    ) -> Returned {
        let (evaluator, member) = (self.evaluator, self.program.member(method));
        let depth = self.search_depth();
        let is_near_failure = evaluator.is_near_failure(method, depth);
        let needs_arguments = evaluator.needs_arguments(method, arguments);
        let start = if needs_arguments {
            Start::With(arguments.to_vec())
        } else {
            Start::Anyhow
        };
        let run = if needs_arguments || is_near_failure || evaluator.tells(method) {
            self.callee_run(
                method,
                start,
                if is_near_failure || needs_arguments {
                    depth
                } else {
                    0
                },
            )
        } else {
            None
        };
        let Some(run) = run else {
            return Some(self.call_unseen(
                member.descriptor,
                arguments,
                !member.access.is_static(),
            ));
        };
        for argument in arguments.iter().filter(|it| !it.origins.followed) {
            self.lose_sight_of(argument);
        }
        if needs_arguments {
            self.adopt(method, &run, arguments, wrapper);
        }
        self.run.reads_settings |= run.reads_settings;
        self.run.gives_up |= run.gives_up;
        self.risk(if run.opacity > Opacity::None {
            Risk::Reflective
        } else {
            Risk::Ordinary
        });
        let wrap = |it: &Self, class: &Type| {
            wrapper.map_or_else(|| class.clone(), |name| it.evaluator.exception(name))
        };
        if !self.passes_on(&run, wrap) {
            return None;
        }
        self.returned_by(&run, member.descriptor, arguments)
    }

    pub fn callee_run(
        &self,
        method: Method,
        start: Start,
        depth: u8,
    ) -> Option<std::sync::Arc<Run>> {
        let mode = Mode {
            goes_on: false,
            depth: depth.saturating_sub(1),
            is_searching: depth > 0,
            ..self.mode
        };
        self.evaluator.run(method, start, mode)
    }

    /// Throws what a callee throws, each class as `wrap` changes it, and tells whether to go on after the call.
    pub fn passes_on(&mut self, run: &Run, wrap: impl Fn(&Self, &Type) -> Type) -> bool {
        let mut goes_on = run.returns.is_some();
        for thrown in &run.throws {
            let is_failure = !thrown.kind.is_empty();
            let thrown = Thrown {
                class: wrap(self, &thrown.class),
                ..thrown.clone()
            };
            if run.returns.is_none() && is_failure {
                goes_on |= self.block(thrown);
            } else if run.returns.is_none() || is_failure && self.is_attempting() {
                if is_failure && extends(&thrown.class, b"java/lang/LinkageError") {
                    self.may_fail(thrown.kind.as_doubt());
                }
                self.raise(thrown);
            }
        }
        if run.returns.is_none() && run.throws_unknown {
            self.run.failed_probes |= run.failed_probes;
            self.throw(&Value::default());
        }
        goes_on
    }

    fn returned_by(&mut self, run: &Run, signature: &[u8], arguments: &[Value]) -> Returned {
        let mut value = run.returns.clone().unwrap_or_default();
        value.origins.parameter &= arguments.iter().any(|it| it.origins.parameter);
        if value.known == Known::This {
            value.known = arguments
                .first()
                .map_or(Known::Object, |it| it.known.clone());
        }
        // A helper may have other ways to find a class, such as a cache, but none for one that is not there.
        if descriptor::return_type(signature) == b"Ljava/lang/Class;"
            && value.known == Known::Nothing
            && let Some(refusal) = run.effects.iter().find_map(Effect::failed_look_up)
            && arguments.iter().any(|it| it.known.text().is_some())
        {
            let thrown = run.throws.iter().find(|it| !it.kind.is_empty());
            match thrown {
                Some(thrown) => return self.block(thrown.clone()).then(Value::default),
                None => value.origins.doubt |= refusal.kind.as_doubt(),
            }
        }
        Some(value)
    }

    /// Takes on what a callee does because of the arguments that it is given here.
    fn adopt(
        &mut self,
        method: Method,
        run: &Run,
        arguments: &[Value],
        wrapper: Option<&'static str>,
    ) {
        let is_callers = arguments
            .iter()
            .any(|it| it.origins.parameter || it.origins.followed);
        for effect in run.effects.iter().filter(|effect| effect.is_callers) {
            let mut passages = effect.passages.clone();
            passages.push(Passage::Step(method.at(effect.offset)));
            passages.extend(wrapper.map(Passage::Wrapper));
            self.record(Effect {
                offset: self.offset as u16,
                passages,
                is_callers,
                action: effect.action.clone(),
            });
        }
        if run.asks_about_parameter {
            self.ask_in_vain(arguments, run.opacity == Opacity::UpToCaller);
        }
    }

    /// Notes a question whose `operands` we do not know. With `is_opaque`, its answer is a class or an object.
    pub fn ask_in_vain(&mut self, operands: &[Value], is_opaque: bool) {
        let is_up_to_caller = operands.iter().any(|it| it.origins.parameter);
        self.run.asks_about_parameter |= is_up_to_caller;
        if is_opaque {
            let opacity = if is_up_to_caller {
                Opacity::UpToCaller
            } else {
                Opacity::Opaque
            };
            self.run.opacity = self.run.opacity.max(opacity);
        }
    }

    /// A call into code of the deployment that we do not read.
    fn call_unseen(&mut self, signature: &[u8], arguments: &[Value], has_receiver: bool) -> Value {
        for argument in arguments.iter().skip(has_receiver.into()) {
            self.lose_sight_of(argument);
        }
        let takes_name = descriptor::parameters(signature).any(|it| it == b"Ljava/lang/String;");
        self.risk(if takes_name {
            Risk::Reflective
        } else {
            Risk::Ordinary
        });
        let mut value = Value::derived(Known::Nothing, arguments);
        value.origins.parameter = false;
        if let b"Z" | b"Ljava/lang/Class;" = descriptor::return_type(signature) {
            value.origins.doubt |= self.doubt_about_names(arguments);
        }
        value
    }

    /// A call of the JDK that we have no model of.
    pub fn call_jdk(&mut self, callee: &Callee<'_>, arguments: &[Value]) -> Returned {
        let MemberRef {
            class,
            name,
            descriptor: signature,
            ..
        } = callee.member;
        if (class, name) == (b"java/lang/Object", b"<init>") {
            return Some(Value::default());
        }
        let given = arguments.iter().skip(callee.has_receiver.into());
        for (argument, declared) in given.zip(descriptor::parameters(signature)) {
            if !argument.origins.followed || declared == b"Ljava/lang/Object;" {
                self.lose_sight_of(argument);
            } else {
                let action = if runs_tasks(class) {
                    Action::Spawns
                } else {
                    Action::Lends
                };
                self.act(action, std::slice::from_ref(argument), None);
            }
            if matches!(argument.known, Known::Lambda(it) if self.evaluator.is_near_failure(it, self.search_depth()))
            {
                self.may_fail(Errors::ALL);
            }
        }
        if let Some(
            builder @ Value {
                known: Known::Builder(_),
                ..
            },
        ) = arguments.first()
        {
            self.lose_sight_of(builder);
        }
        let is_reflective = class.starts_with(b"java/lang/")
            && class != b"java/lang/String"
            && !class.ends_with(b"Builder")
            || descriptor::return_type(signature) == b"Ljava/lang/Object;"
                && class.starts_with(b"java/io/");
        self.risk(if is_reflective {
            Risk::Reflective
        } else {
            Risk::Ordinary
        });
        Some(Value::derived(Known::Nothing, arguments))
    }
}

/// What a call instruction names.
pub(super) struct Callee<'f> {
    member: MemberRef<'f>,
    has_receiver: bool,
    /// `None` for most methods of the JDK.
    edge: Option<&'f Edge>,
    question: Option<Question>,
}

/// Whether an interface of the JDK stands for any code at all.
fn is_callback(interface: &[u8]) -> bool {
    interface.starts_with(b"java/util/function/")
        || matches!(
            interface,
            b"java/lang/Runnable" | b"java/util/concurrent/Callable"
        )
}

/// Whether a class of the JDK runs what it is given on another thread.
fn runs_tasks(class: &[u8]) -> bool {
    let is_pool = |name: &[u8]| {
        [&b"Executor"[..], b"Future", b"ForkJoin", b"Completion"]
            .iter()
            .any(|word| memchr::memmem::find(name, word).is_some())
    };
    class.starts_with(b"java/lang/Thread") && class != b"java/lang/ThreadLocal"
        || matches!(class, b"java/lang/Runtime" | b"java/util/Timer")
        || class
            .strip_prefix(b"java/util/concurrent/")
            .is_some_and(is_pool)
}
