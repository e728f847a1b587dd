//! Assembling references to constants.

use std::str::FromStr;

use super::assemble::Assembler;
use super::tokens::{self, Token};
use super::{Result, words};
use crate::classfile::model::shape::ANY;
use crate::classfile::{Constant, tag};

impl Assembler<'_> {
    /// Reads a constant where one with this tag is expected, and gives its index.
    pub(super) fn constant(&mut self, expected: u8) -> Result<u16> {
        if self.tokens.eat_word("none") {
            return Ok(0);
        }
        if self.tokens.peek_word().starts_with('#') {
            return self.numbered();
        }
        let tag = match self.kind()? {
            Some(tag) => tag,
            None if expected != ANY => expected,
            None if matches!(self.tokens.peek(), Token::Quoted(_)) => tag::STRING,
            None => {
                let number = self.tokens.eat_with(number);
                let expected =
                    "a constant such as `1`, `1L`, `1.5f`, `1.5d`, `\"text\"` or `@class Name`";
                return Ok(self
                    .class
                    .pool
                    .add(number.ok_or_else(|| self.tokens.expected(expected))?));
            }
        };
        let mut text = Vec::new();
        let constant = self.nested(|this| this.operands(tag, &mut text))?;
        Ok(self.class.pool.add(constant))
    }

    /// Reads a line of the `pool` statement.
    pub(super) fn pool_entry(&mut self) -> Result {
        let index = self.class.pool.count();
        self.tokens.expect_word(&format!("#{index}"))?;
        let tag = self
            .kind()?
            .ok_or_else(|| self.tokens.expected("a kind of constant, such as `@utf8`"))?;
        let mut text = Vec::new();
        let constant = self.operands(tag, &mut text)?;
        if self.class.pool.count() != index {
            return Err(self
                .tokens
                .error("this refers to a constant that is not listed yet; give its number"));
        }
        self.class.pool.push(constant);
        Ok(())
    }

    fn numbered(&mut self) -> Result<u16> {
        let index = self
            .tokens
            .eat_with(|word| word.strip_prefix('#')?.parse().ok());
        let index = index.ok_or_else(|| self.tokens.expected("an index up to #65535"))?;
        if index != 0
            && self
                .lowest_numbered
                .is_none_or(|(lowest, _)| index < lowest)
        {
            self.lowest_numbered = Some((index, self.tokens.line()));
        }
        Ok(index)
    }

    fn kind(&mut self) -> Result<Option<u8>> {
        match self.tokens.eat_one_of(words::CONSTANTS) {
            None if self.tokens.peek_word().starts_with('@') => {
                Err(self.tokens.expected("a kind of constant, such as `@class`"))
            }
            tag => Ok(tag),
        }
    }

    fn operands<'t>(&mut self, tag: u8, text: &'t mut Vec<u8>) -> Result<Constant<'t>> {
        Ok(match tag {
            tag::UTF8 => {
                *text = self.tokens.text()?;
                Constant::Utf8(text)
            }
            tag::INTEGER => Constant::Integer(self.tokens.number()?),
            tag::LONG => Constant::Long(self.tokens.number()?),
            tag::FLOAT => Constant::Float(self.bits(f32::to_bits)?),
            tag::DOUBLE => Constant::Double(self.bits(f64::to_bits)?),
            tag::CLASS => Constant::Class {
                name: self.constant(tag::UTF8)?,
            },
            tag::STRING => Constant::String {
                text: self.constant(tag::UTF8)?,
            },
            tag::METHOD_TYPE => Constant::MethodType {
                descriptor: self.constant(tag::UTF8)?,
            },
            tag::MODULE => Constant::Module {
                name: self.constant(tag::UTF8)?,
            },
            tag::PACKAGE => Constant::Package {
                name: self.constant(tag::UTF8)?,
            },
            tag::NAME_AND_TYPE => Constant::NameAndType {
                name: self.constant(tag::UTF8)?,
                descriptor: self.constant(tag::UTF8)?,
            },
            tag::METHOD_HANDLE => {
                let kind = self
                    .tokens
                    .eat_one_of(words::HANDLE_KINDS)
                    .or_else(|| self.tokens.eat_with(tokens::integer));
                let kind = kind.ok_or_else(|| {
                    self.tokens
                        .expected("a kind of handle, such as `invokestatic`")
                })?;
                Constant::MethodHandle {
                    kind,
                    reference: self.constant(words::reference_tag(kind))?,
                }
            }
            _ => {
                let is_dynamic = matches!(tag, tag::DYNAMIC | tag::INVOKE_DYNAMIC);
                let first = if is_dynamic {
                    self.tokens.number()?
                } else {
                    self.constant(tag::CLASS)?
                };
                let name_and_type = self.constant(tag::NAME_AND_TYPE)?;
                match tag {
                    tag::DYNAMIC => Constant::Dynamic {
                        bootstrap: first,
                        name_and_type,
                    },
                    tag::INVOKE_DYNAMIC => Constant::InvokeDynamic {
                        bootstrap: first,
                        name_and_type,
                    },
                    tag::FIELD => Constant::Field {
                        class: first,
                        name_and_type,
                    },
                    tag::METHOD => Constant::Method {
                        class: first,
                        name_and_type,
                    },
                    _ => Constant::InterfaceMethod {
                        class: first,
                        name_and_type,
                    },
                }
            }
        })
    }

    /// A floating-point number, or its bits in hexadecimal.
    fn bits<Float: FromStr, Bits: TryFrom<u64>>(
        &mut self,
        to_bits: fn(Float) -> Bits,
    ) -> Result<Bits> {
        let bits = self.tokens.eat_with(|word| match word.strip_prefix("0x") {
            Some(digits) => u64::from_str_radix(digits, 16).ok()?.try_into().ok(),
            None => word.parse().ok().map(to_bits),
        });
        bits.ok_or_else(|| self.tokens.expected("a floating-point number"))
    }
}

/// A number as Java spells it.
fn number(word: &str) -> Option<Constant<'static>> {
    let double = |digits: &str| {
        digits
            .parse()
            .ok()
            .filter(|value: &f64| value.is_finite())
            .map(f64::to_bits)
    };
    if let Some(value) = tokens::integer(word) {
        Some(Constant::Integer(value))
    } else if let Some(digits) = word.strip_suffix('L') {
        tokens::integer(digits).map(Constant::Long)
    } else if let Some(digits) = word.strip_suffix('f') {
        digits.parse().ok().map(f32::to_bits).map(Constant::Float)
    } else {
        double(
            word.strip_suffix('d')
                .or(word.contains('.').then_some(word))?,
        )
        .map(Constant::Double)
    }
}
