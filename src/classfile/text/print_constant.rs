//! Printing references to constants by what they hold.

use super::print::Printer;
use super::{tokens, words};
use crate::classfile::model::shape::ANY;
use crate::classfile::{Constant, tag};

/// How a constant's own references are printed.
#[derive(Clone, Copy, PartialEq)]
enum References {
    Spelled,
    Numbered,
}

impl Printer<'_> {
    /// Prints the constant at `index` in a place where one with this tag is expected.
    pub(super) fn constant(&mut self, index: u16, expected: u8) {
        if expected != ANY || !self.is_wholly_findable(index) {
            return self.typed_constant(index, expected);
        }
        match self.pool.get(index) {
            Some(Constant::Integer(value)) => self.word(value),
            Some(Constant::Long(value)) => self.word(format_args!("{value}L")),
            Some(Constant::Float(bits)) if f32::from_bits(bits).is_finite() => {
                self.word(format_args!("{:?}f", f32::from_bits(bits)));
            }
            Some(Constant::Double(bits)) if f64::from_bits(bits).is_finite() => {
                self.word(format_args!("{:?}d", f64::from_bits(bits)));
            }
            Some(Constant::String { text }) if let Some(text) = self.pool.utf8(text) => {
                self.word(tokens::quote(text))
            }
            _ => self.typed_constant(index, expected),
        }
    }

    /// Prints a constant's operands, after its kind if that is not the one expected.
    pub(super) fn typed_constant(&mut self, index: u16, expected: u8) {
        let mut constant = match self.pool.get(index) {
            Some(constant) if self.findable.contains(&index) => constant,
            _ => return self.numbered(index),
        };
        // Without the kind, a number or an `@` at the front would be taken for the whole constant.
        let leads_with_reference = !matches!(
            constant.tag(),
            tag::METHOD_HANDLE | tag::DYNAMIC | tag::INVOKE_DYNAMIC
        );
        let first = constant.indices_mut().next().copied();
        if constant.tag() != expected
            || leads_with_reference
                && first.is_some_and(|first| !self.starts_with_name(first, constant.tag()))
        {
            self.kind(constant);
        }
        self.operands(constant, References::Spelled);
    }

    /// Whether the first operand of a constant with the tag `owner` is printed as a plain name.
    fn starts_with_name(&self, index: u16, owner: u8) -> bool {
        if (tag::FIELD..=tag::INTERFACE_METHOD).contains(&owner) {
            self.pool.class_name(index).is_some() && self.is_wholly_findable(index)
        } else {
            self.pool.utf8(index).is_some() && self.findable.contains(&index)
        }
    }

    /// Whether a constant and those that it refers to directly are each the first of their value.
    pub(super) fn is_wholly_findable(&self, index: u16) -> bool {
        let Some(mut constant) = self.pool.get(index) else {
            return false;
        };
        self.findable.contains(&index)
            && constant
                .indices_mut()
                .all(|index| self.findable.contains(index))
    }

    pub(super) fn pool_entry(&mut self, index: u16, constant: Constant<'_>) {
        self.line(format_args!("#{index}"));
        self.kind(constant);
        self.operands(constant, References::Numbered);
    }

    fn kind(&mut self, constant: Constant<'_>) {
        self.word(words::word_for(words::CONSTANTS, constant.tag()).unwrap_or_default());
    }

    fn numbered(&mut self, index: u16) {
        if index == 0 {
            return self.word("none");
        }
        self.has_numbered_constant |= index < self.pool.count();
        self.word(format_args!("#{index}"));
    }

    /// Only a reference to the right sort of constant is spelled out, since a wrong one may lead in a circle.
    fn reference(&mut self, index: u16, expected: u8, references: References) {
        let is_member = |tag| (tag::FIELD..=tag::INTERFACE_METHOD).contains(&tag);
        let found = self.pool.get(index).map_or(0, Constant::tag);
        let is_safe =
            found == expected || found <= tag::DOUBLE || (is_member(found) && is_member(expected));
        if references == References::Spelled && is_safe {
            self.typed_constant(index, expected)
        } else {
            self.numbered(index)
        }
    }

    fn operands(&mut self, constant: Constant<'_>, references: References) {
        match constant {
            Constant::Utf8(text) => self.word(tokens::name(text)),
            Constant::Integer(value) => self.word(value),
            Constant::Long(value) => self.word(value),
            Constant::Float(bits) if f32::from_bits(bits).is_nan() => {
                self.word(format_args!("0x{bits:08X}"))
            }
            Constant::Float(bits) => self.word(format_args!("{:?}", f32::from_bits(bits))),
            Constant::Double(bits) if f64::from_bits(bits).is_nan() => {
                self.word(format_args!("0x{bits:016X}"))
            }
            Constant::Double(bits) => self.word(format_args!("{:?}", f64::from_bits(bits))),
            Constant::Class { name: text }
            | Constant::String { text }
            | Constant::MethodType { descriptor: text }
            | Constant::Module { name: text }
            | Constant::Package { name: text } => self.reference(text, tag::UTF8, references),
            Constant::Field {
                class,
                name_and_type,
            }
            | Constant::Method {
                class,
                name_and_type,
            }
            | Constant::InterfaceMethod {
                class,
                name_and_type,
            } => {
                self.reference(class, tag::CLASS, references);
                self.reference(name_and_type, tag::NAME_AND_TYPE, references);
            }
            Constant::NameAndType { name, descriptor } => {
                self.reference(name, tag::UTF8, references);
                self.reference(descriptor, tag::UTF8, references);
            }
            Constant::MethodHandle { kind, reference } => {
                match words::word_for(words::HANDLE_KINDS, kind) {
                    Some(word) => self.word(word),
                    None => self.word(kind),
                }
                self.reference(reference, words::reference_tag(kind), references);
            }
            Constant::Dynamic {
                bootstrap,
                name_and_type,
            }
            | Constant::InvokeDynamic {
                bootstrap,
                name_and_type,
            } => {
                self.word(bootstrap);
                self.reference(name_and_type, tag::NAME_AND_TYPE, references);
            }
        }
    }
}
