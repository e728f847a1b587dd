//! The classes and types that generated code talks about.

use std::sync::LazyLock;

use arbitrary::{Result, Unstructured};

use crate::bytecode::op;
use crate::bytecode::types::Type;
use crate::classfile::model::{self, Code, Item, Label, Operand};
use crate::generate::Class;
use crate::names::Access;

pub const SUBJECT: &str = "app/Subject";
pub const CHILD: &str = "app/Child";
pub const PARENT: &str = "lib/Parent";
/// The subject's indirect superclass, whose members are protected.
pub const BASE: &str = "lib/Base";
pub const SIBLING: &str = "lib/Sibling";
/// The subject's direct superinterface.
pub const FACE: &str = "lib/Face";
pub const ROOT: &str = "lib/Root";
pub const OBJECT: &str = "java/lang/Object";
pub const STRING: &str = "java/lang/String";
pub const THROWABLE: &str = "java/lang/Throwable";
const OOPS: &str = "lib/Oops";
const EXCEPTION: &str = "java/lang/Exception";
const CLONEABLE: &str = "java/lang/Cloneable";
const SERIALIZABLE: &str = "java/io/Serializable";

/// The name and the descriptor of a field or a method.
pub type Signature = (&'static str, &'static str);

pub const OWN_FIELD: Signature = ("own", "Ljava/lang/Object;");
pub const PROTECTED_FIELD: Signature = ("guarded", "Ljava/lang/Object;");
pub const PROTECTED_METHOD: Signature = ("guard", "()V");
pub const PROTECTED_CONSTRUCTOR: Signature = ("<init>", "()V");

/// Each class with its direct supertypes, `Object` aside.
const CLASSES: [(&str, &[&str]); 11] = [
    (OBJECT, &[]),
    (SUBJECT, &[PARENT, FACE]),
    (CHILD, &[SUBJECT]),
    (PARENT, &[BASE]),
    (BASE, &[]),
    (SIBLING, &[BASE, FACE]),
    (STRING, &[SERIALIZABLE]),
    (THROWABLE, &[SERIALIZABLE]),
    (EXCEPTION, &[THROWABLE]),
    (OOPS, &[EXCEPTION]),
    ("java/lang/Error", &[THROWABLE]),
];

const INTERFACES: [(&str, &[&str]); 4] = [
    (FACE, &[ROOT]),
    (ROOT, &[]),
    (CLONEABLE, &[]),
    (SERIALIZABLE, &[]),
];

/// The first eight are in the order of `newarray`'s operand. Every component is a known type too.
pub const ARRAYS: [&str; 21] = [
    "[Z",
    "[C",
    "[F",
    "[D",
    "[B",
    "[S",
    "[I",
    "[J",
    "[[I",
    "[[Z",
    "[[[Z",
    "[Ljava/lang/Object;",
    "[[Ljava/lang/Object;",
    "[Ljava/lang/Cloneable;",
    "[Ljava/io/Serializable;",
    "[Llib/Base;",
    "[Llib/Sibling;",
    "[Lapp/Subject;",
    "[[Lapp/Subject;",
    "[Llib/Face;",
    "[[Llib/Face;",
];

/// What a frame declares of a local variable or an operand.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value {
    Top,
    Primitive(Type),
    Reference(&'static str),
    UninitializedThis,
    Uninitialized(Label),
}

pub const INT: Value = Value::Primitive(Type::INT);

impl Value {
    /// A type of the table of effects, where `Object` stands for any reference.
    pub fn of(effect_type: Type) -> Self {
        if effect_type.is_reference() {
            Self::Reference(OBJECT)
        } else {
            Self::Primitive(effect_type.widened())
        }
    }

    pub fn slots(self) -> usize {
        if let Self::Primitive(primitive) = self {
            primitive.slots()
        } else {
            1
        }
    }

    /// Its place in each family of loads, stores and returns.
    pub fn family_place(self) -> u8 {
        let primitives = [Type::INT, Type::LONG, Type::FLOAT, Type::DOUBLE];
        primitives
            .into_iter()
            .take_while(|&primitive| self != Self::Primitive(primitive))
            .count() as u8
    }

    pub fn is_initialized(self) -> bool {
        matches!(self, Self::Primitive(_) | Self::Reference(_))
    }

    pub fn fits(self, target: Self) -> bool {
        match (self, target) {
            (Self::Reference(name), Self::Reference(target)) => is_subtype(name, target),
            _ => self == target,
        }
    }

    pub fn descriptor(self) -> String {
        match self {
            Self::Primitive(primitive) => primitive.letter().map(char::from).into_iter().collect(),
            Self::Reference(array) if array.starts_with('[') => array.to_owned(),
            Self::Reference(class) => format!("L{class};"),
            _ => Self::Reference(OBJECT).descriptor(),
        }
    }
}

pub fn method_descriptor(parameters: &[Value], result: Option<Value>) -> String {
    let parameters: String = parameters
        .iter()
        .map(|parameter| parameter.descriptor())
        .collect();
    format!(
        "({parameters}){}",
        result.map_or("V".to_owned(), Value::descriptor)
    )
}

/// What an array holds, unless it is no array.
pub fn component(array: &'static str) -> Option<Value> {
    let rest = array.strip_prefix('[')?;
    Some(match rest.as_bytes() {
        &[letter] => Value::of(Type::primitive(letter)),
        [b'L', ..] => Value::Reference(&rest[1..rest.len() - 1]),
        _ => Value::Reference(rest),
    })
}

pub fn is_subtype(name: &'static str, target: &'static str) -> bool {
    match (component(name), component(target)) {
        _ if name == target || target == OBJECT => true,
        (Some(inner @ Value::Reference(_)), Some(target)) => inner.fits(target),
        (Some(_), _) => target == CLONEABLE || target == SERIALIZABLE,
        (None, _) => supertypes(name)
            .iter()
            .any(|parent| is_subtype(parent, target)),
    }
}

fn supertypes(name: &str) -> &'static [&'static str] {
    CLASSES
        .iter()
        .chain(&INTERFACES)
        .find(|(known, _)| *known == name)
        .map_or(&[], |(_, parents)| parents)
}

pub fn is_interface(name: &str) -> bool {
    INTERFACES.iter().any(|(interface, _)| *interface == name)
}

pub fn references() -> impl Iterator<Item = &'static str> + Clone {
    CLASSES
        .iter()
        .chain(&INTERFACES)
        .map(|(name, _)| *name)
        .chain(ARRAYS)
}

/// One of the items, of which there must be some.
pub fn pick<T>(u: &mut Unstructured<'_>, mut items: impl Iterator<Item = T> + Clone) -> Result<T> {
    let position = u.choose_index(items.clone().count())?;
    items.nth(position).ok_or(arbitrary::Error::EmptyChoose)
}

pub fn any_subtype(u: &mut Unstructured<'_>, target: &'static str) -> Result<&'static str> {
    pick(u, references().filter(|name| is_subtype(name, target)))
}

pub fn any_class(u: &mut Unstructured<'_>) -> Result<&'static str> {
    Ok(u.choose(&CLASSES)?.0)
}

pub fn any_interface(u: &mut Unstructured<'_>) -> Result<&'static str> {
    Ok(u.choose(&INTERFACES)?.0)
}

pub fn any_value(u: &mut Unstructured<'_>) -> Result<Value> {
    Ok(match u.int_in_range(0..=9)? {
        0 | 1 => INT,
        2 => Value::Primitive(Type::LONG),
        3 => Value::Primitive(Type::FLOAT),
        4 => Value::Primitive(Type::DOUBLE),
        5 | 6 => Value::Reference(any_class(u)?),
        _ => Value::Reference(pick(u, references())?),
    })
}

/// A class with its supertypes and no members.
fn declare(major: u16, name: &str) -> model::Class {
    let access = if is_interface(name) {
        Access::INTERFACE | Access::ABSTRACT
    } else {
        Access::SUPER
    };
    let (interfaces, superclass): (Vec<&str>, Vec<_>) =
        supertypes(name).iter().partition(|name| is_interface(name));
    let mut class = model::Class::new(
        major,
        Access::PUBLIC | access,
        name,
        superclass.first().unwrap_or(&OBJECT),
    );
    interfaces
        .into_iter()
        .for_each(|interface| class.add_interface(interface));
    class
}

/// The class that generated methods go into.
pub fn subject(major: u16) -> model::Class {
    let mut class = declare(major, SUBJECT);
    class.add_field(0, OWN_FIELD.0, OWN_FIELD.1);
    class
}

/// The other classes that are not the JDK's.
pub fn support() -> impl Iterator<Item = Class> {
    static SUPPORT: LazyLock<[Class; 7]> = LazyLock::new(|| {
        [PARENT, BASE, FACE, ROOT, SIBLING, CHILD, OOPS].map(|name| {
            let mut class = declare(52, name);
            if name == BASE {
                let throws = Code::new(1, 1, vec![Item::op(op::ACONST_NULL), Item::op(op::ATHROW)]);
                class.add_field(Access::PROTECTED, PROTECTED_FIELD.0, PROTECTED_FIELD.1);
                class.add_method(
                    Access::PROTECTED | Access::NATIVE,
                    PROTECTED_METHOD.0,
                    PROTECTED_METHOD.1,
                    None,
                );
                class.add_method(
                    Access::PROTECTED,
                    PROTECTED_CONSTRUCTOR.0,
                    PROTECTED_CONSTRUCTOR.1,
                    Some(throws),
                );
            }
            Class::new(
                name,
                class.write().expect("a class this small can be written"),
            )
        })
    });
    SUPPORT.iter().cloned()
}

pub fn add_plain_constructor(class: &mut model::Class, name: &str) {
    let superclass = supertypes(name).iter().find(|name| !is_interface(name));
    let index = class
        .pool
        .method(superclass.unwrap_or(&OBJECT), "<init>", "()V");
    let call = Item::with(op::INVOKESPECIAL, Operand::Constant(index));
    let code = Code::new(
        1,
        1,
        vec![Item::op(op::ALOAD_0), call, Item::op(op::RETURN)],
    );
    class.add_method(Access::PUBLIC, "<init>", "()V", Some(code));
}

/// As [`support`], but each class can be instantiated and each method called.
pub fn runnable_support() -> impl Iterator<Item = Class> {
    static SUPPORT: LazyLock<[Class; 7]> = LazyLock::new(|| {
        [PARENT, BASE, FACE, ROOT, SIBLING, CHILD, OOPS].map(|name| {
            let mut class = declare(52, name);
            if !is_interface(name) {
                add_plain_constructor(&mut class, name);
            }
            if name == BASE {
                let returns = Code::new(0, 1, vec![Item::op(op::RETURN)]);
                class.add_field(Access::PROTECTED, PROTECTED_FIELD.0, PROTECTED_FIELD.1);
                class.add_method(
                    Access::PROTECTED,
                    PROTECTED_METHOD.0,
                    PROTECTED_METHOD.1,
                    Some(returns),
                );
            }
            Class::new(
                name,
                class.write().expect("a class this small can be written"),
            )
        })
    });
    SUPPORT.iter().cloned()
}
