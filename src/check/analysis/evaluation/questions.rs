//! The methods of the JDK whose answers the deployment decides.

use super::calls::Returned;
use super::handlers::{Risk, risk_of};
use super::interpreter::Interpreter;
use super::value::Value;
use crate::classfile::MemberRef;
use crate::static_host::Class;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Question {
    ForName,
    LoadClass,
    Resource,
    /// `getMethod`, `getDeclaredField`, `getConstructor` and the like.
    Member,
    /// `getMethods` and the like.
    Members,
    /// `Lookup.findVirtual` and the like.
    Handle,
    /// What makes the JVM look at the class around a nested one.
    Enclosure,
    NewInstance,
    Invoke,
    SetAccessible,
    Updater,
    EnumConstants,
    Services,
    Privileged,
    Property,
    Version,
    Module,
}

impl Question {
    /// `class` is the one that declares the method.
    fn named(class: &[u8], name: &[u8]) -> Option<Self> {
        Some(match (class.strip_prefix(b"java/")?, name) {
            (b"lang/Class", b"forName") => Self::ForName,
            (b"lang/ClassLoader", b"loadClass")
            | (b"lang/invoke/MethodHandles$Lookup", b"findClass") => Self::LoadClass,
            (
                b"lang/Class" | b"lang/ClassLoader",
                b"getResource" | b"getResourceAsStream" | b"getSystemResource",
            ) => Self::Resource,
            (
                b"lang/Class",
                b"getMethod"
                | b"getDeclaredMethod"
                | b"getField"
                | b"getDeclaredField"
                | b"getConstructor"
                | b"getDeclaredConstructor",
            ) => Self::Member,
            (
                b"lang/Class",
                b"getMethods"
                | b"getDeclaredMethods"
                | b"getFields"
                | b"getDeclaredFields"
                | b"getConstructors"
                | b"getDeclaredConstructors",
            ) => Self::Members,
            (b"lang/invoke/MethodHandles$Lookup", b"findVirtual" | b"findStatic") => Self::Handle,
            (
                b"lang/Class",
                b"getSimpleName" | b"getCanonicalName" | b"getDeclaringClass"
                | b"getEnclosingClass" | b"isMemberClass",
            ) => Self::Enclosure,
            (b"lang/Class" | b"lang/reflect/Constructor", b"newInstance") => Self::NewInstance,
            (b"lang/reflect/Method", b"invoke") => Self::Invoke,
            ([b'l', ..], b"setAccessible") => Self::SetAccessible,
            ([b'u', ..], b"newUpdater") => Self::Updater,
            (b"util/EnumSet", b"noneOf" | b"allOf") => Self::EnumConstants,
            (b"util/ServiceLoader", b"load") => Self::Services,
            (b"security/AccessController", b"doPrivileged") => Self::Privileged,
            (b"lang/System", b"getProperty")
            | (b"lang/Boolean", b"getBoolean")
            | (b"lang/Integer", b"getInteger") => Self::Property,
            (b"lang/Runtime", b"version") => Self::Version,
            (b"lang/ModuleLayer", b"findModule") => Self::Module,
            _ => return None,
        })
    }

    /// The question that a call puts. With `is_known`, the scan found it to be one, though it may name a subclass.
    pub fn of(callee: MemberRef<'_>, is_known: bool) -> Option<Self> {
        if !is_known {
            return None;
        }
        Self::named(callee.class, callee.name)
            .or_else(|| Self::named(b"java/lang/ClassLoader", callee.name))
    }
}

/// Whether a method of the JDK, by the class that declares it, is one whose answer we may know.
pub fn is_question(class: &[u8], name: &[u8]) -> bool {
    Question::named(class, name).is_some()
}

/// Whether a handler for this class may be there in case something is missing.
pub fn is_watchful_handler(caught: &Class) -> bool {
    risk_of(caught) > Risk::Ordinary
        || matches!(
            &**caught.name(),
            b"java/lang/Throwable" | b"java/lang/Error"
        )
}

/// Whether a parameter of this type can be what a question is about.
pub(super) fn can_be_asked_about(parameter: &[u8]) -> bool {
    matches!(parameter, b"Ljava/lang/String;" | b"Ljava/lang/Class;")
        || parameter.starts_with(b"Ljava/lang/reflect/")
}

impl Interpreter<'_, '_, '_> {
    pub fn ask(
        &mut self,
        question: Question,
        callee: MemberRef<'_>,
        arguments: &[Value],
    ) -> Returned {
        // Only code that was spared verification can have fewer.
        let [first, ..] = arguments else {
            return Some(self.version());
        };
        match question {
            Question::ForName => self.for_name(callee, arguments),
            Question::LoadClass => self.load_class(arguments),
            Question::Resource => Some(self.resource(callee, arguments)),
            Question::Member => self.member(callee, arguments),
            Question::Members => self.members(callee, first),
            Question::Handle => self.find_handle(arguments),
            Question::Enclosure => self.enclosure(first),
            Question::NewInstance => self.new_instance(first),
            Question::Invoke => self.invoke_reflectively(first),
            Question::SetAccessible => self.set_accessible(arguments),
            Question::Updater => self.updater(arguments),
            Question::EnumConstants => self.enum_constants(first),
            Question::Services => self.services(arguments),
            Question::Privileged => self.privileged(first),
            Question::Property => Some(self.property(callee, arguments)),
            Question::Version => Some(self.version()),
            Question::Module => Some(self.find_module(arguments)),
        }
    }
}
