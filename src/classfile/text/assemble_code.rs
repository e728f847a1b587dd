//! Assembling a method's code.

use hashbrown::HashMap;

use super::assemble::Assembler;
use super::tokens::{self, Token};
use super::{AssembleError, Result, words};
use crate::bytecode::op::{self, Operands};
use crate::classfile::model::shape::Place;
use crate::classfile::model::{
    Attribute, Body, Code, Frame, Handler, Item, Label, Op, Operand, Switch, Type,
};
use crate::classfile::tag;

/// The labels of the current method.
#[derive(Default)]
pub(super) struct Labels<'a>(HashMap<&'a str, Mention>);

struct Mention {
    label: Label,
    first_line: usize,
    is_defined: bool,
}

impl<'a> Labels<'a> {
    fn mention(&mut self, name: &'a str, line: usize) -> &mut Mention {
        let label = Label(self.0.len() as u32);
        self.0.entry(name).or_insert(Mention {
            label,
            first_line: line,
            is_defined: false,
        })
    }

    fn check_defined(self) -> Result {
        let undefined = self
            .0
            .into_iter()
            .filter(|(_, mention)| !mention.is_defined);
        undefined
            .min_by_key(|(_, mention)| mention.label)
            .map_or(Ok(()), |(name, mention)| {
                let message = format!("the label `{}` is not defined", name.escape_debug());
                Err(AssembleError {
                    line: mention.first_line,
                    message,
                })
            })
    }
}

impl Assembler<'_> {
    pub(super) fn code(&mut self) -> Result<Body> {
        let line = self.tokens.line();
        let mut code = Code::default();
        for (word, limit) in [
            ("stack", &mut code.max_stack),
            ("locals", &mut code.max_locals),
        ] {
            self.tokens.expect_word(word)?;
            *limit = self.tokens.number()?;
        }
        self.block(|this| this.code_statement(&mut code))?;
        std::mem::take(&mut self.labels).check_defined()?;
        code.complete(&mut self.class.pool);
        // Writing it now finds a branch that is too far, for instance, while the line is known.
        let attribute = Attribute {
            name: 0,
            body: Body::Code(code),
        };
        attribute.write_body().map_err(|error| AssembleError {
            line,
            message: format!("in this code, {error}"),
        })?;
        Ok(attribute.body)
    }

    pub(super) fn label(&mut self) -> Result<Label> {
        let name = self
            .tokens
            .eat_with(Some)
            .ok_or_else(|| self.tokens.expected("a label"))?;
        Ok(self.labels.mention(name, self.tokens.line()).label)
    }

    fn code_statement(&mut self, code: &mut Code) -> Result {
        while let Some(name) = self.tokens.eat_with(|word| word.strip_suffix(':')) {
            let mention = self.labels.mention(name, self.tokens.line());
            if std::mem::replace(&mut mention.is_defined, true) {
                return Err(self.tokens.error(format!(
                    "the label `{}` is defined twice",
                    name.escape_debug()
                )));
            }
            let distance = self.tokens.eat_with(|word| {
                if word.starts_with(['+', '-']) {
                    tokens::integer(word)
                } else {
                    None
                }
            });
            code.items
                .push(distance.map_or(Item::Label(mention.label), |distance| {
                    Item::Astray(mention.label, distance)
                }));
        }
        let wide = self.tokens.eat_word("wide");
        if let Some(opcode) = self
            .tokens
            .eat_with(|word| op::TABLE.iter().position(|row| row.0 == word))
        {
            let opcode = opcode as u8;
            code.items.push(Item::Op(Op {
                opcode,
                operand: self.operand(opcode)?,
                wide,
            }));
        } else if wide {
            return Err(self.tokens.expected("an instruction"));
        } else if self.tokens.eat_word("frame") {
            code.items.push(Item::Frame(self.frame()?));
        } else if self.tokens.eat_word("catch") {
            code.handlers.push(self.handler()?);
        } else if self.tokens.eat_word("bytes") {
            code.items.push(Item::Bytes(self.tokens.bytes()?));
        } else if !self.tokens.at_statement_end() {
            code.attributes
                .push(self.attribute(Place::Code, "an instruction, a label, `frame` or `catch`")?);
        }
        Ok(())
    }

    fn operand(&mut self, opcode: u8) -> Result<Operand> {
        let tag = words::operand_tag(opcode);
        Ok(match op::TABLE[usize::from(opcode)].1 {
            Operands::None | Operands::Wide => Operand::None,
            Operands::Byte => Operand::Number(self.tokens.number::<i8>()?.into()),
            Operands::Short => Operand::Number(self.tokens.number()?),
            Operands::ArrayType => {
                let element = self
                    .tokens
                    .eat_one_of(words::ARRAY_TYPES)
                    .or_else(|| self.tokens.eat_with(tokens::integer));
                Operand::Number(
                    element
                        .ok_or_else(|| self.tokens.expected("a primitive type"))?
                        .into(),
                )
            }
            Operands::Local => Operand::Local(self.tokens.number()?),
            Operands::Increment => Operand::Increment(self.tokens.number()?, self.tokens.number()?),
            Operands::NarrowPool | Operands::Pool => Operand::Constant(self.constant(tag)?),
            Operands::InterfaceCall | Operands::DynamicCall => {
                let index = self.constant(tag)?;
                let mut tail = words::call_tail(opcode, self.class.pool.view(), index);
                for byte in &mut tail {
                    if !self.tokens.at_statement_end() {
                        *byte = self.tokens.number()?;
                    }
                }
                Operand::Call(index, tail)
            }
            Operands::MultiArray => Operand::Array(self.constant(tag)?, self.tokens.number()?),
            Operands::Branch | Operands::WideBranch => Operand::Branch(self.label()?),
            Operands::TableSwitch | Operands::LookupSwitch => {
                Operand::Switch(Box::new(self.switch(opcode)?))
            }
        })
    }

    fn switch(&mut self, opcode: u8) -> Result<Switch> {
        let padding = if self.tokens.eat_word("padding") {
            self.tokens.bytes()?
        } else {
            vec![0; 3]
        };
        let padding = padding
            .try_into()
            .map_err(|_| self.tokens.error("padding has three bytes"))?;
        let (mut default, mut cases) = (None, Vec::<(i32, Label)>::new());
        self.block(|this| {
            if default.is_none() && this.tokens.eat_word("default:") {
                default = Some(this.label()?);
                return Ok(());
            }
            let key = this
                .tokens
                .eat_with(|word| tokens::integer(word.strip_suffix(':')?));
            let key = key.ok_or_else(|| this.tokens.expected("a key such as `1:`"))?;
            if opcode == op::TABLESWITCH
                && cases
                    .last()
                    .is_some_and(|&(last, _)| last.checked_add(1) != Some(key))
            {
                return Err(this
                    .tokens
                    .error("the keys of a `tableswitch` go up by one"));
            }
            cases.push((key, this.label()?));
            Ok(())
        })?;
        Ok(Switch {
            default: default.ok_or_else(|| self.tokens.error("this switch has no `default:`"))?,
            cases,
            padding,
        })
    }

    fn handler(&mut self) -> Result<Handler> {
        let catch_type = if self.tokens.eat_word("any") {
            0
        } else {
            self.constant(tag::CLASS)?
        };
        let mut label_after = |word| self.tokens.expect_word(word).and_then(|()| self.label());
        Ok(Handler {
            start: label_after("from")?,
            end: label_after("to")?,
            target: label_after("using")?,
            catch_type,
        })
    }

    fn frame(&mut self) -> Result<Frame> {
        if self.tokens.eat_word("same") {
            Ok(if self.tokens.eat_word("stack") {
                Frame::SameLocals(self.frame_type()?)
            } else {
                Frame::Same
            })
        } else if self.tokens.eat_word("chop") {
            self.tokens.number().map(Frame::Chop)
        } else if self.tokens.eat_word("append") {
            self.frame_types().map(Frame::Append)
        } else if self.tokens.eat_word("locals") {
            let locals = self.frame_types()?;
            let stack = if self.tokens.eat_word("stack") {
                self.frame_types()?
            } else {
                Vec::new()
            };
            Ok(Frame::Full { locals, stack })
        } else {
            Err(self.tokens.expected("`same`, `chop`, `append` or `locals`"))
        }
    }

    fn frame_types(&mut self) -> Result<Vec<Type>> {
        let mut types = Vec::new();
        while !self.tokens.at_statement_end() && *self.tokens.peek() != Token::Word("stack") {
            types.push(self.frame_type()?);
        }
        Ok(types)
    }

    fn frame_type(&mut self) -> Result<Type> {
        match self.tokens.eat_one_of(words::FRAME_TYPES) {
            Some(plain) => Ok(plain),
            None if self.tokens.eat_word("uninitialized") => self.label().map(Type::Uninitialized),
            None => self.constant(tag::CLASS).map(Type::Object),
        }
    }
}
