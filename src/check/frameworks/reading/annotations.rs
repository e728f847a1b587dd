//! The annotations that a class file keeps for run time (JVMS 4.7.16).

use crate::check::frameworks::servlet::APIS;
use crate::classfile::{ClassFile, Constant, Span};
use crate::names::{Name, descriptor, mutf8};

/// How deeply values may nest. Compilers stay far below it.
const DEEPEST: usize = 32;

#[derive(Clone, Debug)]
pub struct Annotation {
    /// The internal name of its interface.
    pub kind: Name,
    pub values: Vec<(Name, Value)>,
}

#[derive(Clone, Debug)]
pub enum Value {
    /// A string, or the name of an enum's constant.
    Text(String),
    /// A boolean too.
    Integer(i32),
    /// The internal name of a class, or of the elements of an array class.
    Class(Name),
    Annotation(Annotation),
    Array(Vec<Value>),
    Other,
}

impl Annotation {
    /// The value of an element, or each of them if it is an array. Defaults are not here.
    pub fn items<'a>(&'a self, element: &str) -> impl Iterator<Item = &'a Value> + use<'a> {
        let found = self
            .values
            .iter()
            .find(|(name, _)| **name == *element.as_bytes());
        match found {
            Some((_, Value::Array(items))) => items.iter(),
            Some((_, value)) => std::slice::from_ref(value).iter(),
            None => [].iter(),
        }
    }

    pub fn texts<'a>(&'a self, element: &str) -> impl Iterator<Item = &'a str> + use<'a> {
        self.items(element).filter_map(Value::text)
    }

    pub fn text(&self, element: &str) -> Option<&str> {
        self.texts(element).next()
    }

    pub fn flag(&self, element: &str) -> Option<bool> {
        match self.items(element).next()? {
            Value::Integer(number) => Some(*number != 0),
            _ => None,
        }
    }

    /// The classes that an element has, as literals or by name.
    pub fn classes(&self, element: &str) -> Vec<Name> {
        let class = |it: &Value| it.class().cloned().or(it.text().map(Name::from_dotted));
        self.items(element).filter_map(class).collect()
    }
}

impl Value {
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    pub fn class(&self) -> Option<&Name> {
        match self {
            Self::Class(class) => Some(class),
            _ => None,
        }
    }
}

/// The annotations in a table of attributes. A malformed attribute has none.
pub fn read(file: &ClassFile, table: Span) -> Vec<Annotation> {
    let Some(rest) = file.attribute(table, "RuntimeVisibleAnnotations") else {
        return Vec::new();
    };
    let mut reader = Reader { file, rest };
    reader
        .list(|reader| reader.annotation(0))
        .unwrap_or_default()
}

/// Those of each parameter of a method.
pub fn of_parameters(file: &ClassFile, table: Span) -> Vec<Vec<Annotation>> {
    let Some([count, rest @ ..]) = file.attribute(table, "RuntimeVisibleParameterAnnotations")
    else {
        return Vec::new();
    };
    let mut reader = Reader { file, rest };
    (0..*count)
        .map_while(|_| reader.list(|reader| reader.annotation(0)))
        .collect()
}

/// `jakarta` or `javax`, if a class has one of these annotations, which are named without that.
pub fn enterprise_api(file: &ClassFile, kinds: &[&str]) -> Option<&'static str> {
    let all = read(file, file.attributes);
    let has = |api: &&str| {
        let mut names = all
            .iter()
            .filter_map(|it| it.kind.strip_prefix(api.as_bytes())?.strip_prefix(b"/"));
        names.any(|name| kinds.iter().any(|kind| name == kind.as_bytes()))
    };
    APIS.into_iter().find(has)
}

struct Reader<'a> {
    file: &'a ClassFile,
    rest: &'a [u8],
}

impl<'a> Reader<'a> {
    fn number(&mut self) -> Option<u16> {
        let (bytes, rest) = self.rest.split_first_chunk()?;
        self.rest = rest;
        Some(u16::from_be_bytes(*bytes))
    }

    fn text(&mut self) -> Option<&'a [u8]> {
        self.file.pool().utf8(self.number()?)
    }

    fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        (0..self.number()?).map(|_| item(self)).collect()
    }

    fn annotation(&mut self, depth: usize) -> Option<Annotation> {
        let kind = descriptor::class_name(self.text()?)?.into();
        let values = self.list(|reader| Some((reader.text()?.into(), reader.value(depth)?)))?;
        Some(Annotation { kind, values })
    }

    fn value(&mut self, depth: usize) -> Option<Value> {
        if depth > DEEPEST {
            return None;
        }
        Some(match self.rest.split_off_first()? {
            b's' => Value::Text(mutf8::decode(self.text()?).into_owned()),
            b'e' => {
                self.number()?;
                Value::Text(mutf8::decode(self.text()?).into_owned())
            }
            b'c' => match descriptor::element_class(self.text()?) {
                Some(name) => Value::Class(name.into()),
                None => Value::Other,
            },
            b'@' => Value::Annotation(self.annotation(depth + 1)?),
            b'[' => Value::Array(self.list(|reader| reader.value(depth + 1))?),
            _ => match self.file.pool().get(self.number()?)? {
                Constant::Integer(number) => Value::Integer(number),
                _ => Value::Other,
            },
        })
    }
}
