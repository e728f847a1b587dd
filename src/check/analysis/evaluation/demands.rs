//! What some methods of the JDK demand of the class or member that they are given.

use super::calls::Returned;
use super::handlers::Risk;
use super::interpreter::Interpreter;
use super::run::{Reason, Refusal};
use super::value::{Known, Value};
use crate::check::analysis::errors::Errors;
use crate::check::analysis::summary::{EdgeKind, is_library};
use crate::classfile::{ClassFile, counted_rows};
use crate::jdk::Grant;
use crate::link::{self, Host, Member};
use crate::names::{Name, mutf8};
use crate::static_host::Class;

impl Interpreter<'_, '_, '_> {
    /// A call whose operands are unknown, or meet its demands.
    fn go_through(&mut self, operands: &[Value]) -> Returned {
        if operands.iter().any(|it| it.known == Known::Nothing) {
            self.ask_in_vain(operands, false);
            self.risk(Risk::Ordinary);
        }
        Some(Value::default())
    }

    fn refuse_with(
        &mut self,
        exception: &'static str,
        kind: Errors,
        reason: Reason,
        operands: &[Value],
    ) -> Returned {
        self.refuse(
            Refusal {
                exception,
                kind,
                is_doubtful: false,
                reason,
            },
            operands,
        )
    }

    /// `LambdaMetafactory` throws with this message.
    pub fn refuse_lambda(&mut self, message: &str) -> Returned {
        let reason = Reason::Other {
            rule: "unfit-lambda",
            message: "bootstrap method initialization exception".to_owned(),
            cause: format!("a lambda's types no longer fit: {message}"),
            reference: message.to_owned(),
            hint:
                "the lambda was compiled against other versions of these types; align the versions"
                    .to_owned(),
        };
        self.refuse_with("java/lang/BootstrapMethodError", Errors::SKEW, reason, &[])
    }

    pub fn set_accessible(&mut self, arguments: &[Value]) -> Returned {
        let operands = &arguments[..1];
        let (class, member) = match (&arguments[0].known, arguments.get(1).map(|it| &it.known)) {
            (Known::Method(class, index), Some(Known::Int(1))) => {
                (class, class.methods().at(*index))
            }
            (Known::Field(class, index), Some(Known::Int(1))) => (class, class.fields().at(*index)),
            _ => return self.go_through(operands),
        };
        let Some(module) = self.module_that_hides(class, member) else {
            return self.go_through(operands);
        };
        let caller = self.body.summary.class.module();
        let (package, to) = (
            Name::from(class.package()).dotted(),
            caller.name().unwrap_or(Grant::ALL_UNNAMED),
        );
        let reference = format!("{}.{}", class.name().dotted(), mutf8::decode(member.name));
        let reason = Reason::Other {
            rule: "package-not-open",
            message: format!(
                "Unable to make {reference} accessible: module {module} does not \"opens {package}\" to {}",
                caller.info()
            ),
            cause: format!("module {module} does not open {package}"),
            reference,
            hint: format!(
                "update the code that reflects on it, or pass `--add-opens {module}/{package}={to}`"
            ),
        };
        let kind = if is_library(class) {
            Errors::JDK
        } else {
            Errors::SKEW
        };
        self.refuse_with(
            "java/lang/reflect/InaccessibleObjectException",
            kind,
            reason,
            operands,
        )
    }

    /// The name of a member's module, if `AccessibleObject.setAccessible` says that the caller may not open it.
    fn module_that_hides<'c>(&self, class: &'c Class, member: Member<'_>) -> Option<&'c str> {
        let (host, caller) = (self.program.host, &self.body.summary.class);
        let (name, package) = (class.module().name()?, class.package());
        let module = &host.layer().modules()[host.layer().position_of(package)?];
        let to = caller.module().name();
        let is_visible = member.access.is_public()
            || member.access.is_protected()
                && member.access.is_static()
                && caller.is_subclass_of(class);
        let is_exported = is_visible
            && class.access().is_public()
            && link::resolve_class(host, caller, class.name()).is_ok();
        let is_declared_open = module.declaration.opens.iter().any(|grant| {
            *grant.package == *package
                && (grant.to.is_empty()
                    || grant
                        .to
                        .iter()
                        .any(|it| Some(&**it) == to.map(str::as_bytes)))
        });
        let is_opened = self
            .program
            .deployment
            .topology
            .launch
            .add_opens
            .iter()
            .any(|grant| {
                grant.module == name
                    && *Name::from_dotted(&grant.package) == *package
                    && grant.target == to.unwrap_or(Grant::ALL_UNNAMED)
            });
        let is_tolerated =
            to.is_none() && is_library(class) && host.dialect().permits_illegal_access();
        let is_all_open = to == Some(name) || module.is_automatic || module.declaration.is_open;
        if is_all_open || is_exported || is_declared_open || is_opened || is_tolerated {
            None
        } else {
            Some(name)
        }
    }

    /// `newUpdater` of the three atomic field updaters.
    pub fn updater(&mut self, arguments: &[Value]) -> Returned {
        let (Some(class), Some(name)) =
            (arguments[0].known.class(), arguments.last()?.known.text())
        else {
            return self.go_through(arguments);
        };
        let reference = format!("{}.{}", class.name().dotted(), mutf8::decode(name));
        let (exception, message, problem) = match class.fields().named(name).next() {
            Some((_, field)) if field.access.is_volatile() => return self.go_through(arguments),
            Some(_) => (
                "java/lang/IllegalArgumentException",
                "Must be volatile type".to_owned(),
                "not volatile",
            ),
            None => (
                "java/lang/RuntimeException",
                format!("java.lang.NoSuchFieldException: {}", mutf8::decode(name)),
                "missing",
            ),
        };
        let reason = Reason::Other {
            rule: "unfit-updater-field",
            message,
            cause: format!("{reference}, which a field updater names, is {problem}"),
            reference,
            hint: "tell the obfuscator or the minimiser to keep the field as it is".to_owned(),
        };
        self.refuse_with(exception, Errors::SKEW, reason, arguments)
    }

    /// `EnumSet.noneOf` and `allOf`, which call the enum's `values` by reflection.
    pub fn enum_constants(&mut self, given: &Value) -> Returned {
        let operands = std::slice::from_ref(given);
        let Some(class) = given.known.class() else {
            return self.go_through(operands);
        };
        let values = class
            .methods()
            .named(b"values")
            .find(|(_, it)| it.descriptor.starts_with(b"()"));
        if let Some((index, _)) = values.filter(|_| class.access().is_enum()) {
            self.reach(EdgeKind::CallStatic, class, index, operands, None);
            return self.go_through(operands);
        }
        let name = class.name().dotted();
        let sort = if class.is_interface() {
            "interface"
        } else {
            "class"
        };
        let reason = Reason::Other {
            rule: "not-an-enum",
            message: format!("{sort} {name} not an enum"),
            cause: format!("{name} is not an enum with a `values` method"),
            reference: name,
            hint: "align the versions, or tell the minimiser to keep `values`".to_owned(),
        };
        self.refuse_with(
            "java/lang/ClassCastException",
            Errors::SKEW,
            reason,
            operands,
        )
    }

    /// `getSimpleName` and its kin. HotSpot loads the class that a member class claims, and looks for the same claim there.
    pub fn enclosure(&mut self, given: &Value) -> Returned {
        let (program, operands) = (self.program, std::slice::from_ref(given));
        let file_of = |class: &Class| program.file(program.unit_of(class)?);
        let Some((class, file)) = given.known.class().and_then(|it| Some((it, file_of(it)?)))
        else {
            return Some(Value::default());
        };
        let Some(outer) = outer_class(&file, class.name()) else {
            return Some(Value::default());
        };
        let outer = match link::resolve_class(program.host, class, outer) {
            Ok(outer) => outer,
            Err(thrown) => return self.refuse_for(class.clone(), None, thrown, operands),
        };
        if file_of(&outer).is_none_or(|file| outer_class(&file, class.name()) == Some(outer.name()))
        {
            return Some(Value::default());
        }
        let (outer, inner) = (outer.name().dotted(), class.name().dotted());
        let reason = Reason::Other {
            rule: "inner-classes-disagree",
            message: format!("{outer} and {inner} disagree on InnerClasses attribute"),
            cause: format!("{outer} does not list {inner} as its member"),
            reference: inner,
            hint: "the two come from different builds, or from a tool that drops the attribute; build them together".to_owned(),
        };
        self.refuse_with(
            "java/lang/IncompatibleClassChangeError",
            Errors::SKEW,
            reason,
            operands,
        )
    }
}

/// The class that `inner` is a member of, as the `InnerClasses` of `file` says.
fn outer_class<'f>(file: &'f ClassFile, inner: &[u8]) -> Option<&'f [u8]> {
    let mut rows = counted_rows::<4>(file.attribute(file.attributes, "InnerClasses")?);
    let [_, outer, _, _] = rows.find(|&[class, ..]| file.class_name(class) == inner)?;
    file.pool().class_name(outer)
}
