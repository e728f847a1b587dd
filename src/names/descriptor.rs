//! Taking apart descriptors (JVMS 4.3). Checking them is the parser's job; malformed ones give odd parts here.

/// Splits the first field type off `descriptor`.
#[inline]
pub fn split_type(descriptor: &[u8]) -> (&[u8], &[u8]) {
    let dimensions = descriptor.iter().take_while(|&&byte| byte == b'[').count();
    let length = match descriptor.get(dimensions) {
        Some(b'L') => memchr::memchr(b';', descriptor).map_or(descriptor.len(), |end| end + 1),
        Some(_) => dimensions + 1,
        None => dimensions,
    };
    descriptor.split_at(length)
}

/// The parameter types of a method descriptor.
#[derive(Clone)]
pub struct Parameters<'a>(&'a [u8]);

pub fn parameters(descriptor: &[u8]) -> Parameters<'_> {
    Parameters(descriptor.get(1..).unwrap_or_default())
}

impl<'a> Iterator for Parameters<'a> {
    type Item = &'a [u8];

    fn next(&mut self) -> Option<&'a [u8]> {
        if *self.0.first()? == b')' {
            return None;
        }
        let (parameter, rest) = split_type(self.0);
        self.0 = rest;
        Some(parameter)
    }
}

impl<'a> Parameters<'a> {
    /// The return type, after whichever parameters remain.
    pub fn return_type(mut self) -> &'a [u8] {
        self.by_ref().for_each(drop);
        self.0.get(1..).unwrap_or_default()
    }
}

pub fn return_type(descriptor: &[u8]) -> &[u8] {
    parameters(descriptor).return_type()
}

/// How many local variables or stack slots a value of this type takes.
pub fn slots(field_type: &[u8]) -> usize {
    match field_type {
        b"V" => 0,
        b"J" | b"D" => 2,
        _ => 1,
    }
}

/// The name that a `CONSTANT_Class` would give this type: `Lp/C;` is `p/C`, and an array is its descriptor.
pub fn class_name(field_type: &[u8]) -> Option<&[u8]> {
    match field_type {
        [b'L', name @ .., b';'] => Some(name),
        [b'[', ..] => Some(field_type),
        _ => None,
    }
}

/// The class at the bottom of a field type, arrays aside.
pub fn element_class(field_type: &[u8]) -> Option<&[u8]> {
    let dimensions = field_type.iter().take_while(|&&byte| byte == b'[').count();
    class_name(&field_type[dimensions..])
}

/// Java's keyword for a primitive type or `void`.
pub fn keyword(base_type: u8) -> Option<&'static str> {
    Some(match base_type {
        b'Z' => "boolean",
        b'B' => "byte",
        b'C' => "char",
        b'S' => "short",
        b'I' => "int",
        b'J' => "long",
        b'F' => "float",
        b'D' => "double",
        b'V' => "void",
        _ => return None,
    })
}

/// A field type as Java source spells it, such as `java.lang.String[]`.
pub fn source_name(field_type: &[u8]) -> String {
    let dimensions = field_type.iter().take_while(|&&byte| byte == b'[').count();
    let element = &field_type[dimensions..];
    let name = match element.first().copied().and_then(keyword) {
        Some(keyword) => keyword.to_owned(),
        None => super::mutf8::decode(class_name(element).unwrap_or(element)).replace('/', "."),
    };
    name + &"[]".repeat(dimensions)
}

/// The package of an internal class name; empty for the unnamed package.
pub fn package(class_name: &[u8]) -> &[u8] {
    &class_name[..memchr::memrchr(b'/', class_name).unwrap_or(0)]
}
