//! Reflection on a class that is known: its members, and calls of them.

use super::calls::Returned;
use super::handlers::Risk;
use super::interpreter::Interpreter;
use super::run::{Reason, Refusal};
use super::value::{Known, Type, Value};
use crate::check::analysis::errors::Errors;
use crate::check::analysis::summary::{EdgeKind, is_library};
use crate::classfile::MemberRef;
use crate::launcher::{Reflection, ReflectionError};
use crate::link::{self, Declared, Member};
use crate::names::{Name, descriptor, mutf8};
use crate::static_host::{Class, PredictedError, StaticHost};

const INVOCATION: Option<&str> = Some("java/lang/reflect/InvocationTargetException");

type Listed<'c> = Result<Vec<Declared<'c, StaticHost>>, Unlisted>;

/// Why a class's members cannot be listed: the class at fault, the method if it is one, and the error.
struct Unlisted(Class, Option<usize>, PredictedError);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Sort {
    Method,
    Constructor,
    Field,
}

impl Sort {
    /// Also whether only the class's own members count, of any access.
    fn sought_by(name: &[u8]) -> (Self, bool) {
        let declared = name.strip_prefix(b"getDeclared");
        let sort = match declared.unwrap_or(&name[3..]) {
            [b'M', ..] => Self::Method,
            [b'C', ..] => Self::Constructor,
            _ => Self::Field,
        };
        (sort, declared.is_some())
    }
}

impl Interpreter<'_, '_, '_> {
    /// The members that reflection goes over for a call of `getter`, with the types that it loads for them.
    fn list<'c>(&self, class: &'c Class, getter: &[u8]) -> Listed<'c> {
        let (sort, is_declared) = Sort::sought_by(getter);
        let is_listed = |it: Member<'_>| {
            let is_of_sort = match sort {
                Sort::Constructor => it.name == b"<init>",
                _ => !it.name.starts_with(b"<"),
            };
            is_of_sort && (is_declared || it.access.is_public())
        };
        let program = self.program;
        let reflection = Reflection {
            host: program.host,
            file_of: &|class| program.file(program.unit_of(class)?),
        };
        let inherits = !is_declared && sort != Sort::Constructor;
        let supertypes = class.ancestry().chain(class.all_interfaces());
        let mut listed = Vec::new();
        for holder in supertypes.take(if inherits { usize::MAX } else { 1 }) {
            let members = match sort {
                Sort::Method | Sort::Constructor => reflection.list(holder, is_listed),
                Sort::Field => Ok(self.list_fields(holder, is_declared)?),
            };
            listed.extend(members.map_err(|error| match error {
                ReflectionError::NotLinked(error) => Unlisted(holder.clone(), None, error),
                ReflectionError::Signature(method, error) => {
                    Unlisted(holder.clone(), Some(method.index), error)
                }
            })?);
        }
        Ok(listed)
    }

    fn list_fields<'c>(&self, class: &'c Class, is_declared: bool) -> Listed<'c> {
        let host = self.program.host;
        let unlisted = |error| Unlisted(class.clone(), None, error);
        link::link(host, class).map_err(unlisted)?;
        let mut listed = Vec::new();
        for (index, member) in class.fields().iter().enumerate() {
            if is_declared || member.access.is_public() {
                if let Some(name) = descriptor::class_name(member.descriptor) {
                    link::load(host, class.loader(), name).map_err(unlisted)?;
                }
                listed.push(Declared {
                    class,
                    index,
                    member,
                });
            }
        }
        Ok(listed)
    }

    fn refuse_listing(
        &mut self,
        Unlisted(class, method, thrown): Unlisted,
        operands: &[Value],
    ) -> Returned {
        // A class that does not link has a finding of its own.
        if !class.is_linked() {
            self.reach(EdgeKind::Initialise, &class, 0, operands, None);
            self.block(self.thrown_for(&thrown));
            return None;
        }
        self.refuse_for(class, method, thrown, operands)
    }

    /// The instruction at hand makes the JVM load a type that `class` or its method names, in vain.
    pub fn refuse_for(
        &mut self,
        class: Class,
        method: Option<usize>,
        thrown: PredictedError,
        operands: &[Value],
    ) -> Returned {
        let refusal = Refusal {
            exception: self.program.exception_of(&thrown),
            kind: self.program.kind_of(&thrown),
            is_doubtful: false,
            reason: Reason::Listing {
                class: Type(class),
                method,
                thrown,
            },
        };
        self.refuse(refusal, operands)
    }

    /// A question about a member that we cannot answer, and that may be a test of whether it is there.
    fn ask_about_unknown_member(&mut self, operands: &[Value], name: Option<&Value>) -> Returned {
        self.ask_in_vain(operands, false);
        let mut value = Value::derived(Known::Nothing, operands);
        if name.is_some_and(|name| name.known.text().is_some()) && self.is_attempting() {
            value.origins.doubt |= Errors::MEMBER;
            self.leave_undecided(value.origins);
        }
        self.risk(Risk::Any);
        Some(value)
    }

    /// `getMethods` and its kin.
    pub fn members(&mut self, callee: MemberRef<'_>, class: &Value) -> Returned {
        let operands = std::slice::from_ref(class);
        match class
            .known
            .class()
            .map(|class| self.list(class, callee.name))
        {
            Some(Ok(_)) => Some(Known::Object.into()),
            Some(Err(unlisted)) => self.refuse_listing(unlisted, operands),
            None => self.ask_about_unknown_member(operands, None),
        }
    }

    /// `getMethod` and its kin.
    pub fn member(&mut self, callee: MemberRef<'_>, arguments: &[Value]) -> Returned {
        let (sort, _) = Sort::sought_by(callee.name);
        let name = match sort {
            Sort::Constructor => Some(&b"<init>"[..]),
            Sort::Method | Sort::Field => arguments.get(1)?.known.text(),
        };
        let (Some(class), Some(name)) = (arguments[0].known.class(), name) else {
            return self.ask_about_unknown_member(arguments, arguments.get(1));
        };
        let listed = match self.list(class, callee.name) {
            Ok(listed) => listed,
            Err(unlisted) => return self.refuse_listing(unlisted, arguments),
        };
        let parameters = match sort {
            Sort::Field => Some(Vec::new()),
            Sort::Method | Sort::Constructor => parameter_list(&arguments.last()?.known),
        };
        let prefix = parameters.as_deref().unwrap_or_default();
        let mut alike = listed
            .iter()
            .filter(|it| it.member.name == name && it.member.descriptor.starts_with(prefix));
        let known = match (alike.next(), sort) {
            (None, _) => return self.refuse(missing_member(class, sort, name, prefix), arguments),
            (Some(found), Sort::Field) => Known::Field(Type(found.class.clone()), found.index),
            (Some(found), _) if parameters.is_some() => {
                Known::Method(Type(found.class.clone()), found.index)
            }
            (Some(_), _) => return self.ask_about_unknown_member(arguments, arguments.get(1)),
        };
        self.has_asked = true;
        let mut found = Value::derived(known, arguments);
        found.origins.answer = true;
        Some(found)
    }

    /// `Lookup.findVirtual` and `findStatic`, by the method's name alone.
    pub fn find_handle(&mut self, arguments: &[Value]) -> Returned {
        let (class, name) = (arguments.get(1)?, arguments.get(2)?);
        if let (Some(class), Some(name)) = (class.known.class(), name.known.text()) {
            let mut holders = class.ancestry().chain(class.all_interfaces());
            if !holders.any(|it| it.methods().named(name).next().is_some()) {
                return self.refuse(missing_member(class, Sort::Method, name, b""), arguments);
            }
        }
        self.ask_about_unknown_member(&arguments[1..3], Some(name))
    }

    /// `newInstance`, of a class or a constructor.
    pub fn new_instance(&mut self, maker: &Value) -> Returned {
        let operands = std::slice::from_ref(maker);
        let (constructor, wrapper) = match &maker.known {
            Known::Class(class) => (class.declared_method(b"<init>", b"()V"), None),
            Known::Method(class, index) => (Some(class.method_at(*index)), INVOCATION),
            _ => (None, None),
        };
        let Some(constructor) = constructor else {
            self.ask_in_vain(operands, true);
            self.risk(Risk::Any);
            return Some(Value::derived(Known::Nothing, operands));
        };
        if constructor.class.access().is_abstract() {
            return self.refuse(not_instantiable(constructor.class), operands);
        }
        self.reach(EdgeKind::Instantiate, constructor.class, 0, operands, None);
        self.run_reflectively(constructor, operands, wrapper)?;
        let mut made = Value::derived(Known::Instance(Type(constructor.class.clone())), operands);
        made.origins.answer = true;
        Some(made)
    }

    /// `Method.invoke`.
    pub fn invoke_reflectively(&mut self, method: &Value) -> Returned {
        let operands = std::slice::from_ref(method);
        let Known::Method(class, index) = &method.known else {
            self.ask_in_vain(operands, true);
            self.risk(Risk::Any);
            return Some(Value::derived(Known::Nothing, operands));
        };
        let method = class.method_at(*index);
        match (&**class.name(), method.member.name) {
            (b"java/lang/Runtime", b"version") => Some(self.version()),
            (b"java/lang/Runtime$Version", b"feature" | b"major") => Some(Value::answer(
                Known::Int(self.release().into()),
                Errors::PLATFORM,
            )),
            _ => {
                if method.member.access.is_static() {
                    self.reach(EdgeKind::Initialise, class, 0, operands, None);
                }
                self.run_reflectively(method, operands, INVOCATION)
            }
        }
    }

    fn run_reflectively(
        &mut self,
        target: Declared<'_, StaticHost>,
        operands: &[Value],
        wrapper: Option<&'static str>,
    ) -> Returned {
        self.reach(
            EdgeKind::Call,
            target.class,
            target.index,
            operands,
            wrapper,
        );
        self.risk(Risk::Ordinary);
        match self.program.method(target) {
            Some(method) if !self.initialises(method.unit()) => None,
            Some(method) if !target.member.is_virtual() => self.call_method(method, &[], wrapper),
            _ => Some(Value::default()),
        }
    }
}

/// The start of a method's descriptor, up to its return type, for an array of classes.
fn parameter_list(classes: &Known) -> Option<Vec<u8>> {
    let classes = match classes {
        Known::Null => &[][..],
        Known::List(classes) => classes,
        _ => return None,
    };
    let mut list = vec![b'('];
    for class in classes {
        match class {
            Known::Primitive(letter) => list.push(*letter),
            Known::Class(class) if class.is_array() => list.extend_from_slice(class.name()),
            Known::Class(class) => list.extend([b"L", &**class.name(), b";"].concat()),
            _ => return None,
        }
    }
    list.push(b')');
    Some(list)
}

fn not_instantiable(class: &Class) -> Refusal {
    let name = class.name().dotted();
    Refusal {
        exception: "java/lang/InstantiationException",
        kind: Errors::SKEW,
        is_doubtful: false,
        reason: Reason::Other {
            rule: "abstract-by-reflection",
            message: String::new(),
            cause: format!("{name} is abstract"),
            reference: name,
            hint: "reflection instantiates it; align the versions".to_owned(),
        },
    }
}

fn missing_member(class: &Class, sort: Sort, name: &[u8], parameters: &[u8]) -> Refusal {
    let (holder, name) = (class.name().dotted(), mutf8::decode(name));
    let class_name = |it: &[u8]| match it {
        [b'[', ..] => Name::from(it).dotted(),
        _ => descriptor::source_name(it),
    };
    let types: Vec<String> = descriptor::parameters(parameters).map(class_name).collect();
    let (exception, reference, message) = if sort == Sort::Field {
        (
            "java/lang/NoSuchFieldException",
            format!("{holder}.{name}"),
            name.into_owned(),
        )
    } else {
        let method = format!("{holder}.{name}({})", types.join(","));
        ("java/lang/NoSuchMethodException", method.clone(), method)
    };
    Refusal {
        exception,
        kind: Errors::MEMBER | if is_library(class) { Errors::JDK } else { Errors::SKEW },
        is_doubtful: false,
        reason: Reason::Other {
            rule: "no-such-member-by-reflection",
            message,
            cause: format!("{reference} is missing"),
            reference,
            hint: "reflection looks it up by name; align the versions, or tell the minimiser to keep it".to_owned(),
        },
    }
}
