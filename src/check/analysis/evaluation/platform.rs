//! The version of Java, system properties and modules, as a program sees them.

use super::calls::Returned;
use super::handlers::Risk;
use super::interpreter::Interpreter;
use super::run::Action;
use super::value::{Known, Value};
use crate::check::analysis::errors::Errors;
use crate::classfile::MemberRef;
use crate::link::Host;
use crate::names::{Name, mutf8};

/// The prefixes of the properties that the JVM sets.
const SET_BY_JVM: [&str; 12] = [
    "java.", "jdk.", "sun.", "os.", "user.", "file.", "path.", "line.", "native.", "stdin.",
    "stdout.", "stderr.",
];

impl Interpreter<'_, '_, '_> {
    pub fn version(&mut self) -> Value {
        Value::answer(Known::Version, Errors::PLATFORM)
    }

    pub fn release(&self) -> u16 {
        self.program.host.dialect().release()
    }

    /// `System.getProperty`, `Boolean.getBoolean` and `Integer.getInteger`.
    pub fn property(&mut self, callee: MemberRef<'_>, arguments: &[Value]) -> Value {
        let Some(key) = arguments[0].known.text() else {
            self.ask_in_vain(&arguments[..1], false);
            return Value::default();
        };
        let mut value = self.property_called(&mutf8::decode(key));
        value.known = match (callee.name, value.known) {
            (b"getBoolean", Known::Text(text)) => text.eq_ignore_ascii_case(b"true").into(),
            (b"getBoolean", Known::Null) => false.into(),
            (_, Known::Null) => arguments.get(1).map_or(Known::Null, |it| it.known.clone()),
            (b"getProperty", known) => known,
            _ => Known::Nothing,
        };
        value
    }

    fn property_called(&mut self, key: &str) -> Value {
        let (dialect, release) = (self.program.host.dialect(), self.release());
        let of_platform = |known| Value::answer(known, Errors::PLATFORM);
        let legacy = if dialect.has_modules() { "" } else { "1." };
        match key {
            "java.specification.version" | "java.vm.specification.version" => {
                return of_platform(format!("{legacy}{release}").as_str().into());
            }
            // Tests look at the release, so any update will do.
            "java.version" | "java.runtime.version" => {
                let update = if dialect.has_modules() {
                    ".0.1"
                } else {
                    ".0_1"
                };
                return of_platform(format!("{legacy}{release}{update}").as_str().into());
            }
            "java.class.version" => {
                return of_platform(
                    format!("{}.0", dialect.newest_class_version())
                        .as_str()
                        .into(),
                );
            }
            _ if key.starts_with("java.vm.")
                || key.starts_with("java.vendor")
                || key == "java.runtime.name" =>
            {
                return of_platform(Known::Nothing);
            }
            _ => {}
        }
        let given = self.program.deployment.topology.launch.property(key);
        if given.is_none() && SET_BY_JVM.iter().any(|prefix| key.starts_with(prefix)) {
            return Value::default();
        }
        self.run.reads_settings = true;
        if !self.mode.has_default_settings || self.program.may_set_property(key) {
            return Value::default();
        }
        // A test of it that we cannot decide is no guard, since settings choose between ways that all have to work.
        Value::answer(given.map_or(Known::Null, Known::from), Errors::NONE)
    }

    /// `ModuleLayer.findModule`, whose answer says no more to us than that something is being tested.
    pub fn find_module(&mut self, arguments: &[Value]) -> Value {
        let modules = self.program.host.layer().modules();
        let name = arguments.last().and_then(|it| it.known.text());
        if modules.iter().any(|it| Some(it.name.as_bytes()) == name) {
            Value::default()
        } else {
            Value::answer(Known::Nothing, Errors::PLATFORM)
        }
    }

    /// `AccessController.doPrivileged`, which calls the action at once.
    pub fn privileged(&mut self, action: &Value) -> Returned {
        if action.origins.followed {
            self.act(
                Action::Calls(Name::from("run")),
                std::slice::from_ref(action),
                None,
            );
        }
        let method = match &action.known {
            &Known::Lambda(method) => Some(method),
            Known::Instance(class) => class
                .declared_method(b"run", b"()Ljava/lang/Object;")
                .and_then(|run| self.program.method(run)),
            _ => None,
        };
        // It wraps checked exceptions, so any handler may run.
        self.risk(Risk::Ordinary);
        match method {
            Some(method) => self.call_method(method, &[], None),
            None => Some(Value::default()),
        }
    }
}
