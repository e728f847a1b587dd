//! The methods of the JDK with which programs put names together and take version numbers apart.

use super::instructions::{is_builder, real};
use super::interpreter::Interpreter;
use super::value::{Known, Type, Value};
use crate::classfile::{Constant, MemberRef};
use crate::names::{Name, mutf8};

/// The longest text that is followed, which keeps a loop that doubles one cheap.
const LONGEST_TEXT: usize = 512;

impl Interpreter<'_, '_, '_> {
    /// The result of a method that depends on nothing but its arguments, if they are known well enough.
    pub fn compute(&mut self, callee: MemberRef<'_>, arguments: &[Value]) -> Option<Value> {
        if let Some(loader) = self.usual_loader(callee) {
            return Some(loader.into());
        }
        let first = &arguments.first()?.known;
        let rest: Vec<&Known> = arguments[1..].iter().map(|it| &it.known).collect();
        let known = match (first, callee.name) {
            (Known::Builder(text), _) if is_builder(callee.class) => {
                return self.build(text, callee, arguments);
            }
            (_, b"requireNonNull") if callee.class == b"java/util/Objects" => {
                return Some(arguments[0].clone());
            }
            (Known::Class(_), b"cast") => return arguments.get(1).cloned(),
            (Known::Instance(class), b"getClass") => Known::Class(class.clone()),
            (Known::Class(class), name) if callee.class == b"java/lang/Class" => {
                of_class(class, name, &rest)?
            }
            (Known::Version, b"feature" | b"major") => Known::Int(self.release().into()),
            (Known::Text(text), name) if callee.class == b"java/lang/String" => {
                of_string(ascii(text)?, name, &rest)?
            }
            _ => boxing(callee, first, &rest)?,
        };
        Some(Value::derived(known, arguments))
    }

    /// A call on a `StringBuilder`, which leaves the other references to it unknown if it adds anything.
    fn build(&mut self, text: &Name, callee: MemberRef<'_>, arguments: &[Value]) -> Option<Value> {
        let old = &arguments[0].known;
        let takes_text = callee.descriptor.starts_with(b"(Ljava/lang/String;)");
        let known = match (callee.name, arguments.get(1).map(|it| &it.known)) {
            (b"toString", None) => Known::Text(text.clone()),
            (b"<init>", None) => Known::Nothing,
            (b"<init>" | b"append", Some(Known::Text(more)))
                if takes_text && text.len() < LONGEST_TEXT =>
            {
                let longer = Known::Builder([&**text, more].concat().into());
                if callee.name == b"<init>" {
                    let made = self.frame.stack.last_mut().filter(|it| it.known == *old)?;
                    *made = Value::derived(longer.clone(), arguments);
                } else {
                    self.frame.replace(old, &Known::Object);
                }
                longer
            }
            _ => return None,
        };
        Some(Value::derived(known, arguments))
    }

    /// The text that the call site at `index` makes, if it is javac's for joining strings.
    pub fn concatenation(&self, index: u16, arguments: &[Value]) -> Option<Known> {
        let (file, pool) = (&self.body.file, self.body.file.pool());
        let Constant::InvokeDynamic {
            bootstrap,
            name_and_type,
        } = pool.get(index)?
        else {
            return None;
        };
        if pool.name_and_type(name_and_type)?.0 != b"makeConcatWithConstants" {
            return None;
        }
        let recipe = self.constant(file.bootstrap_method(bootstrap)?.1.next()?);
        let (mut text, mut arguments) = (Vec::new(), arguments.iter());
        for &byte in recipe.text()? {
            match byte {
                1 => text.extend_from_slice(arguments.next()?.known.text()?),
                2 => return None,
                _ => text.push(byte),
            }
            if text.len() > LONGEST_TEXT {
                return None;
            }
        }
        Some(Known::Text(text.into()))
    }
}

/// Only in such a text are Java's positions and ours the same.
fn ascii(text: &[u8]) -> Option<&str> {
    if text.is_ascii() && text.len() <= LONGEST_TEXT {
        str::from_utf8(text).ok()
    } else {
        None
    }
}

fn of_class(class: &Type, name: &[u8], arguments: &[&Known]) -> Option<Known> {
    Some(match (name, arguments) {
        (b"getName", []) => Known::Text(class.name().external(false).into()),
        (b"getPackageName", []) if !class.is_array() => {
            Name::from(class.package()).dotted().as_str().into()
        }
        (b"getClassLoader", []) if !crate::check::analysis::summary::is_library(class) => {
            Known::LoaderOf(class.clone())
        }
        (b"asSubclass", _) => Known::Class(class.clone()),
        (b"isAssignableFrom", [Known::Class(other)]) => other.is_subtype_of(class).into(),
        _ => return None,
    })
}

fn of_string(text: &str, name: &[u8], arguments: &[&Known]) -> Option<Known> {
    let position = |found: Option<usize>| Known::Int(found.map_or(-1, |it| it as i32));
    let piece = |known: &Known| match *known {
        Known::Text(ref text) => Some(ascii(text)?.to_owned()),
        Known::Int(code @ 1..128) => Some(char::from(code as u8).to_string()),
        _ => None,
    };
    Some(match (name, arguments) {
        (b"toString" | b"intern", []) => text.into(),
        (b"trim", []) => text.trim_matches(|it| it <= ' ').into(),
        (b"toLowerCase", _) => text.to_ascii_lowercase().as_str().into(),
        (b"isEmpty", []) => text.is_empty().into(),
        (b"length", []) => Known::Int(text.len() as i32),
        (b"hashCode", []) => Known::Int(text.bytes().fold(0, |hash: i32, byte| {
            hash.wrapping_mul(31).wrapping_add(byte.into())
        })),
        (b"equals" | b"equalsIgnoreCase", [Known::Null]) => false.into(),
        (b"equals", [Known::Text(other)]) => (text.as_bytes() == &**other).into(),
        (b"equalsIgnoreCase", [other]) => text.eq_ignore_ascii_case(&piece(other)?).into(),
        (b"startsWith", [other]) => text.starts_with(&piece(other)?).into(),
        (b"endsWith", [other]) => text.ends_with(&piece(other)?).into(),
        (b"contains", [other]) => text.contains(&piece(other)?).into(),
        (b"indexOf", [other]) => position(text.find(&piece(other)?)),
        (b"lastIndexOf", [other]) => position(text.rfind(&piece(other)?)),
        (b"charAt", &[&Known::Int(at)]) => Known::Int((*text.as_bytes().get(at as usize)?).into()),
        (b"concat", [other]) => (text.to_owned() + &piece(other)?).as_str().into(),
        (b"replace", [old, new]) => text.replace(&piece(old)?, &piece(new)?).as_str().into(),
        (b"substring", &[&Known::Int(start)]) => text.get(start as usize..)?.into(),
        (b"substring", &[&Known::Int(start), &Known::Int(end)]) => {
            text.get(start as usize..end as usize)?.into()
        }
        (b"split", [Known::Text(pattern)])
            if matches!(&**pattern, b"\\." | b"[.]") && !text.ends_with('.') =>
        {
            Known::List(text.split('.').map(Known::from).collect())
        }
        _ => return None,
    })
}

/// Parsing numbers, and putting them in and out of boxes.
fn boxing(callee: MemberRef<'_>, first: &Known, rest: &[&Known]) -> Option<Known> {
    let class = callee.class.strip_prefix(b"java/lang/")?;
    Some(match (class, callee.name, first, rest) {
        (
            b"Boolean" | b"Integer",
            b"valueOf" | b"booleanValue" | b"intValue",
            Known::Int(_),
            [],
        ) => first.clone(),
        (b"Boolean", b"equals", Known::Int(_), [other @ (Known::Int(_) | Known::Null)]) => {
            (first == *other).into()
        }
        (b"Boolean", b"parseBoolean" | b"valueOf", Known::Null, []) => false.into(),
        (b"Boolean", b"parseBoolean" | b"valueOf", Known::Text(text), []) => {
            text.eq_ignore_ascii_case(b"true").into()
        }
        (b"Integer", b"parseInt" | b"valueOf", Known::Text(text), []) => {
            Known::Int(mutf8::decode(text).parse().ok()?)
        }
        (b"Double", b"parseDouble", Known::Text(text), []) => {
            real(mutf8::decode(text).parse().ok()?)
        }
        (b"Float", b"parseFloat", Known::Text(text), []) => {
            real(mutf8::decode(text).parse::<f32>().ok()?.into())
        }
        _ => return None,
    })
}
