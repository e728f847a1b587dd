//! Values in words that do not depend on the engine, and that take no Java code to find.

use super::Inspector;
use crate::names::printable;

/// How much of a string or an array is shown. A checksum stands for the rest.
const SHOWN_CHARACTERS: usize = 120;
const SHOWN_ELEMENTS: usize = 8;

/// How much of an array of primitives the checksum covers, which bounds the time that a huge one takes.
const SUMMED_ELEMENTS: usize = 1 << 16;

const BOXES: [&str; 8] = [
    "Boolean",
    "Byte",
    "Character",
    "Double",
    "Float",
    "Integer",
    "Long",
    "Short",
];

/// The content of a field or of an array's element.
#[derive(Clone, Copy, Debug)]
pub enum Value<O> {
    Boolean(bool),
    Char(u16),
    Integer(i64),
    Float(f32),
    Double(f64),
    Reference(Option<O>),
}

impl<O> Value<O> {
    pub fn object(self) -> Option<O> {
        match self {
            Self::Reference(object) => object,
            _ => None,
        }
    }
}

/// Strings, boxes, enum constants, classes and arrays are shown by content, and other objects by their class.
pub fn describe<I: Inspector>(vm: &I, value: Value<I::Object>) -> String {
    match value {
        Value::Reference(Some(array)) if vm.name(vm.class_of(array)).starts_with('[') => {
            describe_array(vm, array)
        }
        _ => describe_flat(vm, value),
    }
}

fn describe_flat<I: Inspector>(vm: &I, value: Value<I::Object>) -> String {
    match value {
        Value::Boolean(value) => value.to_string(),
        Value::Char(unit) => char::from_u32(unit.into())
            .map_or_else(|| format!("'\\u{unit:x}'"), |c| format!("{c:?}")),
        Value::Integer(value) => value.to_string(),
        Value::Float(value) => format!("{value:?}"),
        Value::Double(value) => format!("{value:?}"),
        Value::Reference(None) => "null".to_owned(),
        Value::Reference(Some(object)) => describe_object(vm, object),
    }
}

fn describe_object<I: Inspector>(vm: &I, object: I::Object) -> String {
    let class = vm.class_of(object);
    let name = printable(&vm.name(class));
    match name.strip_prefix("java.lang.") {
        Some("String") => quote(&vm.text(object)),
        Some("Class") => format!("class {}", printable(&vm.name(object))),
        Some(simple) if BOXES.contains(&simple) => {
            format!("{simple} {}", describe_flat(vm, vm.field(object, "value")))
        }
        _ if vm.extends(class, "java.lang.Enum") => {
            format!("{name}.{}", printable(&vm.text_field(object, "name")))
        }
        _ => format!("<{name}>"),
    }
}

fn quote(text: &str) -> String {
    let Some((cut, _)) = text.char_indices().nth(SHOWN_CHARACTERS) else {
        return format!("\"{}\"", printable(text));
    };
    format!(
        "\"{}\"... ({})",
        printable(&text[..cut]),
        checksum(text.bytes())
    )
}

fn describe_array<I: Inspector>(vm: &I, array: I::Object) -> String {
    let length = vm.length(array);
    let element = |index| describe_flat(vm, vm.element(array, index));
    let shown = (0..length.min(SHOWN_ELEMENTS))
        .map(element)
        .collect::<Vec<_>>()
        .join(", ");
    if length <= SHOWN_ELEMENTS {
        return format!("[{shown}]");
    }
    if matches!(vm.element(array, 0), Value::Reference(_)) {
        return format!("[{shown}, ...] ({length} elements)");
    }
    let sum =
        checksum((0..length.min(SUMMED_ELEMENTS)).flat_map(|index| element(index).into_bytes()));
    format!("[{shown}, ...] ({length} elements, {sum})")
}

fn checksum(bytes: impl Iterator<Item = u8>) -> String {
    format!(
        "checksum {:08x}",
        bytes.fold(0_u32, |sum, byte| sum.wrapping_mul(16_777_619)
            ^ u32::from(byte))
    )
}
