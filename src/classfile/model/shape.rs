//! The layout of each attribute (JVMS 4.7), from which it is read, printed and assembled.

use self::Shape::*;
use super::Value;
use crate::classfile::{AttributeKind, tag};

/// How deep tables and annotations may nest before an attribute is left raw.
pub const MAX_DEPTH: usize = 64;

/// Stands for a tag where a constant of any kind may be meant.
pub const ANY: u8 = 0;

/// One field of an attribute.
#[derive(Clone, Copy)]
pub enum Shape {
    Byte,
    Number,
    Flags(FlagsOf),
    /// A pool index, with the tag that it should lead to.
    Index(u8),
    Offset,
    Range,
    Rows(&'static [Shape]),
    FewRows(&'static [Shape]),
    Attributes,
    /// An annotation's value: a character, then the fields that it calls for.
    Element,
    /// A type annotation's target: a byte, then the fields that it calls for.
    Target,
}

impl Shape {
    /// The fields that this one's value calls for, or `None` for a tag that means nothing.
    pub fn following(self, value: &Value) -> Option<&'static [Shape]> {
        match (self, value) {
            (Element, &Value::Byte(tag)) => element_value(tag),
            (Target, &Value::Byte(tag)) => type_target(tag),
            _ => Some(&[]),
        }
    }
}

/// Whose flags a number holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FlagsOf {
    Class,
    Field,
    Method,
    Parameter,
    Module,
    Requires,
}

/// Where an attribute stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Method,
    Code,
    Elsewhere,
}

const TEXT: Shape = Index(tag::UTF8);
const CLASS: Shape = Index(tag::CLASS);
const MODULE: Shape = Index(tag::MODULE);
const PACKAGE: Shape = Index(tag::PACKAGE);
const ELEMENTS: Shape = Rows(&[TEXT, Element]);
const ANNOTATIONS: Shape = Rows(&[TEXT, ELEMENTS]);
const GRANTS: Shape = Rows(&[PACKAGE, Flags(FlagsOf::Parameter), Rows(&[MODULE])]);

/// The fields of an attribute, unless it has none to speak of in that place.
pub fn of(kind: AttributeKind, place: Place) -> Option<&'static [Shape]> {
    use AttributeKind::*;
    Some(match kind {
        Code | StackMapTable | SourceDebugExtension => return None,
        LineNumberTable | LocalVariableTable | LocalVariableTypeTable if place != Place::Code => {
            return None;
        }
        LineNumberTable => &[Rows(&[Offset, Number])],
        LocalVariableTable | LocalVariableTypeTable => &[Rows(&[Range, TEXT, TEXT, Number])],
        Synthetic | Deprecated => &[],
        ConstantValue => &[Index(ANY)],
        Signature | SourceFile | ModuleTarget => &[TEXT],
        NestHost | ModuleMainClass => &[CLASS],
        Exceptions | NestMembers | PermittedSubclasses => &[Rows(&[CLASS])],
        MethodParameters => &[FewRows(&[TEXT, Flags(FlagsOf::Parameter)])],
        AnnotationDefault => &[Element],
        RuntimeVisibleAnnotations | RuntimeInvisibleAnnotations => &[ANNOTATIONS],
        RuntimeVisibleParameterAnnotations | RuntimeInvisibleParameterAnnotations => {
            &[FewRows(&[ANNOTATIONS])]
        }
        RuntimeVisibleTypeAnnotations | RuntimeInvisibleTypeAnnotations => {
            &[Rows(&[Target, FewRows(&[Byte, Byte]), TEXT, ELEMENTS])]
        }
        InnerClasses => &[Rows(&[CLASS, CLASS, TEXT, Flags(FlagsOf::Class)])],
        EnclosingMethod => &[CLASS, Index(tag::NAME_AND_TYPE)],
        BootstrapMethods => &[Rows(&[Index(tag::METHOD_HANDLE), Rows(&[Index(ANY)])])],
        Record => &[Rows(&[TEXT, TEXT, Attributes])],
        Module => &[
            MODULE,
            Flags(FlagsOf::Module),
            TEXT,
            Rows(&[MODULE, Flags(FlagsOf::Requires), TEXT]),
            GRANTS,
            GRANTS,
            Rows(&[CLASS]),
            Rows(&[CLASS, Rows(&[CLASS])]),
        ],
        ModulePackages => &[Rows(&[PACKAGE])],
        ModuleResolution => &[Number],
    })
}

/// JVMS 4.7.16.1.
fn element_value(tag: u8) -> Option<&'static [Shape]> {
    Some(match tag {
        b'B' | b'C' | b'D' | b'F' | b'I' | b'J' | b'S' | b'Z' => &[Index(ANY)],
        b's' | b'c' => &[TEXT],
        b'e' => &[TEXT, TEXT],
        b'@' => &[TEXT, ELEMENTS],
        b'[' => &[Rows(&[Element])],
        _ => return None,
    })
}

/// JVMS 4.7.20.1. Positions in code stay numbers, as the JVM does not look at them.
fn type_target(target_type: u8) -> Option<&'static [Shape]> {
    Some(match target_type {
        0x13..=0x15 => &[],
        0x00 | 0x01 | 0x16 => &[Byte],
        0x11 | 0x12 => &[Byte, Byte],
        0x10 | 0x17 | 0x42..=0x46 => &[Number],
        0x40 | 0x41 => &[Rows(&[Number, Number, Number])],
        0x47..=0x4B => &[Number, Byte],
        _ => return None,
    })
}
