//! The vocabulary that the printer and the assembler share.

use crate::bytecode::op;
use crate::classfile::model::Type;
use crate::classfile::model::shape::{ANY, FlagsOf};
use crate::classfile::{Pool, tag};
use crate::names::{Access, descriptor};

/// Words with the values that they stand for.
pub type Words<T> = &'static [(&'static str, T)];

pub fn word_for<T: PartialEq>(words: Words<T>, value: T) -> Option<&'static str> {
    words
        .iter()
        .find(|(_, other)| *other == value)
        .map(|&(word, _)| word)
}

pub fn meaning<T: Copy>(words: Words<T>, word: &str) -> Option<T> {
    words
        .iter()
        .find(|&&(other, _)| other == word)
        .map(|&(_, value)| value)
}

pub const DEFAULT_SUPERCLASS: &[u8] = b"java/lang/Object";

pub const CONSTANTS: Words<u8> = &[
    ("@utf8", tag::UTF8),
    ("@int", tag::INTEGER),
    ("@float", tag::FLOAT),
    ("@long", tag::LONG),
    ("@double", tag::DOUBLE),
    ("@class", tag::CLASS),
    ("@string", tag::STRING),
    ("@field", tag::FIELD),
    ("@method", tag::METHOD),
    ("@interface", tag::INTERFACE_METHOD),
    ("@name-and-type", tag::NAME_AND_TYPE),
    ("@handle", tag::METHOD_HANDLE),
    ("@method-type", tag::METHOD_TYPE),
    ("@dynamic", tag::DYNAMIC),
    ("@call-site", tag::INVOKE_DYNAMIC),
    ("@module", tag::MODULE),
    ("@package", tag::PACKAGE),
];

pub const HANDLE_KINDS: Words<u8> = &[
    ("getfield", tag::REF_GET_FIELD),
    ("getstatic", tag::REF_GET_STATIC),
    ("putfield", tag::REF_PUT_FIELD),
    ("putstatic", tag::REF_PUT_STATIC),
    ("invokevirtual", tag::REF_INVOKE_VIRTUAL),
    ("invokestatic", tag::REF_INVOKE_STATIC),
    ("invokespecial", tag::REF_INVOKE_SPECIAL),
    ("new", tag::REF_NEW_INVOKE_SPECIAL),
    ("invokeinterface", tag::REF_INVOKE_INTERFACE),
];

pub const ELEMENTS: Words<u8> = &[
    ("byte", b'B'),
    ("char", b'C'),
    ("double", b'D'),
    ("float", b'F'),
    ("int", b'I'),
    ("long", b'J'),
    ("short", b'S'),
    ("boolean", b'Z'),
    ("string", b's'),
    ("class", b'c'),
    ("enum", b'e'),
    ("annotation", b'@'),
    ("array", b'['),
];

pub const ARRAY_TYPES: Words<u8> = &[
    ("boolean", 4),
    ("char", 5),
    ("float", 6),
    ("double", 7),
    ("byte", 8),
    ("short", 9),
    ("int", 10),
    ("long", 11),
];

pub const FRAME_TYPES: Words<Type> = &[
    ("top", Type::Top),
    ("int", Type::Integer),
    ("float", Type::Float),
    ("double", Type::Double),
    ("long", Type::Long),
    ("null", Type::Null),
    ("uninitialized-this", Type::UninitializedThis),
];

pub fn flags(of: FlagsOf) -> Words<u16> {
    const PUBLIC: (&str, u16) = ("public", Access::PUBLIC);
    const PRIVATE: (&str, u16) = ("private", Access::PRIVATE);
    const PROTECTED: (&str, u16) = ("protected", Access::PROTECTED);
    const STATIC: (&str, u16) = ("static", Access::STATIC);
    const FINAL: (&str, u16) = ("final", Access::FINAL);
    const ABSTRACT: (&str, u16) = ("abstract", Access::ABSTRACT);
    const SYNTHETIC: (&str, u16) = ("synthetic", Access::SYNTHETIC);
    const ENUM: (&str, u16) = ("enum", Access::ENUM);
    const MANDATED: (&str, u16) = ("mandated", 0x8000);
    match of {
        FlagsOf::Class => &[
            PUBLIC,
            PRIVATE,
            PROTECTED,
            STATIC,
            FINAL,
            ("super", Access::SUPER),
            ABSTRACT,
            ("interface", Access::INTERFACE),
            SYNTHETIC,
            ("annotation", Access::ANNOTATION),
            ENUM,
            ("module", Access::MODULE),
        ],
        FlagsOf::Field => &[
            PUBLIC,
            PRIVATE,
            PROTECTED,
            STATIC,
            FINAL,
            ("volatile", Access::VOLATILE),
            ("transient", Access::TRANSIENT),
            SYNTHETIC,
            ENUM,
        ],
        FlagsOf::Method => &[
            PUBLIC,
            PRIVATE,
            PROTECTED,
            STATIC,
            FINAL,
            ("synchronized", Access::SYNCHRONIZED),
            ("bridge", Access::BRIDGE),
            ("varargs", Access::VARARGS),
            ("native", Access::NATIVE),
            ABSTRACT,
            ("strict", Access::STRICT),
            SYNTHETIC,
        ],
        FlagsOf::Parameter => &[FINAL, SYNTHETIC, MANDATED],
        FlagsOf::Module => &[("open", 0x0020), SYNTHETIC, MANDATED],
        FlagsOf::Requires => &[
            ("transitive", 0x0020),
            ("static", 0x0040),
            SYNTHETIC,
            MANDATED,
        ],
    }
}

/// Whether a name has to be quoted because somewhere it would be taken for a keyword.
pub fn is_reserved(word: &str) -> bool {
    use FlagsOf::*;
    matches!(word, "none" | "any" | "stack" | "uninitialized")
        || meaning(FRAME_TYPES, word).is_some()
        || [Class, Field, Method, Module, Requires]
            .into_iter()
            .any(|of| meaning(flags(of), word).is_some())
}

/// The kind of constant that an instruction's operand is, unless it says otherwise.
pub fn operand_tag(opcode: u8) -> u8 {
    match opcode {
        op::LDC | op::LDC_W | op::LDC2_W => ANY,
        op::GETSTATIC..=op::PUTFIELD => tag::FIELD,
        op::INVOKEVIRTUAL..=op::INVOKESTATIC => tag::METHOD,
        op::INVOKEINTERFACE => tag::INTERFACE_METHOD,
        op::INVOKEDYNAMIC => tag::INVOKE_DYNAMIC,
        _ => tag::CLASS,
    }
}

/// The kind of constant that a method handle refers to, unless it says otherwise.
pub fn reference_tag(handle_kind: u8) -> u8 {
    match handle_kind {
        tag::REF_GET_FIELD..=tag::REF_PUT_STATIC => tag::FIELD,
        tag::REF_INVOKE_INTERFACE => tag::INTERFACE_METHOD,
        _ => tag::METHOD,
    }
}

/// The two bytes after the index of `invokeinterface` or `invokedynamic`, unless the text gives them.
pub fn call_tail(opcode: u8, pool: Pool<'_>, index: u16) -> [u8; 2] {
    match pool.member(index) {
        Some(method) if opcode == op::INVOKEINTERFACE => {
            let slots: usize = descriptor::parameters(method.descriptor)
                .map(descriptor::slots)
                .sum();
            [(slots + 1) as u8, 0]
        }
        _ => [0, 0],
    }
}
