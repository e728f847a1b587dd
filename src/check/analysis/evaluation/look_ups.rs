//! Classes and services that are looked up by name.

use std::sync::Arc;

use super::calls::Returned;
use super::handlers::Risk;
use super::interpreter::Interpreter;
use super::run::{Action, Effect, Reason, Refusal, Thrown};
use super::value::{Known, Type, Value};
use crate::check::analysis::errors::Errors;
use crate::check::analysis::summary::{EdgeKind, class_named_by};
use crate::classfile::MemberRef;
use crate::link;
use crate::names::Name;
use crate::source::class_file_path;
use crate::static_host::{Class, Origin, PredictedError};

/// The loader that a look-up goes to.
#[derive(Clone, Copy)]
enum Finder<'v> {
    /// That of this class.
    Of(&'v Class),
    /// Most likely one of the deployment's.
    Unknown,
    /// One that the program has made, or the JDK's.
    Foreign,
}

impl<'v> Finder<'v> {
    fn of(loader: &'v Value) -> Self {
        match &loader.known {
            Known::LoaderOf(class) => Self::Of(class),
            Known::Instance(_) | Known::This | Known::Null => Self::Foreign,
            _ => Self::Unknown,
        }
    }
}

impl Interpreter<'_, '_, '_> {
    /// The instruction at hand throws because of `operands`. No code that follows it counts as reached.
    pub fn refuse(&mut self, refusal: Refusal, operands: &[Value]) -> Returned {
        let thrown = Thrown {
            class: self.evaluator.exception(refusal.exception),
            kind: refusal.kind,
            is_caught: false,
        };
        self.act(Action::Fails(Arc::new(refusal)), operands, None);
        self.block(thrown);
        None
    }

    pub fn reach(
        &mut self,
        kind: EdgeKind,
        class: &Class,
        member: usize,
        operands: &[Value],
        wrapper: Option<&'static str>,
    ) {
        if let Some(unit) = self.program.unit_of(class) {
            self.act(Action::Reaches(kind, unit, member), operands, wrapper);
        }
    }

    /// The loader that a method of the JDK gives, where the deployment has just one.
    pub fn usual_loader(&self, callee: MemberRef<'_>) -> Option<Known> {
        let is_usual = matches!(
            (callee.class, callee.name),
            (b"java/lang/Thread", b"getContextClassLoader")
                | (b"java/lang/ClassLoader", b"getSystemClassLoader")
        );
        if is_usual && self.program.deployment.topology.loaders.len() == 1 {
            Some(Known::LoaderOf(Type(self.body.summary.class.clone())))
        } else {
            None
        }
    }

    pub fn for_name(&mut self, callee: MemberRef<'_>, arguments: &[Value]) -> Returned {
        let own = &self.body.summary.class;
        match arguments {
            [name] => self.look_up(name, Finder::Of(own), true),
            [name, initialises, loader] => {
                self.look_up(name, Finder::of(loader), initialises.known != Known::Int(0))
            }
            // The form with a module gives `null` for a class that is not there.
            _ => Some(self.resource(callee, arguments)),
        }
    }

    pub fn load_class(&mut self, arguments: &[Value]) -> Returned {
        self.look_up(arguments.get(1)?, Finder::of(&arguments[0]), false)
    }

    fn find(&self, finder: Finder<'_>, name: &[u8]) -> Result<Option<Class>, PredictedError> {
        let find = |loader| link::find(self.program.host, loader, name);
        if let Finder::Of(class) = finder {
            return find(class.loader());
        }
        let own = self.body.summary.class.loader();
        let loaders = std::iter::once(own).chain(&self.program.deployment.booted.loaders);
        loaders
            .map(find)
            .find(|found| !matches!(found, Ok(None)))
            .unwrap_or(Ok(None))
    }

    fn look_up(&mut self, name: &Value, finder: Finder<'_>, initialises: bool) -> Returned {
        let operands = std::slice::from_ref(name);
        let Some(text) = name.known.text() else {
            self.ask_in_vain(operands, true);
            self.risk(Risk::Any);
            return Some(Value::derived(Known::Nothing, operands));
        };
        let internal = internal_name(text);
        self.has_asked = true;
        match (self.find(finder, &internal), finder) {
            (Ok(Some(class)), _) => {
                let kind = if initialises {
                    EdgeKind::Initialise
                } else {
                    EdgeKind::Load
                };
                self.reach(kind, &class, 0, operands, None);
                if let Finder::Foreign = finder {
                    self.risk(Risk::Any);
                }
                let unit = self.program.unit_of(&class);
                if initialises && unit.is_some_and(|unit| !self.initialises(unit)) {
                    return None;
                }
                let mut found = Value::derived(Known::Class(Type(class)), operands);
                found.origins.answer = true;
                Some(found)
            }
            (Ok(None), Finder::Foreign) => {
                self.undecided |= self.program.kind_of_missing(&internal).as_doubt();
                self.leave_undecided(Value::answer(Known::Nothing, self.undecided).origins);
                self.risk(Risk::Any);
                Some(Value::answer(Known::Nothing, self.undecided))
            }
            (Ok(None), _) => {
                let refusal = Refusal {
                    exception: "java/lang/ClassNotFoundException",
                    kind: self.program.kind_of_missing(&internal),
                    is_doubtful: matches!(finder, Finder::Unknown),
                    reason: Reason::NotFound(internal),
                };
                self.refuse(refusal, operands)
            }
            (Err(error), _) => {
                if let Some(unit) = self.program.unloadable_unit(&internal, &error) {
                    self.act(Action::Reaches(EdgeKind::Load, unit, 0), operands, None);
                }
                self.block(self.thrown_for(&error));
                None
            }
        }
    }

    /// A look-up that gives `null` if a class is not there: by the path of its file, or in a module.
    pub fn resource(&mut self, callee: MemberRef<'_>, arguments: &[Value]) -> Value {
        let operands = &arguments[arguments.len() - 1..];
        let Some(text) = operands[0].known.text() else {
            self.ask_in_vain(operands, false);
            return Value::derived(Known::Nothing, operands);
        };
        let name = match (callee.class, callee.name, text.strip_suffix(b".class")) {
            (_, b"forName", _) => internal_name(text),
            (b"java/lang/Class", _, Some([b'/', path @ ..])) => Name::from(path),
            (b"java/lang/Class", ..) | (.., None) => return Value::default(),
            (.., Some(path)) => Name::from(path),
        };
        let loaders = &self.program.deployment.topology.loaders;
        let is_shipped = loaders.iter().any(|it| {
            it.class_path
                .holders(&class_file_path(&name))
                .next()
                .is_some()
        });
        if is_shipped || !matches!(self.find(Finder::Unknown, &name), Ok(None)) {
            Value::answer(Known::Object, Errors::NONE)
        } else {
            Value::answer(Known::Null, self.program.kind_of_missing(&name).as_doubt())
        }
    }

    /// What a helper that we cannot follow may rule out, going by the names of missing classes that it is given.
    pub fn doubt_about_names(&self, arguments: &[Value]) -> Errors {
        let mut doubt = Errors::NONE;
        for name in arguments
            .iter()
            .filter_map(|it| class_named_by(it.known.text()?))
        {
            if !matches!(self.find(Finder::Unknown, &name), Ok(Some(_))) {
                doubt |= self.program.kind_of_missing(&name).as_doubt();
            }
        }
        doubt
    }

    /// `ServiceLoader.load`.
    pub fn services(&mut self, arguments: &[Value]) -> Returned {
        let Some(service) = arguments.iter().find_map(|it| it.known.class()) else {
            self.ask_in_vain(arguments, true);
            return Some(Value::default());
        };
        if let Some(module) = self.module_that_does_not_use(service) {
            let name = service.name().dotted();
            let refusal = Refusal {
                exception: "java/util/ServiceConfigurationError",
                kind: Errors::SKEW,
                is_doubtful: false,
                reason: Reason::Other {
                    rule: "service-not-used",
                    message: format!("{name}: module {module} does not declare `uses`"),
                    cause: format!("module {module} does not declare that it uses {name}"),
                    hint: format!("add `uses {name};` to its module-info.java"),
                    reference: name,
                },
            };
            return self.refuse(refusal, arguments);
        }
        self.loaders.push(Effect {
            offset: self.offset as u16,
            passages: Vec::new(),
            is_callers: arguments.iter().any(|it| it.origins.parameter),
            action: Action::Provides(Type(service.clone())),
        });
        let mut loader = Value::derived(Known::Providers(Type(service.clone())), arguments);
        loader.origins.answer = true;
        Some(loader)
    }

    /// The name of the caller's module, if that may not load the service.
    fn module_that_does_not_use(&self, service: &Class) -> Option<String> {
        let Origin::Module { module, .. } = self.body.summary.class.data.origin else {
            return None;
        };
        let module = &self.program.host.layer().modules()[module];
        let pool = self.body.file.pool();
        let adds_uses = (1..pool.count()).any(|index| pool.utf8(index) == Some(b"addUses"));
        if module.is_automatic || adds_uses || module.declaration.uses.contains(service.name()) {
            None
        } else {
            Some(module.name.clone())
        }
    }

    /// A call on a `ServiceLoader` or its iterator, which loads the providers only when it is asked for them.
    pub fn use_providers(
        &mut self,
        service: &Type,
        callee: MemberRef<'_>,
        arguments: &[Value],
    ) -> Value {
        if let b"iterator" | b"stream" | b"spliterator" | b"map" | b"filter" = callee.name {
            return arguments[0].clone();
        }
        for callback in arguments[1..].iter().filter(|it| it.origins.followed) {
            self.act(Action::Lends, std::slice::from_ref(callback), None);
        }
        self.act(Action::Provides(service.clone()), &arguments[..1], None);
        self.risk(Risk::Any);
        Value::default()
    }
}

fn internal_name(binary_name: &[u8]) -> Name {
    // Swapping both leaves no class for a name that has slashes, as in the JDK.
    let swapped = binary_name.iter().map(|&byte| match byte {
        b'.' => b'/',
        b'/' => b'.',
        _ => byte,
    });
    swapped.collect::<Vec<u8>>().into()
}
